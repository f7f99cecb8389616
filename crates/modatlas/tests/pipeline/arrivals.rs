//! Files as people really name and save them.

use image::ImageFormat;
use modatlas::ProblemCode;

use crate::support::*;

#[test]
fn folders_manifests_and_extensions_are_found_in_any_letter_case() {
    let fixture = Fixture::new();
    fixture.dot("mods/A/Images/Knight.PNG", RED).write("mods/A/MOD.RON", r#"(id: "Shouty")"#);
    let atlas = fixture.write("mods/A/Sprites/All.RON", r#"{"Squire": (from: "KNIGHT")}"#).build_clean();
    assert_eq!((names(&atlas), atlas.mods.concat()), (vec!["knight", "squire"], "shouty".into()));
}

#[test]
fn names_may_hold_spaces_dots_signs_and_other_scripts() {
    let stems =
        ["big tree", "v1.2.final", "a#b", "c++", "[x] {y}", "100%", "騎士", "Рыцарь", "İstanbul", "ΟΔΟΣ", "e\u{301}"];
    let fixture = Fixture::new();
    for (seed, stem) in (0..).zip(stems) {
        fixture.image(&format!("mods/a/images/{stem}/{stem}.png"), &noise(seed, 2, 2));
    }
    let atlas = fixture.build_clean();
    for (seed, stem) in (0..).zip(stems) {
        assert_eq!(frame(&atlas, &format!("{stem}/{stem}"), 0), noise(seed, 2, 2));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_whose_name_is_not_unicode_loads_with_a_warning() {
    use std::os::unix::ffi::OsStrExt;
    let fixture = Fixture::new();
    fixture.dot("mods/a/images/x.png", RED);
    let folder = fixture.path("mods/a/images");
    std::fs::rename(folder.join("x.png"), folder.join(std::ffi::OsStr::from_bytes(b"caf\xe9.png"))).unwrap();
    let atlas = fixture.build();
    assert_eq!((color(&atlas, "caf\u{fffd}"), codes(&atlas)), (RED, vec![ProblemCode::NotUtf8]));
}

#[test]
fn ron_saved_by_notepad_is_read() {
    let text = "// Mine\r\n(\r\n    name: \"Café\",\r\n)\r\n";
    let marked = format!("\u{feff}{text}");
    let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect::<Vec<_>>();
    for bytes in [text.into(), marked.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        let fixture = Fixture::new();
        fixture.write("mods/a/mod.ron", bytes).write("assets/atlas.ron", "\u{feff}(\r\n)\r\n");
        fixture.write("mods/load_order.ron", "\u{feff}(\r\norder: [\"a\"],\r\n)\r\n").build_clean();
        assert_eq!(fixture.stack().mods()[0].name, "Café");
    }
}

#[test]
fn every_format_loads_under_its_own_extension_and_under_png() {
    let fixture = Fixture::new();
    let extensions = ["png", "jpg", "jpeg", "gif", "bmp", "tga", "webp", "qoi"];
    for extension in extensions {
        let bytes = encode(&solid(8, 6, RED), ImageFormat::from_extension(extension).unwrap());
        fixture.write(&format!("assets/images/{extension}.{extension}"), &bytes);
        // A TGA has no signature to know it by.
        if extension != "tga" {
            fixture.write(&format!("assets/images/renamed/{extension}.png"), &bytes);
        }
    }
    let atlas = fixture.build_clean();
    assert_eq!(atlas.sprites.len(), 15);
    for name in names(&atlas) {
        let image = frame(&atlas, name, 0);
        let is_red = |pixel: &[u8; 4]| pixel.iter().zip(RED).all(|(got, wanted)| got.abs_diff(wanted) <= 2);
        assert!(image.size() == [8, 6] && image.pixels().iter().all(is_red), "{name}");
    }
}

#[test]
fn a_bad_checksum_in_png_metadata_is_forgiven() {
    const AFTER_HEADER: usize = 33;
    for chunk in [&b"\0\0\0\x03tEXta\0b"[..], b"\0\0\0\x04gAMA\0\0\xb1\x8f", b"\0\0\0\x04iCCPa\0\0x"] {
        let mut bytes = dot(RED);
        bytes.splice(AFTER_HEADER..AFTER_HEADER, [chunk, b"oops"].concat());
        assert_eq!(color(&Fixture::new().write("assets/images/a.png", bytes).build_clean(), "a"), RED);
    }
}

#[test]
fn of_an_animated_file_the_first_frame_is_used_with_a_note() {
    let mut bytes = Vec::new();
    let frames = [RED, BLUE].map(|color| image::Frame::new(image::RgbaImage::from_pixel(4, 4, color.into())));
    image::codecs::gif::GifEncoder::new(&mut bytes).encode_frames(frames).unwrap();
    let atlas = Fixture::new().write("mods/a/images/spin.gif", bytes).build();
    assert_eq!(blamed(only_problem(&atlas, ProblemCode::ImageAnimated)), ("a", "images/spin.gif"));
    assert_eq!((color(&atlas, "spin"), atlas.get("spin").unwrap().frames.len()), (RED, 1));
}

#[test]
fn litter_is_passed_over_in_silence() {
    let fixture = Fixture::new();
    for path in ["images/Thumbs.db", "images/a.psd", "images/.a.png", "images/._a.png", ".git/images/b.png"] {
        fixture.write(&format!("mods/a/{path}"), "junk");
    }
    for path in [".git/config", ".DS_Store", "Thumbs.db", "readme.txt", "__MACOSX/a/._x", "._a.zip"] {
        fixture.write(&format!("mods/{path}"), "junk");
    }
    let atlas = fixture.dot("mods/a/images/a.png", RED).build_clean();
    assert_eq!((names(&atlas), atlas.mods.len()), (vec!["a"], 1));
}

#[test]
fn a_mod_can_name_its_own_image_folders() {
    let fixture = Fixture::new();
    fixture.manifest("a", r#"(image_folders: {"Images*": "", "art/gui": "ui"})"#);
    for path in ["Images/a.png", "Images.Icons/sub/b.png", "art/gui/c.png", "art/d.png"] {
        fixture.dot(&format!("mods/a/{path}"), RED);
    }
    let atlas = fixture.build();
    assert_eq!(names(&atlas), ["a", "sub/b", "ui/c"]);
    assert_eq!(blamed(only_problem(&atlas, ProblemCode::FileUnused)), ("a", "art/d.png"));
}

#[test]
fn a_copy_that_is_renamed_to_switch_it_off_is_not_loaded() {
    for name in ["moss.disabled", "Moss.OLD", "moss-2.0.bak", "moss_old", "moss (backup)", "DISABLED moss"] {
        for manifest in ["", r#"(id: "moss")"#] {
            let fixture = Fixture::new();
            fixture.dot(&format!("mods/{name}/images/dirt.png"), BLUE).manifest(name, manifest);
            let atlas = fixture.write("mods/moss.zip", zip(&[("images/dirt.png", dot(GREEN))])).build();
            assert_eq!(blamed(only_problem(&atlas, ProblemCode::ModSetAside)).1, name);
            assert_eq!((color(&atlas, "dirt"), atlas.mods.concat()), (GREEN, "moss".into()));
        }
    }
    assert!(Fixture::new().dot("mods/moss.off/images/dirt.png", BLUE).build().mods.is_empty());
}

#[test]
fn such_a_word_may_be_a_part_of_a_mods_name() {
    let fixture = Fixture::new();
    fixture.dot("mods/fog/images/a.png", RED).dot("mods/fog_off/images/b.png", RED);
    fixture.dot("mods/old west/images/a.png", RED);
    assert_eq!(fixture.build().mods, ["fog", "fog_off", "old west"]);
}

#[test]
fn mods_that_only_share_a_name_both_load() {
    for (files, ids) in [
        (["download", "download (1)"], ["download", "download (1)"]),
        (["tanks", "tanks_v2"], ["tanks", "tanks_v2"]),
        (["winter v1.0 terrain", "winter v1.1 units"], ["winter v1.0 terrain", "winter v1.1 units"]),
    ] {
        let fixture = Fixture::new();
        for (file, own) in files.into_iter().zip(["images/a.png", "images/b.png"]) {
            fixture.write(&format!("mods/{file}.zip"), zip(&[(own, dot(RED)), ("images/both.png", dot(RED))]));
        }
        assert_eq!(fixture.build().mods, ids);
        fixture.write("mods/load_order.ron", format!("(disabled: [{:?}])", ids[0]));
        assert_eq!(fixture.build().mods, [ids[1]]);
    }
}

#[test]
fn gray_files_give_what_the_library_makes_of_them() {
    let (fixture, art) = (Fixture::new(), image::load_from_memory(&png(&with_margin(&noise(1, 37, 21), 1))).unwrap());
    for (name, gray) in [("a.jpg", art.to_luma8().into()), ("b.tga", image::DynamicImage::from(art.to_luma_alpha8()))] {
        let path = fixture.path(&format!("assets/images/{name}"));
        fixture.write(&format!("assets/images/{name}"), "");
        gray.save(&path).unwrap();
        assert_eq!(
            frame(&fixture.build_clean(), &name[..1], 0).as_bytes(),
            image::open(path).unwrap().into_rgba8().as_raw()
        );
    }
}

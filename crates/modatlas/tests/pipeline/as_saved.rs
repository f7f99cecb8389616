//! Files that cameras, editors and archivers save in ways of their own.

use image::{DynamicImage, ImageEncoder, ImageFormat, RgbImage};
use modatlas::{Pixmap, ProblemCode};
use zip::CompressionMethod;
use zip::write::SimpleFileOptions;

use crate::support::*;

#[test]
fn exif_sets_an_image_upright_in_every_format_that_holds_it() {
    let stored = RgbImage::from_fn(32, 16, |x, y| image::Rgb([(x / 16 * 255) as u8, (y / 8 * 255) as u8, 0]));
    for orientation in 1..=8 {
        let exif = [&b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0"[..], &[orientation, 0, 0, 0], &[0; 4]].concat();
        fn write(mut encoder: impl ImageEncoder, image: &RgbImage, exif: &[u8]) {
            encoder.set_exif_metadata(exif.to_vec()).unwrap();
            image.write_with_encoder(encoder).unwrap();
        }
        let [mut jpg, mut png, mut webp] = Default::default();
        write(image::codecs::jpeg::JpegEncoder::new_with_quality(&mut jpg as &mut Vec<u8>, 100), &stored, &exif);
        write(image::codecs::png::PngEncoder::new(&mut png), &stored, &exif);
        write(image::codecs::webp::WebPEncoder::new_lossless(&mut webp), &stored, &exif);
        let mut upright = DynamicImage::from(stored.clone());
        upright.apply_orientation(image::metadata::Orientation::from_exif(orientation).unwrap());

        let fixture = Fixture::new();
        fixture.write("assets/images/a.jpg", jpg).write("assets/images/b.png", png).write("assets/images/c.webp", webp);
        let (atlas, upright) = (fixture.build_clean(), upright.into_rgba8());
        for got in ["a", "b", "c"].map(|name| frame(&atlas, name, 0)) {
            assert_eq!(got.size(), [upright.width(), upright.height()]);
            assert!(
                got.as_bytes().iter().zip(&*upright).all(|(a, b)| a.abs_diff(*b) < 16),
                "orientation {orientation}"
            );
        }
    }
}

#[test]
fn a_tga_has_alpha_only_if_it_says_so() {
    let tga = |alphas: [u8; 2], bits: u8| {
        let mut bytes = encode(&Pixmap::from_fn(2, 1, |x, _| [255, 0, 0, alphas[x as usize]]), ImageFormat::Tga);
        bytes[17] = bytes[17] & 0xf0 | bits;
        Fixture::new().write("mods/m/images/a.tga", bytes).build()
    };
    for (atlas, wanted, problems) in [
        (tga([0, 0], 0), RED, &[][..]),
        (tga([9, 200], 0), RED, &[ProblemCode::AlphaIgnored]),
        (tga([9, 200], 8), [255, 0, 0, 9], &[]),
    ] {
        assert_eq!((color(&atlas, "a"), &codes(&atlas)[..]), (wanted, problems));
    }
}

fn stored(entries: &[(&str, Vec<u8>)]) -> Vec<u8> {
    zip_with(SimpleFileOptions::default().compression_method(CompressionMethod::Stored), entries)
}

#[test]
fn a_zip_that_is_cut_short_never_loads_one_that_it_holds() {
    let outer = stored(&[("old.zip", zip(&[("images/old.png", dot(RED))])), ("images/new.png", dot(BLUE))]);
    for length in (outer.len() / 3..outer.len() - 22).step_by(9) {
        let atlas = Fixture::new().write("mods/m.zip", &outer[..length]).build();
        only_problem(&atlas, ProblemCode::ModUnreadable);
        assert!(atlas.sprites.is_empty(), "{length}");
    }
}

#[test]
fn what_only_has_a_zips_name_is_called_what_it_is() {
    for (start, word) in
        [(&b"Rar!\x1a\x07\0"[..], "RAR"), (b"7z\xbc\xaf\x27\x1c", "7z"), (b"\n<!DOCTYPE html>", "web page")]
    {
        let atlas = Fixture::new().write("mods/m.zip", start).build();
        assert_says(&only_problem(&atlas, ProblemCode::ModUnreadable).message, &[word]);
    }
    let atlas = Fixture::new().write("mods/m.zip.crdownload", zip(&[])).build();
    assert_says(&only_problem(&atlas, ProblemCode::ArchiveUnsupported).to_string(), &["m: ", "download finish"]);
}

#[test]
fn an_entry_in_another_method_is_named_with_the_remedy() {
    const BZIP2: u8 = 12;
    let mut bytes = stored(&[("images/a.png", dot(RED))]);
    let directory = bytes.windows(4).position(|start| start == b"PK\x01\x02").unwrap();
    (bytes[8], bytes[directory + 10]) = (BZIP2, BZIP2);
    let atlas = Fixture::new().write("mods/m.zip", bytes).build();
    assert_says(&atlas.problems[0].to_string(), &["m: images/a.png", "bzip2", "repack"]);
}

#[test]
fn a_zips_names_in_a_code_page_get_a_warning() {
    let mut bytes = stored(&[("images/QQ.png", dot(RED))]);
    while let Some(at) = bytes.windows(3).position(|part| part == b"/QQ") {
        bytes[at + 1..][..2].copy_from_slice(b"\x83\x68");
    }
    let atlas = Fixture::new().write("mods/m.zip", bytes).build();
    assert_says(&only_problem(&atlas, ProblemCode::NotUtf8).to_string(), &["m: images/", "UTF-8 names"]);
}

#[test]
fn text_in_a_code_page_gets_a_warning_at_its_line() {
    for (path, text) in [
        ("mod.ron", &b"(\nname: \"Caf\xe9\")"[..]),
        ("sprites/a.ron", b"{\n} // caf\xe9"),
        ("images/a.atlas", b"a.png\ncaf\xe9\nbounds:0,0,1,1"),
    ] {
        let atlas = Fixture::new().dot("mods/m/images/a.png", RED).write(&format!("mods/m/{path}"), text).build();
        let problem = only_problem(&atlas, ProblemCode::NotUtf8);
        assert_eq!((blamed(problem), problem.line), (("m", path), Some(2)));
    }
}

#[test]
fn what_a_word_processor_or_a_habit_does_is_named() {
    for (path, text, cause) in [
        ("mod.ron", "(name: “Winter”)", "curly quotes"),
        ("mod.ron", "(\nname: \"Winter”,\nversion: \"1\",\n)", "curly quotes"),
        ("mod.ron", r"{\rtf1\ansi (name: 1)}", "rich text"),
        ("mod.ron", "(name:\u{a0}\"a\",\u{a0}scale: 2)", "unusual space"),
        ("sprites/a.ron", r#"{"units\knight": ()}"#, "write `/`"),
        ("sprites/a.ron", r#"{"units\tank": (from: "a")}"#, r"`units\tank`, `\t` is read as"),
        ("sprites/a.ron", r#"{"a": (from: "units\north")}"#, "write `/`"),
        ("sprites/a.ron", r#"{"a": (clips: {"go\right": ()})}"#, "write `/`"),
        ("sprites/a.ron", "{\"a\": (\nfps: 12,5,\n)}", "decimal comma"),
        ("sprites/a.ron", r#"{"a": (size: (1,2), edits: [Opacity(0,5)])}"#, "decimal comma"),
        ("mod.ron", "(scale: 1,5)", "decimal comma"),
        ("sprites/a.ron", "# Mine\n{}", "starts with `#`"),
        ("sprites/a.ron", "{\n\"a\": (), # the first\n}", "starts with `#`"),
        ("mod.ron", "(\n  # name: \"a\",\n)", "starts with `#`"),
        ("sprites/a.ron", r#"{"a": (edits: [Tint(#ff0000)])}"#, "colour without quotes"),
        ("sprites/a.ron", r##"{"a#1,2": (size: (1,2), edits: [Tint("#ff0000"), Flop])} // #"##, "`Flop`"),
        ("sprites/a.ron", "{„a“: (fps: 2)}", "curly quotes"),
        ("sprites/a.ron", "{\"b\": (from: “a”)}", "curly quotes"),
    ] {
        let atlas = Fixture::new().write(&format!("mods/m/{path}"), text).build();
        assert_says(&atlas.problems[0].to_string(), &[path, cause]);
    }
    Fixture::new().manifest("m", "(name: \"“Winter”\") // ‘mine’").build_clean();
}

#[test]
fn an_archive_that_is_never_opened_gets_a_warning() {
    let art = zip(&[("images/a.png", dot(RED))]);
    for path in ["winter-1.2", "winter.jar", "winter/images.zip", "winter/Winter/all.rar"] {
        let atlas = Fixture::new().manifest("winter", "").write(&format!("mods/{path}"), &art).build();
        only_problem(&atlas, ProblemCode::ArchiveUnsupported);
    }
    only_problem(&Fixture::new().write("mods/m.zip", zip(&[])).build(), ProblemCode::NoSprites);
    Fixture::new().write("mods/winter.zip.off", &art).write("mods/notes.docx", &art).build_clean();
}

#[test]
fn the_fourth_channel_of_a_plain_bmp_is_alpha_unless_it_is_all_zero() {
    for (height, alphas, wanted) in [(2, [9, 200], [200, 9]), (-2, [9, 200], [9, 200]), (2, [0, 0], [255, 255])] {
        let header = [62, 0, 54, 40, 1, height, 1 | 32 << 16, 0, 8, 0, 0, 0, 0].map(i32::to_le_bytes);
        let bytes = [&b"BM"[..], header.as_flattened(), alphas.map(|alpha| [0, 0, 255, alpha]).as_flattened()].concat();
        let atlas = Fixture::new().write("mods/m/images/a.bmp", bytes).build_clean();
        assert_eq!(frame(&atlas, "a", 0).pixels(), wanted.map(|alpha| [255, 0, 0, alpha]));
    }
}

#[test]
fn a_git_lfs_pointer_is_named_in_place_of_any_file() {
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 912\n", "5a".repeat(32));
    let art = ["png", "tga", "aseprite", "json", "atlas", "pack", "xml"].map(|kind| format!("m/images/a.{kind}"));
    for path in art.iter().map(String::as_str).chain(["m/sprites/a.ron", "m/mod.ron", "m.zip"]) {
        let atlas = Fixture::new().dot("assets/images/a.png", RED).write(&format!("mods/{path}"), &pointer).build();
        assert_says(&atlas.problems[0].to_string(), &["error", "m: ", "Git LFS", "git lfs pull"]);
        assert_eq!(color(&atlas, "a"), RED);
    }
    let fixture = Fixture::new();
    let stack = fixture.write("mods/m/music/a.ogg", &pointer).stack();
    assert_says(&stack.file_in("m", "music/a.ogg").unwrap().read().unwrap_err().to_string(), &["a.ogg", "Git LFS"]);
}

#[test]
fn a_backslash_that_makes_an_escape_in_the_settings_gets_a_warning() {
    let atlas = Fixture::new().write("assets/atlas.ron", "(\nexclude: [\"units\\tanks/*\"])").build();
    assert_eq!(only_problem(&atlas, ProblemCode::NameInvalid).line, Some(2));
    Fixture::new().write("assets/atlas.ron", r#"(exclude: ["a\\tanks", r"b\tanks"]) // "c\tanks""#).build_clean();
}

#[test]
fn a_key_that_is_given_twice_gets_a_warning() {
    let with = |fields: &str| {
        let fixture = Fixture::new();
        fixture.dot("assets/images/a.png", RED).write("assets/sprites/a.ron", format!("{{\"a\": (\n{fields})}}"));
        fixture
    };
    for fields in [
        r#"events: {0: "step", 0: "dust"}"#,
        r#"points: {"hand": (0, 0), /* again */ "hand": (1, 1)}"#,
        r#"clips: {"go": (start: 0), "Go": (start: 0)}"#,
        r##"edits: [Remap({"#ff0000": "#000000", "#ff0000": "#ffffff"})]"##,
    ] {
        assert_eq!(only_problem(&with(fields).build(), ProblemCode::NameDuplicate).line, Some(2), "{fields}");
    }
    with(r#"data: {"x": {"x": 1}, "X": (x: 1), (1, 2): 0, (3, 2): 0, -1: 0, 1: 0}"#).build_clean();
    let atlas = Fixture::new().write("assets/atlas.ron", r#"(renamed: {"a": "b", "a": "c"})"#).build();
    only_problem(&atlas, ProblemCode::NameDuplicate);
}

#[test]
fn a_decimal_comma_is_named_in_a_pair_and_in_a_version() {
    for (path, text) in [
        ("sprites/a.ron", r#"{"a": (anchor: (0,5, -0,5))}"#),
        ("sprites/a.ron", r#"{"a": (size: (12, 8,5))}"#),
        ("mod.ron", "(version: 1,5)"),
    ] {
        let atlas = Fixture::new().dot("assets/images/a.png", RED).write(&format!("mods/m/{path}"), text).build();
        assert_says(&atlas.problems[0].to_string(), &["decimal comma"]);
    }
}

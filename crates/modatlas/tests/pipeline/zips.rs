//! Zips as tools make them, and the folders that wrap a mod.

use modatlas::{Atlas, ProblemCode};
use zip::CompressionMethod::{Deflated, Stored};
use zip::write::SimpleFileOptions;

use crate::support::*;

fn content() -> [(&'static str, Vec<u8>); 4] {
    [
        ("mod.ron", "(scale: 2)".into()),
        ("images/units/caf\u{e9}.png", png(&noise(1, 8, 16))),
        ("images/snow.png", png(&noise(2, 40, 30))),
        ("sprites/all.ron", "{\"units/caf\u{e9}\": (strip: Vertical, fps: 4)}".into()),
    ]
}

fn unpacked(folder: &str) -> Atlas {
    let fixture = Fixture::new();
    content().iter().for_each(|(path, bytes)| _ = fixture.write(&format!("mods/{folder}/{path}"), bytes));
    fixture.build_clean()
}

/// The content with each path respelled, and `extra` entries.
fn zipped(options: SimpleFileOptions, respell: fn(&str) -> String, extra: &[&str]) -> Vec<u8> {
    let content = content().map(|(path, bytes)| (respell(path), bytes));
    let entries = content.iter().map(|(path, bytes)| (&**path, bytes.clone()));
    zip_with(options, &extra.iter().map(|path| (*path, b"junk".to_vec())).chain(entries).collect::<Vec<_>>())
}

#[track_caller]
fn assert_as_folder(file: &str, bytes: Vec<u8>) {
    let folder = unpacked("winter");
    assert_eq!(folder.get("units/caf\u{e9}").unwrap().size, [4.0, 4.0]);
    assert_same(&Fixture::new().write(&format!("mods/{file}"), bytes).build(), &folder);
}

#[test]
fn stored_deflated_and_zip64_entries_give_the_folders_atlas() {
    for (method, is_zip64) in [(Stored, false), (Deflated, false), (Deflated, true)] {
        let options = SimpleFileOptions::default().compression_method(method).large_file(is_zip64);
        assert_as_folder("winter.zip", zipped(options, str::to_owned, &[]));
    }
}

#[test]
fn directory_entries_and_a_macs_litter_change_nothing() {
    let extra = ["images/", "images/units/", "__MACOSX/images/._snow.png", "images/._snow.png", ".DS_Store"];
    assert_as_folder("winter.zip", zipped(<_>::default(), str::to_owned, &extra));
}

#[test]
fn backslashes_leading_dots_and_decomposed_names_change_nothing() {
    assert_as_folder("winter.zip", zipped(<_>::default(), |path| path.replace('/', "\\"), &["images\\"]));
    assert_as_folder("winter.zip", zipped(<_>::default(), |path| format!("./{path}"), &[]));
    assert_as_folder("winter.zip", zipped(<_>::default(), |path| path.replace('\u{e9}', "e\u{301}"), &[]));
}

#[test]
fn a_wrapping_folder_is_looked_through() {
    let extra = ["README.txt", "__MACOSX/Snowy/images/._snow.png"];
    assert_as_folder("winter-main.zip", zipped(<_>::default(), |path| format!("winter-main/{path}"), &[]));
    assert_as_folder("winter.zip", zipped(<_>::default(), |path| format!("Snowy/{path}"), &extra));
    assert_as_folder("winter.zip", zipped(<_>::default(), |path| format!("Download/Snowy/{path}"), &[]));
    assert_same(&unpacked("winter/Winter"), &unpacked("winter"));
    assert_same(&unpacked("winter-main/winter-main/winter"), &unpacked("winter"));
}

#[cfg(unix)]
#[test]
fn a_windows_zip_that_was_unpacked_with_its_backslashes_works() {
    let fixture = Fixture::new();
    assert_eq!(color(&fixture.dot(r"mods/winter/winter\images\snow.png", RED).build_clean(), "snow"), RED);
}

#[test]
fn a_lone_content_folder_is_no_wrapper() {
    let fixture = Fixture::new();
    fixture.write("mods/loud.zip", zip(&[("sounds/hit.ogg", "hit".into())]));
    assert_eq!(fixture.stack().file("sounds/hit.ogg").unwrap().mod_id(), "loud");

    fixture.write("assets/music/theme.ogg", "old").write("mods/music/music/theme.ogg", "new");
    assert_eq!(fixture.stack().file("music/theme.ogg").unwrap().mod_id(), "music");
}

#[test]
fn a_manual_with_images_beside_a_mods_content_is_no_wrapper() {
    for content in ["sounds/hit.ogg", "rules.ron"] {
        let fixture = Fixture::new();
        fixture.write(&format!("assets/{content}"), "old").write(&format!("mods/loud/{content}"), "new");
        fixture.dot("mods/loud/docs/images/logo.png", RED).write("mods/loud/source.zip", "");
        assert_eq!(fixture.stack().file(content).unwrap().mod_id(), "loud");
        assert!(fixture.build().sprites.is_empty());
    }
}

#[test]
fn a_folder_or_zip_that_holds_several_mods_is_named_as_such() {
    let inner = || zip(&[("images/a.png", dot(RED))]);
    for (entries, held) in [
        ([("one/images/a.png", dot(RED)), ("two/mod.ron", vec![])], "`one`, `two`"),
        ([("all/one/images/a.png", dot(RED)), ("all/two/mod.ron", vec![])], "`one`, `two`"),
        ([("one.zip", inner()), ("two.zip", inner())], "`one.zip`, `two.zip`"),
    ] {
        let (as_zip, as_folder) = (Fixture::new(), Fixture::new());
        as_zip.write("mods/pack.zip", zip(&entries));
        entries.iter().for_each(|(path, bytes)| _ = as_folder.write(&format!("mods/pack/{path}"), bytes));
        for atlas in [as_zip.build(), as_folder.build()] {
            assert_says(&only_problem(&atlas, ProblemCode::SeveralMods).message, &[held]);
            assert!(atlas.mods.is_empty());
        }
    }
}

#[test]
fn links_in_a_zip_work_within_it_and_lead_nowhere_else() {
    use std::io::{Cursor, Write};
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default();
    writer.start_file("art/real.png", options).unwrap();
    writer.write_all(&dot(RED)).unwrap();
    for (path, target) in [
        ("images/a_chain.png", "file.png"),
        ("images/file.png", "../art/real.png"),
        ("images/folder", "../art"),
        ("images/out.png", "../../../outside.png"),
        ("images/self.png", "self.png"),
        ("art/up", "."),
    ] {
        writer.add_symlink(path, target, options).unwrap();
    }
    let fixture = Fixture::new();
    let atlas = fixture.dot("outside.png", BLUE).write("mods/a.zip", writer.finish().unwrap().into_inner()).build();
    assert_eq!(names(&atlas), ["a_chain", "file", "folder/real"]);
    assert_eq!(codes(&atlas), [ProblemCode::PathUnsafe; 3]);
}

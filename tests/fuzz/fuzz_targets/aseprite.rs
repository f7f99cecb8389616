//! The input is a mod's `.aseprite` file, which replaces a grid and is edited by a later mod.
#![no_main]

use modatlas::Source;
use modatlas_fuzz::{BASE, check, with_file};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let base = with_file(&BASE, "sprites/all.ron", br#"{"sheet": (grid: (frame: (4, 4)), fps: 8)}"#);
    let edit = [("sprites/all.ron", &br#"{"sheet": (edits: [FlipX])}"#[..])];
    check(base, vec![Source::files("saved", [("images/sheet.aseprite", input)]), Source::files("edit", edit)]);
});

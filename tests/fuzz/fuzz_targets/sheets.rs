//! The input is a mod's sheet, in the format that its first sign tells, whose pages a later mod repaints.
#![no_main]

use modatlas::Source;
use modatlas_fuzz::{BASE, HD, check, with_file};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let path = match input.trim_ascii_start().first() {
        Some(b'{') => "images/sheet.json",
        Some(b'<') => "images/sheet.xml",
        _ if input.len().is_multiple_of(2) => "images/sheet.atlas",
        _ => "images/sheet.pack",
    };
    let base = with_file(&BASE, "sprites/all.ron", br#"{"sheet": (grid: (frame: (4, 4)), fps: 8)}"#);
    check(base, vec![Source::files("exported", [(path, input)]), Source::files("hd", HD.clone())]);
});

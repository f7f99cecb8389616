//! The input is a mod's sheet, as JSON and as a libGDX atlas, whose pages a later mod repaints.
#![no_main]

use modatlas::Source;
use modatlas_fuzz::{BASE, HD, check, with_file};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let path = if input.trim_ascii_start().starts_with(b"{") { "images/sheet.json" } else { "images/sheet.atlas" };
    let base = with_file(&BASE, "sprites/all.ron", br#"{"sheet": (grid: (frame: (4, 4)), fps: 8)}"#);
    check(base, vec![Source::files("exported", [(path, input)]), Source::files("hd", HD.clone())]);
});

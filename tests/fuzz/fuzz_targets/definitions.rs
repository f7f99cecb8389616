//! The input is a definitions file of the base, then after a NUL one of a mod, then after another
//! one of an HD pack.
#![no_main]

use modatlas::Source;
use modatlas_fuzz::{BASE, HD, check, with_file};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut texts = input.splitn(3, |&byte| byte == 0);
    let mut layer = |files| with_file(files, "sprites/all.ron", texts.next().unwrap_or_default());
    let none = Vec::new();
    let [base, edits, hd] = [&*BASE, &none, &*HD].map(&mut layer);
    check(base, vec![Source::files("edits", edits), Source::files("hd", hd)]);
});

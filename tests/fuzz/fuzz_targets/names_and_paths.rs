//! The input's first line is a mod's name. Each other line is a path, then optionally a tab and
//! the file's text; a file without text is a PNG. The mod is loaded loose, and as a zip.
#![no_main]

use std::io::{Cursor, Write};
use std::sync::{Arc, LazyLock};

use modatlas::Source;
use modatlas_fuzz::{BASE, Files, check, png};
use zip::write::SimpleFileOptions;

static PNG: LazyLock<Arc<[u8]>> = LazyLock::new(|| png(4, 4));

fn zipped(files: &Files) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (path, content) in files {
        // The writer refuses a path that it already has.
        if archive.start_file(path.as_str(), stored).is_ok() {
            archive.write_all(content).unwrap();
        }
    }
    archive.finish().unwrap().into_inner()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let text = String::from_utf8_lossy(input);
    let mut lines = text.lines();
    let name = lines.next().unwrap_or_default();
    let file = |line: &str| match line.split_once('\t') {
        Some((path, content)) => (path.to_owned(), content.as_bytes().into()),
        None => (line.to_owned(), PNG.clone()),
    };
    let files: Files = lines.map(file).collect();
    check(BASE.clone(), vec![Source::zip(format!("{name}.zip"), zipped(&files))]);
    check(BASE.clone(), vec![Source::files(name, files)]);
});

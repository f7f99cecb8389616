//! The hashes by which a record knows a file.

use std::borrow::Cow;

use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

use crate::common::digest::hash_content;
use crate::common::path::split_at_last;

/// A file with one of these extensions is text in any encoding.
const TEXT_EXTENSIONS: [&str; 12] =
    ["txt", "csv", "tsv", "ini", "cfg", "xml", "lua", "json", "ron", "toml", "yaml", "yml"];

/// A file's hash with each kind of line ending. For a binary file they are equal.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct ContentHash {
    pub exact: [u8; 16],
    pub with_lf: [u8; 16],
    pub with_crlf: [u8; 16],
}

impl ContentHash {
    /// `key` is the file's normalized path.
    pub fn of(key: &str, content: &[u8]) -> Self {
        let exact = hash_content(content);
        let Some(text) = as_text(key, content) else { return Self { exact, with_lf: exact, with_crlf: exact } };
        Self {
            exact,
            with_lf: hash_content(&with_endings(&text, b"\n")),
            with_crlf: hash_content(&with_endings(&text, b"\r\n")),
        }
    }
}

/// Text has no control characters but white space. UTF-16 comes back as UTF-8, after its own byte-order mark.
pub(crate) fn as_text<'a>(key: &str, content: &'a [u8]) -> Option<Cow<'a, [u8]>> {
    let is_control = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    if let Some((encoding, 2)) = Encoding::for_bom(content) {
        let (mark, rest) = content.split_at(2);
        let text = encoding.decode_without_bom_handling_and_without_replacement(rest)?;
        return (!text.as_bytes().iter().any(is_control)).then(|| [mark, text.as_bytes()].concat().into());
    }
    let is_named_as_text = split_at_last(key, b'.').is_some_and(|(_, extension)| TEXT_EXTENSIONS.contains(&extension));
    let is_text = !content.iter().any(is_control) && (is_named_as_text || str::from_utf8(content).is_ok());
    is_text.then_some(content.into())
}

fn with_endings(text: &[u8], ending: &[u8]) -> Vec<u8> {
    let mut result = Vec::with_capacity(text.len());
    let mut bytes = text.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\r' if bytes.peek() == Some(&b'\n') => {}
            b'\r' | b'\n' => result.extend_from_slice(ending),
            _ => result.push(byte),
        }
    }
    result
}

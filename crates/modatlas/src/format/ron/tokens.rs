//! RON as it was typed, for what a parser doesn't keep.
//!
//! It takes any text, and needs no memory. A syntax tree, such as `ron2`'s, takes over 500 bytes for each value.

use std::ops::Range;

pub(crate) fn is_comment(token: &str) -> bool {
    token.starts_with("//") || token.starts_with("/*")
}

/// Each comment, string, word and sign.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let rest = text[end..].trim_start();
        let start = text.len() - rest.len();
        end = start + token_length(rest)?;
        Some(start..end)
    })
}

pub(crate) fn token_length(text: &str) -> Option<usize> {
    let first = text.chars().next()?;
    let word = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
    let after_hashes = text[word..].trim_start_matches('#');
    let length = if text.starts_with("//") {
        text.find('\n')
    } else if text.starts_with("/*") {
        block_comment_length(text.as_bytes())
    } else if first == '"' || first == '\'' {
        quoted_length(text, first)
    } else if matches!(&text[..word], "r" | "br") && after_hashes.starts_with('"') {
        let opening = text.len() - after_hashes.len() + 1;
        let closing = format!("\"{}", &text[word..opening - 1]);
        text[opening..].find(&closing).map(|at| opening + at + closing.len())
    } else {
        Some(word.max(first.len_utf8()))
    };
    Some(length.unwrap_or(text.len()))
}

/// They nest.
fn block_comment_length(text: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        match text.get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    Some(at)
}

fn quoted_length(text: &str, quote: char) -> Option<usize> {
    let mut chars = text.char_indices().skip(1);
    loop {
        match chars.next()? {
            (_, '\\') => _ = chars.next(),
            (at, c) if c == quote => return Some(at + 1),
            _ => {}
        }
    }
}

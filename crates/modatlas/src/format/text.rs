//! From a file's bytes to its text.

use std::borrow::Cow;

use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;

/// By its byte-order mark or else as UTF-8. Also says whether any bytes had to be replaced.
pub(crate) fn decode_verbatim(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, is_lossy) = encoding_rs::UTF_8.decode(bytes);
    (text, is_lossy)
}

/// The text of one of our formats, in which a lone CR ends a line too. It comes with a warning if the
/// file is in another encoding, which is never guessed.
pub(crate) fn decode_text(bytes: &[u8]) -> (Cow<'_, str>, Option<Problem>) {
    let (mut text, is_lossy) = decode_verbatim(bytes);
    if text.contains('\r') {
        let with_line_feeds = |line: &str| {
            let content = line.strip_suffix('\n').map_or(line, |line| line.trim_end_matches('\r'));
            content.replace('\r', "\n") + &line[content.len()..]
        };
        text = text.split_inclusive('\n').map(with_line_feeds).collect::<String>().into();
    }
    let first_wrong = text.find(|c| c == '\0' || is_lossy && c == char::REPLACEMENT_CHARACTER);
    let warning = first_wrong.map(|at| {
        Problem::new(ProblemCode::NotUtf8, "the file is not UTF-8, so some of its letters can't be read")
            .at_line(1 + count_lines(&text[..at]))
    });
    (text, warning)
}

pub(crate) fn count_lines(text: &str) -> u32 {
    text.bytes().filter(|&byte| byte == b'\n').count() as u32
}

/// Finds the lines of places in a text, in linear time if they come in order.
pub(crate) struct Lines<'a> {
    text: &'a str,
    counted: usize,
    line: u32,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, counted: 0, line: 1 }
    }

    pub fn at(&mut self, offset: usize) -> u32 {
        if offset < self.counted {
            *self = Self::new(self.text);
        }
        let offset = self.text.floor_char_boundary(offset);
        self.line += count_lines(&self.text[self.counted..offset]);
        self.counted = offset;
        self.line
    }

    /// `part` is a slice of the text.
    pub fn of(&mut self, part: &str) -> u32 {
        self.at(part.as_ptr().addr() - self.text.as_ptr().addr())
    }
}

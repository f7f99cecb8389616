//! Whether the game can read a file.

use ron::extensions::Extensions;
use serde::de::DeserializeOwned;

use crate::common::glob::Globs;
use crate::patch::scalar::Dialect;

/// How the game parses a file.
#[derive(Clone, Copy)]
pub(super) enum Syntax {
    Json,
    Ron,
    /// An option needs no `Some`.
    RonWithImplicitSome,
}

impl Syntax {
    /// The strictest first.
    pub fn all_for(dialect: Dialect) -> &'static [Self] {
        match dialect {
            Dialect::Json => &[Self::Json],
            Dialect::Ron => &[Self::Ron, Self::RonWithImplicitSome],
        }
    }
}

/// Why a text is not what the game reads.
pub(super) struct Mismatch {
    /// 0 if it is not known.
    pub line: u32,
    pub cause: String,
}

impl Mismatch {
    /// For a `text` that nobody has on disk.
    pub fn with_its_line(self, text: &str) -> String {
        let line = (self.line as usize).checked_sub(1).and_then(|at| text.lines().nth(at)).unwrap_or_default().trim();
        let start = &line[..line.floor_char_boundary(100)];
        if start.contains(char::is_alphanumeric) { format!("in `{start}`, {}", self.cause) } else { self.cause }
    }
}

/// A type that the game reads some files as.
#[derive(Clone)]
pub(crate) struct FileCheck {
    pub(super) paths: Globs,
    pub(super) read: fn(&str, Syntax) -> Result<(), Mismatch>,
}

impl FileCheck {
    pub fn new<T: DeserializeOwned>(paths: Globs) -> Self {
        Self { paths, read: read_as::<T> }
    }
}

fn read_as<T: DeserializeOwned>(text: &str, syntax: Syntax) -> Result<(), Mismatch> {
    let extensions = match syntax {
        Syntax::Json => {
            return serde_json::from_str::<T>(text).map(drop).map_err(|error| {
                // The place is in the patched text, which nobody sees.
                let (words, place) =
                    (error.to_string(), format!(" at line {} column {}", error.line(), error.column()));
                Mismatch { line: error.line() as u32, cause: words.strip_suffix(&place).unwrap_or(&words).to_owned() }
            });
        }
        Syntax::Ron => Extensions::empty(),
        Syntax::RonWithImplicitSome => Extensions::IMPLICIT_SOME,
    };
    let parsed = ron::Options::default().with_default_extension(extensions).from_str::<T>(text);
    parsed.map(drop).map_err(|error| Mismatch { line: error.span.end.line as u32, cause: error.code.to_string() })
}

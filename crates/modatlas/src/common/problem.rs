//! Bad input, as values that a game can show.

pub(crate) mod code;

use std::fmt;

use serde::{Deserialize, Serialize};

use self::code::{ProblemCode, Severity};
use super::text::printable;

/// Something wrong with a mod, a file or a request.
///
/// `message` and `hint` hold no control characters, and neither does the [`Display`](fmt::Display)
/// form. The other fields are verbatim: pass them through [`printable`] on the way to a terminal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Problem {
    /// How much it matters.
    pub severity: Severity,
    /// The id of the layer at fault: a mod's, or `base`.
    #[serde(rename = "mod")]
    pub mod_id: Option<String>,
    /// The file, relative to that layer.
    pub file: Option<String>,
    /// The line in the file, from 1.
    pub line: Option<u32>,
    /// The column in the line, in characters from 1.
    pub column: Option<u32>,
    /// Its kind.
    pub code: ProblemCode,
    /// The sprite that it affects, or the first of several.
    pub sprite: Option<String>,
    /// The rest of them.
    #[serde(default)]
    pub other_sprites: Vec<String>,
    /// The cause.
    pub message: String,
    /// What to do about it.
    pub hint: String,
}

impl Problem {
    /// A problem that is not yet tied to a mod, file or sprite.
    pub fn new(code: ProblemCode, message: impl AsRef<str>) -> Self {
        Self {
            severity: code.severity(),
            mod_id: None,
            file: None,
            line: None,
            column: None,
            code,
            sprite: None,
            other_sprites: Vec::new(),
            message: printable(message.as_ref()),
            hint: code.usual_hint().to_owned(),
        }
    }

    /// Names the layer at fault.
    pub fn in_mod(mut self, id: &str) -> Self {
        self.mod_id = Some(id.to_owned());
        self
    }

    /// Names the file at fault.
    pub fn in_file(mut self, file: &str) -> Self {
        self.file = Some(file.to_owned());
        self
    }

    /// Names the sprite affected.
    pub fn for_sprite(mut self, name: &str) -> Self {
        self.sprite = Some(name.to_owned());
        self
    }

    /// All the sprites that it affects.
    pub fn sprites(&self) -> impl Iterator<Item = &str> {
        self.sprite.iter().chain(&self.other_sprites).map(String::as_str)
    }

    /// Whether something was left out.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub(crate) fn for_sprites<'a>(mut self, names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut names = names.into_iter().map(str::to_owned);
        self.sprite = names.next();
        self.other_sprites = names.collect();
        self
    }

    /// Names the line at fault, from 1.
    pub fn at_line(mut self, line: u32) -> Self {
        self.line = Some(line);
        self
    }

    /// Says what to do about it.
    pub fn with_hint(mut self, hint: impl AsRef<str>) -> Self {
        self.hint = printable(hint.as_ref());
        self
    }

    pub(crate) fn suggesting(self, nearest: Option<&str>) -> Self {
        match nearest {
            Some(nearest) => self.with_hint(format!("did you mean `{nearest}`?")),
            None => self,
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]: ", self.severity, self.code)?;
        if let Some(id) = &self.mod_id {
            write!(f, "{}: ", printable(id))?;
        }
        if let Some(file) = &self.file {
            f.write_str(&printable(file))?;
            for number in [self.line, self.column].into_iter().flatten() {
                write!(f, ":{number}")?;
            }
            f.write_str(": ")?;
        }
        write!(f, "{} ({})", self.message, self.hint)
    }
}

impl std::error::Error for Problem {}

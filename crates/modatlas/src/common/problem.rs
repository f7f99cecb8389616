//! Bad input, as values that a game can show.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How much a [`Problem`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Something was left out.
    Error,
    /// Something probably doesn't do what its author meant.
    Warning,
    /// Something is worth knowing.
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        })
    }
}

macro_rules! codes {
    ($($variant:ident = $text:literal, $severity:ident, $meaning:literal, $hint:literal;)*) => {
        /// The kind of a [`Problem`]. Its text form never changes between releases.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum ProblemCode {
            $(#[doc = $meaning] #[serde(rename = $text)] $variant,)*
        }

        impl ProblemCode {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The stable text form, such as `image-unreadable`.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            /// The severity of every problem with this code.
            pub fn severity(self) -> Severity {
                match self { $(Self::$variant => Severity::$severity,)* }
            }

            fn usual_hint(self) -> &'static str {
                match self { $(Self::$variant => $hint,)* }
            }
        }
    };
}

codes! {
    SettingsInvalid = "settings-invalid", Error, "`atlas.ron` doesn't parse, or holds a value that can't be used.", "correct the setting; its default is used until then";
    LoadOrderInvalid = "load-order-invalid", Error, "`load_order.ron` doesn't parse.", "correct or delete the file; it is left as it is until then";
    ManifestInvalid = "manifest-invalid", Error, "`mod.ron` doesn't parse, so the mod is left out.", "correct mod.ron, or ask the mod's author to";
    UnknownField = "unknown-field", Warning, "A RON file has a field that this release doesn't know.", "remove the field, unless it is meant for a later release";
    IdInvalid = "id-invalid", Error, "A mod's id is empty or too long, is `base`, or holds a `:`.", "give the mod another `id` in mod.ron, or rename it";
    ModUnreadable = "mod-unreadable", Error, "A mod's folder or zip can't be opened.", "download or copy the mod again";
    ModMissing = "mod-missing", Error, "A mod chosen for this match is not installed.", "install the mod";
    ModSuperseded = "mod-superseded", Note, "Another copy of the mod is used.", "delete this copy";
    SeveralMods = "several-mods", Error, "One folder or zip holds several mods.", "move each of them directly into the mods folder";
    ArchiveUnsupported = "archive-unsupported", Warning, "An archive in the mods folder is not a zip.", "unpack it there, or repack it as a .zip";
    RequirementUnmet = "requirement-unmet", Error, "A required mod is missing, disabled, left out or of the wrong version.", "install and enable the required mod";
    OrderCycle = "order-cycle", Error, "Mods must each load before the other.", "disable one of them, or remove one `requires`, `after` or `before`";
    ModConflict = "mod-conflict", Error, "The mod conflicts with an earlier one.", "disable one of the two";
    LimitExceeded = "limit-exceeded", Error, "A file, definition or mod is past a limit.", "make it smaller, or raise the game's limit";
    PathUnsafe = "path-unsafe", Warning, "A path leads out of its mod, or is not an ordinary file.", "put a copy of the file itself in the mod";
    FileUnreadable = "file-unreadable", Error, "A file or folder inside a mod can't be read.", "check its permissions, or copy the mod again";
    NameInvalid = "name-invalid", Warning, "An image's name holds a `:`.", "rename the file";
    NameCase = "name-case", Warning, "Two paths in a layer differ only in letter case or Unicode form.", "keep one of them: Windows and macOS can't hold both";
    NameDuplicate = "name-duplicate", Warning, "A layer has two images or two definitions for one name.", "remove or rename one of them";
    NoSprites = "no-sprites", Warning, "A layer gives no sprites, but holds images elsewhere.", "move them into images/, or name their folders in `image_folders`";
    MisplacedOverride = "misplaced-override", Warning, "A mod's new names look like overrides in the wrong folder.", "give each file the path of the image that it should replace";
    OverrideConflict = "override-conflict", Note, "Two unrelated mods replace the same name.", "change the load order to let the other one win";
    ImageUnreadable = "image-unreadable", Error, "An image can't be decoded.", "save the image again, as PNG";
    ImageAnimated = "image-animated", Note, "Only the first frame of an animated file is used.", "save the frames as a strip, and cut it in a definition";
    ImageDownscaled = "image-downscaled", Warning, "A frame is larger than the device allows, and was scaled down.", "make the image smaller, or cut it into several";
    SizeChanged = "size-changed", Note, "A replacement has another resolution or size than the sprite below.", "set `scale` in mod.ron or in a definition to choose the size on screen";
    SheetInvalid = "sheet-invalid", Error, "An imported sheet, or one of its regions, can't be used.", "export the sheet and its image again";
    DefinitionsUnreadable = "definitions-unreadable", Error, "A definitions file doesn't parse as a map of names.", "the file should look like { \"name\": (field: value), }";
    DefinitionInvalid = "definition-invalid", Error, "A definition has a wrong value, or parts that don't go together.", "correct the definition; it is skipped until then";
    GridMismatch = "grid-mismatch", Error, "A grid, strip or crop doesn't fit its image.", "check the numbers against the image's size";
    FrameOutOfRange = "frame-out-of-range", Error, "A frame's number is past the last frame.", "frames count from 0";
    UnknownSource = "unknown-source", Error, "A definition or request names a sprite that no layer has.", "a name is the path below images/, without its extension";
    DefinitionCycle = "definition-cycle", Error, "Definitions are each other's sources.", "break the cycle; `layer:name` means one layer's own image";
    MadeByCode = "made-by-code", Warning, "A definition uses or edits a sprite that the game's code draws.", "such a sprite can be replaced by an image, but is never a source";
    MutationPanicked = "mutation-panicked", Error, "The game's mutation panicked.", "the mutation should cope with a frame of any size";
    BakeFailed = "bake-failed", Error, "A bake could not be drawn.", "check that the game has a renderer, and that the bake's assets load";
    PagesLarge = "pages-large", Warning, "The pages take a great deal of texture memory.", "disable the largest mods if the game runs short of memory";
}

impl fmt::Display for ProblemCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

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
    /// The sprite that it affects.
    pub sprite: Option<String>,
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

    /// Whether something was left out.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub(crate) fn at_line(mut self, line: u32) -> Self {
        self.line = Some(line);
        self
    }

    pub(crate) fn with_hint(mut self, hint: impl AsRef<str>) -> Self {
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

/// Escapes whatever in a mod's text could steer a terminal or reorder a line.
///
/// ```
/// assert_eq!(modatlas::printable("red\u{1b}[31m"), r"red\u{1b}[31m");
/// ```
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    safe
}

/// The first few of `items`, for a message.
pub(crate) fn list_some<T: fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 5;
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(SHOWN).map(|item| format!("`{item}`")).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A count of bytes, for a message.
pub(crate) fn show_bytes(bytes: u64) -> String {
    match bytes {
        ..1024 => format!("{bytes} bytes"),
        1024..1_048_576 => format!("{} KiB", bytes >> 10),
        _ => format!("{} MiB", bytes >> 20),
    }
}

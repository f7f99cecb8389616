//! The kinds of problem. A new one is a line at the end of `codes!`, and a row in `docs/problems.md`.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How much a [`Problem`](crate::Problem) matters.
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
        /// The kind of a [`Problem`](crate::Problem). Its text form never changes between releases.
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

            pub(super) fn usual_hint(self) -> &'static str {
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
    OrderCycle = "order-cycle", Error, "Mods require each other.", "remove one `requires`, or turn it into an `after`";
    ModConflict = "mod-conflict", Error, "The mod conflicts with an earlier one.", "disable one of the two";
    LimitExceeded = "limit-exceeded", Error, "A file, definition or mod is past a limit.", "make it smaller, or raise the game's limit";
    PathUnsafe = "path-unsafe", Warning, "A path leads out of its mod, or is not an ordinary file.", "put a copy of the file itself in the mod";
    FileUnreadable = "file-unreadable", Error, "A file or folder inside a mod can't be read.", "check its permissions, or copy the mod again";
    NameInvalid = "name-invalid", Warning, "An image's name holds a `:`.", "rename the file";
    NameCase = "name-case", Warning, "Two paths in a layer differ only in letter case or Unicode form.", "keep one of them: Windows and macOS can't hold both";
    NameDuplicate = "name-duplicate", Warning, "A layer has two images or two definitions for one name.", "remove or rename one of them";
    NoSprites = "no-sprites", Warning, "A layer gives no sprites, but holds images elsewhere.", "move them into images/, or name their folders in `image_folders`";
    MisplacedOverride = "misplaced-override", Warning, "A mod's new names look like overrides in the wrong folder.", "give each file the path of the image that it should replace";
    OverrideConflict = "override-conflict", Note, "Two unrelated mods replace the same name or file, or set the same property or field of it.", "to let the other one win, change the load order, or name this mod under `after` in the other's mod.ron";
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
    PagesLarge = "pages-large", Warning, "The pages take a great deal of texture memory.", "the game can set a texture budget or a lower quality; or else disable the largest mods";
    OrderIgnored = "order-ignored", Warning, "An `after` or a `before` closes a cycle, and is ignored.", "remove one `after` or `before` of the cycle";
    TemplateUnused = "template-unused", Note, "A template matches no name.", "check its spelling, unless it is there for other mods";
    TemplateSkipped = "template-skipped", Note, "A template skips a name, for which one of its inputs is missing.", "add the input, or mark its layer or clip `optional: true`";
    LayerCutOff = "layer-cut-off", Note, "A composite's layer reaches past the canvas.", "add `grow: true`, or `grow: false` if that is meant";
    ClipUnchanged = "clip-unchanged", Note, "A definition of a sprite doesn't fit a clip that has art of its own.", "give the clip a definition of its own";
    DataMismatch = "data-mismatch", Error, "A definition's `data`, a file or a patch's result is not what the game reads.", "see the game's documentation for its fields";
    SheetAmbiguous = "sheet-ambiguous", Warning, "An export can be read in more than one way, and may show wrong.", "export it again with other settings";
    ExportUsed = "export-used", Note, "An Aseprite file is not read, since its export lies beside it.", "export it after each change, or delete the export";
    AlphaIgnored = "alpha-ignored", Warning, "A TGA says that it has no alpha, but seems to have some.", "save it as PNG, or with 8 bits of alpha";
    NotUtf8 = "not-utf8", Warning, "A file's text, or its name, is not UTF-8.", "save the file as UTF-8";
    FileUnused = "file-unused", Warning, "A file that looks like art, a manifest or definitions is not read.", "move, rename or remove it";
    ValueDoubtful = "value-doubtful", Warning, "A value is valid, but can hardly be what was meant.", "correct the value";
    NameDoubtful = "name-doubtful", Note, "A mod's new name is one letter away from one that it could replace.", "rename the file, unless it is a new sprite";
    GameUnversioned = "game-unversioned", Note, "A mod requires a version of the game, which states none.", "the game can give its `version` in atlas.ron";
    NameRenamed = "name-renamed", Note, "A mod uses a name that the game has changed since.", "use the new name; the old one keeps working";
    ModSuspected = "mod-suspected", Error, "The mod may be why the game kept stopping while it loaded.", "update it, or switch it off and on to try it again";
    ModSetAside = "mod-set-aside", Note, "A mod's folder or zip has been renamed to switch it off.", "take that word out of its name to load it";
    ImageUnfit = "image-unfit", Warning, "Art can't take the place of a file that the game loads by path.", "keep that file's layout and proportions; one image may have any resolution, and frames or overlays then need a `scale`";
    LayersRenumbered = "layers-renumbered", Warning, "An array's tiles have other layer numbers than before.", "look up each tile's `layer` again";
    PatchUnreadable = "patch-unreadable", Error, "A patch doesn't parse as a map from files to their steps.", "the file should look like { \"rules/units.ron\": [Set(\"knight.cost\", 2)], }";
    PatchInvalid = "patch-invalid", Error, "A patch's step is wrong, or can't be done to what it matches.", "correct the step; it is skipped until then";
    PatchUnmatched = "patch-unmatched", Error, "A patch's step, or the file that it names, matches nothing.", "correct the path, or name the mod that adds it under `after`; `modatlas cat` prints a file";
    GameRule = "game-rule", Error, "A mod breaks one of the game's own rules.", "see the game's documentation";
}

impl fmt::Display for ProblemCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

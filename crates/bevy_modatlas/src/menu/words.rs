//! What the menu says in words of its own.

use std::fmt::{self, Display};
use std::sync::Arc;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;

macro_rules! phrases {
    ($($name:ident = $key:literal: $english:literal,)*) => {
        #[derive(Clone, Copy, PartialEq)]
        pub(super) enum Phrase {
            $($name,)*
        }

        /// In the order of [`Phrase`], and then the forms for one.
        const ENGLISH: &[(&str, &str)] = &[
            $(($key, $english),)*
            ("errors-1", "1 error"),
            ("warnings-1", "1 warning"),
            ("mods-loaded-1", "{loaded} of 1 mod loaded."),
            ("more-failures-1", "and 1 more failure"),
            ("reduced-1", "1 sprite reduced, down to {percent}%"),
        ];
    };
}

phrases! {
    Title = "title": "Mods",
    Close = "close": "Close",
    Back = "back": "Back",
    Enable = "enable": "Enable",
    Disable = "disable": "Disable",
    Up = "up": "Up",
    Down = "down": "Down",
    RollBack = "roll-back": "Roll back",
    UpdateAgain = "update-again": "Update again",
    Remove = "remove": "Remove",
    Delete = "delete": "Delete",
    Cancel = "cancel": "Cancel",
    ConfirmRollBack = "confirm-roll-back": "Yes, roll back",
    ConfirmRemove = "confirm-remove": "Yes, remove",
    ConfirmDelete = "confirm-delete": "Yes, delete",
    TryAgain = "try-again": "Try again",
    InstallZip = "install-zip": "Install a zip",
    KeyHelp = "key-help": "Up/Down select   Space switch   Shift+Up/Down move   Tab buttons   Del remove   Esc close",
    GamepadHelp = "gamepad-help": "Up/Down select   A switch   LB/RB move   Right buttons   X remove   B close",
    Working = "working": "Working...",
    Loading = "loading": "Loading...",
    TheGame = "the-game": "The game",
    On = "on": "on",
    Off = "off": "off",
    IsLeftOut = "is-left-out": "left out",
    NotInstalled = "not-installed": "not installed",
    OtherVersion = "other-version": "{version} is installed",
    AnyVersion = "any-version": "in any version",
    AtLeast = "at-least": "{version} or later",
    Errors = "errors": "{count} errors",
    Warnings = "warnings": "{count} warnings",
    ModsLoaded = "mods-loaded": "{loaded} of {count} mods loaded.",
    AboutOrder = "about-order": "A mod lower in the list loads later, and wins. It stays below those that it requires.",
    Authors = "authors": "By {names}",
    Options = "options": "Options",
    OptionNeeds = "option-needs": "{option} (needs {name})",
    Requires = "requires": "Requires",
    Conflicts = "conflicts": "Conflicts with",
    Only = "only": "Only these sprites are taken",
    LeftOut = "left-out": "Left out",
    UnusedCopies = "unused-copies": "Copies that are not used",
    CopyInstalled = "copy-installed": "{version} is installed",
    CopyShipped = "copy-shipped": "{version} comes with the game",
    CopyByHand = "copy-by-hand": "{version} was placed by hand at {path}",
    CopyElsewhere = "copy-elsewhere": "{version} lies at {path}",
    Memory = "memory": "Texture memory",
    MemoryUsed = "memory-used": "{own}, of {all} in all",
    Reduced = "reduced": "{count} sprites reduced, down to {percent}%",
    Problems = "problems": "Problems",
    Problem = "problem": "{message} ({hint})",
    FileAndLine = "file-and-line": "{file}, line {line}",
    AndMore = "and-more": "and more",
    NamesAndMore = "names-and-more": "{names} and {count} more",
    AskRollBack = "ask-roll-back": "Go back to the copy that {version} replaced?",
    AskDelete = "ask-delete": "Delete for good, with all that is in it: {path}?",
    AskRemove = "ask-remove": "Remove {version}? Saves may need it.",
    AskRemoveNeeded = "ask-remove-needed": "Remove {version}? Saves may need it, and these mods do: {names}.",
    AskRemoveUnused = "ask-remove-unused": "Remove the installed copy, {version}, which is not used?",
    AskRemoveRolledBack = "ask-remove-rolled-back": "Remove the installed copy that was rolled back, which is not used?",
    KeepsShipped = "keeps-shipped": "This mod comes with the game, and can't be removed here.",
    KeepsByHand = "keeps-by-hand": "This mod was placed by hand at {path}, and can't be removed here.",
    KeepsElsewhere = "keeps-elsewhere": "This mod lies at {path}, and can't be removed here.",
    KeepsPlace = "keeps-place": "It stays here, since one of the two must load after the other.",
    ChosenBySave = "chosen-by-save": "The save or match that is being played has chosen the mods.",
    LeavesOut = "leaves-out": "That leaves out {names}.",
    BringsIn = "brings-in": "That brings in {names}.",
    Installed = "installed": "{name} {version} is installed",
    Updated = "updated": "{name} is now {version}, in place of {before}",
    Reinstalled = "reinstalled": "{name} {version} has replaced another copy of that version",
    Overshadowed = "overshadowed": "{name} is installed, but another copy, {version}, is used",
    Removed = "removed": "{name} is removed",
    CopyRemoved = "copy-removed": "a copy of {name} is removed, and {version} is used",
    ButLeftOut = "but-left-out": "{change}, but is left out: {reason}",
    InstallFailed = "install-failed": "Not installed: {reason}",
    ChangeFailed = "change-failed": "Not changed: {reason}",
    SaveFailed = "save-failed": "Not saved: {reason}",
    LoadFailed = "load-failed": "The mods were not loaded: {reason}",
    MoreFailures = "more-failures": "and {count} more failures",
    Suspects = "suspects": "The game kept stopping while it loaded, so it has started without {names}.",
    DropZip = "drop-zip": "Drop a mod's zip on the window to install it.",
    NoStorage = "no-storage": "The browser refuses storage, so changes last only until the page is closed ({reason}).",
}

/// A phrase's values, by name.
type Values<'a> = &'a [(&'a str, &'a str)];

/// The mod menu's own words, for another language. An open menu follows a change.
///
/// Collect it from keys and their texts. [`ENGLISH`](Self::ENGLISH) lists the keys, and serves for any that you leave out.
/// `{name}` in a text stands for a value. Where one is `count`, a key such as `errors-1` is tried before `errors`.
///
/// ```
/// use bevy_modatlas::ModMenuWords;
///
/// let german: ModMenuWords = [("close", "Schließen"), ("errors", "{count} Fehler")].into_iter().collect();
/// ```
///
/// A problem's `message` and `hint` are English. The key `problem` also has the value `code`, by which you can reword one.
#[derive(Resource, Clone)]
pub struct ModMenuWords(Arc<dyn Fn(&str, Values) -> Option<String> + Send + Sync>);

impl ModMenuWords {
    /// Each key, with the menu's own text.
    pub const ENGLISH: &[(&str, &str)] = ENGLISH;

    /// For a translation library. `translate` gets a key, and its values by name. For `None`, the English is shown.
    pub fn new(translate: impl Fn(&str, &[(&str, &str)]) -> Option<String> + Send + Sync + 'static) -> Self {
        Self(Arc::new(translate))
    }

    pub(super) fn say(&self, phrase: Phrase) -> String {
        self.fill(phrase, &[])
    }

    pub(super) fn fill(&self, phrase: Phrase, values: &[(&str, &dyn Display)]) -> String {
        let written: Vec<_> = values.iter().map(|(name, value)| (*name, value.to_string())).collect();
        let values: Vec<_> = written.iter().map(|(name, value)| (*name, &**value)).collect();
        let (key, _) = ENGLISH[phrase as usize];
        let english = |key: &str| ENGLISH.iter().find(|(other, _)| *other == key).map(|(_, text)| *text);
        self.0(key, &values).or_else(|| filled(key, &values, english)).unwrap_or_default()
    }
}

/// A value is never read as a text with values of its own.
fn filled<'a>(key: &str, values: Values, text_of: impl Fn(&str) -> Option<&'a str>) -> Option<String> {
    let value = |name: &str| values.iter().find(|(other, _)| *other == name).map(|(_, value)| *value);
    let mut parts =
        value("count").and_then(|count| text_of(&format!("{key}-{count}"))).or_else(|| text_of(key))?.split('{');
    let mut text = parts.next()?.to_owned();
    for part in parts {
        let known = part.split_once('}').and_then(|(name, rest)| Some([value(name)?, rest]));
        text.extend(known.unwrap_or(["{", part]));
    }
    Some(text)
}

impl Default for ModMenuWords {
    fn default() -> Self {
        Self::new(|_, _| None)
    }
}

impl<Key: Into<String>, Text: Into<String>> FromIterator<(Key, Text)> for ModMenuWords {
    fn from_iter<Texts: IntoIterator<Item = (Key, Text)>>(texts: Texts) -> Self {
        let texts: HashMap<String, String> = texts.into_iter().map(|(key, text)| (key.into(), text.into())).collect();
        Self::new(move |key, values| filled(key, values, |key| texts.get(key).map(String::as_str)))
    }
}

impl fmt::Debug for ModMenuWords {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModMenuWords").finish_non_exhaustive()
    }
}

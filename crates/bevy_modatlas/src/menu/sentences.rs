//! Putting mods, problems and changes into the menu's words.

use modatlas::{ModChange, ModInfo, ModState, Origin, Problem, Requirement, Severity};

use super::state::Rows;
use super::style::Tone;
use super::words::{ModMenuWords, Phrase};

pub(super) fn is_installed(copy: &ModInfo) -> bool {
    copy.origin == Origin::Installed
}

pub(super) struct Sentences<'a>(pub &'a ModMenuWords);

impl Sentences<'_> {
    /// How a copy came to be there.
    pub(super) fn origin(&self, copy: &ModInfo) -> String {
        use Phrase::{CopyByHand, CopyElsewhere, CopyInstalled, CopyShipped};
        if is_installed(copy) {
            return self.0.fill(CopyInstalled, &[("version", &copy.version)]);
        }
        self.by_origin(copy, [CopyShipped, CopyByHand, CopyElsewhere])
    }

    /// Why a copy can't be removed.
    pub(super) fn refusal(&self, copy: &ModInfo) -> String {
        self.by_origin(copy, [Phrase::KeepsShipped, Phrase::KeepsByHand, Phrase::KeepsElsewhere])
    }

    fn by_origin(&self, copy: &ModInfo, [shipped, by_hand, elsewhere]: [Phrase; 3]) -> String {
        let (phrase, path) = match (copy.origin, copy.source.path()) {
            (Origin::Shipped, _) | (_, None) => (shipped, String::new()),
            (Origin::PlacedByHand, Some(path)) => (by_hand, path.display().to_string()),
            (_, Some(path)) => (elsewhere, path.display().to_string()),
        };
        self.0.fill(phrase, &[("version", &copy.version), ("path", &path)])
    }

    pub(super) fn ask_about_removal(&self, info: &ModInfo, rows: Rows) -> String {
        let other_copies = || rows.other_copies.iter().filter(|copy| copy.id == info.id);
        if let Some(unused) = other_copies().find(|copy| is_installed(copy) && !is_installed(info)) {
            return self.0.fill(Phrase::AskRemoveUnused, &[("version", &unused.version)]);
        }
        if !is_installed(info) && info.rolled_back_from.is_some() {
            return self.0.say(Phrase::AskRemoveRolledBack);
        }
        let is_last = other_copies().all(is_installed);
        let needs_it =
            |other: &&ModInfo| is_last && other.state == ModState::Loaded && other.requires.contains_key(&info.id);
        let dependents: Vec<_> = rows.mods.iter().filter(needs_it).collect();
        let phrase = if dependents.is_empty() { Phrase::AskRemove } else { Phrase::AskRemoveNeeded };
        self.0.fill(phrase, &[("version", &info.version), ("names", &self.some_names(&dependents))])
    }

    /// The names of a few mods, and how many more there are.
    pub(super) fn some_names(&self, mods: &[&ModInfo]) -> String {
        const MOST: usize = 4;
        let names = mods.iter().take(MOST).map(|info| &*info.name).collect::<Vec<_>>().join(", ");
        match mods.len().saturating_sub(MOST) {
            0 => names,
            more => self.0.fill(Phrase::NamesAndMore, &[("names", &names), ("count", &more)]),
        }
    }

    pub(super) fn requirement(&self, versions: &Requirement) -> String {
        match versions {
            Requirement::Any => self.0.say(Phrase::AnyVersion),
            Requirement::AtLeast(least) => self.0.fill(Phrase::AtLeast, &[("version", least)]),
            range => range.to_string(),
        }
    }

    pub(super) fn problem(&self, problem: &Problem) -> (String, Tone) {
        let place = problem.file.as_ref().map(|file| match problem.line {
            Some(line) => self.0.fill(Phrase::FileAndLine, &[("file", file), ("line", &line)]) + ": ",
            None => format!("{file}: "),
        });
        let tone = match problem.severity {
            Severity::Error => Tone::Bad,
            Severity::Warning => Tone::Warning,
            _ => Tone::Dim,
        };
        let Problem { code, message, hint, .. } = problem;
        let what = self.0.fill(Phrase::Problem, &[("code", code), ("message", message), ("hint", hint)]);
        (place.unwrap_or_default() + &what, tone)
    }

    /// `is_removal` if a copy has only gone.
    pub(super) fn change(&self, change: &ModChange, is_removal: bool) -> String {
        let Some(after) = &change.after else { return self.0.fill(Phrase::Removed, &[("name", &change.name)]) };
        let phrase = match &change.before {
            _ if change.is_overshadowed => Phrase::Overshadowed,
            Some(before) if *before != after.version => Phrase::Updated,
            Some(_) if is_removal => Phrase::CopyRemoved,
            Some(_) => Phrase::Reinstalled,
            None => Phrase::Installed,
        };
        let before = change.before.as_ref().map(ToString::to_string).unwrap_or_default();
        let told = self.0.fill(phrase, &[("name", &change.name), ("version", &after.version), ("before", &before)]);
        match &after.state {
            ModState::LeftOut(why) => self.0.fill(Phrase::ButLeftOut, &[("change", &told), ("reason", &why.message)]),
            _ => told,
        }
    }
}

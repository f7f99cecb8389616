//! What the menu says, as values. Only what differs from the frame before is spawned again.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use modatlas::{BASE, Game, ModInfo, ModState, Origin, PartInfo, Problem, ProblemCode, Requirement, Severity};

use super::settings::ModMenu;
use super::state::{Action, MenuState, Question, Rows};
use super::style::Tone;
use crate::atlas::ModAtlas;
use crate::mods::Mods;
use crate::mods::browser_zips::BrowserZips;
use crate::mods::icons::ModIcons;
use crate::status::AtlasStatus;

/// Of any one kind in the details, since a mod can have thousands.
const MOST_LINES: usize = 12;

/// One mod in the list, or the game.
#[derive(Clone, PartialEq)]
pub(super) struct Row {
    pub id: String,
    pub name: String,
    pub version: String,
    pub icon: Option<Handle<Image>>,
    /// `None` for the game.
    pub is_on: Option<bool>,
    pub remark: (String, Tone),
    pub is_selected: bool,
}

/// A piece of the details, or of the footer.
#[derive(Clone, PartialEq)]
pub(super) enum Line {
    Title(Row),
    Heading(&'static str),
    Text(String, Tone),
    Buttons(Vec<(&'static str, Action)>),
    Option { label: String, is_on: bool, action: Action },
}

fn buttons(info: &ModInfo, rows: Rows, state: &MenuState, menu: &ModMenu, game: &Game) -> Vec<(&'static str, Action)> {
    if let Some(question) = &state.question {
        let yes = match question {
            Question::RollBack => "Yes, roll back",
            Question::Remove => "Yes, remove",
            Question::Delete(_) => "Yes, delete",
        };
        return vec![("Cancel", Action::Cancel), (yes, Action::Confirm)];
    }
    let switch = if info.state == ModState::Disabled { "Enable" } else { "Disable" };
    let mut buttons =
        vec![(switch, Action::Switch(info.id.clone())), ("Up", Action::MoveUp), ("Down", Action::MoveDown)];
    if info.can_roll_back {
        buttons.push(("Roll back", Action::Ask(Question::RollBack)));
    }
    if info.rolled_back_from.is_some() {
        buttons.push(("Update again", Action::UndoRollBack));
    }
    buttons.extend(
        removal(info, rows, menu, game)
            .map(|question| (if question == Question::Remove { "Remove" } else { "Delete" }, Action::Ask(question))),
    );
    buttons
}

/// How this mod can be got rid of, if at all.
pub(super) fn removal(info: &ModInfo, rows: Rows, menu: &ModMenu, game: &Game) -> Option<Question> {
    let has_unused = rows.other_copies.iter().any(|copy| copy.id == info.id && is_installed(copy));
    if is_installed(info) || has_unused || info.rolled_back_from.is_some() {
        return Some(Question::Remove);
    }
    // Any other folder is the game's own, or a store's.
    let at_home = info.source.path().filter(|path| path.parent() == game.home())?;
    menu.deletes_hand_placed.then(|| Question::Delete(at_home.to_owned()))
}

fn is_installed(copy: &ModInfo) -> bool {
    copy.origin == Origin::Installed
}

/// How a copy came to be there, to follow its name in a sentence.
pub(super) fn origin(copy: &ModInfo) -> String {
    match (copy.origin, copy.source.path()) {
        (Origin::Installed, _) => "is installed".to_owned(),
        (Origin::Shipped, _) | (_, None) => "comes with the game".to_owned(),
        (Origin::PlacedByHand, Some(path)) => format!("was placed by hand at {}", path.display()),
        (_, Some(path)) => format!("lies at {}", path.display()),
    }
}

/// What the keyboard can reach in the details, in order.
pub(super) fn controls(rows: Rows, state: &MenuState, menu: &ModMenu, game: &Game) -> Vec<Action> {
    let Some(info) = rows.get(&state.selected) else { return Vec::new() };
    let options = info.parts.iter().filter(|part| part.option.is_some() && state.question.is_none());
    let buttons = buttons(info, rows, state, menu, game).into_iter().map(|(_, action)| action);
    buttons.chain(options.map(|part| Action::SwitchOption(part.folder.clone()))).collect()
}

#[derive(SystemParam)]
pub(super) struct MenuContent<'w> {
    pub mods: Res<'w, Mods>,
    atlas: Res<'w, ModAtlas>,
    icons: Res<'w, ModIcons>,
    status: Res<'w, AtlasStatus>,
    menu: Res<'w, ModMenu>,
    browser: Option<Res<'w, BrowserZips>>,
}

impl MenuContent<'_> {
    /// Whether the rows or the details may have to say something else.
    pub fn is_changed(&self) -> bool {
        self.mods.is_changed() || self.atlas.is_changed() || self.icons.is_changed() || self.menu.is_changed()
    }

    pub fn activity(&self) -> &'static str {
        match (self.mods.is_installing(), self.status.is_building()) {
            (true, _) => "Working...",
            (false, true) => "Loading...",
            (false, false) => "",
        }
    }

    /// `None` is the game.
    pub fn row(&self, info: Option<&ModInfo>, state: &MenuState) -> Row {
        let id = info.map_or(BASE, |info| &info.id);
        let count = |severity| self.problems_of(id).filter(|problem| problem.severity == severity).count();
        let remark = match (info.map(|info| &info.state), count(Severity::Error), count(Severity::Warning)) {
            (Some(ModState::Disabled), ..) => ("off".to_owned(), Tone::Dim),
            (Some(ModState::LeftOut(_)), ..) => ("left out".to_owned(), Tone::Bad),
            (_, 0, 0) => (String::new(), Tone::Dim),
            (_, 0, warnings) => (counted(warnings, "warning"), Tone::Warning),
            (_, errors, _) => (counted(errors, "error"), Tone::Bad),
        };
        let game_version = || self.mods.stack().and_then(|stack| stack.settings().version.clone()).unwrap_or_default();
        Row {
            id: id.to_owned(),
            name: info.map_or("The game", |info| &info.name).to_owned(),
            version: info.map_or_else(game_version, |info| info.version.to_string()),
            icon: info.and_then(|info| self.icons.get(info)),
            is_on: info.map(|info| info.state != ModState::Disabled),
            remark,
            is_selected: id == state.selected,
        }
    }

    pub fn details(&self, rows: Rows, state: &MenuState) -> Vec<Line> {
        let info = rows.get(&state.selected);
        let id = info.map_or(BASE, |info| &info.id);
        let mut lines = vec![Line::Title(self.row(info, state))];
        match info {
            Some(info) => self.describe_mod(info, rows, state, &mut lines),
            None => {
                let loaded = rows.mods.iter().filter(|info| info.state == ModState::Loaded).count();
                lines.push(Line::Text(format!("{loaded} of {} loaded.", counted(rows.mods.len(), "mod")), Tone::Plain));
                let order = "A mod lower in the list loads later, and wins. It stays below those that it requires.";
                lines.push(Line::Text(order.to_owned(), Tone::Dim));
            }
        }
        if info.is_none_or(|info| info.state == ModState::Loaded) {
            // A mod that has just been switched on is not in the atlas yet.
            let built = self.atlas.summary().filter(|built| id == BASE || built.mods.iter().any(|other| other == id));
            let memory =
                built.map(|all| format!("{}, of {} in all", size(self.atlas.bytes_of_mod(id)), size(all.page_bytes)));
            let reduced = built.and_then(|all| all.reduced.iter().find(|layer| layer.mod_id == id));
            let memory = memory.into_iter().chain(reduced.map(ToString::to_string));
            section(&mut lines, "Texture memory", memory.map(|line| (line, Tone::Plain)));
            let of_icon = info.and_then(|info| self.icons.problem(info));
            section(
                &mut lines,
                "Problems",
                self.problems_of(id).map(describe_problem).chain(of_icon.as_ref().map(describe_problem)),
            );
        }
        lines
    }

    fn describe_mod(&self, info: &ModInfo, rows: Rows, state: &MenuState, lines: &mut Vec<Line>) {
        if let Some(question) = &state.question {
            let words = match question {
                Question::RollBack => format!("Go back to the copy that {} replaced?", info.version),
                Question::Remove => ask_about_removal(info, rows),
                Question::Delete(path) => format!("Delete for good, with all that is in it: {}?", path.display()),
            };
            lines.push(Line::Text(words, Tone::Warning));
        }
        // Below the question, so that the second half of a double click confirms nothing.
        lines.push(Line::Buttons(buttons(info, rows, state, &self.menu, self.mods.game())));
        if let ModState::LeftOut(why) = &info.state {
            section(lines, "Left out", [describe_problem(why)]);
        }
        if !info.authors.is_empty() {
            lines.push(Line::Text(
                format!("By {}", info.authors[..info.authors.len().min(MOST_LINES)].join(", ")),
                Tone::Dim,
            ));
        }
        let paragraphs = info.description.lines().filter(|line| !line.trim().is_empty()).take(MOST_LINES);
        lines.extend(paragraphs.map(|paragraph| Line::Text(paragraph.to_owned(), Tone::Plain)));

        let mut options = info.parts.iter().filter_map(|part| option(part, rows)).peekable();
        lines.extend(options.peek().map(|_| Line::Heading("Options")));
        lines.extend(options);
        // A mod that it conflicts with has no `requirement`.
        let other = |id: &str, requirement: Option<&Requirement>| {
            let words = requirement.map(|versions| format!(", {versions}")).unwrap_or_default();
            let (name, state) = match rows.get(id) {
                _ if id == BASE => return (format!("The game{words}"), Tone::Plain),
                Some(other) if requirement.is_some_and(|versions| !versions.accepts(&other.version)) => {
                    return (format!("{}{words}: {} is installed", other.name, other.version), Tone::Bad);
                }
                Some(other) => (&*other.name, Some(&other.state)),
                None => (id, None),
            };
            let said = match state {
                None => "not installed",
                Some(ModState::Loaded) => "on",
                Some(ModState::Disabled) => "off",
                Some(_) => "left out",
            };
            let is_fine = (state == Some(&ModState::Loaded)) == requirement.is_some();
            (format!("{name}{words}: {said}"), if is_fine { Tone::Plain } else { Tone::Bad })
        };
        section(lines, "Requires", info.requires.iter().map(|(id, versions)| other(id, Some(versions))));
        section(lines, "Conflicts with", info.conflicts.iter().map(|id| other(id, None)));
        let only = self.mods.stack().and_then(|stack| stack.load_order().only(&info.id)).unwrap_or_default();
        section(lines, "Only these sprites are taken", only.iter().map(|glob| (glob.clone(), Tone::Plain)));
        let copies = rows.other_copies.iter().filter(|copy| copy.id == info.id);
        let copies = copies.map(|copy| (format!("{} {}", copy.version, origin(copy)), Tone::Dim));
        section(lines, "Copies that are not used", copies);
    }

    pub fn footer(&self, state: &MenuState) -> Vec<Line> {
        let mut lines: Vec<_> = state.notices.iter().map(|(notice, tone)| Line::Text(notice.clone(), *tone)).collect();
        let untold = Some(state.untold_failures).filter(|&count| count > 0);
        lines.extend(untold.map(|count| Line::Text(format!("and {}", counted(count, "more failure")), Tone::Bad)));
        let failure = self.status.failure();
        lines.extend(
            failure.map(|failure| Line::Text(format!("The mods were not loaded: {}", failure.reason), Tone::Bad)),
        );
        let suspects = suspects(&self.mods);
        if !suspects.is_empty() {
            let names = some_names(&suspects);
            let notice = format!("The game kept stopping while it loaded, so it has started without {names}.");
            lines.extend([Line::Text(notice, Tone::Bad), Line::Buttons(vec![("[T] Try again", Action::TrySuspects)])]);
        }
        if lines.is_empty() || state.is_file_hovering {
            let offer =
                if self.menu.installs_dropped_zips { "Drop a mod's zip on the window to install it." } else { " " };
            lines = vec![Line::Text(offer.to_owned(), if state.is_file_hovering { Tone::Warning } else { Tone::Dim })];
        }
        if let Some(cause) = self.mods.storage_failure() {
            let warning =
                format!("The browser refuses storage, so changes last only until the page is closed ({cause}).");
            lines.push(Line::Text(warning, Tone::Warning));
        }
        lines
    }

    pub fn tools(&self) -> Vec<(&'static str, Action)> {
        let can_choose = self.browser.is_some() && self.menu.installs_dropped_zips;
        Vec::from_iter(can_choose.then_some(("[I] Install a zip", Action::ChooseZip)))
    }

    fn problems_of<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Problem> {
        let of_build = self.status.failure().map(|failure| &failure.problems[..]).filter(|failed| !failed.is_empty());
        let problems = self.menu.game_problems.iter().chain(of_build.unwrap_or(self.atlas.problems()));
        problems.filter(move |problem| problem.mod_id.as_deref().unwrap_or(BASE) == id)
    }
}

pub(super) fn suspects(mods: &Mods) -> Vec<&ModInfo> {
    let is_suspected =
        |info: &&ModInfo| matches!(&info.state, ModState::LeftOut(why) if why.code == ProblemCode::ModSuspected);
    mods.list().iter().filter(is_suspected).collect()
}

fn ask_about_removal(info: &ModInfo, rows: Rows) -> String {
    let other_copies = || rows.other_copies.iter().filter(|copy| copy.id == info.id);
    if let Some(unused) = other_copies().find(|copy| is_installed(copy) && !is_installed(info)) {
        return format!("Remove the installed copy, {}, which is not used?", unused.version);
    }
    if !is_installed(info) && info.rolled_back_from.is_some() {
        return "Remove the installed copy that was rolled back, which is not used?".to_owned();
    }
    let is_last = other_copies().all(is_installed);
    let needs_it =
        |other: &&ModInfo| is_last && other.state == ModState::Loaded && other.requires.contains_key(&info.id);
    let dependents: Vec<_> = rows.mods.iter().filter(needs_it).collect();
    match some_names(&dependents) {
        names if names.is_empty() => format!("Remove {}? Saves may need it.", info.version),
        names => format!("Remove {}? Saves may need it, and these mods do: {names}.", info.version),
    }
}

/// The names of a few mods, and how many more there are.
pub(super) fn some_names(mods: &[&ModInfo]) -> String {
    const MOST: usize = 4;
    let names: Vec<_> = mods.iter().take(MOST).map(|info| &*info.name).collect();
    match mods.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}

fn option(part: &PartInfo, rows: Rows) -> Option<Line> {
    let mut label = part.option.clone()?;
    let is_loaded = |id: &str| id == BASE || rows.get(id).is_some_and(|info| info.state == ModState::Loaded);
    if let Some(absent) = part.with.iter().find(|id| !is_loaded(id)) {
        label += &format!(" (needs {})", rows.get(absent).map_or(absent, |info| &info.name));
    }
    Some(Line::Option { label, is_on: part.is_on, action: Action::SwitchOption(part.folder.clone()) })
}

fn section(lines: &mut Vec<Line>, heading: &'static str, items: impl IntoIterator<Item = (String, Tone)>) {
    let mut items = items.into_iter().peekable();
    lines.extend(items.peek().map(|_| Line::Heading(heading)));
    lines.extend(items.by_ref().take(MOST_LINES).map(|(text, tone)| Line::Text(text, tone)));
    lines.extend(items.next().map(|_| Line::Text("and more".to_owned(), Tone::Dim)));
}

pub(super) fn describe_problem(problem: &Problem) -> (String, Tone) {
    let line = problem.line.map(|line| format!(", line {line}")).unwrap_or_default();
    let place = problem.file.as_ref().map(|file| format!("{file}{line}: ")).unwrap_or_default();
    let tone = match problem.severity {
        Severity::Error => Tone::Bad,
        Severity::Warning => Tone::Warning,
        _ => Tone::Dim,
    };
    (format!("{place}{} ({})", problem.message, problem.hint), tone)
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn size(bytes: u64) -> String {
    let (unit, unit_bytes) = if bytes < 1 << 20 { ("KiB", 1 << 10) } else { ("MiB", 1 << 20) };
    format!("{:.1} {unit}", bytes as f64 / f64::from(unit_bytes))
}

//! What the menu says, as values. Only what differs from the frame before is spawned again.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use modatlas::{BASE, Game, ModInfo, ModState, PartInfo, Problem, ProblemCode, Requirement, Severity};

use super::sentences::{Sentences, is_installed};
use super::settings::ModMenu;
use super::state::{Action, MenuState, Question, Rows};
use super::style::Tone;
use super::words::{ModMenuWords, Phrase};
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
    Heading(Phrase),
    Text(String, Tone),
    /// A mod's own, which may name icons.
    Description(String),
    Buttons(Vec<(Phrase, Action)>),
    Option {
        label: String,
        is_on: bool,
        /// Whether it is one of several, of which one is on.
        is_choice: bool,
        action: Action,
    },
}

fn buttons(info: &ModInfo, rows: Rows, state: &MenuState, menu: &ModMenu, game: &Game) -> Vec<(Phrase, Action)> {
    if let Some(question) = &state.question {
        let yes = match question {
            Question::RollBack => Phrase::ConfirmRollBack,
            Question::Remove => Phrase::ConfirmRemove,
            Question::Delete(_) => Phrase::ConfirmDelete,
        };
        return vec![(Phrase::Cancel, Action::Cancel), (yes, Action::Confirm)];
    }
    let switch = if info.state == ModState::Disabled { Phrase::Enable } else { Phrase::Disable };
    let mut buttons =
        vec![(switch, Action::Switch(info.id.clone())), (Phrase::Up, Action::MoveUp), (Phrase::Down, Action::MoveDown)];
    if info.can_roll_back {
        buttons.push((Phrase::RollBack, Action::Ask(Question::RollBack)));
    }
    if info.rolled_back_from.is_some() {
        buttons.push((Phrase::UpdateAgain, Action::UndoRollBack));
    }
    buttons.extend(removal(info, rows, menu, game).map(|question| {
        (if question == Question::Remove { Phrase::Remove } else { Phrase::Delete }, Action::Ask(question))
    }));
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

/// What the keyboard can reach in the details, in order.
pub(super) fn controls(rows: Rows, state: &MenuState, menu: &ModMenu, game: &Game) -> Vec<Action> {
    let Some(info) = rows.get(&state.selected) else { return Vec::new() };
    let options = if state.question.is_none() { options(info) } else { Vec::new() };
    let buttons = buttons(info, rows, state, menu, game).into_iter().map(|(_, action)| action);
    buttons.chain(options.iter().flatten().map(|part| Action::SwitchOption(part.folder.clone()))).collect()
}

/// Each of a mod's options as its parts: the one that it switches, or all its choices.
fn options(info: &ModInfo) -> Vec<Vec<&PartInfo>> {
    let mut options: Vec<Vec<&PartInfo>> = Vec::new();
    for part in info.parts.iter().filter(|part| part.option.is_some()) {
        let is_rival =
            |first: &PartInfo| part.choice.is_some() && first.choice.is_some() && first.option == part.option;
        match options.iter_mut().find(|parts| is_rival(parts[0])) {
            Some(choices) => choices.push(part),
            None => options.push(vec![part]),
        }
    }
    options
}

#[derive(SystemParam)]
pub(super) struct MenuContent<'w> {
    pub mods: Res<'w, Mods>,
    atlas: Res<'w, ModAtlas>,
    icons: Res<'w, ModIcons>,
    status: Res<'w, AtlasStatus>,
    menu: Res<'w, ModMenu>,
    pub words: Res<'w, ModMenuWords>,
    browser: Option<Res<'w, BrowserZips>>,
}

impl MenuContent<'_> {
    /// Whether the rows or the details may have to say something else.
    pub fn is_changed(&self) -> bool {
        self.mods.is_changed() || self.atlas.is_changed() || self.icons.is_changed() || self.menu.is_changed()
    }

    pub fn activity(&self) -> String {
        match (self.mods.is_installing(), self.status.is_building()) {
            (true, _) => self.words.say(Phrase::Working),
            (false, true) => self.words.say(Phrase::Loading),
            (false, false) => String::new(),
        }
    }

    /// `None` is the game.
    pub fn row(&self, info: Option<&ModInfo>, state: &MenuState) -> Row {
        let id = info.map_or(BASE, |info| &info.id);
        let count = |severity| self.problems_of(id).filter(|problem| problem.severity == severity).count();
        let remark = match (info.map(|info| &info.state), count(Severity::Error), count(Severity::Warning)) {
            (Some(ModState::Disabled), ..) => (self.words.say(Phrase::Off), Tone::Dim),
            (Some(ModState::LeftOut(_)), ..) => (self.words.say(Phrase::IsLeftOut), Tone::Bad),
            (_, 0, 0) => (String::new(), Tone::Dim),
            (_, 0, warnings) => (self.words.fill(Phrase::Warnings, &[("count", &warnings)]), Tone::Warning),
            (_, errors, _) => (self.words.fill(Phrase::Errors, &[("count", &errors)]), Tone::Bad),
        };
        let game_version = || self.mods.stack().and_then(|stack| stack.settings().version.clone()).unwrap_or_default();
        Row {
            id: id.to_owned(),
            name: info.map_or_else(|| self.words.say(Phrase::TheGame), |info| info.name.clone()),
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
                let loaded = self.words.fill(Phrase::ModsLoaded, &[("loaded", &loaded), ("count", &rows.mods.len())]);
                lines.extend([
                    Line::Text(loaded, Tone::Plain),
                    Line::Text(self.words.say(Phrase::AboutOrder), Tone::Dim),
                ]);
            }
        }
        if info.is_none_or(|info| info.state == ModState::Loaded) {
            // A mod that has just been switched on is not in the atlas yet.
            let built = self.atlas.summary().filter(|built| id == BASE || built.mods.iter().any(|other| other == id));
            let memory = built.map(|all| {
                self.words.fill(
                    Phrase::MemoryUsed,
                    &[("own", &size(self.atlas.bytes_of_mod(id))), ("all", &size(all.page_bytes))],
                )
            });
            let reduced = built.and_then(|all| all.reduced.iter().find(|layer| layer.mod_id == id));
            let memory = memory.into_iter().chain(reduced.map(|reduced| {
                let percent = (reduced.lowest_resolution * 100.0).round().clamp(1.0, 99.0);
                self.words.fill(Phrase::Reduced, &[("count", &reduced.sprite_count), ("percent", &percent)])
            }));
            self.section(&mut lines, Phrase::Memory, memory.map(|line| (line, Tone::Plain)));
            let of_icon = info.and_then(|info| self.icons.problem(info));
            self.section(
                &mut lines,
                Phrase::Problems,
                self.problems_of(id).chain(&of_icon).map(|problem| Sentences(&self.words).problem(problem)),
            );
        }
        lines
    }

    fn describe_mod(&self, info: &ModInfo, rows: Rows, state: &MenuState, lines: &mut Vec<Line>) {
        if let Some(question) = &state.question {
            let words = match question {
                Question::RollBack => self.words.fill(Phrase::AskRollBack, &[("version", &info.version)]),
                Question::Remove => Sentences(&self.words).ask_about_removal(info, rows),
                Question::Delete(path) => self.words.fill(Phrase::AskDelete, &[("path", &path.display())]),
            };
            lines.push(Line::Text(words, Tone::Warning));
        }
        // Below the question, so that the second half of a double click confirms nothing.
        lines.push(Line::Buttons(buttons(info, rows, state, &self.menu, self.mods.game())));
        if let ModState::LeftOut(why) = &info.state {
            self.section(lines, Phrase::LeftOut, [Sentences(&self.words).problem(why)]);
        }
        if !info.authors.is_empty() {
            lines.push(Line::Text(
                self.words.fill(
                    Phrase::Authors,
                    &[("names", &info.authors[..info.authors.len().min(MOST_LINES)].join(", "))],
                ),
                Tone::Dim,
            ));
        }
        let paragraphs = info.description.lines().filter(|line| !line.trim().is_empty()).take(MOST_LINES);
        lines.extend(paragraphs.map(|paragraph| Line::Description(paragraph.to_owned())));

        let options = options(info);
        lines.extend(options.first().map(|_| Line::Heading(Phrase::Options)));
        for parts in options {
            if parts[0].choice.is_some() {
                lines.extend(parts[0].option.clone().map(|label| Line::Text(label, Tone::Plain)));
            }
            lines.extend(parts.into_iter().filter_map(|part| self.option(part, rows)));
        }
        // A mod that it conflicts with has no `requirement`.
        let other = |id: &str, requirement: Option<&Requirement>| {
            let words = requirement
                .map(|versions| format!(", {}", Sentences(&self.words).requirement(versions)))
                .unwrap_or_default();
            let (name, state) = match rows.get(id) {
                _ if id == BASE => return (self.words.say(Phrase::TheGame) + &words, Tone::Plain),
                Some(other) if requirement.is_some_and(|versions| !versions.accepts(&other.version)) => {
                    let said = self.words.fill(Phrase::OtherVersion, &[("version", &other.version)]);
                    return (format!("{}{words}: {said}", other.name), Tone::Bad);
                }
                Some(other) => (&*other.name, Some(&other.state)),
                None => (id, None),
            };
            let said = match state {
                None => Phrase::NotInstalled,
                Some(ModState::Loaded) => Phrase::On,
                Some(ModState::Disabled) => Phrase::Off,
                Some(_) => Phrase::IsLeftOut,
            };
            let is_fine = (state == Some(&ModState::Loaded)) == requirement.is_some();
            (format!("{name}{words}: {}", self.words.say(said)), if is_fine { Tone::Plain } else { Tone::Bad })
        };
        self.section(lines, Phrase::Requires, info.requires.iter().map(|(id, versions)| other(id, Some(versions))));
        self.section(lines, Phrase::Conflicts, info.conflicts.iter().map(|id| other(id, None)));
        let only = self.mods.stack().and_then(|stack| stack.load_order().only(&info.id)).unwrap_or_default();
        self.section(lines, Phrase::Only, only.iter().map(|glob| (glob.clone(), Tone::Plain)));
        let copies = rows.other_copies.iter().filter(|copy| copy.id == info.id);
        let copies = copies.map(|copy| (Sentences(&self.words).origin(copy), Tone::Dim));
        self.section(lines, Phrase::UnusedCopies, copies);
    }

    pub fn footer(&self, state: &MenuState) -> Vec<Line> {
        let mut lines: Vec<_> = state.notices.iter().map(|(notice, tone)| Line::Text(notice.clone(), *tone)).collect();
        let untold = Some(state.untold_failures).filter(|&count| count > 0);
        lines.extend(
            untold.map(|count| Line::Text(self.words.fill(Phrase::MoreFailures, &[("count", &count)]), Tone::Bad)),
        );
        let failure = self.status.failure();
        lines.extend(
            failure.map(|failure| {
                Line::Text(self.words.fill(Phrase::LoadFailed, &[("reason", &failure.reason)]), Tone::Bad)
            }),
        );
        let suspects = suspects(&self.mods);
        if !suspects.is_empty() {
            let notice = self.words.fill(Phrase::Suspects, &[("names", &Sentences(&self.words).some_names(&suspects))]);
            lines.extend([Line::Text(notice, Tone::Bad), Line::Buttons(vec![(Phrase::TryAgain, Action::TrySuspects)])]);
        }
        if lines.is_empty() || state.is_file_hovering {
            let can_drop = self.menu.installs_dropped_zips && !state.layout.is_phone;
            let offer = if can_drop { self.words.say(Phrase::DropZip) } else { " ".to_owned() };
            lines = vec![Line::Text(offer, if state.is_file_hovering { Tone::Warning } else { Tone::Dim })];
        }
        if let Some(cause) = self.mods.storage_failure() {
            let warning = self.words.fill(Phrase::NoStorage, &[("reason", &cause)]);
            lines.push(Line::Text(warning, Tone::Warning));
        }
        lines
    }

    pub fn tools(&self, state: &MenuState) -> Vec<(Phrase, Action)> {
        let can_choose = self.browser.is_some() && self.menu.installs_dropped_zips;
        if state.hides_list() {
            return vec![(Phrase::Back, Action::Back)];
        }
        Vec::from_iter(can_choose.then_some((Phrase::InstallZip, Action::ChooseZip)))
    }

    fn option(&self, part: &PartInfo, rows: Rows) -> Option<Line> {
        let mut label = part.choice.as_ref().or(part.option.as_ref())?.clone();
        let is_loaded = |id: &str| id == BASE || rows.get(id).is_some_and(|info| info.state == ModState::Loaded);
        if let Some(absent) = part.with.iter().find(|id| !is_loaded(id)) {
            let name = rows.get(absent).map_or(absent, |info| &info.name);
            label = self.words.fill(Phrase::OptionNeeds, &[("option", &label), ("name", name)]);
        }
        let action = Action::SwitchOption(part.folder.clone());
        Some(Line::Option { label, is_on: part.is_on, is_choice: part.choice.is_some(), action })
    }

    fn section(&self, lines: &mut Vec<Line>, heading: Phrase, items: impl IntoIterator<Item = (String, Tone)>) {
        let mut items = items.into_iter().peekable();
        lines.extend(items.peek().map(|_| Line::Heading(heading)));
        lines.extend(items.by_ref().take(MOST_LINES).map(|(text, tone)| Line::Text(text, tone)));
        lines.extend(items.next().map(|_| Line::Text(self.words.say(Phrase::AndMore), Tone::Dim)));
    }

    fn problems_of<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Problem> {
        let of_build = self.status.failure().map(|failure| &failure.problems[..]).filter(|failed| !failed.is_empty());
        let of_build = of_build.unwrap_or(self.atlas.problems());
        let of_assets = self
            .status
            .asset_problems()
            .iter()
            .filter(move |it| it.mod_id.as_deref() == Some(id) && !of_build.contains(it));
        let problems = self.menu.game_problems.iter().chain(of_build).chain(of_assets);
        problems.filter(move |problem| problem.mod_id.as_deref().unwrap_or(BASE) == id)
    }
}

pub(super) fn suspects(mods: &Mods) -> Vec<&ModInfo> {
    let is_suspected =
        |info: &&ModInfo| matches!(&info.state, ModState::LeftOut(why) if why.code == ProblemCode::ModSuspected);
    mods.list().iter().filter(is_suspected).collect()
}

fn size(bytes: u64) -> String {
    let (unit, unit_bytes) = if bytes < 1 << 20 { ("KiB", 1 << 10) } else { ("MiB", 1 << 20) };
    format!("{:.1} {unit}", bytes as f64 / f64::from(unit_bytes))
}

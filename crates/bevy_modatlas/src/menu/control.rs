//! Doing what the player asks.

use std::io;

use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use modatlas::{BASE, LoadOrder, LoadOrderError, ModState, PartInfo, Source};

use super::content::{controls, removal, suspects};
use super::sentences::Sentences;
use super::settings::ModMenu;
use super::state::{Action, MenuState, Question, Rows};
use super::style::Tone;
use super::words::{ModMenuWords, Phrase};
use crate::mods::Mods;
use crate::mods::browser_zips::BrowserZips;

#[derive(SystemParam)]
pub(super) struct Control<'w> {
    pub mods: ResMut<'w, Mods>,
    pub menu: ResMut<'w, ModMenu>,
    pub state: ResMut<'w, MenuState>,
    words: Res<'w, ModMenuWords>,
    pub browser: Option<ResMut<'w, BrowserZips>>,
}

impl Control<'_> {
    fn rows(&self) -> Rows<'_> {
        Rows::new(self.mods.list())
    }

    pub fn act(&mut self, action: &Action) {
        let selected = self.state.selected.clone();
        match action {
            Action::Select(id) => {
                self.state.select(id);
                self.state.is_reading = true;
            }
            Action::Switch(id) => {
                let Some(is_off) = self.rows().get(id).map(|info| info.state == ModState::Disabled) else { return };
                if *id != selected {
                    self.state.select(id);
                }
                self.change(|mods| if is_off { mods.enable(id) } else { mods.disable(id) });
            }
            Action::MoveUp => self.move_by(-1),
            Action::MoveDown => self.move_by(1),
            Action::SwitchOption(folder) => {
                let parts = self.rows().get(&selected).map_or(&[][..], |info| &info.parts);
                // A choice goes off only when another is made.
                let can_switch = |part: &&PartInfo| !part.is_on || part.choice.is_none();
                let part = parts.iter().find(|part| part.folder == *folder).filter(can_switch);
                if let Some(is_on) = part.map(|part| part.is_on) {
                    self.change(|mods| mods.set_option(&selected, folder, !is_on));
                }
            }
            Action::UndoRollBack => {
                if let Some(zip) = self.rows().get(&selected).and_then(|info| info.rolled_back_from.clone()) {
                    self.state.focus = None;
                    self.install(vec![Ok(zip)]);
                }
            }
            Action::Ask(question) => {
                (self.state.question, self.state.focus) = (Some(question.clone()), Some(Action::Cancel));
            }
            Action::Confirm => self.confirm(&selected),
            Action::Cancel => (self.state.question, self.state.focus) = (None, None),
            Action::TrySuspects => {
                let ids: Vec<_> = suspects(&self.mods).iter().map(|info| info.id.clone()).collect();
                self.change(|mods| ids.iter().try_for_each(|id| mods.enable(id)));
            }
            Action::ChooseZip => {
                self.browser.iter().filter(|_| self.menu.installs_dropped_zips).for_each(|it| it.choose())
            }
            Action::Back => (self.state.question, self.state.focus, self.state.is_reading) = (None, None, false),
            Action::Close => self.menu.is_open = false,
        }
    }

    fn change(&mut self, change: impl FnOnce(&mut Mods) -> Result<(), LoadOrderError>) {
        self.state.clear_notices();
        // The list would not show it.
        if self.mods.game().chosen_mods.is_some() {
            return self.state.tell(self.words.say(Phrase::ChosenBySave), Tone::Warning);
        }
        let loaded = self.rows().mods.iter().filter(|info| info.state == ModState::Loaded);
        let loaded_before = loaded.map(|info| info.id.clone()).collect();
        let reason = match change(&mut self.mods) {
            Ok(()) => return self.tell_of_others(&loaded_before),
            Err(LoadOrderError::Invalid(mut problem)) => {
                problem.file = self.mods.game().load_order_file().map(|path| path.display().to_string());
                Sentences(&self.words).problem(&problem).0
            }
            Err(other) => other.to_string(),
        };
        self.state.tell(self.words.fill(Phrase::ChangeFailed, &[("reason", &reason)]), Tone::Bad);
    }

    /// Names the mods that have gone or come with a change of the selected one.
    fn tell_of_others(&mut self, loaded_before: &HashSet<String>) {
        let others = Rows::new(self.mods.list()).mods.iter().filter(|info| info.id != self.state.selected);
        let changed = others.filter(|info| (info.state == ModState::Loaded) != loaded_before.contains(&info.id));
        let (come, gone): (Vec<_>, Vec<_>) = changed.partition(|info| info.state == ModState::Loaded);
        if !gone.is_empty() {
            self.state.tell(
                self.words.fill(Phrase::LeavesOut, &[("names", &Sentences(&self.words).some_names(&gone))]),
                Tone::Warning,
            );
        }
        if !come.is_empty() {
            self.state.tell(
                self.words.fill(Phrase::BringsIn, &[("names", &Sentences(&self.words).some_names(&come))]),
                Tone::Good,
            );
        }
    }

    fn move_by(&mut self, step: isize) {
        let (rows, id) = (self.rows(), self.state.selected.clone());
        let row = rows.find(&id).filter(|_| id != BASE);
        let Some(other) = row.and_then(|row| rows.at(row.checked_add_signed(step)?)) else { return };
        let other = other.id.clone();
        let mut before = None;
        let shift = |order: &mut LoadOrder| {
            before = Some(order.clone());
            if step < 0 { order.move_before(&id, &other) } else { order.move_after(&id, &other) }
        };
        self.change(|mods| mods.edit_load_order(shift));
        // Otherwise the move would happen later, once one of the two is switched off.
        if let Some(before) = before.filter(|_| self.rows().find(&id) == row) {
            self.change(|mods| mods.edit_load_order(|order| *order = before));
            self.state.tell(self.words.say(Phrase::KeepsPlace), Tone::Warning);
        }
        self.state.seeks_selected = true;
    }

    fn confirm(&mut self, id: &str) {
        self.state.focus = None;
        self.state.clear_notices();
        match self.state.question.take() {
            Some(Question::RollBack) => self.mods.roll_back(id),
            Some(Question::Remove) => self.mods.remove(id),
            Some(Question::Delete(path)) => {
                if let Some(copy) = self.mods.list().iter().find(|copy| copy.source.path() == Some(&path)).cloned() {
                    self.mods.delete_hand_placed(copy);
                }
            }
            None => {}
        }
    }

    /// Opens the menu, and installs the zips that the player has handed over.
    pub fn install(&mut self, zips: Vec<io::Result<Source>>) {
        if !self.mods.is_installing() {
            self.state.clear_notices();
        }
        self.menu.is_open = true;
        for zip in zips {
            match zip {
                Ok(zip) => self.mods.install(zip),
                Err(error) => self.state.tell(self.words.fill(Phrase::InstallFailed, &[("reason", &error)]), Tone::Bad),
            }
        }
    }

    pub fn ask_to_remove(&mut self) {
        let rows = self.rows();
        let Some(info) = rows.get(&self.state.selected) else { return };
        if let Some(question) = removal(info, rows, &self.menu, self.mods.game()) {
            return self.act(&Action::Ask(question));
        }
        let refusal = Sentences(&self.words).refusal(info);
        self.state.clear_notices();
        self.state.tell(refusal, Tone::Warning);
    }

    /// Selects the row so many below the selected one, or the nearest that there is.
    pub fn select_by(&mut self, step: isize) {
        let rows = self.rows();
        let row = rows.find(&self.state.selected).unwrap_or(0).saturating_add_signed(step).min(rows.count() - 1);
        let id = rows.at(row).map_or(BASE, |info| &info.id).to_owned();
        self.state.select(&id);
    }

    /// Goes round the controls of the details, and the list unless a question is open.
    pub fn focus_by(&mut self, step: isize) {
        let controls = controls(self.rows(), &self.state, &self.menu, self.mods.game()).into_iter().map(Some);
        let stops: Vec<_> = self.state.question.is_none().then_some(None).into_iter().chain(controls).collect();
        let at = stops.iter().position(|stop| *stop == self.state.focus).unwrap_or(0) as isize;
        let next = (at + step).checked_rem_euclid(stops.len() as isize);
        self.state.focus = next.and_then(|next| stops[next as usize].clone());
        // The game's details have no control.
        self.state.is_reading = self.state.focus.is_some() || stops.len() == 1 && !self.state.is_reading;
    }
}

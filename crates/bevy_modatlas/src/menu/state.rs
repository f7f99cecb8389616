//! Where the player is in the menu, and what they can ask of it.

use std::path::PathBuf;

use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use modatlas::{BASE, ModInfo};

use super::layout::Layout;
use super::style::Tone;

/// What a click or a key does. All but the first two and the last four are about the selected mod.
#[derive(Component, Clone, PartialEq)]
pub(super) enum Action {
    Select(String),
    Switch(String),
    MoveUp,
    MoveDown,
    /// With the part's folder.
    SwitchOption(String),
    UndoRollBack,
    Ask(Question),
    Confirm,
    Cancel,
    /// Loads the mods that are suspected of making the game die.
    TrySuspects,
    /// In a browser.
    ChooseZip,
    /// To the list.
    Back,
    Close,
}

/// What is done only once the player has confirmed it.
#[derive(Clone, PartialEq)]
pub(super) enum Question {
    RollBack,
    Remove,
    /// With the path that the player is shown, since the list may change before they answer.
    Delete(PathBuf),
}

#[derive(Resource)]
pub(super) struct MenuState {
    /// An id, so that the selection moves with its mod.
    pub selected: String,
    /// Whether to scroll to the selected mod, as soon as it is listed.
    pub seeks_selected: bool,
    pub first_row: usize,
    /// Those that fit whole.
    pub rows_in_view: usize,
    /// Those that would fit if no name were wrapped.
    pub rows_to_spawn: usize,
    pub layout: Layout,
    /// Whether the player has gone to the details, which matters where they take the list's place.
    pub is_reading: bool,
    /// Whether that was used last, and not the keyboard.
    pub has_gamepad: bool,
    /// The control in the details that has the keyboard. With none, the list has it.
    pub focus: Option<Action>,
    pub question: Option<Question>,
    /// What the player's latest request has come to, or the last few of a batch.
    pub notices: Vec<(String, Tone)>,
    /// How many of the batch's failures had no room.
    pub untold_failures: usize,
    pub is_file_hovering: bool,
}

impl Default for MenuState {
    fn default() -> Self {
        Self {
            selected: BASE.to_owned(),
            seeks_selected: false,
            first_row: 0,
            // Until the list has been laid out.
            rows_in_view: 8,
            rows_to_spawn: 8,
            layout: Layout::DESKTOP,
            is_reading: false,
            has_gamepad: false,
            focus: None,
            question: None,
            notices: Vec::new(),
            untold_failures: 0,
            is_file_hovering: false,
        }
    }
}

impl MenuState {
    pub fn select(&mut self, id: &str) {
        (self.selected, self.seeks_selected, self.focus, self.question) = (id.to_owned(), true, None, None);
        self.is_reading = false;
    }

    pub fn hides_list(&self) -> bool {
        self.layout.has_one_pane && (self.is_reading || self.question.is_some())
    }

    pub fn tell(&mut self, notice: String, tone: Tone) {
        const MOST: usize = 3;
        if self.notices.len() == MOST {
            // Of a batch, the failures matter most.
            let (_, tone) =
                self.notices.remove(self.notices.iter().position(|(_, tone)| *tone != Tone::Bad).unwrap_or(0));
            self.untold_failures += usize::from(tone == Tone::Bad);
        }
        self.notices.push((notice, tone));
    }

    pub fn clear_notices(&mut self) {
        (self.notices, self.untold_failures) = (Vec::new(), 0);
    }

    /// A selected mod that was in view stays there.
    pub fn resize(&mut self, rows_in_view: usize, rows: Rows) {
        let in_view = self.first_row..self.first_row + self.rows_in_view;
        self.seeks_selected |= rows.find(&self.selected).is_some_and(|row| in_view.contains(&row));
        self.rows_in_view = rows_in_view;
    }

    /// Keeps the view within the list, and on the selected mod if that is sought.
    pub fn settle(&mut self, rows: Rows) {
        if let Some(row) = rows.find(&self.selected).filter(|_| self.seeks_selected) {
            self.first_row = self.first_row.clamp((row + 1).saturating_sub(self.rows_in_view), row);
            self.seeks_selected = false;
        }
        self.first_row = self.first_row.min(rows.count().saturating_sub(self.rows_in_view));
    }
}

/// The list: the game in row 0, and then the copy that counts of each mod.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub mods: &'a [ModInfo],
    pub other_copies: &'a [ModInfo],
}

impl<'a> Rows<'a> {
    pub fn new(list: &'a [ModInfo]) -> Self {
        let mut seen = HashSet::new();
        let (mods, other_copies) = list.split_at(list.iter().take_while(|info| seen.insert(&info.id)).count());
        Self { mods, other_copies }
    }

    pub fn count(self) -> usize {
        self.mods.len() + 1
    }

    pub fn at(self, row: usize) -> Option<&'a ModInfo> {
        self.mods.get(row.checked_sub(1)?)
    }

    pub fn find(self, id: &str) -> Option<usize> {
        if id == BASE { Some(0) } else { Some(self.mods.iter().position(|info| info.id == id)? + 1) }
    }

    pub fn get(self, id: &str) -> Option<&'a ModInfo> {
        self.at(self.find(id)?)
    }
}

//! A variable's value, which may be built ahead of time.

use modatlas::Game;
use modatlas::internal::normalize;

/// A variable's name and value, both normalized.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Assignment(String, String);

impl Assignment {
    pub(super) fn new(name: &str, value: &str) -> Self {
        Self(normalize(name).into_owned(), normalize(value).into_owned())
    }

    pub fn holds_in(&self, game: &Game) -> bool {
        game.variables.get(&self.0) == Some(&self.1)
    }

    pub fn apply(&self, game: &mut Game) {
        game.variables.retain(|other, _| normalize(other) != self.0);
        game.variables.insert(self.0.clone(), self.1.clone());
    }
}

/// What is built before the game asks for it.
#[derive(Debug, Default)]
pub(crate) struct Ahead {
    pub assignment: Option<Assignment>,
    /// Whether it has gone as far as it can.
    pub is_done: bool,
    /// Whether the game has since asked for that, and for nothing else.
    pub is_asked_for: bool,
}

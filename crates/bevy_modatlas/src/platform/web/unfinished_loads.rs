//! A count that outlasts the page. It is the tab's own, since another tab that is still loading hasn't died.

use modatlas::Game;
use web_sys::Storage;

/// How many loads in a row have begun and not ended.
#[derive(Debug)]
pub(crate) struct UnfinishedLoads {
    key: String,
}

impl UnfinishedLoads {
    pub fn open(game: &Game) -> Option<Self> {
        Some(Self { key: format!("modatlas loading {}", game.home()?.display()) })
    }

    pub fn count(&self) -> u32 {
        storage().and_then(|storage| storage.get_item(&self.key).ok()??.parse().ok()).unwrap_or(0)
    }

    pub fn set(&self, count: u32) {
        _ = storage().map(|storage| storage.set_item(&self.key, &count.to_string()));
    }

    pub fn clear(self) {
        _ = storage().map(|storage| storage.remove_item(&self.key));
    }
}

fn storage() -> Option<Storage> {
    web_sys::window()?.session_storage().ok()?
}

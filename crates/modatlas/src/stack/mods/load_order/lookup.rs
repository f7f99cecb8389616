//! Finding a load order's entries without a search.

use foldhash::{HashMap, HashSet};

use crate::stack::mods::ids::{Ids, id_of_download};

#[derive(Clone, Debug, Default)]
pub(super) struct Lookup {
    pub placed: HashSet<String>,
    pub disabled: HashSet<String>,
    /// For a mod's id, the other ids that entries call it by.
    long_ids: HashMap<String, HashSet<String>>,
}

impl Lookup {
    /// Takes note of an id that an entry has.
    pub fn learn(&mut self, written: &str, ids: Option<&Ids>) {
        let meant = match ids {
            Some(ids) => Some(ids.resolve(written).to_owned()),
            None => id_of_download(written),
        };
        if let Some(id) = meant.filter(|id| id != written) {
            self.long_ids.entry(id).or_default().insert(written.to_owned());
        }
    }

    pub fn long_ids(&self, id: &str) -> HashSet<String> {
        self.long_ids.get(id).cloned().unwrap_or_default()
    }
}

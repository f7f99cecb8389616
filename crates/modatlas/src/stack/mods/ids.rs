//! Which installed mod an id means, where it is the long one that a download's name once gave.

use std::collections::BTreeMap;
use std::fmt;

use foldhash::HashMap;
use serde::Serialize;

use crate::format::manifest::file_name::Naming;

/// The id that `written` means if it is plainly a download's name, as `winter-1.9` is and `tanks_v2` is not.
/// It is for when the installed mods are not known.
pub(super) fn id_of_download(written: &str) -> Option<String> {
    let naming = Naming::of(written);
    (written.ends_with(".zip") || naming.is_plainly_a_download()).then_some(naming.id)
}

#[derive(Clone, Default)]
pub(crate) struct Ids {
    /// Each installed id, with its site's number.
    installed: HashMap<String, Option<String>>,
    /// For the installed copies: from each other id that they go by.
    others: HashMap<String, String>,
    /// For each id that a namesake could take, the name of a folder or zip that has it.
    pub files: HashMap<String, String>,
}

impl fmt::Debug for Ids {
    /// Each mod holds the ids of all.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ids").finish_non_exhaustive()
    }
}

impl Ids {
    /// From each copy's id, and what its file's name says unless it states one.
    pub fn of<'a>(copies: impl Iterator<Item = (&'a String, Option<&'a Naming>)>) -> Self {
        let mut ids = Self::default();
        for (id, naming) in copies {
            let number = ids.installed.entry(id.clone()).or_default();
            let Some(naming) = naming else { continue };
            *number = number.take().or(naming.site_number.clone());
            let of_file = [naming.whole.clone(), format!("{}.zip", naming.whole)];
            for other in
                [naming.long_id.clone(), naming.id.clone()].into_iter().chain(naming.numbered_id()).chain(of_file)
            {
                ids.others.entry(other).or_insert_with(|| id.clone());
            }
        }
        ids
    }

    /// All that it knows, in a fixed order.
    pub fn sorted(&self) -> impl Serialize {
        (BTreeMap::from_iter(&self.installed), BTreeMap::from_iter(&self.others))
    }

    /// The id of the installed mod that a normalized id means, or else that id.
    pub fn resolve<'a>(&'a self, written: &'a str) -> &'a str {
        if self.installed.contains_key(written) {
            return written;
        }
        // It may name a download that has been replaced since.
        let of_earlier_download = || {
            let naming = Naming::of(written);
            let numbered = naming.numbered_id().and_then(|numbered| self.others.get(&numbered));
            let (id, number) = self.installed.get_key_value(&naming.id).unzip();
            let is_same = |_: &&String| naming.site_number.is_none() || number.is_some_and(Option::is_none);
            // A mod that has stated its id was never known by a longer one.
            numbered
                .or(id.filter(is_same).filter(|_| naming.long_id == written && self.others.contains_key(&naming.id)))
        };
        self.others.get(written).or_else(of_earlier_download).map_or(written, String::as_str)
    }
}

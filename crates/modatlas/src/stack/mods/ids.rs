//! Which installed mod an id means, where it is the long one that a download's name once gave.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Serialize;

use super::discover::Found;
use crate::format::manifest::file_name::Naming;

/// Whether `written` may be a long form of `id`, for all that can be known without the installed mods.
pub(super) fn is_long_form(written: &str, id: &str) -> bool {
    let shortens = |naming: Naming| naming.id == id || naming.numbered_id().is_some_and(|numbered| numbered == id);
    written != id && written.starts_with(id) && shortens(Naming::of(written))
}

#[derive(Clone, Default)]
pub(crate) struct Ids {
    /// Each installed id, with its site's number.
    installed: HashMap<String, Option<String>>,
    /// For the installed copies: from each other id that they go by.
    others: HashMap<String, String>,
}

impl Ids {
    pub fn of(found: &[Found]) -> Self {
        let mut ids = Self::default();
        for Found { info, naming, .. } in found {
            let number = ids.installed.entry(info.id.clone()).or_default();
            let Some(naming) = naming else { continue };
            *number = number.take().or(naming.site_number.clone());
            let of_file = [naming.whole.clone(), format!("{}.zip", naming.whole)];
            for other in
                [naming.long_id.clone(), naming.id.clone()].into_iter().chain(naming.numbered_id()).chain(of_file)
            {
                ids.others.entry(other).or_insert_with(|| info.id.clone());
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

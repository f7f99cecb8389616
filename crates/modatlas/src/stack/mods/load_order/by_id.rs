//! Reading what a load order says of each mod. The entries of an id that is given twice are joined.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::common::name::{key_of, normalize};
use crate::stack::game::Options;

pub(super) fn options<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Options, D::Error> {
    let mut options = Options::new();
    for (id, folders) in deserializer.deserialize_map(EntriesById::<BTreeMap<String, bool>>(PhantomData))? {
        for (folder, is_on) in folders {
            options.entry(id.clone()).or_default().insert(key_of(&folder).unwrap_or(folder), is_on);
        }
    }
    Ok(options)
}

/// One glob needs no list, since an error would cost all of the player's choices.
pub(super) fn globs<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, Vec<String>>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a list of globs")]
    enum Written {
        One(String),
        List(Vec<String>),
    }
    let mut by_id: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (id, written) in deserializer.deserialize_map(EntriesById(PhantomData))? {
        let globs = by_id.entry(id).or_default();
        match written {
            Written::One(glob) => globs.push(glob),
            Written::List(list) => globs.extend(list),
        }
    }
    Ok(by_id)
}

/// Reads all of a map's entries, with their keys normalized.
struct EntriesById<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for EntriesById<T> {
    type Value = Vec<(String, T)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some((id, value)) = map.next_entry::<String, T>()? {
            entries.push((normalize(&id).into_owned(), value));
        }
        Ok(entries)
    }
}

//! An id of its own for each of several mods that only share a name.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::found::Found;
use super::likeness::{Likeness, is_anyones_name};
use super::load_order::LoadOrder;
use crate::format::manifest::file_name::Naming;

/// Gives the copies of one mod one id, and other mods other ids. A file keeps the id under which the player has made `choices`.
pub(super) fn settle_ids(found: &mut [Found], choices: &LoadOrder) {
    let chosen_as: HashMap<_, _> = choices.files.iter().map(|(id, file)| (file, id)).collect();
    let mut ids = FreeIds::default();
    ids.taken.extend(found.iter().filter_map(|copy| copy.fixed_id().map(str::to_owned)));
    let mut by_name: BTreeMap<String, Vec<&mut Found>> = BTreeMap::new();
    for copy in found {
        by_name.entry(copy.plain_id.clone()).or_default().push(copy);
    }
    ids.names.extend(by_name.keys().cloned());
    for (name, copies) in by_name {
        let numbers: HashSet<_> = copies.iter().filter_map(|copy| copy.naming.as_ref()?.site_number.clone()).collect();
        let mods = sort_into_mods(copies);
        let is_contested = mods.iter().filter(|copies| copies[0].fixed_id().is_none()).count() > 1;
        let mut keep_id = |copies: &Vec<&mut Found>| {
            let id = *copies.iter().find_map(|copy| chosen_as.get(&copy.info.source.file_name()))?;
            let is_own = *id == name || id.starts_with(&name) && !id.contains(':') && !ids.names.contains(id);
            let is_free = is_own && copies[0].fixed_id().is_none();
            (is_free && ids.taken.insert(id.clone())).then(|| id.clone())
        };
        let kept: Vec<_> = mods.iter().map(&mut keep_id).collect();
        let mut settled = Vec::new();
        for (copies, kept) in mods.iter().zip(kept) {
            let first = &copies[0];
            let id = match (first.fixed_id().or(kept.as_deref()), &first.naming) {
                (None, Some(naming)) => {
                    let is_plain = !is_contested && numbers.len() < 2 && !ids.taken.contains(&name);
                    if is_plain { name.clone() } else { ids.take(naming, numbers.len() > 1) }
                }
                (fixed, _) => fixed.unwrap_or(&name).to_owned(),
            };
            settled.push(id);
        }
        let is_name_in_use = settled.contains(&name);
        for (copies, id) in mods.into_iter().zip(settled) {
            for copy in copies {
                let gives_name_up = is_name_in_use || copy.given_id.is_some();
                copy.go_by(id.clone(), gives_name_up);
            }
        }
    }
}

/// The first copy of each mod is the one that its id comes from.
fn sort_into_mods(mut copies: Vec<&mut Found>) -> Vec<Vec<&mut Found>> {
    if copies.len() == 1 {
        return vec![copies];
    }
    copies.sort_by_key(|copy| {
        let copy_number = if copy.info.is_installed() { None } else { copy.naming.as_ref().map(|naming| naming.copy) };
        (copy.fixed_id().is_none(), copy.files.is_none(), copy.directory.is_none(), copy_number)
    });
    let mut mods: Vec<Vec<&mut Found>> = Vec::new();
    let mut fixed: HashMap<String, usize> = HashMap::default();
    let mut seen: Vec<(Likeness, usize)> = Vec::new();
    for copy in copies {
        let likeness = Likeness::of(copy);
        let number = match copy.fixed_id() {
            Some(id) => *fixed.entry(id.to_owned()).or_insert(mods.len()),
            None => {
                // An installer has given an id to one that it keeps apart.
                let is_same = |(other, at): &&(Likeness, usize)| match mods[*at][0].given_id {
                    Some(_) => other.replaces(&likeness),
                    None => other.is_copy_of(&likeness),
                };
                seen.iter().find(is_same).map_or(mods.len(), |(_, at)| *at)
            }
        };
        if number == mods.len() {
            mods.push(Vec::new());
        }
        mods[number].push(copy);
        seen.push((likeness, number));
    }
    mods
}

#[derive(Default)]
struct FreeIds {
    taken: HashSet<String>,
    /// Each is kept for the mods that go by it.
    names: HashSet<String>,
    /// For each name, the last number that was tried.
    counts: HashMap<String, usize>,
}

impl FreeIds {
    /// The name with the site's number, or else all of the file's name, or else `name (2)`.
    fn take(&mut self, naming: &Naming, wants_site_number: bool) -> String {
        let numbered = if wants_site_number { naming.numbered_id() } else { None };
        let is_free = |id: &String| !self.taken.contains(id) && (*id == naming.id || !self.names.contains(id));
        let as_downloaded = (naming.copy > 0).then(|| format!("{} ({})", naming.whole, naming.copy));
        let mut id = numbered.into_iter().chain([naming.whole.clone()]).chain(as_downloaded).find(is_free);
        let count = self.counts.entry(naming.id.clone()).or_insert(1);
        while id.is_none() {
            *count += 1;
            id = Some(format!("{} ({count})", naming.id)).filter(is_free);
        }
        self.taken.extend(id.clone());
        id.unwrap_or_default()
    }
}

/// The mods that a new one may be a copy of, or share a name with. Their ids stay as they are.
pub(crate) struct Namesakes {
    /// Each copy's id, by the name that it goes by.
    by_name: HashMap<String, Vec<(Likeness, String)>>,
    ids: FreeIds,
}

impl Namesakes {
    pub fn of<'a>(found: impl Iterator<Item = &'a Found>, choices: &LoadOrder) -> Self {
        let mut namesakes = Self { by_name: HashMap::default(), ids: FreeIds::default() };
        // One that can't be opened is like any other, so it must not speak for a mod that has a sound copy.
        let (sound, broken): (Vec<_>, Vec<_>) = found.partition(|copy| copy.files.is_some());
        sound.into_iter().for_each(|copy| namesakes.add(copy));
        for copy in broken {
            if !namesakes.ids.taken.contains(&copy.info.id) {
                namesakes.add(copy);
            }
        }
        // What was chosen for a mod that is gone must not pass to one that only happens to get its id.
        let is_accidental = |id: &&String| is_anyones_name(id) || Naming::of(id).copy > 0;
        namesakes.ids.taken.extend(choices.restricted().filter(is_accidental).cloned());
        namesakes
    }

    pub fn add(&mut self, copy: &Found) {
        self.ids.taken.insert(copy.info.id.clone());
        self.by_name.entry(copy.plain_id.clone()).or_default().push((Likeness::of(copy), copy.info.id.clone()));
    }

    /// The id of the mod that `new` is surely a copy of.
    pub fn same_mod(&self, new: &Found) -> Option<&str> {
        let likeness = Likeness::of(new);
        let same = self.by_name.get(&new.plain_id)?.iter().find(|(other, _)| likeness.replaces(other));
        same.map(|(_, id)| id.as_str())
    }

    /// The id that `new` must be given, unless its own will do.
    pub fn id_for(&mut self, new: &Found, same_mod: Option<&str>) -> Option<String> {
        let (naming, name) = (new.naming.as_ref()?, &new.plain_id);
        let namesakes = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
        match same_mod {
            Some(_) if namesakes.iter().all(|(_, id)| id == name) => None,
            Some(id) => Some(id.to_owned()),
            None if namesakes.is_empty() && !self.ids.taken.contains(name) => None,
            None => Some(self.ids.take(naming, true)),
        }
    }
}

//! What each layer adds to a build.

use std::collections::{BTreeMap, HashMap};

use modatlas::{BASE, ModInfo, ModState, PartInfo, Problem, Reduction};
use serde::Serialize;

use crate::game::Built;
use crate::names::Named;

/// What `modatlas mods --json` prints.
#[derive(Serialize)]
pub struct Roster<'a> {
    pub base: Share<'a>,
    pub base_parts: Vec<Part<'a>>,
    pub variables: BTreeMap<&'a str, Variable<'a>>,
    pub mods: Vec<Entry<'a>>,
}

#[derive(Serialize)]
pub struct Variable<'a> {
    pub value: &'a str,
    pub values: &'a [String],
}

/// One installed copy of a mod.
#[derive(Serialize)]
pub struct Entry<'a> {
    pub id: &'a str,
    name: &'a str,
    pub version: String,
    authors: &'a [String],
    description: &'a str,
    path: String,
    pub state: &'static str,
    /// Why it isn't loaded.
    pub reason: Option<String>,
    pub problem: Option<&'a Problem>,
    pub parts: Vec<Part<'a>>,
    #[serde(flatten)]
    pub share: Share<'a>,
}

#[derive(Serialize)]
pub struct Part<'a> {
    pub folder: &'a str,
    pub with: &'a [String],
    pub when: &'a BTreeMap<String, Vec<String>>,
    pub option: Option<&'a str>,
    pub choice: Option<&'a str>,
    pub loaded: bool,
}

impl<'a> Part<'a> {
    fn new(part: &'a PartInfo) -> Self {
        let PartInfo { folder, with, when, option, choice, is_loaded, .. } = part;
        Self { folder, with, when, option: option.as_deref(), choice: choice.as_deref(), loaded: *is_loaded }
    }
}

#[derive(Default, Serialize)]
pub struct Share<'a> {
    /// The sprites that it is the highest layer to shape.
    pub sprite_count: usize,
    /// Lower layers' names that it replaces or changes.
    pub overrides: Vec<&'a str>,
    pub texture_bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reduced: Option<Reduction>,
}

impl<'a> Roster<'a> {
    pub fn new(Built { catalog, atlas, .. }: &'a Built, names: &[Named<'a>]) -> Self {
        let mut shares: HashMap<&str, Share> = HashMap::new();
        for sprite in atlas.sprites.values() {
            shares.entry(&sprite.mod_id).or_default().sprite_count += 1;
        }
        for (id, bytes) in atlas.bytes_by_mod() {
            shares.entry(id).or_default().texture_bytes = bytes;
        }
        for reduction in atlas.summary().reduced {
            shares.get_mut(&*reduction.mod_id).into_iter().for_each(|share| share.reduced = Some(reduction.clone()));
        }
        for named in names {
            for id in named.contenders.iter().skip(1) {
                shares.entry(id).or_default().overrides.push(named.name);
            }
        }

        let base = shares.remove(BASE).unwrap_or_default();
        let (stack, mods) = (catalog.stack(), catalog.stack().mods());
        let variable = |(name, values): (&'a String, &'a Vec<String>)| {
            Some((&**name, Variable { value: stack.variable(name)?, values }))
        };
        let variables = stack.settings().variables.iter().filter_map(variable).collect();
        let base_parts = stack.base_parts().iter().map(Part::new).collect();
        // The copy that is used comes before the others.
        let used: HashMap<_, _> = mods.iter().rev().map(|info| (&info.id, info)).collect();
        let entry = |info: &'a ModInfo| Entry::new(info, used[&info.id], shares.remove(&*info.id).unwrap_or_default());
        Self { base, base_parts, variables, mods: mods.iter().map(entry).collect() }
    }
}

impl<'a> Entry<'a> {
    fn new(info: &'a ModInfo, used: &ModInfo, share: Share<'a>) -> Self {
        let path = |info: &ModInfo| info.source.path().map(|path| path.display().to_string()).unwrap_or_default();
        let (state, reason, problem) = match &info.state {
            ModState::Loaded => ("loaded", None, None),
            ModState::Superseded => ("superseded", Some(format!("{} is used instead", path(used))), None),
            ModState::LeftOut(problem) => ("left-out", Some(located_message(problem)), Some(&**problem)),
            _ => ("disabled", Some("load_order.ron disables it".to_owned()), None),
        };
        let ModInfo { id, name, version, authors, description, .. } = info;
        let (version, path) = (version.to_string(), path(info));
        Self {
            id,
            name,
            version,
            authors,
            description,
            path,
            state,
            reason,
            problem,
            parts: info.parts.iter().map(Part::new).collect(),
            share,
        }
    }
}

fn located_message(problem: &Problem) -> String {
    match problem.file.as_ref().zip(problem.line) {
        Some((file, line)) => format!("{file}:{line}: {}", problem.message),
        None => problem.message.clone(),
    }
}

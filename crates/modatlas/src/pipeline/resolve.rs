//! From loaded frames to sprites with places.

pub(crate) mod built_in;
pub(crate) mod describe;
pub(crate) mod waste;

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use self::describe::Described;
use super::inputs::Inputs;
use super::pack::PageLayout;
use crate::atlas::page::Page;
use crate::atlas::sprite::{Sprite, bytes_by_mod};
use crate::common::limits::Limits;
use crate::common::name::{Name, PLACEHOLDER, WHITE};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::problem_list::ProblemList;
use crate::common::text::{list_some, show_bytes};
use crate::stack::seen::FileKey;

/// All of an atlas but its pages.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Contents {
    #[serde(deserialize_with = "in_bulk")]
    pub sprites: BTreeMap<Name, Sprite>,
    pub placeholder: Sprite,
    pub white: Sprite,
    /// The names that are loaded on demand, each with what the game holds for that.
    pub on_demand: HashMap<Name, Name>,
    pub mods: Vec<String>,
    pub problems: Vec<Problem>,
}

/// A map is built fastest from sorted pairs, and in the cache's encoding it is a list of those.
fn in_bulk<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<Name, Sprite>, D::Error> {
    Ok(Vec::deserialize(deserializer)?.into_iter().collect())
}

impl Contents {
    /// Of sprites that have their places. `problems` are the plan's.
    pub fn new(described: Described, layout: &PageLayout, mut problems: ProblemList, inputs: &Inputs) -> Self {
        let Described { sprites, unloaded, on_demand, broken, remarks } = described;
        let mut sprites: BTreeMap<_, _> =
            sprites.into_iter().map(|placed| (placed.name, placed.sprite)).chain(unloaded).collect();
        let [placeholder, white] = [PLACEHOLDER, WHITE].map(|name| sprites.remove(name).expect("every atlas has both"));
        let stand_in = |layer, data| Sprite { mod_id: inputs.mod_id(layer).clone(), data, ..placeholder.clone() };
        sprites.extend(broken.into_iter().map(|(name, layer, data)| (name, stand_in(layer, data))));

        problems.merge(inputs.catalog().problems.clone());
        problems.extend(remarks.into_iter().chain(layout.renumbered.iter().map(|group| warn_of_numbers(group))));
        problems.extend(warn_if_large(&layout.pages(&inputs.groups), &sprites, inputs.limits()));
        let own_layers = inputs.catalog().layers().iter().skip(1).filter(|layer| layer.part_of.is_none());
        let mods = own_layers.map(|layer| layer.id.to_string()).collect();
        let contents = Self { sprites, placeholder, white, on_demand, mods, problems: problems.to_vec() };
        contents.note_unreadable_images(inputs);
        contents
    }

    pub fn all_sprites(&self) -> impl Iterator<Item = &Sprite> {
        self.sprites.values().chain([&self.placeholder, &self.white])
    }

    pub fn all_sprites_mut(&mut self) -> impl Iterator<Item = &mut Sprite> {
        self.sprites.values_mut().chain([&mut self.placeholder, &mut self.white])
    }

    /// For records, which decode none.
    pub fn note_unreadable_images(&self, inputs: &Inputs) {
        let catalog = inputs.catalog();
        let with_key = |problem: &Problem| {
            let layer = &catalog.layers()[catalog.layer_called(problem.mod_id.as_ref()?)?];
            Some((FileKey::at(layer, problem.file.as_ref()?), problem.clone()))
        };
        let unreadable = self.problems.iter().filter(|problem| problem.code == ProblemCode::ImageUnreadable);
        catalog.stack.0.seen.set_unreadable(unreadable.filter_map(with_key));
    }
}

fn warn_if_large(pages: &[Page], sprites: &BTreeMap<Name, Sprite>, limits: &Limits) -> Option<Problem> {
    let total = Some(pages.iter().map(Page::bytes).sum()).filter(|&total| total > limits.page_warning_bytes)?;
    let mut users: Vec<_> = bytes_by_mod(sprites, pages).into_iter().collect();
    users.sort_by_key(|&(_, bytes)| std::cmp::Reverse(bytes));
    let users = list_some(users.into_iter().map(|(id, bytes)| format!("{id}: {}", show_bytes(bytes))));
    Some(Problem::new(ProblemCode::PagesLarge, format!("the pages take {}, most of it for {users}", show_bytes(total))))
}

fn warn_of_numbers(group: &str) -> Problem {
    let message = format!("the tiles of `{group}` have new layer numbers, since the old ones don't fit one array");
    Problem::new(ProblemCode::LayersRenumbered, message)
}

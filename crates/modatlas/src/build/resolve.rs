//! From loaded frames to pages: packing, and then composing.

pub(crate) mod built_in;
pub(crate) mod describe;
mod waste;

use std::collections::BTreeMap;

use self::built_in::built_in;
use self::describe::Described;
use self::waste::{most_awkward_mod, refuse_waste};
use super::compose::{band, compose};
use super::error::BuildError;
use super::inputs::Inputs;
use super::load::cell::CellStore;
use super::pack::PageLayout;
use super::progress::Stage;
use crate::atlas::page::Page;
use crate::atlas::sprite::{Sprite, bytes_by_mod};
use crate::cache::chunk::Chunk;
use crate::common::limits::Limits;
use crate::common::name::{Name, PLACEHOLDER, WHITE};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::problem_list::ProblemList;
use crate::common::text::{list_some, show_bytes};

/// Finished pages, which become an atlas or a patch.
pub(crate) struct Resolved {
    pub pages: Vec<Page>,
    pub sprites: BTreeMap<Name, Sprite>,
    pub placeholder: Sprite,
    pub white: Sprite,
    pub mods: Vec<String>,
    pub problems: Vec<Problem>,
    /// Each band for the cache, if that was asked for and there is memory for it.
    pub chunks: Option<Vec<Chunk>>,
}

/// `problems` are the plan's. The store is freed as the pages fill.
pub(crate) fn resolve(
    described: Described,
    store: CellStore,
    mut problems: ProblemList,
    inputs: &Inputs,
    for_cache: bool,
) -> Result<Resolved, BuildError> {
    let timer = inputs.progress().enter(Stage::Pack, 1);
    let Described { mut sprites, broken, remarks } = described;
    sprites.extend(built_in(&sprites, &inputs.groups, &store));
    let awkward = most_awkward_mod(&sprites);
    let PageLayout { mut pages, mut sprites, placements, sections } =
        PageLayout::new(sprites, &inputs.groups, inputs.options.max_array_layers);
    let page_bytes = pages.iter().map(Page::bytes).sum();
    refuse_waste(page_bytes, &placements, awkward, inputs)?;
    let [placeholder, white] = [PLACEHOLDER, WHITE].map(|name| sprites.remove(name).expect("every atlas has both"));
    sprites.extend(
        broken
            .into_iter()
            .map(|(name, layer)| (name, Sprite { mod_id: inputs.mod_id(layer).clone(), ..placeholder.clone() })),
    );

    problems.merge(inputs.catalog().problems.clone());
    problems.extend(remarks);
    problems.extend(warn_if_large(page_bytes, &sprites, inputs.limits()));
    drop(timer);

    // At worst the chunks take as much as the pages, which the store does too.
    let for_cache = for_cache && page_bytes <= inputs.memory / 3;
    let bands = band::allocate(&mut pages, inputs.options.alpha_mask);
    let pieces = store.into_pieces(sections.into_iter());
    let chunks = compose(bands, pieces, &placements, inputs.progress(), |band| for_cache.then(|| Chunk::new(band)));
    let chunks = chunks.ok_or(BuildError::Cancelled)?.into_iter().collect();
    let own_layers = inputs.catalog().layers().iter().skip(1).filter(|layer| layer.part_of.is_none());
    let mods = own_layers.map(|layer| layer.id.to_string()).collect();
    Ok(Resolved { pages, sprites, placeholder, white, mods, problems: problems.to_vec(), chunks })
}

fn warn_if_large(page_bytes: u64, sprites: &BTreeMap<Name, Sprite>, limits: &Limits) -> Option<Problem> {
    let total = Some(page_bytes).filter(|&total| total > limits.page_warning_bytes)?;
    let mut users: Vec<_> = bytes_by_mod(sprites).into_iter().collect();
    users.sort_by_key(|&(_, bytes)| std::cmp::Reverse(bytes));
    let users = list_some(users.into_iter().map(|(id, bytes)| format!("{id}: {}", show_bytes(bytes))));
    Some(Problem::new(ProblemCode::PagesLarge, format!("the pages take {}, most of it for {users}", show_bytes(total))))
}

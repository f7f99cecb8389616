//! Sprites that are reduced together, since they share cells, an array or clips, and who pays for their cells.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use petgraph::unionfind::UnionFind;

use crate::common::layer_id::LayerId;
use crate::common::path::join;
use crate::common::size::{Size, area, as_floats};
use crate::format::settings::Output;
use crate::pipeline::form::Form;
use crate::pipeline::groups::GroupRules;
use crate::pipeline::inputs::Inputs;
use crate::pipeline::load::cell::Stored;
use crate::pipeline::load::frames::Frames;
use crate::pipeline::plan::Plan;
use crate::pipeline::plan::entry::EntryId;
use crate::pipeline::plan::sprite::PlannedSprite;

/// Unrelated sprites share cells up to this many texels, such as the blank one.
const COMMON_CELL: u64 = 16;

pub(super) struct Family {
    pub rules: Rc<GroupRules>,
    /// The one that pays most for it.
    pub layer: LayerId,
    /// Whether others pay too. An array holds the art of several layers, and so may a sequence or a pattern.
    pub is_shared: bool,
    /// Each distinct cell before the budget has reduced it, the lowest layer's first.
    cells: Vec<ChargedCell>,
    /// Of its cells.
    pub longest_side: u32,
    /// The fewest pixels that any member has for a logical unit. What a mod has added to an array's size counts too.
    pub density: f32,
    /// Of an array: the layer with the largest slice, which pays for stretching the others.
    enlarger: LayerId,
}

struct ChargedCell {
    size: Size,
    /// The size that its layer pays for.
    unstretched: Size,
    layer: LayerId,
    is_added: bool,
}

/// Some of a family's bytes.
pub(super) struct Charge {
    pub layer: LayerId,
    pub bytes: u64,
    /// Of their cell, before it is reduced.
    pub size: Size,
    /// Whether they would be gone without the layer, and not filled by the art that it replaces.
    pub is_added: bool,
}

impl Family {
    fn new(rules: Rc<GroupRules>, layer: LayerId) -> Self {
        Self { rules, layer, is_shared: false, cells: Vec::new(), longest_side: 1, density: f32::MAX, enlarger: layer }
    }

    /// About what it takes of the pages with this share of each side.
    pub fn bytes(&self, factor: f32) -> u64 {
        self.cells.iter().map(|cell| self.bytes_of(cell, factor)).sum()
    }

    fn bytes_of(&self, cell: &ChargedCell, factor: f32) -> u64 {
        self.rules.bytes(cell.size.map(|side| (side as f32 * factor).ceil() as u32))
    }

    /// Who pays for those bytes.
    pub fn charges(&self, factor: f32) -> impl Iterator<Item = Charge> {
        let of_cell = move |cell: &ChargedCell| {
            let whole = self.bytes_of(cell, factor);
            let own = whole.min(self.rules.bytes(cell.unstretched));
            [
                Charge { layer: cell.layer, bytes: own, size: cell.size, is_added: cell.is_added },
                Charge { layer: self.enlarger, bytes: whole - own, size: cell.size, is_added: true },
            ]
        };
        self.cells.iter().flat_map(of_cell).filter(|charge| charge.bytes > 0)
    }

    /// Shares an array out. Each layer pays for its slices, at their own size or at that of the lowest layer's.
    fn share_slices(&mut self) {
        let larger = |a: Size, b: Size| [a[0].max(b[0]), a[1].max(b[1])];
        let Some(&ChargedCell { layer: lowest, size, .. }) = self.cells.first() else { return };
        let of_lowest = self.cells.iter().take_while(|cell| cell.layer == lowest);
        let usual = of_lowest.map(|cell| cell.unstretched).fold([1; 2], larger);
        self.cells.iter_mut().for_each(|cell| cell.unstretched = larger(cell.unstretched, usual));
        if !lowest.is_mod() {
            self.density = self.density.max((as_floats(size) / as_floats(usual)).min_element());
        }
        let largest = self.cells.iter().max_by_key(|cell| (area(cell.unstretched), Reverse(cell.layer)));
        self.enlarger = largest.map_or(self.layer, |cell| cell.layer);
    }

    fn find_payers(&mut self) {
        let mut by_layer = BTreeMap::<_, u64>::new();
        self.charges(1.0).for_each(|charge| *by_layer.entry(charge.layer).or_default() += charge.bytes);
        self.is_shared = by_layer.len() > 1;
        let heaviest = by_layer.into_iter().max_by_key(|&(layer, bytes)| (bytes, Reverse(layer)));
        self.layer = heaviest.map_or(self.layer, |(layer, _)| layer);
    }
}

pub(super) struct Families {
    pub list: Vec<Family>,
    /// For each of the chosen entries that is a sprite: its place in the list.
    numbers: Vec<Option<usize>>,
}

/// A chosen entry that is a sprite.
struct Member<'a> {
    /// Among the chosen.
    place: usize,
    id: EntryId,
    form: Form,
    sprite: &'a PlannedSprite,
    cells: Vec<Stored>,
    /// The layer that brought its frames.
    layer: LayerId,
    /// The layer that brought its name.
    origin: LayerId,
}

impl Families {
    /// Of entries whose sizes are known, in the plan's order.
    pub fn new(choice: &[(EntryId, Form)], plan: &Plan, frames: &Frames, inputs: &Inputs) -> Self {
        let member = |(place, &(id, form)): (usize, &(EntryId, Form))| {
            let entry = &plan.entries[id];
            let (sprite, cells) = (entry.sprite()?, frames.cells(entry, form, &plan.recipes)?);
            let [painter, origin] = [painter(sprite, plan), entry.origin].map(|layer| inputs.catalog().owner(layer));
            Some(Member { place, id, form, sprite, cells, layer: painter.max(origin), origin })
        };
        let mut members: Vec<_> = choice.iter().enumerate().filter_map(member).collect();
        let mut kin = UnionFind::new(choice.len());
        join_clips(&mut members, plan, &mut kin);
        join_by_cells(&members, inputs, &mut kin);

        let rules: Vec<_> = inputs.groups.all().iter().cloned().map(Rc::new).collect();
        let (mut list, mut numbers) = (Vec::new(), vec![None; choice.len()]);
        let (mut by_root, mut counted) = (HashMap::default(), HashSet::default());
        members.sort_by_key(|member| member.layer);
        for Member { place, form, sprite, cells, layer, origin, .. } in members {
            let rules = &rules[form.group.index()];
            let number = *by_root.entry(kin.find_mut(place)).or_insert_with(|| {
                list.push(Family::new(rules.clone(), layer));
                list.len() - 1
            });
            numbers[place] = Some(number);
            let family = &mut list[number];
            let densities = sprite
                .frames
                .iter()
                .zip(&cells)
                .map(|(it, stored)| (as_floats(stored.source_size) / it.size).min_element());
            family.density = densities.fold(family.density, f32::min);
            let is_slice = rules.output == Output::Array;
            let payers = if is_slice { None } else { payers_of_mixed_frames(sprite, origin, plan, inputs) };
            for (at, Stored { cell, natural_size, .. }) in cells.into_iter().enumerate() {
                family.longest_side = family.longest_side.max(cell.size[0]).max(cell.size[1]);
                let is_added = layer == origin || payers.is_some();
                let layer = payers.as_ref().map_or(layer, |payers| payers[at]);
                // Families that are never reduced go on sharing a cell, and the lowest layer has brought it.
                if is_slice || counted.insert((rules.may_reduce.then_some(number), cell)) {
                    let unstretched = if is_slice { natural_size } else { cell.size };
                    family.cells.push(ChargedCell { size: cell.size, unstretched, layer, is_added });
                }
            }
        }
        for family in &mut list {
            if family.rules.output == Output::Array {
                family.share_slices();
            }
            family.find_payers();
        }
        Self { list, numbers }
    }

    /// The same entries, each reduced further by its family's factor.
    pub fn reduced(&self, choice: &[(EntryId, Form)], factors: &[f32], plan: &Plan) -> Vec<(EntryId, Form)> {
        let reduce = |(&(id, form), number): (&(EntryId, Form), &Option<usize>)| {
            let share = form.resolution.share() * number.map_or(1.0, |number| factors[number]);
            (id, Form { resolution: plan.entries[id].resolution(share), ..form })
        };
        choice.iter().zip(&self.numbers).map(reduce).collect()
    }
}

/// The layer whose pixels a sprite shows. A mod that only times the base's frames, or names them, has brought none.
fn painter(sprite: &PlannedSprite, plan: &Plan) -> LayerId {
    if sprite.scale_by_layer.last().is_some_and(|(layer, _)| layer.is_mod()) {
        return sprite.supplier.layer;
    }
    sprite.outputs().map(|recipe| plan.payers[recipe]).max().unwrap_or(LayerId::BASE)
}

/// The layer that pays for each of a sprite's cells, if its frames come from several.
fn payers_of_mixed_frames(
    sprite: &PlannedSprite,
    origin: LayerId,
    plan: &Plan,
    inputs: &Inputs,
) -> Option<Vec<LayerId>> {
    let payers = || sprite.outputs().map(|recipe| inputs.catalog().owner(plan.payers[recipe]).max(origin));
    let first = payers().next()?;
    let is_mixed = payers().take(sprite.frames.len()).any(|payer| payer != first);
    is_mixed.then(|| payers().collect())
}

/// A clip goes with its sprite if one layer has brought both, as it has if the clip has no frame of its own.
fn join_clips(members: &mut [Member], plan: &Plan, kin: &mut UnionFind<usize>) {
    for owner in 0..members.len() {
        let entry = &plan.entries[members[owner].id];
        if entry.clips.is_empty() {
            continue;
        }
        let Member { place, form, layer, origin, .. } = members[owner];
        let sheet: HashSet<_> = members[owner].cells.iter().map(|stored| stored.cell).collect();
        for id in entry.clips.iter().filter_map(|clip| plan.find(&join(&entry.name, clip))) {
            let Ok(at) = members.binary_search_by_key(&id, |member| member.id) else { continue };
            let clip = &mut members[at];
            // In an array, the same frame again is another slice.
            if form.forced_size.is_none() && clip.cells.iter().all(|stored| sheet.contains(&stored.cell)) {
                (clip.layer, clip.origin) = (layer, origin);
            }
            if clip.layer == layer && clip.form.group == form.group {
                kin.union(place, clip.place);
            }
        }
    }
}

fn join_by_cells(members: &[Member], inputs: &Inputs, kin: &mut UnionFind<usize>) {
    let mut first_users = HashMap::default();
    for member in members {
        let group = member.form.group;
        if inputs.groups[group].output == Output::Array {
            kin.union(member.place, *first_users.entry((group, None)).or_insert(member.place));
            continue;
        }
        for cell in member.cells.iter().map(|stored| stored.cell).filter(|cell| area(cell.size) > COMMON_CELL) {
            // Only within a layer, or a mod could tie the base's small art to its own large art.
            let shared = Some((cell, member.layer));
            kin.union(member.place, *first_users.entry((group, shared)).or_insert(member.place));
        }
    }
}

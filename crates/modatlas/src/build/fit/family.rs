//! Sprites that are reduced together, since they share cells, an array or clips.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use petgraph::unionfind::UnionFind;

use crate::build::form::Form;
use crate::build::groups::GroupRules;
use crate::build::inputs::Inputs;
use crate::build::load::cell::Stored;
use crate::build::load::frames::Frames;
use crate::build::plan::Plan;
use crate::build::plan::arrays::slice_sizes;
use crate::build::plan::entry::EntryId;
use crate::common::layer_id::LayerId;
use crate::common::path::join;
use crate::common::size::{Size, area, as_floats, over};
use crate::format::settings::Output;

/// Unrelated sprites share cells up to this many texels, such as the blank one.
const COMMON_CELL: u64 = 16;

pub(super) struct Family {
    pub rules: Rc<GroupRules>,
    /// The lowest that supplies a member, or the mod that has enlarged an array which can't shrink again.
    pub layer: LayerId,
    /// Each distinct cell, before the budget has reduced it.
    pub cells: Vec<Size>,
    /// Of its cells.
    pub longest_side: u32,
    /// The fewest pixels that any member has for a logical unit. What a mod has added to an array's size counts too.
    pub density: f32,
}

impl Family {
    /// About what it takes of the pages with this share of each side.
    pub fn bytes(&self, factor: f32) -> u64 {
        let reduced = |size: &Size| size.map(|side| (side as f32 * factor).ceil() as u32);
        self.cells.iter().map(|size| self.rules.bytes(reduced(size))).sum()
    }
}

pub(super) struct Families {
    pub list: Vec<Family>,
    /// For each of the chosen entries that is a sprite: its place in the list.
    numbers: Vec<Option<usize>>,
}

impl Families {
    /// Of entries whose sizes are known, in the plan's order.
    pub fn new(choice: &[(EntryId, Form)], plan: &Plan, frames: &Frames, inputs: &Inputs) -> Self {
        let cells: Vec<_> =
            choice.iter().map(|&(id, form)| frames.cells(&plan.entries[id], form, &plan.recipes)).collect();
        let kin = kin(choice, &cells, plan, inputs);
        let (mut list, mut by_root, mut counted) = (Vec::new(), HashMap::default(), HashSet::default());
        let shared: Vec<_> = inputs.groups.all().iter().cloned().map(Rc::new).collect();
        let mut add = |(member, &(id, form)): (usize, &(EntryId, Form))| {
            let (sprite, cells, rules) =
                (plan.entries[id].sprite()?, cells[member].as_ref()?, &shared[form.group.index()]);
            let layer = inputs.catalog().owner(sprite.supplier.layer);
            let number = *by_root.entry(kin[member]).or_insert_with(|| {
                list.push(Family {
                    rules: rules.clone(),
                    layer,
                    cells: Vec::new(),
                    longest_side: 1,
                    density: f32::MAX,
                });
                list.len() - 1
            });
            let family = &mut list[number];
            let densities =
                sprite.frames.iter().zip(cells).flat_map(|(it, stored)| over(as_floats(stored.source_size), it.size));
            (family.layer, family.density) = (family.layer.min(layer), densities.fold(family.density, f32::min));
            for cell in cells.iter().map(|stored| stored.cell) {
                family.longest_side = family.longest_side.max(cell.size[0]).max(cell.size[1]);
                family
                    .cells
                    .extend((rules.output == Output::Array || counted.insert((number, cell))).then_some(cell.size));
            }
            Some(number)
        };
        let numbers: Vec<_> = choice.iter().enumerate().map(&mut add).collect();
        let slices = slice_sizes(&plan.entries.raw, &plan.recipes, &inputs.groups);
        for (&(_, form), &number) in choice.iter().zip(&numbers) {
            let Some((slices, number)) = slices[form.group].zip(number) else { continue };
            let family = &mut list[number];
            if family.rules.may_reduce {
                family.density = family.density.max(slices.growth() * form.resolution.share());
            } else {
                family.layer = inputs.catalog().owner(slices.layer);
            }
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

/// For each entry, a number that it shares with its family.
fn kin(choice: &[(EntryId, Form)], cells: &[Option<Vec<Stored>>], plan: &Plan, inputs: &Inputs) -> Vec<usize> {
    let (mut kin, mut first_users) = (UnionFind::new(choice.len()), HashMap::default());
    for (member, &(id, form)) in choice.iter().enumerate() {
        let (entry, is_slice) = (&plan.entries[id], inputs.groups[form.group].output == Output::Array);
        for cell in
            cells[member].iter().flatten().map(|it| it.cell).filter(|it| is_slice || area(it.size) > COMMON_CELL)
        {
            // Only within a mod, or one could tie the base's small art to its own large art.
            let shared = (!is_slice).then(|| (cell, entry.sprite().map(|it| inputs.catalog().owner(it.layer))));
            kin.union(member, *first_users.entry((form.group, shared)).or_insert(member));
        }
        for clip in entry.clips.iter().filter_map(|clip| plan.find(&join(&entry.name, clip))) {
            let clip = choice.binary_search_by_key(&clip, |(id, _)| *id).ok();
            clip.filter(|&clip| choice[clip].1.group == form.group).map(|clip| kin.union(member, clip));
        }
    }
    kin.into_labeling()
}

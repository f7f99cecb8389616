//! The mods that have a part in a name, and so may be why a definition of it fails.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};

use crate::catalog::inner::{CatalogInner, FileId};
use crate::common::layer_id::LayerId;
use crate::format::definition::Definition;
use crate::format::definition::edit::Edit;
use crate::format::definition::file::Located;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::known::Known;
use crate::pipeline::plan::link::{Folded, Link};
use crate::pipeline::plan::meter::{Cost, Meters, Spent};
use crate::pipeline::plan::names::row::Row;
use crate::pipeline::plan::names::table::RowId;
use crate::pipeline::plan::view::View;

/// How many fallbacks of each kind a name gets, and how many mods may come back.
pub(crate) const MOST_TRIED: usize = 32;

/// What a mod has put into a name.
#[derive(Clone, Copy)]
pub(crate) enum Evidence<'a> {
    Image(FileId),
    Definition(&'a Located),
}

impl Evidence<'_> {
    pub fn layer(self) -> LayerId {
        match self {
            Self::Image(file) => file.layer(),
            Self::Definition(located) => located.layer,
        }
    }
}

#[derive(Default)]
pub(super) struct Suspects<'a> {
    /// The nearest to the name first, and among those the highest.
    layers: Vec<LayerId>,
    /// What each has nearest to the name.
    pub evidence: HashMap<LayerId, Evidence<'a>>,
    /// Whether the fault is a cycle, of which any definition is better evidence than an image.
    is_of_cycle: bool,
}

impl<'a> Suspects<'a> {
    /// `failing` is the name's first link that fails.
    pub fn find(start: RowId, failing: &Link, known: &Known<'a>, meters: &mut Meters) -> Result<Self, Spent> {
        let (graph, mut suspects) =
            (known.graph, Self { is_of_cycle: matches!(failing.fault, Some(Fault::Cycle)), ..Self::default() });
        if known.table.catalog.layers().len() == 1 {
            return Ok(suspects);
        }
        // What comes before the link is likelier to be the cause than what comes after it.
        let mut before = graph.links(start, &View::WHOLE);
        before.retain(|link| link.place < failing.place && !failing.lineage.is_foreign());
        if !failing.lineage.is_foreign() {
            suspects.add(&known.table.rows[start], &before);
        }
        let sources = [failing].into_iter().chain(&before).flat_map(|link| graph.sources(start, link, &View::WHOLE));
        let (mut queue, mut seen) = (sources.collect::<VecDeque<_>>(), HashSet::default());
        while let Some(id) = queue.pop_front().or((!seen.contains(&start)).then_some(start)) {
            if seen.insert(id) {
                let (row, links, needs) = (&known.table.rows[id], graph.links(id, &View::WHOLE), graph.needs_of(id));
                let cost = Cost::TRIAL.times(1 + row.images.len() + links.len() + needs.len());
                meters.charge_names(failing.binding.author(), row.origin.unwrap_or(LayerId::BASE), cost)?;
                queue.extend(needs);
                suspects.add(row, &links);
            }
        }
        Ok(suspects)
    }

    /// Of a mod's image and its definition, the one that is likelier to have changed the frames counts.
    fn add(&mut self, row: &Row, links: &[Link<'a>]) {
        let files = row.images.iter().flat_map(|image| [image.file].into_iter().chain(image.files()));
        let (shaping, others): (Vec<_>, Vec<_>) = links.iter().rev().partition(|link| changes_frames(link.definition));
        let others = others.into_iter().filter(|link| {
            link.role.is_declared() || row.origin == Some(link.layer()) || reads_others(link.definition)
        });
        let of_link = |link: &Link<'a>| Evidence::Definition(link.binding.located);
        let mut found: Vec<_> = shaping.into_iter().map(of_link).collect();
        found.extend(files.map(Evidence::Image).chain(others.map(of_link)));
        found.sort_by_key(|evidence| Reverse(evidence.layer()));
        for evidence in found.into_iter().filter(|evidence| evidence.layer().is_mod()) {
            match self.evidence.entry(evidence.layer()) {
                Entry::Vacant(vacant) => self.layers.push(vacant.insert(evidence).layer()),
                Entry::Occupied(mut known) if self.is_of_cycle && matches!(known.get(), Evidence::Image(_)) => {
                    known.insert(evidence);
                }
                Entry::Occupied(_) => {}
            }
        }
    }

    /// The sets of mods to try a name without.
    pub fn fallbacks(&self, whole: &Folded, catalog: &CatalogInner) -> Vec<Vec<LayerId>> {
        let mut victims: Vec<_> = whole.failing().map(Link::layer).collect();
        victims.dedup();
        victims.truncate(MOST_TRIED);
        let suspects = || self.layers.iter().copied();
        let may_help = |&layer: &LayerId| victims.iter().any(|&victim| can_do_without(victim, layer, catalog));
        let singles = suspects().filter(may_help).take(MOST_TRIED).map(|layer| vec![layer]);
        let all_but = |&victim| suspects().filter(|&layer| can_do_without(victim, layer, catalog)).collect::<Vec<_>>();
        singles.chain(victims.iter().map(all_but).filter(|hidden| hidden.len() > 1)).collect()
    }
}

/// A definition can't have been written without its own layer, or the mods that it requires.
pub(super) fn can_do_without(layer: LayerId, other: LayerId, catalog: &CatalogInner) -> bool {
    layer != other && !catalog.requires(layer, other)
}

fn changes_frames(definition: &Definition) -> bool {
    let resizes =
        |edit: &Edit| matches!(edit, Edit::Turn(_) | Edit::Crop { .. } | Edit::Resize { .. } | Edit::Outline { .. });
    definition.has_source()
        || definition.has_cut()
        || definition.has_choice()
        || definition.facings.is_some()
        || definition.size.is_some()
        || definition.scale.is_some()
        || definition.edits.iter().any(resizes)
}

/// A definition that only recolours or times a sprite can't break another, and so is kept in every fallback.
fn reads_others(definition: &Definition) -> bool {
    !definition.references().is_empty() || !definition.clips.is_empty()
}

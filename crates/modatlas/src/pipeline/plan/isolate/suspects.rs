//! The mods that have a part in a name, and so may be why a definition of it fails.

use std::collections::{BTreeMap, VecDeque};

use foldhash::HashSet;

use crate::catalog::inner::FileId;
use crate::common::layer_id::LayerId;
use crate::format::definition::Definition;
use crate::format::definition::edit::Edit;
use crate::format::definition::file::Located;
use crate::pipeline::plan::budget::{Author, Budget, Spent, Supplier};
use crate::pipeline::plan::cost::Cost;
use crate::pipeline::plan::known::Known;
use crate::pipeline::plan::names::row::{Row, Use};
use crate::pipeline::plan::names::table::RowId;
use crate::pipeline::plan::view::View;

/// What a mod has put into a name.
#[derive(Clone, Copy)]
pub(crate) enum Evidence<'a> {
    Image(FileId),
    Definition(&'a Located),
}

/// Each mod with what it has nearest to the definition at `place`. The definition's own mod is no
/// suspect, and neither are those that it requires, since it can't have been written without them.
pub(super) fn suspects<'a>(
    start: RowId,
    place: usize,
    known: &Known<'a>,
    budget: &mut Budget,
) -> Result<BTreeMap<LayerId, Evidence<'a>>, Spent> {
    let (rows, catalog) = (&known.table.rows, known.table.catalog);
    let used = rows[start].definitions.get(place);
    let author = used.map_or(Author::GAME, Use::author);
    let mut found = BTreeMap::new();
    if catalog.layers().len() <= 1 + usize::from(author.layer.is_mod()) {
        return Ok(found);
    }

    let direct = known.dependencies.of(start).iter().filter(|it| it.place == place).map(|it| it.row);
    let mut queue: VecDeque<_> = direct.collect();
    if used.is_some_and(|used| used.lineage.is_foreign()) {
        queue.push_back(start)
    } else {
        queue.push_front(start)
    }
    let mut seen = HashSet::default();
    while let Some(id) = queue.pop_front() {
        if !seen.insert(id) {
            continue;
        }
        let (row, sources) = (&rows[id], known.dependencies.of(id));
        let payer = payer_for(row, author, budget);
        budget.charge(payer, Cost::TRIAL.times(1 + row.images.len() + row.definitions.len() + sources.len()))?;
        queue.extend(sources.iter().map(|source| source.row));

        // Of a mod's image and its definition, the one that is likelier to have changed the frames.
        let (shaping, others): (Vec<_>, Vec<_>) =
            row.definitions.iter().rev().partition(|used| changes_frames(used.definition()));
        let definition = |used: &Use<'a>| (used.layer(), Evidence::Definition(used.located));
        let files = row.images.iter().flat_map(|image| [image.file].into_iter().chain(image.files()));
        let images = files.map(|file| (file.layer(), Evidence::Image(file)));
        for (layer, evidence) in
            shaping.into_iter().map(definition).chain(images).chain(others.into_iter().map(definition))
        {
            found.entry(layer).or_insert(evidence);
        }
    }
    let requires = &catalog.layers()[author.layer].manifest.requires;
    found.retain(|&layer, _| {
        layer.is_mod() && layer != author.layer && !requires.contains_key(&*catalog.layers()[layer].id)
    });
    Ok(found)
}

/// Whether the sources of the definition at `place` lead back to its name in this view.
pub(super) fn is_circular(start: RowId, place: usize, view: &View, known: &Known, budget: &mut Budget) -> bool {
    let (rows, dependencies) = (&known.table.rows, known.dependencies);
    let direct = known.order.waits_for(start, dependencies, view).filter(|it| it.place == place);
    let (mut to_visit, mut seen): (Vec<_>, _) = (direct.map(|it| it.row).collect(), HashSet::default());
    while let Some(id) = to_visit.pop() {
        if id == start {
            return true;
        }
        let payer = payer_for(&rows[id], rows[start].definitions[place].author(), budget);
        if seen.insert(id) && budget.charge(payer, Cost::TRIAL.times(1 + dependencies.of(id).len())).is_ok() {
            let counts =
                |place: usize| rows[id].definitions.get(place).is_some_and(|used| dependencies.applies(used, id, view));
            to_visit
                .extend(known.order.waits_for(id, dependencies, view).filter(|it| counts(it.place)).map(|it| it.row));
        }
    }
    false
}

/// Who pays for looking through a row on behalf of a definition.
fn payer_for(row: &Row, author: Author, budget: &mut Budget) -> LayerId {
    budget.payer(author, Supplier::ordinary(row.origin.unwrap_or(LayerId::BASE)))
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

//! Checking a part that is off, without building the rest of the game again.

use foldhash::HashSet;
use index_vec::{IndexVec, index_vec};

use super::budget::Budget;
use super::names::dependencies::Dependencies;
use super::names::row::{Row, Use};
use super::names::table::{RowId, Table};
use crate::catalog::inner::Image;
use crate::common::layer_id::LayerId;
use crate::pipeline::inputs::Inputs;

/// If the game forces parts to load, plans only the names that those could break, and loads only what is made of
/// their images.
pub(super) async fn keep_to_forced_parts(
    table: &Table<'_>,
    roots: &mut Vec<RowId>,
    reserved: &mut IndexVec<RowId, bool>,
    inputs: &Inputs,
) {
    if table.catalog.game().forced_part.is_none() {
        return;
    }
    let (dependencies, _) = Dependencies::find(table, roots, &mut Budget::new(inputs)).await;
    let mut users = index_vec![Vec::new(); table.rows.len()];
    for row in table.rows.indices() {
        dependencies.of(row).iter().for_each(|source| users[source.row].push(row));
    }

    let is_forced = |layer: LayerId| table.catalog.layers()[layer].is_forced;
    let is_theirs = |image: &Image| image.files().into_iter().chain([image.file]).any(|file| is_forced(file.layer()));
    let has_image = |row: &Row| row.images.iter().any(is_theirs);
    let has_definition =
        |row: &Row| row.definitions.iter().any(|used| is_forced(used.layer()) || is_forced(used.origin));
    let is_painted = with_users(table, &users, has_image);
    let is_changed = with_users(table, &users, |row| has_image(row) || has_definition(row));

    // Whether a mod's template or the part is at fault shows in what the template does to its other names.
    let changed = table.rows.iter_enumerated().filter(|(id, _)| is_changed[*id]).flat_map(|(_, row)| &row.definitions);
    let involved: HashSet<_> = changed.filter(|used| used.layer().is_mod()).map(|it| it.author().definition).collect();
    let is_involved = |used: &Use| involved.contains(&used.author().definition);
    roots.retain(|&row| is_changed[row] || table.rows[row].definitions.iter().any(is_involved));
    reserved.iter_mut().zip(is_painted).for_each(|(is_reserved, is_painted)| *is_reserved &= is_painted);
}

/// For each row, whether it is chosen or is made from one that is, however remotely.
fn with_users(
    table: &Table,
    users: &IndexVec<RowId, Vec<RowId>>,
    is_chosen: impl Fn(&Row) -> bool,
) -> IndexVec<RowId, bool> {
    let mut is_reached = index_vec![false; table.rows.len()];
    let mut to_visit: Vec<_> = table.rows.indices().filter(|&row| is_chosen(&table.rows[row])).collect();
    while let Some(row) = to_visit.pop() {
        if !std::mem::replace(&mut is_reached[row], true) {
            to_visit.extend(&users[row]);
        }
    }
    is_reached
}

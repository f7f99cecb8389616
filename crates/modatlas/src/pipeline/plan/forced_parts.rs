//! Checking a part that is off, without building the rest of the game again.

use foldhash::HashSet;
use index_vec::{IndexVec, index_vec};

use super::graph::Graph;
use super::link::Link;
use super::meter::Meters;
use super::names::table::{RowId, Table};
use super::view::View;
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
    let graph = Graph::new(table, roots, &mut Meters::new(inputs)).await;
    let mut users = index_vec![Vec::new(); table.rows.len()];
    for row in table.rows.indices() {
        graph.needs_of(row).iter().for_each(|&source| users[source].push(row));
    }

    let is_forced = |layer: LayerId| table.catalog.layers()[layer].is_forced;
    let is_theirs = |image: &Image| image.files().into_iter().chain([image.file]).any(|file| is_forced(file.layer()));
    let links = |row| graph.links(row, &View::WHOLE).into_iter();
    let has_image = |row: RowId| table.rows[row].images.iter().any(is_theirs);
    let has_definition = |row| links(row).any(|link| is_forced(link.layer()) || is_forced(link.origin));
    let is_painted = with_users(&users, has_image);
    let is_changed = with_users(&users, |row| has_image(row) || has_definition(row));

    // Whether a mod's template or the part is at fault shows in what the template does to its other names.
    let changed = table.rows.indices().filter(|&row| is_changed[row]).flat_map(links);
    let involved: HashSet<_> = changed.filter(|link| link.layer().is_mod()).map(|link| link.binding.id).collect();
    roots.retain(|&row| is_changed[row] || links(row).any(|link: Link| involved.contains(&link.binding.id)));
    reserved.iter_mut().zip(is_painted).for_each(|(is_reserved, is_painted)| *is_reserved &= is_painted);
}

/// For each row, whether it is chosen or is made from one that is, however remotely.
fn with_users(users: &IndexVec<RowId, Vec<RowId>>, is_chosen: impl Fn(RowId) -> bool) -> IndexVec<RowId, bool> {
    let mut is_reached = index_vec![false; users.len()];
    let mut to_visit: Vec<_> = users.indices().filter(|&row| is_chosen(row)).collect();
    while let Some(row) = to_visit.pop() {
        if !std::mem::replace(&mut is_reached[row], true) {
            to_visit.extend(&users[row]);
        }
    }
    is_reached
}

//! Which names there are, which definitions apply to each, and in what order they can be planned.

pub(crate) mod dependencies;
pub(crate) mod order;
pub(crate) mod reserved;
pub(crate) mod row;
pub(crate) mod table;
mod templates;

use self::row::{Row, Use};
use self::table::Table;
use super::budget::Budget;
use crate::build::inputs::Inputs;
use crate::format::definition::file::Located;
use crate::format::definition::template;

/// Every name, with its images and the definitions that apply to it. `code` is the game's
/// definitions, which come after the base's files and before any mod's.
pub(crate) fn table_of<'a>(inputs: &'a Inputs, code: &'a [Located], budget: &mut Budget) -> Table<'a> {
    let (catalog, explicit) = (inputs.catalog(), &inputs.reservations.explicit);
    let (base, mods) =
        catalog.definitions.split_at(catalog.definitions.partition_point(|located| !located.layer.is_mod()));
    let (templates, exact): (Vec<_>, Vec<_>) =
        base.iter().chain(code).chain(mods).partition(|located| template::is_template(&located.key));

    let mut table = Table::of_images(catalog);
    let drawn = explicit.iter().filter(|(_, reservation)| reservation.has_pixels());
    table.add_rows(drawn.map(|(name, _)| (name.clone(), None)).collect());
    table.add_rows(exact.iter().map(|located| (located.key.clone(), Some(Use::exact(located)))).collect());
    for (name, reservation) in explicit {
        if let Some(row) = table.find(name) {
            table.rows[row].reservation = Some(reservation);
        }
    }

    // Those that make names go first, so that the others apply to the new names too.
    let (makers, modifiers): (Vec<_>, Vec<_>) =
        templates.into_iter().partition(|located| located.definition.has_source());
    for templates in [makers, modifiers] {
        table.rows.iter_mut().for_each(Row::find_origin);
        let uses = templates::expand(&table, templates, budget);
        table.add_rows(uses);
    }
    for row in table.rows.iter_mut().filter(|row| row.definitions.len() > 1) {
        row.definitions.sort_by_key(|used| (used.located.layer, !used.is_template));
    }
    table
}

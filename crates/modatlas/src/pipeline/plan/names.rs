//! Which names there are, which definitions apply to each, and in what order they can be planned.

mod clips;
pub(crate) mod dependencies;
pub(crate) mod order;
mod remarks;
pub(crate) mod reserved;
pub(crate) mod row;
pub(crate) mod table;
mod templates;

use self::remarks::Remarks;
use self::row::{Row, Use};
use self::table::Table;
use super::budget::Budget;
use crate::common::problem_list::ProblemList;
use crate::format::definition::file::Located;
use crate::format::definition::template;
use crate::pipeline::inputs::Inputs;

/// Every name, with its images and the definitions that apply to it. `code` is the game's
/// definitions, which come after the base's files and before any mod's.
pub(crate) fn table_of<'a>(
    inputs: &'a Inputs,
    code: &'a [Located],
    budget: &mut Budget,
    problems: &mut ProblemList,
) -> Table<'a> {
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
    let has_clips = catalog.definitions.iter().chain(code).any(|located| !located.definition.clips.is_empty())
        || catalog.images.values().flatten().any(|image| image.tag().is_some());
    // Templates can both declare clips and match them, so clips are found for a first time before them.
    if has_clips && makers.len() + modifiers.len() > 0 {
        let declaring = modifiers.iter().copied().filter(|located| !located.definition.clips.is_empty()).collect();
        let unheard = &mut Remarks::new(inputs);
        add_templates(&mut table, declaring, budget, unheard);
        clips::add(&mut table, budget, unheard);
        table.rows.iter_mut().for_each(|row| row.definitions.retain(|used| !used.is_template));
    }
    let mut remarks = Remarks::new(inputs);
    add_templates(&mut table, makers, budget, &mut remarks);
    add_templates(&mut table, modifiers, budget, &mut remarks);
    if has_clips {
        clips::add(&mut table, budget, &mut remarks);
    }
    table.rows.iter_mut().for_each(Row::sort_definitions);
    problems.extend(remarks.finish());
    table
}

fn add_templates<'a>(table: &mut Table<'a>, templates: Vec<&'a Located>, budget: &mut Budget, remarks: &mut Remarks) {
    table.rows.iter_mut().for_each(Row::find_origin);
    let mut uses = templates::expand(table, templates, budget, remarks);
    uses.retain(|(name, used)| used.as_ref().is_none_or(|used| table.catalog.takes(used.layer(), name)));
    table.add_rows(uses);
}

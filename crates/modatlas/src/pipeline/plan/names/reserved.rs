//! Which of the names the game has asked for.

use index_vec::IndexVec;

use super::row::Row;
use super::table::{RowId, Table};
use crate::common::glob::Globs;
use crate::common::name::{BASE, nearest};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::problem_list::ProblemList;
use crate::pipeline::inputs::Inputs;
use crate::pipeline::reserve::Reservation;

/// For each row, whether it is reserved.
pub(crate) fn reserved_rows(inputs: &Inputs, table: &Table, problems: &mut ProblemList) -> IndexVec<RowId, bool> {
    let (catalog, reservations) = (inputs.catalog(), &inputs.reservations);
    let selection = reservations.globs.as_ref().map(|globs| {
        let is_valid = |glob: &&String| Globs::new([glob]).map_err(|problem| problems.push(*problem)).is_ok();
        Globs::new(globs.iter().filter(is_valid)).unwrap_or_default()
    });
    for name in reservations.explicit.keys().filter(|name| table.find(name).is_none()) {
        if matches!(&reservations.explicit[name], Reservation::Request(request) if request.is_for(name)) {
            let problem =
                Problem::new(ProblemCode::UnknownSource, format!("the game asks for `{name}`, which no layer has"));
            problems.push(
                problem
                    .in_mod(BASE)
                    .for_sprite(name)
                    .suggesting(nearest(name, table.rows.iter().map(|row| &*row.name))),
            );
        }
    }
    let excluded = Globs::new(&catalog.stack.settings().exclude).unwrap_or_default();
    let is_reserved = |row: &Row| {
        let is_selected =
            || selection.as_ref().is_none_or(|globs| globs.matches(&row.name)) && !row.is_only_a_sheet_image();
        let is_made_by_code = || row.bindings.iter().any(|it| it.located.place.is_none() && it.has_source());
        match reservations.explicit.get(&row.name) {
            Some(Reservation::Definition(_)) => !excluded.matches(&row.name),
            Some(_) => true,
            None => (is_made_by_code() || is_selected()) && !excluded.matches(&row.name),
        }
    };
    let mut reserved: IndexVec<RowId, _> = table.rows.iter().map(is_reserved).collect();
    // Clips go with their sprite, which is sorted before them.
    for (id, row) in table.rows.iter_enumerated().filter(|(_, row)| !reservations.explicit.contains_key(&row.name)) {
        if let Some(sprite) = table.sprite_of(id) {
            let is_excluded_with_it = row.is_only_a_clip() && excluded.matches(&table.rows[sprite].name);
            reserved[id] = reserved[sprite] && !excluded.matches(&row.name) || reserved[id] && !is_excluded_with_it;
        }
    }
    reserved
}

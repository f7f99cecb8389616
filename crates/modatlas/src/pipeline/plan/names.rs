//! Which names there are, and which definitions apply to each.

mod clips;
pub(crate) mod reserved;
pub(crate) mod row;
pub(crate) mod table;
mod templates;

use self::row::{Binding, Row};
use self::table::Table;
use self::templates::Remarks;
use super::meter::{DefinitionId, Meters};
use crate::common::layer_id::LayerId;
use crate::common::name::BASE;
use crate::common::problem_list::ProblemList;
use crate::format::definition::file::Located;
use crate::format::definition::template;
use crate::format::definition::weight::Weight;
use crate::pipeline::inputs::Inputs;
use crate::pipeline::reserve::Reservation;

/// What the game's code has reserved, as definitions of the base.
pub(crate) struct Code {
    /// They come after the base's files, and before any mod's.
    definitions: Vec<Located>,
    /// Each is for the name that it takes its pixels from, and comes after every mod.
    requests: Vec<Located>,
}

impl Code {
    pub fn new(inputs: &Inputs, problems: &mut ProblemList) -> Self {
        let mut code = Self { definitions: Vec::new(), requests: Vec::new() };
        for (name, definition) in inputs.reservations.definitions() {
            match Located::new(name, definition.clone(), LayerId::BASE, None) {
                Ok(mut located) => {
                    inputs.catalog().renamer.rename_sources(&mut located.definition);
                    code.definitions.push(located);
                }
                Err(problem) => problems.push(problem.in_mod(BASE)),
            }
        }
        for (name, reservation) in &inputs.reservations.explicit {
            if let Reservation::Request(request) = reservation
                && request.is_for(name)
            {
                let (key, definition) = (name.clone(), request.definition.clone());
                let weight = Weight::of(&definition);
                code.requests.push(Located { key, definition, weight, layer: LayerId::BASE, place: None });
            }
        }
        code
    }
}

/// Every name, with its images and the definitions that apply to it.
pub(crate) fn table_of<'a>(
    inputs: &'a Inputs,
    code: &'a Code,
    meters: &mut Meters,
    problems: &mut ProblemList,
) -> Table<'a> {
    let (catalog, explicit) = (inputs.catalog(), &inputs.reservations.explicit);
    let (base, mods) =
        catalog.definitions.split_at(catalog.definitions.partition_point(|it| it.layer == LayerId::BASE));
    let mut ids = (0..).map(DefinitionId::new);
    let all = base.iter().chain(&code.definitions).chain(mods).zip(&mut ids);
    let (templates, exact): (Vec<_>, Vec<_>) =
        all.map(|(located, id)| Binding::new(located, id)).partition(|it| template::is_template(&it.located.key));
    let has_clips = templates.iter().chain(&exact).any(Binding::declares_clips)
        || catalog.images.values().flatten().any(|image| image.tag().is_some());

    let mut table = Table::of_images(catalog);
    let drawn = explicit.iter().filter(|(_, reservation)| reservation.has_pixels());
    table.add_rows(drawn.map(|(name, _)| (name.clone(), None)));
    table.add_rows(exact.into_iter().map(|binding| (binding.located.key.clone(), Some(binding))));
    for (name, reservation) in explicit {
        if let Some(row) = table.find(name) {
            table.rows[row].reservation = Some(reservation);
        }
    }

    // Those that make names go first, so that the others apply to the new names too.
    let (makers, blankets): (Vec<_>, Vec<_>) = templates.iter().partition(|it| it.definition().has_source());
    // Templates can both declare clips and match them, so clips are found for a first time before them.
    if has_clips && !templates.is_empty() {
        let declaring: Vec<_> = blankets.iter().copied().filter(|it| it.declares_clips()).collect();
        let unheard = &mut Remarks::new(inputs);
        templates::add(&mut table, &declaring, meters, unheard);
        clips::find(&mut table, meters, unheard);
        table.rows.iter_mut().for_each(|row| row.bindings.retain(|binding| !binding.is_template));
    }
    let mut remarks = Remarks::new(inputs);
    templates::add(&mut table, &makers, meters, &mut remarks);
    templates::add(&mut table, &blankets, meters, &mut remarks);
    table.rows.iter_mut().for_each(Row::settle);
    if has_clips {
        clips::find(&mut table, meters, &mut remarks);
    }
    problems.extend(remarks.finish());

    for (request, id) in code.requests.iter().zip(ids) {
        if let Some(row) = table.find(&request.key) {
            table.rows[row].request = Some(Binding::new(request, id).into());
        }
    }
    table
}

//! Sprites as they were before the later mods had loaded.

use super::draft::Draft;
use super::entry::Outcome;
use super::evaluate::Evaluator;
use super::names::table::RowId;
use super::view::View;
use crate::catalog::inner::CatalogInner;
use crate::common::layer_id::LayerId;
use crate::common::name::Name;

pub(super) struct Earlier {
    /// `id:name`
    pub name: Name,
    pub row: RowId,
    pub outcome: Outcome,
}

/// Each that is [asked for](crate::Reservations::include_after). The names must be planned.
pub(super) fn plan_earlier(evaluator: &mut Evaluator, draft: &mut Draft) -> Vec<Earlier> {
    let (known, mut sprites) = (evaluator.known, Vec::new());
    for (id, name) in &known.inputs.reservations.earlier {
        let Some((top, row)) = last_layer_of(id, known.table.catalog).zip(known.table.find(name)) else { continue };
        let gave_way = evaluator.gave_way.get(&row).map_or(&[][..], Vec::as_slice);
        let view = evaluator.views.id_of(View::up_to(top).hiding(gave_way));
        let outcome = evaluator.evaluate(row, view, LayerId::BASE, draft).outcome;
        if matches!(outcome, Outcome::Sprite(_)) {
            sprites.push(Earlier { name: format!("{id}:{name}").into(), row, outcome });
        }
    }
    sprites
}

/// A mod's own layer, or the last of the parts that lie right on it.
fn last_layer_of(id: &str, catalog: &CatalogInner) -> Option<LayerId> {
    let own = catalog.layer_called(id)?;
    let parts = catalog.layers().raw[own.index() + 1..].iter().take_while(|layer| layer.part_of == Some(own));
    Some(own + parts.count())
}

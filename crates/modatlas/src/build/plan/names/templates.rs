//! Templates, as they apply to each name.

use super::row::Use;
use super::table::Table;
use crate::build::plan::budget::{Budget, GLOB_COST, MENTION_COST, TRIAL_COST};
use crate::catalog::inner::CatalogInner;
use crate::common::name::{Name, split_layer};
use crate::common::problem::Problem;
use crate::format::definition::Reference;
use crate::format::definition::file::Located;
use crate::format::definition::template::{self, Matcher};

/// The templates' uses for each name that they make or match.
pub(crate) fn expand<'a>(
    table: &Table,
    templates: Vec<&'a Located>,
    catalog: &CatalogInner,
    budget: &mut Budget,
) -> Vec<(Name, Option<Use<'a>>)> {
    // All are paid for before any is made, so that a layer past the budget allocates nothing.
    let matched: Vec<_> = templates
        .into_iter()
        .filter_map(|located| Some((located, captures(table, located, catalog, budget).ok()?)))
        .collect();
    let mut uses = Vec::new();
    for (located, captures) in matched {
        budget.payer = located.layer;
        if budget.charge(0).is_err() {
            continue;
        }
        let has_holes = !references_with_holes(located).is_empty();
        uses.extend(captures.into_iter().map(|capture| {
            let filled = has_holes.then(|| {
                let mut definition = Box::new(located.definition.clone());
                definition.rewrite_references(&|text| template::fill(text, capture));
                definition
            });
            (template::fill(&located.key, capture).into(), Some(Use { located, filled }))
        }));
    }
    uses
}

/// All that `{name}` stands for. Fails when the budget is spent.
fn captures<'t>(
    table: &'t Table,
    located: &Located,
    catalog: &CatalogInner,
    budget: &mut Budget,
) -> Result<Vec<&'t str>, Box<Problem>> {
    let driver = template::driving_source(&located.key, &located.definition).unwrap_or(Reference::Source(&located.key));
    let is_pattern = matches!(driver, Reference::Pattern(_));
    budget.payer = located.layer;
    budget.charge(if is_pattern { GLOB_COST } else { 0 })?;
    let Some(matcher) = Matcher::new(driver) else { return Ok(Vec::new()) };
    let candidates = table.starting_with(matcher.prefix).map(|row| &table.rows[row]);
    budget.charge(candidates.len() as u64 * TRIAL_COST)?;
    if is_pattern {
        // The glob is tried on each of a name's endings.
        budget.charge(candidates.clone().map(|row| (row.name.len() as u64).pow(2)).sum())?;
    }
    let mut captures: Vec<_> =
        candidates.filter(|row| row.has_pixels()).filter_map(|row| matcher.capture(&row.name)).collect();
    captures.sort_unstable();
    captures.dedup();

    let with_holes = references_with_holes(located);
    let copied = if with_holes.is_empty() { 0 } else { format!("{:?}", located.definition).len() };
    let bytes = |capture: &&str| (copied + located.key.len() + capture.len() * (1 + with_holes.len())) as u64;
    budget.charge(captures.iter().map(|capture| MENTION_COST + 4 * bytes(capture)).sum())?;
    // It applies where all that it names exists: to the units that have a mask, say.
    let exists = |reference: &Reference, capture| {
        matches!(reference, Reference::Pattern(_)) || has(table, &template::fill(reference.text(), capture), catalog)
    };
    captures.retain(|capture| with_holes.iter().all(|reference| exists(reference, capture)));
    Ok(captures)
}

/// A layer that isn't loaded counts as having every name, so that it is reported.
fn has(table: &Table, reference: &str, catalog: &CatalogInner) -> bool {
    let (id, name) = split_layer(reference);
    let layer = id.and_then(|id| catalog.layer_called(id));
    table.find(name).is_some_and(|row| {
        layer.is_none_or(|layer| table.rows[row].images.iter().any(|image| image.file.layer() == layer))
    })
}

fn references_with_holes(located: &Located) -> Vec<Reference<'_>> {
    let mut references = located.definition.references();
    references.retain(|reference| template::is_template(reference.text()));
    references
}

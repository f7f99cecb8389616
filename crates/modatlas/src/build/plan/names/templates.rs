//! Templates, as they apply to each name.

use super::remarks::Remarks;
use super::row::Use;
use super::table::Table;
use crate::build::plan::budget::{Author, Budget, Spent, Supplier};
use crate::build::plan::cost::Cost;
use crate::build::plan::view::View;
use crate::common::layer_id::LayerId;
use crate::common::name::Name;
use crate::format::definition::Reference;
use crate::format::definition::file::Located;
use crate::format::definition::template::{self, Matcher};

/// The templates' uses for each name that they make or match.
pub(crate) fn expand<'a>(
    table: &Table,
    templates: Vec<&'a Located>,
    budget: &mut Budget,
    remarks: &mut Remarks,
) -> Vec<(Name, Option<Use<'a>>)> {
    // All are paid for before any is made, so that a layer past the budget allocates little.
    let matched: Vec<_> = templates
        .into_iter()
        .filter_map(|located| Some((located, captures(table, located, budget, remarks).ok()?)))
        .collect();
    let mut uses = Vec::new();
    for (located, captures) in matched {
        let has_holes = has_holes(located);
        for Capture { text, origin, payer } in captures {
            if budget.charge(payer, Cost::TRIAL).is_err() {
                continue;
            }
            let filled = has_holes.then(|| {
                let mut definition = Box::new(located.definition.clone());
                definition.rewrite_references(&|reference| template::fill(reference, text));
                definition
            });
            let name: Name = template::fill(&located.key, text).into();
            let used = Use::of_template(located, filled, &name, origin);
            uses.push((name, Some(used)));
        }
    }
    uses
}

/// What `{name}` stands for in one match.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Capture<'t> {
    text: &'t str,
    /// The layer without which there would be no such match.
    origin: LayerId,
    payer: LayerId,
}

fn captures<'t>(
    table: &'t Table,
    located: &Located,
    budget: &mut Budget,
    remarks: &mut Remarks,
) -> Result<Vec<Capture<'t>>, Spent> {
    let driver = template::driving_source(&located.key, &located.definition).unwrap_or(Reference::Source(&located.key));
    let (author, is_pattern) = (Author::of(located), matches!(driver, Reference::Pattern(_)));
    budget.charge(author.layer, if is_pattern { Cost::GLOB } else { Cost::TRIAL })?;
    let Some(matcher) = Matcher::new(driver) else { return Ok(Vec::new()) };
    let mut captures = Vec::new();
    for row in table.starting_with(matcher.prefix).map(|row| &table.rows[row]) {
        let payer = budget.payer(author, Supplier::ordinary(row.origin.unwrap_or(LayerId::BASE)));
        // A glob is tried on each of a name's endings.
        budget
            .charge(payer, Cost::TRIAL + Cost::reading(if is_pattern { (row.name.len() as u64).pow(2) } else { 0 }))?;
        // It reaches a clip through the sprite, if it matches that.
        let sprite = row.clip_of.as_ref().filter(|_| row.is_only_a_clip);
        if sprite.is_some_and(|sprite| is_pattern || matcher.capture(sprite).is_some()) {
            continue;
        }
        captures.extend(row.origin.zip(matcher.capture(&row.name)).map(|(origin, text)| Capture {
            text,
            origin,
            payer,
        }));
    }
    captures.sort_unstable();
    captures.dedup_by_key(|capture| capture.text);

    if captures.is_empty() {
        remarks.matches_nothing(located, driver.text());
    }

    let mut with_holes = located.definition.required_references();
    with_holes.retain(|reference| template::is_template(reference.text()));
    let holes = located.definition.all_references().iter().filter(|it| template::is_template(it.text())).count();
    let copied = located.key.len() as u64 + if holes == 0 { 0 } else { located.weight.bytes };
    let mut kept = Vec::new();
    for capture in captures {
        let bytes = copied + (capture.text.len() * (1 + holes)) as u64;
        budget.charge(capture.payer, Cost::NAME + Cost::copying(bytes) + Cost::MENTION.times(with_holes.len()))?;
        // It applies where all that it names exists: to the units that have a mask, say.
        let origin_of = |reference: &Reference| match reference {
            Reference::Pattern(_) => Some(capture.origin),
            _ => {
                let row = table.find_input(&template::fill(reference.text(), capture.text), &View::WHOLE)?;
                Some(table.rows[row].origin.unwrap_or(LayerId::BASE))
            }
        };
        match with_holes.iter().try_fold(capture.origin, |origin, it| Ok(origin.max(origin_of(it).ok_or(it)?))) {
            Ok(origin) => kept.push(Capture { origin, ..capture }),
            Err::<_, &Reference>(missing) => {
                let [name, missing] = [&located.key, missing.text()].map(|text| template::fill(text, capture.text));
                remarks.skips(located, &name, &missing);
            }
        }
    }
    Ok(kept)
}

fn has_holes(located: &Located) -> bool {
    located.definition.all_references().iter().any(|reference| template::is_template(reference.text()))
}

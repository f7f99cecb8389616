//! Templates, as they apply to each name.

use foldhash::HashSet;

use super::remarks::Remarks;
use super::row::Use;
use super::table::Table;
use crate::common::layer_id::LayerId;
use crate::common::name::Name;
use crate::format::definition::Reference;
use crate::format::definition::file::Located;
use crate::format::definition::template::{self, Matcher};
use crate::pipeline::plan::budget::{Author, Budget, Spent, Supplier};
use crate::pipeline::plan::cost::Cost;
use crate::pipeline::plan::view::View;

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
        for Capture { text, origin, payer, is_old } in captures {
            let fill = |template: &str| fill(template, text, is_old, table);
            if budget.charge(payer, Cost::TRIAL).is_err() {
                continue;
            }
            let filled = has_holes.then(|| {
                let mut definition = Box::new(located.definition.clone());
                definition.rewrite_references(&fill);
                definition
            });
            let name: Name = fill(&located.key).into();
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
    /// Whether it is from a name that the game has changed since.
    is_old: bool,
}

fn fill(template: &str, text: &str, is_old: bool, table: &Table) -> String {
    let filled = template::fill(template, text);
    if is_old { table.catalog.renamer.renamed_reference(&filled).unwrap_or(filled) } else { filled }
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
    // A mod's template was written for the names that its own images have.
    let mut by_old_name = HashSet::default();
    for (old, new) in table.catalog.old_names.get(&table.catalog.owner(author.layer)).into_iter().flatten() {
        budget.charge(
            author.layer,
            Cost::TRIAL + Cost::reading(if is_pattern { (old.len() as u64).pow(2) } else { 0 }),
        )?;
        if let Some((text, origin)) = matcher.capture(old).zip(table.find(new).and_then(|row| table.rows[row].origin)) {
            by_old_name.insert(new);
            captures.push(Capture { text, origin, payer: author.layer, is_old: true });
        }
    }
    for row in table.starting_with(matcher.prefix).map(|row| &table.rows[row]) {
        let payer = budget.payer(author, Supplier::ordinary(row.origin.unwrap_or(LayerId::BASE)));
        // A glob is tried on each of a name's endings.
        budget
            .charge(payer, Cost::TRIAL + Cost::reading(if is_pattern { (row.name.len() as u64).pow(2) } else { 0 }))?;
        // It reaches a clip through the sprite, if it matches that.
        let sprite = row.clip_of.as_ref().filter(|_| row.is_only_a_clip);
        if sprite.is_some_and(|sprite| is_pattern || matcher.capture(sprite).is_some())
            || by_old_name.contains(&row.name)
        {
            continue;
        }
        captures.extend(row.origin.zip(matcher.capture(&row.name)).map(|(origin, text)| Capture {
            text,
            origin,
            payer,
            is_old: false,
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
                let row =
                    table.find_input(&fill(reference.text(), capture.text, capture.is_old, table), &View::WHOLE)?;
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

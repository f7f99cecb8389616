//! Binding templates to the names that they make or match.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::row::{Binding, Row};
use super::table::Table;
use crate::common::layer_id::LayerId;
use crate::common::name::{Name, Speller};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::printable;
use crate::format::definition::Reference;
use crate::format::definition::file::Located;
use crate::format::definition::template::{self, Matcher};
use crate::pipeline::inputs::Inputs;
use crate::pipeline::plan::meter::{Cost, DefinitionId, Meters, Spent};
use crate::pipeline::plan::view::View;

pub(super) fn add<'a>(table: &mut Table<'a>, templates: &[&Binding<'a>], meters: &mut Meters, remarks: &mut Remarks) {
    if templates.is_empty() {
        return;
    }
    table.rows.iter_mut().for_each(Row::settle);
    // All are paid for before any is made, so that a mod past the limit allocates little.
    let matched: Vec<_> = templates.iter().map(|template| matches_of(template, table, meters, remarks)).collect();
    let mut bindings = Vec::new();
    for (template, matches) in templates.iter().zip(matched) {
        let Located { key, definition, .. } = template.located;
        let has_holes = definition.all_references().iter().any(|reference| template::is_template(reference.text()));
        for found in matches.into_iter().flatten() {
            let fill = |text: &str| found.fill(text, table);
            let filled = has_holes.then(|| {
                let mut filled = Box::new(definition.clone());
                filled.rewrite_references(&fill);
                filled
            });
            let name: Name = fill(key).into();
            if table.catalog.takes(template.layer(), &name) {
                bindings.push((name.clone(), Some(template.for_match(filled, &name, found.origin))));
            }
        }
    }
    table.add_rows(bindings);
}

/// What `{name}` stands for once.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Match<'t> {
    text: &'t str,
    /// The layer without which there would be no such match.
    origin: LayerId,
    /// Whether it is from a name that the game has changed since.
    is_old: bool,
}

impl Match<'_> {
    fn fill(&self, text: &str, table: &Table) -> String {
        let filled = template::fill(text, self.text);
        if self.is_old { table.catalog.renamer.renamed_reference(&filled).unwrap_or(filled) } else { filled }
    }
}

/// Those for which all that it names is there: the units that have a mask, say.
fn matches_of<'t>(
    template: &Binding,
    table: &'t Table,
    meters: &mut Meters,
    remarks: &mut Remarks,
) -> Result<Vec<Match<'t>>, Spent> {
    let Located { key, definition, weight, .. } = template.located;
    let driver = template::driving_source(key, definition).unwrap_or(Reference::Source(key));
    let all = matches_of_source(template, driver, table, meters)?;
    if all.is_empty() {
        let message = format!("the template `{key}` does nothing, since no name matches `{}`", driver.text());
        remarks.add(Problem::new(ProblemCode::TemplateUnused, message), template);
    }

    let has_hole = |reference: &Reference| template::is_template(reference.text());
    let holes = definition.all_references().into_iter().filter(has_hole).count();
    let copied = key.len() as u64 + if holes == 0 { 0 } else { weight.bytes };
    let mut inputs = definition.required_references();
    inputs.retain(|input| has_hole(input) && !matches!(input, Reference::Pattern(_)));
    let mut kept = Vec::new();
    'matches: for mut found in all {
        let bytes = copied + (found.text.len() * (1 + holes)) as u64;
        let cost = Cost::NAME + Cost::copying(bytes) + Cost::MENTION.times(inputs.len());
        meters.charge_names(template.author(), found.origin, cost)?;
        for input in &inputs {
            let Some(row) = table.find_input(&found.fill(input.text(), table), &View::WHOLE) else {
                let [name, missing] = [key, input.text()].map(|text| template::fill(text, found.text));
                remarks.skips(template, &name, &missing);
                continue 'matches;
            };
            found.origin = found.origin.max(table.rows[row].origin.unwrap_or(LayerId::BASE));
        }
        kept.push(found);
    }
    for (name, map) in definition.maps.iter().filter(|(_, map)| map.is_per_name && !kept.is_empty()) {
        meters.charge(template.author().layer, Cost::MENTION.times(kept.len()))?;
        let is_there = |from: String| {
            table.find_input(&from, &View::WHOLE).is_some() || table.starting_with(&format!("{from}/")).next().is_some()
        };
        if !kept.iter().any(|found| is_there(found.fill(&map.from, table))) {
            let message =
                format!("the template `{key}` gives no sprite the map `{name}`, since none has a `{}`", map.from);
            remarks.add(Problem::new(ProblemCode::TemplateSkipped, message).with_hint("check its `from`"), template);
        }
    }
    Ok(kept)
}

fn matches_of_source<'t>(
    template: &Binding,
    source: Reference,
    table: &'t Table,
    meters: &mut Meters,
) -> Result<Vec<Match<'t>>, Spent> {
    let (author, is_pattern) = (template.author(), matches!(source, Reference::Pattern(_)));
    meters.charge(author.layer, if is_pattern { Cost::GLOB } else { Cost::TRIAL })?;
    let Some(matcher) = Matcher::new(source) else { return Ok(Vec::new()) };
    // A glob is tried on each of a name's endings.
    let trial = |name: &str| Cost::TRIAL + Cost::reading(if is_pattern { (name.len() as u64).pow(2) } else { 0 });
    let (mut matches, mut by_old_name) = (Vec::new(), HashSet::default());
    // A mod's template was written for the names that its own images have.
    for (old, new) in table.catalog.old_names.get(&table.catalog.owner(author.layer)).into_iter().flatten() {
        meters.charge(author.layer, trial(old))?;
        if let Some((text, origin)) = matcher.capture(old).zip(table.row_called(new).and_then(|row| row.origin)) {
            by_old_name.insert(new);
            matches.push(Match { text, origin, is_old: true });
        }
    }
    for row in table.starting_with(matcher.prefix).map(|row| &table.rows[row]) {
        meters.charge_names(author, row.origin.unwrap_or(LayerId::BASE), trial(&row.name))?;
        let is_match = |sprite: &Row| sprite.origin.is_some() && matcher.capture(&sprite.name).is_some();
        let is_reached_through_sprite =
            row.is_only_a_clip() && (is_pattern || table.row_called(row.grouped_as()).is_some_and(is_match));
        if let Some((origin, text)) = row.origin.zip(matcher.capture(&row.name))
            && !is_reached_through_sprite
            && !by_old_name.contains(&row.name)
        {
            matches.push(Match { text, origin, is_old: false });
        }
    }
    matches.sort_unstable();
    matches.dedup_by_key(|found| found.text);
    Ok(matches)
}

/// What there is to say of definitions that do less than their authors may think.
pub(super) struct Remarks<'a> {
    inputs: &'a Inputs,
    pub speller: Speller,
    problems: Vec<Problem>,
    /// For each template, a note that names the first names which it skips, and how many there are.
    skips: BTreeMap<DefinitionId, (Problem, usize)>,
}

const MOST_NAMED: usize = 3;

impl<'a> Remarks<'a> {
    pub fn new(inputs: &'a Inputs) -> Self {
        Self { inputs, speller: Speller::new(), problems: Vec::new(), skips: BTreeMap::new() }
    }

    pub fn add(&mut self, problem: Problem, binding: &Binding) {
        self.problems.push(self.inputs.catalog().blame_definition(problem, binding.located));
    }

    /// A name that the game asks for gets a note of its own.
    pub fn skips(&mut self, template: &Binding, name: &str, missing: &str) {
        let what = || format!("`{name}` for want of `{missing}`");
        let note = || {
            let message = format!("the template `{}` skips {}", template.located.key, what());
            let note = Problem::new(ProblemCode::TemplateSkipped, message).for_sprite(name);
            self.inputs.catalog().blame_definition(note, template.located)
        };
        if self.inputs.reservations.explicit.contains_key(name) {
            return self.problems.push(note());
        }
        let (note, count) = self.skips.entry(template.id).or_insert_with(|| (note(), 0));
        *count += 1;
        if *count > 1 {
            note.other_sprites.push(name.to_owned());
        }
        if (2..=MOST_NAMED).contains(count) {
            note.message += &printable(&format!(", {}", what()));
        }
    }

    pub fn finish(self) -> impl Iterator<Item = Problem> {
        self.problems.into_iter().chain(self.skips.into_values().map(|(mut note, count)| {
            if count > MOST_NAMED {
                note.message += &format!(", and {} more", count - MOST_NAMED);
            }
            note
        }))
    }
}

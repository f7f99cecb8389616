//! Where one mod's definition undoes what another has given the same name.

use std::collections::BTreeMap;

use super::link::{Folded, Link};
use super::names::row::{Role, Row};
use crate::catalog::lint::conflicts::{Claim, Conflict, Conflicts};
use crate::common::layer_id::LayerId;
use crate::common::step_status::StepStatus;
use crate::format::definition::Definition;
use crate::format::definition::lineage::Lineage;

/// What a sprite has only one of. Edits add up, and so are none.
struct Property {
    label: &'static str,
    kind: Kind,
    is_set: fn(&Definition) -> bool,
    is_same: fn(&Definition, &Definition) -> bool,
}

#[derive(PartialEq)]
enum Kind {
    Plain,
    /// It outlasts a fresh start.
    Lasting,
    /// Where a layer has an image, it only describes that image.
    OfTheImage,
}

macro_rules! property {
    ($label:literal, $kind:ident, $($field:ident),+) => {
        Property {
            label: $label,
            kind: Kind::$kind,
            is_set: |definition| $(definition.$field.is_some())||+,
            is_same: |one, other| $(one.$field == other.$field)&&+,
        }
    };
}

const DATA: Property = property!("`data`", Lasting, data);

const PROPERTIES: [Property; 12] = [
    property!("`events`", Lasting, events),
    property!("`facings`", Lasting, facings),
    property!("timing", Plain, fps, duration_ms, durations_ms),
    property!("`play`", Plain, play),
    property!("anchor", Plain, anchor, anchor_px),
    property!("`size`", Plain, size),
    property!("`nine_slice`", Plain, nine_slice),
    property!("`team`", Plain, team),
    property!("`trim`", Plain, trim),
    property!("`pack`", Plain, pack),
    property!("cut", OfTheImage, grid, strip),
    property!("`scale`", OfTheImage, scale),
];

impl Property {
    fn is_set_by(&self, link: &Link) -> bool {
        let is_about_own_pixels = link.unit.is_some() || link.lineage.is_foreign();
        let counts = link.role != Role::Inherited || self.kind != Kind::Lasting;
        (self.is_set)(link.definition) && counts && !(self.kind == Kind::OfTheImage && is_about_own_pixels)
    }

    fn holds_from(&self, link: &Link) -> bool {
        link.is_applied() || link.is_blanket() || self.kind == Kind::Lasting
    }
}

/// Adds those of one name. Two images are compared by the catalog.
pub(super) fn add_conflicts<'a>(row: &'a Row<'a>, folded: &Folded<'a>, conflicts: &mut Conflicts<'a>) {
    let setters: Vec<_> =
        folded.links.iter().filter(|it| it.layer().is_mod() && it.status != StepStatus::Failed).collect();
    let Some(sprite) = folded.outcome.sprite().filter(|_| !setters.is_empty()) else { return };
    add_sources(row, folded, &setters, conflicts);
    add_lost_edits(row, folded, &setters, conflicts);
    add_lost_pastes(row, folded, &setters, conflicts);

    let those_of =
        |property: &Property| setters.iter().copied().filter(|it| property.is_set_by(it)).collect::<Vec<_>>();
    for property in &PROPERTIES {
        let setters = those_of(property);
        if setters.last().is_some_and(|last| property.holds_from(last)) {
            add_property(row, property.label, setters, property.is_same, conflicts);
        }
    }

    // Data that the game can't read has given way, with an error of its own.
    let (mut of_data, chosen) = (those_of(&DATA), sprite.properties.data.as_ref().map(|data| data.text()));
    let is_patched = || setters.iter().any(|it| it.definition.patch.is_some());
    let winner = of_data.iter().rposition(|it| it.definition.data.as_deref() == chosen);
    let winner = winner.or(of_data.len().checked_sub(1).filter(|_| is_patched()));
    of_data.truncate(winner.map_or(0, |winner| winner + 1));
    add_property(row, DATA.label, of_data, DATA.is_same, conflicts);

    add_entries(row, "`points`", &setters, |definition| &definition.points, conflicts);
    add_entries(row, "`maps`", &setters, |definition| &definition.maps, conflicts);
}

/// Of a field whose entries are each set by themselves.
fn add_entries<'a, T: PartialEq>(
    row: &'a Row<'a>,
    label: &'static str,
    setters: &[&Link<'a>],
    field: fn(&Definition) -> &BTreeMap<String, T>,
    conflicts: &mut Conflicts<'a>,
) {
    let mut by_key: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for setter in setters {
        field(setter.definition).keys().for_each(|key| by_key.entry(key).or_default().push(*setter));
    }
    for (key, setters) in by_key {
        add_property(row, label, setters, |one, other| field(one).get(key) == field(other).get(key), conflicts);
    }
}

/// The last of the `setters` wins.
fn add_property<'a>(
    row: &'a Row<'a>,
    label: &'static str,
    setters: Vec<&Link<'a>>,
    is_same: impl Fn(&Definition, &Definition) -> bool,
    conflicts: &mut Conflicts<'a>,
) {
    let by_layer = setters.chunk_by(|one, other| one.layer() == other.layer());
    let links: Vec<_> = by_layer.map(|own| own[own.len() - 1]).collect();
    for pair in links.windows(2).filter(|pair| !is_same(pair[0].definition, pair[1].definition)) {
        let [lower, upper, winner] = [pair[0], pair[1], links[links.len() - 1]].map(Link::layer);
        let conflict = Conflict { lower, upper, winner, property: Some(label) };
        conflicts.add(conflict, &row.name, Claim::Definition(pair[1].binding.located));
    }
}

/// A fresh start drops the edits below it.
fn add_lost_edits<'a>(row: &'a Row<'a>, folded: &Folded<'a>, setters: &[&Link<'a>], conflicts: &mut Conflicts<'a>) {
    let is_start = |link: &&Link| link.lineage != Lineage::SoFar && link.role == Role::Own;
    let Some(start) = folded.applied().rfind(is_start) else { return };
    for lost in setters.iter().filter(|it| it.status == StepStatus::Replaced && it.place < start.place) {
        if lost.lineage == Lineage::SoFar && !lost.is_template() && !lost.definition.edits.is_empty() {
            let [lower, upper] = [*lost, start].map(Link::layer);
            let conflict = Conflict { lower, upper, winner: upper, property: Some("`edits`") };
            conflicts.add(conflict, &row.name, Claim::Definition(start.binding.located));
        }
    }
}

/// To another paste, or to a start from other sprites.
fn add_lost_pastes<'a>(row: &'a Row<'a>, folded: &Folded<'a>, setters: &[&Link<'a>], conflicts: &mut Conflicts<'a>) {
    let foreign = folded.applied().rfind(|link| link.lineage.is_foreign()).filter(|_| folded.is_foreign);
    for link in setters.iter().filter(|link| !link.definition.paste.is_empty()) {
        let dropped = foreign.filter(|start| start.place > link.place).map(|start| (link.layer(), start));
        if let Some((lower, upper)) = dropped.or(link.pasted_over.map(|lower| (lower, *link))) {
            let conflict =
                Conflict { lower, upper: upper.layer(), winner: upper.layer(), property: Some("same pixels") };
            conflicts.add(conflict, &row.name, Claim::Definition(upper.binding.located));
        }
    }
}

/// A definition that takes its pixels from other sprites competes with images, and with others like it.
fn add_sources<'a>(row: &'a Row<'a>, folded: &Folded, setters: &[&Link<'a>], conflicts: &mut Conflicts<'a>) {
    let Some(winner) = folded.painter() else { return };
    let images = folded.images.iter().filter(|image| image.is_readable);
    let mut claims: BTreeMap<LayerId, (Claim, Option<&Definition>)> =
        images.map(|image| (image.file.layer(), (Claim::Image(image.file), None))).collect();
    for link in setters.iter().filter(|it| it.lineage.is_foreign()) {
        claims.insert(link.layer(), (Claim::Definition(link.binding.located), Some(link.definition)));
    }
    for ((&lower, (_, below)), (&upper, (claim, above))) in claims.iter().zip(claims.iter().skip(1)) {
        if below != above {
            conflicts.add(Conflict { lower, upper, winner, property: None }, &row.name, *claim);
        }
    }
}

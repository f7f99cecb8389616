//! Where one mod's definition undoes what another has given the same name.

use std::collections::BTreeMap;

use super::entry::Outcome;
use super::names::row::{Row, Use};
use super::overrides::link::{Combined, Link, StepStatus};
use crate::catalog::lint::conflicts::{Claim, Conflict, Conflicts};
use crate::common::layer_id::LayerId;
use crate::format::definition::Definition;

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

/// A mod's definition that has not failed.
#[derive(Clone, Copy)]
struct Setter<'c, 'a> {
    link: &'c Link,
    used: &'a Use<'a>,
}

impl Setter<'_, '_> {
    fn sets(&self, property: &Property) -> bool {
        let is_about_own_pixels = self.link.unit.is_some() || self.used.lineage.is_foreign();
        (property.is_set)(self.used.definition()) && !(property.kind == Kind::OfTheImage && is_about_own_pixels)
    }

    fn holds(&self, property: &Property) -> bool {
        self.link.status == StepStatus::Applied || self.used.is_blanket() || property.kind == Kind::Lasting
    }
}

/// Adds those of one name. Two images are compared by the catalog.
pub(super) fn add_conflicts<'a>(row: &'a Row<'a>, combined: &Combined, conflicts: &mut Conflicts<'a>) {
    let Outcome::Sprite(sprite) = &combined.outcome else { return };
    let all = combined.chain.iter().map(|link| Setter { link, used: &row.definitions[link.place] });
    let setters: Vec<_> = all.filter(|it| it.used.layer().is_mod() && it.link.status != StepStatus::Failed).collect();
    if setters.is_empty() {
        return;
    }
    add_sources(row, combined, &setters, conflicts);

    let those_of = |property| setters.iter().copied().filter(|it| it.sets(property)).collect::<Vec<_>>();
    for property in &PROPERTIES {
        let setters = those_of(property);
        if setters.last().is_some_and(|last| last.holds(property)) {
            add_property(row, property.label, setters, property.is_same, conflicts);
        }
    }

    // Data that the game can't read has given way, with an error of its own.
    let (mut of_data, chosen) = (those_of(&DATA), sprite.properties.data.as_ref().map(|data| data.text()));
    let winner = of_data.iter().rposition(|it| it.used.definition().data.as_deref() == chosen);
    of_data.truncate(winner.map_or(0, |winner| winner + 1));
    add_property(row, DATA.label, of_data, DATA.is_same, conflicts);

    let mut of_points: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for setter in &setters {
        for point in setter.used.definition().points.keys() {
            of_points.entry(point).or_default().push(*setter);
        }
    }
    for (point, setters) in of_points {
        add_property(
            row,
            "`points`",
            setters,
            |one, other| one.points.get(point) == other.points.get(point),
            conflicts,
        );
    }
}

/// The last of the `setters` wins.
fn add_property<'a>(
    row: &'a Row<'a>,
    label: &'static str,
    setters: Vec<Setter<'_, 'a>>,
    is_same: impl Fn(&Definition, &Definition) -> bool,
    conflicts: &mut Conflicts<'a>,
) {
    let by_layer = setters.chunk_by(|one, other| one.used.layer() == other.used.layer());
    let uses: Vec<_> = by_layer.map(|own| own[own.len() - 1].used).collect();
    for pair in uses.windows(2).filter(|pair| !is_same(pair[0].definition(), pair[1].definition())) {
        let [lower, upper, winner] = [pair[0], pair[1], uses[uses.len() - 1]].map(Use::layer);
        let conflict = Conflict { lower, upper, winner, property: Some(label) };
        conflicts.add(conflict, &row.name, Claim::Definition(pair[1].located));
    }
}

/// A definition that takes its pixels from other sprites competes with images, and with others like it.
fn add_sources<'a>(row: &'a Row<'a>, combined: &Combined, setters: &[Setter<'_, 'a>], conflicts: &mut Conflicts<'a>) {
    let Some(winner) = combined.painter(&row.definitions) else { return };
    let images = combined.images.iter().filter(|image| image.is_readable);
    let mut claims: BTreeMap<LayerId, (Claim, Option<&Definition>)> =
        images.map(|image| (image.file.layer(), (Claim::Image(image.file), None))).collect();
    for Setter { used, .. } in setters.iter().filter(|it| it.used.lineage.is_foreign()) {
        claims.insert(used.layer(), (Claim::Definition(used.located), Some(used.definition())));
    }
    for ((&lower, (_, below)), (&upper, (claim, above))) in claims.iter().zip(claims.iter().skip(1)) {
        if below != above {
            conflicts.add(Conflict { lower, upper, winner, property: None }, &row.name, *claim);
        }
    }
}

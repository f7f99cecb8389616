//! A name for each clip, with what its sprite's definitions mean for it.
//!
//! | the sprite `tank` has | so `tank/move` is |
//! |---|---|
//! | `clips: {"move": (start: 8)}` | `(from: "tank", start: 8)` |
//! | `clips: {"move": (from: "art")}` | `(from: "art")` |
//! | an Aseprite tag `move` | the image that the sheet gave it |
//! | `(from: "jeep", edits: [FlipX])`, and there is `jeep/move` | `(from: "jeep/move", edits: [FlipX])` |
//!
//! From there on a clip is replaced, edited and mended like any other name.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use super::remarks::Remarks;
use super::row::{Role, Row, Use};
use super::table::{RowId, Table};
use crate::catalog::inner::Image;
use crate::common::layer_id::LayerId;
use crate::common::name::Name;
use crate::format::definition::weight::Weight;
use crate::format::definition::{Definition, Reference, template};
use crate::pipeline::plan::budget::{Budget, Spent, Supplier};
use crate::pipeline::plan::cost::Cost;
use crate::pipeline::plan::view::View;

/// Finds all clips afresh.
pub(super) fn add(table: &mut Table, budget: &mut Budget, remarks: &mut Remarks) {
    for row in &mut table.rows {
        row.definitions.retain(|used| used.role == Role::Plain);
        row.definitions.iter_mut().for_each(|used| used.fallback = None);
        (row.clip_of, row.is_only_a_clip, row.has_clips) = (None, false, false);
        row.sort_definitions();
        row.find_origin();
    }
    let mut finder = Finder { table, budget, clips: BTreeMap::new(), stand_ins: Vec::new() };
    for row in table.rows.indices() {
        finder.add_tags(row);
        finder.add_declared(row, remarks);
    }
    finder.add_derived();

    let Finder { clips, stand_ins, .. } = finder;
    stand_ins
        .into_iter()
        .for_each(|(row, place, meaning)| table.rows[row].definitions[place].fallback = Some(meaning.into()));
    let (mut uses, mut marks) = (Vec::new(), Vec::new());
    for (name, clip) in clips {
        uses.extend(clip.uses.into_iter().map(|used| (name.clone(), Some(used))));
        marks.push((name, clip.sprite, clip.is_only_a_clip));
    }
    table.add_rows(uses);
    for (name, sprite, is_only_a_clip) in marks {
        if let Some((clip, owner)) = table.find(&name).zip(table.find(&sprite)) {
            (table.rows[clip].clip_of, table.rows[clip].is_only_a_clip) = (Some(sprite), is_only_a_clip);
            table.rows[owner].has_clips = true;
        }
    }
    table.rows.iter_mut().for_each(Row::find_origin);
}

struct Clip<'a> {
    sprite: Name,
    /// The layer without which it would be no clip.
    origin: LayerId,
    is_only_a_clip: bool,
    uses: Vec<Use<'a>>,
}

struct Finder<'t, 'a> {
    table: &'t Table<'a>,
    budget: &'t mut Budget,
    /// By full name.
    clips: BTreeMap<Name, Clip<'a>>,
    /// The definitions that have only clips, by row and place, each with the pixels that it is given.
    stand_ins: Vec<(RowId, usize, Definition)>,
}

impl<'t, 'a> Finder<'t, 'a> {
    fn row(&self, name: &str) -> Option<&'t Row<'a>> {
        self.table.find(name).map(|row| &self.table.rows[row])
    }

    fn clip(&mut self, name: &Name, sprite: &Name, origin: LayerId) -> &mut Clip<'a> {
        let own = self.row(name);
        let is_own_sprite = |row: &Row| row.origin.is_some_and(|own| own < origin) || is_tag(row);
        let new = || Clip {
            sprite: sprite.clone(),
            origin,
            is_only_a_clip: !own.is_some_and(is_own_sprite),
            uses: Vec::new(),
        };
        self.clips.entry(name.clone()).or_insert_with(new)
    }

    fn pay(&mut self, used: &Use, origin: LayerId, name: &str, bytes: u64) -> Result<(), Spent> {
        let payer = self.budget.payer(used.author(), Supplier::ordinary(origin.max(used.origin)));
        self.budget.charge(payer, Cost::CLIP + Cost::copying(2 * (bytes + name.len() as u64)))
    }

    fn add_tags(&mut self, row: RowId) {
        let Row { name, images, .. } = &self.table.rows[row];
        let sprite_of =
            |image: &Image| Some((self.row(name.strip_suffix(image.tag()?)?.strip_suffix('/')?)?, image.file.layer()));
        if let Some((sprite, layer)) = images.iter().find_map(sprite_of) {
            self.clip(name, &sprite.name, layer);
        }
    }

    fn add_declared(&mut self, id: RowId, remarks: &mut Remarks) {
        let row = &self.table.rows[id];
        for (place, used) in row.definitions.iter().enumerate().filter(|(_, used)| !used.definition().clips.is_empty())
        {
            // A template for sprites may match their tags too.
            if used.is_template && self.clips.get(&row.name).is_some_and(|clip| clip.is_only_a_clip || is_tag(row)) {
                continue;
            }
            let lacks_pixels = row.origin.is_none_or(|origin| origin.is_mod() && origin != used.layer());
            if lacks_pixels && !used.is_template {
                self.stand_ins.extend(self.stand_in(row, used).map(|meaning| (id, place, meaning)));
            }
            for ((key, clip), written) in used.definition().clips.iter().zip(used.located.definition.clips.values()) {
                let name: Name = format!("{}/{key}", row.name).into();
                if self.pay(used, used.origin, &name, Weight::of(clip).bytes).is_err() {
                    return;
                }
                match self.missing_input(clip, written, &name, &row.name, used) {
                    Some(_) if clip.is_optional() => {}
                    Some(missing) => remarks.skips(used.located, &name, missing),
                    None => {
                        let (meaning, fallback) = self.meaning(clip, &name, row, used);
                        let mut declared = used.for_clip(meaning, &name, Some(written), used.origin);
                        declared.fallback = fallback.map(Box::new);
                        self.clip(&name, &row.name, used.origin).uses.push(declared);
                    }
                }
            }
        }
    }

    /// An input for want of which the clip is left out. Any other that is missing is an error of the clip.
    fn missing_input<'d>(
        &self,
        clip: &'d Definition,
        written: &Definition,
        own_name: &'d str,
        sprite: &str,
        used: &Use,
    ) -> Option<&'d str> {
        let is_there = |name: &str| {
            let is_sibling = name
                .strip_prefix(sprite)
                .and_then(|rest| rest.strip_prefix('/'))
                .is_some_and(|key| used.definition().clips.contains_key(key));
            is_sibling && name != own_name
                || self.table.find_input(name, &View::WHOLE).is_some_and(|row| self.table.rows[row].origin.is_some())
        };
        if clip.is_optional() && !clip.has_source() && clip.start.is_none() && clip.frames.is_none() {
            return (!is_there(own_name) && !self.clips.contains_key(own_name)).then_some(own_name);
        }
        let pairs = clip.required_references().into_iter().zip(written.required_references());
        let mut counted = pairs.filter(|(_, written)| clip.is_optional() || template::is_template(written.text()));
        counted.find_map(|(reference, _)| match reference {
            Reference::Source(name) | Reference::Mask(name) => (!is_there(name)).then_some(name),
            Reference::Pattern(_) | Reference::Itself => None,
        })
    }

    /// Whether `layer` has a loose image of this name.
    fn ships(&self, name: &str, layer: LayerId) -> bool {
        let image = |row: &'t Row| {
            row.images.binary_search_by_key(&layer, |image| image.file.layer()).ok().map(|at| &row.images[at])
        };
        self.row(name).and_then(image).is_some_and(|image| image.tag().is_none())
    }

    /// With its [fallback](Use::fallback).
    fn meaning(&self, clip: &Definition, name: &str, sprite: &Row, used: &Use) -> (Definition, Option<Definition>) {
        if clip.has_source() || clip.has_cut() || self.ships(name, used.layer()) {
            return (clip.clone(), None);
        }
        let is_below = self.clips.get(name).is_some_and(|clip| clip.origin <= used.origin)
            || self.row(name).is_some_and(|row| {
                row.images.iter().any(|image| image.tag().is_some() && image.file.layer() <= used.layer())
            });
        let start = clip.start.or((!clip.has_choice()).then_some(0));
        let slice = Definition { from: Some(sprite.name.to_string()), start, ..clip.clone() };
        let prefix = format!("{}/", sprite.name);
        let mut siblings = self.clips.range::<str, _>((Bound::Included(&*prefix), Bound::Unbounded)).take(1);
        let is_on_others_sheet = used.layer().is_mod()
            && !self.ships(&sprite.name, used.layer())
            && !used.is_template
            && siblings.any(|(name, clip)| name.starts_with(&prefix) && !clip.origin.is_mod());
        match (is_below, clip.start.is_some() || clip.frames.is_some()) {
            // One that doesn't say where it starts builds on the clip below, as any definition does.
            (true, false) => (clip.clone(), Some(slice)),
            // With no clip to build on, its name is most likely a slip, which then shows as an unknown source.
            (false, false) if is_on_others_sheet && clip.length.is_none() => (clip.clone(), None),
            _ => (slice, None),
        }
    }

    /// A sprite that has nothing but clips with art of their own shows the art of `idle`, or else of the first.
    fn stand_in(&self, sprite: &Row, used: &Use) -> Option<Definition> {
        let definition = used.definition();
        let art = |(key, clip): (&String, &Definition)| {
            let name = format!("{}/{key}", sprite.name);
            let is_kin = |it: &Reference| {
                it.text().strip_prefix(&*sprite.name).is_some_and(|rest| {
                    rest.is_empty() || rest.strip_prefix('/').is_some_and(|key| definition.clips.contains_key(key))
                })
            };
            let is_apart = (clip.from.is_some() || clip.sequence.is_some() || clip.pattern.is_some())
                && !clip.references().iter().any(is_kin);
            let own = (!clip.has_source() && self.ships(&name, used.layer()))
                .then(|| format!("{}:{name}", self.table.catalog.layers()[used.layer()].id));
            let cut = if clip.has_cut() { clip } else { definition };
            (!clip.is_optional() && is_apart || own.is_some()).then(|| Definition {
                from: own.or(clip.from.clone()),
                sequence: clip.sequence.clone(),
                pattern: clip.pattern.clone(),
                grid: cut.grid,
                strip: cut.strip,
                ..definition.clone()
            })
        };
        definition.clips.get_key_value("idle").into_iter().chain(&definition.clips).find_map(art)
    }

    fn add_derived(&mut self) {
        let mut makers: BTreeMap<&str, Vec<(RowId, usize)>> = BTreeMap::new();
        for (id, row) in self.table.rows.iter_enumerated() {
            for (place, used) in row.definitions.iter().enumerate().filter(|(_, used)| used.lineage.is_foreign()) {
                for source in whole_sources(used.definition()) {
                    makers.entry(source).or_default().push((id, place));
                }
            }
        }
        let mut waiting: Vec<_> = self.clips.keys().cloned().collect();
        let mut found = BTreeMap::new();
        while let Some(source) = waiting.pop() {
            let Clip { sprite, origin, .. } = &self.clips[&source];
            let (key, origin) = (&source[sprite.len()..], *origin);
            for &(row, place) in makers.get(&**sprite).into_iter().flatten() {
                let (sprite, used) = (&self.table.rows[row].name, &self.table.rows[row].definitions[place]);
                let name: Name = format!("{sprite}{key}").into();
                if self.pay(used, origin, &name, used.bytes).is_err() {
                    return;
                }
                waiting.extend((!self.clips.contains_key(&name)).then(|| name.clone()));
                // A name that has pixels of its own by then keeps them. Its layer's definitions come afterwards anyway.
                let own = self.row(&name).filter(|row| row.origin.is_some_and(|own| own <= used.origin.max(origin)));
                let is_taken = own.is_some_and(|row| {
                    !row.images.is_empty() || row.reservation.is_some() || row.origin < Some(used.layer())
                });
                let is_new = !self.clips.contains_key(&name);
                self.clip(&name, sprite, origin.max(used.origin)).is_only_a_clip &= !(is_new && own.is_some());
                if !is_taken {
                    let lowest = found.entry((row, place, name)).or_insert(origin);
                    *lowest = origin.min(*lowest);
                }
            }
        }
        let mut to_sort = BTreeSet::new();
        for ((row, place, name), origin) in found {
            let (sprite, used) = (&self.table.rows[row].name, &self.table.rows[row].definitions[place]);
            let derived = used.for_clip(self.derived(used.definition(), &name[sprite.len()..]), &name, None, origin);
            self.clip(&name, sprite, origin).uses.push(derived);
            to_sort.insert(name);
        }
        // In one layer, what a sprite declares comes after what it gets from its source.
        for (_, clip) in self.clips.iter_mut().filter(|(name, _)| to_sort.contains(*name)) {
            clip.uses.sort_by_key(|used| used.role != Role::Derived);
        }
    }

    /// `definition` for one clip, whose name ends in `key`, without what only fits the whole sprite.
    fn derived(&self, definition: &Definition, key: &str) -> Definition {
        let mut derived = definition.clone();
        if !is_whole(definition) {
            return derived;
        }
        let clip = definition.from.as_ref().map(|from| format!("{from}{key}"));
        derived.from = clip.filter(|clip| self.clips.contains_key(&**clip)).or(derived.from);
        derived.layers.iter_mut().flatten().for_each(|part| *part = self.derived(part, key));
        derived.points.retain(|_, point| point.frames.is_empty() && point.facings.is_empty());
        Definition { clips: BTreeMap::new(), facings: None, durations_ms: None, events: None, data: None, ..derived }
    }
}

fn is_tag(row: &Row) -> bool {
    row.images.iter().any(|image| image.tag().is_some())
}

/// Whether it keeps all its source's frames as they are.
fn is_whole(definition: &Definition) -> bool {
    !definition.has_cut() && !definition.has_choice()
}

/// The sprites whose clips it has too.
fn whole_sources(definition: &Definition) -> Vec<&str> {
    let of_parts = definition.layers.iter().flatten().flat_map(whole_sources);
    definition.from.as_deref().into_iter().chain(of_parts).filter(|_| is_whole(definition)).collect()
}

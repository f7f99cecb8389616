//! Finding each sprite's clips: its Aseprite tags, those that it declares, and those of the sprites that it is made from.
//!
//! A sprite's row holds them. `tank/move` gets a row too, so that it can be looked up, and for the images and
//! definitions that layers have under that name.

use std::collections::BTreeMap;

use super::row::{Binding, Clip, ClipDefinition, ClipOf, Role, Row};
use super::table::{RowId, Table};
use super::templates::Remarks;
use crate::catalog::inner::CatalogInner;
use crate::catalog::inner::Image;
use crate::common::layer_id::LayerId;
use crate::common::name::Name;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::definition::{Definition, Reference, template};
use crate::pipeline::plan::meter::{Cost, Meters, Spent};
use crate::pipeline::plan::view::View;

/// Finds all clips afresh.
pub(super) fn find(table: &mut Table, meters: &mut Meters, remarks: &mut Remarks) {
    for row in &mut table.rows {
        row.bindings.iter_mut().for_each(|binding| binding.stand_in = None);
        (row.clips, row.clip_of) = (BTreeMap::new(), None);
        row.settle();
    }
    let mut finder = Finder { table, meters, clips: BTreeMap::new(), stand_ins: Vec::new() };
    for row in table.rows.indices() {
        finder.add_tag(row);
        // A mod that runs out is left out, with all its clips.
        finder.add_declared(row, remarks).ok();
    }
    finder.add_inherited().ok();

    let Finder { clips, stand_ins, .. } = finder;
    for (row, place, key) in stand_ins {
        table.rows[row].bindings[place].stand_in = Some(key);
    }
    table.add_rows(clips.keys().map(|name| (name.clone(), None)));
    for (name, (clip_of, mut clip)) in clips {
        let (Some(row), Some(sprite)) = (table.find(&name), table.find(&clip_of.sprite)) else { continue };
        let key = name[clip_of.sprite.len() + 1..].into();
        settle(&mut clip, &table.rows[row], &table.rows[sprite]);
        table.rows[sprite].clips.insert(key, clip);
        table.rows[row].clip_of = Some(clip_of);
    }
    table.rows.iter_mut().for_each(Row::settle);
    table.rows.iter().for_each(|sprite| warn_of_slips(sprite, table.catalog, remarks));
}

/// Puts a clip's definitions in order. One that would build on the clip below, where there is none, starts at frame 0.
fn settle(clip: &mut Clip, row: &Row, sprite: &Row) {
    let layer = |said: &ClipDefinition| sprite.bindings[said.place].layer();
    clip.sort_by_key(|said| (layer(said), said.role != Role::Inherited, said.place));
    let first_tag = row.images.iter().find(|image| image.tag().is_some()).map(|image| image.file.layer());
    let mut lowest: Option<LayerId> = None;
    for said in clip {
        let has_clip_below =
            lowest.is_some_and(|lowest| lowest <= said.origin) || first_tag.is_some_and(|tag| tag <= layer(said));
        if said.role == Role::Change && !has_clip_below {
            said.role = Role::Slice;
        }
        lowest = lowest.into_iter().chain((!said.is_spare).then_some(said.origin)).min();
    }
}

/// Warns of a mod's new clip that says nothing of its frames, and is spelt nearly like one of the base's or of a mod
/// that it requires.
fn warn_of_slips(sprite: &Row, catalog: &CatalogInner, remarks: &mut Remarks) {
    for (key, clip) in &sprite.clips {
        let Some(first) = clip.first().filter(|first| first.role == Role::Slice) else { continue };
        let binding = &sprite.bindings[first.place];
        let says_nothing = !binding.definition().clips[&**key].has_choice();
        let is_known =
            |first: &ClipDefinition| !first.origin.is_mod() || catalog.requires(binding.layer(), first.origin);
        // The speller charges for each candidate, and passes over the key itself.
        let known =
            sprite.clips.iter().map(|(other, clip)| if clip.first().is_some_and(is_known) { other } else { key });
        if says_nothing
            && binding.layer().is_mod()
            && !binding.is_template
            && sprite.image_of(binding.layer()).is_none()
            && let Some(meant) = remarks.speller.suggest(key, known.map(|key| &**key))
        {
            let message = format!("there is no clip `{key}` to change, so this makes a new one of frame 0");
            let [name, meant] = [key, meant].map(|key| format!("{}/{key}", sprite.name));
            let warning = Problem::new(ProblemCode::ValueDoubtful, message).for_sprite(&name);
            remarks.add(warning.suggesting(Some(&meant)), binding);
        }
    }
}

struct Finder<'t, 'a> {
    table: &'t Table<'a>,
    meters: &'t mut Meters,
    /// By full name.
    clips: BTreeMap<Name, (ClipOf, Clip)>,
    /// By row and place.
    stand_ins: Vec<(RowId, usize, Name)>,
}

impl Finder<'_, '_> {
    fn clip(&mut self, name: &Name, sprite: &Row, origin: LayerId, is_own_sprite: bool) -> &mut Clip {
        let is_own_sprite = is_own_sprite || self.table.row_called(name).is_some_and(is_tag);
        let new = || (ClipOf { sprite: sprite.name.clone(), origin, is_own_sprite }, Vec::new());
        &mut self.clips.entry(name.clone()).or_insert_with(new).1
    }

    fn name_of(&mut self, sprite: &Row, key: &str, binding: &Binding, origin: LayerId) -> Result<Name, Spent> {
        let cost = Cost::CLIP + Cost::copying(2 * (sprite.name.len() + key.len()) as u64);
        self.meters.charge_names(binding.author(), origin, cost)?;
        Ok(format!("{}/{key}", sprite.name).into())
    }

    fn add_tag(&mut self, row: RowId) {
        let (table, Row { name, images, .. }) = (self.table, &self.table.rows[row]);
        let sprite_of = |image: &Image| table.row_called(name.strip_suffix(image.tag()?)?.strip_suffix('/')?);
        if let Some((sprite, image)) = images.iter().find_map(|image| Some((sprite_of(image)?, image))) {
            self.clip(name, sprite, image.file.layer(), true);
        }
    }

    fn add_declared(&mut self, id: RowId, remarks: &mut Remarks) -> Result<(), Spent> {
        let sprite = &self.table.rows[id];
        for (place, binding) in sprite.bindings.iter().enumerate().filter(|(_, binding)| binding.declares_clips()) {
            // A template for sprites may match their clips too.
            let is_clip = |(clip_of, _): &(ClipOf, _)| !clip_of.is_own_sprite || is_tag(sprite);
            if binding.is_template && self.clips.get(&sprite.name).is_some_and(is_clip) {
                continue;
            }
            // Another mod's may be broken, or only a sheet's image.
            let is_sure = |layer: LayerId| !layer.is_mod() || layer == binding.layer();
            let may_lack_pixels = sprite.reservation.is_none()
                && !sprite.images.iter().any(|image| is_sure(image.file.layer()))
                && !sprite.bindings[..place]
                    .iter()
                    .rev()
                    .take_while(|it| is_sure(it.layer()))
                    .any(|it| it.lineage.is_foreign() && is_sure(it.origin));
            if may_lack_pixels && !binding.is_template && !binding.has_source() {
                self.stand_ins.extend(self.stand_in(sprite, binding).map(|key| (id, place, key.into())));
            }
            for (key, clip) in &binding.definition().clips {
                let name = self.name_of(sprite, key, binding, binding.origin)?;
                if let Some(missing) = self.missing_input(key, &name, sprite, binding) {
                    if !clip.is_optional() {
                        remarks.skips(binding, &name, missing);
                    }
                    continue;
                }
                let role = if clip.has_source() || clip.has_cut() || self.has_loose_image(&name, binding.layer()) {
                    Role::Art
                } else if clip.start.is_some() || clip.frames.is_some() {
                    Role::Slice
                } else {
                    Role::Change
                };
                let origin = binding.origin;
                let is_own_sprite = self.origin_of(&name).is_some_and(|own| own < origin);
                self.clip(&name, sprite, origin, is_own_sprite).push(ClipDefinition {
                    place,
                    role,
                    origin,
                    is_spare: false,
                });
            }
        }
        Ok(())
    }

    /// Of the pixels that a name has apart from being a clip.
    fn origin_of(&self, name: &str) -> Option<LayerId> {
        let row = self.table.row_called(name)?;
        let has_clips = row.bindings.iter().find(|binding| binding.declares_clips() && !binding.is_template);
        row.origin.or(has_clips.map(Binding::layer))
    }

    fn has_loose_image(&self, name: &str, layer: LayerId) -> bool {
        self.table.row_called(name).and_then(|row| row.image_of(layer)).is_some_and(|image| image.tag().is_none())
    }

    /// An input for want of which a clip is left out. Any other that is missing is an error of the clip.
    fn missing_input<'d>(&self, key: &str, name: &'d str, sprite: &Row, binding: &'d Binding) -> Option<&'d str> {
        let (clip, written) = (&binding.definition().clips[key], &binding.located.definition.clips[key]);
        let is_there = |input: &str| {
            let row = self.table.find_input(input, &View::WHOLE);
            input != name && is_declared(input, sprite, binding.definition())
                || row.is_some_and(|row| self.table.rows[row].origin.is_some())
        };
        if clip.is_optional() && !clip.has_source() && clip.start.is_none() && clip.frames.is_none() {
            return (!is_there(name) && !self.clips.contains_key(name)).then_some(name);
        }
        let pairs = clip.required_references().into_iter().zip(written.required_references());
        let mut counted = pairs.filter(|(_, written)| clip.is_optional() || template::is_template(written.text()));
        counted.find_map(|(reference, _)| match reference {
            Reference::Source(input) | Reference::Mask(input) => (!is_there(input)).then_some(input),
            Reference::Pattern(_) | Reference::Itself => None,
        })
    }

    /// A sprite that has nothing but clips with art of their own shows the art of `idle`, or else of the first.
    fn stand_in<'d>(&self, sprite: &Row, binding: &'d Binding) -> Option<&'d str> {
        let definition = binding.definition();
        let has_art = |(key, clip): &(&String, &Definition)| {
            if !clip.has_source() {
                return self.has_loose_image(&format!("{}/{key}", sprite.name), binding.layer());
            }
            let is_own = |it: &Reference| it.text() == &*sprite.name || is_declared(it.text(), sprite, definition);
            let is_drawn = clip.layers.is_some() || clip.shape.is_some();
            !(clip.is_optional() || is_drawn || clip.references().iter().any(is_own))
        };
        let mut clips = definition.clips.get_key_value("idle").into_iter().chain(&definition.clips);
        Some(clips.find(has_art)?.0)
    }

    fn add_inherited(&mut self) -> Result<(), Spent> {
        let (table, mut heirs) = (self.table, BTreeMap::<_, Vec<_>>::new());
        for row in &table.rows {
            for (place, binding) in row.bindings.iter().enumerate().filter(|(_, it)| it.lineage.is_foreign()) {
                for source in binding.definition().whole_sources() {
                    heirs.entry(source).or_default().push((row, place));
                }
            }
        }
        let mut waiting: Vec<_> = self.clips.keys().cloned().collect();
        while let Some(source) = waiting.pop() {
            let ClipOf { sprite, origin: source_origin, .. } = &self.clips[&source].0;
            let (key, source_origin) = (&source[sprite.len() + 1..], *source_origin);
            for &(heir, place) in heirs.get(&**sprite).into_iter().flatten() {
                let binding = &heir.bindings[place];
                let origin = binding.origin.max(source_origin);
                let name = self.name_of(heir, key, binding, origin)?;
                if !self.clips.contains_key(&name) {
                    waiting.push(name.clone());
                }
                // A name that has pixels of its own by then keeps them. Its layer's definitions come afterwards anyway.
                let own = table.row_called(&name).filter(|row| row.origin.is_some_and(|own| own <= origin));
                let keeps_pixels = own.is_some_and(|row| {
                    !row.images.is_empty() || row.reservation.is_some() || row.origin < Some(binding.layer())
                });
                let clip = self.clip(&name, heir, origin, own.is_some());
                match clip.iter_mut().rfind(|said| (said.place, said.role) == (place, Role::Inherited)) {
                    _ if keeps_pixels && own.is_some_and(|row| row.is_of_base()) => {}
                    Some(_) if keeps_pixels => {}
                    Some(said) => (said.origin, said.is_spare) = (said.origin.min(origin), false),
                    None => clip.push(ClipDefinition { place, role: Role::Inherited, origin, is_spare: keeps_pixels }),
                }
            }
        }
        Ok(())
    }
}

fn is_tag(row: &Row) -> bool {
    row.images.iter().any(|image| image.tag().is_some())
}

/// Whether `name` is that of a clip which this definition of the sprite declares.
fn is_declared(name: &str, sprite: &Row, definition: &Definition) -> bool {
    let key = name.strip_prefix(&*sprite.name).and_then(|rest| rest.strip_prefix('/'));
    key.is_some_and(|key| definition.clips.contains_key(key))
}

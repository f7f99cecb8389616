//! Where a definition is being applied, and what the names in it stand for.

use glam::Vec2;

use crate::catalog::inner::Image;
use crate::common::layer_id::LayerId;
use crate::common::name::split_layer;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::definition::Definition;
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::facings::arrange;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::image::own_image;
use crate::pipeline::plan::image::read::ImageReader;
use crate::pipeline::plan::known::Known;
use crate::pipeline::plan::link::{Folded, Link};
use crate::pipeline::plan::meter::Cost;
use crate::pipeline::plan::names::row::{Role, Row};
use crate::pipeline::plan::names::table::RowId;
use crate::pipeline::plan::sprite::{Outcome, PlannedSprite};
use crate::pipeline::plan::view::{View, ViewId};
use crate::pixels::Filter;

#[derive(Clone, Copy)]
pub(crate) struct Scope<'k, 'a> {
    known: &'k Known<'a>,
    /// The one in which its sources are looked up.
    view: ViewId,
    /// The name being defined.
    id: RowId,
    pub layer: LayerId,
    pub role: Role,
    /// What the name itself means as a source.
    pub so_far: Option<&'k PlannedSprite>,
    /// Where there is none: the clip whose art stands in for it.
    pub stand_in: Option<&'a str>,
    /// Whether the definition's `paste` is still to be done.
    pub pastes: bool,
    /// The templates whose maps hold after it has cut the image anew.
    pub lasting: &'k [&'k Link<'a>],
    /// For an overlay.
    pub canvas: Option<Canvas>,
}

#[derive(Clone, Copy)]
pub(crate) struct Canvas {
    /// Logical.
    pub size: Vec2,
    pub scale: f32,
}

impl<'k, 'a> Scope<'k, 'a> {
    pub fn new(known: &'k Known<'a>, id: RowId, link: &Link<'a>, so_far: Option<&'k PlannedSprite>) -> Self {
        let stand_in = link.stand_in.filter(|_| so_far.is_none());
        let pastes = link.role == Role::Own && !link.has_pasted;
        Self {
            known,
            view: link.view,
            id,
            layer: link.layer(),
            role: link.role,
            so_far,
            stand_in,
            pastes,
            lasting: &[],
            canvas: None,
        }
    }

    pub fn for_overlay(self, overlay: &Definition, canvas: Option<Canvas>) -> Self {
        let role = match self.role {
            Role::Inherited if overlay.is_whole() => Role::Inherited,
            Role::Inherited | Role::Retouch => Role::Retouch,
            _ => Role::Own,
        };
        Self { role, canvas, lasting: &[], ..self }
    }

    /// For another of the name's links.
    pub fn of(self, link: &Link<'a>) -> Self {
        Self::new(self.known, self.id, link, self.so_far)
    }

    pub fn row(self) -> &'a Row<'a> {
        &self.known.table.rows[self.id]
    }

    fn view(self) -> &'k View {
        &self.known.views[self.view]
    }

    /// How the name's group is sampled.
    pub fn filter(self) -> Filter {
        let groups = &self.known.inputs.groups;
        groups[groups.of(self.row().grouped_as())].filter
    }

    /// If the name is a clip: what its sprite has come to.
    pub fn sprite_of_clip(self) -> Option<&'k Folded<'a>> {
        self.known.source(self.id, self.known.table.sprite_of(self.id)?, self.view).ok()
    }

    /// If `definition` is that of a clip which takes some of its sprite's frames: that sprite's name.
    pub fn sheet_of(self, definition: &Definition) -> Option<&'a str> {
        let sprite = &*self.row().clip_of.as_ref()?.sprite;
        let takes_from_it = match self.role {
            Role::Slice => true,
            Role::Change => self.so_far.is_none(),
            Role::Art => definition.from.as_deref() == Some(sprite),
            _ => false,
        };
        takes_from_it.then_some(sprite)
    }

    pub fn result_so_far(self, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
        draft.copy(self.so_far.ok_or_else(|| self.unknown(&self.row().name, "has no image in this or a lower layer"))?)
    }

    /// What `from` stands for. An inherited clip takes the same clip of that sprite, if it has one.
    pub fn whole_source(self, name: &str, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
        if let (Role::Inherited, Some(key)) = (self.role, self.row().clip_key())
            && let Some(clip) = self.known.table.find_clip(name, key, self.view())
        {
            return self.lookup(&self.known.table.rows[clip].name, draft);
        }
        self.lookup(name, draft)
    }

    /// The definition's own layer's image of one of the sprite's clips.
    pub fn image_of_clip(self, key: &str, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
        let id = &self.known.table.catalog.layers()[self.layer].id;
        self.lookup(&format!("{id}:{}/{key}", self.row().name), draft)
    }

    /// The clip's key, if `definition` makes it from the same clip of another sprite.
    pub fn inherited_key(self, definition: &Definition) -> Option<&'a str> {
        let has_clip = |key: &&str| {
            definition.whole_sources().iter().any(|name| self.known.table.find_clip(name, key, self.view()).is_some())
        };
        self.row().clip_key().filter(|_| self.role == Role::Inherited).filter(has_clip)
    }

    /// That of the highest layer which has a readable one, before any definition.
    pub fn highest_image(self, name: &str, draft: &mut Draft) -> Option<PlannedSprite> {
        let (table, row) = (self.known.table, self.known.table.find(name)?);
        let layers = table.rows[row].images.iter().rev().map(|image| image.file.layer());
        let mut shown = layers.filter(|&layer| self.view().shows(layer));
        shown.find_map(|layer| self.image_of_layer(layer, row, draft).ok()?)
    }

    /// The frames of the sprites that match a glob.
    pub fn matches_of(self, pattern: &str, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
        let mut rows = self.known.graph.matches(pattern, self.view())?;
        rows.retain(|&row| row != self.id);
        if rows.is_empty() {
            return Err(Problem::new(ProblemCode::UnknownSource, format!("no sprite matches `{pattern}`")).into());
        }
        // A mod's broken name was reported to that mod, and doesn't spoil the animation.
        let is_spoiler = |&row: &RowId| {
            let is_page = self.known.table.rows[row].images.iter().all(Image::is_sheet_image);
            let is_broken = self.known.source(self.id, row, self.view).is_ok_and(|folded| {
                let is_undefined = || !folded.images.is_empty() && folded.applied().all(|link| link.is_template());
                folded.outcome.sprite().is_none() || is_page && is_undefined()
            });
            is_broken && self.known.table.rows[row].origin.is_some_and(LayerId::is_mod)
        };
        if !rows.iter().all(is_spoiler) {
            rows.retain(|row| !is_spoiler(row));
        }
        self.concatenate(rows.into_iter().map(|row| &*self.known.table.rows[row].name), draft)
    }

    pub fn concatenate<'n>(
        self,
        names: impl Iterator<Item = &'n str>,
        draft: &mut Draft,
    ) -> Result<PlannedSprite, Fault> {
        let mut all = PlannedSprite::new(Vec::new(), self.layer);
        for name in names {
            let next = self.input(name, draft)?;
            draft.limits.check_frames((all.frames.len() + next.frames.len()) as u64)?;
            if all.frames.is_empty() {
                all.scale_by_layer.clone_from(&next.scale_by_layer);
                all.properties.anchor = next.properties.anchor;
            }
            all.absorb(&next);
            all.ramp = all.ramp.or(next.ramp);
            all.frames.extend(next.frames);
        }
        Ok(all)
    }

    /// A sprite whose pixels are to be read, which those that the game only promised can't be.
    pub fn input(self, reference: &str, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
        let sprite = self.lookup(reference, draft)?;
        if sprite.is_promised { Err(made_by_code(&self.row().name)) } else { Ok(sprite) }
    }

    /// What `name` or `layer:name` stands for.
    pub fn lookup(self, reference: &str, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
        let (layer_id, name) = split_layer(reference);
        let id = self.known.table.find(name).ok_or_else(|| self.unknown(name, "is in no layer"))?;
        let (own, found) = (self.row(), &self.known.table.rows[id]);
        let mut sprite = match layer_id {
            Some(layer_id) => self.layers_image(layer_id, id, draft)?,
            None if id == self.id => return self.result_so_far(draft),
            None => match &self.known.source(self.id, id, self.view)?.outcome {
                Outcome::Sprite(sprite) => draft.copy(sprite)?,
                Outcome::Unreadable(layer) => return Err(Fault::Unreadable(*layer)),
                Outcome::Nothing => return Err(Fault::Silent),
            },
        };
        if sprite.is_promised || sprite.mutation.is_some() {
            return Err(made_by_code(name));
        }
        sprite.depth += 1;
        sprite.is_from_its_sprite = layer_id.is_none() && own.is_of_one_sprite_with(found);
        let is_its_sprite = layer_id.is_none() && own.clip_of.as_ref().is_some_and(|clip| clip.sprite == found.name);
        let is_its_sheet = is_its_sprite && self.role.is_declared();
        if !(is_its_sheet && own.is_only_a_clip()) {
            sprite.properties.pack = None;
        }
        // A clip counts frames as they were drawn.
        if !(is_its_sheet || self.role == Role::Inherited && found.clip_of.is_some()) {
            arrange(&mut sprite, draft)?;
        }
        Ok(sprite)
    }

    fn layers_image(self, id: &str, row: RowId, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
        let (Row { name, images, .. }, catalog) = (&self.known.table.rows[row], self.known.table.catalog);
        let layer = catalog.layer_meant(id, images).ok_or_else(|| Fault::UnknownLayer(id.to_owned()))?;
        let missing = || Problem::new(ProblemCode::UnknownSource, format!("`{id}` has no image called `{name}`"));
        Ok(self.image_of_layer(layer, row, draft)?.ok_or_else(missing)?)
    }

    fn image_of_layer(self, layer: LayerId, row: RowId, draft: &mut Draft) -> Result<Option<PlannedSprite>, Fault> {
        let links = self.known.graph.links(row, self.view());
        let (row, catalog) = (&self.known.table.rows[row], self.known.table.catalog);
        draft.charge(Cost::DEFINITION.times(links.len() + row.images.len()))?;
        let reader = ImageReader { catalog, survey: self.known.survey, view: self.view() };
        own_image(row, &links, layer, reader, draft)?.map(|image| draft.copy(&image)).transpose()
    }

    fn unknown(self, name: &str, why: &'static str) -> Fault {
        if self.known.trusted.matches(name) { Fault::Silent } else { Fault::UnknownName(name.to_owned(), why) }
    }
}

pub(super) fn made_by_code(name: &str) -> Fault {
    Problem::new(ProblemCode::MadeByCode, format!("`{name}` is drawn by the game's code, after all definitions")).into()
}

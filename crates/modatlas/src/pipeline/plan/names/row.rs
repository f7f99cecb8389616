//! One name, with all that the layers have for it.

use std::collections::BTreeMap;

use crate::catalog::inner::Image;
use crate::common::layer_id::LayerId;
use crate::common::name::Name;
use crate::format::definition::file::Located;
use crate::format::definition::lineage::Lineage;
use crate::format::definition::{Definition, Reference, template};
use crate::pipeline::plan::meter::{Author, DefinitionId};
use crate::pipeline::plan::view::View;
use crate::pipeline::reserve::Reservation;

pub(crate) struct Row<'a> {
    pub name: Name,
    pub images: &'a [Image],
    pub reservation: Option<&'a Reservation>,
    /// In the order in which they apply.
    pub bindings: Vec<Binding<'a>>,
    /// The game's, for this very name.
    pub request: Option<Box<Binding<'a>>>,
    /// The lowest layer that gives it pixels, if any does.
    pub origin: Option<LayerId>,
    /// Its clips, by their keys.
    pub clips: BTreeMap<Name, Clip>,
    /// Where the name is looked up, if it stands for a clip.
    pub clip_of: Option<ClipOf>,
}

/// The definitions of a sprite that have a say in one of its clips, in the order in which they apply. An Aseprite tag
/// needs none.
pub(crate) type Clip = Vec<ClipDefinition>;

#[derive(Clone, Copy)]
pub(crate) struct ClipDefinition {
    /// Among the sprite's bindings.
    pub place: usize,
    pub role: Role,
    /// The highest layer that it would have no say without.
    pub origin: LayerId,
    /// Whether it counts only if a mod's own pixels for the name turn out to be broken.
    pub is_spare: bool,
}

pub(crate) struct ClipOf {
    pub sprite: Name,
    /// The layer without which it would be no clip.
    pub origin: LayerId,
    /// Whether it is a sprite in its own right too: an Aseprite file or a lower layer has the name.
    pub is_own_sprite: bool,
}

/// How a definition applies to a name.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// It is written for the name, or matches it.
    Own,
    /// It is one of a sprite's `clips`, and takes some of that sprite's frames.
    Slice,
    /// It is one of a sprite's `clips`, and has art of its own.
    Art,
    /// It is one of a sprite's `clips`, and builds on the clip below it.
    Change,
    /// It makes a sprite from others, and so a clip from each of theirs. What it says of certain frames doesn't count.
    Inherited,
    /// It changes a sprite's look, and so that of a clip which doesn't take its frames from that sprite.
    Retouch,
    /// It is the game's, and comes after every layer.
    Request,
}

impl Role {
    /// Whether it is one of a sprite's `clips`.
    pub fn is_declared(self) -> bool {
        matches!(self, Self::Slice | Self::Art | Self::Change)
    }

    /// Whether the masks and overlays that it names were made for a whole sheet, and not for this clip.
    pub fn was_written_for_sheet(self) -> bool {
        matches!(self, Self::Inherited | Self::Retouch)
    }
}

/// A definition, as it is for one name.
pub(crate) struct Binding<'a> {
    pub located: &'a Located,
    pub id: DefinitionId,
    /// A copy with `{name}` filled in, if its sources hold that.
    filled: Option<Box<Definition>>,
    pub lineage: Lineage,
    pub is_template: bool,
    /// The highest layer that it would not be there without: its own, or that of a template's match.
    pub origin: LayerId,
    /// The clip whose art the sprite shows, if it has no pixels but its clips'.
    pub stand_in: Option<Name>,
}

impl<'a> Binding<'a> {
    pub fn new(located: &'a Located, id: DefinitionId) -> Self {
        let lineage = Lineage::of(&located.definition, &located.key);
        Self { located, id, filled: None, lineage, is_template: false, origin: located.layer, stand_in: None }
    }

    /// A template, for the `name` that it makes or matches because of the layer `origin`.
    pub fn for_match(&self, filled: Option<Box<Definition>>, name: &str, origin: LayerId) -> Self {
        let lineage = Lineage::of(filled.as_deref().unwrap_or(&self.located.definition), name);
        Self { filled, lineage, is_template: true, origin: origin.max(self.origin), stand_in: None, ..*self }
    }

    pub fn definition(&self) -> &Definition {
        self.filled.as_deref().unwrap_or(&self.located.definition)
    }

    pub fn layer(&self) -> LayerId {
        self.located.layer
    }

    pub fn author(&self) -> Author {
        Author { layer: self.layer(), definition: Some((self.id, self.located.weight.steps)) }
    }

    /// Whether it can give a name pixels that has none.
    pub fn has_source(&self) -> bool {
        let is_itself = |it: &Reference| [Reference::Itself, Reference::Source(&self.located.key)].contains(it);
        let needs_itself = || self.definition().required_references().iter().any(is_itself);
        self.definition().has_source() && (self.lineage.is_foreign() || !needs_itself()) || self.stand_in.is_some()
    }

    pub fn declares_clips(&self) -> bool {
        !self.definition().clips.is_empty()
    }

    /// Whether it is a template that only changes the names which it matches.
    pub fn is_blanket(&self) -> bool {
        self.is_template && !self.definition().has_source()
    }

    /// Whether it is a template that changes the pixels or the data which the name has so far.
    pub fn is_retouching(&self) -> bool {
        let Definition { edits, layers, paste, patch, .. } = self.definition();
        self.is_template
            && self.lineage == Lineage::SoFar
            && (!edits.is_empty() || layers.is_some() || !paste.is_empty() || patch.is_some())
    }

    /// Of a template: the references that it needs and that held `{name}`, as they are filled in.
    pub fn filled_references(&self) -> Vec<Reference<'_>> {
        let Some(filled) = &self.filled else { return Vec::new() };
        let pairs = self.located.definition.required_references().into_iter().zip(filled.required_references());
        pairs.filter(|(written, _)| template::is_template(written.text())).map(|(_, filled)| filled).collect()
    }
}

impl<'a> Row<'a> {
    pub fn new(name: Name, images: &'a [Image]) -> Self {
        let (bindings, clips) = (Vec::new(), BTreeMap::new());
        Self { name, images, reservation: None, bindings, request: None, origin: None, clips, clip_of: None }
    }

    /// Puts its bindings in order, and works [`origin`](Self::origin) out again.
    pub fn settle(&mut self) {
        self.bindings.sort_by_key(|binding| (binding.layer(), !binding.is_template));
        // A sheet's image is a sprite only for a definition of its own.
        let defined = self.bindings.iter().find(|binding| !binding.is_template).map(Binding::layer);
        let lowest = self.images.first().map(|image| image.file.layer().max(defined.unwrap_or(LayerId::BASE)));
        let image = self.images.iter().find(|image| !image.is_sheet_image()).map(|image| image.file.layer());
        let sheet_image = lowest.filter(|_| image.is_none() || defined.is_some());
        let own = image.into_iter().chain(sheet_image).chain(self.reservation.map(|_| LayerId::BASE));
        let makers = self.bindings.iter().filter(|binding| binding.has_source()).map(|binding| binding.origin);
        let lowest = own.chain(makers).chain(self.clip_of.as_ref().map(|clip| clip.origin)).min();
        self.origin = if self.is_only_a_sheet_image() { None } else { lowest };
    }

    /// Whether the base, or a part of that, has brought the name.
    pub fn is_of_base(&self) -> bool {
        self.origin.is_some_and(|origin| !origin.is_mod())
    }

    /// Its key among its sprite's clips.
    pub fn clip_key(&self) -> Option<&str> {
        Some(&self.name[self.clip_of.as_ref()?.sprite.len() + 1..])
    }

    pub fn is_only_a_clip(&self) -> bool {
        self.clip_of.as_ref().is_some_and(|clip| !clip.is_own_sprite)
    }

    /// The name that decides its group. A clip shares its sprite's pixels, and so its pages.
    pub fn grouped_as(&self) -> &str {
        self.clip_of.as_ref().filter(|clip| !clip.is_own_sprite).map_or(&self.name, |clip| &clip.sprite)
    }

    /// Whether it is a clip, and `other` is its sprite or another clip of that.
    pub fn is_of_one_sprite_with(&self, other: &Self) -> bool {
        let Some(ClipOf { sprite, .. }) = &self.clip_of else { return false };
        *sprite == other.name || other.clip_of.as_ref().is_some_and(|other| other.sprite == *sprite)
    }

    pub fn is_a_sheet_image(&self) -> bool {
        let has_other_art = self.clip_of.is_some() || self.reservation.is_some_and(Reservation::has_pixels);
        !self.images.is_empty() && self.images.iter().all(Image::is_sheet_image) && !has_other_art
    }

    pub fn is_only_a_sheet_image(&self) -> bool {
        self.is_a_sheet_image() && self.bindings.iter().all(|binding| binding.is_template)
    }

    pub fn image_of(&self, layer: LayerId) -> Option<&'a Image> {
        Some(&self.images[self.images.binary_search_by_key(&layer, |image| image.file.layer()).ok()?])
    }

    /// Each layer's own pixels for it in the view, lowest first.
    pub fn art(&self, view: &View) -> impl Iterator<Item = (LayerId, Art<'a>)> {
        let shown = self.images.iter().filter(|image| view.shows(image.file.layer()));
        // A sheet's own image counts only where the name means nothing else.
        let has_sprite = shown.clone().any(|image| !image.is_sheet_image());
        let drawn = self.reservation.filter(|reservation| reservation.has_pixels());
        let is_hidden = move |image: &Image| {
            has_sprite && image.is_sheet_image() || drawn.is_some() && !image.file.layer().is_mod()
        };
        let files = shown.filter(move |image| !is_hidden(image)).map(|image| (image.file.layer(), Art::File(image)));
        drawn.map(|reservation| (LayerId::BASE, Art::Code(reservation))).into_iter().chain(files)
    }
}

/// A layer's own pixels for a name.
#[derive(Clone, Copy)]
pub(crate) enum Art<'a> {
    File(&'a Image),
    /// The game's, which take the place of the base's file.
    Code(&'a Reservation),
}

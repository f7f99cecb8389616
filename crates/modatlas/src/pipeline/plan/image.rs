//! Which layer's image a name has, and at what scale.

pub(crate) mod read;
mod region;
pub(crate) mod scale;

use glam::Vec2;

use self::read::{ImageReader, Unscaled, read_reserved};
use self::scale::{Clues, Inheritance, InheritedCut, Replaced, Scaling};
use super::cut;
use super::draft::Draft;
use super::fault::Fault;
use super::link::Link;
use super::names::row::{Art, Role, Row};
use super::recipes::Recipes;
use super::sprite::PlannedSprite;
use crate::catalog::inner::{CatalogInner, FileId, Image};
use crate::common::layer_id::LayerId;
use crate::common::name::Name;
use crate::format::definition::Definition;
use crate::pipeline::reserve::Reservation;

/// A name's image, part of the way up the layers.
#[derive(Default)]
pub(crate) struct WinningImage {
    /// At its scale, and before any definition.
    pub sprite: Option<PlannedSprite>,
    /// Where `sprite` is from, unless that is the game's code.
    pub file: Option<FileId>,
    /// The last layer whose image could not be read.
    pub unreadable: Option<LayerId>,
    /// Whether it is only there for a sheet to cut up.
    pub is_sheet_image: bool,
    /// Whether `sprite` came from a sheet, with its frames and properties.
    is_described: bool,
    /// Whether it is a secondary region, which has no page of its name to repaint.
    is_secondary: bool,
    /// The size of the frames that it is cut into, where no definition cuts it.
    tiles: Option<Vec2>,
    /// Set once an image has replaced a sheet's region, or a foreign result.
    inheritance: Option<Inheritance>,
    /// No two are alike.
    replaced: Vec<Replaced>,
}

/// What the definitions tell a new image about its size.
#[derive(Default)]
pub(crate) struct Guidance<'a> {
    /// Those of the image's own layer. A foreign one's `scale` and cut describe its source, so it is none of them.
    pub own: Vec<&'a Definition>,
    pub inherited_cut: Option<InheritedCut<'a>>,
    /// What the name shows so far, if a definition took that from other sprites.
    pub foreign: Option<&'a PlannedSprite>,
    /// Whether that definition is of the layer whose image it has hidden, which was then never meant to show.
    pub was_only_input: bool,
    /// Its scale, if nothing states one and it is a clip's.
    pub likely_scale: Option<f32>,
}

impl WinningImage {
    /// Takes the game's own pixels.
    pub fn take_reserved(&mut self, name: &Name, reservation: &Reservation, draft: &mut Draft) {
        match read_reserved(name, reservation, draft) {
            Ok(sprite) => self.sprite = Some(sprite),
            Err(fault) => self.report(fault, name, LayerId::BASE, draft),
        }
    }

    /// Reads a layer's image. One that can't be read is reported, and changes nothing else.
    pub fn read(&mut self, name: &Name, image: &Image, reader: ImageReader, draft: &mut Draft) -> Option<Unscaled> {
        reader.read(image, draft).map_err(|fault| self.report(fault, name, image.file.layer(), draft)).ok()
    }

    fn report(&mut self, fault: Fault, name: &str, layer: LayerId, draft: &mut Draft) {
        self.unreadable = Some(layer);
        if let Fault::Problem(problem) = fault {
            draft.problems.push(problem.for_sprite(name));
        }
    }

    /// Whether it is a sheet's animation.
    pub fn has_own_frames(&self) -> bool {
        self.sprite.as_ref().is_some_and(|image| image.frames.len() > 1)
    }

    /// Makes `new`, which was read from `image`, the winner.
    pub fn replace(
        &mut self,
        new: Unscaled,
        image: &Image,
        guidance: Guidance,
        catalog: &CatalogInner,
        recipes: &Recipes,
    ) -> Scaling {
        let (layer, own_scale) = (image.file.layer(), guidance.own.iter().rev().find_map(|it| it.scale));
        self.retire(&guidance);
        let clues = Clues {
            own_cut: guidance.own.iter().copied().rfind(|definition| definition.has_cut()),
            stated: own_scale.or(new.scale).or(catalog.layers()[layer].manifest.scale).or(guidance.likely_scale),
            inherited_cut: guidance.inherited_cut,
            inheritance: self.inheritance.as_ref(),
            replaced: &self.replaced,
        };
        let scaling = clues.scaling_of(&new);

        (self.is_described, self.is_secondary, self.tiles) = (new.is_described(), image.is_secondary(), scaling.tiles);
        let mut sprite = new.sprite;
        sprite.rescale(scaling.scale.recip());
        sprite.scale_by_layer = self.sprite.take().map(|earlier| earlier.scale_by_layer).unwrap_or_default();
        // If only a part has the image, its mod's own definitions measure in that image's pixels.
        if sprite.scale_by_layer.is_empty() {
            sprite.scale_by_layer.extend(catalog.layers()[layer].part_of.map(|owner| (owner, scaling.scale)));
        }
        sprite.scale_by_layer.push((layer, scaling.scale));
        sprite.credit(sprite.layer, None, recipes);
        self.is_sheet_image = image.is_sheet_image();
        if self.is_sheet_image {
            sprite.properties.pack = Some(false);
        }
        if let Some(inheritance) = &self.inheritance {
            sprite.properties.fill(&inheritance.properties);
        }
        (self.sprite, self.file) = (Some(sprite), Some(image.file));
        scaling
    }

    /// Measures what is about to be replaced, and keeps what its replacement inherits.
    fn retire(&mut self, guidance: &Guidance) {
        let mut shown = Vec::new();
        if let Some(image) = &self.sprite
            && !guidance.was_only_input
        {
            let (size, scale) = (image.size(), image.scale_by_layer.last().map_or(Vec2::ONE, |(_, scale)| *scale));
            let whole = match image.frames.len() {
                1 => Some(size),
                // A lower layer's cut is still for the last image that it did cut.
                _ if guidance.inherited_cut.is_some() => {
                    self.replaced.iter().rev().find_map(|it| it.image).or(Some(size))
                }
                // A row of its frames is that animation, at any resolution.
                frames => self.is_secondary.then_some(size.with_x(size.x * frames as f32)),
            };
            let cut = |cut: InheritedCut| cut::frame_size(cut.definition, whole.unwrap_or(size), cut.unit.recip());
            let frame = guidance.inherited_cut.map(cut).or(self.tiles).unwrap_or(size);
            shown.push(Replaced { image: whole, frame, scale });
        }
        // A foreign result has no image of its own, so it counts as having one pixel to the unit.
        shown.extend(guidance.foreign.map(|foreign| Replaced {
            image: (foreign.frames.len() == 1).then(|| foreign.size()),
            frame: foreign.size(),
            scale: Vec2::ONE,
        }));
        for shown in shown {
            self.replaced.retain(|earlier| !earlier.is_like(&shown));
            self.replaced.push(shown);
        }

        let described = if self.is_described { self.sprite.as_ref() } else { None };
        if let Some(sprite) = guidance.foreign.or(described) {
            let (was_still, properties) = (sprite.frames.len() == 1, sprite.properties.clone());
            self.inheritance = Some(Inheritance { frame: sprite.size(), was_still, properties });
        }
    }
}

fn last_cut<'a>(definitions: &[&'a Definition], unit: Vec2) -> Option<InheritedCut<'a>> {
    definitions.iter().rfind(|definition| definition.has_cut()).map(|&definition| InheritedCut { definition, unit })
}

/// What `layer:name` means: that layer's own image, at the scale that it has among those below.
/// `None` if the layer has none.
pub(crate) fn own_image(
    row: &Row,
    links: &[Link],
    layer: LayerId,
    reader: ImageReader,
    draft: &mut Draft,
) -> Result<Option<PlannedSprite>, Fault> {
    let mut winner = WinningImage::default();
    // The mods that lie below a part of the base have no say in its image.
    let view = reader.view.up_to(if layer.is_mod() { layer } else { LayerId::BASE });
    let has_say = |link: &Link| layer.is_mod() || !link.layer().is_mod();
    let is_about_image = |link: &&Link| link.role != Role::Request && !link.lineage.is_foreign() && has_say(link);
    let (mut links, mut inherited_cut) = (links.iter().filter(is_about_image).peekable(), None);
    for (shipper, art) in row.art(&view) {
        let mut take = |before: LayerId| -> Vec<_> {
            std::iter::from_fn(|| links.next_if(|link| link.layer() < before)).map(|link| link.definition).collect()
        };
        inherited_cut = last_cut(&take(shipper), Vec2::ONE).or(inherited_cut);
        let (own, mut unit) = (take(shipper + 1), Vec2::ONE);
        match art {
            Art::Code(reservation) => winner.take_reserved(&row.name, reservation, draft),
            Art::File(image) => {
                if let Some(new) = winner.read(&row.name, image, reader, draft) {
                    let guidance = Guidance { own: own.clone(), inherited_cut, ..Guidance::default() };
                    unit = winner.replace(new, image, guidance, reader.catalog, &draft.recipes).scale;
                }
            }
        }
        inherited_cut = last_cut(&own, unit).or(inherited_cut);
    }
    if winner.unreadable == Some(layer) {
        return Err(Fault::Unreadable(layer));
    }
    Ok(winner.sprite.filter(|sprite| sprite.scale_by_layer.last().is_some_and(|(last, _)| *last == layer)))
}

//! Which layer's image a name has, and at what scale.

pub(crate) mod fit;
pub(crate) mod read;
mod region;

use self::fit::{Below, Fit, Inheritance, InheritedCut, Replacement};
use self::read::{ImageReader, Unscaled, read_reserved};
use super::cut;
use super::draft::Draft;
use super::fault::Fault;
use super::names::row::{Art, Row, Use};
use super::recipes::Recipes;
use super::sprite::PlannedSprite;
use crate::catalog::inner::{CatalogInner, FileId, Image};
use crate::common::layer_id::LayerId;
use crate::common::name::Name;
use crate::common::size::{over, times};
use crate::format::definition::Definition;
use crate::format::definition::lineage::Lineage;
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
    /// Whether `sprite` came from a sheet, with its frames and properties.
    is_described: bool,
    /// Whether it is a secondary region, which has no page of its name to repaint.
    is_secondary: bool,
    /// The logical size of the last image of one frame, which is what an inherited cut was written for.
    last_uncut: Option<[f32; 2]>,
    /// Set once an image has replaced a sheet's region, or a foreign result.
    inheritance: Option<Inheritance>,
}

/// What the definitions tell a new image about its size.
pub(crate) struct Guidance<'a> {
    /// Those of the image's own layer.
    pub own: Vec<&'a Definition>,
    pub inherited_cut: Option<InheritedCut<'a>>,
    /// What the name shows so far, if a definition took that from other sprites.
    pub foreign: Option<&'a PlannedSprite>,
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

    /// Makes `new`, which was read from `image`, the winner.
    pub fn replace(
        &mut self,
        name: &str,
        new: Unscaled,
        image: &Image,
        mut guidance: Guidance,
        catalog: &CatalogInner,
        recipes: &Recipes,
    ) -> Fit {
        let layer = image.file.layer();
        // A foreign definition's `scale` and cut describe its source, and not this image.
        guidance.own.retain(|definition| !Lineage::of(definition, name).is_foreign());
        let own_scale = guidance.own.iter().rev().find_map(|definition| definition.scale);
        let stated = own_scale.or(new.scale).or(catalog.layers()[layer].manifest.scale).or(guidance.likely_scale);
        let own_cut = guidance.own.iter().copied().rfind(|definition| definition.has_cut());
        let below = self.retire(&guidance);
        let fit = Fit::new(&new, own_cut, stated, below.as_ref(), self.inheritance.as_ref());

        (self.is_described, self.is_secondary) = (new.is_described(), image.is_secondary());
        let mut sprite = new.sprite;
        sprite.rescale(over([1.0; 2], fit.scale));
        sprite.scale_by_layer = self.sprite.take().map(|earlier| earlier.scale_by_layer).unwrap_or_default();
        // Where only its part has an image, a mod counts in that one's pixels.
        let owner = catalog.layers()[layer].part_of.filter(|_| sprite.scale_by_layer.is_empty());
        sprite.scale_by_layer.extend(owner.into_iter().chain([layer]).map(|layer| (layer, fit.scale)));
        sprite.credit(sprite.layer, recipes);
        if image.is_sheet_image() {
            sprite.properties.pack = Some(false);
        }
        if let Some(inheritance) = &mut self.inheritance {
            inheritance.last_replacement = Some(Replacement { size: sprite.size(), was_cut: fit.tiles.is_some() });
            sprite.properties = sprite.properties.or(&inheritance.properties);
        }
        self.last_uncut = Some(sprite.size()).filter(|_| sprite.frames.len() == 1).or(self.last_uncut);
        (self.sprite, self.file) = (Some(sprite), Some(image.file));
        fit
    }

    /// Measures the sprite that is about to be replaced, and keeps what its replacement inherits.
    fn retire<'a>(&mut self, guidance: &Guidance<'a>) -> Option<Below<'a>> {
        let replaced = guidance.foreign.or(self.sprite.as_ref())?;
        let whole = replaced.size();
        // A foreign result has no image of its own, so it counts as having one pixel to the unit.
        let top_image = replaced.scale_by_layer.last().filter(|_| guidance.foreign.is_none());
        let scale = top_image.map_or([1.0; 2], |(_, scale)| *scale);
        if guidance.foreign.is_some() || self.is_described {
            let (was_still, properties) = (replaced.frames.len() == 1, replaced.properties.clone());
            // A row of its frames is that animation, at any resolution.
            let row = Replacement { size: times(whole, [replaced.frames.len() as f32, 1.0]), was_cut: true };
            let last_replacement = Some(row).filter(|_| self.is_secondary && !was_still && guidance.foreign.is_none());
            self.inheritance = Some(Inheritance { frame: whole, was_still, properties, last_replacement });
        }
        let is_cut_waiting =
            guidance.inherited_cut.is_some() && guidance.foreign.is_none() && replaced.frames.len() > 1;
        let whole = self.last_uncut.filter(|_| is_cut_waiting).unwrap_or(whole);
        // One frame is what a definition cuts, or what the last replacement was cut into, or all of it.
        let frame = match (guidance.inherited_cut, &self.inheritance) {
            (Some(cut), _) => cut::frame_pixels(cut.definition, whole, over([1.0; 2], cut.unit)),
            (None, Some(Inheritance { frame, last_replacement: Some(Replacement { was_cut: true, .. }), .. })) => {
                *frame
            }
            _ => whole,
        };
        Some(Below { frame, frame_pixels: times(frame, scale), whole, cut: guidance.inherited_cut })
    }
}

/// What `layer:name` means: that layer's own image, at the scale that it has among those below.
/// `None` if the layer has none.
pub(crate) fn own_image(
    row: &Row,
    layer: LayerId,
    reader: ImageReader,
    draft: &mut Draft,
) -> Result<Option<PlannedSprite>, Fault> {
    let (mut winner, mut inherited_cut) = (WinningImage::default(), None);
    for contribution in row.contributions(reader.view).take_while(|contribution| contribution.layer <= layer) {
        let definitions = || row.definitions[contribution.places.clone()].iter().map(Use::definition);
        let mut unit = [1.0; 2];
        match contribution.art {
            Some(Art::Code(reservation)) => winner.take_reserved(&row.name, reservation, draft),
            Some(Art::File(image)) => {
                if let Some(new) = winner.read(&row.name, image, reader, draft) {
                    let guidance =
                        Guidance { own: definitions().collect(), inherited_cut, foreign: None, likely_scale: None };
                    unit = winner.replace(&row.name, new, image, guidance, reader.catalog, &draft.recipes).scale;
                }
            }
            None => {}
        }
        let cut =
            definitions().rfind(|definition| definition.has_cut() && !Lineage::of(definition, &row.name).is_foreign());
        inherited_cut = cut.map(|definition| InheritedCut { definition, unit }).or(inherited_cut);
    }
    if winner.unreadable == Some(layer) {
        return Err(Fault::Unreadable(layer));
    }
    Ok(winner.sprite.filter(|sprite| sprite.scale_by_layer.last().is_some_and(|(last, _)| *last == layer)))
}

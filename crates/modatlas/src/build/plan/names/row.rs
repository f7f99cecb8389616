//! One name, with all that the layers have for it.

use crate::build::reserve::Reservation;
use crate::catalog::inner::{FileId, Image, ImageKind};
use crate::common::layer_id::LayerId;
use crate::common::name::Name;
use crate::format::definition::file::Located;
use crate::format::definition::{Definition, template};

pub(crate) struct Row<'a> {
    pub name: Name,
    pub images: &'a [Image],
    pub reservation: Option<&'a Reservation>,
    /// In the order in which they apply.
    pub definitions: Vec<Use<'a>>,
}

/// A definition as it applies to one name.
pub(crate) struct Use<'a> {
    pub located: &'a Located,
    /// A copy with `{name}` filled in, if its sources hold that.
    pub filled: Option<Box<Definition>>,
}

impl Use<'_> {
    pub fn definition(&self) -> &Definition {
        self.filled.as_deref().unwrap_or(&self.located.definition)
    }

    pub fn is_template(&self) -> bool {
        template::is_template(&self.located.key)
    }
}

impl<'a> Row<'a> {
    pub fn new(name: Name, images: &'a [Image]) -> Self {
        Self { name, images, reservation: None, definitions: Vec::new() }
    }

    /// The image files that it may be drawn from.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.images.iter().flat_map(|image| {
            let (own, sheet_images) = match &image.kind {
                ImageKind::Region(sprite, sheet_images) => {
                    (None, Some(sprite.regions.iter().flat_map(|region| &sheet_images[region.image].candidates)))
                }
                _ => (Some(image.file), None),
            };
            own.into_iter().chain(sheet_images.into_iter().flatten().copied())
        })
    }

    pub fn is_only_a_sheet_image(&self) -> bool {
        !self.images.is_empty()
            && self.images.iter().all(Image::is_sheet_image)
            && self.definitions.iter().all(Use::is_template)
    }

    pub fn is_made_by_code(&self) -> bool {
        self.definitions.iter().any(|used| used.located.place.is_none() && used.definition().has_source())
    }

    /// Whether anything gives it pixels.
    pub fn has_pixels(&self) -> bool {
        !self.is_only_a_sheet_image()
            && (!self.images.is_empty()
                || self.reservation.is_some()
                || self.definitions.iter().any(|used| used.definition().has_source()))
    }

    /// What each layer has for it, lowest first.
    pub fn contributions(&self) -> impl Iterator<Item = Contribution<'_>> {
        // A sheet's own image counts only where the name means nothing else.
        let has_sprite = self.images.iter().any(|image| !image.is_sheet_image());
        let mut images = self.images.iter().filter(move |image| !(has_sprite && image.is_sheet_image())).peekable();
        let mut definitions = &self.definitions[..];
        let mut drawn = self.reservation.filter(|reservation| reservation.has_pixels());
        std::iter::from_fn(move || {
            let next_layers = [
                drawn.map(|_| LayerId::BASE),
                images.peek().map(|image| image.file.layer()),
                definitions.first().map(|used| used.located.layer),
            ];
            let layer = next_layers.into_iter().flatten().min()?;
            let file = images.next_if(|image| image.file.layer() == layer);
            let count = definitions.partition_point(|used| used.located.layer == layer);
            let art = drawn.take().map(Art::Code).or(file.map(Art::File));
            Some(Contribution { layer, art, definitions: definitions.split_off(..count)? })
        })
    }
}

/// What one layer has for one name.
pub(crate) struct Contribution<'a> {
    pub layer: LayerId,
    pub art: Option<Art<'a>>,
    /// In the order in which they apply.
    pub definitions: &'a [Use<'a>],
}

/// A layer's own pixels for a name.
#[derive(Clone, Copy)]
pub(crate) enum Art<'a> {
    File(&'a Image),
    /// The game's, which take the place of the base's file.
    Code(&'a Reservation),
}

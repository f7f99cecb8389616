//! One name, with all that the layers have for it.

use crate::catalog::inner::Image;
use crate::common::layer_id::LayerId;
use crate::common::name::Name;
use crate::format::definition::file::Located;
use crate::format::definition::lineage::Lineage;
use crate::format::definition::weight::Weight;
use crate::format::definition::{Definition, Reference, template};
use crate::pipeline::plan::budget::{Author, DefinitionId};
use crate::pipeline::plan::view::View;
use crate::pipeline::reserve::{Request, Reservation};

pub(crate) struct Row<'a> {
    pub name: Name,
    pub images: &'a [Image],
    pub reservation: Option<&'a Reservation>,
    /// In the order in which they apply.
    pub definitions: Vec<Use<'a>>,
    /// The lowest layer that gives it pixels, if any does.
    pub origin: Option<LayerId>,
    /// The sprite whose clip it is.
    pub clip_of: Option<Name>,
    /// Whether it is only there as a clip: no lower layer and no Aseprite file has the name.
    pub is_only_a_clip: bool,
    pub has_clips: bool,
}

/// Why a definition applies to a name.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// It is written for the name, or matches it.
    Plain,
    /// It is one of the `clips` of this definition.
    Declared(DefinitionId),
    /// It makes a sprite from another, and so a clip from each of that one's.
    Derived,
    /// It changes a sprite, and so a clip of that which has art of its own.
    Retouching,
}

impl Role {
    /// Whether masks and parts that the definition names were made for a whole sheet, and not for this clip.
    pub fn was_written_for_sheet(self) -> bool {
        matches!(self, Self::Derived | Self::Retouching)
    }

    pub fn of_parts(self) -> Self {
        if self.was_written_for_sheet() { self } else { Self::Plain }
    }
}

/// A definition as it applies to one name.
pub(crate) struct Use<'a> {
    pub located: &'a Located,
    /// A copy with `{name}` filled in, if its sources hold that, or what the definition means for a clip.
    filled: Option<Box<Definition>>,
    /// What it means where the name has no pixels so far, if that is no error.
    pub fallback: Option<Box<Definition>>,
    author: Author,
    /// What reading it takes.
    pub bytes: u64,
    pub role: Role,
    pub lineage: Lineage,
    pub is_template: bool,
    /// The highest layer that it would not be there without: its own, or that of a template's match.
    pub origin: LayerId,
}

impl<'a> Use<'a> {
    pub fn exact(located: &'a Located) -> Self {
        Self { is_template: false, ..Self::of_template(located, None, &located.key, located.layer) }
    }

    /// A template, for the `name` that it makes or matches because of the layer `origin`.
    pub fn of_template(located: &'a Located, filled: Option<Box<Definition>>, name: &str, origin: LayerId) -> Self {
        let lineage = Lineage::of(filled.as_deref().unwrap_or(&located.definition), name);
        let (author, bytes, origin) = (Author::of(located), located.weight.bytes, origin.max(located.layer));
        Self { located, filled, fallback: None, author, bytes, role: Role::Plain, lineage, is_template: true, origin }
    }

    /// What it means for the clip `name`, which is there because of the layer `origin`. `declared` is that
    /// clip as it was written, unless it is derived.
    pub fn for_clip(&self, meaning: Definition, name: &str, declared: Option<&Definition>, origin: LayerId) -> Self {
        Self {
            author: self.author.for_clip(declared),
            bytes: Weight::of(&meaning).bytes,
            role: declared.map_or(Role::Derived, |_| Role::Declared(self.author.definition)),
            is_template: false,
            ..Self::of_template(self.located, Some(meaning.into()), name, origin.max(self.origin))
        }
    }

    /// Whether it can give a name pixels that has none.
    pub fn has_source(&self) -> bool {
        self.definition().has_source() || self.fallback.is_some()
    }

    pub fn definition(&self) -> &Definition {
        self.filled.as_deref().unwrap_or(&self.located.definition)
    }

    pub fn layer(&self) -> LayerId {
        self.located.layer
    }

    pub fn author(&self) -> Author {
        self.author
    }

    /// Whether it is a template that only changes the names which it matches.
    pub fn is_blanket(&self) -> bool {
        self.is_template && !self.definition().has_source()
    }

    /// Whether it has a `team` that holds after a fresh start.
    pub fn has_lasting_team(&self) -> bool {
        self.is_blanket() && self.definition().team.is_some()
    }

    /// Whether it is a template that changes the pixels which the name has so far.
    pub fn is_retouching(&self) -> bool {
        let definition = self.definition();
        self.is_template
            && self.lineage == Lineage::SoFar
            && (!definition.edits.is_empty() || definition.layers.is_some())
    }

    /// Of a template: its references that held `{name}`, as they are filled in.
    pub fn filled_references(&self) -> Vec<Reference<'_>> {
        let pairs = self.filled.iter().flat_map(|filled| {
            self.located.definition.required_references().into_iter().zip(filled.required_references())
        });
        pairs.filter(|(written, _)| template::is_template(written.text())).map(|(_, filled)| filled).collect()
    }
}

impl<'a> Row<'a> {
    pub fn new(name: Name, images: &'a [Image]) -> Self {
        Self {
            name,
            images,
            reservation: None,
            definitions: Vec::new(),
            origin: None,
            clip_of: None,
            is_only_a_clip: false,
            has_clips: false,
        }
    }

    /// The name that decides its group. A clip shares its sprite's pixels, and so its pages.
    pub fn grouped_as(&self) -> &str {
        self.clip_of.as_deref().filter(|_| self.is_only_a_clip).unwrap_or(&self.name)
    }

    /// Whether it is a clip, and `other` is its sprite or another clip of that.
    pub fn is_kin_of(&self, other: &Self) -> bool {
        self.clip_of.as_ref().is_some_and(|sprite| *sprite == other.name || Some(sprite) == other.clip_of.as_ref())
    }

    pub fn sort_definitions(&mut self) {
        self.definitions.sort_by_key(|used| (used.layer(), used.role == Role::Plain, !used.is_template));
    }

    pub fn is_only_a_sheet_image(&self) -> bool {
        !self.images.is_empty()
            && self.images.iter().all(Image::is_sheet_image)
            && self.definitions.iter().all(|used| used.is_template)
    }

    pub fn is_made_by_code(&self) -> bool {
        self.definitions.iter().any(|used| used.located.place.is_none() && used.definition().has_source())
    }

    /// Works [`origin`](Self::origin) out again.
    pub fn find_origin(&mut self) {
        let image = self.images.iter().find(|image| !image.is_sheet_image()).or(self.images.first());
        let makers = self.definitions.iter().filter(|used| used.has_source()).map(|used| used.origin);
        let own = image.map(|image| image.file.layer()).into_iter().chain(self.reservation.map(|_| LayerId::BASE));
        self.origin = own.chain(makers).min().filter(|_| !self.is_only_a_sheet_image());
    }

    /// The game's request for this very name.
    pub fn final_request(&self) -> Option<&'a Request> {
        match self.reservation {
            Some(Reservation::Request(request)) if request.is_for(&self.name) => Some(request),
            _ => None,
        }
    }

    /// What each layer in the view has for it, lowest first.
    pub fn contributions(&self, view: &View) -> impl Iterator<Item = Contribution<'_>> {
        let shown = self.images.iter().filter(|image| view.shows(image.file.layer()));
        // A sheet's own image counts only where the name means nothing else.
        let has_sprite = shown.clone().any(|image| !image.is_sheet_image());
        let mut images = shown.filter(move |image| !(has_sprite && image.is_sheet_image())).peekable();
        let mut drawn = self.reservation.filter(|reservation| reservation.has_pixels());
        let mut start = 0;
        let all = std::iter::from_fn(move || {
            let rest = &self.definitions[start..];
            let next_layers = [
                drawn.map(|_| LayerId::BASE),
                images.peek().map(|image| image.file.layer()),
                rest.first().map(Use::layer),
            ];
            let layer = next_layers.into_iter().flatten().min()?;
            let file = images.next_if(|image| image.file.layer() == layer);
            let places = start..start + rest.iter().take_while(|used| used.layer() == layer).count();
            start = places.end;
            Some(Contribution { layer, art: drawn.take().map(Art::Code).or(file.map(Art::File)), places })
        });
        all.filter(|contribution| view.shows(contribution.layer))
    }
}

/// What one layer has for one name.
pub(crate) struct Contribution<'a> {
    pub layer: LayerId,
    pub art: Option<Art<'a>>,
    /// Those of its definitions among the row's.
    pub places: std::ops::Range<usize>,
}

/// A layer's own pixels for a name.
#[derive(Clone, Copy)]
pub(crate) enum Art<'a> {
    File(&'a Image),
    /// The game's, which take the place of the base's file.
    Code(&'a Reservation),
}

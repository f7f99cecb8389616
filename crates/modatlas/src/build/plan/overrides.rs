//! How the layers' images and definitions of one name combine.
//!
//! The layers are walked from the base up. A layer's image comes first, and then its definitions.
//!
//! - A readable image replaces the one below. The definitions that worked on the old image are
//!   applied again to the new one. Those that used other sprites instead are cancelled.
//! - A definition joins the end of the name's chain. One that cuts the image, or that is *foreign*
//!   and takes its pixels only from other sprites, starts afresh. Any other builds on the result so
//!   far. See [`Lineage`].
//!
//! For example, with `hero` in three layers:
//!
//! | layer | has | result so far |
//! |---|---|---|
//! | base | a 64×16 image, and `(grid: (frame: (16, 16)))` | 4 frames |
//! | night | `(edits: [Grayscale])` | 4 gray frames |
//! | hd | a 256×64 image | 4 gray frames of 64×64 pixels, still 16×16 on screen |

pub(crate) mod link;

use self::link::{Link, StepStatus};
use super::cut;
use super::definition::apply;
use super::definition::source::{Context, Sources};
use super::draft::Draft;
use super::entry::Outcome;
use super::fault::{Fault, Reporter};
use super::image::fit::InheritedCut;
use super::image::read::Unscaled;
use super::image::{Guidance, WinningImage};
use super::names::row::{Art, Contribution, Use};
use super::names::table::RowId;
use super::properties::Properties;
use super::sprite::PlannedSprite;
use crate::build::reserve::Reservation;
use crate::catalog::inner::{FileId, Image};
use crate::common::name::Name;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::printable;
use crate::format::definition::Grid;
use crate::format::definition::lineage::Lineage;

/// One name, part of the way up the layers.
pub(crate) struct Combination<'a> {
    sources: &'a Sources<'a>,
    row: RowId,
    image: WinningImage,
    /// Each image file so far, and whether it could be read.
    pub files: Vec<(FileId, bool)>,
    /// The definitions so far, in the order in which they apply.
    pub chain: Vec<Link<'a>>,
    result: Option<PlannedSprite>,
    /// Whether the result's pixels come from other sprites, and not from `image`.
    pub is_foreign: bool,
    /// What templates have set, which a fresh start keeps.
    defaults: Properties,
    /// By place in the chain: the definitions that are known to fail, and so size no image.
    ignored_for_scale: Vec<bool>,
}

impl<'a> Combination<'a> {
    /// Walks all the layers of one name.
    pub fn of(row: RowId, sources: &'a Sources<'a>, draft: &mut Draft) -> Self {
        let reported = draft.problems.len();
        let first = Self::walk(row, sources, Vec::new(), draft);
        if !first.chain.iter().any(Link::has_misled) {
            return first;
        }
        // An image is sized from its layer's `scale` and cut before that definition is applied. If the
        // definition then fails, the walk is made again, and ignores it when sizing.
        draft.problems.truncate(reported);
        Self::walk(row, sources, first.chain.iter().map(Link::has_misled).collect(), draft)
    }

    fn walk(row: RowId, sources: &'a Sources<'a>, ignored_for_scale: Vec<bool>, draft: &mut Draft) -> Self {
        let mut combination = Self {
            sources,
            row,
            image: WinningImage::default(),
            files: Vec::new(),
            chain: Vec::new(),
            result: None,
            is_foreign: false,
            defaults: Properties::default(),
            ignored_for_scale,
        };
        for contribution in sources.table.rows[row].contributions() {
            combination.add_layer(contribution, draft);
        }
        combination
    }

    fn name(&self) -> &'a Name {
        &self.sources.table.rows[self.row].name
    }

    fn add_layer(&mut self, contribution: Contribution<'a>, draft: &mut Draft) {
        let mut unit = None;
        match contribution.art {
            Some(Art::Code(reservation)) => {
                self.image.take_reserved(self.name(), reservation, draft);
                self.result.clone_from(&self.image.sprite);
            }
            Some(Art::File(image)) => {
                let read = self.image.read(self.name(), image, self.sources.images, draft);
                self.files.push((image.file, read.is_some()));
                unit = read.map(|new| self.replace_image(new, image, contribution.definitions, draft));
            }
            None => {}
        }
        for used in contribution.definitions {
            self.chain.push(Link::new(used, self.name(), unit));
            self.apply_link(self.chain.len() - 1, draft);
        }
    }

    /// Makes `new` the name's image, applies the chain to it, and returns its scale. `own` are its
    /// layer's definitions, which are not in the chain yet.
    fn replace_image(&mut self, new: Unscaled, image: &Image, own: &[Use], draft: &mut Draft) -> [f32; 2] {
        let (name, catalog) = (self.name(), self.sources.inputs.catalog());
        // If the result came from other sprites, the whole chain is cancelled. Otherwise only the foreign
        // links are.
        let was_foreign = std::mem::take(&mut self.is_foreign);
        for link in self.chain.iter_mut().filter(|link| was_foreign || link.lineage.is_foreign()) {
            link.status = StepStatus::Cancelled;
        }

        let is_trusted = |place: usize| self.ignored_for_scale.get(place) != Some(&true);
        let own = (self.chain.len()..).zip(own).filter(|&(place, _)| is_trusted(place));
        let last_cut = self.chain.iter().enumerate().rfind(|&(place, link)| {
            is_trusted(place) && link.status != StepStatus::Cancelled && link.used.definition().has_cut()
        });
        let guidance = Guidance {
            own: own.map(|(_, used)| used.definition()).collect(),
            inherited_cut: last_cut.map(|(_, link)| InheritedCut {
                definition: link.used.definition(),
                unit: link.unit.unwrap_or([1.0; 2]),
            }),
            foreign: self.result.as_ref().filter(|_| was_foreign),
        };
        let fit = self.image.replace(name, new, image, guidance, catalog);
        if let Some(remark) = fit.remark {
            draft
                .problems
                .push(catalog.blame(Problem::new(ProblemCode::SizeChanged, remark).for_sprite(name), image.file));
        }

        self.result.clone_from(&self.image.sprite);
        if let (Some(frame), Some(result)) = (fit.tiles, &mut self.result)
            && let Ok(frames) = cut::grid(draft, result.frames[0], Grid::new(frame), [1.0; 2])
        {
            result.frames = frames;
        }
        for place in 0..self.chain.len() {
            if self.chain[place].status != StepStatus::Cancelled {
                self.apply_link(place, draft);
            }
        }
        fit.scale
    }

    /// Applies one definition of the chain. If it fails, the result stays as it is.
    fn apply_link(&mut self, place: usize, draft: &mut Draft) {
        let link = &mut self.chain[place];
        let definition = link.used.definition();
        if link.is_blanket() {
            self.defaults.adopt(definition);
        }
        link.applied_to =
            self.image.file.filter(|file| !link.lineage.is_foreign() && file.layer() > link.used.located.layer);

        // A higher layer's sheet comes with its frames, so a lower cut only fills gaps in its properties.
        if link.lineage == Lineage::OwnImage
            && link.applied_to.is_some()
            && self.image.sprite.as_ref().is_some_and(|image| image.frames.len() > 1)
            && let Some(result) = &mut self.result
        {
            result.properties = std::mem::take(&mut result.properties).or(&Properties::of(definition));
            (link.status, link.fault) = (StepStatus::Replaced, None);
            return;
        }
        match self.try_link(place, draft) {
            Ok(sprite) => self.accept(place, sprite),
            Err(fault) => {
                let fault = if self.is_worth_reporting(place, &fault) { fault } else { Fault::Silent };
                (self.chain[place].status, self.chain[place].fault) = (StepStatus::Failed, Some(fault));
            }
        }
    }

    /// The sprite that a link starts from: the bare image if it cuts, and else the result so far.
    fn start_of(&self, link: &Link) -> Option<&PlannedSprite> {
        if link.lineage == Lineage::OwnImage { self.image.sprite.as_ref() } else { self.result.as_ref() }
    }

    fn try_link(&mut self, place: usize, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
        let link = &self.chain[place];
        let (layer, definition) = (link.used.located.layer, link.used.definition());
        // A mod pays for its own definitions, and for the base's where they work on its art.
        draft.budget.payer = self.result.as_ref().filter(|_| !layer.is_mod()).map_or(layer, |result| result.layer);
        let context =
            Context { sources: self.sources, row: self.row, layer, so_far: self.start_of(link), canvas: None };
        let mut sprite = apply(definition, context, draft)?;

        // Where its layer ships the image, `scale` has sized that image already.
        let link = &mut self.chain[place];
        if (link.lineage.is_foreign() || link.unit.is_none())
            && let Some(factor) = sprite.rescaling(definition, &draft.recipes)
        {
            sprite.rescale(*link.rescale.get_or_insert(factor));
        }
        sprite.resize(definition.size);
        Ok(sprite)
    }

    fn accept(&mut self, place: usize, mut sprite: PlannedSprite) {
        let Link { used, lineage, .. } = self.chain[place];
        if lineage != Lineage::SoFar {
            self.chain[..place].iter_mut().for_each(Link::give_way);
            // What templates have set beats what the source brought, and the definition beats both.
            sprite.properties = Properties::of(used.definition()).or(&self.defaults).or(&sprite.properties);
            self.is_foreign = lineage.is_foreign();
        }
        // If the definition came from the game's request, the sprite gets that request's mutation.
        if let Some(Reservation::Request(request)) = self.sources.table.rows[self.row].reservation
            && used.located.place.is_none()
            && used.located.key == *self.name()
        {
            sprite.mutation.clone_from(&request.mutation);
        }
        (self.chain[place].status, self.chain[place].fault) = (StepStatus::Applied, None);
        self.result = Some(sprite);
    }

    fn is_worth_reporting(&self, place: usize, fault: &Fault) -> bool {
        let link = &self.chain[place];
        let lacks_pixels = self.start_of(link).is_none() && !link.lineage.is_foreign();
        let has_earlier_error =
            || self.image.unreadable.is_some() || self.chain[..place].iter().any(|link| link.fault.is_some());
        // A template is written for many names, and may well match some that it can do nothing with.
        let is_made_by_code = matches!(fault, Fault::Problem(problem) if problem.code == ProblemCode::MadeByCode);
        let is_for_others = lacks_pixels && link.is_blanket() || is_made_by_code && link.used.is_template();
        !(is_for_others || lacks_pixels && has_earlier_error())
    }

    /// Reports the definitions that failed, and says what the name came to.
    pub fn finish(self, reporter: &mut Reporter, draft: &mut Draft) -> Outcome {
        let (name, catalog) = (self.name(), self.sources.inputs.catalog());
        let mut unreadable = self.image.unreadable;
        for link in self.chain {
            if let Some(Fault::Unreadable(layer)) = link.fault {
                unreadable = Some(layer);
            }
            let Some(mut problem) = link.fault.and_then(|fault| reporter.problem(fault)) else { continue };
            if let Some((layer, file)) = link.applied_to.map(|file| catalog.file(file)) {
                problem.message += &printable(&format!("; the image is `{}` of `{}`", file.path(), layer.id));
            }
            draft.problems.push(catalog.blame_definition(problem.for_sprite(name), link.used.located));
        }
        self.result.map(Outcome::Sprite).or(unreadable.map(Outcome::Unreadable)).unwrap_or(Outcome::Nothing)
    }
}

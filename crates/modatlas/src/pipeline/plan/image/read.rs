//! One layer's image of a name, before its scale is known.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;

use super::region::{cover, cut_region};
use crate::catalog::inner::{Candidate, CatalogInner, FileId, Image, ImageKind, SheetImageSource};
use crate::common::digest::hash_content;
use crate::common::layer_id::LayerId;
use crate::common::name::{BASE, Name};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{as_floats, as_pixels, show_size};
use crate::format::range::Range;
use crate::format::sheet::contents::SheetSprite;
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::meter::Cost;
use crate::pipeline::plan::recipes::Op;
use crate::pipeline::plan::sprite::properties::Timing;
use crate::pipeline::plan::sprite::{PlannedFrame, PlannedSprite};
use crate::pipeline::plan::view::View;
use crate::pipeline::reserve::Reservation;
use crate::pipeline::survey::Survey;

/// An image whose logical sizes are, so far, its sizes in pixels.
pub(crate) struct Unscaled {
    pub sprite: PlannedSprite,
    /// What the image itself says.
    pub scale: Option<f32>,
    /// For a sheet's region, the images that it lies on.
    pub cut_from: Vec<FileId>,
}

impl Unscaled {
    /// Whether it came with its frames and properties, from a sheet.
    pub fn is_described(&self) -> bool {
        !self.cut_from.is_empty()
    }
}

/// Makes recipes of images whose headers have been read.
#[derive(Clone, Copy)]
pub(crate) struct ImageReader<'a> {
    pub catalog: &'a CatalogInner,
    pub survey: &'a Survey,
    pub view: &'a View,
}

/// The image that a sheet's regions are cut from.
struct Painting {
    file: FileId,
    whole: PlannedFrame,
    /// The size that the sheet's numbers refer to.
    measured_on: Vec2,
}

impl ImageReader<'_> {
    pub fn read(self, image: &Image, draft: &mut Draft) -> Result<Unscaled, Fault> {
        if let ImageKind::Region(sprite, sources) = &image.kind {
            let read = draft.for_image(|draft| self.regions(sprite, sources, image.file, draft));
            return read.map_err(|fault| fault.blamed(|problem| self.catalog.blame(problem, image.file)));
        }
        let sprite = PlannedSprite::new(vec![self.file(image.file, draft)?], image.file.layer());
        Ok(Unscaled { sprite, scale: None, cut_from: Vec::new() })
    }

    fn file(self, file: FileId, draft: &mut Draft) -> Result<PlannedFrame, Box<Problem>> {
        let (identity, header) = self.survey.identity_and_header(file).clone();
        let header = header?;
        let op = Op::Decode { file, identity, header };
        Ok(PlannedFrame::new(draft.insert(op, &[], header.size, file.layer()), as_floats(header.size)))
    }

    fn regions(
        self,
        described: &SheetSprite,
        sources: &[Option<SheetImageSource>],
        sheet: FileId,
        draft: &mut Draft,
    ) -> Result<Unscaled, Fault> {
        draft.limits.check_frames(described.regions.iter().filter(|region| region.blend.is_none()).count() as u64)?;
        let mut sprite = PlannedSprite::new(Vec::new(), sheet.layer());
        let mut paintings = BTreeMap::new();
        for region in &described.regions {
            let source = sources[region.image].as_ref().ok_or(Fault::Silent)?;
            let painting = paintings.entry(region.image).or_insert_with(|| self.painting(source, sheet, draft));
            let Painting { file, whole, measured_on } = painting.as_ref().ok_or(Fault::Unreadable(sheet.layer()))?;
            sprite.layer = sprite.layer.max(file.layer());
            sprite.payer = sprite.layer;
            draft.begin(sprite.layer, sprite.layer);
            let frame = cut_region(region, whole, *measured_on, source.is_premultiplied, draft)?;
            match region.blend.zip(sprite.frames.last_mut()) {
                Some((blend, below)) => cover(below, &frame, blend, draft)?,
                None => sprite.frames.push(frame),
            }
        }
        sprite.place_in_sheet = described.tag.as_ref().map(|(_, choice)| choice.clone());
        let properties = &mut sprite.properties;
        properties.timing = described.durations_ms.as_deref().map(|list| Timing::List(list.into()));
        (properties.play, properties.anchor, properties.nine_slice) =
            (described.play, described.anchor.map(Vec2::from), described.nine_slice);
        let cut_from = paintings.into_values().flatten().map(|painting| painting.file).collect();
        Ok(Unscaled { sprite, scale: described.scale, cut_from })
    }

    /// The first that can be read and holds all the regions, so that no newcomer takes a sheet off its page.
    fn likeliest_candidate(self, source: &SheetImageSource, sheet: FileId) -> Option<&Candidate> {
        let holds_regions = |size| source.fits(size);
        let fits = |page: &&Candidate| {
            let Ok(header) = self.survey.header(page.original) else { return false };
            measured_on(source, page, Some(as_floats(header.size)), sheet).is_some_and(holds_regions)
        };
        // A bad number must not send the sheet to a larger image.
        let is_consistent = source.size.map(as_floats).is_none_or(holds_regions);
        let mut shown = source.candidates.iter().filter(|page| self.view.shows(page.original.layer()));
        let fitting = if is_consistent { shown.find(fits) } else { None };
        fitting.or(source.candidates.first())
    }

    /// The highest repaint that can be read and has the original's proportions, or else the original.
    fn painting(self, source: &SheetImageSource, sheet: FileId, draft: &mut Draft) -> Option<Painting> {
        let page = self.likeliest_candidate(source, sheet)?;
        let read = |file: FileId, draft: &mut Draft| {
            self.file(file, draft).map_err(|problem| draft.problems.push(problem.for_sprite(&page.name))).ok()
        };
        let original = if self.view.shows(page.original.layer()) { read(page.original, draft) } else { None };
        let measured_on = measured_on(source, page, original.as_ref().map(|whole| whole.size), sheet);
        if let Some((whole, stated)) =
            original.as_ref().zip(measured_on).filter(|(whole, stated)| whole.size != *stated)
            && page.original.layer() == sheet.layer()
        {
            let message = format!(
                "its page is {} pixels, and not {} as it says, so its regions are scaled to match",
                show_size(whole.size),
                show_size(stated)
            );
            let warning =
                Problem::new(ProblemCode::SheetAmbiguous, message).with_hint("export it with its image again");
            draft.problems.push(self.catalog.blame(warning, sheet));
        }
        for repaint in page.repaints.iter().rev().filter(|repaint| self.view.shows(repaint.file.layer())) {
            draft.meters.charge(repaint.file.layer(), Cost::TRIAL).ok()?;
            let Some(whole) = read(repaint.file, draft) else { continue };
            let measured_on = measured_on.unwrap_or(whole.size);
            if is_resized(whole.size, measured_on) {
                return Some(Painting { file: repaint.file, whole, measured_on });
            }
            // A sheet that only borrows the page is no reason to blame a third layer.
            if repaint.is_meant && page.original.layer() == sheet.layer() {
                let (layer, file) = self.catalog.file(page.original);
                let message = format!(
                    "it is {} pixels, and so can't repaint the sheet's page `{}` of `{}`, which is {}",
                    show_size(whole.size),
                    file.path(),
                    layer.id,
                    show_size(measured_on)
                );
                let problem = Problem::new(ProblemCode::SheetInvalid, message)
                    .with_hint("keep the page's proportions, or ship a sheet with it");
                draft.problems.push(self.catalog.blame(problem.for_sprite(&page.name), repaint.file));
            }
        }
        Some(Painting { file: page.original, whole: original?, measured_on: measured_on? })
    }
}

/// The size that a sheet's numbers refer to. Some exporters state a wrong one, so the `actual` size of the
/// image that came with the sheet counts for more, unless that image has plainly been resized since.
fn measured_on(source: &SheetImageSource, page: &Candidate, actual: Option<Vec2>, sheet: FileId) -> Option<Vec2> {
    let stated = source.size.map(as_floats);
    let was_resized = |actual: &Vec2| {
        let is_same_picture = |stated: &Vec2| source.fits(*stated) && is_resized(*actual, *stated);
        stated.filter(is_same_picture).is_some_and(|stated| actual[0] >= 1.5 * stated[0] || !source.fits(*actual))
    };
    let own = actual.filter(|actual| page.original.layer() != sheet.layer() || !was_resized(actual));
    if page.original.layer() <= sheet.layer() { own.or(stated).or(actual) } else { stated.or(actual) }
}

/// Whether the two differ only in resolution, to within a pixel.
fn is_resized(size: Vec2, original: Vec2) -> bool {
    let (long, short) = if original[0] > original[1] { (0, 1) } else { (1, 0) };
    (original[short] * size[long] / original[long] - size[short]).abs() <= 1.0
}

/// The pixels that the game has given or promised for `name`. They come with their scale.
pub(crate) fn read_reserved(name: &Name, reservation: &Reservation, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
    let (op, pixels, size, scale) = match *reservation {
        Reservation::Given { ref image, scale } => {
            let op = Op::Given { image: Arc::clone(image), content: hash_content(image.as_bytes()) };
            (op, image.size(), as_floats(image.size()) / scale, scale)
        }
        Reservation::Promised { size, scale } => {
            (Op::Promised(name.clone()), as_pixels(Vec2::from(size) * scale), size.into(), scale)
        }
        Reservation::Request(_) | Reservation::Definition(_) => return Err(Fault::Silent),
    };
    let is_promised = matches!(op, Op::Promised(_));
    let checked = Range::Positive.check("scale", [scale]).and(Range::Positive.check("size", size.to_array()));
    checked.map_err(|fault| Problem::new(ProblemCode::DefinitionInvalid, fault).in_mod(BASE))?;
    draft.limits.check_image(pixels).map_err(|problem| problem.in_mod(BASE))?;
    let recipe = draft.insert(op, &[], pixels, LayerId::BASE);
    let sprite = PlannedSprite::new(vec![PlannedFrame::new(recipe, size)], LayerId::BASE);
    Ok(PlannedSprite { is_promised, scale_by_layer: vec![(LayerId::BASE, Vec2::ONE)], ..sprite })
}

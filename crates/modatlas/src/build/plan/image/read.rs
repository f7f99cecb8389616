//! One layer's image of a name, before its scale is known.

use std::sync::Arc;

use super::region::cut_region;
use crate::build::plan::draft::Draft;
use crate::build::plan::fault::Fault;
use crate::build::plan::properties::Timing;
use crate::build::plan::recipes::Op;
use crate::build::plan::sprite::{PlannedFrame, PlannedSprite};
use crate::build::reserve::Reservation;
use crate::build::survey::{Survey, identity};
use crate::catalog::inner::{CatalogInner, FileId, Image, ImageKind, SheetImageSource};
use crate::common::digest::hash_content;
use crate::common::layer_id::LayerId;
use crate::common::name::{BASE, Name};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{as_floats, as_pixels, over, times};
use crate::format::range::Range;
use crate::format::sheet::contents::SheetSprite;

/// An image whose logical sizes are, so far, its sizes in pixels.
pub(crate) struct Unscaled {
    pub sprite: PlannedSprite,
    /// What the image itself says.
    pub scale: Option<f32>,
    /// Whether it came with its frames and properties, from a sheet.
    pub is_described: bool,
}

/// Makes recipes of images whose headers have been read.
#[derive(Clone, Copy)]
pub(crate) struct ImageReader<'a> {
    pub catalog: &'a CatalogInner,
    pub survey: &'a Survey,
}

impl ImageReader<'_> {
    pub fn read(self, image: &Image, draft: &mut Draft) -> Result<Unscaled, Fault> {
        draft.budget.payer = image.file.layer();
        if let ImageKind::Region(sprite, sheet_images) = &image.kind {
            return self.regions(sprite, sheet_images, image.file, draft);
        }
        let sprite = PlannedSprite::new(vec![self.file(image.file, draft)?], image.file.layer());
        Ok(Unscaled { sprite, scale: None, is_described: false })
    }

    fn file(self, file: FileId, draft: &mut Draft) -> Result<PlannedFrame, Box<Problem>> {
        let header = self.survey.header(file).clone()?;
        // It is paid for once the plan shows that it is needed.
        let recipe =
            draft.recipes.insert(Op::Decode { file, identity: identity(self.catalog, file), header }, &[], header.size);
        Ok(PlannedFrame { recipe, size: as_floats(header.size) })
    }

    fn regions(
        self,
        described: &SheetSprite,
        sheet_images: &[SheetImageSource],
        sheet: FileId,
        draft: &mut Draft,
    ) -> Result<Unscaled, Fault> {
        let in_sheet = |problem: Box<Problem>| Fault::from(self.catalog.blame(*problem, sheet));
        draft.limits.check_frames(described.regions.len() as u64).map_err(in_sheet)?;
        let mut sprite = PlannedSprite::new(Vec::new(), sheet.layer());
        for region in &described.regions {
            let sheet_image = &sheet_images[region.image];
            let mut readable = Vec::new();
            for &file in &sheet_image.candidates {
                match self.file(file, draft) {
                    Ok(frame) => readable.push((file, frame)),
                    Err(problem) => draft.problems.push(problem.for_sprite(&sheet_image.name)),
                }
            }
            let (Some(&(lowest, original)), Some(&(file, top))) = (readable.first(), readable.last()) else {
                return Err(Fault::Unreadable(sheet.layer()));
            };
            // Some exporters state a wrong size. It is trusted only if no image at or below the sheet's
            // layer is readable.
            let measured_on = if lowest.layer() <= sheet.layer() {
                original.size
            } else {
                sheet_image.size.map_or(original.size, as_floats)
            };
            sprite.layer = sprite.layer.max(file.layer());
            sprite
                .frames
                .push(cut_region(region, top, measured_on, sheet_image.is_premultiplied, draft).map_err(in_sheet)?);
        }
        let properties = &mut sprite.properties;
        properties.timing = described.durations_ms.as_deref().map(|list| Timing::List(list.into()));
        (properties.play, properties.anchor, properties.nine_slice) =
            (described.play, described.anchor, described.nine_slice);
        Ok(Unscaled { sprite, scale: described.scale, is_described: true })
    }
}

/// The pixels that the game has given or promised for `name`. They come with their scale.
pub(crate) fn read_reserved(name: &Name, reservation: &Reservation, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
    let (op, pixels, size, scale) = match *reservation {
        Reservation::Given { ref image, scale } => {
            let op = Op::Given { image: Arc::clone(image), content: hash_content(image.as_bytes()) };
            (op, image.size(), over(as_floats(image.size()), [scale; 2]), scale)
        }
        Reservation::Promised { size, scale } => {
            (Op::Promised(name.clone()), as_pixels(times(size, [scale; 2])), size, scale)
        }
        Reservation::Request(_) | Reservation::Definition(_) => return Err(Fault::Silent),
    };
    let is_promised = matches!(op, Op::Promised(_));
    let checked = Range::Positive.check("scale", [scale]).and(Range::Positive.check("size", size));
    checked.map_err(|fault| Problem::new(ProblemCode::DefinitionInvalid, fault).in_mod(BASE))?;
    draft.budget.payer = LayerId::BASE;
    let recipe = draft.add(op, &[], pixels).map_err(|problem| problem.in_mod(BASE))?;
    let sprite = PlannedSprite::new(vec![PlannedFrame { recipe, size }], LayerId::BASE);
    Ok(PlannedSprite { is_promised, scale_by_layer: vec![(LayerId::BASE, [1.0; 2])], ..sprite })
}

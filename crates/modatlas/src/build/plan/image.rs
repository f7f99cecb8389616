//! One layer's image of a name, before its scale is known.

pub(crate) mod fit;

use std::sync::Arc;

use super::recipes::Op;
use super::sprite::{Planned, PlannedFrame, Timing};
use super::{Fault, Planner};
use crate::build::reserve::Reservation;
use crate::build::survey::identity;
use crate::catalog::index::{FileId, Image, ImageKind, PageSource};
use crate::common::digest::hash_content;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{Size, as_floats, as_pixels, over, times};
use crate::format::range::Range;
use crate::format::sheet::contents::{Region, SheetSprite};
use crate::pixels::edit::PixelEdit;

/// An image whose logical sizes are, so far, its sizes in pixels.
pub(crate) struct Unscaled {
    pub sprite: Planned,
    /// What the image itself says.
    pub scale: Option<f32>,
    /// Whether it came with its frames and properties, from a sheet.
    pub is_described: bool,
}

impl Planner<'_> {
    pub(crate) fn read_image(&mut self, image: &Image) -> Result<Unscaled, Fault> {
        self.graph.payer = image.file.layer();
        match &image.kind {
            ImageKind::Region(sprite, pages) => self.read_regions(sprite, pages, image.file),
            _ => Ok(Unscaled {
                sprite: Planned::new(vec![self.file(image.file)?], image.file.layer()),
                scale: None,
                is_described: false,
            }),
        }
    }

    /// What the game's code draws, if it does.
    pub(crate) fn read_reserved(&mut self, row: usize) -> Option<Result<Planned, Fault>> {
        let row = &self.table.rows[row];
        let (op, pixels, size, scale) = match *row.reservation? {
            Reservation::Image { ref image, scale } => {
                let op = Op::Given { image: Arc::clone(image), content: hash_content(image.as_bytes()) };
                (op, image.size(), over(as_floats(image.size()), [scale; 2]), scale)
            }
            Reservation::Supplied { size, scale } => {
                (Op::Promised(row.name.clone()), as_pixels(times(size, [scale; 2])), size, scale)
            }
            _ => return None,
        };
        let is_promised = matches!(op, Op::Promised(_));
        self.graph.payer = 0;
        let checked = Range::Positive.check("scale", [scale]).and(Range::Positive.check("size", size));
        let checked = checked.map_err(|fault| Box::new(Problem::new(ProblemCode::DefinitionInvalid, fault)));
        Some(match checked.and_then(|()| self.graph.add(op, &[], pixels)) {
            Ok(node) => {
                let sprite = Planned::new(vec![PlannedFrame { node, size }], 0);
                Ok(Planned { is_promised, shipped: vec![(0, [1.0; 2])], ..sprite })
            }
            Err(problem) => Err(problem.in_mod(crate::BASE).into()),
        })
    }

    fn file(&mut self, file: FileId) -> Result<PlannedFrame, Fault> {
        let header = self.survey.verdict(file).clone()?;
        // Paid for once it is known to be needed.
        let node = self.graph.insert(
            Op::Decode { file, identity: identity(self.inputs.index, file), header },
            &[],
            header.size,
        );
        Ok(PlannedFrame { node, size: as_floats(header.size) })
    }

    fn read_regions(
        &mut self,
        described: &SheetSprite,
        pages: &[PageSource],
        sheet: FileId,
    ) -> Result<Unscaled, Fault> {
        let index = self.inputs.index;
        let in_sheet = |problem: Box<Problem>| Fault::from(index.blame(*problem, sheet));
        index.game().limits.check_frames(described.regions.len() as u64).map_err(in_sheet)?;
        let mut sprite = Planned::new(Vec::new(), sheet.layer());
        for region in &described.regions {
            let page = &pages[region.page];
            let mut readable = Vec::new();
            for &file in &page.candidates {
                match self.file(file) {
                    Ok(frame) => readable.push((file, frame)),
                    Err(Fault::Problem(problem)) => self.problems.push(problem.for_sprite(&page.name)),
                    Err(_) => {}
                }
            }
            let (Some(&(_, original)), Some(&(file, top))) = (readable.first(), readable.last()) else {
                return Err(Fault::Unreadable(sheet.layer()));
            };
            // Only a repaint is scaled: some exporters give a size that their own page hasn't.
            let measured_on = if readable[0].0.layer() <= sheet.layer() {
                original.size
            } else {
                page.size.map_or(original.size, as_floats)
            };
            sprite.layer = sprite.layer.max(file.layer());
            sprite.frames.push(self.cut_region(region, top, measured_on, page.is_premultiplied).map_err(in_sheet)?);
        }
        let properties = &mut sprite.properties;
        properties.timing = described.durations_ms.as_deref().map(|list| Timing::List(list.into()));
        (properties.play, properties.anchor, properties.nine_slice) =
            (described.play, described.anchor, described.nine_slice);
        Ok(Unscaled { sprite, scale: described.scale, is_described: true })
    }

    fn cut_region(
        &mut self,
        region: &Region,
        page: PlannedFrame,
        measured_on: [f32; 2],
        is_premultiplied: bool,
    ) -> Result<PlannedFrame, Box<Problem>> {
        let Region { at: [x, y], size: [width, height], .. } = *region;
        let fits = |axis: usize| {
            region.size[axis] > 0
                && region.source_size[axis] > 0
                && region.at[axis] as f32 + region.size[axis] as f32 <= measured_on[axis]
        };
        if !(fits(0) && fits(1)) {
            let message = format!(
                "a region of {width}×{height} at {x}, {y} doesn't fit its page of {}×{}",
                measured_on[0], measured_on[1]
            );
            return Err(Problem::new(ProblemCode::SheetInvalid, message).into());
        }
        let mut repaint = over(page.size, measured_on);
        let corner = |at: [f32; 2], repaint| times(at, repaint).map(|at| at.round() as i64);
        let mut size: Size = as_pixels(times(as_floats(region.size), repaint));
        let mut node =
            self.graph.add(Op::Edit(PixelEdit::Window(corner(as_floats(region.at), repaint))), &[page.node], size)?;
        if is_premultiplied {
            node = self.graph.add(Op::Edit(PixelEdit::Unpremultiply), &[node], size)?;
        }
        if region.turns % 2 == 1 {
            size.reverse();
            repaint.reverse();
        }
        if region.turns != 0 {
            node = self.graph.add(Op::Edit(PixelEdit::Turn(region.turns)), &[node], size)?;
        }
        let untrimmed = as_pixels(times(as_floats(region.source_size), repaint));
        if region.offset != [0, 0] || untrimmed != size {
            node = self.graph.add(
                Op::Edit(PixelEdit::Window(corner(region.offset.map(|offset| -offset as f32), repaint))),
                &[node],
                untrimmed,
            )?;
        }
        Ok(PlannedFrame { node, size: as_floats(region.source_size) })
    }
}

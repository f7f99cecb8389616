//! One definition's pipeline: source, cut, frames, edits, properties.

mod composite;
mod source;

use super::recipes::{MENTION_COST, Op};
use super::sprite::{Planned, PlannedFrame, Timing};
use super::{Fault, Planner, cut};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{as_floats, over, times};
use crate::format::definition::edit::Edit;
use crate::format::definition::{Definition, NineSlice, Reference};
use crate::pixels::Filter;
use crate::pixels::edit::PixelEdit;

/// Where a definition's pixels start.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lineage {
    /// It builds on the definitions below.
    SoFar,
    /// It cuts the name's image afresh.
    OwnImage,
    Elsewhere,
}

impl Lineage {
    pub fn of(definition: &Definition, name: &str) -> Self {
        if !definition.has_source() {
            return if definition.has_cut() { Self::OwnImage } else { Self::SoFar };
        }
        let is_itself = |reference: &Reference| [Reference::Itself, Reference::Source(name)].contains(reference);
        if definition.references().iter().any(is_itself) { Self::SoFar } else { Self::Elsewhere }
    }

    pub fn is_foreign(self) -> bool {
        self == Self::Elsewhere
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Context<'c> {
    /// The name being defined.
    pub row: usize,
    /// The definition's.
    pub layer: usize,
    /// What the name itself means as a source.
    pub so_far: Option<&'c Planned>,
    /// In a composite, its logical size and scale.
    pub canvas: Option<([f32; 2], f32)>,
}

impl Planner<'_> {
    /// All but `scale` and `size`.
    pub(crate) fn apply(&mut self, definition: &Definition, context: Context) -> Result<Planned, Fault> {
        self.graph.charge(64)?;
        let limits = &self.inputs.index.game().limits;
        let mut sprite = self.source(definition, context)?;
        sprite.layer = sprite.layer.max(context.layer);
        if sprite.is_promised && (definition.has_cut() || !definition.edits.is_empty()) {
            return Err(self.made_by_code(context.row));
        }
        if definition.has_cut() {
            let [image] = sprite.frames[..] else {
                let message = format!("only one image can be cut, but the source has {} frames", sprite.frames.len());
                return Err(Problem::new(ProblemCode::DefinitionInvalid, message).into());
            };
            if let Some(grid) = definition.grid {
                sprite.frames = cut::grid(&mut self.graph, image, grid, sprite.unit(context.layer), limits)?;
            } else if let Some(strip) = definition.strip {
                sprite.frames = cut::strip(&mut self.graph, image, strip, limits)?;
            }
        }
        let total = sprite.frames.len();
        if let Some(chosen) = &definition.frames {
            limits.check_frames(chosen.len() as u64)?;
            self.graph.charge(chosen.len() as u64 * MENTION_COST)?;
            choose_frames(&mut sprite, chosen)?;
        }
        for edit in &definition.edits {
            self.edit(&mut sprite, edit, definition.frames.as_deref().map(|chosen| (chosen, total)), context)?;
        }
        // A replacement from a higher layer may have another number of frames.
        if let Some(durations) = definition
            .durations_ms
            .as_ref()
            .filter(|list| list.len() != sprite.frames.len() && (sprite.layer == context.layer || list.is_empty()))
        {
            let message =
                format!("`durations_ms` has {} entries, but there are {} frames", durations.len(), sprite.frames.len());
            return Err(Problem::new(ProblemCode::DefinitionInvalid, message).into());
        }
        sprite.properties.adopt(definition);
        if let Some(slice) = definition.nine_slice {
            let unit = sprite.unit(context.layer);
            let [width, height] = times(sprite.size(), unit);
            if slice.left + slice.right > width + 0.01 || slice.top + slice.bottom > height + 0.01 {
                let message = format!(
                    "`nine_slice` edges of {}×{} don't fit a sprite of {width}×{height}",
                    slice.left + slice.right,
                    slice.top + slice.bottom
                );
                return Err(Problem::new(ProblemCode::GridMismatch, message).into());
            }
            sprite.properties.nine_slice = Some(slice.scaled(over([1.0; 2], unit)));
        }
        if sprite.depth > limits.depth {
            let message = format!("definitions refer to definitions past the limit of {} deep", limits.depth);
            return Err(Problem::new(ProblemCode::LimitExceeded, message).into());
        }
        Ok(sprite)
    }

    /// `remembered` is the factor that it came to before, if it has been applied before.
    pub(crate) fn apply_scale(&self, sprite: &mut Planned, definition: &Definition, remembered: &mut Option<[f32; 2]>) {
        // A composite or a shape was drawn at its `scale`.
        if let Some(scale) = definition.scale.filter(|_| definition.layers.is_none() && definition.shape.is_none()) {
            let factor = *remembered.get_or_insert(over(self.graph.scale(sprite.frames[0]), [scale; 2]));
            sprite.rescale(factor);
        }
    }

    pub(crate) fn filter(&self, row: usize) -> Filter {
        let groups = self.inputs.groups;
        groups.0[groups.of(&self.table.rows[row].name)].filter
    }

    /// `choice` is the frames that were kept, and how many there were before.
    fn edit(
        &mut self,
        sprite: &mut Planned,
        edit: &Edit,
        choice: Option<(&[usize], usize)>,
        context: Context,
    ) -> Result<(), Fault> {
        let mut mask = edit.mask().map(|mask| self.input(mask, context)).transpose()?;
        if let Some((mask, (chosen, _))) =
            mask.as_mut().zip(choice).filter(|(mask, (_, total))| mask.frames.len() == *total)
        {
            choose_frames(mask, chosen)?;
        }
        mask.iter().for_each(|mask| sprite.absorb(mask));
        let (unit, filter, before) = (sprite.unit(context.layer), self.filter(context.row), sprite.size());
        for (number, frame) in sprite.frames.iter_mut().enumerate() {
            let (pixels, mut scale) = (self.graph.size(frame.node), self.graph.scale(*frame));
            let (work, size) = edit.in_pixels(pixels, over(scale, unit), filter)?;
            let mut inputs = vec![frame.node];
            if let Some(mask) = &mask {
                inputs.push(self.graph.resized(mask.frames[number % mask.frames.len()].node, pixels, filter)?);
            }
            if matches!(work, PixelEdit::Turn(1 | 3)) {
                scale.reverse();
            }
            let logical = match *edit {
                Edit::Crop { size, .. } | Edit::Resize { size, .. } => over(size, unit),
                _ if size == pixels && !matches!(work, PixelEdit::Turn(_)) => frame.size,
                _ => over(as_floats(size), scale),
            };
            *frame = PlannedFrame { node: self.graph.add(Op::Edit(work), &inputs, size)?, size: logical };
        }
        sprite.properties.nine_slice =
            sprite.properties.nine_slice.and_then(|slice| slices_after(edit, slice, before, sprite.size()));
        Ok(())
    }
}

fn choose_frames(sprite: &mut Planned, chosen: &[usize]) -> Result<(), Fault> {
    let total = sprite.frames.len();
    if let Some(wrong) = chosen.iter().find(|&&frame| frame >= total) {
        return Err(Problem::new(
            ProblemCode::FrameOutOfRange,
            format!("there is no frame {wrong}: the last is {}", total - 1),
        )
        .into());
    }
    sprite.frames = chosen.iter().map(|&frame| sprite.frames[frame]).collect();
    let timing = &mut sprite.properties.timing;
    *timing = timing
        .as_ref()
        .map(|timing| Timing::List(chosen.iter().map(|&frame| timing.duration_ms(frame, total)).collect()));
    Ok(())
}

/// Slices follow the pixels that they mark.
fn slices_after(edit: &Edit, slice: NineSlice, before: [f32; 2], after: [f32; 2]) -> Option<NineSlice> {
    let NineSlice { left, right, top, bottom } = slice;
    let turn =
        |slice: NineSlice| NineSlice { left: slice.bottom, top: slice.left, right: slice.top, bottom: slice.right };
    Some(match edit {
        Edit::FlipX => NineSlice { left: right, right: left, ..slice },
        Edit::FlipY => NineSlice { top: bottom, bottom: top, ..slice },
        Edit::Turn(quarters) => (0..quarters.rem_euclid(4)).fold(slice, |slice, _| turn(slice)),
        Edit::Resize { .. } => slice.scaled(over(after, before)),
        Edit::Outline { .. } => {
            let [x, y] = [0, 1].map(|axis| (after[axis] - before[axis]) / 2.0);
            NineSlice { left: left + x, right: right + x, top: top + y, bottom: bottom + y }
        }
        Edit::Crop { .. } => return None,
        _ => slice,
    })
}

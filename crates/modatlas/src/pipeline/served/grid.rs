//! A sprite's frames as a regular grid. The game chooses the cells, so no mod can change their number.

use glam::{UVec2, Vec2};

use crate::common::size::{as_floats, as_pixels};
use crate::pipeline::plan::Plan;
use crate::pipeline::plan::recipes::{Op, Recipes};
use crate::pipeline::resolve::describe::timing_of;
use crate::pixels::Filter;
use crate::pixels::edit::PixelEdit;

/// Any device can hold it. Larger art is scaled down.
const LONGEST_SIDE: u32 = 4096;
const MOST_CELLS: u32 = 256;

/// The last is the grid. `None` if the name has no pixels, or a side has no cell or too many.
pub(super) fn steps(plan: &Plan, name: &str, cells: [u32; 2]) -> Option<Recipes> {
    let entry = &plan.entries[plan.find(name).filter(|_| cells.iter().all(|side| (1..=MOST_CELLS).contains(side)))?];
    let (sprite, cells) = (entry.sprite()?, UVec2::from(cells));
    let (length, count, timing) = (sprite.length(), cells.element_product() as usize, timing_of(entry, sprite));
    let mut ends: Vec<f32> = (0..length).map(|frame| timing.map_or(1.0, |it| it.duration_ms(frame, length))).collect();
    (1..length).for_each(|frame| ends[frame] += ends[frame - 1]);
    let frame_at = |cell: usize| {
        let time = (cell as f32 + 0.5) / count as f32 * ends[length - 1];
        if count == length { cell } else { ends.partition_point(|&end| end <= time).min(length - 1) }
    };
    let frames: Vec<_> = (0..count).map(|cell| &sprite.frames[frame_at(cell)]).collect();

    let sharpest = frames.iter().map(|frame| frame.scale(&plan.recipes)).fold(Vec2::ZERO, Vec2::max);
    let room = (LONGEST_SIDE / cells).as_vec2() / (sprite.size() * sharpest);
    let scale = sharpest * room.min_element().min(1.0);
    let (cell, anchor) = (as_floats(as_pixels(sprite.size() * scale)), sprite.properties.anchor_place());
    let (mut steps, drawn) = plan.recipes.leading_to(&Vec::from_iter(frames.iter().map(|frame| frame.recipe)));
    let (mut inputs, mut corners) = (Vec::new(), Vec::new());
    for ((number, frame), recipe) in (0..).zip(frames).zip(drawn) {
        let size = as_pixels(frame.size * scale);
        let filter = if steps[recipe].size < size { Filter::Nearest } else { Filter::Linear };
        let is_right = steps[recipe].size == size;
        inputs.push(if is_right { recipe } else { steps.insert(Op::Edit(PixelEdit::Resize(filter)), &[recipe], size) });
        let within = ((cell - as_floats(size)) * anchor.clamp(Vec2::ZERO, Vec2::ONE)).round();
        corners.push((UVec2::new(number % cells.x, number / cells.x).as_vec2() * cell + within).as_i64vec2().into());
    }
    steps.insert(Op::Paste(corners), &inputs, as_pixels(cell * cells.as_vec2()));
    Some(steps)
}

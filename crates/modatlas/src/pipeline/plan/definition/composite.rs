//! Parts and shapes, drawn into one frame. A part is one of a definition's `layers`.

use super::beat::Beat;
use super::marks::as_anchor;
use super::source::{Canvas, Context, made_by_code};
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{as_pixels, times};
use crate::format::definition::Definition;
use crate::format::definition::lineage::Lineage;
use crate::pipeline::plan::budget::{Author, Budget, Supplier};
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::recipes::Op;
use crate::pipeline::plan::sprite::{PlannedFrame, PlannedSprite};
use crate::pipeline::plan::team::composite_mask;
use crate::pixels::color::Rgba;
use crate::pixels::edit::blend::Shape;

/// Plans a part, which is a definition like any other.
type PlanPart = fn(&Definition, Context, &mut Draft) -> Result<PlannedSprite, Fault>;

pub(super) fn draw_shape(
    definition: &Definition,
    shape: Shape,
    context: Context,
    draft: &mut Draft,
) -> Result<PlannedSprite, Fault> {
    let Some(size) = definition.size.or(context.canvas.map(|canvas| canvas.size)) else {
        return Err(
            Problem::new(ProblemCode::DefinitionInvalid, "a shape needs a `size`, or a `canvas` to fill").into()
        );
    };
    let scale = definition.scale.or(context.canvas.map(|canvas| canvas.scale)).unwrap_or(1.0);
    let op = Op::Shape(shape.scaled(scale), definition.color.unwrap_or(Rgba([255; 4])));
    let payer = context
        .canvas
        .filter(|_| definition.size.is_none() || !context.author.layer.is_mod())
        .map_or(context.author.layer, |canvas| canvas.payer);
    let recipe = draft.add(op, &[], as_pixels(times(size, [scale; 2])), payer)?;
    Ok(PlannedSprite::new(vec![PlannedFrame::new(recipe, size)], context.author.layer))
}

pub(super) fn composite(
    definition: &Definition,
    parts: &[Definition],
    context: Context,
    draft: &mut Draft,
    plan_part: PlanPart,
) -> Result<PlannedSprite, Fault> {
    let (parts, mut sprites, mut canvas) = plan_parts(definition, parts, context, draft, plan_part)?;
    let mut result = PlannedSprite::new(Vec::new(), context.author.layer);
    sprites.iter().for_each(|sprite| result.absorb(sprite));
    result.ramp = sprites.iter().find_map(|sprite| sprite.ramp.clone());
    let beat = Beat::of(&mut sprites, context.role, canvas.payer, draft)?;
    (result.properties, result.place_in_sheet) = (beat.properties.clone(), beat.place_in_sheet.clone());

    let boxes: Vec<_> = sprites.iter().map(PlannedSprite::size).collect();
    let centered = |whole: &[f32; 2]| [0, 1].map(|axis| (canvas.size[axis] - whole[axis]) / 2.0);
    let mut corners: Vec<_> =
        parts.iter().zip(&boxes).map(|(part, whole)| part.at.unwrap_or(centered(whole))).collect();
    let (shift, grown) = holding(&corners, &boxes, canvas);
    result.has_lost_part |= grown != canvas.size && definition.grow.is_none() && definition.canvas.is_none();
    if definition.grow == Some(true) {
        // The anchor stays where it was on the art.
        let is_so_far = Lineage::of(definition, context.name()) == Lineage::SoFar;
        let [x, y] =
            context.so_far.filter(|_| is_so_far).and_then(|sprite| sprite.properties.anchor).unwrap_or_default();
        let place = times([0.5 + x, 0.5 - y], canvas.size);
        result.properties.anchor = Some(as_anchor([0, 1].map(|axis| (place[axis] + shift[axis]) / grown[axis])));
        corners.iter_mut().for_each(|corner| *corner = [corner[0] + shift[0], corner[1] + shift[1]]);
        canvas.size = grown;
        canvas.payer = canvas_payer(definition, Some(grown), sprites.iter(), context.author, &mut draft.budget);
    }
    for ((sprite, corner), whole) in
        sprites.iter().zip(&corners).zip(&boxes).filter(|((sprite, _), _)| !sprite.properties.points.is_empty())
    {
        let points = &sprite.properties.points;
        draft
            .budget
            .charge(canvas.payer, points.changing(beat.frames).times(2) + result.properties.points.changing(0))?;
        let on_canvas =
            |place: [f32; 2]| [0, 1].map(|axis| (corner[axis] + place[axis] * whole[axis]) / canvas.size[axis]);
        let chosen: Vec<_> = (0..beat.frames).map(|number| beat.frame_of(sprite, number)).collect();
        result.properties.points = result.properties.points.or(&points.of_frames(&chosen).moved(on_canvas));
    }

    let (filter, scale) = (context.filter(), [canvas.scale; 2]);
    let size = as_pixels(times(canvas.size, scale));
    for number in 0..beat.frames {
        let (mut inputs, mut places, mut masks) = (Vec::new(), Vec::new(), Vec::new());
        for (((sprite, part), whole), corner) in sprites.iter().zip(&parts).zip(&boxes).zip(&corners) {
            let frame = sprite.frames[beat.frame_of(sprite, number)];
            // A frame that is smaller than its sprite's largest aligns on the anchor.
            let [x, y] = sprite.properties.anchor.unwrap_or_default();
            let toward_anchor = [0.5 + x, 0.5 - y];
            let at = [0, 1].map(|axis| corner[axis] + (whole[axis] - frame.size[axis]) * toward_anchor[axis]);
            let mut resized = |recipe| draft.resized(recipe, as_pixels(times(frame.size, scale)), filter, canvas.payer);
            inputs.push(resized(frame.recipe)?);
            masks.push(frame.mask.map(resized).transpose()?);
            places.push((times(at, scale).map(|at| i64::from(at.round() as i32)), part.blend.unwrap_or_default()));
        }
        let mask = composite_mask(&inputs, &masks, &places, size, canvas.payer, draft)?;
        result.frames.push(PlannedFrame {
            mask,
            recipe: draft.add(Op::Composite(places), &inputs, size, canvas.payer)?,
            size: canvas.size,
        });
    }
    Ok(result)
}

/// How far the canvas must grow up and to the left to hold the parts, and its size then. It grows by whole pixels.
fn holding(corners: &[[f32; 2]], boxes: &[[f32; 2]], canvas: Canvas) -> ([f32; 2], [f32; 2]) {
    let margin = |beyond: &dyn Fn(usize) -> f32| {
        ((0..corners.len()).map(beyond).fold(0.0, f32::max) * canvas.scale - 0.01).ceil().max(0.0) / canvas.scale
    };
    let shift = [0, 1].map(|axis| margin(&|part| -corners[part][axis]));
    let after = [0, 1].map(|axis| margin(&|part| corners[part][axis] + boxes[part][axis] - canvas.size[axis]));
    (shift, [0, 1].map(|axis| (shift[axis] + canvas.size[axis] + after[axis]).min(1e9)))
}

/// The parts that are there, with their sprites. Shapes come last, since the other parts decide the canvas on
/// which they are drawn.
fn plan_parts<'d>(
    definition: &Definition,
    parts: &'d [Definition],
    context: Context,
    draft: &mut Draft,
    plan_part: PlanPart,
) -> Result<(Vec<&'d Definition>, Vec<PlannedSprite>, Canvas), Fault> {
    let context = Context { role: context.role.of_parts(), ..context };
    let (mut present, mut sprites) = (Vec::new(), Vec::new());
    let mut sharpest = context.canvas.map_or(1.0, |canvas| canvas.scale);
    for part in parts {
        let planned = part.shape.is_none().then(|| plan_part(part, Context { canvas: None, ..context }, draft));
        let mut slot = match planned.transpose() {
            Err(fault) if part.is_optional() && fault.is_lack_of_source() => continue,
            other => other?,
        };
        if let Some(sprite) = &mut slot {
            if sprite.is_promised {
                return Err(made_by_code(context.name()));
            }
            if let Some(factor) = sprite.rescaling(part, &draft.recipes) {
                sprite.rescale(factor);
            }
            sharpest = sprite.frames.iter().flat_map(|frame| frame.scale(&draft.recipes)).fold(sharpest, f32::max);
            sprite.resize(part.size);
            sprite.credit(context.author.layer, &draft.recipes);
        }
        present.push(part);
        sprites.push(slot);
    }
    if present.is_empty() {
        return Err(Problem::new(ProblemCode::UnknownSource, "all its layers are optional, and none is there").into());
    }
    let scale = definition.scale.unwrap_or(sharpest);
    let size = definition.canvas.or(sprites[0].as_ref().map(PlannedSprite::size)).or(present[0].size);
    let payer = canvas_payer(definition, size, sprites.iter().flatten(), context.author, &mut draft.budget);
    let on_canvas = Context { canvas: size.map(|size| Canvas { size, scale, payer }), ..context };
    let with_shapes = sprites
        .into_iter()
        .zip(&present)
        .map(|(sprite, part)| sprite.map_or_else(|| plan_part(part, on_canvas, draft), Ok));
    let sprites: Vec<_> = with_shapes.collect::<Result<_, _>>()?;
    let size = size.unwrap_or_else(|| sprites[0].size());
    Ok((present, sprites, Canvas { size, scale, payer }))
}

/// A mod pays for a canvas that it has made much larger than the parts, or given a scale of its own.
fn canvas_payer<'s>(
    definition: &Definition,
    size: Option<[f32; 2]>,
    parts: impl Iterator<Item = &'s PlannedSprite> + Clone,
    author: Author,
    budget: &mut Budget,
) -> LayerId {
    let extent = |[width, height]: [f32; 2]| width * height;
    let largest = parts.clone().map(|part| extent(part.size())).fold(0.0, f32::max);
    if author.layer.is_mod() && (definition.scale.is_some() || size.is_none_or(|size| extent(size) > 4.0 * largest)) {
        return author.layer;
    }
    budget.payer(author, parts.map(|part| part.supplier).fold(Supplier::ordinary(LayerId::BASE), Supplier::or_greater))
}

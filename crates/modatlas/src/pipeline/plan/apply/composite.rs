//! Overlays and shapes, drawn into one frame. An overlay is one of a definition's `layers`.

use glam::Vec2;

use super::frames::choose_frames;
use super::scope::{Canvas, Scope, made_by_code};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::as_pixels;
use crate::format::definition::Definition;
use crate::format::definition::lineage::Lineage;
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::facings::arrange;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::maps;
use crate::pipeline::plan::recipes::Op;
use crate::pipeline::plan::sprite::properties::Properties;
use crate::pipeline::plan::sprite::{PlannedFrame, PlannedSprite};
use crate::pixels::color::Rgba;
use crate::pixels::edit::blend::Shape;

/// Plans an overlay, which is a definition like any other.
type Apply = fn(&Definition, Scope, &mut Draft) -> Result<PlannedSprite, Fault>;

struct Overlay<'d> {
    definition: &'d Definition,
    sprite: PlannedSprite,
    /// Logical, on the canvas.
    corner: Vec2,
    size: Vec2,
}

pub(super) fn draw_shape(
    definition: &Definition,
    shape: Shape,
    scope: Scope,
    draft: &mut Draft,
) -> Result<PlannedSprite, Fault> {
    let Some(size) = definition.size.map(Vec2::from).or(scope.canvas.map(|canvas| canvas.size)) else {
        let message = "a shape needs a `size`, or a `canvas` to fill";
        return Err(Problem::new(ProblemCode::DefinitionInvalid, message).into());
    };
    let scale = definition.scale.or(scope.canvas.map(|canvas| canvas.scale)).unwrap_or(1.0);
    let op = Op::Shape(shape.scaled(scale), definition.color.unwrap_or(Rgba([255; 4])));
    let recipe = draft.add(op, &[], as_pixels(size * scale))?;
    Ok(PlannedSprite::new(vec![PlannedFrame::new(recipe, size)], scope.layer))
}

pub(super) fn composite(
    definition: &Definition,
    overlays: &[Definition],
    scope: Scope,
    draft: &mut Draft,
    apply: Apply,
) -> Result<PlannedSprite, Fault> {
    let (mut overlays, mut canvas) = plan_overlays(definition, overlays, scope, draft, apply)?;
    let mut result = PlannedSprite::new(Vec::new(), scope.layer);
    overlays.iter().for_each(|overlay| result.absorb(&overlay.sprite));
    result.ramp = overlays.iter().find_map(|overlay| overlay.sprite.ramp.clone());
    let (facings, length) = bring_into_step(&mut overlays, &mut result, scope, draft)?;
    // A shorter overlay repeats, and one with fewer facings gives its nearest.
    let frame_of = |sprite: &PlannedSprite, frame: usize| {
        let own_facings = sprite.frames.len() / sprite.length();
        let facing = (frame / length * own_facings + facings / 2) / facings % own_facings;
        facing * sprite.length() + frame % length % sprite.length()
    };

    for overlay in &mut overlays {
        overlay.size = overlay.sprite.size();
        overlay.corner = overlay.definition.at.map_or((canvas.size - overlay.size) / 2.0, Vec2::from);
    }
    let (shift, grown) = holding(&overlays, canvas);
    result.has_cut_off_overlay |= grown != canvas.size && definition.grow.is_none() && definition.canvas.is_none();
    if definition.grow == Some(true) {
        // The anchor stays where it was on the art.
        let place = match scope.so_far {
            Some(so_far) if Lineage::of(definition, &scope.row().name) == Lineage::SoFar => {
                so_far.properties.anchor_place()
            }
            _ => Vec2::splat(0.5),
        };
        result.properties.set_anchor_place((place * canvas.size + shift) / grown);
        overlays.iter_mut().for_each(|overlay| overlay.corner += shift);
        canvas.size = grown;
    }

    for Overlay { sprite, corner, size, .. } in overlays.iter().filter(|it| !it.sprite.properties.points.is_empty()) {
        draft.allow_frames(sprite, facings * length)?;
        draft.allow_frames(&result, 0)?;
        let chosen: Vec<_> = (0..facings * length).map(|number| frame_of(sprite, number)).collect();
        let points = sprite.properties.points.of_frames(&chosen).moved(|place| (corner + place * size) / canvas.size);
        result.properties.points = result.properties.points.or(&points);
    }

    let (filter, pixels) = (scope.filter(), as_pixels(canvas.size * canvas.scale));
    for number in 0..facings * length {
        let (mut frames, mut places) = (Vec::new(), Vec::new());
        for Overlay { definition, sprite, corner, size } in &overlays {
            let frame = &sprite.frames[frame_of(sprite, number)];
            // A frame that is smaller than its sprite's largest aligns on the anchor.
            let at = (corner + (size - frame.size) * sprite.properties.anchor_place()) * canvas.scale;
            frames.push(maps::resized(frame, as_pixels(frame.size * canvas.scale), filter, draft)?);
            places.push((at.round().as_ivec2().as_i64vec2().into(), definition.blend.unwrap_or_default()));
        }
        let maps = maps::of_composite(&frames, &places, pixels, draft)?;
        let inputs: Vec<_> = frames.iter().map(|frame| frame.recipe).collect();
        let recipe = draft.add(Op::Composite(places), &inputs, pixels)?;
        result.frames.push(PlannedFrame { recipe, size: canvas.size, maps });
    }
    Ok(result)
}

/// The overlays that are there. Shapes come last, since the others decide the canvas on which they are drawn.
fn plan_overlays<'d>(
    composite: &Definition,
    definitions: &'d [Definition],
    scope: Scope,
    draft: &mut Draft,
    apply: Apply,
) -> Result<(Vec<Overlay<'d>>, Canvas), Fault> {
    let (mut present, mut sharpest) = (Vec::new(), scope.canvas.map_or(1.0, |canvas| canvas.scale));
    for definition in definitions {
        if definition.shape.is_some() {
            present.push((definition, None));
            continue;
        }
        let mut sprite = match apply(definition, scope.for_overlay(definition, None), draft) {
            Err(fault) if definition.is_optional() && fault.is_lack_of_source() => continue,
            Ok(sprite) if sprite.is_promised => return Err(made_by_code(&scope.row().name)),
            other => other?,
        };
        if let Some(scale) = definition.scale_of_source() {
            sprite.rescale(sprite.frames[0].scale(&draft.recipes) / scale);
        }
        sharpest = sprite.frames.iter().map(|frame| frame.scale(&draft.recipes).max_element()).fold(sharpest, f32::max);
        sprite.resize(definition.size);
        sprite.credit(scope.layer, None, &draft.recipes);
        present.push((definition, Some(sprite)));
    }
    let Some((first, first_sprite)) = present.first() else {
        return Err(Problem::new(ProblemCode::UnknownSource, "all its `layers` are optional, and none is there").into());
    };
    let scale = composite.scale.unwrap_or(sharpest);
    let size = composite.canvas.map(Vec2::from).or(first_sprite.as_ref().map(PlannedSprite::size));
    let canvas = size.or(first.size.map(Vec2::from)).map(|size| Canvas { size, scale });
    let mut overlays = Vec::new();
    for (definition, sprite) in present {
        let sprite = sprite.map_or_else(|| apply(definition, scope.for_overlay(definition, canvas), draft), Ok)?;
        overlays.push(Overlay { definition, sprite, corner: Vec2::ZERO, size: Vec2::ZERO });
    }
    let canvas = canvas.unwrap_or(Canvas { size: overlays[0].sprite.size(), scale });
    Ok((overlays, canvas))
}

/// Brings the overlays into one order of facings, and gives the `result` their timing. It has the most facings of any, and
/// in each the most frames of any, which are returned.
fn bring_into_step(
    overlays: &mut [Overlay],
    result: &mut PlannedSprite,
    scope: Scope,
    draft: &mut Draft,
) -> Result<(usize, usize), Fault> {
    let mut sprites: Vec<_> = overlays.iter_mut().map(|overlay| &mut overlay.sprite).collect();
    let as_clip =
        |sprite: &&mut PlannedSprite| Some((sprite.place_in_sheet.clone()?, sprite.properties.facings.clone()));
    if scope.role.was_written_for_sheet()
        && let Some((choice, facings)) = sprites.iter().find_map(as_clip)
    {
        // An overlay that has a frame for each of the sheet's goes with the clip's.
        for sprite in sprites.iter_mut().filter(|it| it.place_in_sheet.is_none() && it.frames.len() == choice.out_of) {
            choose_frames(sprite, &choice.chosen, draft)?;
            (sprite.properties.facings, sprite.properties.is_sheet) = (facings.clone(), false);
        }
        result.place_in_sheet = Some(choice);
    }
    let mut layouts = sprites.iter().filter_map(|sprite| sprite.layout());
    if layouts.next().is_some_and(|first| first.is_interleaved || layouts.any(|other| other != first)) {
        sprites.iter_mut().try_for_each(|sprite| arrange(sprite, draft))?;
        result.place_in_sheet = None;
    }

    let last_first = || sprites.iter().rev().map(|sprite| &**sprite);
    let facings = |sprite: &PlannedSprite| sprite.frames.len() / sprite.length();
    let longest = last_first().max_by_key(|it| (it.length(), it.properties.timing.is_some())).unwrap_or(sprites[0]);
    let lead =
        last_first().filter(|it| it.properties.facings.is_some()).max_by_key(|it| facings(it)).unwrap_or(longest);
    let frames = facings(lead) * longest.length();
    draft.limits.check_frames(frames as u64)?;
    result.place_in_sheet.take_if(|choice| choice.chosen.len() != frames);
    result.properties = Properties {
        timing: longest.properties.timing.clone(),
        play: longest.properties.play,
        facings: lead.properties.facings.clone(),
        is_sheet: lead.properties.is_sheet,
        events: sprites.iter().find_map(|sprite| sprite.properties.events.clone()),
        ..Properties::default()
    };
    Ok((facings(lead), longest.length()))
}

/// How far the canvas must grow up and to the left to hold the overlays, and its size then. It grows by whole pixels.
fn holding(overlays: &[Overlay], canvas: Canvas) -> (Vec2, Vec2) {
    let margin = |beyond: &dyn Fn(&Overlay) -> Vec2| {
        let furthest = overlays.iter().map(beyond).fold(Vec2::ZERO, Vec2::max);
        (furthest * canvas.scale - 0.01).ceil().max(Vec2::ZERO) / canvas.scale
    };
    let (before, after) = (margin(&|it| -it.corner), margin(&|it| it.corner + it.size - canvas.size));
    (before, (before + canvas.size + after).min(Vec2::splat(1e9)))
}

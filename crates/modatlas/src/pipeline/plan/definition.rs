//! One definition's pipeline: source, cut, frames, team, edits, properties.

mod beat;
mod clip;
mod composite;
mod edit;
pub(crate) mod frames;
pub(crate) mod marks;
pub(crate) mod source;

use std::sync::Arc;

use self::clip::start_from_sprite;
use self::composite::{composite, draw_shape};
use self::edit::{apply_edit, mask_for};
use self::frames::keep_frames;
use self::marks::{anchor_place, as_anchor, check_counts, points_of, set_events, set_facings};
use self::source::{Context, made_by_code};
use super::cut;
use super::draft::Draft;
use super::fault::Fault;
use super::names::row::Role;
use super::sprite::PlannedSprite;
use super::team::{set_mask, set_ramp};
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{over, times};
use crate::format::definition::facings::Layout;
use crate::format::definition::lineage::Lineage;
use crate::format::definition::team::Team;
use crate::format::definition::{Definition, Grid};
use crate::format::sheet::contents::Choice;

/// Applies all of `definition` but its `scale` and `size`, whose meaning depends on where it stands.
pub(crate) fn apply(definition: &Definition, context: Context, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
    let (mut sprite, layer) = (source(definition, context, draft)?, context.author.layer);
    sprite.layer = sprite.layer.max(layer);
    if sprite.is_promised && (definition.has_cut() || !definition.edits.is_empty() || definition.team.is_some()) {
        return Err(made_by_code(context.name()));
    }
    sprite.payer = draft.budget.payer(context.author, sprite.supplier);
    let choice = find_frames(&mut sprite, definition, context, draft)?;
    let choice = choice.or_else(|| sprite.place_in_sheet.clone().filter(|_| context.role.was_written_for_sheet()));
    sprite.properties.points = points_of(&sprite, definition, layer, draft)?.or(&sprite.properties.points);
    if let Some(team) = &definition.team {
        set_team(&mut sprite, team, choice.as_deref(), context, draft)?;
    }
    apply_edits(&mut sprite, definition, choice.as_deref(), context, draft)?;
    check_counts(&sprite, definition, layer)?;
    set_events(&mut sprite, definition, draft)?;
    set_properties(&mut sprite, definition, layer)?;
    if sprite.depth > draft.limits.depth {
        let message = format!("definitions refer to definitions past the limit of {} deep", draft.limits.depth);
        return Err(Problem::new(ProblemCode::LimitExceeded, message).into());
    }
    Ok(sprite)
}

/// Does to a clip with art of its own, which is the context's result so far, what `definition` did to the
/// look of its sprite. Its frames and timing stay.
pub(crate) fn retouch(definition: &Definition, context: Context, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
    let holds_sprite = definition.layers.is_some() && Lineage::of(definition, context.name()) == Lineage::SoFar;
    let mut clip = if holds_sprite { source(definition, context, draft) } else { context.result_so_far(draft) }?;
    clip.layer = clip.layer.max(context.author.layer);
    clip.payer = draft.budget.payer(context.author, clip.supplier);
    let choice = clip.place_in_sheet.clone();
    // A mask was drawn for the sheet, and means nothing on other art.
    if let Some(team) =
        definition.team.as_ref().filter(|team| !clip.has_team() && (team.mask.is_none() || choice.is_some()))
    {
        set_team(&mut clip, team, choice.as_deref(), context, draft)?;
    }
    apply_edits(&mut clip, definition, choice.as_deref(), context, draft)?;
    clip.properties.anchor = definition.anchor.or(clip.properties.anchor);
    Ok(clip)
}

/// Cuts, chooses, and says which frames were chosen.
fn find_frames(
    sprite: &mut PlannedSprite,
    definition: &Definition,
    context: Context,
    draft: &mut Draft,
) -> Result<Option<Arc<Choice>>, Fault> {
    cut_into_frames(sprite, definition, context.author.layer, draft)?;
    let is_slice = context.takes_from_sheet(definition);
    if !is_slice {
        if definition.has_source() && (definition.frames.is_some() || definition.has_cut()) {
            // These are other frames than its source's facings and events were for.
            (sprite.properties.facings, sprite.properties.is_sheet, sprite.properties.events) = (None, false, None);
        } else if let Some(layout) =
            sprite.layout().filter(|_| definition.has_choice() && definition.frames.is_none() && !definition.has_cut())
        {
            sprite.properties.facings = Some(Layout { stride: Some(sprite.length()), ..layout.clone() }.into());
        }
    }
    if matches!(context.role, Role::Declared(_)) {
        start_from_sprite(sprite, definition, context, draft)?;
    }
    let had_facings = sprite.properties.facings.is_some();
    set_facings(sprite, definition);
    let choice = keep_frames(sprite, definition, draft)?;
    sprite.properties.is_sheet |= !definition.clips.is_empty() && (definition.facings.is_some() || !had_facings);
    if choice.is_some() || definition.has_cut() {
        sprite.place_in_sheet = choice.clone().filter(|_| is_slice);
    }
    Ok(choice)
}

/// An `anchor_px` marks a place in the art, and so moves with the edits.
fn apply_edits(
    sprite: &mut PlannedSprite,
    definition: &Definition,
    choice: Option<&Choice>,
    context: Context,
    draft: &mut Draft,
) -> Result<(), Fault> {
    let mut anchor = anchor_place(sprite, definition, context.author.layer);
    for edit in &definition.edits {
        apply_edit(sprite, edit, choice, &mut anchor, context, draft)?;
    }
    sprite.properties.anchor = anchor.map(as_anchor).or(sprite.properties.anchor);
    Ok(())
}

/// Gives a sprite that has no team area that of a template.
pub(crate) fn fill_in_team(
    sprite: &mut PlannedSprite,
    template: &Definition,
    context: Context,
    draft: &mut Draft,
) -> Result<(), Fault> {
    if let Some(team) = template.team.as_ref().filter(|_| !sprite.has_team() && !sprite.is_promised) {
        let mut with_team = sprite.clone();
        with_team.payer = draft.budget.payer(context.author, sprite.supplier);
        set_team(&mut with_team, team, None, context, draft)?;
        *sprite = with_team;
    }
    Ok(())
}

fn set_team(
    sprite: &mut PlannedSprite,
    team: &Team,
    choice: Option<&Choice>,
    context: Context,
    draft: &mut Draft,
) -> Result<(), Fault> {
    match &team.mask {
        Some(name) => {
            let shaper = sprite.layer;
            let mask = mask_for(sprite, name, choice, context, draft)?;
            let is_for_older_art = mask.layer.max(context.author.layer) < shaper;
            set_mask(sprite, &mask, is_for_older_art, context.filter(), draft)
        }
        None => set_ramp(sprite, &team.ramp, draft),
    }
}

fn source(definition: &Definition, context: Context, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
    let mut sprite = if let Some(name) = &definition.from {
        context.lookup(name, draft)
    } else if let Some(names) = &definition.sequence {
        context.concatenate(names.iter().map(String::as_str), draft)
    } else if let Some(pattern) = &definition.pattern {
        context.matches_of(pattern, draft)
    } else if let Some(parts) = &definition.layers {
        composite(definition, parts, context, draft, apply)
    } else if let Some(shape) = definition.shape {
        draw_shape(definition, shape, context, draft)
    } else {
        context.result_so_far(draft)
    }?;
    // A sequence or a composite that holds the name itself is still that sprite, with its properties.
    if let Some(so_far) = context.so_far
        && (definition.sequence.is_some() || definition.layers.is_some())
        && Lineage::of(definition, context.name()) == Lineage::SoFar
    {
        draft.budget.charge(context.author.layer, so_far.properties.points.changing(0))?;
        sprite.properties = sprite.properties.or(&so_far.properties);
        sprite.mutation.clone_from(&so_far.mutation);
    }
    Ok(sprite)
}

fn cut_into_frames(
    sprite: &mut PlannedSprite,
    definition: &Definition,
    layer: LayerId,
    draft: &mut Draft,
) -> Result<(), Fault> {
    if !definition.has_cut() {
        return Ok(());
    }
    if sprite.frames.len() > 1 && definition.sequence.is_none() && definition.pattern.is_none() {
        let message = format!("only one image can be cut, but the source has {} frames", sprite.frames.len());
        return Err(Problem::new(ProblemCode::DefinitionInvalid, message).into());
    }
    let (images, mut frames) = (sprite.frames.len(), Vec::new());
    for (number, &image) in sprite.frames.iter().enumerate() {
        // `count` is of all the files together, of which only the last may be partly empty.
        let left = definition.grid.and_then(|grid| grid.count).map(|count| count.saturating_sub(frames.len()));
        frames.extend(match (definition.grid, definition.strip) {
            _ if left == Some(0) => break,
            (Some(grid), _) => {
                let grid = Grid { count: left.filter(|_| number + 1 == images), ..grid };
                cut::grid(draft, image, grid, sprite.unit(layer), sprite.payer)?
            }
            (_, Some(strip)) => cut::strip(draft, image, strip, sprite.payer)?,
            (None, None) => break,
        });
        frames.truncate(definition.grid.and_then(|grid| grid.count).unwrap_or(usize::MAX));
        draft.limits.check_frames(frames.len() as u64)?;
    }
    sprite.frames = frames;
    Ok(())
}

fn set_properties(sprite: &mut PlannedSprite, definition: &Definition, layer: LayerId) -> Result<(), Fault> {
    sprite.properties.adopt(definition);
    let Some(slice) = definition.nine_slice else { return Ok(()) };
    let unit = sprite.unit(layer);
    let [width, height] = times(sprite.size(), unit);
    let [across, down] = [slice.left + slice.right, slice.top + slice.bottom];
    if across > width + 0.01 || down > height + 0.01 {
        let message = format!("`nine_slice` edges of {across}×{down} don't fit a sprite of {width}×{height}");
        return Err(Problem::new(ProblemCode::GridMismatch, message).into());
    }
    sprite.properties.nine_slice = Some(slice.scaled(over([1.0; 2], unit)));
    Ok(())
}

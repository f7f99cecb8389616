//! One definition's pipeline: source, cut, frames, team, edits, properties.

mod composite;
mod edit;
mod frames;
pub(crate) mod source;

use self::composite::{composite, draw_shape};
use self::edit::{Choice, apply_edit, mask_for};
use self::frames::choose_frames;
use self::source::{Context, made_by_code};
use super::cost::Cost;
use super::cut;
use super::draft::Draft;
use super::fault::Fault;
use super::sprite::PlannedSprite;
use super::team::{set_mask, set_ramp};
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{over, times};
use crate::format::definition::Definition;
use crate::format::definition::lineage::Lineage;
use crate::format::definition::team::Team;

/// Applies all of `definition` but its `scale` and `size`, whose meaning depends on where it stands.
pub(crate) fn apply(definition: &Definition, context: Context, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
    let mut sprite = source(definition, context, draft)?;
    sprite.layer = sprite.layer.max(context.author.layer);
    if sprite.is_promised && (definition.has_cut() || !definition.edits.is_empty() || definition.team.is_some()) {
        return Err(made_by_code(context.name()));
    }
    sprite.payer = draft.budget.payer(context.author, sprite.supplier);
    cut_into_frames(&mut sprite, definition, context.author.layer, draft)?;
    let choice = definition.frames.as_deref().map(|chosen| Choice { chosen, out_of: sprite.frames.len() });
    if let Some(Choice { chosen, .. }) = choice {
        draft.limits.check_frames(chosen.len() as u64)?;
        draft.budget.charge(sprite.payer, Cost::FRAME.times(2 * chosen.len()))?;
        choose_frames(&mut sprite, chosen)?;
    }
    if let Some(team) = &definition.team {
        set_team(&mut sprite, team, choice, context, draft)?;
    }
    for edit in &definition.edits {
        apply_edit(&mut sprite, edit, choice, context, draft)?;
    }
    set_properties(&mut sprite, definition, context.author.layer)?;
    if sprite.depth > draft.limits.depth {
        let message = format!("definitions refer to definitions past the limit of {} deep", draft.limits.depth);
        return Err(Problem::new(ProblemCode::LimitExceeded, message).into());
    }
    Ok(sprite)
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
    choice: Option<Choice>,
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
    sprite.frames = match (definition.grid, definition.strip, &sprite.frames[..]) {
        (None, None, _) => return Ok(()),
        (Some(grid), _, &[image]) => cut::grid(draft, image, grid, sprite.unit(layer), sprite.payer)?,
        (_, Some(strip), &[image]) => cut::strip(draft, image, strip, sprite.payer)?,
        (_, _, frames) => {
            let message = format!("only one image can be cut, but the source has {} frames", frames.len());
            return Err(Problem::new(ProblemCode::DefinitionInvalid, message).into());
        }
    };
    Ok(())
}

fn set_properties(sprite: &mut PlannedSprite, definition: &Definition, layer: LayerId) -> Result<(), Fault> {
    // A higher layer's replacement may have another number of frames, and the list then repeats.
    if let Some(durations) = &definition.durations_ms
        && durations.len() != sprite.frames.len()
        && (sprite.layer == layer || durations.is_empty())
    {
        let message =
            format!("`durations_ms` has {} entries, but there are {} frames", durations.len(), sprite.frames.len());
        return Err(Problem::new(ProblemCode::DefinitionInvalid, message).into());
    }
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

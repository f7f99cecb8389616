//! Applying one definition: its source, cut, frames, team, maps, edits and properties.

mod composite;
mod edit;
mod frames;
pub(crate) mod map;
pub(crate) mod marks;
pub(crate) mod paste;
pub(crate) mod scope;

use glam::Vec2;

use self::composite::{composite, draw_shape};
use self::edit::apply_edits;
use self::frames::find_frames;
use self::map::{Target, set_maps, set_team};
use self::marks::{check_counts, events_of, points_of};
use self::paste::Pasting;
use self::scope::{Scope, made_by_code};
use super::draft::Draft;
use super::fault::Fault;
use super::maps::named_maps;
use super::names::row::Role;
use super::sprite::PlannedSprite;
use super::sprite::properties::Properties;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::definition::Definition;
use crate::format::definition::lineage::Lineage;

/// Applies all of `definition` but its `scale` and `size`, whose meaning depends on where it stands.
pub(crate) fn apply(definition: &Definition, scope: Scope, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
    let mut sprite = source(definition, scope, draft)?;
    sprite.layer = sprite.layer.max(scope.layer);
    if sprite.is_promised && (definition.has_cut() || !definition.edits.is_empty() || definition.team.is_some()) {
        return Err(made_by_code(&scope.row().name));
    }
    if scope.pastes && !definition.paste.is_empty() {
        let mut pasting = Pasting::onto(sprite);
        pasting.add(&definition.paste, scope, draft)?;
        sprite = pasting.finish(draft)?;
    }
    let mut choice = find_frames(&mut sprite, definition, scope, draft)?;
    if choice.is_none() && scope.role.was_written_for_sheet() {
        choice.clone_from(&sprite.place_in_sheet);
    }
    let points = points_of(&sprite, definition, scope.layer, scope.role, draft)?;
    sprite.properties.points = points.or(&sprite.properties.points);
    if let Some(team) = &definition.team {
        set_team(&mut sprite, team, choice.as_deref(), scope, draft)?;
    }
    let kept = choice.as_deref();
    let target = scope.inherited_key(definition).map_or(Target::Frames(kept), |key| Target::Clip(key, kept));
    for template in scope.lasting {
        set_maps(&mut sprite, &template.definition.maps, target, |_, _| true, scope.of(template), draft)?;
    }
    set_maps(&mut sprite, &definition.maps, target, |_, _| true, scope, draft)?;
    named_maps(&sprite.frames)?;
    apply_edits(&mut sprite, definition, choice.as_deref(), scope, draft)?;

    let mut stated = Properties::of(definition);
    if scope.role == Role::Inherited {
        stated = stated.for_any_frames();
    } else {
        check_counts(&sprite, definition, scope.layer)?;
        stated.events = events_of(definition);
    }
    if let Some(edges) = definition.nine_slice {
        let unit = sprite.unit(scope.layer);
        let Vec2 { x: width, y: height } = sprite.size() * unit;
        let [across, down] = [edges.left + edges.right, edges.top + edges.bottom];
        if across > width + 0.01 || down > height + 0.01 {
            let message = format!("`nine_slice` edges of {across}×{down} don't fit a sprite of {width}×{height}");
            return Err(Problem::new(ProblemCode::GridMismatch, message).into());
        }
        stated.nine_slice = Some(edges.scaled(unit.recip()));
    }
    sprite.properties = stated.or(&sprite.properties);
    if sprite.depth > draft.limits.depth {
        let message = format!("definitions refer to definitions past the limit of {} deep", draft.limits.depth);
        return Err(Problem::new(ProblemCode::LimitExceeded, message).into());
    }
    Ok(sprite)
}

/// Does to a clip, which is the result so far, what `definition` did to the look of its sprite. Its frames and timing
/// stay.
pub(crate) fn retouch(definition: &Definition, mut scope: Scope, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
    scope.role = Role::Retouch;
    let holds_sprite = definition.layers.is_some() && Lineage::of(definition, &scope.row().name) == Lineage::SoFar;
    let mut clip = if holds_sprite { source(definition, scope, draft) } else { scope.result_so_far(draft) }?;
    clip.layer = clip.layer.max(scope.layer);
    let choice = clip.place_in_sheet.clone();
    // A mask was drawn for the sheet, and means nothing on other art.
    if let Some(team) = &definition.team
        && !clip.has_team()
        && (team.mask.is_none() || choice.is_some())
    {
        set_team(&mut clip, team, choice.as_deref(), scope, draft)?;
    }
    apply_edits(&mut clip, definition, choice.as_deref(), scope, draft)?;
    clip.properties.anchor = definition.anchor.map(Vec2::from).or(clip.properties.anchor);
    Ok(clip)
}

fn source(definition: &Definition, scope: Scope, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
    let mut sprite = if let Some(sheet) = scope.sheet_of(definition) {
        scope.lookup(sheet, draft)
    } else if let Some(name) = &definition.from {
        scope.whole_source(name, draft)
    } else if let Some(names) = &definition.sequence {
        scope.concatenate(names.iter().map(String::as_str), draft)
    } else if let Some(pattern) = &definition.pattern {
        scope.matches_of(pattern, draft)
    } else if let Some(overlays) = &definition.layers {
        composite(definition, overlays, scope, draft, apply)
    } else if let Some(shape) = definition.shape {
        draw_shape(definition, shape, scope, draft)
    } else if let Some(key) = scope.stand_in {
        let clip = &definition.clips[key];
        if clip.has_source() { source(clip, scope, draft) } else { scope.image_of_clip(key, draft) }
    } else {
        scope.result_so_far(draft)
    }?;
    // A sequence or a composite that holds the name itself is still that sprite, with its properties.
    if let Some(so_far) = scope.so_far
        && (definition.sequence.is_some() || definition.layers.is_some())
        && Lineage::of(definition, &scope.row().name) == Lineage::SoFar
    {
        draft.allow_frames(so_far, 0)?;
        sprite.properties.fill(&so_far.properties);
        sprite.mutation.clone_from(&so_far.mutation);
    }
    Ok(sprite)
}

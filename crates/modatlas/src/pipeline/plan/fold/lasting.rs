//! The last steps for one name, once all its layers have been walked.
//!
//! A game counts on a sprite's facings, events, points and data, and on a clip's timing, so these outlast a fresh start
//! that doesn't state its own.

use std::sync::Arc;

use crate::catalog::inner::{CatalogInner, FileId};
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::step_status::StepStatus;
use crate::format::definition::Definition;
use crate::format::definition::lineage::Lineage;
use crate::pipeline::plan::apply::marks::{anchor_place, events_of, points_of};
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::link::Link;
use crate::pipeline::plan::meter::Cost;
use crate::pipeline::plan::names::row::{Role, Row};
use crate::pipeline::plan::sprite::PlannedSprite;

/// Those that have not failed, the last first.
fn sound<'l, 'a>(links: &'l [Link<'a>]) -> impl Iterator<Item = &'l Link<'a>> {
    links.iter().rev().filter(|link| link.status != StepStatus::Failed)
}

pub(super) fn keep(
    sprite: &mut PlannedSprite,
    row: &Row,
    has_clips: bool,
    links: &[Link],
    draft: &mut Draft,
) -> Result<(), Fault> {
    for link in sound(links).filter(|link| !link.is_applied()) {
        draft.begin(link.binding.author(), link.origin);
        draft.charge(Cost::TRIAL + link.cost_of_lists())?;
        let points = points_of(sprite, link.definition, link.layer(), link.role, draft)?;
        let own = &mut sprite.properties;
        own.points = std::mem::take(&mut own.points).or(&points);
        own.events = own.events.take().or_else(|| events_of(link.about_frames()?));
        if row.is_only_a_clip() {
            let below = link.properties();
            (own.timing, own.play) = (own.timing.take().or(below.timing), own.play.or(below.play));
        }
    }
    // A template's `anchor_px` is for the frames that came after it.
    if let Some(link) = sound(links).find(|link| link.definition.has_anchor())
        && link.status == StepStatus::Replaced
        && let Some(place) = anchor_place(sprite, link.definition, link.layer()).filter(|_| link.is_blanket())
    {
        sprite.properties.set_anchor_place(place);
    }

    let stating = sound(links).find(|link| link.about_frames().is_some_and(|it| it.facings.is_some()));
    sprite.properties.is_sheet |= is_sheet(has_clips && !row.images.is_empty(), links, stating);
    if let Some(link) = stating.filter(|_| sprite.properties.facings.is_none()) {
        sprite.properties.facings = link.definition.layout().map(Arc::new);
        let is_kept = sprite.properties.is_sheet || sprite.layout().is_some();
        sprite.properties.facings.take_if(|_| !is_kept);
    }
    Ok(())
}

/// A sprite with facings of its own keeps them when a mod only adds a clip.
fn is_sheet(may_have_tags: bool, links: &[Link], facings: Option<&Link>) -> bool {
    let declaring = sound(links).filter(|link| link.about_frames().is_some_and(|it| !it.clips.is_empty())).last();
    let started = sound(links).find(|link| link.lineage != Lineage::SoFar);
    let shaped = facings.into_iter().chain(started).map(Link::layer).max().unwrap_or(LayerId::BASE);
    let has_tags = || may_have_tags && started.is_none() && facings.is_some();
    declaring.map_or_else(has_tags, |link| link.layer() <= shaped)
}

/// What works, but may not be what its author meant.
pub(super) fn doubts(
    sprite: &PlannedSprite,
    row: &Row,
    links: &[Link],
    image: Option<FileId>,
    catalog: &CatalogInner,
) -> Vec<Problem> {
    let mut doubts = Vec::new();
    for link in links.iter().filter(|link| link.is_applied()) {
        let mut add =
            |it: Problem| doubts.push(catalog.blame_definition(it.for_sprite(&row.name), link.binding.located));
        if link.has_cut_off_overlay {
            let message = format!("an overlay of `{}` reaches past the first one, and is cut off there", row.name);
            add(Problem::new(ProblemCode::LayerCutOff, message));
        }
        let is_own_image = image.is_some_and(|image| image.layer() == link.layer() || !image.layer().is_mod());
        let is_alone = links.len() == 1 && row.clips.is_empty() && row.clip_of.is_none() && !link.is_template();
        let is_written = link.binding.located.place.is_some();
        if is_alone && is_own_image && is_written && sprite.frames.len() == 1 && has_only_timing(link.definition) {
            let warning = Problem::new(ProblemCode::ValueDoubtful, "it has timing, but only one frame");
            add(warning.with_hint("cut the image with `grid` or `strip`"));
        }
    }
    doubts
}

fn has_only_timing(definition: &Definition) -> bool {
    let Definition { fps, duration_ms, durations_ms, events, play, .. } = definition;
    let has_use = definition.has_cut() || definition.has_choice() || definition.has_source();
    (fps.is_some() || duration_ms.is_some() || durations_ms.is_some()) && !has_use && events.is_none() && play.is_none()
}

/// If the frames can't be shared among the facings, it fails the link that last shaped them. Where there is none, it
/// returns a note on the image, which may have been there before the mod that gave its name facings.
pub(super) fn drop_unfit_facings(
    sprite: &mut PlannedSprite,
    row: &Row,
    links: &mut [Link],
    draft: &Draft,
) -> Option<Problem> {
    let layout = sprite.properties.facings.as_ref().filter(|_| !sprite.properties.is_sheet)?;
    let problem = if sprite.layout().is_some() {
        *draft.limits.check_frames((sprite.length() * layout.sources.len()) as u64).err()?
    } else {
        let (name, frames) = (&row.name, sprite.frames.len());
        let message = format!("the {frames} frames of `{name}` can't be shared among {} drawn facings", layout.drawn);
        Problem::new(ProblemCode::GridMismatch, message).with_hint("give it `facings` of its own: 1 if it has none")
    };
    sprite.properties.facings = None;

    let shapes = |link: &Link| {
        let it = link.definition;
        let says = it.facings.is_some() || it.has_source() || it.has_cut() || it.has_choice();
        link.is_applied() && (says || !matches!(link.role, Role::Own | Role::Change))
    };
    let is_of_base =
        row.is_only_a_clip() && links.first().is_some_and(|link| !link.origin.is_mod() && !link.is_skipped);
    let Some(at) = links.iter().rposition(shapes).or(is_of_base.then_some(0)) else {
        let message = format!("{}, so it has none", problem.message);
        return Some(Problem::new(ProblemCode::SizeChanged, message).for_sprite(&row.name));
    };
    let link = &mut links[at];
    (link.status, link.fault, link.has_unfit_facings) = (StepStatus::Failed, Some(problem.into()), true);
    None
}

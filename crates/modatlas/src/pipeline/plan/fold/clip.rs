//! What a clip takes over from its sprite.
//!
//! A clip that takes frames from its sprite has that one's edits already. Any other has them done again.

use foldhash::HashSet;
use glam::Vec2;

use crate::catalog::inner::Image;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::step_status::StepStatus;
use crate::format::definition::facings::Layout;
use crate::pipeline::plan::apply::map::{Target, set_maps, set_team};
use crate::pipeline::plan::apply::retouch;
use crate::pipeline::plan::apply::scope::Scope;
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::known::Known;
use crate::pipeline::plan::link::{Folded, Link};
use crate::pipeline::plan::maps::named_maps;
use crate::pipeline::plan::meter::{Cost, DefinitionId};
use crate::pipeline::plan::names::row::{Role, Row};
use crate::pipeline::plan::names::table::RowId;
use crate::pipeline::plan::sprite::{Outcome, PlannedSprite};
use crate::pipeline::plan::view::ViewId;

/// A clip's sprite, as it is in one view.
pub(super) struct ClipsSprite<'k, 'a> {
    known: &'k Known<'a>,
    id: RowId,
    pub folded: &'k Folded<'a>,
    failed: HashSet<DefinitionId>,
}

impl<'k, 'a> ClipsSprite<'k, 'a> {
    /// `None` if the name is no clip, or must do without its sprite.
    pub fn of(clip: RowId, view: ViewId, known: &'k Known<'a>, draft: &mut Draft) -> Option<Self> {
        let (id, origin) = known.table.sprite_of(clip).zip(known.table.rows[clip].origin)?;
        known.table.is_clip(clip, &known.views[view]).then_some(())?;
        let folded = known.source(clip, id, view).ok()?;
        // The clips of a broken image show the placeholder too.
        if matches!(folded.outcome, Outcome::Unreadable(_)) && known.table.rows[clip].is_only_a_clip() {
            return None;
        }
        draft.meters.charge(origin, Cost::TRIAL.times(folded.links.len())).ok()?;
        let failed = folded.links.iter().filter(|link| link.role == Role::Own && link.status == StepStatus::Failed);
        Some(Self { known, id, folded, failed: failed.map(|link| link.binding.id).collect() })
    }

    /// Whether the definition that gives the clip this link has failed for the sprite.
    pub fn has_failed(&self, link: &Link) -> bool {
        link.role != Role::Own && self.failed.contains(&link.binding.id)
    }

    /// A sheet's image is, which says nothing of a clip's own art.
    pub fn is_unpacked_unasked(&self) -> bool {
        self.folded.outcome.sprite().is_some_and(|sprite| sprite.properties.pack == Some(false))
            && self.folded.links.iter().all(|link| link.definition.pack.is_none())
    }

    /// A name that only failed definitions make a clip is left alone.
    pub fn has_say(&self, clip: &Row, links: &[Link]) -> bool {
        let mut of_sprite = links.iter().filter(|link| link.role != Role::Own).peekable();
        let inherits = |link: &Link| link.lineage.is_foreign() && link.status != StepStatus::Failed;
        of_sprite.peek().is_none() && self.folded.links.iter().any(inherits)
            || of_sprite.any(|link| !self.has_failed(link))
            || clip.images.iter().any(|image| image.tag().is_some())
    }

    /// The scale of a new `image` for a clip, where it is plain that it has one: that of its layer's sheet, or the one
    /// at which it has the clip's number of frames.
    pub fn scale_of(&self, image: &PlannedSprite, clip: &PlannedSprite) -> Option<f32> {
        let of_sheet = self.folded.outcome.sprite()?.scale_by_layer.iter().find(|(layer, _)| *layer == image.layer);
        let stretch = self.folded.applied().map(|link| link.stretch.x).product::<f32>();
        let Vec2 { x: columns, y: rows } = image.size() / clip.size();
        let scale = (columns * rows / clip.frames.len() as f32).sqrt();
        let is_whole = |number: f32| number >= 1.0 && number.fract() == 0.0;
        // A strip, or a row for each facing, is rather a longer animation.
        let is_longer = columns == 1.0 || rows == 1.0 || rows == (clip.frames.len() / clip.length()) as f32;
        let by_count = !is_longer && [scale, columns / scale, rows / scale].into_iter().all(is_whole);
        of_sheet.map(|(_, scale)| scale.x * stretch).or(by_count.then_some(scale))
    }

    /// An inherited clip takes its frames from a sheet that has replaced the definition which it came by.
    pub fn follow_new_sheet(&self, clip: &mut PlannedSprite, link: &Link, draft: &mut Draft) -> Result<(), Fault> {
        let holds = self.folded.applied().any(|other| other.binding.id == link.binding.id);
        if holds { Ok(()) } else { self.take_frames(clip, draft) }
    }

    /// A tag takes its frames from a higher layer's image of its sprite, unless that layer has the tag too. Returns a
    /// note if the image has other frames.
    pub fn follow_new_image(
        &self,
        clip: &mut PlannedSprite,
        tag: &Image,
        own: &Row,
        draft: &mut Draft,
    ) -> Option<Problem> {
        let (sprite, Row { name, images, .. }) = (self.folded.outcome.sprite()?, &self.known.table.rows[self.id]);
        let &(layer, _) = sprite.scale_by_layer.last().filter(|(layer, _)| *layer > tag.file.layer())?;
        let of_layer = &images[images.partition_point(|image| image.file.layer() < layer)..];
        let image = of_layer.iter().take_while(|it| it.file.layer() == layer).find(|it| !it.is_sheet_image())?;
        let tagged = clip.place_in_sheet.as_ref().filter(|_| own.image_of(layer).is_none())?.out_of;
        let frames = sprite.frames.len();
        if frames == tagged {
            self.take_frames(clip, draft).ok()?;
            return None;
        }
        let message =
            format!("it has {frames} frames in place of {tagged}, so the tags of `{name}` keep their old art");
        let note = Problem::new(ProblemCode::ClipUnchanged, message)
            .with_hint("keep the number of frames, or ship an Aseprite file with the same tags");
        Some(self.known.table.catalog.blame(note.for_sprite(name), image.file))
    }

    /// Gives a clip the sprite's frames at the places that it had in its sheet.
    fn take_frames(&self, clip: &mut PlannedSprite, draft: &mut Draft) -> Result<(), Fault> {
        if let Some(sprite) = self.folded.outcome.sprite().filter(|sprite| !sprite.is_promised)
            && let Some(choice) = &clip.place_in_sheet
            && let Some(frames) = choice.chosen.iter().map(|&frame| sprite.frames.get(frame).cloned()).collect()
        {
            clip.frames = frames;
            draft.allow_frames(clip, clip.frames.len())?;
            clip.absorb(sprite);
            (clip.ramp, clip.is_from_its_sprite) = (sprite.ramp.clone(), true);
            clip.properties.anchor = sprite.properties.anchor.or(clip.properties.anchor);
        }
        Ok(())
    }

    /// `own` and `links` are the clip's.
    pub fn pass_on(
        &self,
        clip: &mut PlannedSprite,
        own: &Row,
        links: &[Link],
        notes: &mut Vec<Problem>,
        draft: &mut Draft,
    ) {
        let Some(sprite) = self.folded.outcome.sprite().filter(|_| !clip.is_promised) else { return };
        let (usual, applied) = (&sprite.properties, || links.iter().filter(|link| link.is_applied()));
        if clip.properties.facings.is_none() && !applied().any(|link| link.definition.frames.is_some()) {
            let fitting = usual.facings.as_deref().filter(|layout| clip.frames.len().is_multiple_of(layout.drawn));
            clip.properties.facings = fitting.map(|layout| Layout { stride: None, ..layout.clone() }.into());
        }
        clip.mutation = clip.mutation.take().or(sprite.mutation.clone().filter(|_| own.is_only_a_clip()));
        if clip.is_from_its_sprite {
            // The clip whose place it takes may have been on a page.
            if self.is_unpacked_unasked() && links.len() > 1 && applied().all(|link| link.definition.pack.is_none()) {
                clip.properties.pack = None;
            }
            return;
        }
        let has_own_anchor = applied().any(|link| link.role != Role::Inherited && link.definition.has_anchor());
        let own_anchor = clip.properties.anchor.filter(|_| has_own_anchor);

        let stating = self.folded.applied().find(|link| link.definition.team.is_some());
        let lasting = self.folded.links.iter().rfind(|link| link.has_lasting_team()).filter(|_| stating.is_none());
        if let Some(link) = lasting.filter(|_| !clip.has_team())
            && let Some(team) = link.definition.team.as_ref().filter(|team| team.mask.is_none())
        {
            set_team(clip, team, None, Scope::new(self.known, self.id, link, None), draft).ok();
        }
        own.clip_key().into_iter().for_each(|key| self.pass_on_maps(clip, key, draft));
        self.retouch(clip, own, links, notes, draft);
        if let Some(link) = stating.or(lasting).filter(|_| sprite.has_team() && !clip.has_team()) {
            notes.push(self.unchanged(link, own, "a `team` mask is only for the sheet"));
        }
        clip.properties.anchor = own_anchor.or(clip.properties.anchor).or(usual.anchor);
        let pack = usual.pack.filter(|_| own.is_only_a_clip() && !self.is_unpacked_unasked());
        clip.properties.pack = clip.properties.pack.or(pack);

        // On frames of another size, a point keeps its place from the anchor.
        let cost = Cost::copying(usual.points.bytes(0) + clip.properties.points.bytes(0)).times(3);
        if draft.meters.charge(clip.payer, cost).is_ok() {
            let points = match &clip.place_in_sheet {
                Some(choice) if choice.out_of == sprite.frames.len() => usual.points.of_frames(&choice.chosen),
                _ => usual.points.for_any_frames(),
            };
            let (from, to, ratio) = (usual.anchor_place(), clip.properties.anchor_place(), sprite.size() / clip.size());
            let moved = points.moved(|place| to + (place - from) * ratio);
            clip.properties.points = std::mem::take(&mut clip.properties.points).or(&moved);
        }
    }

    /// The clip keeps those that it has, and takes each other one from the highest link that has art for it.
    fn pass_on_maps(&self, clip: &mut PlannedSprite, key: &str, draft: &mut Draft) {
        let holds = |link: &&Link| link.has_lasting_maps() || link.is_applied() && !link.definition.maps.is_empty();
        for link in self.folded.links.iter().rev().filter(holds) {
            draft.begin(link.binding.author(), link.origin);
            let Ok(mut changed) = draft.copy(clip) else { return };
            let scope = Scope::new(self.known, self.id, link, Some(clip));
            let (target, lacks) =
                (Target::Clip(key, clip.place_in_sheet.as_deref()), |name: &str| clip.named_map(name).is_none());
            let result = set_maps(&mut changed, &link.definition.maps, target, |name, _| lacks(name), scope, draft);
            if result.and_then(|()| named_maps(&changed.frames)).is_ok() {
                *clip = PlannedSprite { is_from_its_sprite: clip.is_from_its_sprite, ..changed };
            }
        }
    }

    fn retouch(
        &self,
        clip: &mut PlannedSprite,
        own: &Row,
        links: &[Link],
        notes: &mut Vec<Problem>,
        draft: &mut Draft,
    ) {
        let applied = || links.iter().filter(|link| link.is_applied());
        let ids = |declares: bool| -> HashSet<_> {
            applied().filter(|link| link.role.is_declared() == declares).map(|link| link.binding.id).collect()
        };
        let (declaring, done) = (ids(true), ids(false));
        let written: Vec<_> = applied().filter(|link| link.role == Role::Own).collect();
        for link in self.folded.applied() {
            let (definition, id) = (link.definition, link.binding.id);
            let changes_look = !definition.edits.is_empty()
                || definition.team.is_some()
                || definition.has_anchor()
                || definition.has_source()
                || link.stretch != Vec2::ONE;
            let makes_other_picture =
                link.lineage.is_foreign() || !own.is_only_a_clip() && (definition.has_cut() || definition.has_choice());
            // A layer that repeats its edits for a clip means them once.
            let of_layer = written[written.partition_point(|own| own.layer() < link.layer())..].iter();
            let is_repeated = of_layer.take_while(|own| own.layer() == link.layer()).any(|own| {
                let (edits, overlays) = (&own.definition.edits, &own.definition.layers);
                !(edits.is_empty() && overlays.is_none())
                    && (edits, overlays) == (&definition.edits, &definition.layers)
            });
            if !changes_look || done.contains(&id) || is_repeated || makes_other_picture && !declaring.contains(&id) {
                continue;
            }
            draft.begin(link.binding.author(), link.origin);
            let paid = draft.charge(Cost::DEFINITION.times(1 + definition.edits.len()));
            match paid.and_then(|()| retouch(definition, Scope::new(self.known, self.id, link, Some(clip)), draft)) {
                Ok(retouched) if retouched.length() != clip.length() => {
                    notes.push(self.unchanged(link, own, "one of its overlays has more frames"));
                }
                Ok(retouched) => {
                    *clip = PlannedSprite { payer: draft.payer(), ..retouched };
                    clip.rescale(link.stretch);
                }
                Err(Fault::Problem(cause)) => notes.push(self.unchanged(link, own, &cause.message)),
                Err(_) => {}
            }
        }
    }

    fn unchanged(&self, link: &Link, clip: &Row, why: &str) -> Problem {
        let message = format!("it doesn't reach the clip `{}`: {why}", clip.name);
        let note = Problem::new(ProblemCode::ClipUnchanged, message).for_sprite(&clip.name);
        self.known.table.catalog.blame_definition(note, link.binding.located)
    }
}

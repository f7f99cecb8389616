//! The last steps for one name, once all its layers have been walked.
//!
//! A game counts on a sprite's facings, events, points and data, and on a clip's timing, so these outlast a
//! fresh start that doesn't state its own.

use std::sync::Arc;

use super::link::{Link, StepStatus};
use crate::catalog::inner::{CatalogInner, FileId};
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::over;
use crate::format::data::Data;
use crate::format::definition::lineage::Lineage;
use crate::pipeline::plan::cost::Cost;
use crate::pipeline::plan::cut::frame_pixels;
use crate::pipeline::plan::definition::marks::{anchor_place, as_anchor, points_of, set_events, set_facings};
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::known::Known;
use crate::pipeline::plan::names::row::{Role, Row, Use};
use crate::pipeline::plan::properties::Properties;
use crate::pipeline::plan::sprite::{Applied, History, PlannedSprite};

/// A name's definitions, and what became of them.
#[derive(Clone, Copy)]
pub(super) struct Walked<'a> {
    pub row: &'a Row<'a>,
    pub chain: &'a [Link],
}

impl<'a> Walked<'a> {
    fn all(self) -> impl DoubleEndedIterator<Item = (&'a Link, &'a Use<'a>)> {
        self.chain.iter().map(|link| (link, &self.row.definitions[link.place]))
    }

    /// Those that have not failed, the last first.
    fn sound(self) -> impl Iterator<Item = (&'a Link, &'a Use<'a>)> {
        self.all().rev().filter(|(link, _)| link.status != StepStatus::Failed && link.fault.is_none())
    }

    pub fn applied(self) -> impl Iterator<Item = &'a Use<'a>> {
        self.all().filter(|(link, _)| link.status == StepStatus::Applied).map(|(_, used)| used)
    }

    pub fn keep_lasting(self, sprite: &mut PlannedSprite, draft: &mut Draft) -> Result<(), Fault> {
        for (_, used) in self.sound().filter(|(link, _)| link.status != StepStatus::Applied) {
            let points = points_of(sprite, used.definition(), used.layer(), draft)?;
            sprite.properties.points = std::mem::take(&mut sprite.properties.points).or(&points);
            if self.row.is_only_a_clip {
                let (own, below) = (&mut sprite.properties, Properties::of(used.definition()));
                (own.timing, own.play) = (own.timing.take().or(below.timing), own.play.or(below.play));
            }
            if sprite.properties.events.is_none() {
                set_events(sprite, used.definition(), draft)?;
            }
        }
        // A template's `anchor_px` is for the frames that came after it.
        if let Some((link, used)) = self.sound().find(|(_, used)| used.definition().has_anchor())
            && link.status == StepStatus::Replaced
            && let Some(place) = anchor_place(sprite, used.definition(), used.layer()).filter(|_| used.is_blanket())
        {
            sprite.properties.anchor = Some(as_anchor(place));
        }

        let stated = self.sound().map(|(_, used)| used).find(|used| used.definition().facings.is_some());
        sprite.properties.is_sheet |= self.is_sheet(stated);
        if let Some(used) = stated.filter(|_| sprite.properties.facings.is_none()) {
            set_facings(sprite, used.definition());
            let is_kept = sprite.properties.is_sheet || sprite.layout().is_some();
            sprite.properties.facings.take_if(|_| !is_kept);
        }
        Ok(())
    }

    /// A sprite with facings of its own keeps them when a mod only adds a clip.
    fn is_sheet(self, facings: Option<&Use>) -> bool {
        let declaring = self.sound().filter(|(_, used)| !used.definition().clips.is_empty()).last();
        let started = self.sound().map(|(_, used)| used).find(|used| used.lineage != Lineage::SoFar);
        let shaped = facings.into_iter().chain(started).map(Use::layer).max().unwrap_or(LayerId::BASE);
        let has_tags = || self.row.has_clips && !self.row.images.is_empty() && started.is_none() && facings.is_some();
        declaring.map_or_else(has_tags, |(_, used)| used.layer() <= shaped)
    }

    /// Takes the last `data` that the game can read.
    pub fn choose_data(self, sprite: &mut PlannedSprite, known: &Known, notes: &mut Vec<Problem>, draft: &mut Draft) {
        let own = self.sound().filter_map(|(_, used)| Some((used, used.definition().data.as_ref()?)));
        let own = own.map(|(used, text)| {
            let (mod_id, place) = (known.inputs.mod_id(used.layer()).clone(), used.located.place.clone());
            let data = Data { text: text.as_str().into(), sprite: self.row.name.clone(), mod_id, place };
            (Arc::new(data), used.origin)
        });
        let mut all = own.chain(sprite.properties.data.take().map(|data| (data, sprite.payer)));
        let is_readable = |(data, payer): &(Arc<Data>, LayerId)| {
            let mut checks = known.data_checks.iter().filter(|(names, _)| names.matches(&self.row.name));
            draft.budget.charge(*payer, Cost::copying(data.text.len() as u64).times(4)).is_ok()
                && checks.try_for_each(|(_, check)| check(data)).map_err(|problem| notes.push(*problem)).is_ok()
        };
        sprite.properties.data = all.find(is_readable).map(|(data, _)| data);
    }

    /// If the frames can't be shared among the facings: the link that last shaped them, if any, and why.
    fn check_facings(self, sprite: &PlannedSprite, draft: &Draft) -> Option<(Option<usize>, Problem)> {
        let layout = sprite.properties.facings.as_ref().filter(|_| !sprite.properties.is_sheet)?;
        let problem = if sprite.layout().is_some() {
            *draft.limits.check_frames((sprite.length() * layout.sources.len()) as u64).err()?
        } else {
            let (name, frames) = (&self.row.name, sprite.frames.len());
            let message =
                format!("the {frames} frames of `{name}` can't be shared among {} drawn facings", layout.drawn);
            Problem::new(ProblemCode::GridMismatch, message).with_hint("give it `facings` of its own: 1 if it has none")
        };
        let shapes = |(link, used): (&Link, &Use)| {
            let definition = used.definition();
            let says = definition.facings.is_some()
                || definition.has_source()
                || definition.has_cut()
                || definition.has_choice();
            link.status == StepStatus::Applied && (says || used.role != Role::Plain && used.fallback.is_none())
        };
        Some((self.all().rev().position(shapes).map(|back| self.chain.len() - 1 - back), problem))
    }

    pub fn lost_parts(self, catalog: &'a CatalogInner) -> impl Iterator<Item = Problem> {
        self.all().filter(|(link, _)| link.has_lost_part && link.status == StepStatus::Applied).map(|(_, used)| {
            let message = format!("a layer of `{}` reaches past its first layer, and is cut off there", self.row.name);
            catalog.blame_definition(
                Problem::new(ProblemCode::LayerCutOff, message).for_sprite(&self.row.name),
                used.located,
            )
        })
    }

    /// A warning if a layer times its own image or the base's, but has not cut it into frames.
    pub fn idle_timing(self, sprite: &PlannedSprite, image: Option<FileId>, catalog: &CatalogInner) -> Option<Problem> {
        let [link] = self.chain else { return None };
        let used = &self.row.definitions[link.place];
        let definition = used.definition();
        let has_timing =
            definition.fps.is_some() || definition.duration_ms.is_some() || definition.durations_ms.is_some();
        let has_use = definition.has_cut()
            || definition.has_choice()
            || definition.has_source()
            || definition.events.is_some()
            || definition.play.is_some()
            || self.row.has_clips
            || self.row.clip_of.is_some();
        let is_own = (image?.layer() == used.layer() || !image?.layer().is_mod())
            && !used.is_template
            && used.located.place.is_some();
        (has_timing && !has_use && is_own && sprite.frames.len() == 1 && link.status == StepStatus::Applied).then(
            || {
                let warning = Problem::new(ProblemCode::ValueDoubtful, "it has timing, but only one frame");
                let warning = warning.with_hint("cut the image with `grid` or `strip`").for_sprite(&self.row.name);
                catalog.blame_definition(warning, used.located)
            },
        )
    }

    /// `whole` is the logical size of the image that its cuts are of, and `team_template` a place in the chain.
    pub fn history(self, whole: [f32; 2], team_template: Option<usize>) -> History {
        let as_applied = |link: &Link| Applied { place: link.place, view: link.view, stretch: link.stretch };
        let has_say = |(link, used): &(&Link, &Use)| {
            let definition = used.definition();
            let changes_look = !definition.edits.is_empty() || definition.team.is_some() || definition.has_anchor();
            link.status == StepStatus::Applied && (changes_look || definition.has_source() || link.stretch != [1.0; 2])
        };
        let applied = self.all().filter(has_say).map(|(link, _)| as_applied(link)).collect();
        let (failed, sound): (Vec<_>, Vec<_>) = self.all().partition(|(link, _)| link.status == StepStatus::Failed);
        let mut failed: Vec<_> = failed.into_iter().map(|(_, used)| used.author().definition).collect();
        failed.sort_unstable();
        let cuts = sound.into_iter().filter(|(_, used)| used.definition().has_cut()).map(|(link, used)| {
            (used.layer(), frame_pixels(used.definition(), whole, over([1.0; 2], link.unit.unwrap_or([1.0; 2]))))
        });
        let has_own_team = self.applied().any(|used| used.definition().team.is_some());
        let team_template = team_template.filter(|_| !has_own_team).map(|at| as_applied(&self.chain[at]));
        History { applied, failed, cuts: cuts.collect(), team_template }
    }
}

/// Fails the definition that the facings don't fit. Where there is none, it returns a note on the image, which may
/// have been there before the mod that gave its name facings.
pub(super) fn drop_unfit_facings(
    sprite: &mut PlannedSprite,
    row: &Row,
    chain: &mut [Link],
    draft: &Draft,
) -> Option<Problem> {
    let (at, problem) = Walked { row, chain }.check_facings(sprite, draft)?;
    sprite.properties.facings = None;
    let is_of_base =
        row.is_only_a_clip && chain.first().is_some_and(|link| !row.definitions[link.place].origin.is_mod());
    let Some(link) = at.or(is_of_base.then_some(0)).map(|at| &mut chain[at]) else {
        return Some(
            Problem::new(ProblemCode::SizeChanged, format!("{}, so it has none", problem.message))
                .for_sprite(&row.name),
        );
    };
    (link.status, link.fault, link.is_superseded) = (StepStatus::Failed, Some(problem.into()), false);
    None
}

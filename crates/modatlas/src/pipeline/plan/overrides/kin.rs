//! What a clip takes over from its sprite.
//!
//! A clip that takes frames from its sprite has that one's edits already. Any other has them done again.

use foldhash::HashSet;

use super::finish::Walked;
use crate::catalog::inner::Image;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{over, show_size, times};
use crate::format::definition::facings::Layout;
use crate::pipeline::plan::cost::Cost;
use crate::pipeline::plan::definition::frames::pay_for;
use crate::pipeline::plan::definition::retouch;
use crate::pipeline::plan::definition::source::{Context, Sources};
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::entry::Outcome;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::names::row::{Role, Row, Use};
use crate::pipeline::plan::names::table::RowId;
use crate::pipeline::plan::sprite::{Applied, History, PlannedSprite};
use crate::pipeline::plan::team::set_ramp;
use crate::pipeline::plan::view::ViewId;

/// A clip's sprite, as it is in one view.
#[derive(Clone, Copy)]
pub(super) struct Kin<'a> {
    sources: Sources<'a>,
    row: RowId,
    sprite: &'a PlannedSprite,
    pub history: &'a History,
}

impl<'a> Kin<'a> {
    pub fn of(row: Option<RowId>, view: ViewId, sources: Sources<'a>) -> Option<Self> {
        let Outcome::Sprite(sprite) = sources.outcomes.get(row?, view)? else { return None };
        Some(Self { sources, row: row?, sprite, history: sprite.history.as_deref()? })
    }

    fn applied(self) -> impl Iterator<Item = (Applied, &'a Use<'a>)> {
        self.history.applied.iter().map(move |&applied| (applied, self.used(applied)))
    }

    fn used(self, applied: Applied) -> &'a Use<'a> {
        &self.sources.known.table.rows[self.row].definitions[applied.place]
    }

    fn unchanged(self, used: &Use, clip: Walked, why: &str) -> Problem {
        let message = format!("it doesn't reach the clip `{}`: {why}", clip.row.name);
        let note = Problem::new(ProblemCode::ClipUnchanged, message).for_sprite(&clip.row.name);
        self.sources.known.table.catalog.blame_definition(note, used.located)
    }

    fn give_ramp(self, clip: &mut PlannedSprite, draft: &mut Draft) {
        let team = self.history.team_template.and_then(|template| self.used(template).definition().team.as_ref());
        if let Some(team) = team.filter(|team| team.mask.is_none() && !clip.has_team()) {
            // Running out shows in the budget.
            _ = set_ramp(clip, &team.ramp, draft);
        }
    }

    /// The scale of a new `image` for a clip, where it is plain that it has one: that of its layer's sheet, or the one
    /// at which it has the clip's number of frames.
    pub fn scale_of(self, image: &PlannedSprite, clip: &PlannedSprite) -> Option<f32> {
        let of_sheet = self.sprite.scale_by_layer.iter().find(|(layer, _)| *layer == image.layer);
        let stretch = self.history.applied.iter().map(|applied| applied.stretch[0]).product::<f32>();
        let [columns, rows] = over(image.size(), clip.size());
        let scale = (columns * rows / clip.frames.len() as f32).sqrt();
        let is_whole = |number: f32| number >= 1.0 && number.fract() == 0.0;
        // A strip, or a row for each facing, is rather a longer animation.
        let is_longer = columns == 1.0 || rows == 1.0 || rows == (clip.frames.len() / clip.length()) as f32;
        let by_count =
            Some(scale).filter(|_| !is_longer && [scale, columns / scale, rows / scale].into_iter().all(is_whole));
        of_sheet.map(|(_, scale)| scale[0] * stretch).or(by_count)
    }

    /// A derived clip takes its frames from a sheet that has replaced the definition which it came by.
    pub fn follow_new_sheet(self, clip: &mut PlannedSprite, derived: &Use, draft: &mut Draft) -> Result<(), Fault> {
        let is_replaced = !self.applied().any(|(_, used)| std::ptr::eq(used.located, derived.located));
        if is_replaced { self.take_frames(clip, draft) } else { Ok(()) }
    }

    /// A tag takes its frames from a higher layer's image of its sprite, unless that layer has the tag too.
    /// Returns a note if the image has other frames.
    pub fn follow_new_image(
        self,
        clip: &mut PlannedSprite,
        tag: &Image,
        own: &Row,
        draft: &mut Draft,
    ) -> Option<Problem> {
        let (layer, _) = self.sprite.scale_by_layer.last().filter(|(layer, _)| *layer > tag.file.layer())?;
        let (table, frames) = (self.sources.known.table, self.sprite.frames.len());
        let Row { name, images, .. } = &table.rows[self.row];
        let of_layer = &images[images.partition_point(|image| image.file.layer() < *layer)..];
        let image = of_layer.iter().take_while(|it| it.file.layer() == *layer).find(|it| !it.is_sheet_image())?;
        own.images.binary_search_by_key(layer, |it| it.file.layer()).err()?;
        let tagged = clip.place_in_sheet.as_ref()?.out_of;
        if frames == tagged {
            // Running out shows in the budget.
            _ = self.take_frames(clip, draft);
            return None;
        }
        let message =
            format!("it has {frames} frames in place of {tagged}, so the tags of `{name}` keep their old art");
        let note = Problem::new(ProblemCode::ClipUnchanged, message)
            .with_hint("keep the number of frames, or ship an Aseprite file with the same tags");
        Some(table.catalog.blame(note.for_sprite(name), image.file))
    }

    /// Gives a clip the sprite's frames at the places that it had in its sheet.
    fn take_frames(self, clip: &mut PlannedSprite, draft: &mut Draft) -> Result<(), Fault> {
        let choice = clip.place_in_sheet.as_ref().filter(|_| !self.sprite.is_promised);
        if let Some(frames) =
            choice.and_then(|it| it.chosen.iter().map(|&frame| self.sprite.frames.get(frame).copied()).collect())
        {
            clip.frames = frames;
            pay_for(clip, clip.frames.len(), draft)?;
            clip.absorb(self.sprite);
            (clip.ramp, clip.is_from_its_sprite) = (self.sprite.ramp.clone(), true);
            clip.properties.anchor = self.sprite.properties.anchor.or(clip.properties.anchor);
        }
        Ok(())
    }

    pub fn pass_on(self, clip: &mut PlannedSprite, own: Walked, notes: &mut Vec<Problem>, draft: &mut Draft) {
        if clip.is_promised {
            return;
        }
        let usual = &self.sprite.properties;
        if clip.properties.facings.is_none() && !own.applied().any(|used| used.definition().frames.is_some()) {
            let fitting = usual.facings.as_deref().filter(|layout| clip.frames.len().is_multiple_of(layout.drawn));
            clip.properties.facings = fitting.map(|layout| Layout { stride: None, ..layout.clone() }.into());
        }
        clip.mutation = clip.mutation.take().or(self.sprite.mutation.clone().filter(|_| own.row.is_only_a_clip));
        if clip.is_from_its_sprite {
            return;
        }
        let own_anchor = clip
            .properties
            .anchor
            .filter(|_| own.applied().any(|used| used.role != Role::Derived && used.definition().has_anchor()));
        self.give_ramp(clip, draft);
        self.retouch(clip, own, notes, draft);
        let masking = self
            .applied()
            .chain(self.history.team_template.map(|it| (it, self.used(it))))
            .find(|(_, used)| used.definition().team.is_some());
        if let Some((_, used)) = masking.filter(|_| self.sprite.has_team() && !clip.has_team()) {
            notes.push(self.unchanged(used, own, "a `team` mask is only for the sheet"));
        }
        clip.properties.anchor = own_anchor.or(clip.properties.anchor).or(usual.anchor);
        clip.properties.pack = clip.properties.pack.or(usual.pack.filter(|_| own.row.is_only_a_clip));

        // On frames of another size, a point keeps its place from the anchor.
        let points = match &clip.place_in_sheet {
            Some(choice) if choice.out_of == self.sprite.frames.len() => usual.points.of_frames(&choice.chosen),
            _ => usual.points.for_any_frames(),
        };
        if draft.budget.charge(clip.payer, (points.changing(0) + clip.properties.points.changing(0)).times(3)).is_ok() {
            let [from, to] = [usual.anchor, clip.properties.anchor]
                .map(|anchor| anchor.map_or([0.5; 2], |[x, y]| [0.5 + x, 0.5 - y]));
            let ratio = over(self.sprite.size(), clip.size());
            let moved = points.moved(|place| [0, 1].map(|axis| to[axis] + (place[axis] - from[axis]) * ratio[axis]));
            clip.properties.points = std::mem::take(&mut clip.properties.points).or(&moved);
        }
    }

    fn retouch(self, clip: &mut PlannedSprite, own: Walked, notes: &mut Vec<Problem>, draft: &mut Draft) {
        let authors = |declares: bool| -> HashSet<_> {
            let uses = own.applied().filter(|used| matches!(used.role, Role::Declared(_)) == declares);
            uses.map(|used| std::ptr::from_ref(used.located)).collect()
        };
        let (declaring, done) = (authors(true), authors(false));
        let own_uses: Vec<_> = own.applied().filter(|used| used.role == Role::Plain).collect();
        for (applied, used) in self.applied() {
            let (definition, located) = (used.definition(), std::ptr::from_ref(used.located));
            // A layer that repeats its edits for a clip means them once.
            let mut of_layer = own_uses[own_uses.partition_point(|own| own.layer() < used.layer())..]
                .iter()
                .take_while(|own| own.layer() == used.layer());
            let is_repeated = |own: &&Use| {
                let own = own.definition();
                !(own.edits.is_empty() && own.layers.is_none())
                    && (&own.edits, &own.layers) == (&definition.edits, &definition.layers)
            };
            let makes_other_picture = used.lineage.is_foreign()
                || !own.row.is_only_a_clip && (definition.has_cut() || definition.has_choice());
            let payer = draft.budget.payer(used.author(), clip.supplier);
            if draft.budget.charge(payer, Cost::DEFINITION.times(1 + definition.edits.len())).is_err()
                || done.contains(&located)
                || of_layer.any(is_repeated)
                || makes_other_picture && !declaring.contains(&located)
            {
                continue;
            }
            let context = Context::new(self.sources, applied.view, self.row, used.author(), Some(clip));
            match retouch(definition, Context { role: Role::Retouching, ..context }, draft) {
                Ok(retouched) if retouched.length() != clip.length() => {
                    notes.push(self.unchanged(used, own, "one of its layers has more frames"))
                }
                Ok(retouched) => {
                    *clip = retouched;
                    clip.resize(Some(times(clip.size(), applied.stretch)).filter(|_| applied.stretch != [1.0; 2]));
                }
                Err(Fault::Problem(cause)) => notes.push(self.unchanged(used, own, &cause.message)),
                Err(_) => {}
            }
        }
    }
}

/// What an image has replaced, where clips count on its frames.
#[derive(Clone, Copy)]
pub(super) enum Replaced {
    /// With its number of frames.
    Clip(usize),
    /// With its logical size.
    Sheet([f32; 2]),
}

impl Replaced {
    /// What to tell the modder, if `new` may be misread.
    pub fn remark(self, new: &PlannedSprite) -> Option<String> {
        let (frames, size) = (new.frames.len(), show_size(new.size()));
        match self {
            Self::Clip(before) => (before != frames)
                .then(|| format!("it is read as {frames} frames of {size}, where the clip had {before}")),
            Self::Sheet(before) => Some(show_size(before)).filter(|before| *before != size).map(|before| {
                format!("it is a sheet of {size} in place of {before}, and the clips keep their frames' numbers")
            }),
        }
    }
}

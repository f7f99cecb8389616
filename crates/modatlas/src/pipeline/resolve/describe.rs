//! From the plan and the loaded frames to sprites that only lack their places.

use std::sync::Arc;

use foldhash::HashMap;

use super::built_in::built_in;
use crate::atlas::sprite::{Frame, Sprite, TeamArea};
use crate::catalog::inner::CatalogInner;
use crate::common::layer_id::LayerId;
use crate::common::name::Name;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::as_floats;
use crate::format::data::Data;
use crate::format::definition::Play;
use crate::pipeline::form::{Form, Resolution};
use crate::pipeline::inputs::Inputs;
use crate::pipeline::load::cell::{Cell, Stored};
use crate::pipeline::load::frames::Frames;
use crate::pipeline::pack::Unplaced;
use crate::pipeline::plan::Plan;
use crate::pipeline::plan::entry::{Entry, EntryId};
use crate::pipeline::plan::recipes::Recipes;
use crate::pipeline::plan::sprite::properties::Timing;
use crate::pipeline::plan::sprite::{Outcome, PlannedFrame, PlannedSprite};
use crate::pixels::decode::Remark;
use crate::platform::pace::pause_before_pass;
use crate::platform::workers;

/// Of what has no timing, but events or an end for the game to wait for.
static USUAL_TIMING: Timing = Timing::Each(100.0);

/// The sprites' data from before an image failed to decode. A record decodes none, so a placeholder must keep it.
#[derive(Default)]
pub(crate) struct KeptData(HashMap<Name, Arc<Data>>);

impl KeptData {
    pub fn add(&mut self, plan: &Plan) {
        for entry in &plan.entries {
            if let Some(data) = entry.sprite().and_then(|sprite| sprite.properties.data.as_ref()) {
                self.0.entry(entry.name.clone()).or_insert_with(|| data.clone());
            }
        }
    }
}

/// All that the atlas needs of the plan.
pub(crate) struct Described {
    /// With the placeholder and the white texel.
    pub sprites: Vec<Unplaced>,
    /// The sprites whose group isn't demanded.
    pub unloaded: Vec<(Name, Sprite)>,
    /// The names that are loaded on demand, each with what the game holds for that.
    pub on_demand: HashMap<Name, Name>,
    /// The names that show the placeholder, each with its layer and its data.
    pub broken: Vec<(Name, LayerId, Option<Arc<Data>>)>,
    /// The problems that only loading could find, sorted.
    pub remarks: Vec<Problem>,
}

impl Described {
    pub async fn new(
        entries: &[(EntryId, Form)],
        plan: &Plan,
        frames: &Frames,
        kept: &KeptData,
        inputs: &Inputs,
    ) -> Self {
        let (mut sprites, mut broken) = (Vec::with_capacity(entries.len() + 2), Vec::new());
        let described = workers::map(entries.to_vec(), |(id, form)| {
            describe(&plan.entries[id], form, &plan.recipes, frames, inputs)
        })
        .await;
        pause_before_pass(entries.len()).await;
        for (entry, described) in entries.iter().map(|&(id, _)| &plan.entries[id]).zip(described) {
            match (described, &entry.outcome) {
                (Some(sprite), _) => sprites.push(sprite),
                (None, Outcome::Sprite(sprite)) => {
                    broken.push((entry.name.clone(), sprite.layer, sprite.properties.data.clone()))
                }
                (None, Outcome::Unreadable(layer)) => {
                    broken.push((entry.name.clone(), *layer, kept.0.get(&entry.name).cloned()))
                }
                (None, Outcome::Nothing) => {}
            }
        }
        pause_before_pass(entries.len()).await;
        let failures = plan
            .entries
            .iter()
            .filter_map(|entry| Some(frames.failure(entry)?.clone().in_mod(inputs.mod_id(entry.sprite()?.layer))));
        // A mutation that fails on the base's frames too is no mod's fault.
        let is_mended = |name: &Name| plan.find(name).is_some_and(|id| frames.failure(&plan.entries[id]).is_none());
        let failures = failures
            .chain(frames.gave_way.iter().filter(|(name, _)| is_mended(name)).map(|(_, problem)| problem.clone()));
        let shrunk = sprites.iter().filter_map(|sprite| warn_if_shrunk(sprite, inputs));
        let mut remarks: Vec<_> = failures.chain(remark_on_files(frames, inputs.catalog())).chain(shrunk).collect();
        remarks.sort();
        sprites.extend(built_in(&sprites, &frames.store, inputs));
        let unloaded = plan.entries.iter().filter(|entry| entry.is_unloaded).collect();
        let unloaded = workers::map(unloaded, |entry| describe_unloaded(entry, &plan.recipes, inputs)).await;
        let on_demand = plan.entries.iter().filter_map(|it| Some((it.name.clone(), it.held_as.clone()?))).collect();
        Self { sprites, unloaded: unloaded.into_iter().flatten().collect(), on_demand, broken, remarks }
    }
}

/// An entry's sprite, if all its frames are loaded.
pub(crate) fn describe(
    entry: &Entry,
    form: Form,
    recipes: &Recipes,
    frames: &Frames,
    inputs: &Inputs,
) -> Option<Unplaced> {
    describe_with(frames.cells(entry, form, recipes)?, entry, form, recipes, inputs)
}

/// As if each frame were trimmed to one texel, which lies on no page.
fn describe_unloaded(entry: &Entry, recipes: &Recipes, inputs: &Inputs) -> Option<(Name, Sprite)> {
    let (form, cell) =
        (Form::plain(entry.form.group), Cell { content: [0; 16], group: entry.form.group, size: [1, 1] });
    let stored = |size| Stored { cell, offset: [0, 0], source_size: size, natural_size: size };
    let cells = entry.sprite()?.outputs().map(|recipe| stored(recipes[recipe].size)).collect();
    let Unplaced { name, mut sprite, .. } = describe_with(cells, entry, form, recipes, inputs)?;
    sprite.all_frames_mut().for_each(|frame| (frame.page, frame.rect) = (u32::MAX, [0, 0, 1, 1]));
    Some((name, sprite))
}

fn describe_with(
    cells: Vec<Stored>,
    entry: &Entry,
    form: Form,
    recipes: &Recipes,
    inputs: &Inputs,
) -> Option<Unplaced> {
    let planned = entry.sprite()?;
    let properties = &planned.properties;
    let (length, layout) = (planned.length(), planned.layout());
    let timing = timing_of(entry, planned);
    let frame = |(number, (frame, stored)): (usize, (&PlannedFrame, &Stored))| Frame {
        // A mutation may have returned another size than it was given.
        size: if entry.is_mutated {
            (frame.size * (as_floats(stored.natural_size) / as_floats(recipes[frame.recipe].size))).into()
        } else {
            frame.size.into()
        },
        duration_ms: timing.map(|timing| timing.duration_ms(number % length, length)),
        page: 0,
        layer: 0,
        rect: [0; 4],
        offset: stored.offset,
        source_size: stored.source_size,
    };
    let frames: Vec<_> = planned.frames.iter().zip(&cells).enumerate().map(frame).collect();
    let beside =
        |(frame, stored): (&Frame, &Stored)| Frame { offset: stored.offset, source_size: stored.source_size, ..*frame };
    let team = planned.has_team().then(|| TeamArea {
        ramp: planned.ramp.as_ref().map_or_else(Vec::new, |ramp| ramp.colors.clone()),
        brightest: planned.ramp.as_ref().map_or(1.0, |ramp| ramp.brightest),
        frames: frames.iter().zip(&cells[frames.len()..]).map(beside).collect(),
    });
    let size = [0, 1].map(|axis| frames.iter().map(|frame| frame.size[axis]).fold(0.0, f32::max));
    // A replacement may have fewer frames, and the game still counts on each event.
    let events = properties.events.iter().flat_map(|events| events.iter());
    let sprite = Sprite {
        facings: layout.map_or(1, |layout| layout.drawn as u32),
        first_facing: layout.map_or(0.0, |layout| layout.first_degrees),
        clips: entry.clips.clone(),
        events: events.map(|(frame, name)| (*frame.min(&(length - 1)) as u32, name.clone())).collect(),
        points: properties.points.described(frames.len(), size.into()),
        behind: properties.points.behind(layout),
        data: properties.data.clone(),
        resolution: share_kept(form, &cells),
        team: team.map(Box::new),
        mod_id: inputs.mod_id(planned.layer).clone(),
        size,
        anchor: properties.anchor.unwrap_or_default().into(),
        nine_slice: properties.nine_slice,
        play: properties.play.unwrap_or_default(),
        frames,
    };
    Some(Unplaced { name: entry.name.clone(), group: form.group, supplier: planned.supplier.layer, sprite, cells })
}

/// `None` if the sprite doesn't play.
pub(crate) fn timing_of<'a>(entry: &Entry, planned: &'a PlannedSprite) -> Option<&'a Timing> {
    let (properties, length) = (&planned.properties, planned.length());
    // One frame has nothing to play, but a game may be waiting for it.
    let has_events = properties.events.as_ref().is_some_and(|events| !events.is_empty());
    let has_end = entry.is_clip && properties.play == Some(Play::Once);
    let usual = Some(&USUAL_TIMING).filter(|_| has_end || has_events && length > 1);
    properties.timing.as_ref().filter(|_| length > 1 || has_events || has_end).or(usual)
}

/// A slice that its array has enlarged may lose none of its own pixels.
fn share_kept(form: Form, cells: &[Stored]) -> f32 {
    let share = form.resolution.share();
    let own = cells.iter().map(|it| (as_floats(it.source_size) / as_floats(it.natural_size)).min_element());
    if form.forced_size.is_some() { own.fold(1.0, f32::min).max(share) } else { share }
}

fn remark_on_files(frames: &Frames, catalog: &CatalogInner) -> Vec<Problem> {
    if frames.remarks().is_empty() {
        return Vec::new();
    }
    let as_problem = |remark: &Remark| match remark {
        Remark::Animated => {
            Problem::new(ProblemCode::ImageAnimated, "the file is animated, and only its first frame is used")
        }
        Remark::AlphaIgnored => {
            Problem::new(ProblemCode::AlphaIgnored, "it says that it has no alpha, so its fourth channel is ignored")
        }
    };
    let files = catalog.images.iter().flat_map(|(name, images)| images.iter().map(move |image| (name, image.file)));
    let problem = |(name, file)| Some(catalog.blame(as_problem(frames.remarks().get(&file)?).for_sprite(name), file));
    files.filter_map(|(name, file)| problem((&**name, file))).collect()
}

fn warn_if_shrunk(Unplaced { name, group, supplier, cells, sprite }: &Unplaced, inputs: &Inputs) -> Option<Problem> {
    let limit = inputs.groups[*group].largest_frame;
    let was_shrunk = |stored: &&Stored| {
        let wanted = Resolution::new(sprite.resolution, false).of(stored.natural_size);
        stored.source_size != wanted && wanted.iter().any(|&side| side > limit)
    };
    let [width, height] = cells.iter().find(was_shrunk)?.natural_size;
    let message = format!("{width}×{height} pixels is more than the device's {limit} a side, so it was scaled down");
    let mod_id = inputs.mod_id(*supplier);
    let provider = inputs.catalog.providers(name).rfind(|provider| *provider.mod_id == **mod_id);
    let warning = Problem::new(ProblemCode::ImageDownscaled, message).in_mod(mod_id).for_sprite(name);
    Some(Problem { file: provider.map(|provider| provider.file.to_owned()), ..warning })
}

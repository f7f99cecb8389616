//! One stack with and without its newcomer, and what the others have lost by it.

use std::fmt;

use modatlas::{Frame, Problem, Sprite};

use super::generator::{NEWCOMER, build_stack};
use super::reach::{Item, Kind, Reach, split_clip};
use crate::support::*;

pub enum Harm {
    /// A mod's id.
    LeftOut(String),
    /// A name that is gone, or shows the placeholder.
    Lost(String),
    /// A sprite that is not as it was, though nothing of the newcomer's that works has a part in it.
    Changed(String),
    /// An error or a warning on another layer.
    Blamed(Box<Problem>),
}

impl Harm {
    pub fn sprite(&self) -> Option<&str> {
        match self {
            Self::LeftOut(_) => None,
            Self::Lost(name) | Self::Changed(name) => Some(name),
            Self::Blamed(problem) => problem.sprite.as_deref(),
        }
    }
}

impl fmt::Display for Harm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LeftOut(id) => write!(f, "left out: {id}"),
            Self::Lost(name) => write!(f, "lost: {name}"),
            Self::Changed(name) => write!(f, "changed: {name}"),
            Self::Blamed(problem) => write!(f, "blamed for {:?}: {problem}", problem.sprites().collect::<Vec<_>>()),
        }
    }
}

/// Counts of the sprites that were there before.
#[derive(Default)]
pub struct Compared {
    pub all: usize,
    /// Those that the newcomer doesn't reach.
    pub untouched: usize,
    /// Those that it reaches only with what is reported as broken, or as giving way.
    pub spared: usize,
}

pub struct Trial {
    /// In the order in which they loaded, without those that were left out.
    pub stack: Vec<Layer>,
    pub before: Built,
    /// The others alone, if the newcomer's rules have put them in a new order.
    pub reordered: Option<Built>,
    pub after: Built,
    pub reach: Reach,
}

impl Trial {
    pub fn new(layers: &[Layer], before: Built) -> Self {
        let after = build_stack(layers);
        let mods = after.0.mods.iter().filter_map(|id| layers.iter().find(|layer| layer.id == *id));
        let stack: Vec<_> = layers[..1].iter().chain(mods).cloned().collect();
        let is_reordered = after.0.mods.iter().filter(|id| *id != NEWCOMER).ne(&before.0.mods);
        let reordered = is_reordered.then(|| build_emptied(layers, |id| id == NEWCOMER));
        let reach = Reach::new(&stack, [before.names(), after.names()].concat());
        Self { stack, before, reordered, after, reach }
    }

    pub fn harms(&self) -> (Vec<Harm>, Compared) {
        let left_out = self.before.0.mods.iter().filter(|id| !self.after.0.mods.contains(id));
        let mut harms: Vec<_> = left_out.cloned().map(Harm::LeftOut).collect();
        let mut compared = Compared::default();
        for name in self.before.names() {
            compared.all += 1;
            if !has(&self.after, name) {
                harms.push(Harm::Lost(name.to_owned()));
                continue;
            }
            let items = self.reach.items.iter().filter(|item| item.layer == NEWCOMER);
            let reaching: Vec<_> = items.filter(|item| self.reach.reaches(item, name, &|_| false)).collect();
            if reaching.iter().any(|item| self.reach.reaches(item, name, &|name| self.is_reported(item, name))) {
                continue;
            }
            *(if reaching.is_empty() { &mut compared.untouched } else { &mut compared.spared }) += 1;
            if !is_same(self.reordered.as_ref().unwrap_or(&self.before), &self.after, name) {
                harms.push(Harm::Changed(name.to_owned()));
            }
        }
        let blamed = self.after.faults().into_iter().filter(|problem| problem.mod_id.as_deref() != Some(NEWCOMER));
        harms.extend(blamed.map(|problem| Harm::Blamed(problem.clone().into())));
        (harms, compared)
    }

    /// Whether an error says that the item is of no use at all, or has no part in this name.
    fn is_reported(&self, item: &Item, name: &str) -> bool {
        // The rest of a definition with a wrong clip still applies, to that clip too.
        if let Some((sprite, _)) = split_clip(name).filter(|(sprite, _)| item.is_definition() && item.gives(sprite)) {
            return !item.has_clips && !item.gives(name) && self.is_reported(item, sprite);
        }
        // An error about one region names the file of them all.
        let is_about_others = item.kind == Kind::Region && !item.gives(name);
        self.after.0.problems.iter().any(|problem| {
            // One wrong region leaves the others, and an image that can't repaint a page may still be a sprite.
            if problem.code == ProblemCode::SheetInvalid && (problem.line.is_some() || item.kind == Kind::Image) {
                return false;
            }
            // It may be only a clip that can't be read.
            if problem.code == ProblemCode::DefinitionInvalid && item.has_clips {
                return false;
            }
            let is_useless = [ProblemCode::ImageUnreadable, ProblemCode::DefinitionsUnreadable].contains(&problem.code)
                || problem.sprite.is_none() && !item.has_clips;
            // Art that has brought its name has nothing to give way to.
            let is_skipped =
                problem.sprites().any(|it| it == name) && (item.is_definition() || has(&self.before, name));
            problem.is_error() && item.is_named_by(problem) && (is_useless || is_skipped && !is_about_others)
        })
    }
}

/// These mods keep only their rules, so that the others load as they did.
pub fn build_emptied(layers: &[Layer], is_emptied: impl Fn(&str) -> bool) -> Built {
    let mut stack = layers.to_vec();
    for layer in stack[1..].iter_mut().filter(|layer| is_emptied(&layer.id)) {
        layer.files.retain(|(path, _)| path == "mod.ron");
    }
    build_stack(&stack)
}

pub fn has(built: &Built, name: &str) -> bool {
    built.0.get(name).is_some_and(|sprite| sprite.frames != built.0.placeholder.frames)
}

/// In all but its list of clips, each of which is compared under its own name.
fn is_same(one: &Built, other: &Built, name: &str) -> bool {
    let [one, other] = [one, other].map(|built| {
        let Sprite {
            size, anchor, nine_slice, play, frames, team, facings, first_facing, events, points, data, ..
        } = built.0.get(name)?;
        let frame = |frame: &Frame| {
            let image = built.0.frame_image(frame);
            let visible: Vec<_> =
                image.pixels().iter().map(|&pixel| if pixel[3] == 0 { CLEAR } else { pixel }).collect();
            (visible, frame.source_size, frame.size, frame.duration_ms)
        };
        let shown = |frames: &[Frame]| frames.iter().map(frame).collect::<Vec<_>>();
        let (team, data) = (team.as_ref().map(|it| (&it.ramp, shown(&it.frames))), data.as_ref().map(|it| it.text()));
        Some((shown(frames), team, size, anchor, nine_slice, play, facings, first_facing, events, points, data))
    });
    one == other
}

//! What the plan holds for each name.

use super::recipes::{RecipeId, Recipes};
use super::sprite::{Map, Outcome, PlannedSprite};
use crate::common::layer_id::LayerId;
use crate::common::name::Name;
use crate::pipeline::form::{Form, Resolution, SMALL_SIDE};
use crate::pipeline::groups::Groups;
use crate::pipeline::options::Quality;

index_vec::define_index_type! {
    /// A place among the plan's entries.
    pub(crate) struct EntryId = u32;
}

pub(crate) struct Entry {
    pub name: Name,
    /// The lowest layer that gives it pixels.
    pub origin: LayerId,
    pub outcome: Outcome,
    /// Its group, and how its frames are stored for that.
    pub form: Form,
    /// Whether it goes onto a page. Otherwise it is only an input.
    pub is_packed: bool,
    /// Whether the game's mutation is its frames' last step.
    pub is_mutated: bool,
    /// Whether it would go onto a page, if its group were demanded.
    pub is_unloaded: bool,
    /// What the game holds to have it loaded, if that is done on demand.
    pub held_as: Option<Name>,
    /// Whether a definition has declared it as another sprite's clip.
    pub is_clip: bool,
    /// Those of its own that go onto pages.
    pub clips: Vec<Name>,
}

impl Entry {
    /// One that goes onto a page, and is nothing more.
    pub(super) fn packed(name: Name, origin: LayerId, outcome: Outcome, form: Form) -> Self {
        let (is_mutated, is_unloaded, held_as, is_clip, clips) = <_>::default();
        Self { name, origin, outcome, form, is_packed: true, is_mutated, is_unloaded, held_as, is_clip, clips }
    }

    pub fn sprite(&self) -> Option<&PlannedSprite> {
        self.outcome.sprite()
    }

    /// With this share of its pixels along each side.
    pub fn resolution(&self, share: f32) -> Resolution {
        let has_bare_ramp =
            |sprite: &PlannedSprite| sprite.ramp.is_some() && !sprite.frames[0].maps.contains_key(&Map::Team);
        Resolution::new(share, self.sprite().is_some_and(has_bare_ramp))
    }

    pub(super) fn resolution_at(&self, quality: Quality, recipes: &Recipes, groups: &Groups) -> Resolution {
        let halvings = match quality {
            Quality::Half if groups[self.form.group].may_reduce => 1,
            Quality::Quarter if groups[self.form.group].may_reduce => 2,
            _ => return Resolution::FULL,
        };
        let frames = self.sprite().into_iter().flat_map(|sprite| &sprite.frames);
        let longest = frames.flat_map(|frame| self.form.forced_size.unwrap_or(recipes[frame.recipe].size)).max();
        let halvings = (0..halvings).filter(|done| longest > Some(SMALL_SIDE << done)).count();
        self.resolution(1.0 / (1 << halvings) as f32)
    }

    /// Its one frame, if the game supplies the pixels after loading.
    pub fn promise(&self) -> Option<RecipeId> {
        self.sprite().filter(|sprite| sprite.is_promised).map(|sprite| sprite.frames[0].recipe)
    }
}

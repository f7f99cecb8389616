//! Many sprites in one entity.

pub(crate) mod animation;
mod find;
pub(crate) mod listed;
pub(crate) mod settled;
mod stored;

use std::ops::{Index, IndexMut};

use bevy::camera::visibility::{NoFrustumCulling, VisibilityClass, add_visibility_class};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::{MainWorld, RenderApp};
use serde::{Deserialize, Serialize};

use self::animation::{Animation, ticks_of_clock};
use self::find::Searched;
use self::listed::ListedSprite;
use self::settled::Settled;
use self::stored::StoredList;
use super::resolve::Resolver;
use crate::atlas::ModAtlas;

pub(super) fn plugin(app: &mut App) {
    app.register_type::<SpriteList>();
    match app.get_sub_app_mut(RenderApp) {
        Some(render_app) => _ = render_app.add_systems(ExtractSchedule, settle_before_extracting),
        None => _ = app.add_systems(Last, settle),
    }
}

/// The game may change a list until the very end of its frame.
pub(crate) fn settle_before_extracting(mut world: ResMut<MainWorld>) -> Result {
    Ok(world.run_system_cached(settle)?)
}

/// Any number of sprites by name in one entity: a map, its foliage, or bullets.
///
/// They stay on the device, play there, and cost a frame nothing until one is changed. They follow reloads and HD
/// packs, and are drawn in depth order with all other sprites, in the same call. At an equal depth they lie behind
/// those, and a higher index lies in front. Two lists have no order at an equal depth.
///
/// ```
/// # use bevy::prelude::*;
/// use bevy_modatlas::{ListedSprite, SpriteList};
///
/// let mut map = SpriteList::default();
/// for index in 0..100 {
///     let place = vec3((index % 10) as f32, (index / 10) as f32, 0.0) * 32.0;
///     map.push("terrain/grass", ListedSprite::at(place));
/// }
/// map.set_name(42, "terrain/water");
/// map[7].flip_x = true;
/// World::new().spawn(map);
/// ```
///
/// The entity's `Transform`, `Visibility` and `RenderLayers` apply to all of them. They have no events, facings or
/// effects, and can't be baked. For those, use an [`AtlasSprite`](crate::AtlasSprite).
#[derive(Component, Clone, Default, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Component, Clone, Default, Serialize, Deserialize)]
#[serde(into = "StoredList", try_from = "StoredList")]
#[type_path = "bevy_modatlas::draw::list"]
#[require(Transform, Visibility, VisibilityClass, NoFrustumCulling)]
#[component(on_add = add_visibility_class::<SpriteList>)]
pub struct SpriteList {
    sprites: Vec<ListedSprite>,
    /// Each sprite's place in `names`.
    name_numbers: Vec<u32>,
    names: Vec<String>,
    /// Whether `changed` has all that differs from `settled`.
    knows_changes: bool,
    changed: Vec<u32>,
    numbers_by_name: HashMap<String, u32>,
    settled: Settled,
}

impl From<SpriteList> for StoredList {
    fn from(list: SpriteList) -> Self {
        Self::new(list.names, &list.sprites, &list.name_numbers)
    }
}

impl TryFrom<StoredList> for SpriteList {
    type Error = String;

    fn try_from(stored: StoredList) -> Result<Self, String> {
        let mut list = Self::default();
        stored.restore(|name, sprite| _ = list.push(name, sprite))?;
        Ok(list)
    }
}

impl SpriteList {
    /// Adds a sprite at the end, and returns its index. An unknown name shows the placeholder.
    pub fn push(&mut self, name: &str, sprite: ListedSprite) -> usize {
        let (index, number) = (self.len(), self.number_of(name));
        self.name_numbers.push(number);
        self.sprites.push(sprite);
        self.note_change(index);
        index
    }

    /// Removes a sprite, and gives its index to the last one. It panics if there is no such index.
    pub fn swap_remove(&mut self, index: usize) -> ListedSprite {
        self.name_numbers.swap_remove(index);
        self.note_change(index);
        self.sprites.swap_remove(index)
    }

    /// Removes the sprites for which `keeps` is false. The others keep their order, and may be changed on the way.
    pub fn retain(&mut self, mut keeps: impl FnMut(&mut ListedSprite) -> bool) {
        let mut kept = 0;
        for index in 0..self.len() {
            if keeps(&mut self.sprites[index]) {
                (self.sprites[kept], self.name_numbers[kept]) = (self.sprites[index], self.name_numbers[index]);
                kept += 1;
            }
        }
        self.sprites.truncate(kept);
        self.name_numbers.truncate(kept);
        self.knows_changes = false;
    }

    /// Removes all sprites.
    pub fn clear(&mut self) {
        self.sprites.clear();
        self.name_numbers.clear();
        self.names.clear();
        self.numbers_by_name.clear();
        self.knows_changes = false;
    }

    /// The number of sprites.
    pub fn len(&self) -> usize {
        self.sprites.len()
    }

    /// Whether it has no sprite.
    pub fn is_empty(&self) -> bool {
        self.sprites.is_empty()
    }

    /// The name that a sprite was given.
    pub fn name(&self, index: usize) -> Option<&str> {
        self.names.get(*self.name_numbers.get(index)? as usize).map(String::as_str)
    }

    /// Has a sprite show another name. It panics if there is no such index.
    pub fn set_name(&mut self, index: usize, name: &str) {
        self.name_numbers[index] = self.number_of(name);
        self.note_change(index);
    }

    /// All sprites, by index.
    pub fn sprites(&self) -> &[ListedSprite] {
        &self.sprites
    }

    /// For changing most of them. All are sent to the device again, so change a few by `list[index]`.
    pub fn sprites_mut(&mut self) -> &mut [ListedSprite] {
        self.knows_changes = false;
        &mut self.sprites
    }

    /// The index of the sprite with the highest `z` at `point`. Both are in the entity's own space.
    ///
    /// It goes by the visible pixels, as picking does. Where the pages have no mask for that, it goes by the trimmed
    /// frame's rectangle. That is so without picking by alpha, with `keep_cpu_copy`, and under `output: Image`.
    pub fn index_at(&self, point: Vec2, atlas: &ModAtlas) -> Option<usize> {
        let Self { names, sprites, name_numbers, .. } = self;
        let changed = self.knows_changes.then_some(&self.changed[..]);
        find::foremost(Searched { names, sprites, name_numbers, changed }, self.settled(), point, atlas)
    }

    /// With the number of its name.
    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<(&ListedSprite, usize)> {
        Some((self.sprites.get(index)?, *self.name_numbers.get(index)? as usize))
    }

    pub(crate) fn settled(&self) -> &Settled {
        &self.settled
    }

    fn number_of(&mut self, name: &str) -> u32 {
        if let Some(&number) = self.numbers_by_name.get(name) {
            return number;
        }
        self.names.push(name.to_owned());
        self.numbers_by_name.insert(name.to_owned(), self.names.len() as u32 - 1);
        self.names.len() as u32 - 1
    }

    #[inline]
    fn note_change(&mut self, index: usize) {
        // Past this share, going through all in order is faster.
        self.knows_changes &= self.changed.len() <= self.sprites.len() / 8;
        if self.knows_changes {
            self.changed.push(index as u32);
        }
    }
}

impl Index<usize> for SpriteList {
    type Output = ListedSprite;

    #[inline]
    fn index(&self, index: usize) -> &ListedSprite {
        &self.sprites[index]
    }
}

impl IndexMut<usize> for SpriteList {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut ListedSprite {
        self.note_change(index);
        &mut self.sprites[index]
    }
}

impl std::fmt::Debug for SpriteList {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SpriteList").field("len", &self.len()).field("names", &self.names).finish_non_exhaustive()
    }
}

/// Takes in what the game has changed. It marks no list as changed, since the game may go by that.
fn settle(mut lists: Query<(Entity, &mut SpriteList)>, time: Res<Time<Virtual>>, mut resolver: Resolver) {
    let generation = resolver.generation();
    for (entity, mut list) in &mut lists {
        let SpriteList { sprites, name_numbers, names, knows_changes, changed, settled, .. } =
            list.bypass_change_detection();
        let knows_changes = std::mem::replace(knows_changes, true);
        settled.clock = ticks_of_clock(&time);
        if !knows_changes || !changed.is_empty() || settled.generation != Some(generation) {
            let find = |name: &str| resolver.find_clip(entity, name, false, false).map(Animation::of);
            settled.follow_names(names, generation, find);
            settled.hold_groups(name_numbers, &resolver);
        }
        settled.follow_sprites(sprites, knows_changes.then_some(changed));
        changed.clear();
    }
}

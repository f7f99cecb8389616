//! The order of sprites at an equal depth. In Bevy it is that of a query: by table, and then by row.

use bevy::ecs::archetype::Archetypes;
use bevy::ecs::component::Components;
use bevy::prelude::*;
use bevy::render::sync_world::RenderEntity;
use bevy::sprite::Anchor;

use crate::roster::grown;

#[derive(Default)]
pub(crate) struct TableOrder {
    /// By the table's number.
    places: Vec<Option<u32>>,
    known_archetypes: usize,
    next_place: u32,
}

impl TableOrder {
    /// Call it in every frame. A query puts new tables last, as the index of its rarest component lists them.
    pub fn follow(&mut self, archetypes: &Archetypes, components: &Components) {
        let known = std::mem::replace(&mut self.known_archetypes, archetypes.len());
        if known == archetypes.len() {
            return;
        }
        let needed = [components.component_id::<RenderEntity>(), components.component_id::<Sprite>()];
        let needed = needed.into_iter().chain([components.component_id::<Anchor>()]).flatten();
        let rarest = needed.filter_map(|id| archetypes.component_index().get(&id)).min_by_key(|index| index.len());
        for &id in rarest.into_iter().flat_map(|index| index.keys()).filter(|id| id.index() >= known) {
            grown(&mut self.places, archetypes[id].table_id().as_usize(), None).get_or_insert(self.next_place);
            self.next_place += 1;
        }
    }

    /// The rank of the table's first row.
    pub fn rank_of(&self, table: usize) -> u64 {
        u64::from(self.places.get(table).copied().flatten().unwrap_or(u32::MAX)) << 32
    }
}

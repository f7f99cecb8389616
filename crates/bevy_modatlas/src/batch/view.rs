//! What one view draws, kept in order from frame to frame.

use std::collections::BTreeMap;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::view::{ExtractedView, RenderVisibleEntities};

use super::batches::{Batches, Binder, Binding, Slots};
use super::lists::{IS_LISTED, Lists};
use super::near::Near;
use super::order::Order;
use super::quads::Quads;
use super::sorted::{Key, Sorted};
use super::sprites::Store;
use super::text::Texts;
use crate::draw::list::SpriteList;
use crate::draw::list::settled::Revision;
use crate::roster::grown;

/// All that the views choose from.
#[derive(Clone, Copy)]
pub(super) struct Drawable<'a> {
    pub quads: &'a Quads,
    pub sprites: &'a Store,
    pub lists: &'a Lists,
    pub texts: &'a Texts,
}

#[derive(Default)]
pub(super) struct View {
    sources: Sources,
    pub order: Order,
    pub batches: Batches,
    /// `None` if they hold only for one frame.
    batches_are_for: Option<Conditions>,
}

#[derive(Default)]
struct Sources {
    /// Whether it has followed Bevy's list up to the last frame.
    is_following: bool,
    /// By the entity's index: whether it is in Bevy's list, and its key among `sprites`.
    is_visible: Vec<bool>,
    keys: Vec<Option<Key>>,
    /// The same of the outlines that are drawn apart from their sprites.
    outline_keys: HashMap<u32, Key>,
    sprites: Sorted,
    texts: Sorted,
    /// By the entity's index.
    lists: BTreeMap<u32, (Entity, Near)>,
}

/// What batches depend on.
#[derive(PartialEq)]
struct Conditions {
    order: Revision,
    texture_changes: u64,
    slots: Slots,
    others: Vec<u32>,
}

impl View {
    pub fn update(
        &mut self,
        view: &ExtractedView,
        visible: &RenderVisibleEntities,
        drawable: Drawable,
        device: &RenderDevice,
        queue: &RenderQueue,
    ) {
        self.sources.follow_sprites(visible, drawable.sprites);
        self.sources.follow_texts(drawable.texts);
        self.sources.follow_lists(view, visible, drawable);
        self.order.update(&self.sources.all(), device, queue);
    }

    /// `others` are the sorted depths of what else it draws.
    pub fn cut(&mut self, slots: Slots, others: Vec<u32>, Drawable { quads, lists, .. }: Drawable) {
        let conditions =
            Conditions { order: self.order.revision, texture_changes: quads.textures.changes, slots, others };
        if self.batches_are_for.as_ref() == Some(&conditions) {
            return;
        }
        let mut will_last = true;
        let needs_at = |address: u32| {
            if address & IS_LISTED == 0 {
                return Some(quads.needs_at(address));
            }
            // A listed sprite changes its texture with no hold or release.
            will_last = false;
            lists.needs_at(address & !IS_LISTED, quads)
        };
        let slots = &conditions.slots;
        let (material, room) =
            slots.by_material.first_key_value().map_or((None, slots.plain), |(&id, &room)| (Some(id), room));
        let binder = if quads.textures.held().len() <= room && slots.by_material.len() <= 1 {
            Binder::All(Binding { textures: quads.textures.held().collect(), material })
        } else {
            Binder::InTurn(slots, needs_at)
        };
        let sources = self.sources.all();
        self.batches = Batches::cut(self.order.runs.iter().map(|run| run.within(&sources)), &conditions.others, binder);
        self.batches_are_for = will_last.then_some(conditions);
    }
}

impl Sources {
    fn all(&self) -> Vec<&Sorted> {
        self.lists.values().map(|(_, near)| &near.sorted).chain([&self.sprites, &self.texts]).collect()
    }

    fn follow_sprites(&mut self, visible: &RenderVisibleEntities, sprites: &Store) {
        let mut changed = Vec::new();
        let mut note = |index: u32, is_visible: bool| {
            *grown(&mut self.is_visible, index as usize, false) = is_visible;
            changed.push(index);
        };
        match visible.get::<Sprite>() {
            Some(listed) if self.is_following => {
                listed.removed_entities.iter().for_each(|(_, entity)| note(entity.index_u32(), false));
                listed.added_entities.iter().for_each(|(_, entity)| note(entity.index_u32(), true));
            }
            Some(listed) => listed.iter_visible().for_each(|(_, entity)| note(entity.index_u32(), true)),
            None => {}
        }
        self.is_following = true;
        self.keys.resize(self.is_visible.len(), None);

        let changed = || sprites.reordered.iter().chain(&changed).copied();
        for key in changed().filter_map(|index| self.keys.get_mut(index as usize)?.take()) {
            self.sprites.remove(key);
        }
        for index in changed().filter(|&index| self.is_visible.get(index as usize) == Some(&true)) {
            if let (Some(kept), key @ None) = (sprites.get(index), &mut self.keys[index as usize]) {
                self.sprites.add(*key.insert(kept.key), kept.item.addresses());
            }
        }
        if !self.outline_keys.is_empty() || !sprites.outlines.is_empty() {
            changed().filter_map(|index| self.outline_keys.remove(&index)).for_each(|key| self.sprites.remove(key));
            for index in changed().filter(|&index| self.is_visible.get(index as usize) == Some(&true)) {
                if let Some(kept) = sprites.outlines.get(&index)
                    && self.outline_keys.insert(index, kept.key).is_none()
                {
                    self.sprites.add(kept.key, kept.item.addresses());
                }
            }
        }
        self.sprites.commit();
    }

    fn follow_texts(&mut self, texts: &Texts) {
        self.texts.remove_all();
        for (rank, text) in (0..).zip(&texts.items) {
            if self.is_visible.get(text.entity.index_u32() as usize) == Some(&true) {
                self.texts.add(Key { depth: text.depth, rank }, text.item.addresses());
            }
        }
        self.texts.commit();
    }

    fn follow_lists(&mut self, view: &ExtractedView, visible: &RenderVisibleEntities, drawable: Drawable) {
        let clip_from_world =
            view.clip_from_world.unwrap_or_else(|| view.clip_from_view * view.world_from_view.to_matrix().inverse());
        let mut earlier = std::mem::take(&mut self.lists);
        for (_, entity) in visible.get::<SpriteList>().into_iter().flat_map(|listed| listed.iter_visible()) {
            let (entity, index) = (entity.id(), entity.index_u32());
            let Some(list) = drawable.lists.by_entity.get(&entity) else { continue };
            let known = earlier.remove(&index).filter(|(known, _)| *known == entity);
            let (_, near) = self.lists.entry(index).or_insert_with(|| known.unwrap_or_else(|| (entity, default())));
            near.update(list, clip_from_world, &drawable.quads.heap);
        }
    }
}

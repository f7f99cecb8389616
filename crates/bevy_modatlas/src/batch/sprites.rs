//! The quads of the visible sprites, which are kept until their entities change.

use std::ops::Range;

use bevy::ecs::archetype::Archetypes;
use bevy::ecs::component::Components;
use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::sprite::Anchor;
use bevy::sprite_render::ExtractedSlice;

use super::depth::depth;
use super::effects::Effects;
use super::materials::Materials;
use super::quads::{Item, Quads};
use super::sorted::Key;
use super::textures::{DeviceImages, Forms};
use super::ties::TableOrder;
use crate::draw::effects::SpriteEffects;
use crate::draw::figure::Member;
use crate::draw::material::WithMaterial;
use crate::draw::playback::Playback;
use crate::draw::resolve::Resolved;
use crate::platform::prefetch::{prefetch, with_coming};
use crate::roster::{ChangedRow, Roster, Scanner, grown};
use crate::settings::ModAtlasSettings;
use crate::version::drawn::{Drawn, Sources};
use crate::version::render::{Batched, SPRITES_CAN_BE_MESHES, shape_of};

#[derive(Clone, Copy)]
pub(super) struct Kept {
    entity: Entity,
    pub item: Item,
    pub key: Key,
    /// What is added to its depth, which puts it before the earlier members of its figure at the same z.
    lift: u32,
}

impl Kept {
    /// Says whether its key or its addresses have changed.
    #[inline]
    fn set(&mut self, entity: Entity, key: Key, write: impl FnOnce(&mut Item)) -> bool {
        let before = (self.key, self.item.span());
        (self.entity, self.key) = (entity, key);
        write(&mut self.item);
        before != (key, self.item.span())
    }
}

#[derive(Resource, Default)]
pub(super) struct Sprites {
    roster: Roster,
    pub store: Store,
}

#[derive(Default)]
pub(super) struct Store {
    /// By the entity's index.
    kept: Vec<Option<Kept>>,
    /// The same of the outlines that lie behind a whole figure.
    pub outlines: HashMap<u32, Kept>,
    /// The indices whose key or addresses have changed since the views last looked.
    pub reordered: Vec<u32>,
    /// Whether a sprite names a layout that isn't there yet.
    awaits_layout: bool,
    awaits_material: bool,
    slices: Vec<ExtractedSlice>,
}

type Parts = (
    Entity,
    Ref<'static, GlobalTransform>,
    Ref<'static, ViewVisibility>,
    Ref<'static, Sprite>,
    Ref<'static, Anchor>,
    Option<Ref<'static, SpriteEffects>>,
    Option<Ref<'static, WithMaterial>>,
    Option<Ref<'static, Member>>,
);

#[derive(SystemParam)]
pub(super) struct Scene<'w, 's> {
    settings: Res<'w, ModAtlasSettings>,
    scanner: Scanner<'w>,
    archetypes: &'w Archetypes,
    components: &'w Components,
    sprites: Query<'w, 's, Parts, Batched>,
    named: Query<'w, 's, (&'static Resolved, &'static Playback)>,
    places: Query<'w, 's, &'static GlobalTransform>,
    with_effects: Query<'w, 's, (), Or<(With<SpriteEffects>, With<WithMaterial>)>>,
    on_meshes: Query<'w, 's, (), (With<SpriteEffects>, With<Sprite>, With<Mesh2d>)>,
    sources: Sources<'w>,
}

/// What a sprite's quads are made of.
struct Shown<'a> {
    entity: Entity,
    rank: u64,
    transform: &'a GlobalTransform,
    sprite: &'a Sprite,
    anchor: Anchor,
    effects: Option<&'a SpriteEffects>,
    material: Option<&'a WithMaterial>,
    member: Option<&'a Member>,
}

pub(super) fn extract(
    scene: Extract<Scene>,
    mut layout_events: Extract<MessageReader<AssetEvent<TextureAtlasLayout>>>,
    device_images: DeviceImages,
    materials: Res<Materials>,
    quads: ResMut<Quads>,
    sprites: ResMut<Sprites>,
    mut tables: Local<TableOrder>,
) {
    tables.follow(scene.archetypes, scene.components);
    let (Sprites { roster, store }, quads) = (sprites.into_inner(), quads.into_inner());
    let forms = device_images.forms(Some(&scene.sources.images));
    let is_stale = quads.textures.refresh(&forms)
        | store.is_outdated_by(layout_events.read())
        | (materials.has_other_maps || materials.has_new && store.awaits_material)
        | device_images.substitutes.is_changed();
    if !scene.settings.batching {
        if !scene.with_effects.is_empty() {
            warn_once!("`SpriteEffects` and `WithMaterial` don't show, since `ModAtlasSettings::batching` is off");
        }
        return roster.finish().into_iter().for_each(|entity| store.remove(entity, quads));
    }
    if SPRITES_CAN_BE_MESHES && !scene.on_meshes.is_empty() {
        warn_once!("`SpriteEffects` don't show on a sprite that is left to Bevy for its `alpha_mode` or material");
    }

    let mut left = Vec::new();
    if is_stale {
        // All then arrive anew.
        (left, store.awaits_layout, store.awaits_material) = (roster.finish(), false, false);
    }
    scene.follow_changes(&tables, roster, store, quads, (&forms, &materials));
    for entity in left.into_iter().chain(roster.finish()) {
        if !scene.sprites.get(entity).is_ok_and(|(_, _, visibility, ..)| visibility.get()) {
            store.remove(entity, quads);
        }
    }
}

impl Scene<'_, '_> {
    fn follow_changes(
        &self,
        order: &TableOrder,
        roster: &mut Roster,
        store: &mut Store,
        quads: &mut Quads,
        known: (&Forms, &Materials),
    ) {
        let Ok(tables) = self.sprites.contiguous_iter() else {
            let mut visible = Vec::new();
            for (entity, transform, _, sprite, anchor, effects, material, member) in
                self.sprites.iter().filter(|parts| parts.2.get())
            {
                let (effects, material, member) = (effects.as_deref(), material.as_deref(), member.as_deref());
                let rank = visible.len() as u64;
                let shown = Shown {
                    entity,
                    rank,
                    transform: &transform,
                    sprite: &sprite,
                    anchor: *anchor,
                    effects,
                    material,
                    member,
                };
                store.set(shown, self, quads, known);
                visible.push(entity);
            }
            return roster.note_all(&self.scanner, &visible);
        };
        for (entities, transforms, visibilities, sprites, anchors, effects, materials, members) in tables {
            let ticks = [
                transforms.changed_ticks_slice(),
                visibilities.changed_ticks_slice(),
                sprites.changed_ticks_slice(),
                anchors.changed_ticks_slice(),
                effects.as_ref().map_or(&[], |effects| effects.changed_ticks_slice()),
                materials.as_ref().map_or(&[], |materials| materials.changed_ticks_slice()),
                members.as_ref().map_or(&[], |members| members.changed_ticks_slice()),
            ];
            let table = order.rank_of(self.scanner.table_of(entities));
            let any_is_visible = |rows: Range<usize>| visibilities[rows].iter().fold(false, |any, it| any | it.get());
            let changed = roster.scan(&self.scanner, entities, &ticks, any_is_visible);
            let mut last_coming = [entities[0]; 12];
            for (at, (changed, coming)) in with_coming(changed, entities.len()).enumerate() {
                if let Some(row) = coming.map(ChangedRow::row) {
                    prefetch(&transforms[row]);
                    prefetch(&sprites[row]);
                    prefetch(&anchors[row]);
                    store.kept.get(entities[row].index_u32() as usize).into_iter().for_each(prefetch);
                    // Where its quad lies is known only once that has arrived.
                    let sooner = std::mem::replace(&mut last_coming[at % 12], entities[row]);
                    store.get(sooner.index_u32()).into_iter().for_each(|kept| quads.prefetch(&kept.item));
                }
                let (row, has_arrived) = (changed.row(), changed.has_arrived);
                let (entity, transform) = (entities[row], &transforms[row]);
                if !visibilities[row].get() {
                    store.remove(entity, quads);
                    continue;
                }
                let is_new = |ticks: &&[_]| ticks.get(row).is_some_and(|tick| self.scanner.is_new(tick));
                if has_arrived || ticks[1..].iter().any(is_new) || !store.move_to(entity, transform, quads) {
                    let (rank, effects) = (table | row as u64, effects.as_ref().map(|effects| &effects[row]));
                    let (material, member) =
                        (materials.as_ref().map(|it| &it[row]), members.as_ref().map(|it| &it[row]));
                    let shown = Shown {
                        entity,
                        rank,
                        transform,
                        sprite: &sprites[row],
                        anchor: anchors[row],
                        effects,
                        material,
                        member,
                    };
                    store.set(shown, self, quads, known);
                }
            }
        }
    }
}

impl Store {
    #[inline]
    pub fn get(&self, index: u32) -> Option<&Kept> {
        self.kept.get(index as usize)?.as_ref()
    }

    /// A layout that is dropped was shown by none, and one that is new only by a sprite that waits for it.
    fn is_outdated_by<'a>(&self, events: impl Iterator<Item = &'a AssetEvent<TextureAtlasLayout>>) -> bool {
        let (mut is_outdated, mut taken_away) = (false, 0);
        for event in events {
            match event {
                AssetEvent::Modified { .. } => is_outdated = true,
                AssetEvent::Added { .. } => is_outdated |= self.awaits_layout,
                AssetEvent::Removed { .. } => taken_away += 1,
                AssetEvent::Unused { .. } => taken_away -= 1,
                AssetEvent::LoadedWithDependencies { .. } => {}
            }
        }
        is_outdated || taken_away != 0
    }

    #[inline]
    fn set(&mut self, shown: Shown, scene: &Scene, quads: &mut Quads, (forms, materials): (&Forms, &Materials)) {
        let Shown { entity, rank, transform, sprite, anchor, effects, material, member } = shown;
        let joint = member.and_then(|member| member.look.as_ref());
        let (effects, material) = Member::choose(member, (effects, material));
        let lift = joint.map_or(0, |joint| joint.number);
        self.awaits_layout |=
            sprite.texture_atlas.as_ref().is_some_and(|it| !scene.sources.layouts.contains(&it.layout));
        self.slices.clear();
        let drawn = Drawn {
            transform: *transform,
            color: sprite.color.into(),
            image: sprite.image.id(),
            flip: BVec2::new(sprite.flip_x, sprite.flip_y),
            shape: shape_of(sprite, anchor.0, &scene.sources, &mut self.slices),
        };
        let shading = material.and_then(|material| materials.shading(material));
        self.awaits_material |= material.is_some() && shading.is_none();
        let mut effects = (effects.is_some() || shading.is_some()).then(|| {
            Effects::new(effects.copied().unwrap_or_default(), scene.named.get(entity).ok()).with_material(shading)
        });
        let backmost = joint.and_then(|joint| scene.places.get(joint.outlined_behind?.0).ok());
        if let Some((backmost, (body, outline))) =
            backmost.and_then(|it| Some((it, effects.take()?.split_off_outline())))
        {
            let key = Key { depth: depth(backmost.translation().z).saturating_sub(1), rank };
            let kept = self.outlines.entry(entity.index_u32()).or_insert(Kept { entity, item: default(), key, lift });
            let has_moved = kept.set(entity, key, |item| quads.set(item, &drawn, &self.slices, Some(&outline), forms));
            self.reordered.extend(has_moved.then_some(entity.index_u32()));
            effects = Some(body);
        } else {
            self.remove_outline(entity.index_u32(), quads);
        }
        let key = Key { depth: depth(transform.translation().z).saturating_add(lift), rank };
        // It may be that of a despawned entity.
        let kept = grown(&mut self.kept, entity.index_u32() as usize, None);
        let kept = kept.get_or_insert(Kept { entity, item: default(), key, lift });
        kept.lift = lift;
        if kept.set(entity, key, |item| quads.set(item, &drawn, &self.slices, effects.as_ref(), forms)) {
            self.reordered.push(entity.index_u32());
        }
    }

    #[inline]
    fn remove_outline(&mut self, index: u32, quads: &mut Quads) {
        if !self.outlines.is_empty()
            && let Some(kept) = self.outlines.remove(&index)
        {
            quads.free(kept.item);
            self.reordered.push(index);
        }
    }

    /// Says whether that could be done without the rest of the sprite.
    #[inline]
    fn move_to(&mut self, entity: Entity, transform: &GlobalTransform, quads: &mut Quads) -> bool {
        let Some(Some(kept)) = self.kept.get_mut(entity.index_u32() as usize) else { return false };
        if !self.outlines.is_empty()
            && self.outlines.get(&entity.index_u32()).is_some_and(|it| !quads.move_to(&it.item, transform))
        {
            return false;
        }
        let depth = depth(transform.translation().z).saturating_add(kept.lift);
        if std::mem::replace(&mut kept.key.depth, depth) != depth {
            self.reordered.push(entity.index_u32());
        }
        quads.move_to(&kept.item, transform)
    }

    #[inline]
    fn remove(&mut self, entity: Entity, quads: &mut Quads) {
        let kept = self.kept.get_mut(entity.index_u32() as usize);
        if let Some(kept) = kept.and_then(|kept| kept.take_if(|kept| kept.entity == entity)) {
            quads.free(kept.item);
            self.reordered.push(entity.index_u32());
            self.remove_outline(entity.index_u32(), quads);
        }
    }
}

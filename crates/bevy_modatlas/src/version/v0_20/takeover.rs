//! Keeping Bevy from making a mesh and a material of each sprite.
//!
//! Bevy makes no material for a sprite that has a `SpriteMaterial`. So ours get one for which no plugin is added, and
//! lose their mesh.

use std::any::TypeId;

use bevy::camera::visibility::VisibilityClass;
use bevy::ecs::archetype::Archetype;
use bevy::prelude::*;
use bevy::sprite::SpriteAlphaMode;

use super::materials::{self, BeforeMaterials, GamesMaterials, NoMaterial};
use super::slices;
use crate::roster::{Roster, Scanner};
use crate::settings::{ModAtlasSettings, ModAtlasSystems};
use crate::version::drawn::Sources;

/// Marks a sprite that our batches draw.
pub(super) type Batched = SpriteMaterial<NoMaterial>;

/// The mesh that Bevy gives every sprite.
#[derive(Resource, Default)]
struct StockQuad(Option<Mesh2d>);

pub(super) fn add(app: &mut App, writing: impl SystemSet) {
    app.init_resource::<StockQuad>()
        .init_resource::<GamesMaterials>()
        .add_observer(take_new_sprite)
        .add_observer(take_new_mesh)
        // It makes some systems' queries, which must not happen before bakes have shown their camera to those.
        .add_systems(First, materials::find.run_if(run_once))
        .add_systems(PostUpdate, settle.after(writing).in_set(BeforeMaterials).in_set(ModAtlasSystems::Draw));
}

/// At once, since a sprite may be spawned after `settle` has run.
fn take_new_sprite(added: On<Add<Sprite>>, settings: Res<ModAtlasSettings>, mut commands: Commands) {
    if settings.batching {
        // A mesh that it has already is the game's. Bevy would replace it, and it must not pass for the stock one.
        commands.entity(added.entity).try_remove::<Mesh2d>().queue_silenced(take);
    }
}

fn take_new_mesh(added: On<Add<Mesh2d>>, ours: Query<(), (With<Batched>, With<Sprite>)>, mut commands: Commands) {
    if ours.contains(added.entity) {
        commands.entity(added.entity).queue_silenced(take);
    }
}

fn take(mut entity: EntityWorldMut) {
    entity
        .insert_if_new(SpriteMaterial::<NoMaterial>(Handle::default()))
        .remove::<MeshMaterial2d<SpriteMeshMaterial>>();
    if let Some(mesh) = entity.take::<Mesh2d>() {
        entity.resource_mut::<StockQuad>().0.get_or_insert(mesh);
    }
    if let Some(mut classes) = entity.get_mut::<VisibilityClass>() {
        classes.retain(|class| ![TypeId::of::<Mesh2d>(), TypeId::of::<Sprite>()].contains(class));
        classes.push(TypeId::of::<Sprite>());
    }
}

fn give_back(mut entity: EntityWorldMut) {
    entity.remove::<Batched>();
    // If Bevy has not made it yet, it is about to.
    if let Some(mesh) = entity.resource::<StockQuad>().0.clone() {
        entity.insert(mesh);
    }
}

/// The part of its image that a sprite shows. `None` until that is known.
#[inline]
pub(super) fn texels_of(sprite: &Sprite, sources: &Sources) -> Option<Rect> {
    let in_atlas = sprite.texture_atlas.as_ref().and_then(|atlas| {
        let all = &sources.layouts.get(&atlas.layout)?.textures;
        Some(all.get(atlas.index).or(all.last())?.as_rect())
    });
    let origin = in_atlas.map_or(Vec2::ZERO, |rect| rect.min);
    (sprite.rect.map(|rect| Rect { min: origin + rect.min, max: origin + rect.max }))
        .or(in_atlas)
        .or_else(|| Some(Rect { min: Vec2::ZERO, max: sources.images.get(&sprite.image)?.size_f32() }))
}

/// Leaves to Bevy what only it can draw, and takes the rest.
fn settle(
    scanned: Query<(Entity, Ref<Sprite>)>,
    sprites: Query<(Entity, &Sprite, &Archetype, Has<Batched>)>,
    settings: Res<ModAtlasSettings>,
    materials: Res<GamesMaterials>,
    sources: Sources,
    mut images: MessageReader<AssetEvent<Image>>,
    scanner: Scanner,
    mut roster: Local<Roster>,
    mut commands: Commands,
) {
    // An image that arrives may have a sprite cut into too many tiles.
    let has_new_image = images.read().filter(|event| matches!(event, AssetEvent::Added { .. })).count() > 0;
    let mut changed = Vec::new();
    match scanned.contiguous_iter() {
        Ok(tables) if !settings.is_changed() && !has_new_image => {
            for (entities, sprites) in tables {
                let ticks = [sprites.changed_ticks_slice()];
                changed.extend(roster.scan(&scanner, entities, &ticks, |_| true).iter().map(|it| entities[it.row()]));
            }
        }
        _ => changed.extend(scanned.iter().map(|(entity, _)| entity)),
    }
    roster.finish();
    for (entity, sprite, archetype, is_batched) in changed.into_iter().filter_map(|entity| sprites.get(entity).ok()) {
        let can_be = settings.batching
            && sprite.alpha_mode == SpriteAlphaMode::Blend
            && !materials.0.iter().any(|&material| archetype.contains(material))
            && (sprite.image_mode == SpriteImageMode::Auto
                || texels_of(sprite, &sources).is_none_or(|texels| !slices::are_too_many(sprite, texels)));
        match (can_be, is_batched) {
            (true, false) => _ = commands.entity(entity).queue_silenced(take),
            (false, true) => _ = commands.entity(entity).queue_silenced(give_back),
            _ => {}
        }
    }
}

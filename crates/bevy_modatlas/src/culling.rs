//! Culling sprites as Bevy would, at a cost only for those that have changed or are near a view's edge.
//!
//! `NoCpuCulling` keeps Bevy's own passes off a sprite. `check` then writes its `ViewVisibility`, and `publish` keeps it in
//! Bevy's lists of visible entities, in both worlds. All else reads those, our own batches too.

mod bounds;
pub(crate) mod check;
mod publish;
mod sight;
mod view;

use std::any::TypeId;

use bevy::camera::primitives::Sphere;
use bevy::camera::visibility::{
    NoCpuCulling, VisibilityClass, VisibilityRange, VisibilitySystems, check_visibility_gpu_culling,
};
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::sprite_render::SpriteRenderPlugin;

use self::view::{Culled, LeftToBevy, Views};
use crate::roster::Scanner;
use crate::settings::{ModAtlasSettings, ModAtlasSystems};
use crate::version::systems::add_condition;

pub(crate) fn plugin(app: &mut App) {
    if app.get_sub_app(RenderApp).is_none() || !app.is_plugin_added::<SpriteRenderPlugin>() {
        return;
    }
    app.init_resource::<Views>().add_systems(
        PostUpdate,
        (
            choose_sprites.after(ModAtlasSystems::Draw).before(VisibilitySystems::VisibilityPropagate),
            check::check
                .after(VisibilitySystems::CheckVisibility)
                .in_set(VisibilitySystems::MarkNewlyHiddenEntitiesInvisible),
        ),
    );
    app.edit_schedule(PostUpdate, |schedule| _ = add_condition(schedule, check_visibility_gpu_culling, has_news));
    publish::add_systems(app.sub_app_mut(RenderApp));
}

/// Whether Bevy's pass for entities that it doesn't cull would find any. Its own search takes three times as long.
fn has_news(unculled: Query<(Ref<InheritedVisibility>, Ref<NoCpuCulling>)>, scanner: Scanner) -> bool {
    unculled.contiguous_iter().map_or(true, |mut tables| {
        tables.any(|(inherited, marker)| {
            scanner.any_is_new(inherited.changed_ticks_slice()) || scanner.any_is_new(marker.added_ticks_slice())
        })
    })
}

/// Bevy culls an entity that is more than a sprite, or that has a range or a sphere.
///
/// Sprites stay ours when batching is turned off. Moving them to other tables would change the order of equal depths.
fn choose_sprites(
    settings: Res<ModAtlasSettings>,
    scanner: Scanner,
    new: Query<
        (Entity, &VisibilityClass),
        (
            With<Sprite>,
            Without<Culled>,
            Without<LeftToBevy>,
            Without<Camera>,
            Without<VisibilityRange>,
            Without<Sphere>,
        ),
    >,
    ours: Query<(Entity, Ref<VisibilityClass>), With<Culled>>,
    unfit: Query<
        Entity,
        (With<Culled>, Or<(Without<Sprite>, Without<NoCpuCulling>, With<Camera>, With<VisibilityRange>, With<Sphere>)>),
    >,
    mut commands: Commands,
) {
    let is_sprite =
        |classes: &VisibilityClass| !classes.is_empty() && classes.iter().all(|&class| class == TypeId::of::<Sprite>());
    if settings.batching && !new.is_empty() {
        let taken = new.iter().filter(|(_, classes)| is_sprite(classes)).map(|(entity, _)| (entity, Culled));
        let taken: Vec<_> = taken.collect();
        // An entity may be despawned before this is applied.
        commands.queue(|world: &mut World| _ = world.try_insert_batch(taken));
    }
    let has_new_classes = ours
        .contiguous_iter()
        .map_or(true, |mut tables| tables.any(|(_, classes)| scanner.any_is_new(classes.changed_ticks_slice())));
    let reclassed = has_new_classes.then(|| ours.iter()).into_iter().flatten();
    let reclassed = reclassed.filter(|(_, classes)| classes.is_changed() && !is_sprite(classes));
    for entity in reclassed.map(|(entity, _)| entity).chain(&unfit) {
        commands.entity(entity).try_remove::<(Culled, NoCpuCulling)>();
    }
}

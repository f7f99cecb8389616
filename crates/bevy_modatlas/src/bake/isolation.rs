//! Keeping bakes and the game's own systems out of each other's way.
//!
//! [`BakeCamera`] is a disabling component, so a query finds the camera only if it names that. A query takes its default
//! filters when it is made, and so those that draw for the camera are made while this one is lifted.
//!
//! The other entities stay in sight, since a system of the game's may be what draws them. Only their depths are put back.

use bevy::camera::visibility::{check_visibility_cpu_culling, check_visibility_ranges, update_frusta};
use bevy::ecs::entity_disabling::DefaultQueryFilters;
use bevy::ecs::schedule::InternedSystemSet;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::camera::camera_system;
use bevy::sprite::update_text2d_layout;

use super::BakeCamera;
use crate::draw::figure::Member;
use crate::draw::points::Side;

/// The z that a bake's entity was spawned with.
#[derive(Component)]
pub(super) struct Depth(pub f32);

pub(crate) fn plugin(app: &mut App) {
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    let Some(mut extract) = render_app.take_extract() else { return };
    let mut roots = None;
    render_app.set_extract(move |world, render_world| {
        // By now all of the game's schedules have run.
        let roots = roots.get_or_insert_with(|| world.query_filtered());
        restore_depths(world, roots);
        with_camera_in_sight(world, |world| extract(world, render_world));
    });
    app.world_mut().register_disabling_component::<BakeCamera>();
    // After the game has registered disabling components of its own.
    app.add_systems(PostStartup, show_camera_to_bevy);
}

fn with_camera_in_sight(world: &mut World, run: impl FnOnce(&mut World)) {
    let camera = world.register_component::<BakeCamera>();
    let mut lifted = DefaultQueryFilters::empty();
    let others = world.resource::<DefaultQueryFilters>().disabling_ids().filter(|&id| id != camera);
    others.for_each(|id| lifted.register_disabling_component(id));
    let all = std::mem::replace(&mut *world.resource_mut::<DefaultQueryFilters>(), lifted);
    run(world);
    *world.resource_mut::<DefaultQueryFilters>() = all;
}

fn show_camera_to_bevy(world: &mut World) {
    fn set_of<Marker>(system: impl IntoSystemSet<Marker>) -> InternedSystemSet {
        system.into_system_set().intern()
    }
    let need_camera = [
        set_of(camera_system),
        set_of(update_frusta),
        set_of(check_visibility_ranges),
        set_of(check_visibility_cpu_culling),
        set_of(crate::culling::check::check),
        set_of(update_text2d_layout),
        #[cfg(feature = "ui")]
        set_of(bevy::ui::update::propagate_ui_target_cameras),
    ];
    world.schedule_scope(PostUpdate, |world, schedule| {
        let systems = &mut schedule.graph_mut().systems;
        let keys: Vec<_> = systems.iter().map(|(key, ..)| key).collect();
        for key in keys {
            if systems[key].default_system_sets().iter().any(|set| need_camera.contains(set)) {
                with_camera_in_sight(world, |world| _ = systems[key].initialize(world));
            }
        }
    });
}

/// A y-sort may have written either transform.
fn restore_depths(world: &mut World, roots: &mut QueryState<Entity, (With<Depth>, Without<ChildOf>)>) {
    let mut next: Vec<_> = roots.iter(world).map(|root| (root, GlobalTransform::IDENTITY)).collect();
    while let Some((entity, parent)) = next.pop() {
        let Ok(mut entity) = world.get_entity_mut(entity) else { continue };
        let depth = entity.get::<Depth>().map(|depth| depth.0);
        let Some(mut transform) = entity.get_mut::<Transform>() else { continue };
        if let Some(depth) = depth {
            transform.reborrow().map_unchanged(|transform| &mut transform.translation.z).set_if_neq(depth);
        }
        let transform = *transform;
        let transform = entity.get::<Side>().map_or(transform, |side| side.apply(transform));
        let mirror = entity.get::<Member>().and_then(|member| member.mirror).unwrap_or_default();
        let global = (parent * GlobalTransform::from(mirror)).mul_transform(transform);
        if let Some(mut written) = entity.get_mut::<GlobalTransform>() {
            written.set_if_neq(global);
        }
        next.extend(entity.get::<Children>().into_iter().flatten().map(|&child| (child, global)));
    }
}

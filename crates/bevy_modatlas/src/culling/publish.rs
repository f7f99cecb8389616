//! Keeping our sprites in the render world's lists of visible entities.
//!
//! Bevy would look each one up, sort them and compare them with the last frame's. So it extracts a camera's list without
//! them, and they join it as what has come and gone, where Bevy keeps entities with `NoCpuCulling`.

use std::any::TypeId;

use bevy::camera::visibility::VisibleEntities;
use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::prelude::*;
use bevy::render::camera::extract_cameras;
use bevy::render::sync_world::{MainEntity, RenderEntity};
use bevy::render::view::{RenderVisibleEntities, collect_visible_cpu_culled_entities};
use bevy::render::{Extract, MainWorld, Render, RenderSystems};

use super::view::Views;

pub(super) fn add_systems(render_app: &mut SubApp) {
    render_app
        .init_resource::<Pending>()
        .add_systems(ExtractSchedule, (swap_lists.before(extract_cameras), swap_lists.after(extract_cameras), extract))
        .add_systems(Render, apply.after(collect_visible_cpu_culled_entities).in_set(RenderSystems::PrepareAssets));
}

/// The first call leaves each camera with what Bevy has found itself, and the second undoes that.
fn swap_lists(mut world: ResMut<MainWorld>) {
    world.resource_scope(|world, mut views: Mut<Views>| {
        for (&camera, view) in &mut views.by_camera {
            if let Some(mut listed) = world.get_mut::<VisibleEntities>(camera) {
                std::mem::swap(listed.bypass_change_detection().get_mut(TypeId::of::<Sprite>()), &mut view.bevys_own);
            }
        }
    });
}

#[derive(Resource, Default)]
struct Pending {
    frame: u64,
    changes: Vec<Change>,
    /// For each camera of the render world, the frame that its list shows.
    applied: EntityHashMap<u64>,
}

struct Change {
    camera: Entity,
    added: Vec<(Entity, MainEntity)>,
    /// `None` if `added` is the whole list.
    removed: Option<Vec<Entity>>,
}

fn extract(
    views: Extract<Res<Views>>,
    counterparts: Extract<Query<RenderEntity>>,
    lists: Query<(), With<RenderVisibleEntities>>,
    pending: ResMut<Pending>,
) {
    let Pending { frame, changes, applied } = pending.into_inner();
    *frame = views.frame;
    changes.clear();
    for (&camera, view) in &views.by_camera {
        let Ok(camera) = counterparts.get(camera) else { continue };
        let follows_on = !view.is_new && lists.contains(camera) && applied.get(&camera) == Some(&(views.frame - 1));
        let pair = |&entity: &Entity| (counterparts.get(entity).unwrap_or(Entity::PLACEHOLDER), entity.into());
        let added = if follows_on { &view.added } else { &view.sorted }.iter().map(pair).collect();
        changes.push(Change { camera, added, removed: follows_on.then(|| view.removed.clone()) });
    }
    applied.clear();
}

fn apply(mut lists: Query<&mut RenderVisibleEntities>, pending: ResMut<Pending>) {
    let Pending { frame, changes, applied } = pending.into_inner();
    for Change { camera, added, removed } in changes.drain(..) {
        let Ok(mut lists) = lists.get_mut(camera) else { continue };
        let list = lists.classes.entry(TypeId::of::<Sprite>()).or_default();
        let removed = removed.unwrap_or_else(|| {
            let staying: EntityHashSet = added.iter().map(|(_, entity)| entity.id()).collect();
            list.entities_gpu_culling.keys().map(MainEntity::id).filter(|entity| !staying.contains(entity)).collect()
        });
        for entity in removed.into_iter().map(MainEntity::from) {
            list.removed_entities.extend(list.entities_gpu_culling.remove(&entity).map(|render| (render, entity)));
        }
        for (render, entity) in added {
            if list.entities_gpu_culling.insert(entity, render).is_none() {
                list.added_entities.push((render, entity));
            }
        }
        list.sort_added_entities();
        applied.insert(camera, *frame);
    }
}

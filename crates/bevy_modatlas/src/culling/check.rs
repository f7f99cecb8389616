//! Bringing each camera's view in line with what has changed.

use std::any::TypeId;

use bevy::camera::primitives::{Aabb, Frustum};
use bevy::camera::visibility::{NoCpuCulling, NoFrustumCulling, RenderLayers, VisibleEntities};
use bevy::prelude::*;

use super::bounds::{Bounded, Bounds, Extent, Layers};
use super::sight::Sight;
use super::view::{Culled, LeftToBevy, Views};
use crate::platform::prefetch::{prefetch, with_coming};
use crate::roster::{ChangedRow, Roster, Scanner};

type Sprites<'w, 's> = Query<
    'w,
    's,
    (
        Entity,
        Ref<'static, GlobalTransform>,
        Ref<'static, InheritedVisibility>,
        Option<Ref<'static, Aabb>>,
        Option<Ref<'static, RenderLayers>>,
        Has<NoFrustumCulling>,
        Ref<'static, ViewVisibility>,
    ),
    With<Culled>,
>;

#[derive(Default)]
pub(crate) struct Known {
    roster: Roster,
    bounds: Bounds,
    /// Those whose `ViewVisibility` may be wrong.
    unsettled: Vec<Entity>,
    /// Those whose `ViewVisibility` someone else has written.
    overruled: Vec<Entity>,
}

pub(crate) fn check(
    mut cameras: Query<(Entity, &Camera, &Frustum, Has<NoCpuCulling>, Option<&RenderLayers>, &mut VisibleEntities)>,
    mut queries: ParamSet<(Sprites, Query<&mut ViewVisibility, With<Culled>>)>,
    scanner: Scanner,
    views: ResMut<Views>,
    mut known: Local<Known>,
    mut commands: Commands,
) {
    let sprites = queries.p0();
    known.measure(&sprites, &scanner);
    let (Known { bounds, unsettled, overruled, .. }, views) = (&mut *known, views.into_inner());
    let sees_exactly = |sight: &Sight, entity| {
        sprites.get(entity).is_ok_and(|(_, transform, _, bounds, layers, is_never_culled, _)| {
            sight.sees(&transform, bounds.as_deref().filter(|_| !is_never_culled), layers.as_deref())
        })
    };

    views.frame += 1;
    views.by_camera.retain(|&camera, view| {
        let is_active = cameras.get(camera).is_ok_and(|(_, camera, ..)| camera.is_active);
        if !is_active {
            unsettled.append(&mut view.sorted);
            // Bevy keeps its list, and would take ours for its own if the camera woke before the frame's end.
            let bevys_own = std::mem::take(&mut view.bevys_own);
            commands.entity(camera).queue_silenced(|mut camera: EntityWorldMut| {
                if let Some(mut listed) = camera.get_mut::<VisibleEntities>() {
                    *listed.get_mut(TypeId::of::<Sprite>()) = bevys_own;
                }
            });
        }
        is_active
    });
    for (entity, camera, frustum, sees_all, layers, mut listed) in &mut cameras {
        if camera.is_active {
            let view = views.by_camera.entry(entity).or_default();
            view.update(Sight::new((!sees_all).then_some(frustum), layers), bounds, sees_exactly);
            unsettled.extend(view.added.iter().chain(&view.removed));

            let listed = listed.get_mut(TypeId::of::<Sprite>());
            view.bevys_own.clone_from(listed);
            listed.extend(&view.sorted);
            if !view.bevys_own.is_empty() {
                listed.sort();
            }
        }
    }
    bounds.changed.clear();
    let is_seen = |entity| views.by_camera.values().any(|view| view.sees(entity));
    for entity in overruled.drain(..) {
        commands.entity(entity).try_insert(LeftToBevy).try_remove::<(Culled, NoCpuCulling)>();
        unsettled.extend(is_seen(entity).then_some(entity));
    }
    let mut visibilities = queries.p1();
    for entity in unsettled.drain(..) {
        if let Ok(mut visibility) = visibilities.get_mut(entity) {
            visibility.set_if_neq(if is_seen(entity) { ViewVisibility::VISIBLE } else { ViewVisibility::HIDDEN });
        }
    }
}

#[inline]
fn bounded(
    entity: Entity,
    transform: &GlobalTransform,
    visibility: InheritedVisibility,
    bounds: Option<&Aabb>,
    layers: Option<&RenderLayers>,
) -> Bounded {
    let layers = if visibility.get() { Layers::of(layers) } else { Layers::NONE };
    Bounded { extent: Extent::of(transform, bounds), entity, layers }
}

impl Known {
    fn measure(&mut self, sprites: &Sprites, scanner: &Scanner) {
        let Self { roster, bounds, unsettled, overruled } = self;
        if let Ok(tables) = sprites.contiguous_iter() {
            for (entities, transforms, visibilities, boxes, layers, is_never_culled, shown) in tables {
                let boxes = boxes.filter(|_| !is_never_culled);
                let ticks = [
                    transforms.changed_ticks_slice(),
                    visibilities.changed_ticks_slice(),
                    boxes.as_ref().map_or(&[], |boxes| boxes.changed_ticks_slice()),
                    layers.as_ref().map_or(&[], |layers| layers.changed_ticks_slice()),
                    shown.changed_ticks_slice(),
                ];
                for (changed, coming) in with_coming(roster.scan(scanner, entities, &ticks, |_| true), entities.len()) {
                    if let Some(row) = coming.map(ChangedRow::row) {
                        prefetch(&transforms[row]);
                        boxes.iter().for_each(|boxes| prefetch(&boxes[row]));
                        bounds.sprites.get(entities[row].index_u32() as usize).into_iter().for_each(prefetch);
                    }
                    let row = changed.row();
                    let (own_box, layers) = (boxes.as_ref().map(|it| &it[row]), layers.as_ref().map(|it| &it[row]));
                    bounds.set(bounded(entities[row], &transforms[row], visibilities[row], own_box, layers));
                    // Bevy has then copied the inherited visibility.
                    if changed.has_arrived || scanner.is_new(&ticks[1][row]) {
                        unsettled.push(entities[row]);
                    } else if scanner.is_new(&ticks[4][row]) {
                        overruled.push(entities[row]);
                    }
                }
            }
        } else {
            for (entity, transform, visibility, own_box, layers, is_never_culled, _) in sprites {
                let own_box = own_box.as_deref().filter(|_| !is_never_culled);
                bounds.set(bounded(entity, &transform, *visibility, own_box, layers.as_deref()));
                unsettled.push(entity);
            }
            roster.note_all(scanner, unsettled);
        }
        roster.finish().into_iter().filter(|&left| !sprites.contains(left)).for_each(|gone| bounds.remove(gone));
    }
}

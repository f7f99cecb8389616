//! Many bakes of one scale, side by side before one camera, read back at once.

use std::sync::{Arc, Mutex};
use std::task::Poll;

use bevy::asset::RenderAssetUsages;
use bevy::camera::visibility::{NoCpuCulling, RenderLayers};
use bevy::camera::{ImageRenderTarget, RenderTarget};
use bevy::prelude::*;
use bevy::render::gpu_readback::{Readback, ReadbackComplete};
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureUsages};
use bevy::render::renderer::RenderDevice;
use modatlas::Problem;
use modatlas::internal::{Item, pack};

use super::pixels::{Precision, ReadPixels};
use super::readiness::{Expectation, Obstacle, Probe};
use super::slot::{BakeSlot, LAYER, tag_tree};
use super::{BakeCamera, failure};
use crate::batch::NeedsEveryEffect;
use crate::platform::lock;
use crate::platform::wait::Wait;
use crate::settings::ModAtlasSettings;

/// Its readback is half of the largest buffer that every device has.
const LARGEST_TARGET: u32 = 4096;

pub(super) struct Pass {
    slots: Vec<BakeSlot>,
    camera: Entity,
    target: Handle<Image>,
    size: UVec2,
    wait: Wait,
    /// Set once the readback has been asked for.
    pixels: Option<Arc<Mutex<Option<Vec<u8>>>>>,
}

impl Pass {
    /// Takes from `waiting` as many as can be drawn together.
    pub fn start(world: &mut World, waiting: &mut Vec<BakeSlot>) -> Self {
        let kind = (waiting[0].scale, waiting[0].is_ui);
        let slots = waiting.extract_if(.., |slot| (slot.scale, slot.is_ui) == kind).collect();
        let camera = Camera { order: -61_000, clear_color: ClearColorConfig::Custom(Color::NONE), ..default() };
        // Culling would go by the depths that a y-sort has written.
        let camera = (BakeCamera, Camera2d, camera, Msaa::Off, NoCpuCulling, NeedsEveryEffect);
        let camera = world.spawn((camera, RenderLayers::layer(LAYER))).id();
        let mut pass = Self { slots, camera, target: default(), size: UVec2::ONE, wait: Wait::new(), pixels: None };
        pass.arrange(world, waiting);
        pass
    }

    /// Places the slots on a new target. Those that don't fit go back to `waiting`.
    fn arrange(&mut self, world: &mut World, waiting: &mut Vec<BakeSlot>) {
        let device_limit = world.resource::<RenderDevice>().limits().max_texture_dimension_2d;
        let limit = device_limit.min(LARGEST_TARGET);
        let room = |slot: &BakeSlot| {
            slot.pixels.saturating_add(slot.margin.saturating_mul(UVec2::splat(2))).min(UVec2::splat(limit))
        };
        let items: Vec<_> =
            (0..).zip(&self.slots).map(|(sprite, slot)| Item::new(room(slot).into(), sprite, 0)).collect();
        let packing = pack(&items, limit);
        self.size = packing.pages[0].into();
        let mut scale_factor = self.slots[0].scale;
        for (mut slot, (page, corner)) in std::mem::take(&mut self.slots).into_iter().zip(packing.places) {
            slot.corner = UVec2::from(corner) + room(&slot).saturating_sub(slot.pixels) / 2;
            let Ok(mut root) = world.get_entity_mut(slot.root) else { continue };
            root.insert(if page == 0 { Visibility::Inherited } else { Visibility::Hidden });
            if !slot.is_ui {
                let center = slot.corner.as_vec2() + (slot.pixels.as_vec2() - self.size.as_vec2()) / 2.0;
                root.insert(Transform::from_xyz(center.x / slot.scale, -center.y / slot.scale, 0.0));
            }
            #[cfg(feature = "ui_render")]
            if let Some(mut node) = root.get_mut::<Node>() {
                (node.left, node.top) = (px(slot.corner.x as f32 / slot.scale), px(slot.corner.y as f32 / slot.scale));
                root.insert(UiTargetCamera(self.camera));
                scale_factor = slot.scale / world.get_resource::<UiScale>().map_or(1.0, |scale| scale.0);
            }
            if page == 0 { self.slots.push(slot) } else { waiting.push(slot) }
        }
        scale_factor = scale_factor.max(f32::EPSILON);
        let extent = Extent3d { width: self.size.x, height: self.size.y, depth_or_array_layers: 1 };
        let mut target = Image::new_uninit(
            extent,
            TextureDimension::D2,
            Precision::of(world).format(),
            RenderAssetUsages::default(),
        );
        target.texture_descriptor.usage |= TextureUsages::RENDER_ATTACHMENT;
        self.target = world.resource_mut::<Assets<Image>>().add(target);
        if let Ok(mut camera) = world.get_entity_mut(self.camera) {
            camera.insert(RenderTarget::Image(ImageRenderTarget { handle: self.target.clone(), scale_factor }));
            // Has the camera take its new target's size.
            camera.get_mut::<Projection>().iter_mut().for_each(DetectChangesMut::set_changed);
        }
        world.resource::<Probe>().forget();
    }

    /// Ready when the pass is over, with its pixels unless every slot failed.
    pub fn advance(
        &mut self,
        world: &mut World,
        waiting: &mut Vec<BakeSlot>,
        failures: &mut Vec<(String, Problem)>,
    ) -> Poll<Option<ReadPixels>> {
        let is_late = self.wait.so_far() > world.resource::<ModAtlasSettings>().bake_timeout;
        if let Some(pixels) = &self.pixels {
            // A readback repeats in every frame in which it is there.
            if let Ok(mut camera) = world.get_entity_mut(self.camera) {
                camera.remove::<Readback>();
            }
            if let Some(bytes) = lock(pixels).take() {
                let bakes = self.slots.iter().map(|slot| (slot.name.clone(), slot.corner, slot.pixels)).collect();
                return Poll::Ready(Some(ReadPixels {
                    bytes,
                    precision: Precision::of(world),
                    size: self.size,
                    bakes,
                }));
            }
            return if is_late {
                self.fail_all("the device didn't return its pixels", failures)
            } else {
                Poll::Pending
            };
        }

        let mut expectation = Expectation::new(self.camera, self.target.id());
        let (mut is_waiting, mut must_move, before) = (false, false, self.slots.len());
        let unseen = world.resource::<Probe>().unseen();
        self.slots.retain_mut(|slot| {
            let tree = tag_tree(world, slot.root);
            let overhang = slot.overhang(world, &tree);
            must_move |= overhang.cmpgt(slot.margin).any();
            slot.margin = slot.margin.max(overhang);
            let too_large = slot.pixels.cmpgt(self.size).any().then(|| Obstacle {
                why: "it is larger than 4096 pixels a side, or than the device allows".to_owned(),
                is_final: true,
            });
            let never_drawn = || {
                tree.iter().any(|entity| unseen.contains(entity)).then(|| Obstacle {
                    why: "a material or its shader never became ready".to_owned(),
                    is_final: false,
                })
            };
            let Some(Obstacle { why, is_final }) =
                too_large.or_else(|| expectation.add(world, &tree).err()).or_else(|| never_drawn().filter(|_| is_late))
            else {
                return true;
            };
            is_waiting = true;
            if is_final || is_late {
                failures.push((slot.name.clone(), failure(&why)));
                _ = world.try_despawn(slot.root);
            }
            !(is_final || is_late)
        });
        if self.slots.is_empty() {
            return Poll::Ready(None);
        }
        if self.slots.len() < before {
            self.wait = Wait::new();
        } else if is_late {
            return self.fail_all("its shaders never became ready", failures);
        }
        if must_move {
            self.arrange(world, waiting);
        } else if !is_waiting && world.resource::<Probe>().was_drawn(expectation) {
            self.read_back(world);
        }
        Poll::Pending
    }

    fn read_back(&mut self, world: &mut World) {
        let pixels = self.pixels.insert(default()).clone();
        self.wait = Wait::new();
        if let Ok(mut camera) = world.get_entity_mut(self.camera) {
            let keep = move |mut done: On<ReadbackComplete>| *lock(&pixels) = Some(std::mem::take(&mut done.data));
            camera.insert(Readback::texture(self.target.clone())).observe(keep);
        }
    }

    fn fail_all(&self, why: &str, failures: &mut Vec<(String, Problem)>) -> Poll<Option<ReadPixels>> {
        failures.extend(self.slots.iter().map(|slot| (slot.name.clone(), failure(why))));
        Poll::Ready(None)
    }

    pub fn clear(self, world: &mut World) {
        world.resource::<Probe>().forget();
        for entity in self.slots.iter().map(|slot| slot.root).chain([self.camera]) {
            _ = world.try_despawn(entity);
        }
    }
}

//! How much the device can hold. No graphics API tells, so there is a budget for each kind, and a way to try.

use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDescriptor, TextureDimension, TextureFormat, TextureUsages};
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy::tasks::futures::now_or_never;
use modatlas::Page;
use modatlas::internal::machine_memory;
use wgpu::{DeviceType, ErrorFilter};

use super::{has_renderer, is_gl};
use crate::platform::{IS_BROWSER, is_phone};

/// For a game that sets none. Without a renderer there is no device to protect.
pub(crate) fn default_budget(world: &World) -> Option<u64> {
    let kind = world.get_resource::<RenderAdapterInfo>()?.device_type;
    Some(budget_for(kind, machine_memory(), is_phone()))
}

/// A browser doesn't tell the `memory`.
fn budget_for(kind: DeviceType, memory: Option<u64>, is_phone: bool) -> u64 {
    match (memory, is_phone) {
        (None, true) => 384 << 20,
        (None, false) => 1 << 30,
        // The system ends an app long before the memory is gone.
        (Some(memory), true) => memory / 8,
        (Some(_), false) if kind == DeviceType::DiscreteGpu => 4 << 30,
        (Some(memory), false) => memory / 4,
    }
}

/// Asks the device for memory where a refusal does no harm. Bevy would quit at one.
pub(crate) struct RoomProbe(RenderDevice);

impl RoomProbe {
    /// `None` where the device never says no.
    pub fn new(world: &World) -> Option<Self> {
        let can_refuse = has_renderer(world) && !is_gl(world) && !IS_BROWSER;
        can_refuse.then(|| Self(world.resource::<RenderDevice>().clone()))
    }

    /// Whether it can hold `pages` beside what it has, with room to spare for their upload.
    pub fn has_room_for<'a>(&self, pages: impl Iterator<Item = &'a Page> + Clone) -> bool {
        /// An upload passes through as much memory again, for a few frames. A refusal of that would lose the device.
        const MOST_TO_SPARE: u64 = 192 << 20;
        let Some(largest) = pages.clone().map(Page::bytes).max() else { return true };
        let total: u64 = pages.map(Page::bytes).sum();
        let (mut wanted, mut granted) = (total + MOST_TO_SPARE.min(total), Vec::new());
        while wanted > 0 {
            // A device may refuse one large texture, and take as much in small ones.
            let bytes = wanted.min(largest.max(total / 64));
            let refusals = self.0.wgpu_device().push_error_scope(ErrorFilter::OutOfMemory);
            granted.push(self.0.create_texture(&self.texture_of(bytes)));
            if now_or_never(refusals.pop()).flatten().is_some() {
                return false;
            }
            wanted -= bytes;
        }
        true
    }

    fn texture_of(&self, bytes: u64) -> TextureDescriptor<'static> {
        let (texels, limits) = (bytes.div_ceil(4), self.0.limits());
        let side = (texels.isqrt() as u32).clamp(1, limits.max_texture_dimension_2d);
        let layers = ((texels / u64::from(side).pow(2)) as u32).clamp(1, limits.max_texture_array_layers);
        TextureDescriptor {
            label: Some("modatlas room"),
            size: Extent3d { width: side, height: side, depth_or_array_layers: layers },
            mip_level_count: 1,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format: TextureFormat::Rgba8UnormSrgb,
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
            view_formats: &[],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_budget_suits_the_kind_of_device() {
        const GIB: u64 = 1 << 30;
        assert_eq!(budget_for(DeviceType::DiscreteGpu, Some(8 * GIB), false), 4 * GIB);
        assert_eq!(budget_for(DeviceType::IntegratedGpu, Some(8 * GIB), false), 2 * GIB);
        assert_eq!(budget_for(DeviceType::IntegratedGpu, Some(4 * GIB), true), GIB / 2);
        assert!(budget_for(DeviceType::Other, None, true) < budget_for(DeviceType::Other, None, false) / 2);
    }
}

//! Freeing the textures of the images that pages stand in for, and making them again when they are needed.

use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use bevy::render::render_asset::{ExtractedAssets, RenderAssets, prepare_assets};
use bevy::render::texture::GpuImage;
use bevy::render::{Extract, GpuResourceAppExt, Render, RenderSystems};

use crate::atlas::substitute::Substitutes;

#[derive(Resource, Default)]
pub(super) struct Freed {
    images: HashSet<AssetId<Image>>,
    needed_again: Vec<(AssetId<Image>, Image)>,
}

pub(super) fn add_systems(render_app: &mut SubApp) {
    let systems = (bring_back.before(prepare_assets::<GpuImage>), free.after(prepare_assets::<GpuImage>));
    render_app.init_resource::<Substitutes>().init_gpu_resource::<Freed>();
    render_app.add_systems(Render, systems.in_set(RenderSystems::PrepareAssets));
}

pub(super) fn extract(
    wanted: Extract<Res<Substitutes>>,
    images: Extract<Res<Assets<Image>>>,
    mut substitutes: ResMut<Substitutes>,
    freed: ResMut<Freed>,
) {
    if wanted.is_changed() {
        *substitutes = wanted.clone();
        let Freed { images: freed, needed_again } = freed.into_inner();
        let needed = freed.extract_if(|image| !wanted.spare.contains(image));
        needed_again.extend(needed.filter_map(|id| Some((id, images.get(id).filter(|it| it.data.is_some())?.clone()))));
    }
}

fn bring_back(mut freed: ResMut<Freed>, mut extracted: ResMut<ExtractedAssets<GpuImage>>) {
    for (id, image) in freed.needed_again.drain(..) {
        if extracted.added.insert(id) {
            extracted.extracted.push((id, image));
        }
    }
}

/// Bevy makes one again whenever its image is modified.
fn free(substitutes: Res<Substitutes>, mut freed: ResMut<Freed>, mut on_device: ResMut<RenderAssets<GpuImage>>) {
    for &image in &*substitutes.spare {
        if on_device.get(image).is_some() {
            on_device.remove(image);
            freed.images.insert(image);
        }
    }
}

//! Deciding which of the images that the game has loaded by path are drawn from pages.
//!
//! An image stays what the game knows: layout, picking and other crates all read it. Only our batches take its art from a
//! page, once a sprite or a node shows it and that gains something: a mod's detail, or a draw call.

mod holders;

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::asset::AssetTrackingSystems;
use bevy::image::{ImageAddressMode, ImageFilterMode, ImageSampler, ImageSamplerDescriptor};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::RenderApp;
use modatlas::Filter;
use modatlas::internal::{hash_content, key_of};
use wgpu_types::{TextureDimension, TextureFormat};

use self::holders::{Showing, find_spare};
use crate::atlas::ModAtlas;
use crate::atlas::substitute::{Substitute, Substitutes};
use crate::mods::Mods;
use crate::mods::served::Served;
use crate::settings::ModAtlasSettings;

/// So many leave a draw call on WebGL2 room for the pages and the fonts.
const FEW_IMAGES: usize = 8;
/// A game has too few larger ones for them to cost draw calls.
const SMALL_PIXELS: u32 = 1024 * 1024;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Substitutes>();
    if app.get_sub_app(RenderApp).is_none() || app.world().resource::<Mods>().game.by_path.is_none() {
        return;
    }
    let images = app.get_added_plugins::<ImagePlugin>();
    let default_sampler = images.first().map_or_else(ImageSamplerDescriptor::linear, |it| it.default_sampler.clone());
    app.insert_resource(PathImages { default_sampler, ..default() })
        .add_systems(PreUpdate, note_loaded.after(AssetTrackingSystems))
        .add_systems(Last, (follow_changes.pipe(choose).pipe(find_spare)).after(bevy::asset::AssetEventSystems));
}

#[derive(Resource, Default)]
pub(crate) struct PathImages {
    by_id: HashMap<AssetId<Image>, PathImage>,
    default_sampler: ImageSamplerDescriptor,
    /// The normalized paths that the next build is to have.
    pub wanted: Arc<BTreeMap<Arc<str>, Filter>>,
    /// Whether assets are read from the mods of a build that is not yet in use.
    pub is_ahead: bool,
    has_changed: bool,
}

struct PathImage {
    key: Arc<str>,
    size: UVec2,
    /// Of its pixels as they were loaded. `None` once the game has painted on them.
    content: Option<[u8; 16]>,
    /// `None` if no page can stand in for it.
    filter: Option<Filter>,
    is_sharper: bool,
    is_shown: bool,
    /// It stays so, or each new image would change what others are drawn from.
    is_wanted: bool,
    /// Whether it is newer than the pages.
    is_ahead: bool,
}

/// That of a page which would be sampled just as `image` is.
fn filter_of(image: &Image, default_sampler: &ImageSamplerDescriptor) -> Option<Filter> {
    let sampler = if let ImageSampler::Descriptor(own) = &image.sampler { own } else { default_sampler };
    let texture = &image.texture_descriptor;
    let is_ordinary = texture.format == TextureFormat::Rgba8UnormSrgb
        && (texture.dimension, texture.size.depth_or_array_layers, texture.mip_level_count)
            == (TextureDimension::D2, 1, 1)
        && [sampler.address_mode_u, sampler.address_mode_v] == [ImageAddressMode::ClampToEdge; 2]
        && sampler.mag_filter == sampler.min_filter;
    is_ordinary.then_some(if sampler.mag_filter == ImageFilterMode::Nearest { Filter::Nearest } else { Filter::Linear })
}

/// Before the game can have touched them.
fn note_loaded(
    mut events: MessageReader<AssetEvent<Image>>,
    (server, served, images): (Res<AssetServer>, Res<Served>, Res<Assets<Image>>),
    state: ResMut<PathImages>,
) {
    let state = state.into_inner();
    for event in events.read() {
        let &AssetEvent::LoadedWithDependencies { id } = event else { continue };
        let Some((path, image)) = server.get_path(id).map(|path| path.into_owned()).zip(images.get(id)) else {
            continue;
        };
        let Some((is_sharper, key)) = served.is_sharper(&path).zip(key_of(&path.path().to_string_lossy())) else {
            continue;
        };
        let (is_shown, is_wanted) = state.by_id.remove(&id).map_or((false, false), |it| (it.is_shown, it.is_wanted));
        state.has_changed = true;
        if is_sharper || image.size().element_product() <= SMALL_PIXELS {
            let (content, filter) = (image.data.as_deref().map(hash_content), filter_of(image, &state.default_sampler));
            let (key, size, is_ahead) = (key.into(), image.size(), state.is_ahead);
            state.by_id.insert(id, PathImage { key, size, content, filter, is_sharper, is_shown, is_wanted, is_ahead });
        }
    }
}

fn follow_changes(
    mut events: MessageReader<AssetEvent<Image>>,
    images: Res<Assets<Image>>,
    showing: Showing,
    state: ResMut<PathImages>,
) {
    let PathImages { by_id, default_sampler, has_changed, .. } = state.into_inner();
    for event in events.read() {
        match *event {
            AssetEvent::Modified { id } if let Some((known, image)) = by_id.get_mut(&id).zip(images.get(id)) => {
                let is_painted =
                    |content: &mut _| image.data.as_ref().is_some_and(|data| hash_content(data) != *content);
                let filter = filter_of(image, default_sampler).filter(|_| image.size() == known.size);
                *has_changed |= known.content.take_if(is_painted).is_some();
                *has_changed |= std::mem::replace(&mut known.filter, filter) != filter;
            }
            AssetEvent::Removed { id } | AssetEvent::Unused { id } => *has_changed |= by_id.remove(&id).is_some(),
            _ => {}
        }
    }
    if by_id.values().any(|image| !image.is_shown) {
        for id in showing.images(*has_changed) {
            *has_changed |= by_id.get_mut(&id).is_some_and(|image| !std::mem::replace(&mut image.is_shown, true));
        }
    }
}

fn choose(
    atlas: Res<ModAtlas>,
    settings: Res<ModAtlasSettings>,
    mut substitutes: ResMut<Substitutes>,
    state: ResMut<PathImages>,
    mut was_ahead: Local<bool>,
) {
    let PathImages { by_id, wanted, is_ahead, has_changed, .. } = state.into_inner();
    let has_caught_up = std::mem::replace(&mut *was_ahead, *is_ahead) && !*is_ahead;
    if !(std::mem::take(has_changed) || has_caught_up || atlas.is_changed() || settings.is_changed()) {
        return;
    }
    let are_many = by_id.values().filter(|image| image.is_shown).count() > FEW_IMAGES;
    for image in by_id.values_mut() {
        image.is_wanted |= image.is_shown && (image.is_sharper || are_many);
        image.is_ahead &= *is_ahead;
    }
    let usable = by_id.iter().filter(|(_, image)| image.is_wanted && image.content.is_some() && settings.batching);
    let now = usable.clone().filter_map(|(_, image)| Some((image.key.clone(), image.filter?))).collect();
    if **wanted != now {
        *wanted = Arc::new(now);
    }
    let substitute = |(&id, image): (&AssetId<Image>, &PathImage)| {
        let fits =
            |it: &&Substitute| Some(it.filter) == image.filter && it.size == image.size.as_vec2() && !image.is_ahead;
        Some((id, *atlas.0.as_ref()?.by_path.get(&image.key).filter(fits)?))
    };
    let now = usable.filter_map(substitute).collect();
    if *substitutes.by_image != now {
        substitutes.by_image = Arc::new(now);
    }
}

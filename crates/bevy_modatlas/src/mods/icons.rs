//! The mods' icons as images, decoded when they are asked for.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use bevy::asset::RenderAssetUsages;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use modatlas::internal::pause;
use modatlas::{Filter, ModInfo, Pixmap, Problem};
use wgpu_types::{Extent3d, TextureDimension, TextureFormat};

use crate::atlas::sampler;
use crate::platform::background::Background;
use crate::platform::lock;

const LONGEST_SIDE: u32 = 128;
/// One up to this size is taken for pixel art, and is not blurred when it is enlarged.
const PIXEL_ART_SIDE: u32 = 32;
/// At most 16 MiB.
const MOST_KEPT: usize = 256;
/// Few, so that a list that is scrolled quickly soon gets those that it has stopped at.
const AT_ONCE: usize = 8;

/// The icon of any installed mod, whatever its state. The resource counts as changed whenever it is worth asking again.
#[derive(Resource, Default)]
pub struct ModIcons {
    known: Mutex<Known>,
    decoding: Option<Background<Vec<(Key, Decoded)>>>,
}

/// Two copies of a mod share an id.
type Key = (String, Option<PathBuf>);
type Decoded = Option<Result<Pixmap, Box<Problem>>>;

fn key_of(info: &ModInfo) -> Key {
    (info.id.clone(), info.source.path().map(Path::to_owned))
}

#[derive(Default)]
struct Known {
    icons: HashMap<Key, Icon>,
    questions: u64,
}

#[derive(Default)]
struct Icon {
    image: Option<Handle<Image>>,
    to_decode: Option<ModInfo>,
    /// Whether it has been asked for since the mods' files were last read.
    is_current: bool,
    problem: Option<Box<Problem>>,
    asked_at: u64,
}

impl ModIcons {
    /// The mod's icon, at most 128 pixels a side. The first call has it decoded on another thread, and gives `None`, as
    /// does a mod whose icon is missing or broken.
    pub fn get(&self, info: &ModInfo) -> Option<Handle<Image>> {
        let known = &mut *lock(&self.known);
        let icon = known.icons.entry(key_of(info)).or_default();
        known.questions += 1;
        icon.asked_at = known.questions;
        if !std::mem::replace(&mut icon.is_current, true) {
            icon.to_decode = Some(info.clone());
        }
        icon.image.clone()
    }

    /// Why an icon that was asked for can't be shown.
    pub fn problem(&self, info: &ModInfo) -> Option<Problem> {
        lock(&self.known).icons.get(&key_of(info))?.problem.as_deref().cloned()
    }

    /// Files may have changed. Each icon stays until it has been asked for and decoded again.
    pub(crate) fn expire(&mut self) {
        lock(&self.known).icons.values_mut().for_each(|icon| icon.is_current = false);
    }

    fn decode_next(&mut self) {
        let icons = &mut lock(&self.known).icons;
        if icons.values().all(|icon| icon.to_decode.is_none()) {
            return;
        }
        let mut newest_first: Vec<_> = icons.iter_mut().collect();
        newest_first.sort_by_key(|(_, icon)| Reverse(icon.asked_at));
        let oldest_kept = newest_first.get(MOST_KEPT - 1).map_or(0, |(_, icon)| icon.asked_at);
        let wanted = newest_first.into_iter().filter_map(|(key, icon)| icon.to_decode.take().zip(Some(key.clone())));
        let wanted: Vec<_> = wanted.take(AT_ONCE).collect();
        icons.retain(|_, icon| icon.asked_at >= oldest_kept);
        self.decoding = Some(Background::start(async move || {
            let mut decoded = Vec::new();
            for (info, key) in wanted {
                pause().await;
                decoded.push((key, info.read_icon(LONGEST_SIDE)));
            }
            decoded
        }));
    }
}

impl Icon {
    fn show(&mut self, decoded: Decoded, images: &mut Assets<Image>) {
        match decoded {
            Some(Ok(pixels)) => {
                self.problem = None;
                let image = image_of(&pixels);
                let is_same = |old: &Image| old.size() == image.size() && old.data == image.data;
                if !self.image.as_ref().and_then(|old| images.get(old)).is_some_and(is_same) {
                    self.image = Some(images.add(image));
                }
            }
            Some(Err(problem)) => {
                if self.problem.as_ref() != Some(&problem) {
                    warn!("{problem}");
                }
                (self.image, self.problem) = (None, Some(problem));
            }
            None => (self.image, self.problem) = (None, None),
        }
    }
}

pub(crate) fn decode(mut icons: ResMut<ModIcons>, mut images: ResMut<Assets<Image>>) {
    if let Some(thread) = icons.bypass_change_detection().decoding.take_if(|thread| thread.is_finished()) {
        for (key, decoded) in thread.join().unwrap_or_default() {
            if let Some(icon) = lock(&icons.known).icons.get_mut(&key) {
                icon.show(decoded, &mut images);
            }
        }
        icons.set_changed();
    }
    if icons.decoding.is_none() {
        icons.bypass_change_detection().decode_next();
    }
}

fn image_of(pixels: &Pixmap) -> Image {
    let size = Extent3d { width: pixels.width(), height: pixels.height(), depth_or_array_layers: 1 };
    let (format, usage) = (TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::default());
    let filter = if size.width.max(size.height) <= PIXEL_ART_SIDE { Filter::Nearest } else { Filter::Linear };
    let image = Image::new(size, TextureDimension::D2, pixels.as_bytes().to_vec(), format, usage);
    Image { sampler: sampler(filter, false), ..image }
}

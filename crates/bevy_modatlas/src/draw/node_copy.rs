//! Effects in the UI. Bevy's UI shader has none, so the node shows a small image, into which the device has
//! drawn its frame. Nodes that look alike share one.

use bevy::asset::{AssetEventSystems, RenderAssetUsages};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;
use wgpu_types::{Extent3d, TextureDimension, TextureFormat, TextureUsages};

use super::effects::SpriteEffects;
use super::node::{AtlasNode, WriteNodes, show};
use super::playback::Playback;
use super::resolve::Resolved;
use crate::atlas::handles::SpriteHandles;
use crate::atlas::sampler;
use crate::settings::ModAtlasSystems;

pub(crate) const COPY_FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;

pub(crate) fn plugin(app: &mut App) {
    let systems = show_copies.in_set(ModAtlasSystems::Draw).after(WriteNodes).before(AssetEventSystems);
    app.add_systems(PostUpdate, systems.run_if(resource_exists::<RenderDevice>));
}

#[derive(Component, Clone, PartialEq)]
pub(crate) struct NodeCopy {
    pub image: Handle<Image>,
    layout: Handle<TextureAtlasLayout>,
}

impl NodeCopy {
    /// It has room for any of the sprite's frames.
    fn new(sprite: &SpriteHandles, images: &mut Assets<Image>, layouts: &mut Assets<TextureAtlasLayout>) -> Self {
        let textures: Vec<_> =
            sprite.frames.iter().map(|frame| URect::from_corners(UVec2::ZERO, frame.rect.size())).collect();
        let size = textures.iter().map(|rect| rect.max).fold(UVec2::ONE, UVec2::max);
        let extent = Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
        let first = &sprite.frames[0];
        let levels = images.get(&first.image).map_or(1, |page| page.texture_descriptor.mip_level_count);
        let mut image = Image::new_uninit(extent, TextureDimension::D2, COPY_FORMAT, RenderAssetUsages::default());
        image.texture_descriptor.usage |= TextureUsages::RENDER_ATTACHMENT;
        image.texture_descriptor.mip_level_count = levels.min(extent.max_mips(TextureDimension::D2));
        image.sampler =
            sampler(if first.is_linear { modatlas::Filter::Linear } else { modatlas::Filter::Nearest }, false);
        Self { image: images.add(image), layout: layouts.add(TextureAtlasLayout { size, textures }) }
    }
}

/// What a copy shows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Content {
    /// Each sprite has a layout of its own.
    sprite: AssetId<TextureAtlasLayout>,
    frame: usize,
    team: Option<[u32; 4]>,
    flash: [u32; 4],
    grayscale: u32,
}

impl Content {
    /// `None` if the effects change nothing.
    fn of(resolved: &Resolved, playback: &Playback, effects: Option<&SpriteEffects>) -> Option<Self> {
        let (sprite, effects) = resolved.sprite.as_ref().zip(effects)?;
        let bits = |color: Color| color.to_linear().to_f32_array().map(f32::to_bits);
        let team = effects.team.filter(|_| sprite.has_team()).map(bits);
        (team.is_some() || effects.flash.alpha() > 0.0 || effects.grayscale > 0.0).then(|| Self {
            sprite: sprite.frames[0].texture_atlas.layout.id(),
            frame: playback.frame(),
            team,
            flash: bits(effects.flash),
            grayscale: effects.grayscale.to_bits(),
        })
    }
}

fn show_copies(
    mut nodes: Query<
        (Entity, &Resolved, &Playback, &mut ImageNode, Option<&SpriteEffects>, Option<&NodeCopy>),
        (With<AtlasNode>, Or<(With<SpriteEffects>, With<NodeCopy>)>),
    >,
    mut images: ResMut<Assets<Image>>,
    mut layouts: ResMut<Assets<TextureAtlasLayout>>,
    mut copies: Local<HashMap<Content, NodeCopy>>,
    mut commands: Commands,
) {
    let mut earlier = std::mem::take(&mut *copies);
    let contents =
        nodes.iter().filter_map(|(_, resolved, playback, _, effects, _)| Content::of(resolved, playback, effects));
    copies.extend(contents.filter_map(|content| earlier.remove_entry(&content)));
    // An animation or a fading flash draws over what it showed before, and makes no new texture.
    let mut spare = HashMap::<_, Vec<_>>::new();
    earlier.into_iter().for_each(|(content, copy)| spare.entry(content.sprite).or_default().push(copy));

    for (entity, resolved, playback, mut node, effects, shown) in &mut nodes {
        let Some((sprite, frame)) = resolved.sprite.as_ref().zip(resolved.frame(playback)) else { continue };
        let node = node.bypass_change_detection();
        let Some(content) = Content::of(resolved, playback, effects) else {
            if shown.is_some() {
                show(frame, node);
                commands.entity(entity).try_remove::<NodeCopy>();
            }
            continue;
        };
        let copy = copies.entry(content).or_insert_with(|| {
            let reused = spare.get_mut(&content.sprite).and_then(Vec::pop);
            reused.unwrap_or_else(|| NodeCopy::new(sprite, &mut images, &mut layouts))
        });
        node.image = copy.image.clone();
        node.texture_atlas = Some(TextureAtlas { layout: copy.layout.clone(), index: content.frame });
        if shown != Some(copy) {
            commands.entity(entity).try_insert(copy.clone());
        }
    }
}

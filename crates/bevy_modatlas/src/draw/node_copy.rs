//! Effects in the UI. Bevy's UI shader has none, so the node shows a small image of its own, into which the
//! device draws the frame whenever that or an effect changes.

use bevy::asset::{AssetEventSystems, RenderAssetUsages};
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

#[derive(Component)]
pub(crate) struct NodeCopy {
    pub image: Handle<Image>,
    layout: Handle<TextureAtlasLayout>,
    /// The layout of the sprite that it was made for.
    made_for: AssetId<TextureAtlasLayout>,
}

impl NodeCopy {
    fn new(sprite: &SpriteHandles, images: &mut Assets<Image>, layouts: &mut Assets<TextureAtlasLayout>) -> Self {
        let textures: Vec<_> =
            sprite.frames.iter().map(|frame| URect::from_corners(UVec2::ZERO, frame.rect.size())).collect();
        let size = textures.iter().map(|rect| rect.max).fold(UVec2::ONE, UVec2::max);
        let extent = Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
        let mut image = Image::new_uninit(extent, TextureDimension::D2, COPY_FORMAT, RenderAssetUsages::default());
        image.texture_descriptor.usage |= TextureUsages::RENDER_ATTACHMENT;
        let first = &sprite.frames[0];
        image.sampler =
            sampler(if first.is_linear { modatlas::Filter::Linear } else { modatlas::Filter::Nearest }, false);
        Self {
            image: images.add(image),
            layout: layouts.add(TextureAtlasLayout { size, textures }),
            made_for: first.texture_atlas.layout.id(),
        }
    }
}

fn show_copies(
    mut nodes: Query<
        (Entity, &Resolved, &Playback, &mut ImageNode, Option<&SpriteEffects>, Option<&NodeCopy>),
        (With<AtlasNode>, Or<(With<SpriteEffects>, With<NodeCopy>)>),
    >,
    mut images: ResMut<Assets<Image>>,
    mut layouts: ResMut<Assets<TextureAtlasLayout>>,
    mut commands: Commands,
) {
    for (entity, resolved, playback, mut node, effects, copy) in &mut nodes {
        let Some((sprite, frame)) = resolved.sprite.as_ref().zip(resolved.frame(playback)) else { continue };
        let node = node.bypass_change_detection();
        let is_changed = |effects: &SpriteEffects| {
            effects.team.is_some() && sprite.has_team() || effects.flash.alpha() > 0.0 || effects.grayscale > 0.0
        };
        if !effects.is_some_and(is_changed) {
            if copy.is_some() {
                show(frame, node);
                commands.entity(entity).try_remove::<NodeCopy>();
            }
            continue;
        }
        let mut new = None;
        let fitting = copy.filter(|copy| copy.made_for == frame.texture_atlas.layout.id());
        let copy = fitting.unwrap_or_else(|| new.insert(NodeCopy::new(sprite, &mut images, &mut layouts)));
        node.image = copy.image.clone();
        node.texture_atlas = Some(TextureAtlas { layout: copy.layout.clone(), index: playback.frame() });
        if let Some(new) = new {
            commands.entity(entity).try_insert(new);
        }
    }
}

//! Sprites in the UI.

use std::borrow::Cow;

use bevy::image::TRANSPARENT_IMAGE_HANDLE;
use bevy::prelude::*;
use bevy::ui::widget::{ImageMeasure, ImageNodeSize, update_image_content_size_system};
use bevy::ui::{ContentSize, NodeMeasure, UiSystems, VisualBox};
use modatlas::WHITE;

use super::clock::Clock;
use super::events::{Outbox, PendingEvents};
use super::fill::Fill;
use super::playback::{Playback, Playing};
use super::resolve::{Resolved, Resolver, Wanted};
use crate::atlas::handles::FrameHandles;
use crate::settings::ModAtlasSystems;
use crate::version::KEEPS_EXTRACTED_NODES;

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct WriteNodes;

pub(crate) fn plugin(app: &mut App) {
    let before_layout = (follow_names, animate)
        .chain()
        .in_set(WriteNodes)
        .in_set(UiSystems::Content)
        .after(update_image_content_size_system)
        .after(super::sprite::WriteSprites)
        .before(super::events::TriggerEvents);
    app.configure_sets(PostUpdate, super::events::TriggerEvents.before(UiSystems::Layout));
    app.init_resource::<ReplacedBoxes>().add_systems(First, restore_boxes);
    app.register_type::<AtlasNode>().add_systems(
        PostUpdate,
        (
            before_layout.in_set(ModAtlasSystems::Draw),
            inset_to_visible_part.after(UiSystems::PostLayout).after(ModAtlasSystems::Draw),
        ),
    );
    if KEEPS_EXTRACTED_NODES {
        app.add_systems(PostUpdate, have_extracted.after(UiSystems::PostLayout).after(ModAtlasSystems::Draw));
    }
}

/// Lays out and draws a name as an `ImageNode` of its untrimmed image would at its logical size,
/// plays it, and follows reloads.
///
/// The plugin writes `ImageNode`, but for its colour, flips and `visual_box`.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_modatlas::draw::node"]
#[require(ImageNode, Playback, Resolved)]
#[non_exhaustive]
pub struct AtlasNode {
    /// An unknown one shows the placeholder.
    pub name: Cow<'static, str>,
    /// Shows this frame of its clip and facing instead of playing. Past the last, it counts round again.
    pub frame: Option<usize>,
    /// How it fills the node. Default: [`Fill::Fit`].
    pub fill: Fill,
}

impl Default for AtlasNode {
    fn default() -> Self {
        Self::new(WHITE)
    }
}

impl AtlasNode {
    /// Draws `name`.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self { name: name.into(), frame: None, fill: Fill::Fit }
    }

    /// Sets [`frame`](Self::frame).
    pub fn with_frame(self, frame: usize) -> Self {
        Self { frame: Some(frame), ..self }
    }

    /// Sets [`fill`](Self::fill).
    pub fn with_fill(self, fill: Fill) -> Self {
        Self { fill, ..self }
    }
}

fn follow_names(
    mut resolver: Resolver,
    mut nodes: Query<(
        Entity,
        Ref<AtlasNode>,
        Ref<ComputedUiRenderTargetInfo>,
        &mut Playback,
        &mut Resolved,
        &mut ImageNode,
        &mut ContentSize,
        Has<Playing>,
    )>,
) {
    for (entity, wanted, target, mut playback, mut resolved, mut image, mut content, is_playing) in &mut nodes {
        if !(resolver.is_stale()
            || wanted.is_changed()
            || target.is_changed()
            || playback.is_changed()
            || image.is_changed())
        {
            continue;
        }
        // Bevy would clear the measure below whenever it saw the image change.
        let (playback, image) = (playback.bypass_change_detection(), image.bypass_change_detection());
        let name = Wanted { name: &wanted.name, frame: wanted.frame, takes_arrays: false };
        resolver.resolve(entity, name, &mut resolved, playback, is_playing);
        let Some(handles) = &resolved.sprite else {
            (image.image, image.texture_atlas) = (TRANSPARENT_IMAGE_HANDLE, None);
            continue;
        };
        let frame = &handles.frames[playback.frame()];
        image.image_mode = match wanted.fill {
            Fill::Tile => NodeImageMode::Tiled {
                tile_x: true,
                tile_y: true,
                stretch_value: frame.size.x / frame.source_size.x as f32,
            },
            _ => handles.slicer(frame).map_or(NodeImageMode::Stretch, NodeImageMode::Sliced),
        };
        if image.image_mode.uses_slices() {
            resolver.warn_if_trimmed(handles);
        }
        show(frame, image);
        if wanted.fill == Fill::Fit && !image.image_mode.uses_slices() {
            content.set(NodeMeasure::Image(ImageMeasure {
                size: handles.size * target.scale_factor(),
                visual_box: image.visual_box,
            }));
        } else {
            // Its own size where the node gives none, with no tie between the two sides.
            *content = ContentSize::fixed_size(handles.size * target.scale_factor());
        }
    }
}

fn animate(
    clock: Clock,
    mut nodes: Query<(Entity, &mut Playback, &Resolved, &mut ImageNode), (With<Playing>, With<AtlasNode>)>,
    mut pending: ResMut<PendingEvents>,
) {
    for (entity, mut playback, resolved, mut image) in &mut nodes {
        let playback = playback.bypass_change_detection();
        if playback.tick(clock.passed())
            && let Some(handles) = &resolved.sprite
        {
            playback.advance(handles, Outbox { entity, pending: &mut pending });
            show(&handles.frames[playback.frame()], image.bypass_change_detection());
        }
    }
}

pub(super) fn show(frame: &FrameHandles, image: &mut ImageNode) {
    (image.image, image.texture_atlas) = (frame.image.clone(), Some(frame.texture_atlas.clone()));
}

/// An image node has no offset, but it is drawn inside its padding. So once layout has placed the
/// untrimmed image, the computed padding grows by what was trimmed. Layout resets it each frame.
fn inset_to_visible_part(
    mut nodes: Query<(Entity, &AtlasNode, &Playback, &Resolved, &mut ImageNode, &mut ComputedNode)>,
    mut replaced: ResMut<ReplacedBoxes>,
) {
    for (entity, wanted, playback, resolved, mut image, mut computed) in &mut nodes {
        let Some(handles) = resolved.sprite.as_ref().filter(|_| !image.image_mode.uses_slices()) else { continue };
        let Some(frame) = handles.frames.get(playback.frame()) else { continue };
        let (content, asked) = (computed.content_box(), image.visual_box);
        let outer = match asked {
            VisualBox::ContentBox => content,
            VisualBox::PaddingBox => computed.padding_box(),
            VisualBox::BorderBox => computed.border_box(),
        };
        if asked != VisualBox::ContentBox {
            image.bypass_change_detection().visual_box = VisualBox::ContentBox;
            replaced.0.push((entity, asked));
        }
        let room = outer.size();
        let stretch = room / handles.size;
        let stretch = if wanted.fill == Fill::Fit { Vec2::splat(stretch.min_element()) } else { stretch };
        let (whole, size) = (handles.size * stretch, frame.size * stretch);
        let corner = (room - whole) / 2.0 + (whole - size) * (0.5 + handles.anchor * vec2(1.0, -1.0));
        let part = frame.visible_part(BVec2::new(image.flip_x, image.flip_y));
        let padding = &mut computed.bypass_change_detection().padding;
        padding.min_inset += outer.min - content.min + corner + part.min * size;
        padding.max_inset += content.max - outer.max + room - corner - part.max * size;
    }
}

/// A Bevy that keeps what it has extracted doesn't see our writes to `ImageNode`, which bypass change detection.
fn have_extracted(mut nodes: Query<&mut ImageNodeSize, With<AtlasNode>>) {
    nodes.iter_mut().for_each(|mut size| size.set_changed());
}

/// The nodes that are being drawn in their content box, with the box that the game has asked for.
#[derive(Resource, Default)]
struct ReplacedBoxes(Vec<(Entity, VisualBox)>);

fn restore_boxes(world: &mut World) {
    for (entity, asked) in std::mem::take(&mut world.resource_mut::<ReplacedBoxes>().0) {
        if let Some(mut image) =
            world.get_mut::<ImageNode>(entity).filter(|image| image.visual_box == VisualBox::ContentBox)
        {
            image.bypass_change_detection().visual_box = asked;
        }
    }
}

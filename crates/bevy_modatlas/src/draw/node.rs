//! Sprites in the UI.

use std::borrow::Cow;

use bevy::image::TRANSPARENT_IMAGE_HANDLE;
use bevy::prelude::*;
use bevy::ui::widget::{ImageMeasure, ImageNodeSize, update_image_content_size_system};
use bevy::ui::{ContentSize, NodeMeasure, UiSystems, VisualBox};
use modatlas::internal::WHITE;

use super::by_handle::Layouts;
use super::clock::Clock;
#[cfg(feature = "render")]
use super::copies::{ShowsCopies, hand_out};
use super::events::{Outbox, PendingEvents};
use super::fill::Fill;
use super::loan::Loan;
use super::playback::{Playback, Playing};
use super::resolve::{Resolved, Resolver, Wanted};
use super::step::Step;
use super::texels::{Copied, Texels};
use crate::atlas::handles::SpriteHandles;
use crate::settings::ModAtlasSystems;
use crate::version::KEEPS_EXTRACTED_NODES;

pub(crate) fn plugin(app: &mut App) {
    let play = (follow_names.pipe(adopt), animate.pipe(follow_handles)).chain().in_set(Step::PlayNodes);
    let write = (
        show_frames,
        #[cfg(feature = "render")]
        hand_out::<AtlasNode>.pipe(hand_out::<NodeByHandle>).before(bevy::asset::AssetEventSystems),
    );
    let before_layout = (play, write.chain().in_set(Step::WriteQuadsAndNodes));
    app.configure_sets(PostUpdate, Step::TriggerEvents.before(UiSystems::Layout));
    app.register_type::<AtlasNode>().add_systems(First, restore_nodes).add_systems(
        PostUpdate,
        (
            before_layout.in_set(UiSystems::Content).after(update_image_content_size_system),
            crop_nodes.after(UiSystems::PostLayout).after(ModAtlasSystems::Draw),
        ),
    );
    if KEEPS_EXTRACTED_NODES {
        app.add_systems(PostUpdate, have_extracted.after(crop_nodes));
    }
}

/// Lays out and draws a name as an `ImageNode` of its untrimmed image would at its logical size,
/// plays it, and follows reloads.
///
/// The plugin writes `ImageNode`'s `image` and `texture_atlas`, and turns the `image_mode` `Auto` into `Stretch`. The
/// rest stays the game's. `rect`, slices and tiles act on the untrimmed image, in logical units.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_modatlas::draw::node"]
#[require(ImageNode, Playback, Resolved, Copied, NodeCrop)]
#[component(on_remove = super::resolve::let_go_of_group)]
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

    /// In logical units, and in the terms of a sprite, which has the same slices and tiles.
    fn image_mode(&self, handles: &SpriteHandles, image: &ImageNode) -> SpriteImageMode {
        self.fill.image_mode(&own_mode(image), handles.nine_slice)
    }
}

fn own_mode(image: &ImageNode) -> SpriteImageMode {
    match image.image_mode.clone() {
        NodeImageMode::Auto | NodeImageMode::Stretch => SpriteImageMode::Auto,
        NodeImageMode::Sliced(slicer) => SpriteImageMode::Sliced(slicer),
        NodeImageMode::Tiled { tile_x, tile_y, stretch_value } => {
            SpriteImageMode::Tiled { tile_x, tile_y, stretch_value }
        }
    }
}

/// Marks a plain `ImageNode` that holds a frame's handles, unless Bevy draws it right by itself.
#[derive(Component, Default)]
#[require(Playback, Resolved, Copied, NodeCrop)]
struct NodeByHandle;

#[cfg(feature = "render")]
impl ShowsCopies for NodeByHandle {
    type Target = ImageNode;

    fn needs_whole_frame(&self, _: &SpriteHandles, image: &ImageNode) -> bool {
        image.image_mode.uses_slices()
    }
}

#[cfg(feature = "render")]
impl ShowsCopies for AtlasNode {
    type Target = ImageNode;

    fn needs_whole_frame(&self, handles: &SpriteHandles, image: &ImageNode) -> bool {
        self.image_mode(handles, image).uses_slices()
    }
}

/// What Bevy has been given in place of the game's own values.
#[derive(Component, Clone, Default)]
struct NodeCrop {
    image: Loan<Handle<Image>>,
    texture_atlas: Loan<Option<TextureAtlas>>,
    rect: Loan<Option<Rect>>,
    image_mode: Loan<NodeImageMode>,
    visual_box: Loan<VisualBox>,
    /// All that the plugin has written for the last frame.
    given: (AssetId<Image>, Option<(AssetId<TextureAtlasLayout>, usize)>, Option<Rect>, NodeImageMode, BorderRect),
}

impl NodeCrop {
    fn restore(&mut self, image: &mut ImageNode) {
        self.image.restore(&mut image.image);
        self.texture_atlas.restore(&mut image.texture_atlas);
        self.rect.restore(&mut image.rect);
        self.image_mode.restore(&mut image.image_mode);
        self.visual_box.restore(&mut image.visual_box);
    }
}

fn restore_nodes(mut nodes: Query<(&mut NodeCrop, &mut ImageNode)>) {
    nodes.iter_mut().for_each(|(mut crop, mut image)| crop.restore(image.bypass_change_detection()));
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
        &mut NodeCrop,
        &mut ContentSize,
        Has<Playing>,
    )>,
) {
    for (entity, wanted, target, mut playback, mut resolved, mut image, mut crop, mut content, is_playing) in &mut nodes
    {
        // It may have been disabled when the others were restored.
        crop.restore(image.bypass_change_detection());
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
        if image.image_mode == NodeImageMode::Auto {
            // Bevy would measure the trimmed frame.
            image.image_mode = NodeImageMode::Stretch;
        }
        let size = image.rect.map_or(handles.size, |window| window.size()) * target.scale_factor();
        if wanted.fill == Fill::Fit && !wanted.image_mode(handles, image).uses_slices() {
            content.set(NodeMeasure::Image(ImageMeasure { size, visual_box: image.visual_box }));
        } else {
            // Its own size where the node gives none, with no tie between the two sides.
            *content = ContentSize::fixed_size(size);
        }
    }
}

fn adopt(
    nodes: Query<(Entity, &ImageNode), (Changed<ImageNode>, Without<NodeCrop>)>,
    layouts: Layouts,
    mut commands: Commands,
) {
    for (entity, _) in nodes.iter().filter(|(_, image)| layouts.needs_help(image.texture_atlas.as_ref())) {
        commands.entity(entity).try_insert(NodeByHandle);
    }
}

fn follow_handles(
    mut nodes: Query<
        (Ref<ImageNode>, Ref<ComputedUiRenderTargetInfo>, &mut Resolved, &mut Playback, &mut ContentSize),
        (With<NodeByHandle>, Without<AtlasNode>),
    >,
    layouts: Layouts,
) {
    for (image, target, mut resolved, mut playback, mut content) in &mut nodes {
        if (image.is_changed() || target.is_changed())
            && let Some(frame) =
                layouts.resolve(&image.image, image.texture_atlas.as_ref(), &mut resolved, &mut playback)
            && image.image_mode == NodeImageMode::Auto
        {
            let size = image.rect.map_or(frame.size, |window| window.size()) * target.scale_factor();
            content.set(NodeMeasure::Image(ImageMeasure { size, visual_box: image.visual_box }));
        }
    }
}

fn animate(
    clock: Clock,
    mut nodes: Query<(Entity, &mut Playback, &Resolved), (With<Playing>, With<AtlasNode>)>,
    mut pending: ResMut<PendingEvents>,
) {
    for (entity, mut playback, resolved) in &mut nodes {
        let playback = playback.bypass_change_detection();
        if playback.tick(clock.passed())
            && let Some(handles) = &resolved.sprite
        {
            playback.advance(handles, Outbox { entity, pending: &mut pending });
        }
    }
}

fn show_frames(mut nodes: Query<(&Playback, &Resolved, &mut ImageNode), With<AtlasNode>>) {
    for (playback, resolved, mut image) in &mut nodes {
        let Some(frame) = resolved.frame(playback) else { continue };
        let image = image.bypass_change_detection();
        if image.image != frame.image || image.texture_atlas.as_ref() != Some(&frame.texture_atlas) {
            (image.image, image.texture_atlas) = (frame.image.clone(), Some(frame.texture_atlas.clone()));
        }
    }
}

/// Once layout has placed the untrimmed image, gives Bevy the part of it that there is, in texels.
fn crop_nodes(
    mut nodes: Query<
        (Option<&AtlasNode>, &Playback, &Resolved, &Copied, &mut NodeCrop, &mut ImageNode, &mut ComputedNode),
        Or<(With<AtlasNode>, With<NodeByHandle>)>,
    >,
) {
    for (wanted, playback, resolved, copied, mut crop, mut image, mut computed) in &mut nodes {
        let Some((handles, frame)) = resolved.sprite.as_ref().zip(resolved.frame(playback)) else { continue };
        let image = image.bypass_change_detection();
        let (window, texels) = (image.rect, Texels::new(frame, copied, image.rect));
        let (mode, keeps_proportions, whole) = match wanted {
            Some(wanted) => (wanted.image_mode(handles, image), wanted.fill == Fill::Fit, handles.size),
            None => (own_mode(image), image.image_mode == NodeImageMode::Auto, frame.size),
        };
        if wanted.is_none() {
            crop.image.write(&mut image.image, frame.image.clone());
            crop.texture_atlas.write(&mut image.texture_atlas, Some(frame.texture_atlas.clone()));
            crop.image_mode.write(&mut image.image_mode, NodeImageMode::Stretch);
        }
        let Some(part) = texels.shares(BVec2::new(image.flip_x, image.flip_y)) else {
            crop.image.write(&mut image.image, TRANSPARENT_IMAGE_HANDLE);
            continue;
        };
        if let Some(copy) = &copied.0 {
            crop.image.write(&mut image.image, copy.image.clone());
        }
        if copied.0.is_some() || window.is_some() {
            crop.rect.write(&mut image.rect, Some(texels.visible));
            crop.texture_atlas.write(&mut image.texture_atlas, None);
        }
        match texels.convert(mode) {
            SpriteImageMode::Sliced(slicer) => {
                crop.image_mode.write(&mut image.image_mode, NodeImageMode::Sliced(slicer))
            }
            SpriteImageMode::Tiled { tile_x, tile_y, stretch_value } => {
                crop.image_mode.write(&mut image.image_mode, NodeImageMode::Tiled { tile_x, tile_y, stretch_value });
            }
            _ => {
                let outer = match image.visual_box {
                    VisualBox::ContentBox => computed.content_box(),
                    VisualBox::PaddingBox => computed.padding_box(),
                    VisualBox::BorderBox => computed.border_box(),
                };
                let [own, whole] = window.map_or([frame.size, whole], |window| [window.size(); 2]);
                let stretch = outer.size() / whole;
                let stretch = if keeps_proportions { Vec2::splat(stretch.min_element()) } else { stretch };
                let (whole, size) = (whole * stretch, own * stretch);
                let corner = outer.center() - whole / 2.0 + (whole - size) * (0.5 + handles.anchor * vec2(1.0, -1.0));
                let visible = Rect { min: corner + part.min * size, max: corner + part.max * size };
                shrink_content_box(computed.bypass_change_detection(), visible);
                crop.visual_box.write(&mut image.visual_box, VisualBox::ContentBox);
            }
        }
    }
}

/// An image node has no offset, but it is drawn inside its padding. Layout resets that each frame.
fn shrink_content_box(node: &mut ComputedNode, to: Rect) {
    let content = node.content_box();
    node.padding.min_inset += to.min - content.min;
    node.padding.max_inset += content.max - to.max;
}

/// A Bevy that keeps what it has extracted doesn't see our writes to `ImageNode`, which bypass change detection.
fn have_extracted(mut nodes: Query<(&ImageNode, &ComputedNode, &mut NodeCrop, &mut ImageNodeSize)>) {
    for (image, computed, mut crop, mut size) in &mut nodes {
        let frame = image.texture_atlas.as_ref().map(|atlas| (atlas.layout.id(), atlas.index));
        let given = (image.image.id(), frame, image.rect, image.image_mode.clone(), computed.padding);
        if crop.given != given {
            crop.given = given;
            size.set_changed();
        }
    }
}

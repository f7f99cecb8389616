//! Adding the icons of the UI's texts to Bevy's list of nodes.

use bevy::math::Affine2;
use bevy::prelude::*;
use bevy::render::sync_world::{RenderEntity, TemporaryRenderEntity};
use bevy::render::{Extract, Render, RenderApp, RenderSystems};
use bevy::ui::{CalculatedClip, ComputedStackIndex, ResolvedBorderRadius};
use bevy::ui_render::{ExtractedUiItem, ExtractedUiNodes, NodeType, RenderUiSystems, stack_z_offsets};

use crate::batch::icons::Icons;
use crate::draw::icon::ShownIcon;
use crate::version::patch::Owner;
use crate::version::ui::{add_node, remove_node};

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_resource::<Added>()
        .add_systems(ExtractSchedule, extract.after(RenderUiSystems::ExtractText))
        .add_systems(Render, remove.in_set(RenderSystems::Cleanup));
}

/// In this frame, each with its entity in the render world.
#[derive(Resource, Default)]
struct Added(Vec<(Owner, Entity)>);

fn extract(
    icons: Extract<Icons>,
    texts: Extract<
        Query<(
            (&ComputedNode, &ComputedStackIndex, &UiGlobalTransform, Option<&CalculatedClip>),
            (&ComputedUiTargetCamera, &InheritedVisibility),
        )>,
    >,
    cameras: Extract<Query<RenderEntity>>,
    mut nodes: ResMut<ExtractedUiNodes>,
    mut added: ResMut<Added>,
    mut commands: Commands,
) {
    for (text, ShownIcon { image, texels, place }, color) in icons.iter() {
        let Ok(((node, stack_index, transform, clip), (camera, visibility))) = texts.get(text) else { continue };
        let camera = camera.get().and_then(|camera| cameras.get(camera).ok());
        let Some(camera) = camera.filter(|_| visibility.get() && !node.is_empty()) else { continue };
        let scaling = place.size() / texels.size();
        let item = ExtractedUiItem::Node {
            color,
            rect: Rect { min: texels.min * scaling, max: texels.max * scaling },
            atlas_scaling: Some(scaling),
            flip_x: false,
            flip_y: false,
            border_radius: ResolvedBorderRadius::ZERO,
            border: BorderRect::ZERO,
            node_type: NodeType::Rect,
        };
        let transform = Affine2::from(transform) * Affine2::from_translation(node.content_box().min + place.center());
        let key = (Owner { camera, node: text }, commands.spawn(default::<TemporaryRenderEntity>()).id());
        add_node(&mut nodes, key, (stack_index.0 as f32 + stack_z_offsets::TEXT, transform, clip), (image, item));
        added.0.push(key);
    }
}

fn remove(mut nodes: ResMut<ExtractedUiNodes>, mut added: ResMut<Added>) {
    added.0.drain(..).rev().for_each(|key| remove_node(&mut nodes, key));
}

//! Seeded random layouts look the same through our batches as through Bevy's.

use bevy::camera::{Hdr, RenderTarget, Viewport};
use bevy::prelude::*;
use bevy::ui::VisualBox;
use bevy_modatlas::prelude::*;

use super::art::assert_within;
use super::dice::{Dice, NAMES, art};
use super::rig::{Rig, Setup};

impl Dice {
    fn length(&mut self, most: f32) -> Val {
        let length = self.0.f32() * most;
        px(self.one_of([0.0, length.round(), length]))
    }

    fn edges(&mut self, most: f32) -> UiRect {
        UiRect::new(self.length(most), self.length(most), self.length(most), self.length(most))
    }

    fn node(&mut self, is_parent: bool) -> Node {
        let size = if is_parent { self.pair(50.0, 130.0) } else { self.pair(12.0, 60.0) };
        let (round, overflow) =
            (self.length(25.0), [Overflow::visible(), Overflow::clip(), Overflow::clip_x(), Overflow::scroll()]);
        Node {
            width: px(size.x),
            height: px(size.y),
            flex_shrink: 0.0,
            flex_wrap: FlexWrap::Wrap,
            margin: self.edges(5.0),
            padding: self.edges(5.0),
            border: self.edges(6.0),
            border_radius: self.one_of([BorderRadius::ZERO, BorderRadius::all(round), BorderRadius::top(round)]),
            overflow: self.one_of(overflow),
            ..default()
        }
    }

    fn image_node(&mut self, image: Handle<Image>) -> ImageNode {
        let modes = [SliceScaleMode::Stretch, SliceScaleMode::Tile { stretch_value: 0.7 }];
        let (center_scale_mode, sides_scale_mode) = (self.one_of(modes), self.one_of(modes));
        let sliced =
            TextureSlicer { border: BorderRect::all(4.0), center_scale_mode, sides_scale_mode, max_corner_scale: 1.5 };
        let tiled = NodeImageMode::Tiled { tile_x: self.0.bool(), tile_y: true, stretch_value: 0.6 };
        ImageNode {
            image,
            color: self.color(),
            flip_x: self.0.bool(),
            flip_y: self.0.bool(),
            rect: self.0.bool().then_some(Rect::new(1.0, 2.0, 16.0, 15.0)),
            visual_box: self.one_of([VisualBox::ContentBox, VisualBox::BorderBox]),
            image_mode: self.one_of([
                NodeImageMode::Auto,
                NodeImageMode::Stretch,
                NodeImageMode::Sliced(sliced),
                tiled,
            ]),
            ..default()
        }
    }

    fn spawn_node(&mut self, parent: &mut ChildSpawner, loose: &Handle<Image>, levels: u8) {
        let is_parent = levels > 0 && self.0.bool();
        let mut node =
            parent.spawn((self.node(is_parent), ZIndex(self.0.i32(-1..2)), ScrollPosition(self.pair(0.0, 30.0))));
        let [one, other] = [self.color(), self.color()];
        for _ in 0..3 {
            match self.0.u8(..14) {
                0..4 => node.insert(BackgroundColor(self.color())),
                4..6 => node.insert(BorderColor { top: one, left: one, right: other, bottom: Color::NONE }),
                6 => node.insert(Outline::new(self.length(4.0), self.length(3.0), one)),
                7 => node.insert(UiTransform::from_rotation(Rot2::radians(self.0.f32() * 6.0))),
                8 => node.insert(UiTransform::from_scale(self.pair(0.5, 1.6) * self.one_of([1.0, -1.0]))),
                9 => node.insert(GlobalZIndex(self.0.i32(-1..3))),
                // These two are left to Bevy.
                10 if is_parent => node.insert(BoxShadow::new(one, px(3), px(4), px(1), px(3))),
                11 if is_parent => {
                    node.insert(BackgroundGradient::from(LinearGradient::to_top(vec![one.into(), other.into()])))
                }
                _ => &mut node,
            };
        }
        match self.0.u8(..6) {
            0 => node.insert(self.image_node(loose.clone())),
            1 | 2 => {
                let mut named =
                    AtlasNode::new(self.one_of(NAMES)).with_fill(self.one_of([Fill::Stretch, Fill::Fit, Fill::Tile]));
                let image = self.image_node(default());
                // At a tiled node's edge Bevy's shader divides 0 by 0, and the mip level is then up to the device.
                let is_tiled = named.fill == Fill::Tile || matches!(image.image_mode, NodeImageMode::Tiled { .. });
                if is_tiled && ["mipped", "hd"].contains(&&*named.name) {
                    named.name = "linear".into();
                }
                node.insert((image, named))
            }
            3 | 4 if !is_parent => {
                let span = (TextSpan::new(" Oak"), TextBackgroundColor(one), Underline, Strikethrough);
                let font = TextFont::from_font_size(self.one_of([11.0, 17.0]));
                node.insert((Text::new("Iron 7 "), font, TextColor(other), TextShadow::default()));
                node.with_child(TextIcon::new(self.one_of(NAMES))).with_child(span)
            }
            _ => &mut node,
        };
        if is_parent {
            node.with_children(|parent| (0..5).for_each(|_| self.spawn_node(parent, loose, levels - 1)));
        }
    }
}

fn compare(setup: Setup, cameras: &[(&str, fn(&mut EntityWorldMut))]) {
    let folder = art();
    let mut rig = Rig::loaded_with(&folder, setup);
    let loose = rig.loose("loose");
    let viewport = Viewport { physical_position: uvec2(140, 6), physical_size: UVec2::splat(110), ..default() };
    let inset = Camera { order: 1, viewport: Some(viewport), clear_color: ClearColorConfig::None, ..default() };
    let inset = (Camera2d, inset, RenderTarget::Image(rig.target.clone().into()), Msaa::Off);
    let both = [rig.camera, rig.world().spawn(inset).id()];
    let scenes: u64 = std::env::var("MODATLAS_SCENES").map_or(3, |count| count.parse().unwrap());
    for (first_seed, (name, configure)) in (0..).step_by(1000).zip(cameras) {
        both.into_iter().for_each(|camera| configure(&mut rig.world().entity_mut(camera)));
        for seed in first_seed..first_seed + scenes {
            let mut dice = Dice::new(seed);
            rig.world().insert_resource(UiScale([1.0, 1.5, 0.75][seed as usize % 3]));
            let roots = both.map(|camera| {
                let root = Node { width: percent(100), flex_wrap: FlexWrap::Wrap, ..default() };
                let mut root = rig.world().spawn((root, UiTargetCamera(camera)));
                root.with_children(|parent| (0..12).for_each(|_| dice.spawn_node(parent, &loose, 2))).id()
            });
            let (ours, our_draws) = (rig.shot(), rig.draw_calls());
            assert_within(1, &format!("{name}, seed {seed}"), &ours, &rig.stock_shot(), |_| true);
            assert!(our_draws < rig.draw_calls(), "both were drawn the same way");
            roots.into_iter().for_each(|root| _ = rig.world().despawn(root));
        }
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn with_every_kind_of_camera() {
    compare(
        Setup::default(),
        &[
            ("plain", |_| {}),
            ("no anti-aliasing", |camera| _ = camera.insert(UiAntiAlias::Off)),
            ("HDR", |camera| _ = camera.insert((Hdr, UiAntiAlias::On))),
        ],
    );
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn within_the_limits_of_webgl2_once_the_shader_has_every_effect() {
    let plugin = |app: &mut App| {
        let unseen = ImageNode::new(app.world_mut().add_asset(Image::transparent()));
        app.world_mut().spawn((unseen, SpriteEffects::default().with_grayscale(1.0)));
    };
    compare(
        Setup { webgl2: true, in_step: true, nearest: true, plugin: Some(plugin), ..default() },
        &[("plain", |_| {})],
    );
}

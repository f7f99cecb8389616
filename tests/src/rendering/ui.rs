//! An `AtlasNode` is laid out and drawn as an `ImageNode` of its untrimmed image.

use std::time::Duration;

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use super::art::{BLUE, Folder, RED, assert_same, figure, is_near, plain};
use super::rig::{Rig, Setup};

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_trimmed_node_is_laid_out_and_drawn_as_its_untrimmed_image() {
    let folder = Folder::new();
    folder.image("figure", &figure(1, 0)).image("hd", &figure(1, 1));
    folder.mod_image("sharp", "hd", &figure(2, 2)).image("loose_hd", &figure(2, 2));
    let mut rig = Rig::loaded(&folder);
    let (image, hd) = (rig.loose("figure"), rig.loose("loose_hd"));
    let cases = [
        (Node::default(), Fill::Fit),
        (Node { width: px(48), ..default() }, Fill::Fit),
        (Node { height: px(30), ..default() }, Fill::Fit),
        (Node { width: px(60), height: px(30), ..default() }, Fill::Fit),
        (Node { width: px(31), height: px(47), ..default() }, Fill::Stretch),
        (Node { padding: UiRect::new(px(1), px(7), px(3), px(2)), border: px(2).all(), ..default() }, Fill::Fit),
    ];
    // The backgrounds show where layout has put each node.
    let scene = || {
        cases.iter().flat_map(|case| [(case, false), (case, true)]).zip(0..).map(|(((node, fill), flip), index)| {
            let image = ImageNode { flip_x: flip, flip_y: flip && index % 4 == 1, ..default() };
            ((node.clone(), BackgroundColor(Color::hsl(index as f32 * 67.0 % 360.0, 0.3, 0.5))), image, *fill)
        })
    };
    for scale_factor in [1.0, 2.0] {
        rig.set_scale_factor(scale_factor);
        let packed = rig.draw_ui(|parent| {
            parent.spawn(AtlasNode::new("hd"));
            scene().for_each(|(node, image, fill)| {
                _ = parent.spawn((node, image, AtlasNode::new("figure").with_fill(fill)))
            });
        });
        let loose = rig.draw_ui(|parent| {
            parent.spawn((ImageNode::new(hd.clone()), Node { width: px(24), height: px(20), ..default() }));
            for (node, flips, fill) in scene() {
                let image_mode = if fill == Fill::Fit { NodeImageMode::Auto } else { NodeImageMode::Stretch };
                parent.spawn((node, ImageNode { image: image.clone(), image_mode, ..flips }));
            }
        });
        assert_same(&format!("at {scale_factor}×"), &packed, &loose);
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn an_animated_node_shows_each_frame_in_its_place() {
    let folder = Folder::new();
    for frame in 0..3 {
        folder.image(&format!("walk_{frame}"), &figure(1, frame));
    }
    let mut rig = Rig::loaded(folder.definitions(r#"{"walk": (pattern: "walk_*", fps: 10)}"#));
    let node = Node { width: px(72), ..default() };
    let frames = [0, 1, 2].map(|frame| {
        let image = rig.loose(&format!("walk_{frame}"));
        rig.draw_ui(|parent| _ = parent.spawn((ImageNode::new(image), node.clone())))
    });

    let step = |rig: &mut Rig, milliseconds| {
        rig.world()
            .insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(Duration::from_millis(milliseconds)));
    };
    step(&mut rig, 0);
    assert_same("at first", &rig.draw_ui(|parent| _ = parent.spawn((AtlasNode::new("walk"), node))), &frames[0]);
    for frame in [1, 2, 0] {
        step(&mut rig, 101);
        rig.app.update();
        step(&mut rig, 0);
        assert_same(&format!("frame {frame}"), &rig.shot(), &frames[frame]);
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn an_outline_follows_a_nodes_round_corners() {
    let folder = Folder::new();
    folder.image("portrait", &plain(4, 4, RED));
    let mut rig = Rig::new(&folder, Setup { nearest: true, ..default() });
    rig.finish_build();
    let node =
        Node { width: px(60), height: px(60), margin: px(20).all(), border_radius: BorderRadius::MAX, ..default() };
    let outline = SpriteEffects::default().with_outline(Color::srgb(0.0, 0.0, 1.0), 4.0);
    let shot = rig.draw_ui(|parent| _ = parent.spawn((AtlasNode::new("portrait"), node, outline)));
    for (x, y, pixel) in shot.enumerate_pixels() {
        let distance = (uvec2(x, y).as_vec2() + 0.5).distance(Vec2::splat(50.0));
        match distance {
            ..29.0 => assert!(is_near(pixel.0, RED), "{x} {y} {pixel:?}"),
            31.0..33.0 => assert!(is_near(pixel.0, BLUE), "{x} {y} {pixel:?}"),
            35.0.. => assert_eq!(pixel, shot.get_pixel(0, 0), "{x} {y}"),
            _ => {}
        }
    }
}

//! What a game's own material is told.

use bevy::prelude::*;
use bevy_modatlas::{AtlasQuad, ShownQuad};

use super::harness::*;

#[test]
fn a_quad_follows_its_animation_and_is_written_only_when_it_changes() {
    let game = GameFolder::new();
    game.write("assets/images/fire.png", strip(&[RED, BLUE]));
    game.write("assets/sprites/fire.ron", r#"{"fire": (strip: Horizontal, fps: 4, anchor: (0.0, -0.5))}"#);
    let mut app = game.load();
    let entity = app.spawn(AtlasQuad::new("fire"));
    let frames = app.atlas().get("fire").unwrap().frames().to_vec();
    let mut seen = Vec::new();
    for _ in 0..8 {
        app.update();
        let quad = app.world().entity(entity).get_ref::<ShownQuad>().unwrap();
        assert_eq!((&quad.image, quad.rect), (&frames[0].image, Rect::new(-2.0, 0.0, 2.0, 4.0)));
        seen.push((frames.iter().position(|frame| frame.uv_rect() == quad.uv).unwrap(), quad.last_changed()));
    }
    seen.dedup();
    assert_eq!(seen.iter().map(|(frame, _)| *frame).take(4).collect::<Vec<_>>(), [0, 1, 0, 1]);
}

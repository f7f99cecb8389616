//! Names that the game has changed.

use bevy_modatlas::prelude::*;

use super::harness::*;

#[test]
fn an_old_name_is_looked_up_and_drawn_with_its_clips_through_a_patch() {
    let game = GameFolder::new();
    game.write(
        "assets/atlas.ron",
        r#"(renamed: {"soldier": "knight", "{name}_old": "units/{name}", "grass": "knight"})"#,
    )
    .write("assets/images/units/tank.png", strip(&[GREEN, WHITE]))
    .write("assets/sprites/units.ron", r#"{"units/tank": (strip: Horizontal, clips: {"fire": (frames: [1])})}"#);
    let mut app = game.watch();
    assert_eq!(app.atlas().problems().iter().find(|problem| problem.is_error()), None);
    assert_eq!(app.atlas().get("Soldier").unwrap().name(), "knight");
    assert_eq!(app.color("grass"), Some(GREEN), "a name that is in use is not an old one");
    let entities = [
        app.spawn(AtlasSprite::new("soldier")),
        app.spawn(AtlasNode::new("soldier")),
        app.spawn((AtlasSprite::new("tank_old"), Clip::new("fire"))),
    ];
    app.step(1);
    assert_eq!(entities.map(|entity| app.drawn(entity)), [RED, RED, WHITE]);
    game.write("assets/images/knight.png", png(BLUE));
    app.until_color("soldier", BLUE);
    assert_eq!(entities.map(|entity| app.drawn(entity)), [BLUE, BLUE, WHITE]);
}

//! Groups that are loaded when the game needs them, and games that need no pixels.

use std::time::Duration;

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use super::harness::*;

const LEVELS: u8 = 20;
const SIDE: u32 = 128;

fn color_of(level: u8) -> Texel {
    [level, 100, 200, 255]
}

/// Each level's group has four pictures.
fn game() -> GameFolder {
    let game = GameFolder::new();
    let group = |level| format!(r#"(name: "{level}", sprites: ["{level}/**"], on_demand: true),"#);
    game.write("assets/atlas.ron", format!("(groups: [{}])", (0..LEVELS).map(group).collect::<String>()));
    for (level, picture) in (0..LEVELS).flat_map(|level| (0..4).map(move |picture| (level, picture))) {
        let art = png_of(SIDE, SIDE, |x, _| if x == 9 + picture { WHITE } else { color_of(level) });
        game.write(&format!("assets/images/{level}/{picture}.png"), art);
    }
    game
}

fn is_loaded(app: &App, name: &str) -> bool {
    app.atlas().get(name).unwrap().is_loaded()
}

fn bytes_of_images(app: &App) -> u64 {
    let images = app.resource::<Assets<Image>>().iter();
    images.map(|(_, image)| image.data.as_ref().map_or(0, Vec::len) as u64).sum()
}

#[test]
fn a_game_with_over_ten_times_its_budget_plays_at_full_resolution() {
    const BUDGET: u64 = 400 << 10;
    let game = game();
    let mut app = loaded(game.plugin().configure(|settings| settings.texture_budget = Some(BUDGET)));
    let knight = app.atlas().get("knight").unwrap().frames()[0].texture_atlas.clone();
    assert!(u64::from(LEVELS) * u64::from(4 * 4 * SIDE * SIDE) > 10 * BUDGET);
    let mut held = None;
    for level in 0..LEVELS {
        let group = held.insert(app.resource::<SpriteGroups>().load(&level.to_string()));
        let mut fraction = 0.0;
        assert!(!group.is_loaded());
        app.until(|app| {
            assert!(app.atlas().summary().unwrap().page_bytes <= BUDGET && bytes_of_images(app) <= BUDGET);
            assert!(std::mem::replace(&mut fraction, group.fraction()) <= fraction);
            group.is_loaded()
        });
        assert_eq!(app.color(&format!("{level}/3")), Some(color_of(level)));
        assert_eq!(app.atlas().summary().unwrap().reduced, []);
    }
    assert_eq!(app.atlas().get("knight").unwrap().frames()[0].texture_atlas, knight);
}

#[test]
fn drawing_from_a_group_loads_it_until_the_last_entity_is_gone() {
    let game = game();
    let mut app = game.load();
    assert_eq!((is_loaded(&app, "3/0"), app.atlas().get("3/0").unwrap().size()), (false, Vec2::splat(128.0)));
    let [sprite, node] = [app.spawn(AtlasSprite::new("3/0")), app.spawn(AtlasNode::new("3/1"))];
    let mut list = SpriteList::default();
    list.push("4/0", ListedSprite::at(Vec3::ZERO));
    let list = app.spawn(list);
    app.until(|app| is_loaded(app, "3/2") && is_loaded(app, "4/2"));
    assert_eq!([app.drawn(sprite), app.drawn(node)], [color_of(3); 2]);
    assert!(!is_loaded(&app, "5/0") && app.resource::<SpriteGroups>().load("3").is_loaded());

    app.settings().fold_in_after = Duration::ZERO;
    [sprite, list].into_iter().for_each(|entity| _ = app.world_mut().despawn(entity));
    app.until(|app| !is_loaded(app, "4/0"));
    assert_eq!(app.drawn(node), color_of(3));
    app.world_mut().despawn(node);
    app.until(|app| !is_loaded(app, "3/0") && bytes_of_images(app) < 4096);
}

#[test]
fn a_group_that_is_let_go_and_held_again_is_never_gone() {
    let game = game();
    let mut app = game.load();
    app.settings().fold_in_after = Duration::ZERO;
    for frames in 0..8 {
        let group = app.resource::<SpriteGroups>().load("1");
        let was_loaded = group.is_loaded();
        app.until(|app| {
            assert!(!was_loaded || is_loaded(app, "1/0"));
            group.is_loaded() && !app.status().is_building()
        });
        drop(group);
        app.step(frames);
    }
}

#[test]
fn a_group_that_is_held_from_the_start_is_in_the_first_load_and_follows_mods() {
    let game = game();
    game.write("mods/night/images/2/0.png", png_of(SIDE, SIDE, |_, _| BLUE));
    let mut app = app(game.plugin());
    let _group = app.resource::<SpriteGroups>().load("2");
    app.update_until_atlas_ready().unwrap();
    assert_eq!((app.heard().ready.len(), app.color("2/0")), (1, Some(BLUE)));
    app.mods().disable("night").unwrap();
    app.update_until_atlas_ready().unwrap();
    assert_eq!(app.color("2/0"), Some(color_of(2)));
}

/// The groups `a` and `b` have these `rules`. The knight is white in winter.
fn two_levels(rules: &str) -> GameFolder {
    let game = GameFolder::new();
    let groups =
        ["a", "b"].map(|name| format!(r#"(name: "{name}", sprites: ["{name}/**"], on_demand: true, {rules}),"#));
    let seasons =
        r#"variables: {"season": ["summer", "winter"]}, parts: [(folder: "snow", when: {"season": "winter"})]"#;
    game.write("assets/atlas.ron", format!("({seasons}, groups: [{}])", groups.concat()));
    game.write("assets/images/a/x.png", png(RED)).write("assets/images/b/x.png", png(GREEN));
    game.write("assets/snow/images/knight.png", png(WHITE));
    game
}

fn hold(app: &mut App, group: &str) -> GroupHandle {
    let handle = app.resource::<SpriteGroups>().load(group);
    app.until(|_| handle.is_loaded());
    handle
}

#[test]
fn every_way_of_letting_go_frees_the_group() {
    let ways: [(fn(&mut EntityWorldMut), fn(&mut EntityWorldMut)); 6] = [
        (|it| _ = it.insert(AtlasSprite::new("a/x")), |it| _ = it.remove::<AtlasSprite>()),
        (|it| _ = it.insert(AtlasNode::new("a/x")), |it| _ = it.remove::<AtlasNode>()),
        (|it| _ = it.insert(TextIcon::new("a/x")), |it| _ = it.remove::<TextIcon>()),
        (|it| _ = it.insert(AtlasQuad::new("a/x")), |it| _ = it.remove::<AtlasQuad>()),
        (|it| _ = it.insert(AtlasQuad::new("a/x")), |it| _ = it.insert(AtlasQuad::new("grass"))),
        (
            |it| _ = it.insert(SpriteList::default()).get_mut::<SpriteList>().unwrap().push("a/x", default()),
            |it| it.get_mut::<SpriteList>().unwrap().set_name(0, "grass"),
        ),
    ];
    let game = two_levels("");
    let mut app = game.load();
    app.settings().fold_in_after = Duration::ZERO;
    for (draw, let_go) in ways {
        let entity = app.spawn(());
        draw(&mut app.world_mut().entity_mut(entity));
        app.until(|app| is_loaded(app, "a/x"));
        let_go(&mut app.world_mut().entity_mut(entity));
        app.until(|app| !is_loaded(app, "a/x"));
    }
}

#[test]
fn groups_that_are_drawn_in_turn_stay_where_there_is_room() {
    let game = two_levels("");
    let mut app = game.load();
    drop(hold(&mut app, "A"));
    drop(hold(&mut app, "b"));
    app.step(5);
    assert!(is_loaded(&app, "a/x") && is_loaded(&app, "b/x"));
}

#[test]
fn a_sprite_that_cant_draw_an_array_still_holds_its_group() {
    let game = two_levels("output: Array");
    let mut app = game.load();
    app.settings().fold_in_after = Duration::ZERO;
    app.spawn(AtlasSprite::new("a/x"));
    app.until(|app| is_loaded(app, "a/x"));
    for _ in 0..3 {
        app.settle();
        assert!(is_loaded(&app, "a/x"));
    }
}

#[test]
fn what_a_level_stood_in_the_way_of_is_done_once_it_is_freed() {
    let game = two_levels("reduce: false");
    let huge = png_of(300, 300, |_, _| BLUE);
    game.write("assets/snow/images/a/x.png", &huge).write("mods/m/images/a/huge.png", &huge);
    let mut app = loaded(game.plugin().configure(|settings| settings.texture_budget = Some(200 << 10)));
    let level = hold(&mut app, "a");
    assert_eq!(app.loaded_mods(), [""; 0]);
    app.mods().set_variable("season", "winter");
    assert!(app.update_until_atlas_ready().is_err());
    drop(level);
    let _next = hold(&mut app, "b");
    app.update_until_atlas_ready().unwrap();
    assert_eq!((app.color("knight"), app.loaded_mods()), (Some(WHITE), &["m".to_owned()][..]));
}

#[test]
fn a_level_whose_file_has_changed_since_the_start_loads_as_it_is_now() {
    let game = two_levels("");
    let mut app = game.load();
    game.write("assets/images/a/x.png", png_of(9, 9, |_, _| WHITE));
    let _level = hold(&mut app, "a");
    assert_eq!((app.color("a/x"), app.atlas().problems()), (Some(WHITE), &[][..]));
}

#[test]
fn without_pixels_all_else_is_known_and_plays() {
    let game = game();
    let walk = r#"{"walk": (strip: Horizontal, fps: 8, data: (speed: 3), points: {"hand": (1, 2)},
        clips: {"back": (frames: [2, 1])})}"#;
    game.write("assets/images/walk.png", strip(&[RED, GREEN, BLUE])).write("assets/sprites/all.ron", walk);
    let (whole, mut app) = (game.load(), app(game.plugin().without_pixels()));
    app.update_until_atlas_ready().unwrap();
    let facts = |app: &App| {
        let of = |it: &bevy_modatlas::SpriteHandles| {
            let (clips, times) =
                (Vec::from_iter(it.clips()), Vec::from_iter(it.frames().iter().map(|it| it.duration())));
            format!("{} {} {clips:?} {times:?} {:?} {:?}", it.name(), it.size(), it.point("hand", 0), it.data())
        };
        app.atlas().iter().map(of).collect::<Vec<_>>()
    };
    assert_eq!((facts(&app), app.atlas().problems()), (facts(&whole), &[][..]));
    let walker = app.spawn(AtlasSprite::new("walk"));
    app.spawn(AtlasSprite::new("1/0"));
    app.until(|app| app.component::<Playback>(walker).frame() == 2);
    app.update_until_atlas_ready().unwrap();
    assert!(app.atlas().iter().all(|sprite| !sprite.is_loaded()) && bytes_of_images(&app) < 2048);
}

#[test]
fn waiting_for_the_atlas_says_why_there_is_none() {
    let game = GameFolder::new();
    let mut elsewhere = app_with_screens(game.set_up(ModAtlasPlugin::during(Screen::Menu)));
    assert!(elsewhere.update_until_atlas_ready().unwrap_err().reason.contains("loading state"));
    game.write("assets/images/knight.png", "broken");
    let failure = app(game.plugin().fail_on_error()).update_until_atlas_ready().unwrap_err();
    assert!(failure.to_string().contains("knight.png"), "{failure}");
}

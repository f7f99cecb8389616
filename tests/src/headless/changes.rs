//! A change touches only what differs, and tidying changes nothing but where sprites lie.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use super::harness::*;

fn add_late_sprite(app: &mut App) {
    app.late().add_image("avatar", &square_image(2, WHITE), 1.0).unwrap();
    app.settle();
}

fn handles(app: &App, name: &str) -> (Handle<Image>, TextureAtlas, URect) {
    let frame = &app.atlas().get(name).unwrap().frames()[0];
    (frame.image.clone(), frame.texture_atlas.clone(), frame.rect)
}

#[test]
fn a_switch_leaves_the_other_sprites_their_handles() {
    let game = GameFolder::with_winter();
    let mut app = game.load();
    let grass = handles(&app, "grass");
    app.mods().disable("winter").unwrap();
    app.settle();
    let ready = app.heard().ready.last().unwrap();
    assert_eq!((&*ready.changed, &*ready.removed), (&["knight".into()][..], &["snow".into()][..]));
    assert_eq!((handles(&app, "grass"), app.color("knight")), (grass, Some(RED)));
}

#[test]
fn old_handles_keep_showing_their_own_art() {
    let game = GameFolder::with_winter();
    let mut app = game.load();
    let (image, atlas, _) = handles(&app, "knight");
    app.mods().disable("winter").unwrap();
    for shade in 0..10 {
        app.late().add_image(&format!("late_{shade}"), &square_image(4, [shade, 0, 0, 255]), 1.0).unwrap();
        app.settle();
    }
    assert_eq!(app.texels(&image, &atlas), [BLUE; 16]);
    app.tidy();
    assert_eq!(app.texels(&image, &atlas), [BLUE; 16]);
}

#[test]
fn tidying_finds_no_new_mod_and_no_new_load_order() {
    let game = GameFolder::with_winter();
    let mut app = game.load();
    game.write("mods/zombies/images/grass.png", png(RED)).write("mods/load_order.ron", r#"(disabled: ["winter"])"#);
    add_late_sprite(&mut app);
    app.tidy();
    assert_eq!(app.loaded_mods(), ["winter"]);
    assert_eq!((app.color("knight"), app.color("grass"), app.mods().list().len()), (Some(BLUE), Some(GREEN), 1));
}

#[test]
fn a_late_sprite_and_tidying_write_no_cache_entry() {
    let game = GameFolder::new();
    let plugin = game.plugin().with_cache_in(game.path("cache"));
    let entries = || std::fs::read_dir(game.path("cache")).unwrap().count();
    drop(loaded(plugin.clone()));
    let before = entries();
    let mut app = loaded(plugin);
    add_late_sprite(&mut app);
    app.tidy();
    drop(app);
    assert_eq!(entries(), before);
}

#[test]
fn neither_reads_a_file_that_has_changed_or_gone_until_the_game_rebuilds() {
    let changes: [(fn(&GameFolder) -> &GameFolder, Texel); 3] = [
        (|game| game.write("mods/winter/images/knight.png", png(GREEN)), GREEN),
        (|game| game.write("mods/winter/images/knight.png", "half"), RED),
        (|game| game.remove("mods/winter"), RED),
    ];
    for (change, afterwards) in changes {
        let game = GameFolder::with_winter();
        let mut app = game.load();
        change(&game);
        add_late_sprite(&mut app);
        app.tidy();
        assert_eq!((app.color("knight"), app.color("avatar")), (Some(BLUE), Some(WHITE)));
        assert_eq!(app.atlas().problems(), []);

        app.mods().rebuild();
        app.settle();
        assert_eq!(app.color("knight"), Some(afterwards));
    }
}

#[test]
fn tidy_pages_take_at_most_a_quarter_more_than_a_fresh_load() {
    let game = GameFolder::with_winter();
    game.write("mods/winter/images/map.png", png_of(400, 400, |_, _| BLUE));
    let mut app = game.load();
    let knight = app.spawn(AtlasSprite::new("knight"));
    app.mods().disable("winter").unwrap();
    app.settle();
    let reserves = app.heard().reserves;
    app.tidy();
    let bytes = |app: &App| app.atlas().summary().unwrap().page_bytes;
    assert!(bytes(&app) * 4 <= bytes(&game.load()) * 5);
    assert_eq!((app.drawn(knight), app.heard().reserves), (RED, reserves));
}

#[test]
fn requests_that_cancel_each_other_dont_pile_up() {
    static RUNNING: AtomicUsize = AtomicUsize::new(0);
    static MOST: AtomicUsize = AtomicUsize::new(0);
    let game = GameFolder::new();
    let mut app = game.load();
    let slow = |_: &mut Pixmap, _| {
        MOST.fetch_max(RUNNING.fetch_add(1, SeqCst) + 1, SeqCst);
        std::thread::sleep(Duration::from_millis(200));
        RUNNING.fetch_sub(1, SeqCst);
    };
    app.late().add("slow", Request::new("knight").mutate(slow));
    for _ in 0..20 {
        let reserves = app.heard().reserves;
        app.mods().rebuild();
        for _ in 0..20 {
            app.step(usize::from(app.heard().reserves == reserves));
            std::thread::sleep(Duration::from_millis(1));
        }
    }
    app.settle();
    assert_eq!(app.color("slow"), Some(RED));
    assert!((1..=2).contains(&MOST.load(SeqCst)), "{MOST:?} builds ran at once");
}

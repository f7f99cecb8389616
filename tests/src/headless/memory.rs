//! What the plugin allocates, and what it keeps.

use bevy_modatlas::prelude::*;

use super::harness::*;
use super::heap::{allocations_in, bytes_in_use};

#[test]
fn looking_up_a_normalized_name_allocates_nothing() {
    let game = GameFolder::new();
    game.write("assets/images/Épée.png", png(BLUE));
    let app = game.load();
    let allocations = |name, exists| allocations_in(|| assert_eq!(app.atlas().get(name).is_some(), exists));
    assert_eq!([allocations("knight", true), allocations("épée", true), allocations("unknown", false)], [0; 3]);
    assert_ne!(allocations("KNIGHT", true), 0, "allocations are counted");
}

#[test]
fn two_hundred_toggles_leave_the_images_the_layouts_and_the_heap_where_they_began() {
    /// Bevy's queues and tables stay as large as they ever were. One atlas is far more.
    const SLACK: usize = 32 << 10;
    let body = || {
        let game = GameFolder::with_winter();
        game.write("assets/images/map.png", png_of(256, 256, |x, y| [x as u8, y as u8, 0, 255]));
        let mut app = game.watch();
        let knight = app.spawn(AtlasSprite::new("knight"));
        let counts = app.asset_counts();
        let toggle = |app: &mut bevy::app::App, times: usize| {
            for time in 0..times {
                if time % 2 == 0 { app.mods().disable("winter") } else { app.mods().enable("winter") }.unwrap();
                // Some builds are cut short by the next.
                if time % 5 == 0 {
                    app.step(time % 7);
                } else {
                    app.settle();
                    assert_eq!(app.drawn(knight), if time % 2 == 0 { RED } else { BLUE });
                }
                app.insert_resource(Heard::default());
            }
            app.until(|app| app.asset_counts() == counts);
        };
        toggle(&mut app, 20);
        // What is freed on other threads takes a moment.
        let mut before = usize::MAX;
        for _ in 0..100 {
            app.until(|_| true);
            std::thread::sleep(std::time::Duration::from_millis(2));
            before = before.min(bytes_in_use());
        }
        toggle(&mut app, 200);
        println!("the heap went from {before} to {} bytes", bytes_in_use());
        app.until(|_| bytes_in_use() <= before + SLACK);
    };
    alone(body, |_| {});
}

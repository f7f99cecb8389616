//! What the log says of names that are missing.

use bevy::log::tracing_subscriber;
use bevy_modatlas::prelude::*;

use super::harness::*;

#[test]
fn each_name_that_a_switch_takes_away_is_warned_of_and_no_frame_looks_for_a_suggestion() {
    let body = || {
        tracing_subscriber::fmt().with_thread_names(true).with_writer(std::io::stderr).init();
        let game = GameFolder::new();
        for number in 0..100 {
            game.write(&format!("assets/images/units/{number}.png"), png(RED));
            game.write(&format!("mods/more/images/units/{number}b.png"), png(BLUE));
        }
        let mut app = game.load();
        (0..100).for_each(|number| _ = app.spawn(AtlasSprite::new(format!("units/{number}b"))));
        app.mods().disable("more").unwrap();
        app.settle();
    };
    alone(body, |log| {
        assert_eq!(log.matches("there is no sprite").count(), 100, "{log}");
        let suggestions: Vec<_> = log.lines().filter(|line| line.contains("did you mean")).collect();
        assert_eq!(suggestions.len(), 32, "{log}");
        assert!(suggestions.iter().all(|line| line.contains(" modatlas ")), "on the plugin's own thread: {log}");
    });
}

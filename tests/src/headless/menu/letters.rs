//! A mod's text is readable, with the system's fonts and without. Only on Linux can a test say which those are.

use bevy::prelude::*;
use bevy::text::{ComputedTextBlock, DEFAULT_FONT_DATA};
use bevy_modatlas::{ModMenuStyle, ReadableText};

use super::screen::*;
use super::{says, texts};
use crate::headless::harness::*;

/// Bevy's font, with only ASCII and `letters`. Each of those is drawn as `glyph`.
fn font_with(letters: &str, glyph: u32) -> Vec<u8> {
    let mut codes: Vec<_> = (' '..='~').chain(letters.chars()).map(u32::from).collect();
    codes.sort();
    codes.dedup();
    let count = codes.len() as u32;
    // One subtable, of format 12, for Windows and all of Unicode.
    let header = [1, 3 << 16 | 10, 12, 12 << 16, 16 + 12 * count, 0, count];
    let groups = codes.into_iter().flat_map(|code| [code, code, glyph]);
    let table: Vec<_> = header.into_iter().chain(groups).flat_map(u32::to_be_bytes).collect();
    let mut font = DEFAULT_FONT_DATA.to_vec();
    let record = font.windows(4).position(|tag| tag == b"cmap").unwrap();
    let place = [font.len(), table.len()].map(|number| (number as u32).to_be_bytes());
    font[record + 8..][..8].copy_from_slice(place.as_flattened());
    [font, table].concat()
}

const INKED: u32 = 5;
const BLANK: u32 = 1;

fn three_names() -> GameFolder {
    let game = GameFolder::new();
    for (id, name) in [("a", "Зима"), ("b", "桜の季節"), ("c", "Forêt 2×2")] {
        game.write(&format!("mods/{id}/mod.ron"), format!("(name: {name:?})"));
    }
    game
}

fn with_installed_fonts(fonts: &[Vec<u8>], body: impl FnOnce()) {
    let system = GameFolder::new();
    system.write("fonts.conf", format!("<fontconfig><dir>{}</dir></fontconfig>", system.path("fonts").display()));
    for (number, font) in fonts.iter().enumerate() {
        system.write(&format!("fonts/{number}.ttf"), font);
    }
    alone_with(&[("FONTCONFIG_FILE", system.path("fonts.conf"))], body, |_| {});
}

/// Glyph 0 is a font's empty box.
#[track_caller]
fn assert_no_boxes(app: &App) {
    for (entity, text) in texts(app).into_iter().filter(|(_, text)| !text.trim().is_empty()) {
        let mut glyphs = Vec::new();
        for line in app.component::<ComputedTextBlock>(entity).buffer().lines() {
            for run in line.runs() {
                run.clusters().for_each(|cluster| glyphs.extend(cluster.glyphs().map(|glyph| glyph.id)));
            }
        }
        assert!(!glyphs.is_empty() && !glyphs.contains(&0), "{text}: {glyphs:?}");
    }
}

#[test]
fn with_no_font_for_them_letters_are_spelled_in_ascii() {
    with_installed_fonts(&[], || {
        let game = three_names();
        let mut app = on_screen(&game, (1000, 700));
        for name in ["Zima", "Ying noJi Jie", "Foret 2x2"] {
            assert!(says(&app, name), "{:?}", texts(&app));
        }
        assert_no_boxes(&app);
        let label = app.spawn((Text2d::default(), ReadableText::new("1 → Fore\u{302}t, Жук").cut_at(14)));
        app.update();
        assert_eq!(app.component::<Text2d>(label).0, "1 -> Foret, Zh");
    });
}

#[test]
fn the_systems_fonts_draw_what_they_can_even_after_the_game_has_dropped_a_font() {
    let fonts = [font_with("Зима", INKED), font_with("桜の季節", INKED), font_with("ê", BLANK), b"no font".to_vec()];
    with_installed_fonts(&fonts, || {
        let game = three_names();
        let mut app = on_screen(&game, (1000, 700));
        app.until(|app| says(app, "Зима") && says(app, "桜の季節"));
        assert!(says(&app, "Foret 2x2"), "{:?}", texts(&app));
        assert_no_boxes(&app);

        let dropped: Handle<Font> = app.world_mut().add_asset(Font::from_bytes(DEFAULT_FONT_DATA.to_vec()));
        app.update();
        drop(dropped);
        for _ in 0..4 {
            app.update();
            assert!(says(&app, "Зима"));
            assert_no_boxes(&app);
        }
    });
}

#[test]
fn the_games_font_draws_what_it_has_once_it_has_loaded() {
    with_installed_fonts(&[font_with("Зима×", INKED)], || {
        const GAMES_GLYPH: u32 = INKED + 1;
        let game = three_names();
        let mut app = on_screen(&game, (1000, 700));
        let font = app.resource::<Assets<Font>>().reserve_handle();
        app.world_mut().resource_mut::<ModMenuStyle>().font = font.clone().into();
        app.step(2);
        let loaded = Font::from_bytes(font_with("Зимаê", GAMES_GLYPH));
        app.world_mut().resource_mut::<Assets<Font>>().insert(&font, loaded).unwrap();
        app.until(|app| says(app, "Forêt 2×2") && says(app, "Ying"));
        assert_no_boxes(&app);
        let layout = app.component::<ComputedTextBlock>(text(&app, "Зима")).buffer();
        let run = layout.lines().next().unwrap().runs().next().unwrap();
        assert!(run.clusters().all(|cluster| cluster.glyphs().all(|glyph| glyph.id == GAMES_GLYPH)));
    });
}

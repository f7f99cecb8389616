//! Fonts and bakes follow the assets that mods replace.

use bevy::prelude::*;
use bevy::text::DEFAULT_FONT_DATA;
use bevy_modatlas::prelude::*;

use super::art::{BLUE, Folder, RED, assert_same, count, plain};
use super::rig::{Rig, Setup};

/// Bevy's font at half its size.
fn small_font() -> Vec<u8> {
    let mut font = DEFAULT_FONT_DATA.to_vec();
    let record = font.windows(4).position(|tag| tag == b"head").unwrap();
    let table = u32::from_be_bytes(font[record + 8..][..4].try_into().unwrap()) as usize;
    let units_per_em: &mut [u8; 2] = font[table + 18..].first_chunk_mut().unwrap();
    *units_per_em = (2 * u16::from_be_bytes(*units_per_em)).to_be_bytes();
    font
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn old_and_new_text_is_drawn_in_a_font_that_a_mod_replaces() {
    let folder = Folder::new();
    std::fs::write(folder.root().join("assets/title.ttf"), DEFAULT_FONT_DATA).unwrap();
    let mut rig = Rig::loaded(&folder);
    let draw = |rig: &mut Rig, font: &Handle<Font>| {
        rig.draw(|parent| _ = parent.spawn((Text2d::new("Iron"), TextFont { font: font.clone().into(), ..default() })))
    };
    let (small, title) =
        (rig.world().add_asset(Font::from_bytes(small_font())), rig.world().load_asset("mods://title.ttf"));
    rig.until("the font is loaded", |rig| rig.world().resource::<Assets<Font>>().contains(&title));
    let expected = draw(&mut rig, &small);
    assert!(draw(&mut rig, &title) != expected);

    std::fs::create_dir(folder.root().join("mods/small")).unwrap();
    std::fs::write(folder.root().join("mods/small/title.ttf"), small_font()).unwrap();
    rig.world().resource_mut::<Mods>().rebuild();
    rig.until("the font is replaced", |rig| {
        rig.world().resource::<Assets<Font>>().get(&title).unwrap().data.data() != DEFAULT_FONT_DATA
    });
    assert_same("the old text", &rig.shot(), &expected);
    assert_same("new text", &draw(&mut rig, &title), &expected);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn a_bake_draws_the_assets_of_the_mods_that_it_is_built_for() {
    let folder = Folder::new();
    folder.image("crest", &plain(16, 16, RED)).mod_image("winter", "crest", &plain(16, 16, BLUE));
    let mut rig = Rig::new(&folder, Setup::default());
    let crest: Handle<Image> = rig.world().load_asset("mods://images/crest.png");
    rig.app.add_systems(Reserve, move |mut reservations: ResMut<Reservations>| {
        let sprite = Sprite::from_image(crest.clone());
        reservations.bake("baked", Bake::new(Vec2::splat(16.0), move |parent| _ = parent.spawn(sprite.clone())));
    });
    rig.finish_build();
    rig.world().spawn(AtlasSprite::new("baked"));
    for (mods, color) in [(&[][..], RED), (&["winter"], BLUE)] {
        rig.world().resource_mut::<Mods>().choose(mods.iter().copied());
        rig.finish_build();
        assert_eq!(count(&rig.shot(), color), 16 * 16);
    }
}

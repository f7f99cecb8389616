//! The pictures that lie beside a sprite's colour, on twins of its page.

use modatlas::{BuildOptions, Cache, Compression, Definition, Group, Output, Quality, Request, TexelKind};

use crate::support::*;

const FLAT: [u8; 4] = [128, 128, 255, 255];
const RIGHT: [u8; 4] = [228, 120, 200, 255];
const UP: [u8; 4] = [120, 228, 200, 255];
const LIT: &str =
    r#""units/{name}": (maps: {"normal": (from: "normals/{name}", kind: Normal), "glow": (from: "glow/{name}")}),"#;

/// What the twin holds at each frame's rect. Hidden colours are cleared.
#[track_caller]
fn map(built: &Built, sprite: &str, name: &str) -> Vec<RgbaImage> {
    let of_frame = |frame: &modatlas::Frame| {
        let twin = built.0.pages[frame.page as usize].map(name).expect("it has the map");
        let (image, [left, top, width, height]) = (twin.image(0, 0), frame.rect);
        let shown = |texel: [u8; 4]| if twin.kind == TexelKind::Color && texel[3] == 0 { CLEAR } else { texel };
        painted(width, height, |x, y| shown(image.get(left + x, top + y)))
    };
    built.sprite(sprite).frames.iter().map(of_frame).collect()
}

fn names_of_maps<'a>(built: &'a Built, sprite: &str) -> Vec<&'a str> {
    built.0.pages[built.sprite(sprite).frames[0].page as usize].maps.iter().map(|(name, _)| &**name).collect()
}

fn build_with(game: &modatlas::Game, options: &BuildOptions) -> Built {
    Built(modatlas::build(game, options, |_, _| {}).unwrap()).clean()
}

fn knight() -> Layer {
    let art = base().image("units/knight", &row(&[RED, BLUE])).image("normals/knight", &row(&[RIGHT, UP]));
    art.image("glow/knight", &row(&[WHITE, CLEAR]))
}

#[test]
fn maps_lie_at_the_trimmed_frames_own_rect_and_only_their_sprites_have_twins() {
    let normals = art(9, 9);
    let layer =
        base().image("units/a", &pasted(solid(9, 9, CLEAR), &solid(2, 3, RED), 4, 2)).image("normals/a", &normals);
    let built = clean([layer.image("units/b", &solid(4, 4, RED)).define(LIT)]);
    assert_eq!(map(&built, "units/a", "normal"), [part(&normals, 3, 1, 4, 5)]);
    assert_eq!((names_of_maps(&built, "units/a"), names_of_maps(&built, "units/b")), (vec!["normal"], vec![]));
    let page = &built.0.pages[built.sprite("units/a").frames[0].page as usize];
    assert_eq!((page.map("normal").unwrap().kind, page.bytes()), (TexelKind::Normal, 2 * 4 * 5 * 4));
    assert_eq!(built.messages(ProblemCode::TemplateSkipped).len(), 1, "no unit has a glow");
}

#[test]
fn equal_colours_with_other_maps_share_no_cell() {
    let other = knight().image("units/twin", &row(&[RED, BLUE])).image("glow/twin", &row(&[WHITE, CLEAR]));
    let built = clean([other.image("normals/twin", &row(&[UP, UP])).define(LIT)]);
    assert_eq!(
        [map(&built, "units/knight", "normal"), map(&built, "units/twin", "normal")],
        [[row(&[RIGHT, UP])], [row(&[UP, UP])]]
    );
}

#[test]
fn trimming_keeps_a_glow_around_the_art_but_not_its_black_ground() {
    let glow = pasted(solid(9, 1, BLACK), &row(&[GREEN]), 6, 0);
    let layer = base().image("units/a", &pasted(solid(9, 1, CLEAR), &row(&[RED]), 4, 0)).image("glow/a", &glow);
    assert_eq!(map(&clean([layer.define(LIT)]), "units/a", "glow"), [part(&glow, 3, 0, 5, 1)]);
}

#[test]
fn flips_and_turns_turn_the_normals_and_edits_of_colour_reach_only_the_glow() {
    let built = clean([knight().define(&format!(
        r##"{LIT}
        "x": (from: "units/knight", edits: [FlipX]),
        "y": (from: "units/knight", edits: [FlipY]),
        "turned": (from: "units/knight", edits: [Turn(1)]),
        "tinted": (from: "units/knight", edits: [Tint("#00ff00"), Hue(120), Opacity(0.5)]),
        "rimmed": (from: "units/knight", edits: [Outline(color: "#000000")]),"##
    ))]);
    assert_eq!(map(&built, "x", "normal"), [row(&[[135, 228, 200, 255], [27, 120, 200, 255]])]);
    assert_eq!(map(&built, "x", "glow"), [row(&[CLEAR, WHITE])]);
    assert_eq!(map(&built, "y", "normal"), [row(&[[228, 135, 200, 255], [120, 27, 200, 255]])]);
    // Clockwise, right becomes down and up becomes right.
    let turned = painted(1, 2, |_, y| [[120, 27, 200, 255], [228, 135, 200, 255]][y as usize]);
    assert_eq!(map(&built, "turned", "normal"), [turned]);
    assert_eq!(map(&built, "tinted", "normal"), [row(&[RIGHT, UP])]);
    assert_eq!(map(&built, "tinted", "glow"), [row(&[[0, 0, 255, 128], CLEAR])]);
    assert_eq!(map(&built, "rimmed", "normal"), [pasted(solid(4, 3, FLAT), &row(&[RIGHT, UP]), 1, 1)]);
}

#[test]
fn a_templates_maps_outlast_a_cut_and_follow_its_choice_edits_and_mirrored_facings() {
    for normals in ["", r#""normals/knight": (strip: Horizontal),"#] {
        let of = |own: &str| {
            clean([knight().define(LIT), layer("m").define(&format!(r#"{normals} "units/knight": {own}"#))])
        };
        let built = of("(strip: Horizontal, frames: [1], edits: [FlipY])");
        assert_eq!(map(&built, "units/knight", "normal"), [row(&[[120, 27, 200, 255]])]);
        let built = of("(strip: Horizontal, facings: (order: [East], mirror: true))");
        let [east, west] = [[RIGHT, UP], [[27, 120, 200, 255], [135, 228, 200, 255]]];
        assert_eq!(
            map(&built, "units/knight", "normal"),
            Vec::from_iter([east, west].concat().iter().map(|it| row(&[*it])))
        );
    }
}

#[test]
fn a_sprite_made_from_another_has_that_ones_maps_unless_some_were_drawn_for_it() {
    let low = || knight().image("units/archer", &row(&[RED; 2])).image("normals/archer", &row(&[UP; 2])).define(LIT);
    let copy = || layer("m").define(r#""units/knight": (from: "units/archer")"#);
    assert_eq!(map(&clean([low(), copy()]), "units/knight", "normal"), [row(&[UP; 2])]);
    let built = clean([low(), copy().image("normals/knight", &row(&[RIGHT; 2]))]);
    assert_eq!(map(&built, "units/knight", "normal"), [row(&[RIGHT; 2])]);
}

#[test]
fn a_mods_other_art_does_without_the_maps_that_were_drawn_for_the_games() {
    let low = || base().image("units/a", &solid(8, 2, RED)).image("normals/a", &solid(8, 2, UP)).define(LIT);
    for (own, expected) in [
        (layer("m").image("units/a", &solid(6, 6, BLUE)), &[][..]),
        (layer("m").image("other", &solid(8, 2, BLUE)).define(r#""units/a": (from: "other")"#), &[]),
        (layer("m").image("units/a", &solid(12, 2, BLUE)), &["normal"]),
        (layer("m").define(r#""units/a": (from: "base:units/a", edits: [Grayscale])"#), &["normal"]),
    ] {
        assert_eq!(names_of_maps(&clean([low(), own]), "units/a"), expected);
    }
}

#[test]
fn a_clip_takes_its_sheets_maps_or_with_art_of_its_own_the_image_beside_those() {
    let clips = r#""units/knight": (strip: Horizontal, clips: {"hit": (frames: [1]), "run": (strip: Horizontal), "die": ()}),
        "left/{name}": (from: "units/{name}", edits: [FlipY])"#;
    let own = knight().image("units/knight/run", &row(&[GREEN; 2])).image("normals/knight/run", &row(&[UP, RIGHT]));
    let built = clean([own.image("units/knight/die", &row(&[GREEN])).define(&format!("{LIT} {clips}"))]);
    assert_eq!(map(&built, "units/knight/hit", "normal"), [row(&[UP])]);
    assert_eq!(map(&built, "units/knight/run", "normal"), [row(&[UP]), row(&[RIGHT])]);
    assert_eq!(map(&built, "left/knight/run", "normal")[0], row(&[[120, 27, 200, 255]]));
    assert_eq!(names_of_maps(&built, "units/knight/die"), [""; 0]);
}

#[test]
fn where_a_frame_or_an_overlay_lacks_a_map_it_is_flat_or_black() {
    let built =
        clean([knight().image("shield", &row(&[GREEN])).image("veil", &row(&[[0, 0, 0, 128]])).define(&format!(
            r#"{LIT}
        "mixed": (sequence: ["shield", "units/knight"]),
        "covered": (layers: [(from: "units/knight"), (from: "shield", at: (0, 0)), (from: "veil", at: (1, 0))]),
        "shone": (layers: [(from: "units/knight"), (from: "shield", at: (0, 0), blend: Add)]),"#
        ))]);
    assert_eq!(map(&built, "mixed", "normal"), [row(&[FLAT]), row(&[RIGHT, UP])]);
    assert_eq!(map(&built, "mixed", "glow")[0], row(&[CLEAR]));
    assert_eq!(map(&built, "covered", "normal"), [row(&[FLAT, [124, 178, 228, 255]])]);
    assert_eq!(map(&built, "covered", "glow")[0][(0, 0)].0, BLACK);
    assert_eq!(map(&built, "shone", "normal"), [row(&[RIGHT, UP])]);
}

#[test]
fn normals_and_data_are_averaged_as_numbers_by_each_way_of_reducing_them() {
    let stripes = painted(256, 256, |x, _| if x % 2 == 0 { [0, 128, 200, 255] } else { [254, 128, 100, 55] });
    let layer = || base().image("a", &solid(256, 256, RED)).image("stripes", &stripes);
    let defined = |more: &str| {
        let maps = r#"maps: {"n": (from: "stripes", kind: Normal), "d": (from: "stripes", kind: Data)}"#;
        game([layer().define(&format!(r#""stripes": (pack: false), "a": ({maps}, {more})"#))])
    };
    let (mut half, mut tight, mut levels) = (BuildOptions::default(), BuildOptions::default(), defined(""));
    (half.quality, tight.texture_budget) = (Quality::Half, Some(3 * 4 * 140 * 140));
    levels.configure(|settings| settings.groups.push(Group::new("all", ["**"]).with_mip_levels(2)));
    let resized = build_with(&defined("edits: [Resize(size: (128, 128))]"), &BuildOptions::default());
    let with_levels = build_with(&levels, &BuildOptions::default());
    for name in ["n", "d"] {
        for built in [&resized, &build_with(&defined(""), &half), &build_with(&defined(""), &tight)] {
            assert_eq!(map(built, "a", name), [solid(128, 128, [127, 128, 150, 155])]);
        }
        let frame = with_levels.sprite("a").frames[0];
        let level = with_levels.0.pages[frame.page as usize].map(name).unwrap().image(0, 1);
        assert_eq!(level.get(frame.rect[0] / 2 + 9, frame.rect[1] / 2 + 9), [127, 128, 150, 155]);
    }
}

#[test]
fn data_keeps_what_lies_under_alpha_0_and_normals_keep_only_normals() {
    let source = row(&[[9, 8, 7, 0], [128, 128, 255, 0], [255, 255, 255, 0]]);
    let maps = r#""a": (maps: {"n": (from: "source", kind: Normal), "d": (from: "source", kind: Data)})"#;
    let built = clean([base().image("a", &row(&[RED; 3])).image("source", &source).define(maps)]);
    assert_eq!(map(&built, "a", "d"), [source]);
    assert_eq!(map(&built, "a", "n"), [row(&[FLAT, [128, 128, 255, 0], FLAT])]);
}

#[test]
fn an_hd_pack_stretches_the_maps_and_a_mod_can_replace_one_and_keep_its_kind() {
    let low = || base().image("units/a", &solid(2, 2, RED)).image("normals/a", &solid(2, 2, RIGHT)).define(LIT);
    let built = clean([low(), layer("hd").image("units/a", &solid(8, 8, BLUE))]);
    assert_eq!(map(&built, "units/a", "normal"), [solid(8, 8, RIGHT)]);
    let other = layer("m").image("mine", &solid(2, 2, UP)).define(r#""units/a": (maps: {"normal": (from: "mine")})"#);
    let built = clean([low(), other]);
    assert_eq!(map(&built, "units/a", "normal"), [solid(2, 2, UP)]);
    assert!(built.0.pages.iter().flat_map(|page| &page.maps).all(|(_, twin)| twin.kind == TexelKind::Normal));
}

#[test]
fn compression_leaves_normals_exact_and_an_image_of_its_own_has_twins_too() {
    let normals = art(13, 9);
    let layer = base().image("units/a", &solid(13, 9, RED)).image("normals/a", &normals);
    let mut game = game([layer.image("glow/a", &solid(13, 9, WHITE)).define(LIT)]);
    let mut options = BuildOptions::default();
    (options.compress, options.compression) = (true, Some(Compression::Bc7));
    let built = build_with(&game, &options);
    let page = &built.0.pages[built.sprite("units/a").frames[0].page as usize];
    assert_eq!(["glow", "normal"].map(|name| page.map(name).unwrap().compression), [page.compression, None]);
    assert_eq!(
        [map(&built, "units/a", "normal"), map(&built, "units/a", "glow")],
        [[normals.clone()], [solid(13, 9, WHITE)]]
    );
    game.configure(|settings| settings.groups.push(Group::new("own", ["units/*"]).with_output(Output::Image)));
    assert_eq!(map(&build_with(&game, &options), "units/a", "normal"), [normals]);
}

#[test]
fn the_cache_gives_the_same_twins_and_sees_a_changed_map() {
    let (folder, mut options) = (tempfile::tempdir().unwrap(), BuildOptions::default());
    options.cache = Some(Cache::new(folder.path()));
    for (normal, is_known) in [(RIGHT, false), (RIGHT, true), (UP, false), (UP, true)] {
        let layer = base().image("units/a", &row(&[RED])).image("normals/a", &row(&[normal]));
        let mut built = build_with(&game([layer.define(LIT)]), &options);
        built.0.cache_write.take().into_iter().for_each(|entry| entry.write().unwrap());
        assert_eq!((map(&built, "units/a", "normal"), built.0.from_cache), (vec![row(&[normal])], is_known));
    }
}

#[test]
fn maps_go_with_a_team_a_mutation_and_a_definition_in_rust() {
    let team = r#""units/knight": (team: (mask: "glow/knight"))"#;
    let built = build_game(&game([knight().define(&format!("{LIT} {team}"))]), |reservations| {
        reservations.add("painted", Request::new("units/knight").mutate(|frame, _| frame.pixels_mut()[0] = GREEN));
        reservations
            .define("own", Definition::from_sprite("glow/knight").with_map("n", "normals/knight", TexelKind::Normal));
    });
    assert_eq!(
        (built.image("painted"), map(&built, "painted", "normal")),
        (row(&[GREEN, BLUE]), vec![row(&[RIGHT, UP])])
    );
    assert_eq!(built.0.frame_image(&built.sprite("painted").team.as_ref().unwrap().frames[0]).get(0, 0), WHITE);
    assert_eq!(map(&built, "own", "n"), [row(&[RIGHT, UP])]);
}

#[test]
fn a_wrong_map_is_named_and_costs_no_other_sprite_or_property() {
    let low = || base().image("units/a", &row(&[RED])).define(&LIT.replace("(maps", "(anchor: (0, 0.5), maps"));
    let built = build([low(), layer("m").file("images/normals/a.png", "broken")]);
    assert_eq!(built.fault(ProblemCode::ImageUnreadable).mod_id.as_deref(), Some("m"));
    assert_eq!((built.image("units/a"), built.sprite("units/a").anchor), (row(&[RED]), [0.0, 0.5]));
    let many: String = (0..9).map(|number| format!(r#""m{number}": (from: "units/a"),"#)).collect();
    let clash = r#""b": (from: "units/a", maps: {"x": (from: "units/a")}),
        "c": (from: "units/a", maps: {"x": (from: "units/a", kind: Data)}), "d": (sequence: ["b", "c"])"#;
    for (definitions, code, words) in [
        (r#""units/a": (maps: {"glow": (from: "nowhere")})"#, ProblemCode::UnknownSource, "`nowhere`"),
        (r#""units/a": (maps: {"../x": (from: "units/a")})"#, ProblemCode::DefinitionInvalid, "`../x`"),
        (&format!(r#""units/a": (maps: {{{many}}})"#), ProblemCode::DefinitionInvalid, "limit of 8"),
        (clash, ProblemCode::DefinitionInvalid, "the map `x`"),
    ] {
        let built = build([low(), layer("m").define(definitions)]);
        assert!(built.fault(code).message.contains(words), "{:?}", built.faults());
        assert_eq!(built.image("units/a"), row(&[RED]));
    }
}

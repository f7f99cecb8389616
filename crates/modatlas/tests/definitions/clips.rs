//! A sprite's clips, and what mods do to them.

use modatlas::{Definition, Edit, Facings, Grid, Play, Request};

use crate::support::*;

const TANK: &str = r#""tank": (grid: (frame: (4, 4)), facings: 2, clips: {
    "idle": (start: 0),
    "Move": (start: 2, length: 2, fps: 10),
    "fire": (start: 6, length: 3, fps: 20, play: Once, events: {1: "shot"}),
    "die": (from: "wreck", length: 2, fps: 5),
}),"#;
const CLIPS: [&str; 4] = ["die", "fire", "idle", "move"];

fn tank(more: &str) -> Layer {
    base().image("tank", &numbered(0..12, 4)).image("wreck", &numbered(50..54, 4)).define(&format!("{TANK}\n{more}"))
}

/// The tags `walk` and `hat` of a sheet of four frames.
fn aseprite(more: &str) -> Layer {
    let frames = [0, 4, 8, 12].map(|x| format!(r#"{{"frame": {{"x": {x}, "y": 0, "w": 4, "h": 4}}, "duration": 70}}"#));
    let tags = r#"[{"name": "walk", "from": 1, "to": 2}, {"name": "hat", "from": 3, "to": 3}]"#;
    let sheet =
        format!(r#"{{"frames": [{}], "meta": {{"image": "hero.png", "frameTags": {tags}}}}}"#, frames.join(","));
    base().image("hero", &numbered(0..4, 4)).file("images/hero.json", sheet).define(more)
}

fn clips<'a>(built: &'a Built, name: &str) -> Vec<&'a str> {
    built.sprite(name).clips.iter().map(|clip| &**clip).collect()
}

#[track_caller]
fn assert_all_clips_have_alpha(built: &Built, sprite: &str, alpha: u8) {
    assert_eq!(clips(built, sprite), CLIPS);
    for clip in CLIPS {
        assert!(
            built.frames(&format!("{sprite}/{clip}")).iter().all(|frame| frame[(0, 0)][3] == alpha),
            "{sprite}/{clip}"
        );
    }
}

#[test]
fn each_clip_is_a_sprite_whose_frames_run_facing_after_facing() {
    let built = clean([tank("")]);
    assert_eq!(
        (clips(&built, "tank"), built.sprite("tank").facings, built.frames("tank").len()),
        (CLIPS.into(), 1, 12)
    );
    assert_eq!(built.numbers("tank/idle"), [0, 1]);
    assert_eq!((built.numbers("tank/move"), built.durations("tank/move")), (vec![2, 3, 4, 5], vec![100.0; 4]));
    assert_eq!(built.numbers("tank/die"), [50, 51, 52, 53]);
    let fire = built.sprite("tank/fire");
    assert_eq!((fire.facings, fire.play, &fire.events[..]), (2, Play::Once, &[(1, "shot".into())][..]));
    assert_eq!((built.durations("tank/idle"), fire.frames[0].rect), (vec![], built.sprite("tank").frames[6].rect));
}

#[test]
fn the_sprites_timing_is_the_default_and_is_for_one_facing() {
    let sheet = r#""a": (strip: Horizontal, facings: 2, duration_ms: 600, clips: {
        "x": (length: 3), "y": (length: 2, durations_ms: [10, 20]), "z": (start: 1, fps: 4, play: Once)})"#;
    let built = clean([base().image("a", &numbered(0..6, 4)).define(sheet)]);
    assert_eq!(
        ["a/x", "a/y", "a/z"].map(|name| built.durations(name)),
        [&[200.0; 6][..], &[10.0, 20.0, 10.0, 20.0], &[250.0; 2]]
    );
}

#[test]
fn a_mod_adds_replaces_or_retimes_one_clip_and_the_others_stay() {
    let clips = r#""tank": (clips: {"jump": (start: 4, length: 4), "fire": (from: "new", fps: 1), "move": (fps: 40)})"#;
    let built = clean([tank(""), layer("m").image("new", &numbered(70..72, 4)).define(clips)]);
    assert_eq!(built.numbers("tank/jump"), Vec::from_iter(4..12));
    assert_eq!((built.numbers("tank/move"), built.durations("tank/move")), (vec![2, 3, 4, 5], vec![25.0; 4]));
    assert_eq!((built.numbers("tank/fire"), built.numbers("tank/idle")), (vec![70, 71], vec![0, 1]));
    // The game still hears of the shot.
    assert_eq!(built.sprite("tank/fire").events, [(0, "shot".into())]);
}

#[test]
fn an_image_of_a_clips_name_replaces_it_or_is_its_art() {
    let images = layer("m").image("tank/move", &numbered(70..76, 4)).image("tank/jump", &numbered(80..84, 4));
    let outline = layer("o").define(r##""tank": (edits: [Outline(color: "#000000")])"##);
    let built = clean([tank(""), outline, images.define(r#""tank": (clips: {"jump": (length: 2)})"#)]);
    for (clip, first, count) in [("tank/move", 70, 6), ("tank/jump", 80, 4)] {
        let reds: Vec<_> = built.frames(clip).iter().map(|frame| frame[(1, 1)][0]).collect();
        assert_eq!(
            (reds, built.size(clip), built.sprite(clip).facings),
            (Vec::from_iter(first..first + count), [6.0; 2], 2)
        );
    }
    assert_eq!(built.durations("tank/move"), [100.0; 6]);
}

#[test]
fn an_edit_reaches_every_clip_once_however_it_is_said() {
    let art = || layer("art").image("tank/move", &numbered(70..74, 4));
    for key in ["tank", "{name}", "ta{name}"] {
        let night = || layer("night").define(&format!("{key:?}: (edits: [Opacity(0.5)], anchor: (0.25, 0))"));
        for stack in [vec![tank(""), night()], vec![tank(""), night(), art()], vec![tank(""), art(), night()]] {
            let built = clean(stack);
            assert_all_clips_have_alpha(&built, "tank", 128);
            assert!(CLIPS.iter().all(|clip| built.sprite(&format!("tank/{clip}")).anchor == [0.25, 0.0]), "{key}");
        }
    }
}

#[test]
fn an_hd_sheet_a_size_and_a_layer_reach_every_clip() {
    let badge = layer("m")
        .image("star", &solid(1, 1, GREEN))
        .define(r#""tank": (layers: [(), (from: "star", at: (3, 3))], size: (8, 8))"#);
    let built = clean([tank(""), layer("hd").image("tank", &numbered(100..112, 16)), badge]);
    assert_eq!((built.numbers("tank/move"), built.frames("tank/move")[0].width()), (vec![102, 103, 104, 105], 16));
    for name in CLIPS.map(|clip| format!("tank/{clip}")) {
        assert_eq!((built.size(&name), built.sprite(&name).facings), ([8.0; 2], 2), "{name}");
        assert!(built.frames(&name).iter().all(|frame| frame.pixels().next_back().unwrap().0 == GREEN), "{name}");
    }
}

#[test]
fn what_is_made_from_a_sprite_has_its_clips() {
    let made = r#""elite": (from: "tank", edits: [Opacity(0.5)]), "pale/{name}": (from: "t{name}", edits: [Opacity(0.5)]),
        "both": (layers: [(from: "elite")]), "icon": (from: "tank", frames: [3]), "ui/{name}": (from: "{name}/idle", frames: [1])"#;
    let built = clean([tank(made)]);
    ["elite", "pale/ank", "both"].into_iter().for_each(|name| assert_all_clips_have_alpha(&built, name, 128));
    assert_eq!((built.numbers("both/fire"), built.sprite("both/fire").facings), (Vec::from_iter(6..12), 2));
    assert_eq!(
        (clips(&built, "icon"), built.numbers("ui/tank"), built.sprite("ui/tank").facings),
        (vec![], vec![1], 1)
    );

    let night = layer("night").define(r#""{name}": (edits: [Opacity(0.5)]), "tank": (clips: {"move": (fps: 1)})"#);
    let built = clean([tank(made), night]);
    assert_all_clips_have_alpha(&built, "elite", 64);
    assert_eq!(built.durations("elite/move"), [1000.0; 4]);
    let built = clean([tank(made), layer("m").image("elite", &numbered(100..112, 4))]);
    assert_eq!(built.numbers("elite/move"), [102, 103, 104, 105]);
}

#[test]
fn a_mask_for_the_sheet_follows_a_derived_clip() {
    let mask = painted(48, 4, |x, _| if x / 4 == 3 { CLEAR } else { WHITE });
    let made = r#""mask": (strip: Horizontal), "holed": (from: "tank", edits: [Mask("mask")])"#;
    let alphas: Vec<_> =
        clean([tank(made).image("mask", &mask)]).frames("holed/move").iter().map(|frame| frame[(0, 0)][3]).collect();
    assert_eq!(alphas, [255, 0, 255, 255]);
}

#[test]
fn a_template_gives_clips_to_each_sprite_and_none_to_a_clip() {
    let all = r#""u/{name}": (strip: Horizontal, facings: 2, clips: {"go": (start: 2), "die": (from: "dead/{name}", facings: 1)}),
        "u/b": (facings: 1), "u/{name}/go": (anchor: (0.5, 0.5))"#;
    let images = base().image("u/a", &numbered(0..4, 4)).image("dead/a", &numbered(9..10, 4));
    let built = clean([images.define(all), layer("m").image("u/b", &numbered(4..7, 4))]);
    assert_eq!(built.names(), ["dead/a", "u/a", "u/a/die", "u/a/go", "u/b", "u/b/go"]);
    assert_eq!(
        (built.numbers("u/a/go"), built.numbers("u/b/go"), built.sprite("u/b/go").anchor),
        (vec![2, 3], vec![6], [0.5; 2])
    );
    assert_eq!(
        built.messages(ProblemCode::TemplateSkipped),
        ["the template `u/{name}` skips `u/b/die` for want of `dead/b`"]
    );
}

#[test]
fn a_sprite_may_be_nothing_but_clips() {
    let only = r#""orc": (grid: (frame: (4, 4)), facings: 2, anchor: (0, -0.5), clips: {"idle": (from: "stand"), "run": (length: 2)})"#;
    let built = clean([base().image("stand", &numbered(0..2, 4)).image("orc/run", &numbered(5..9, 4)).define(only)]);
    assert_eq!(["orc", "orc/idle", "orc/run"].map(|name| built.numbers(name)), [&[0, 1][..], &[0, 1], &[5, 6, 7, 8]]);
    assert_eq!(built.sprite("orc/run").anchor, [0.0, -0.5]);
}

#[test]
fn aseprites_tags_are_clips() {
    let night = r#""hero": (edits: [FlipX], anchor: (0, -0.5), clips: {"walk": (events: {1: "step"})})"#;
    let built = clean([aseprite(r#""twin": (from: "hero")"#), layer("m").define(night)]);
    assert_eq!((clips(&built, "hero"), clips(&built, "twin")), (vec!["hat", "walk"], vec!["hat", "walk"]));
    for name in ["hero/walk", "twin/walk"] {
        assert_eq!((built.numbers(name), built.durations(name)), (vec![-101, -102], vec![70.0; 2]));
        assert_eq!((built.sprite(name).anchor, built.sprite(name).events.len()), ([0.0, -0.5], 1));
    }
}

#[test]
fn what_was_written_for_tags_before_they_were_clips_gives_the_same_frames() {
    for (old, walk) in [
        (r#""{name}": (edits: [FlipX])"#, [-101, -102]),
        (r#""hero": (edits: [FlipX]), "hero/walk": (edits: [FlipX])"#, [-101, -102]),
        (r#""hero": (frames: [0], edits: [FlipX], pack: false)"#, [1, 2]),
        (r#""a": (from: "hero/walk"), "hero": (from: "hero/walk", edits: [FlipX])"#, [1, 2]),
    ] {
        assert_eq!(clean([aseprite(old)]).numbers("hero/walk"), walk, "{old}");
    }
    let built = clean([aseprite(
        r#""left/{name}": (from: "{name}", edits: [FlipX]), "hero": (layers: [(), (from: "hero/hat")])"#,
    )]);
    assert_eq!((built.numbers("left/hero/walk"), built.numbers("hero/hat")), (vec![-103; 2], vec![3]));
}

#[test]
fn a_wrong_clip_costs_itself_and_a_wrong_sprite_is_told_once() {
    let built =
        build([tank(""), layer("m").define(r#""tank": (clips: {"move": (start: 9, length: 2), "hop": (start: 1)})"#)]);
    let fault = built.fault(ProblemCode::FrameOutOfRange);
    assert_eq!((fault.mod_id.as_deref(), fault.sprite.as_deref()), (Some("m"), Some("tank/move")));
    assert_eq!(fault.message, "a length of 2 for each of 2 facings runs from frame 9 to 12, but the last is 11");
    assert_eq!((built.numbers("tank/move"), built.numbers("tank/hop")), (vec![2, 3, 4, 5], vec![1, 2]));

    let built = build([base().image("tank", &art(7, 7)).image("wreck", &art(4, 4)).define(TANK)]);
    built.fault(ProblemCode::GridMismatch);
    assert_eq!(built.names(), ["tank", "wreck"]);
}

#[test]
fn a_sheet_that_is_too_short_gives_way_for_the_clips_that_it_lacks() {
    let built = build([tank(""), layer("m").image("tank", &numbered(100..106, 4))]);
    assert_eq!(built.fault(ProblemCode::FrameOutOfRange).file.as_deref(), Some("images/tank.png"));
    assert_eq!((built.numbers("tank/idle"), built.numbers("tank/fire")), (vec![100, 101], Vec::from_iter(6..12)));
}

#[test]
fn a_mods_own_cut_keeps_the_clips_and_their_facings() {
    let built = clean([
        tank(""),
        layer("m").image("tank", &numbered(100..112, 8)).define(r#""tank": (grid: (frame: (8, 8)))"#),
    ]);
    assert_eq!((built.numbers("tank/move"), built.sprite("tank/move").facings), (vec![102, 103, 104, 105], 2));
}

#[test]
fn clips_share_their_sprites_group_and_selection_and_stay_out_of_patterns() {
    let settings = r#"(groups: [(name: "units", sprites: ["tank"], filter: Nearest)])"#;
    let game = game([tank(r#""all": (pattern: "tank**")"#).file("atlas.ron", settings)]);
    assert_eq!(build_game(&game, |_| {}).clean().frames("all").len(), 12);
    let built = build_game(&game, |reservations| _ = reservations.select(["tank"])).clean();
    assert_eq!((built.names().len(), built.0.pages.len()), (5, 1));
}

#[test]
fn the_games_code_declares_clips_and_its_requests_reach_them() {
    let fade = |frame: &mut modatlas::Pixmap, _| frame.pixels_mut().iter_mut().for_each(|[.., alpha]| *alpha /= 2);
    let built = build_game(&game([tank("")]), |reservations| {
        reservations
            .add("tank", Request::new("tank").edit(Edit::Opacity(0.5)))
            .add("ghost", Request::new("tank").mutate(fade));
        let jeep = Definition::from_sprite("wreck").with_grid(Grid::new([4.0; 2])).with_facings(Facings::new(2));
        reservations.define("jeep", jeep.with_clip("go", Definition::clip(1, 1)));
    });
    assert_all_clips_have_alpha(&built, "tank", 128);
    assert_all_clips_have_alpha(&built, "ghost", 127);
    assert_eq!(built.clean().numbers("jeep/go"), [51, 52]);
}

#[test]
fn a_wrong_value_in_a_clip_names_it_and_costs_nothing_else() {
    for wrong in ["length: 0", "play: once", "start: -1", "start: 1.5", r#"frames: ["a"]"#, r#"clips: {"x": ()}"#] {
        let built = build([
            tank(""),
            layer("m")
                .define(&format!("\"tank\": (clips: {{\n\"move\": ({wrong}),\n\"hop\": (start: 1)}}, edits: [FlipX])")),
        ]);
        let fault = built.fault(ProblemCode::DefinitionInvalid);
        assert!(fault.message.starts_with("in the clip `move`: ") && fault.line == Some(2), "{fault}");
        assert_eq!((built.numbers("tank/move").len(), built.numbers("tank/hop")), (4, vec![-101, -102]));
    }
    let built = build([tank(""), layer("m").define(r#""tank": (clips: {"mvoe": (fps: 20)})"#)]);
    assert_eq!(built.fault(ProblemCode::ValueDoubtful).hint, "did you mean `tank/move`?");
}

#[test]
fn a_slip_for_a_clip_of_a_required_mod_is_warned_of() {
    let unit =
        || layer("a").image("u", &numbered(0..2, 4)).define(r#""u": (strip: Horizontal, clips: {"move": (start: 1)})"#);
    let slip = || layer("m").define(r#""u": (clips: {"mvoe": (fps: 20)})"#);
    clean([base(), unit(), slip()]);
    let built = build([base(), unit(), slip().file("mod.ron", r#"(requires: ["a"])"#)]);
    assert_eq!(built.fault(ProblemCode::ValueDoubtful).hint, "did you mean `u/move`?");
}

#[test]
fn a_clip_whose_frames_do_not_fit_its_facings_is_skipped_for_the_one_below() {
    for wrong in ["frames: [0, 1, 2]", "frames: [1], fps: 3"] {
        let built = build([tank(""), layer("m").define(&format!(r#""tank": (clips: {{"move": ({wrong})}})"#))]);
        assert_eq!(built.fault(ProblemCode::GridMismatch).mod_id.as_deref(), Some("m"));
        assert_eq!((built.numbers("tank/move"), built.sprite("tank/move").facings), (vec![2, 3, 4, 5], 2));
    }
}

#[test]
fn a_recolour_that_loads_before_its_unit_is_noted() {
    let unit =
        layer("unit").image("u", &numbered(0..2, 4)).define(r#""u": (strip: Horizontal, clips: {"move": (start: 1)})"#);
    let built = build([base(), layer("red").define(r#""u": (edits: [Hue(120)])"#), unit]);
    assert_eq!(
        built.messages(ProblemCode::OverrideConflict),
        ["`red` also sets the `edits` of `u`, but `unit` loads later and wins"]
    );
}

#[test]
fn a_changed_clip_keeps_the_timing_and_the_end_that_the_game_waits_for() {
    let built = clean([tank(""), layer("m").define(r#""tank": (clips: {"fire": (start: 0, length: 4), "move": (length: 1), "new": (start: 0, length: 2, events: {1: "e"})})"#)]);
    assert_eq!((built.durations("tank/fire"), built.sprite("tank/fire").play), (vec![50.0; 8], Play::Once));
    assert_eq!((built.numbers("tank/move"), built.durations("tank/new")), (vec![2, 4], vec![100.0; 4]));
}

#[test]
fn a_clips_image_may_be_hd_or_longer_and_gives_way_if_the_facings_do_not_fit() {
    let with = |more: Layer| build([tank(""), more]);
    let hd = with(layer("m").image("tank/fire", &enlarged(&art(12, 8), 2))).clean();
    let beside_sheet =
        with(layer("m").image("tank", &numbered(0..12, 8)).image("tank/fire", &numbered(0..8, 8))).clean();
    let longer = with(layer("m").image("tank/fire", &art(48, 8))).clean();
    let read = [&hd, &beside_sheet, &longer]
        .map(|built| (built.frames("tank/fire").len(), built.frames("tank/fire")[0].width(), built.size("tank/fire")));
    assert_eq!(read, [(6, 8, [4.0; 2]), (8, 8, [4.0; 2]), (24, 4, [4.0; 2])]);
    assert_eq!(longer.size_notes(), ["it is read as 24 frames of 4×4, where the clip had 6"]);

    let odd = with(layer("m").image("tank/fire", &numbered(0..3, 4)));
    assert_eq!(
        (odd.fault(ProblemCode::GridMismatch).mod_id.as_deref(), odd.numbers("tank/fire")),
        (Some("m"), Vec::from_iter(6..12))
    );
}

#[test]
fn what_is_only_for_the_sheet_leaves_a_clips_own_art_alone() {
    let recut = layer("m").image("tank", &art(96, 4)).define(r#""tank": (grid: (frame: (8, 4)))"#);
    assert_eq!(clean([tank(""), recut]).numbers("tank/die"), [50, 51, 52, 53]);
    let hats = layer("m")
        .image("hat", &solid(12, 1, GREEN))
        .define(r#""hat": (strip: Horizontal), "tank": (layers: [(), (from: "hat")])"#);
    let built = clean([tank(""), hats]);
    assert_eq!((built.frames("tank/die").len(), built.messages(ProblemCode::ClipUnchanged).len()), (4, 1));
}

#[test]
fn a_templates_ramp_and_a_mods_pack_reach_every_clip() {
    let built = clean([
        tank(r##""ta{name}": (team: (ramp: ["#ff00ff"]))"##),
        layer("m").image("tank/move", &numbered(0..4, 4)),
    ]);
    assert!(CLIPS.iter().all(|clip| built.sprite(&format!("tank/{clip}")).team.is_some()));
    assert_eq!(clean([tank(""), layer("m").define(r#""tank": (pack: false)"#)]).names(), ["wreck"]);
}

#[test]
fn an_optional_clip_is_there_only_with_its_image() {
    for die in ["(optional: true)", r#"(from: "u/{name}/die", optional: true)"#] {
        let all = format!(r#""u/{{name}}": (clips: {{"die": {die}}})"#);
        let built =
            clean([base().image("u/a", &art(2, 2)).image("u/a/die", &art(3, 3)).image("u/b", &art(2, 2)).define(&all)]);
        assert_eq!((built.names(), built.image("u/a/die")), (vec!["u/a", "u/a/die", "u/b"], art(3, 3)), "{die}");
    }
}

#[test]
fn a_mod_whose_clips_multiply_is_refused() {
    let clips: String = (0..2000).map(|number| format!(r#""c{number}": (start: 0),"#)).collect();
    let copies: String = (0..2000).map(|number| format!(r#""d{number}": (from: "tank"),"#)).collect();
    let built = build([tank(""), layer("m").define(&format!(r#""tank": (clips: {{{clips}}}), {copies}"#))]);
    assert_eq!(
        (built.fault(ProblemCode::LimitExceeded).mod_id.as_deref(), built.sprite("tank").clips.len()),
        (Some("m"), 4)
    );
}

#[test]
fn a_clip_builds_on_the_one_that_its_sprite_has_inherited() {
    let low = aseprite(r#""chief": (from: "hero", edits: [FlipX])"#);
    let built = clean([low, layer("m").define(r#""{name}": (clips: {"walk": (fps: 5)})"#)]);
    assert_eq!((built.numbers("hero/walk"), built.numbers("chief/walk")), (vec![1, 2], vec![-101, -102]));
    assert_eq!(built.durations("chief/walk"), [200.0; 2]);
}

#[test]
fn a_wrong_clip_removes_no_inherited_one() {
    let low = aseprite(r#""chief": (layers: [(from: "hero"), (from: "badge")])"#).image("badge", &solid(4, 4, CLEAR));
    let built = build([low, layer("m").define(r#""{name}": (clips: {"walk": (edits: [Crop(size: (20, 20))])})"#)]);
    assert_eq!(built.numbers("chief/walk"), [1, 2]);
    assert!(built.faults().iter().all(|fault| fault.mod_id.as_deref() == Some("m")), "{:#?}", built.faults());
}

#[test]
fn an_overlay_that_chooses_a_frame_shows_it_in_the_clips_too() {
    let flag = r#""flag": (grid: (frame: (4, 4)), facings: (order: [South, North]), clips: {"up": ()}),
        "bearer": (layers: [(from: "hero"), (from: "flag/up", frames: [0])])"#;
    let built = clean([aseprite(flag).image("flag", &numbered(60..62, 4))]);
    assert_eq!((built.numbers("bearer"), built.numbers("bearer/walk")), (vec![61; 4], vec![61; 2]));
}

//! The part of a sprite that takes a team's colour when it is drawn.

use image::RgbaImage;
use modatlas::{Group, Rgba, TeamArea};

use crate::support::*;

#[track_caller]
fn area<'a>(built: &'a Built, name: &str) -> &'a TeamArea {
    built.sprite(name).team.as_deref().expect("it has a team area")
}

#[track_caller]
fn masks(built: &Built, name: &str) -> Vec<RgbaImage> {
    let visible = |pixel: [u8; 4]| if pixel[3] == 0 { CLEAR } else { pixel };
    let images = area(built, name).frames.iter().map(|frame| built.0.frame_image(frame));
    images.map(|image| painted(image.width(), image.height(), |x, y| visible(image.get(x, y)))).collect()
}

/// Two frames of 2×1, of which the outer pixels are the team's.
fn knight() -> Layer {
    base().image("units/knight", &row(&[RED; 4])).image("masks/knight", &row(&[WHITE, BLACK, CLEAR, WHITE]))
}

const CUT: &str = r#""units/knight": (grid: (frame: (2, 1)), team: (mask: "masks/knight")),"#;

#[test]
fn a_mask_of_the_whole_sheet_is_cut_like_it_and_so_is_one_with_frames_of_its_own() {
    for mask in ["", r#""masks/knight": (grid: (frame: (2, 1)))"#] {
        let built = clean([knight().define(&format!("{CUT} {mask}"))]);
        assert_eq!(masks(&built, "units/knight"), [row(&[WHITE, CLEAR]), row(&[CLEAR, WHITE])]);
    }
}

#[test]
fn a_mask_goes_where_its_frame_goes() {
    let built = clean([knight().image("shield", &row(&[BLUE])).define(&format!(
        r##"{CUT}
        "left": (from: "units/knight", frames: [1], edits: [FlipX, Grayscale]),
        "rimmed": (from: "units/knight", frames: [0], edits: [Outline(color: "#000000")]),
        "mixed": (sequence: ["shield", "left"]),
        "covered": (layers: [(from: "units/knight"), (from: "shield", at: (0, 0))]),"##
    ))]);
    assert_eq!(masks(&built, "left"), [row(&[WHITE, CLEAR])]);
    assert_eq!(masks(&built, "rimmed"), [pasted(solid(4, 3, CLEAR), &row(&[WHITE]), 1, 1)]);
    assert_eq!(masks(&built, "mixed"), [row(&[CLEAR]), row(&[WHITE, CLEAR])]);
    assert_eq!(masks(&built, "covered"), [row(&[CLEAR, CLEAR]), row(&[CLEAR, WHITE])]);
}

#[test]
fn an_hd_pack_keeps_the_mask_in_its_place() {
    let mut game = game([knight().define(CUT), layer("hd").image("units/knight", &solid(8, 2, BLUE))]);
    game.configure(|settings| settings.groups.push(Group::new("all", ["**"]).with_filter(modatlas::Filter::Nearest)));
    let expected = [row(&[WHITE, CLEAR]), row(&[CLEAR, WHITE])].map(|mask| enlarged(&mask, 2));
    assert_eq!(masks(&build_game(&game, |_| {}).clean(), "units/knight"), expected);
}

#[test]
fn a_template_gives_a_mods_unit_its_team_though_the_mod_cuts_it() {
    let orc = layer("m").image("units/orc", &row(&[RED, RED])).image("masks/orc", &row(&[CLEAR, WHITE]));
    let orc = orc.define(r#""units/orc": (strip: Horizontal)"#);
    let built = clean([base().define(r#""units/{name}": (team: (mask: "masks/{name}"))"#), orc.clone()]);
    assert_eq!(masks(&built, "units/orc"), [row(&[CLEAR]), row(&[WHITE])]);
    let built = clean([base().define(r##""units/{name}": (team: (ramp: ["#ff0000"]))"##), orc]);
    assert_eq!(area(&built, "units/orc").ramp, [Rgba(RED)]);
}

#[test]
fn a_ramp_takes_no_pixels_and_follows_a_tint() {
    let low = || base().image("a", &row(&[RED, BLUE])).define(r##""a": (team: (ramp: ["#ff0000"]))"##);
    let built = clean([low(), layer("night").define(r##""{name}": (edits: [Tint("#808080")])"##)]);
    let TeamArea { ramp, brightest, frames, .. } = area(&built, "a");
    assert_eq!((&ramp[..], *brightest, frames.len()), (&[Rgba(built.image("a").get_pixel(0, 0).0)][..], 0.2126, 0));
}

#[test]
fn with_mip_levels_a_ramp_keeps_its_texels_apart() {
    let mut game = game([base().image("a", &row(&[RED, BLUE])).define(r##""a": (team: (ramp: ["#ff0000"]))"##)]);
    game.configure(|settings| settings.groups.push(Group::new("all", ["**"]).with_mip_levels(2)));
    assert_eq!(masks(&build_game(&game, |_| {}).clean(), "a"), [row(&[RED, CLEAR])]);
}

#[test]
fn a_team_needs_one_of_a_mask_and_a_ramp_of_bounded_length() {
    let long = format!("(ramp: [{}])", r##""#010203","##.repeat(257));
    for (team, words) in [("()", "one of"), (r##"(mask: "a", ramp: ["#000000"])"##, "one of"), (&*long, "limit of 256")]
    {
        let built = build([base().image("a", &row(&[RED])).define(&format!(r#""a": (team: {team})"#))]);
        assert!(built.fault(ProblemCode::DefinitionInvalid).message.contains(words));
        assert_eq!(built.sprite("a").team, None);
    }
}

#[test]
fn a_sheet_with_more_or_fewer_frames_keeps_the_mask_on_those_that_remain() {
    let frames = [row(&[WHITE, CLEAR]), row(&[CLEAR, WHITE]), row(&[CLEAR])];
    for count in [1, 3] {
        let built = clean([knight().define(CUT), layer("m").image("units/knight", &solid(2 * count, 1, BLUE))]);
        let shown = masks(&built, "units/knight");
        assert_eq!(shown[..shown.len().min(2)], frames[..shown.len().min(2)]);
        assert!(shown.len() == count as usize && shown.iter().skip(2).flat_map(|it| it.iter()).all(|&it| it == 0));
    }
}

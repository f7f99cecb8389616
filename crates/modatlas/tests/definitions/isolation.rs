//! A careless mod, `m`, costs only itself, and is the one that is blamed.

use crate::support::*;

#[track_caller]
fn blames_only_m(layers: impl IntoIterator<Item = Layer>, file: &str) -> Built {
    let built = build(layers);
    let faults = built.faults();
    let is_on_m =
        |fault: &&modatlas::Problem| (fault.mod_id.as_deref(), fault.file.as_deref()) == (Some("m"), Some(file));
    assert!(!faults.is_empty() && faults.iter().all(is_on_m), "{faults:#?}");
    built
}

fn with_sheet() -> Layer {
    base().image("page", &solid(8, 4, RED)).file("images/page.atlas", "page.png\nsize: 8, 4\na\nbounds: 0, 0, 4, 4\n")
}

#[test]
fn an_image_with_too_few_frames_gives_way_only_where_one_is_missed() {
    let low = base()
        .image("hero", &row(&[RED, GREEN, BLUE]))
        .define(r#""hero": (grid: (frame: (1, 1))), "rest": (from: "hero", frames: [2])"#);
    let built = blames_only_m([low, layer("m").image("hero", &row(&[WHITE, WHITE]))], "images/hero.png");
    assert_eq!((built.frames("hero"), built.image("rest")), (vec![row(&[WHITE]); 2], row(&[BLUE])));
}

#[test]
fn a_broken_newcomer_in_a_pattern_is_passed_over() {
    let low = base().image("fx/1", &row(&[RED])).image("fx/2", &row(&[BLUE])).define(r#""fire": (pattern: "fx/*")"#);
    let built = blames_only_m([low, layer("m").file("images/fx/3.png", "")], "images/fx/3.png");
    assert_eq!(built.frames("fire"), [row(&[RED]), row(&[BLUE])]);
}

#[test]
fn a_cycle_is_not_put_on_a_mod_that_only_redraws_one_of_its_frames() {
    let low = ["c", "fx/1"].into_iter().fold(base(), |low, name| low.image(name, &row(&[RED])));
    let closer = layer("m").define(r#""c": (pattern: "fx/*")"#);
    let bystander = layer("art").image("fx/1", &row(&[BLUE]));
    let built = blames_only_m([low.define(r#""fx/2": (sequence: ["c", "c"])"#), closer, bystander], "sprites/all.ron");
    assert_eq!((built.image("fx/1"), built.frames("fx/2")), (row(&[BLUE]), vec![row(&[RED]); 2]));
}

#[test]
fn a_cycle_is_put_on_the_mod_that_closes_it() {
    let low = base().image("right", &row(&[RED, RED])).define(r#""left": (from: "right", edits: [FlipX])"#);
    let closer = layer("m").define(r#""right": (from: "left", edits: [FlipX])"#);
    let built = blames_only_m([low, closer, layer("art").image("other", &art(2, 2))], "sprites/all.ron");
    assert_eq!([built.image("left"), built.image("right")], [row(&[RED, RED]), row(&[RED, RED])]);
}

#[test]
fn a_broken_or_empty_sheet_repaints_nothing() {
    for text in ["page.png\nsize: 8, 4\nb\nbounds: 0, x, 4, 4\n", ""] {
        let careless = layer("m").image("page", &solid(8, 4, BLUE)).file("images/page.atlas", text);
        assert_eq!(blames_only_m([with_sheet(), careless], "images/page.atlas").image("a"), solid(4, 4, RED));
    }
}

#[test]
fn a_repaint_with_other_proportions_is_refused() {
    let built = blames_only_m([with_sheet(), layer("m").image("page", &solid(8, 8, BLUE))], "images/page.png");
    assert_eq!(built.image("a"), solid(4, 4, RED));
}

#[test]
fn a_template_edits_a_sprite_once_though_it_matches_its_source_too() {
    let low = base().image("u/a", &row(&[WHITE])).define(r#""u/left": (from: "u/a", edits: [FlipX])"#);
    let built = clean([low, layer("night").define(r##""u/{name}": (edits: [Tint("#808080")])"##)]);
    assert_eq!(
        [built.image("u/a"), built.image("u/left")],
        [row(&[[128, 128, 128, 255]]), row(&[[128, 128, 128, 255]])]
    );
}

#[test]
fn a_sheet_keeps_its_page_when_a_stranger_brings_an_image_of_the_name_that_it_states() {
    let sheet = layer("q").file("images/page.atlas", "other.png\nsize: 8, 4\nb\nbounds: 4, 0, 4, 4\n");
    let built = build([with_sheet(), layer("m").image("other", &solid(4, 4, BLUE)), sheet]);
    assert_eq!((built.faults().len(), built.image("b")), (0, solid(4, 4, RED)));
}

#[test]
fn a_sheet_that_borrows_a_page_gets_no_repaint_of_it_blamed_twice() {
    let borrower = layer("q").file("images/more.atlas", "page.png\nsize: 8, 4\nb\nbounds: 4, 0, 4, 4\n");
    let built =
        blames_only_m([with_sheet(), borrower, layer("m").image("page", &solid(3, 9, BLUE))], "images/page.png");
    assert_eq!((built.faults().len(), built.image("b")), (1, solid(4, 4, RED)));
}

#[test]
fn a_cycle_through_a_pattern_is_put_on_its_closer_though_a_lower_definition_is_superseded() {
    let low = base().image("fx/1", &row(&[RED])).image("z", &row(&[BLUE])).define(r#""new": (from: "z")"#);
    let closer = layer("m").image("new", &row(&[WHITE])).define(r#""fx/1": (from: "new")"#);
    let built = blames_only_m([low, closer, layer("p").define(r#""new": (pattern: "fx/*")"#)], "sprites/all.ron");
    assert_eq!(built.image("new"), row(&[RED]));
}

#[test]
fn a_sheet_that_takes_a_lower_sprite_as_its_page_hides_nothing() {
    let sheet = layer("m").file("images/cut.atlas", "hero.png\nsize: 8, 4\nhalf\nbounds: 0, 0, 4, 4\n");
    let built = clean([base().image("hero", &solid(8, 4, RED)), sheet]);
    assert_eq!((built.image("hero"), built.image("half")), (solid(8, 4, RED), solid(4, 4, RED)));
}

#[test]
fn a_jpeg_that_is_cut_off_replaces_nothing() {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::DynamicImage::from(art(64, 64)).into_rgb8().write_to(&mut bytes, image::ImageFormat::Jpeg).unwrap();
    let cut_off = layer("m").file("images/hero.jpg", &bytes.get_ref()[..bytes.get_ref().len() * 3 / 4]);
    let built = blames_only_m([base().image("hero", &row(&[RED])), cut_off], "images/hero.jpg");
    assert_eq!(built.image("hero"), row(&[RED]));
}

#[test]
fn a_repaint_takes_no_name_off_the_pages_by_a_cycle() {
    let low = with_sheet().image("z", &row(&[BLUE])).define(r#""page": (from: "z")"#);
    let built = blames_only_m([low, layer("m").define(r#""z": (from: "page")"#)], "sprites/all.ron");
    assert_eq!([built.image("page"), built.image("z")], [row(&[BLUE]), row(&[BLUE])]);
}

#[test]
fn a_cycle_through_a_mask_costs_a_cut_sprite_no_team_color() {
    let low = base().image("u/a", &solid(8, 4, RED)).image("masks/a", &solid(8, 4, WHITE)).define(
        r#""u/{name}": (team: (mask: "masks/{name}")), "u/a": (grid: (frame: (4, 4))), "dead": (from: "u/a", frames: [1])"#,
    );
    for careless in [r#""masks/a": (from: "u/a", edits: [Grayscale])"#, r#""u/a": (team: (mask: "dead"))"#] {
        let built = blames_only_m([low.clone(), layer("m").define(careless)], "sprites/all.ron");
        assert!(built.sprite("u/a").team.is_some() && built.sprite("dead").team.is_some(), "{careless}");
    }
}

#[test]
fn a_renamed_copy_of_a_sheet_keeps_its_own_page() {
    let copy = layer("m").image("orc", &solid(8, 4, BLUE));
    let copy = copy.file("images/orc.atlas", "page.png\nsize: 8, 4\ngrunt\nbounds: 0, 0, 4, 4\n");
    assert_eq!(clean([with_sheet(), copy]).image("grunt"), solid(4, 4, BLUE));
}

#[test]
fn a_sheet_keeps_a_strangers_page_when_a_newcomer_has_a_namesake_that_it_does_not_fit() {
    let lender = layer("p").image("page", &solid(8, 4, RED));
    let sheet = layer("q").file("images/page.atlas", "page.png\nsize: 8, 4\nb\nbounds: 4, 0, 4, 4\n");
    let built = clean([base(), layer("m").image("page", &solid(7, 7, BLUE)), lender, sheet]);
    assert_eq!(built.image("b"), solid(4, 4, RED));
}

#[test]
fn a_bad_number_sends_no_sheet_to_a_larger_namesake_of_its_page() {
    let larger = layer("p").image("page", &solid(16, 16, BLUE));
    let regions = "b\nbounds: 4, 0, 4, 4\nc\nbounds: 9, 0, 4, 4\n";
    let lenders = [(base(), "size: 16, 8"), (layer("o"), "size: 8, 4")];
    for (lender, size) in lenders.map(|(lender, size)| (lender.image("page", &solid(8, 4, RED)), size)) {
        let sheet = layer("m").file("images/more.atlas", format!("page.png\n{size}\n{regions}"));
        let below = (lender.id != "base").then(base).into_iter().chain([lender, larger.clone(), sheet]);
        assert_eq!(blames_only_m(below, "images/more.atlas").image("b"), solid(4, 4, RED), "{size}");
    }
}

#[test]
fn each_of_several_culprits_is_blamed_and_the_other_mods_keep_their_edits() {
    let low = base().image("hero", &numbered(0..3, 4)).define(r#""hero": (grid: (frame: (4, 4)))"#);
    let wrong = |id| layer(id).image("hero", &art(7, 7));
    let turner = layer("turner").define(r#""hero": (edits: [Turn(2), FlipY])"#);
    let built = build([low, wrong("p"), turner, wrong("q")]);
    let blamed: Vec<_> = built.faults().iter().map(|fault| fault.mod_id.as_deref().unwrap()).collect();
    assert_eq!((blamed, built.frames("hero").len()), (vec!["p", "q"], 3));
    assert_eq!(built.frames("hero")[1], imageops::flip_horizontal(&numbered(1..2, 4)));
}

#[test]
fn a_definition_that_fails_sizes_no_later_image() {
    let wrong = layer("m").define(r#""hero": (strip: Horizontal, nine_slice: (left: 9))"#);
    let built = blames_only_m(
        [base().image("hero", &art(16, 8)), wrong, layer("p").image("hero", &art(4, 4))],
        "sprites/all.ron",
    );
    assert_eq!(built.size("hero"), [4.0; 2]);
}

//! Building only what has changed since a full build.

use modatlas::internal::Patch;
use modatlas::{Atlas, Cache, ProblemCode, Request, Reservations};

use crate::support::*;

/// `flipped` is made from `a`; `b` stands alone.
fn game() -> Fixture {
    let fixture = Fixture::new();
    fixture.dot("assets/images/a.png", RED).dot("assets/images/b.png", GREEN);
    fixture.write("assets/sprites/all.ron", r#"{"flipped": (from: "a", edits: [FlipX])}"#);
    fixture
}

fn ask_for_patch(fixture: &mut Fixture, full: &Atlas, changed: &[&str]) {
    fixture.options.patch =
        Some(Patch::new(full.basis.clone(), changed.iter().map(|path| fixture.path(path)).collect()));
}

fn patch(fixture: &mut Fixture, full: &Atlas, changed: &[&str]) -> Atlas {
    ask_for_patch(fixture, full, changed);
    fixture.build()
}

/// The names that are in the patch, unchanged and held.
fn sorted_out(atlas: &Atlas) -> [String; 3] {
    let left_out = atlas.patch.as_ref().unwrap();
    [names(atlas).join(" "), left_out.unchanged.join(" "), left_out.held.join(" ")]
}

#[test]
fn a_patch_holds_only_what_a_changed_file_shapes_and_reads_no_other_image() {
    let mut fixture = game();
    let full = fixture.build_clean();
    assert_eq!(sorted_out(&patch(&mut fixture, &full, &[])), ["", "a b flipped", ""]);
    fixture.dot("assets/images/a.png", BLUE).write("assets/images/b.png", "never read");
    let atlas = patch(&mut fixture, &full, &["assets/images/a.png"]);
    assert_eq!(sorted_out(&atlas), ["a flipped", "b", ""]);
    assert_eq!((color(&atlas, "flipped"), atlas.problems), (BLUE, vec![]));
}

#[test]
fn a_changed_definition_rebuilds_only_its_sprite() {
    let mut fixture = game();
    let full = fixture.build();
    fixture.write("assets/sprites/all.ron", r#"{"flipped": (from: "b", edits: [FlipX])}"#);
    let atlas = patch(&mut fixture, &full, &["assets/sprites/all.ron"]);
    assert_eq!((sorted_out(&atlas), color(&atlas, "flipped")), (["flipped", "a b", ""].map(String::from), GREEN));
}

#[test]
fn a_patch_follows_new_and_deleted_files_and_mods() {
    let mut fixture = game();
    let full = fixture.build();
    fixture.dot("mods/m/images/a.png", BLUE).dot("mods/m/images/c.png", BLUE).remove("assets/images/b.png");
    assert_eq!(sorted_out(&patch(&mut fixture, &full, &["mods/m", "assets/images/b.png"])), ["a c flipped", "", ""]);
}

#[test]
fn a_changed_folder_or_zip_stands_for_all_that_is_in_it() {
    let mut fixture = game();
    fixture.write("mods/m.zip", zip(&[("images/z.png", dot(RED))])).dot("assets/images/sub/c.png", RED);
    let full = fixture.dot("assets/images/sub2/d.png", RED).build();
    fixture.write("mods/m.zip", zip(&[("images/z.png", dot(BLUE))])).dot("assets/images/sub/c.png", BLUE);
    let atlas = patch(&mut fixture, &full, &["mods/m.zip", "assets/images/sub"]);
    assert_eq!((names(&atlas), color(&atlas, "z"), color(&atlas, "sub/c")), (vec!["sub/c", "z"], BLUE, BLUE));
}

#[test]
fn sprites_whose_file_is_half_saved_are_held_until_it_is_whole() {
    for bytes in [vec![], half_written(32, 32)] {
        let mut fixture = game();
        let full = fixture.dot("mods/m/images/a.png", BLUE).build();
        fixture.write("mods/m/images/a.png", bytes);
        let atlas = patch(&mut fixture, &full, &["mods/m/images/a.png"]);
        assert_eq!(sorted_out(&atlas), ["", "b", "a flipped"]);
        assert_eq!(blamed(only_problem(&atlas, ProblemCode::ImageUnreadable)), ("m", "images/a.png"));

        fixture.dot("mods/m/images/a.png", GREEN);
        assert_eq!(sorted_out(&patch(&mut fixture, &full, &["mods/m/images/a.png"])), ["a flipped", "b", ""]);
    }
}

#[test]
fn a_patch_keeps_the_problems_of_what_it_skips() {
    let mut fixture = game();
    fixture.options.max_texture_size = Some(32);
    fixture.write("assets/images/broken.png", half_written(32, 32)).image("assets/images/big.png", &noise(1, 40, 4));
    let full = fixture.build();
    let atlas = patch(&mut fixture, &full, &["assets/images/b.png"]);
    assert_eq!((names(&atlas), full.problems.len()), (vec!["b"], 2));
    assert_eq!(atlas.problems, full.problems);
}

#[test]
fn an_array_is_rebuilt_whole() {
    let mut fixture = game();
    let full = fixture.write("assets/atlas.ron", r#"(groups: [(name: "t", sprites: ["?"], output: Array)])"#).build();
    fixture.dot("assets/images/b.png", BLUE);
    assert_eq!(sorted_out(&patch(&mut fixture, &full, &["assets/images/b.png"])), ["a b", "flipped", ""]);
}

#[test]
fn an_array_with_a_half_saved_tile_is_held_whole() {
    let mut fixture = game();
    let full = fixture.write("assets/atlas.ron", r#"(groups: [(name: "t", sprites: ["?"], output: Array)])"#).build();
    fixture.write("assets/images/a.png", "").dot("assets/images/b.png", BLUE);
    let atlas = patch(&mut fixture, &full, &["assets/images/a.png", "assets/images/b.png"]);
    // Half an array would renumber the tiles, so all of it waits.
    assert_eq!(sorted_out(&atlas), ["", "", "a b flipped"]);
}

#[test]
fn a_mutation_runs_again_only_if_its_source_changed_or_it_is_redrawn() {
    let mut fixture = game();
    let paint = |color| {
        move |it: &mut Reservations| {
            it.add("painted", Request::new("b").mutate(move |frame, _| frame.pixels_mut()[0] = color));
        }
    };
    let full = fixture.build_with(paint(RED));
    ask_for_patch(&mut fixture, &full, &["assets/images/b.png"]);
    assert_eq!(names(&fixture.build_with(paint(RED))), ["b", "painted"]);
    ask_for_patch(&mut fixture, &full, &[]);
    assert!(fixture.build_with(paint(RED)).sprites.is_empty());
    fixture.options.patch.as_mut().unwrap().redrawn.push("painted".into());
    assert_eq!(color(&fixture.build_with(paint(BLUE)), "painted"), BLUE);
}

#[test]
fn supplied_pixels_are_kept_while_what_they_were_drawn_from_is_unchanged() {
    let mut fixture = game();
    let promise = |it: &mut Reservations| _ = it.promise("of_a", [4.0; 2], 1.0).promise("of_b", [4.0; 2], 1.0);
    let mut loaded = fixture.load(promise);
    ["of_a", "of_b"].iter().for_each(|name| loaded.supply(name, Ok(solid(4, 4, RED))));
    let full = loaded.resolve().unwrap();
    fixture.dot("assets/images/b.png", BLUE);
    ask_for_patch(&mut fixture, &full, &["assets/images/b.png"]);
    let mut loaded = fixture.load(promise);
    assert_eq!([loaded.keep_supplied("of_a", &["a"]), loaded.keep_supplied("of_b", &["b"])], [true, false]);
    loaded.supply("of_b", Ok(solid(4, 4, BLUE)));
    assert_eq!(sorted_out(&loaded.resolve().unwrap()), ["b of_b", "a flipped of_a", ""]);
}

#[test]
fn an_atlas_from_the_cache_can_be_patched_and_a_patch_is_not_cached() {
    let mut fixture = game();
    fixture.options.cache = Some(Cache::new(fixture.path("cache")));
    fixture.build().cache_write.unwrap().write().unwrap();
    let full = fixture.build();
    fixture.dot("assets/images/b.png", BLUE);
    // With a cache the content is known, so a file that was only touched is no change.
    let atlas = patch(&mut fixture, &full, &["assets/images/a.png", "assets/images/b.png"]);
    assert_eq!(sorted_out(&atlas), ["b", "a flipped", ""]);
    assert!(full.from_cache && !atlas.from_cache && atlas.cache_write.is_none());
}

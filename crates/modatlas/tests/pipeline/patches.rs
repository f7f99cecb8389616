//! Building only what has changed since a full build.

use modatlas::internal::{Basis, Changes, Patch, Rebuild, Rebuilt, block_on};
use modatlas::{Atlas, Cache, Catalog, ProblemCode, Request, Reservations};

use crate::support::*;

/// `flipped` is made from `a`; `b` stands alone.
fn game() -> Fixture {
    let fixture = Fixture::new();
    fixture.dot("assets/images/a.png", RED).dot("assets/images/b.png", GREEN);
    fixture.write("assets/sprites/all.ron", r#"{"flipped": (from: "a", edits: [FlipX])}"#);
    fixture
}

fn start(fixture: &Fixture, changes: Option<Changes>, reserve: impl FnOnce(&mut Reservations)) -> Rebuild {
    let mut reservations = Reservations::new();
    reserve(&mut reservations);
    block_on(Rebuild::load(&Catalog::open(&fixture.game).unwrap(), reservations, &fixture.options, changes)).unwrap()
}

fn as_full(build: Rebuild) -> (Atlas, Basis) {
    let Rebuilt::Full(atlas, basis) = block_on(build.resolve()).unwrap() else { panic!("it is a patch") };
    (*atlas, basis)
}

fn as_patch(build: Rebuild) -> Patch {
    let Rebuilt::Patch(patch) = block_on(build.resolve()).unwrap() else { panic!("it is a full build") };
    patch
}

fn full_build(fixture: &Fixture) -> (Atlas, Basis) {
    as_full(start(fixture, None, |_| {}))
}

fn changes(fixture: &Fixture, basis: &Basis, paths: &[&str]) -> Changes {
    Changes { basis: basis.clone(), paths: paths.iter().map(|path| fixture.path(path)).collect(), redrawn: Vec::new() }
}

fn patch(fixture: &Fixture, basis: &Basis, paths: &[&str]) -> Patch {
    as_patch(start(fixture, Some(changes(fixture, basis, paths)), |_| {}))
}

fn names(patch: &Patch) -> Vec<&str> {
    patch.sprites.keys().map(|name| &**name).collect()
}

fn color(patch: &Patch, name: &str) -> Color {
    let frame = patch.sprites[name].frames[0];
    level(&patch.pages[frame.page as usize], 0, 0).get(frame.rect[0], frame.rect[1])
}

/// The names that are in the patch, unchanged and held.
fn sorted_out(patch: &Patch) -> [String; 3] {
    [names(patch).join(" "), patch.unchanged.join(" "), patch.held.join(" ")]
}

#[test]
fn a_patch_holds_only_what_a_changed_file_shapes_and_reads_no_other_image() {
    let fixture = game();
    let (_, basis) = full_build(&fixture);
    assert_eq!(sorted_out(&patch(&fixture, &basis, &[])), ["", "a b flipped", ""]);
    fixture.dot("assets/images/a.png", BLUE).write("assets/images/b.png", "never read");
    let patched = patch(&fixture, &basis, &["assets/images/a.png"]);
    assert_eq!(sorted_out(&patched), ["a flipped", "b", ""]);
    assert_eq!((color(&patched, "flipped"), patched.problems), (BLUE, vec![]));
}

#[test]
fn a_changed_definition_rebuilds_only_its_sprite() {
    let fixture = game();
    let (_, basis) = full_build(&fixture);
    fixture.write("assets/sprites/all.ron", r#"{"flipped": (from: "b", edits: [FlipX])}"#);
    let patched = patch(&fixture, &basis, &["assets/sprites/all.ron"]);
    assert_eq!((sorted_out(&patched), color(&patched, "flipped")), (["flipped", "a b", ""].map(String::from), GREEN));
}

#[test]
fn a_patch_follows_new_and_deleted_files_and_mods() {
    let fixture = game();
    let (_, basis) = full_build(&fixture);
    fixture.dot("mods/m/images/a.png", BLUE).dot("mods/m/images/c.png", BLUE).remove("assets/images/b.png");
    assert_eq!(sorted_out(&patch(&fixture, &basis, &["mods/m", "assets/images/b.png"])), ["a c flipped", "", ""]);
}

#[test]
fn a_changed_folder_or_zip_stands_for_all_that_is_in_it() {
    let fixture = game();
    fixture.write("mods/m.zip", zip(&[("images/z.png", dot(RED))])).dot("assets/images/sub/c.png", RED);
    let (_, basis) = full_build(fixture.dot("assets/images/sub2/d.png", RED));
    fixture.write("mods/m.zip", zip(&[("images/z.png", dot(BLUE))])).dot("assets/images/sub/c.png", BLUE);
    let patched = patch(&fixture, &basis, &["mods/m.zip", "assets/images/sub"]);
    assert_eq!((names(&patched), color(&patched, "z"), color(&patched, "sub/c")), (vec!["sub/c", "z"], BLUE, BLUE));
}

#[test]
fn sprites_whose_file_is_half_saved_are_held_until_it_is_whole() {
    for bytes in [vec![], half_written(32, 32)] {
        let fixture = game();
        let (_, basis) = full_build(fixture.dot("mods/m/images/a.png", BLUE));
        fixture.write("mods/m/images/a.png", bytes);
        let patched = patch(&fixture, &basis, &["mods/m/images/a.png"]);
        assert_eq!(sorted_out(&patched), ["", "b", "a flipped"]);
        let problems: Vec<_> = patched.problems.iter().map(|problem| (problem.code, blamed(problem))).collect();
        assert_eq!(problems, [(ProblemCode::ImageUnreadable, ("m", "images/a.png"))]);

        fixture.dot("mods/m/images/a.png", GREEN);
        assert_eq!(sorted_out(&patch(&fixture, &basis, &["mods/m/images/a.png"])), ["a flipped", "b", ""]);
    }
}

#[test]
fn a_patch_keeps_the_problems_of_what_it_skips() {
    let mut fixture = game();
    fixture.options.max_texture_size = Some(32);
    fixture.write("assets/images/broken.png", half_written(32, 32)).image("assets/images/big.png", &noise(1, 40, 4));
    let (full, basis) = full_build(&fixture);
    let patched = patch(&fixture, &basis, &["assets/images/b.png"]);
    assert_eq!((names(&patched), full.problems.len()), (vec!["b"], 2));
    assert_eq!(patched.problems, full.problems);
}

#[test]
fn an_array_is_rebuilt_whole() {
    let fixture = game();
    let (_, basis) =
        full_build(fixture.write("assets/atlas.ron", r#"(groups: [(name: "t", sprites: ["?"], output: Array)])"#));
    fixture.dot("assets/images/b.png", BLUE);
    assert_eq!(sorted_out(&patch(&fixture, &basis, &["assets/images/b.png"])), ["a b", "flipped", ""]);
}

#[test]
fn an_array_with_a_half_saved_tile_is_held_whole() {
    let fixture = game();
    let (_, basis) =
        full_build(fixture.write("assets/atlas.ron", r#"(groups: [(name: "t", sprites: ["?"], output: Array)])"#));
    fixture.write("assets/images/a.png", "").dot("assets/images/b.png", BLUE);
    let patched = patch(&fixture, &basis, &["assets/images/a.png", "assets/images/b.png"]);
    // Half an array would renumber the tiles, so all of it waits.
    assert_eq!(sorted_out(&patched), ["", "", "a b flipped"]);
}

#[test]
fn a_mutation_runs_again_only_if_its_source_changed_or_it_is_redrawn() {
    let fixture = game();
    let paint = |color| {
        move |it: &mut Reservations| {
            it.add("painted", Request::new("b").mutate(move |frame, _| frame.pixels_mut()[0] = color));
        }
    };
    let (_, basis) = as_full(start(&fixture, None, paint(RED)));
    let painted = |changes, color| as_patch(start(&fixture, Some(changes), paint(color)));
    assert_eq!(names(&painted(changes(&fixture, &basis, &["assets/images/b.png"]), RED)), ["b", "painted"]);
    assert!(painted(changes(&fixture, &basis, &[]), RED).sprites.is_empty());
    let redrawn = Changes { redrawn: vec!["painted".into()], ..changes(&fixture, &basis, &[]) };
    assert_eq!(color(&painted(redrawn, BLUE), "painted"), BLUE);
}

#[test]
fn supplied_pixels_are_kept_while_what_they_were_drawn_from_is_unchanged() {
    let fixture = game();
    let promise = |it: &mut Reservations| _ = it.promise("of_a", [4.0; 2], 1.0).promise("of_b", [4.0; 2], 1.0);
    let mut loaded = start(&fixture, None, promise);
    ["of_a", "of_b"].iter().for_each(|name| loaded.supply(name, Ok(solid(4, 4, RED))));
    let (_, basis) = as_full(loaded);
    fixture.dot("assets/images/b.png", BLUE);
    let mut loaded = start(&fixture, Some(changes(&fixture, &basis, &["assets/images/b.png"])), promise);
    assert_eq!([loaded.keep_supplied("of_a", &["a"]), loaded.keep_supplied("of_b", &["b"])], [true, false]);
    loaded.supply("of_b", Ok(solid(4, 4, BLUE)));
    assert_eq!(sorted_out(&as_patch(loaded)), ["b of_b", "a flipped of_a", ""]);
}

#[test]
fn an_atlas_from_the_cache_can_be_patched() {
    let mut fixture = game();
    fixture.options.cache = Some(Cache::new(fixture.path("cache")));
    fixture.build().cache_write.unwrap().write().unwrap();
    let (full, basis) = full_build(&fixture);
    fixture.dot("assets/images/b.png", BLUE);
    // With a cache the content is known, so a file that was only touched is no change.
    let patched = patch(&fixture, &basis, &["assets/images/a.png", "assets/images/b.png"]);
    assert_eq!(sorted_out(&patched), ["b", "a flipped", ""]);
    assert!(full.from_cache);
}

#[test]
fn saving_an_aseprite_file_rebuilds_it_with_its_tags() {
    use crate::aseprite::{flip_book, tags};
    let (fixture, path) = (game(), "mods/m/images/imp.aseprite");
    let (_, basis) = full_build(fixture.write(path, flip_book(&[RED, GREEN], &[tags(&[("t", 1, 1, 0, 0)])])));
    let saved = flip_book(&[RED, BLUE], &[tags(&[("t", 1, 1, 0, 0), ("new", 0, 0, 0, 0)])]);
    let patched = patch(fixture.write(path, &saved), &basis, &[path]);
    assert_eq!(
        (sorted_out(&patched), color(&patched, "imp/t")),
        (["imp imp/new imp/t", "a b flipped", ""].map(String::from), BLUE)
    );
}

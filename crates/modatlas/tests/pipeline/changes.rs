//! Changing the pages in use by only what differs.

mod random;
mod running;

use modatlas::internal::{Demand, Earlier};
use modatlas::{Cache, ProblemCode, Request, Reservations};

use self::running::{Running, start};
use crate::support::*;

/// `flipped` is made from `a`; `b` stands alone.
fn game() -> Fixture {
    let fixture = Fixture::new();
    fixture.dot("assets/images/a.png", RED).dot("assets/images/b.png", GREEN);
    fixture.write("assets/sprites/all.ron", r#"{"flipped": (from: "a", edits: [FlipX])}"#);
    fixture
}

#[test]
fn a_change_holds_only_what_a_changed_file_shapes_and_reads_no_other_image() {
    let fixture = game();
    let mut running = Running::new(&fixture);
    assert_eq!(running.reload(&fixture, &[]), "");
    assert_eq!(running.uploaded, 0);
    fixture.dot("assets/images/a.png", BLUE).write("assets/images/b.png", "never read");
    assert_eq!(running.reload(&fixture, &["assets/images/a.png"]), "a flipped");
    assert_eq!((running.color("flipped"), running.color("b")), (BLUE, GREEN));
    assert_eq!((running.inventory.summary().problems, running.uploaded), (vec![], 6 * 6 * 4));
}

#[test]
fn a_changed_definition_changes_only_its_sprite_and_uploads_no_cell_that_is_there() {
    let fixture = game();
    let mut running = Running::new(&fixture);
    fixture.write("assets/sprites/all.ron", r#"{"flipped": (from: "b", edits: [FlipX])}"#);
    assert_eq!(running.reload(&fixture, &["assets/sprites/all.ron"]), "flipped");
    assert_eq!((running.color("flipped"), running.uploaded), (GREEN, 0));
}

#[test]
fn a_change_follows_new_and_deleted_files_and_mods() {
    let fixture = game();
    let mut running = Running::new(&fixture);
    fixture.dot("mods/m/images/a.png", BLUE).dot("mods/m/images/c.png", BLUE).remove("assets/images/b.png");
    assert_eq!(running.reload(&fixture, &["mods/m", "assets/images/b.png"]), "a c flipped");
    running.assert_shows(&fixture.build());
}

#[test]
fn a_changed_folder_or_zip_stands_for_all_that_is_in_it() {
    let fixture = game();
    fixture.write("mods/m.zip", zip(&[("images/z.png", dot(RED))])).dot("assets/images/sub/c.png", RED);
    let mut running = Running::new(fixture.dot("assets/images/sub2/d.png", RED));
    fixture.write("mods/m.zip", zip(&[("images/z.png", dot(BLUE))])).dot("assets/images/sub/c.png", BLUE);
    assert_eq!(running.reload(&fixture, &["mods/m.zip", "assets/images/sub"]), "sub/c z");
    assert_eq!((running.color("z"), running.color("sub/c")), (BLUE, BLUE));
}

#[test]
fn a_rebuild_finds_a_changed_file_by_itself_with_or_without_a_cache() {
    for has_cache in [false, true] {
        let mut fixture = game();
        fixture.options.cache = has_cache.then(|| Cache::new(fixture.path("cache")));
        let mut running = Running::new(&fixture);
        fixture.dot("assets/images/b.png", BLUE).dot("assets/images/a.png", RED);
        assert_eq!(running.rebuild(&fixture), "b");
        assert_eq!(running.color("b"), BLUE);
    }
}

#[test]
fn sprites_whose_file_is_half_saved_stay_until_it_is_whole() {
    for bytes in [vec![], half_written(32, 32)] {
        let fixture = game();
        let mut running = Running::new(fixture.dot("mods/m/images/a.png", BLUE));
        fixture.write("mods/m/images/a.png", bytes);
        for paths in [&["mods/m/images/a.png"][..], &[], &["mods/m/images/a.png"]] {
            assert_eq!(running.reload(&fixture, paths), "");
            let problems = running.inventory.summary().problems;
            let problems: Vec<_> = problems.iter().map(|problem| (problem.code, blamed(problem))).collect();
            assert_eq!(problems, [(ProblemCode::ImageUnreadable, ("m", "images/a.png"))]);
        }
        fixture.dot("mods/m/images/a.png", GREEN);
        assert_eq!(running.reload(&fixture, &["mods/m/images/a.png"]), "a flipped");
        running.assert_shows(&fixture.build_clean());
    }
}

#[test]
fn a_change_keeps_the_problems_of_what_it_leaves() {
    let mut fixture = game();
    fixture.options.max_texture_size = Some(32);
    fixture.write("assets/images/broken.png", half_written(32, 32)).image("assets/images/big.png", &noise(1, 40, 4));
    let mut running = Running::new(&fixture);
    fixture.dot("assets/images/b.png", BLUE);
    assert_eq!(running.reload(&fixture, &["assets/images/b.png"]), "b");
    assert_eq!(running.inventory.summary().problems.len(), 2);
    running.assert_shows(&fixture.build());
}

#[test]
fn an_array_is_replaced_whole_but_only_its_new_slices_are_uploaded() {
    let fixture = game();
    fixture.write("assets/atlas.ron", r#"(groups: [(name: "t", sprites: ["?"], output: Array)])"#);
    let mut running = Running::new(&fixture);
    fixture.write("assets/images/a.png", "").dot("assets/images/b.png", BLUE);
    assert_eq!(running.reload(&fixture, &["assets/images/a.png", "assets/images/b.png"]), "a b");
    // The half-saved tile keeps its slice, and so the others keep theirs.
    assert_eq!((running.color("a"), running.color("b"), running.frame("b").layer), (RED, BLUE, 1));
    assert_eq!(running.uploaded, 4 * 4 * 4);
}

#[test]
fn the_slices_of_tiles_that_have_gone_do_not_put_off_tidying() {
    let fixture = Fixture::new();
    fixture.write("assets/atlas.ron", r#"(groups: [(name: "tiles", sprites: ["tiles/*"], output: Array)])"#);
    fixture.image("assets/images/a.png", &noise(0, 30, 30)).image("assets/images/b.png", &noise(1, 30, 30));
    let tile = |number: u32| format!("assets/images/tiles/{number}.png");
    (0..100).for_each(|number| _ = fixture.image(&tile(number), &noise(number, 8, 8)));
    let mut running = Running::new(&fixture);
    (1..100).for_each(|number| fixture.remove(&tile(number)));
    fixture.remove("assets/images/b.png");
    running.rebuild(&fixture);
    assert_eq!(running.tidy(None), 1);
    assert!((running.bytes() - 99 * 8 * 8 * 4) * 4 <= fixture.build().page_bytes() * 5);
}

#[test]
fn a_mutation_runs_again_if_it_is_redrawn_or_a_file_has_changed() {
    let fixture = game();
    let paint = |color| {
        move |it: &mut Reservations| {
            it.add("painted", Request::new("b").mutate(move |frame, _| frame.pixels_mut()[0] = color));
        }
    };
    let mut running = Running::of(start(&fixture, None, paint(RED)));
    assert_eq!(running.change(&fixture, running.earlier(&fixture, Some(&[])), paint(BLUE)), "");
    let redrawn = Earlier { redrawn: vec!["painted".into()], ..running.earlier(&fixture, Some(&[])) };
    running.change(&fixture, redrawn, paint(BLUE));
    assert_eq!(running.color("painted"), BLUE);
    running.change(&fixture, running.earlier(&fixture, Some(&["assets/team.txt"])), paint(RED));
    assert_eq!(running.color("painted"), RED);
}

#[test]
fn supplied_pixels_can_be_kept_while_what_they_were_drawn_from_is_unchanged() {
    let fixture = game();
    let promise = |it: &mut Reservations| _ = it.promise("of_a", [4.0; 2], 1.0).promise("of_b", [4.0; 2], 1.0);
    let sources = [["a".to_owned()], ["b".to_owned()]];
    let mut first = start(&fixture, None, promise);
    ["of_a", "of_b"].iter().for_each(|name| first.supply(name, Ok(solid(4, 4, RED))));
    let before = sources.clone().map(|names| first.fingerprint(&names).unwrap());
    let mut running = Running::of(first);
    fixture.dot("assets/images/b.png", BLUE);
    let mut next = start(&fixture, Some(running.earlier(&fixture, None)), promise);
    assert_eq!([0, 1].map(|at| next.fingerprint(&sources[at]) == Some(before[at])), [true, false]);
    next.keep("of_a");
    assert_eq!(next.promised(), [("of_b".to_owned(), [4, 4])]);
    next.supply("of_b", Ok(solid(4, 4, BLUE)));
    assert!(running.finish(&fixture, next));
    assert_eq!((&*running.changed, running.color("of_a"), running.color("of_b")), ("b of_b", RED, BLUE));
}

#[test]
fn an_atlas_from_the_cache_can_be_changed() {
    let mut fixture = game();
    fixture.options.cache = Some(Cache::new(fixture.path("cache")));
    fixture.build().cache_write.unwrap().write().unwrap();
    let mut running = Running::new(&fixture);
    fixture.dot("assets/images/b.png", BLUE);
    assert_eq!(running.reload(&fixture, &["assets/images/a.png", "assets/images/b.png"]), "b");
}

#[test]
fn saving_an_aseprite_file_changes_it_with_its_tags() {
    use crate::aseprite::{flip_book, tags};
    let (fixture, path) = (game(), "mods/m/images/imp.aseprite");
    let mut running = Running::new(fixture.write(path, flip_book(&[RED, GREEN], &[tags(&[("t", 1, 1, 0, 0)])])));
    let saved = flip_book(&[RED, BLUE], &[tags(&[("t", 1, 1, 0, 0), ("new", 0, 0, 0, 0)])]);
    assert_eq!(running.reload(fixture.write(path, &saved), &[path]), "imp imp/new imp/t");
    assert_eq!(running.color("imp/t"), BLUE);
}

#[test]
fn room_is_used_again_but_not_while_old_handles_show_it() {
    let fixture = game();
    let save = |running: &mut Running, seed| {
        running.reload(fixture.image("assets/images/big.png", &noise(seed, 300, 300)), &["assets/images/big.png"]);
    };
    let mut running = Running::new(fixture.image("assets/images/big.png", &noise(0, 300, 300)));
    let first = running.frame("big");
    running.pinned.push((first.page, 0, [first.rect[0], first.rect[1]]));
    (1..5).for_each(|seed| save(&mut running, seed));
    assert!(running.image_at(first) == Some(frame(&build_with_big(0), "big", 0)));
    running.pinned.clear();
    save(&mut running, 5);
    assert_eq!(running.frame("big"), first);
}

fn build_with_big(seed: u32) -> modatlas::Atlas {
    game().image("assets/images/big.png", &noise(seed, 300, 300)).build()
}

#[test]
fn a_sprites_frames_stay_together_when_one_of_them_changes() {
    let fixture = game();
    fixture.write("assets/sprites/walk.ron", r#"{"walk": (strip: Horizontal)}"#);
    let strip = |last| modatlas::Pixmap::from_fn(24, 8, |x, _| [RED, GREEN, last][x as usize / 8]);
    let mut running = Running::new(fixture.image("assets/images/walk.png", &strip(BLUE)));
    running.reload(fixture.image("assets/images/walk.png", &strip([9; 4])), &["assets/images/walk.png"]);
    let frames = &running.inventory.sprites()["walk"].frames;
    assert!(frames.iter().all(|frame| frame.page == frames[0].page));
    assert_eq!(running.uploaded, 10 * 10 * 4);
    running.assert_shows(&fixture.build());
}

#[test]
fn a_large_change_goes_onto_a_few_small_pages_and_wastes_little() {
    let fixture = game();
    let mut running = Running::new(&fixture);
    let images: Vec<_> = (0..600).map(|seed| noise(seed, 60 + seed * 7 % 90, 60 + seed * 13 % 90)).collect();
    let reserve = |it: &mut Reservations| {
        images.iter().enumerate().for_each(|(at, image)| _ = it.add_pixmap(&at.to_string(), image.clone(), 1.0));
    };
    running.change(&fixture, running.earlier(&fixture, Some(&[])), reserve);
    assert!(running.inventory.pages().all(|(_, page, _)| page.width.max(page.height) <= 2048));
    assert_eq!((running.inventory.pages().count(), running.inventory.is_untidy()), (3, false));
}

#[test]
fn a_group_that_is_not_demanded_is_described_but_not_decoded() {
    let mut fixture = game();
    fixture.write("assets/atlas.ron", r#"(groups: [(name: "cave", sprites: ["cave/**"], on_demand: true)])"#);
    let bat = r#"{"cave/bat": (strip: Horizontal, fps: 5, data: (speed: 3), clips: {"fly": (frames: [1])})}"#;
    fixture.write("assets/sprites/cave.ron", bat).image("assets/images/cave/bat.png", &noise(1, 16, 8));
    fixture.write("assets/images/cave/wall.png", half_written(32, 32));
    let whole = fixture.build();
    assert_eq!(blamed(only_problem(&whole, ProblemCode::ImageUnreadable)), ("base", "images/cave/wall.png"));

    fixture.options.demand = Demand::Groups([].into());
    let mut running = Running::new(&fixture);
    let (bat, loaded) = (&running.inventory.sprites()["cave/bat"], whole.get("cave/bat").unwrap());
    assert_eq!((bat.size, &bat.clips, &bat.data), (loaded.size, &loaded.clips, &loaded.data));
    assert_eq!((bat.frames.len(), bat.frames[1].duration_ms, bat.clips.len()), (2, Some(200.0), 1));
    assert_eq!((running.image_at(running.frame("cave/bat")), running.inventory.summary().problems), (None, vec![]));
    assert_eq!(["cave/bat/fly", "a"].map(|name| running.inventory.on_demand_group(name)), [Some("cave"), None]);
    let without = running.bytes();

    fixture.options.demand = Demand::Groups(["cave".to_owned()].into());
    assert_eq!(running.reload(&fixture, &[]), "cave/bat cave/bat/fly cave/wall");
    running.assert_shows(&whole);
    fixture.options.demand = Demand::Groups([].into());
    running.reload(&fixture, &[]);
    assert_eq!(running.bytes(), without);
}

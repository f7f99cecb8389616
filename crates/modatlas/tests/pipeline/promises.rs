//! Between loading and packing: reading frames, and supplying others.

use modatlas::{Problem, ProblemCode, Request};

use crate::support::*;

#[test]
fn supplied_pixels_are_trimmed_and_packed_with_the_rest() {
    let fixture = Fixture::new();
    let mut loaded = fixture.dot("assets/images/a.png", RED).load(|it| _ = it.promise("Baked", [10.0, 8.0], 2.0));
    assert_eq!(loaded.promised(), [("baked".to_owned(), [20, 16])]);
    let image = with_margin(&noise(1, 10, 6), 5);
    loaded.supply("BAKED", Ok(image.clone()));
    assert_eq!(loaded.promised(), []);
    let atlas = loaded.resolve().unwrap();
    let sprite = atlas.get("baked").unwrap();
    assert_eq!((sprite.size, &sprite.frames[0].rect[2..]), ([10.0, 8.0], &[12, 8][..]));
    assert_eq!((frame(&atlas, "baked", 0), atlas.pages.len(), codes(&atlas)), (image, 1, vec![]));
}

#[test]
fn loaded_frames_can_be_read_whole_without_being_packed() {
    let fixture = Fixture::new();
    let icon = with_margin(&solid(2, 2, BLUE), 3);
    fixture.image("assets/images/icon.png", &with_margin(&solid(2, 2, RED), 3)).image("mods/m/images/icon.png", &icon);
    fixture.write("assets/images/broken.png", half_written(32, 32));
    let mut loaded = fixture.load(|it| _ = it.select_none().promise("baked", [8.0; 2], 1.0));
    let [Some(read), None, None, None] = &loaded.read(&["Icon", "absent", "broken", "baked"]).unwrap()[..] else {
        panic!("only the icon can be read");
    };
    assert_eq!((read.images[0].size(), read.images[0].get(3, 3), read.sprite.size), ([8, 8], BLUE, [8.0; 2]));
    loaded.supply("baked", Ok(read.images[0].clone()));
    let atlas = loaded.resolve().unwrap();
    assert_eq!((names(&atlas), frame(&atlas, "baked", 0)), (vec!["baked"], icon));
}

#[test]
fn reading_a_loaded_sprite_does_not_decode_it_again() {
    let fixture = Fixture::new();
    let mut loaded = fixture.dot("assets/images/a.png", RED).load(|_| {});
    fixture.remove("assets/images/a.png");
    assert_eq!(loaded.read(&["a", "absent"]).unwrap()[0].as_ref().unwrap().images, [solid(4, 4, RED)]);
    assert_eq!(color(&loaded.resolve().unwrap(), "a"), RED);
}

#[test]
fn a_promise_that_fails_or_is_forgotten_is_a_problem_and_a_placeholder() {
    let mut loaded =
        Fixture::new().load(|it| _ = it.promise("failed", [4.0; 2], 1.0).promise("forgotten", [4.0; 2], 1.0));
    loaded.supply("failed", Err(Problem::new(ProblemCode::BakeFailed, "no renderer")));
    let atlas = loaded.resolve().unwrap();
    assert_eq!(codes(&atlas), [ProblemCode::BakeFailed; 2]);
    assert_eq!((atlas.problems[0].sprite.as_deref(), &*atlas.problems[0].message), (Some("failed"), "no renderer"));
    assert!(is_placeholder(&atlas, "failed") && is_placeholder(&atlas, "forgotten"));
}

#[test]
fn a_mods_image_replaces_a_promise() {
    let fixture = Fixture::new();
    fixture.image("mods/m/images/baked.png", &solid(16, 16, BLUE));
    let atlas = fixture.build_with(|it| _ = it.promise("baked", [4.0; 2], 1.0));
    assert_eq!((color(&atlas, "baked"), atlas.get("baked").unwrap().size), (BLUE, [4.0; 2]));
    assert!(!atlas.problems.iter().any(Problem::is_error));
}

#[test]
fn a_promise_is_never_a_source() {
    let fixture = Fixture::new();
    let mut loaded = fixture.load(|it| _ = it.promise("baked", [4.0; 2], 1.0).add("copy", Request::new("baked")));
    loaded.supply("baked", Ok(solid(4, 4, RED)));
    let atlas = loaded.resolve().unwrap();
    assert_eq!(only_problem(&atlas, ProblemCode::MadeByCode).sprite.as_deref(), Some("copy"));
    assert_eq!(color(&atlas, "baked"), RED);
}

#[test]
fn a_tall_frame_is_whole_when_read_and_on_its_page() {
    let (fixture, tower) = (Fixture::new(), with_margin(&noise(1, 9, 700), 2));
    fixture.image("assets/images/tower.png", &tower).dot("assets/images/dot.png", RED);
    let mut loaded = fixture.load(|_| {});
    let read = loaded.read(&["tower"]).unwrap().remove(0).unwrap();
    assert!((2..702).all(|y| (2..11).all(|x| read.images[0].get(x, y) == tower.get(x, y))));
    assert_eq!(frame(&loaded.resolve().unwrap(), "tower", 0), tower);
}

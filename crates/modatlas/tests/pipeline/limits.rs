//! Each limit, just within it and just past it.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use modatlas::ProblemCode::{self, LimitExceeded};
use modatlas::{Limits, Request};

use crate::support::*;

fn limited(change: impl FnOnce(&mut Limits)) -> Fixture {
    let mut fixture = Fixture::new();
    change(&mut fixture.game.limits);
    fixture
}

#[test]
fn an_image_is_refused_from_its_header_by_default() {
    for [width, height] in [[60_000_u32, 60_000], [65_537, 1], [16_385, 16_384], [u32::MAX, u32::MAX]] {
        let mut bytes = dot(BLUE);
        bytes[16..24].copy_from_slice([width, height].map(u32::to_be_bytes).as_flattened());
        let fixture = Fixture::new();
        let atlas = fixture.dot("assets/images/a.png", RED).write("mods/m/images/a.png", bytes).build();
        let problem = only_problem(&atlas, LimitExceeded);
        assert_eq!((blamed(problem), color(&atlas, "a")), (("m", "images/a.png"), RED));
        assert_says(&problem.message, &[&format!("{width}×{height}")]);
        assert_eq!(fixture.stack().file("images/a.png").unwrap().read().unwrap_err().code, LimitExceeded);
    }
}

#[test]
fn the_side_and_the_area_of_an_image_are_limited_in_every_format() {
    for extension in ["png", "jpg", "gif", "bmp", "tga", "webp", "qoi"] {
        let fixture = limited(|limits| (limits.image_side, limits.image_pixels) = (32, 256));
        for (name, width, height) in [("fits", 32, 8), ("long", 33, 1), ("large", 17, 16)] {
            let bytes = encode(&solid(width, height, RED), image::ImageFormat::from_extension(extension).unwrap());
            fixture.write(&format!("assets/images/{name}.{extension}"), bytes);
        }
        let atlas = fixture.build();
        assert_eq!(codes(&atlas), [LimitExceeded; 2], "{extension}");
        assert_eq!(["fits", "long", "large"].map(|name| is_placeholder(&atlas, name)), [false, true, true]);
    }
}

#[test]
fn a_file_is_limited_in_a_folder_and_unpacked_from_a_zip() {
    let padded = |length| dot(RED).into_iter().chain(std::iter::repeat(0)).take(length).collect::<Vec<_>>();
    let fixture = limited(|limits| limits.file_bytes = 5000);
    fixture.write("mods/a/images/a_fits.png", padded(5000)).write("mods/a/images/a_past.png", padded(5001));
    fixture.write("mods/b.zip", zip(&[("images/b_fits.png", padded(5000)), ("images/b_past.png", padded(5001))]));
    let atlas = fixture.build();
    assert_eq!(codes(&atlas), [LimitExceeded; 2]);
    let files: Vec<_> = atlas.problems.iter().map(blamed).collect();
    assert_eq!(files, [("a", "images/a_past.png"), ("b", "images/b_past.png")]);
}

#[test]
fn a_zip_whose_art_unpacks_to_too_much_is_left_out() {
    let padded = |length| dot(RED).into_iter().chain(std::iter::repeat(0)).take(length).collect::<Vec<_>>();
    let fixture = limited(|limits| limits.zip_bytes = 5000);
    let art = |last| [("images/a.png", padded(3000)), ("images/b.png", padded(last)), ("intro.ogv", vec![0; 9000])];
    let atlas = fixture.write("mods/fits.zip", zip(&art(2000))).write("mods/past.zip", zip(&art(2001))).build();
    assert_eq!((blamed(only_problem(&atlas, LimitExceeded)), &*atlas.mods.concat()), (("past", "past.zip"), "fits"));
}

#[test]
fn a_zip_entry_that_lies_about_its_size_is_stopped_while_inflating() {
    let mut bytes = zip(&[("images/a.png", [dot(RED), vec![0; 1 << 20]].concat())]);
    let directory = bytes.windows(4).rposition(|window| window == b"PK\x01\x02").unwrap();
    for size_at in [22, directory + 24] {
        bytes[size_at..][..4].copy_from_slice(&1000_u32.to_le_bytes());
    }
    let atlas = Fixture::new().write("mods/m.zip", bytes).build();
    let problem = only_problem(&atlas, ProblemCode::ImageUnreadable);
    assert_eq!(blamed(problem), ("m", "images/a.png"));
    assert_says(&problem.message, &["larger than its declared"]);
}

#[test]
fn text_files_have_a_limit_of_their_own() {
    for path in ["mod.ron", "sprites/a.ron", "images/a.json", "images/a.atlas"] {
        let fixture = limited(|limits| limits.text_bytes = 100);
        let atlas = fixture.write(&format!("mods/m/{path}"), " ".repeat(101)).build();
        assert_eq!(blamed(only_problem(&atlas, LimitExceeded)), ("m", path));
    }
    only_problem(
        &limited(|limits| limits.text_bytes = 100).write("mods/load_order.ron", " ".repeat(101)).build(),
        LimitExceeded,
    );
    limited(|limits| limits.text_bytes = 100).manifest("m", &" ".repeat(100)).build_clean();
}

#[test]
fn the_frames_of_one_sprite_are_limited() {
    let fixture = limited(|limits| limits.frames = 4);
    fixture.image("mods/m/images/four.png", &noise(1, 4, 1)).image("mods/m/images/five.png", &noise(2, 5, 1));
    let atlas =
        fixture.write("mods/m/sprites/a.ron", r#"{"four": (strip: Horizontal), "five": (strip: Horizontal)}"#).build();
    assert_eq!(blamed(only_problem(&atlas, LimitExceeded)), ("m", "sprites/a.ron"));
    assert_eq!(["four", "five"].map(|name| atlas.get(name).unwrap().frames.len()), [4, 1]);
}

#[test]
fn definitions_refer_to_definitions_64_deep() {
    let chain: String = (1..=65).map(|at| format!("\"n{at}\": (from: \"n{}\"),", at - 1)).collect();
    let fixture = Fixture::new();
    let atlas = fixture.dot("assets/images/n0.png", RED).write("mods/m/sprites/a.ron", format!("{{{chain}}}")).build();
    assert_eq!(only_problem(&atlas, LimitExceeded).sprite.as_deref(), Some("n65"));
    assert_eq!(color(&atlas, "n64"), RED);
}

#[test]
fn folders_nest_to_the_same_depth_in_a_folder_and_a_zip() {
    let entries = [("images/b/c/fits.png", dot(RED)), ("images/b/c/d/past.png", dot(RED))];
    let [as_zip, as_folder] = [(); 2].map(|()| limited(|limits| limits.depth = 3));
    as_zip.write("mods/m.zip", zip(&entries));
    entries.iter().for_each(|(path, bytes)| _ = as_folder.write(&format!("mods/m/{path}"), bytes));
    for atlas in [as_zip.build(), as_folder.build()] {
        assert_eq!((blamed(only_problem(&atlas, LimitExceeded)).0, names(&atlas)), ("m", vec!["b/c/fits"]));
    }
}

#[test]
fn a_mod_with_too_many_files_or_definitions_is_left_out_and_the_base_never_is() {
    let fixture = limited(|limits| limits.entries = 3);
    let files = ["a", "b", "c", "d"].map(|name| (name, vec![]));
    fixture.write("mods/fits.zip", zip(&files[..3])).write("mods/zipped.zip", zip(&files));
    for (name, _) in files {
        fixture.write(&format!("mods/folder/{name}"), "").dot(&format!("assets/images/{name}.png"), RED);
    }
    fixture.write("mods/wordy/sprites/a.ron", r#"{"a": (), "b": (), "c": (), "d": ()}"#);
    let atlas = fixture.build();
    assert_eq!((atlas.mods.concat(), codes(&atlas), atlas.sprites.len()), ("fits".into(), vec![LimitExceeded; 3], 4));
}

#[test]
fn borders_and_alignment_count_toward_the_builds_pixels() {
    for (mip_levels, loaded) in [(1, "specks"), (7, "")] {
        let fixture = limited(|limits| limits.build_bytes = 4 << 20);
        fixture.write("assets/atlas.ron", format!("(groups: [(mip_levels: {mip_levels})])"));
        fixture.image("mods/specks/images/a.png", &noise(1, 8, 8));
        let atlas = fixture.write("mods/specks/sprites/a.ron", r#"{"a": (grid: (frame: (1, 1)))}"#).build();
        assert_eq!((&*atlas.mods.concat(), atlas.page_bytes() < 4 << 20), (loaded, true));
    }
}

#[test]
fn past_the_builds_pixels_the_largest_mod_is_left_out_with_its_dependents_on_any_thread_count() {
    let mut fixture = Fixture::new();
    fixture.image("assets/images/a.png", &solid(100, 100, RED)).image("mods/medium/images/b.png", &noise(1, 200, 100));
    fixture
        .image("mods/large/images/a.png", &solid(100, 100, BLUE))
        .image("mods/large/images/c.png", &noise(2, 150, 100));
    fixture.manifest("needy", r#"(requires: {"large": ""})"#);
    fixture.game.limits.build_bytes = (102 + 202 + 152) * 102 * 4;
    assert_eq!(fixture.build_clean().mods, ["large", "medium", "needy"]);

    fixture.game.limits.build_bytes -= 1;
    for threads in [1, 4] {
        fixture.game.threads = NonZeroUsize::new(threads);
        let atlas = fixture.build();
        assert_eq!((atlas.mods.concat(), names(&atlas), color(&atlas, "a")), ("medium".into(), vec!["a", "b"], RED));
        assert_eq!(codes(&atlas), [LimitExceeded, ProblemCode::RequirementUnmet]);
        assert_eq!(blamed(&atlas.problems[0]).0, "large");
    }
}

#[test]
fn leaving_a_mod_out_lets_in_none_that_was_installed_meanwhile() {
    let fixture = limited(|limits| limits.build_bytes = 10_000);
    fixture.dot("mods/small/images/a.png", RED).image("mods/large/images/b.png", &noise(1, 100, 100));
    let atlas = fixture.build_with(|_| _ = fixture.dot("mods/later/images/a.png", BLUE));
    assert_eq!((blamed(only_problem(&atlas, LimitExceeded)).0, &*atlas.mods.concat()), ("large", "small"));
}

#[test]
fn what_definitions_draw_counts_toward_the_builds_pixels() {
    let shape = |at| format!("\"s{at}\": (canvas: (16000, 16000), layers: [(shape: Circle, color: \"#00000{at}\")]),");
    let fixture = Fixture::new();
    fixture.write("mods/vast/sprites/a.ron", format!("{{{}}}", (0..9).map(shape).collect::<String>()));
    let atlas = fixture.dot("mods/small/images/a.png", RED).build();
    assert_eq!((blamed(only_problem(&atlas, LimitExceeded)).0, names(&atlas)), ("vast", vec!["a"]));
}

#[test]
fn a_base_past_the_builds_pixels_keeps_what_fits() {
    let fixture = limited(|limits| limits.build_bytes = 50_000);
    let atlas = fixture
        .image("assets/images/a.png", &noise(1, 100, 100))
        .image("assets/images/b.png", &noise(2, 100, 100))
        .build();
    assert_eq!(blamed(only_problem(&atlas, LimitExceeded)).0, "base");
    assert!(frame(&atlas, "a", 0) == noise(1, 100, 100) && is_placeholder(&atlas, "b"));
}

#[test]
fn jobs_wait_their_turn_for_decoding_memory() {
    let mut fixture = limited(|limits| limits.decoding_bytes = 1);
    fixture.game.threads = NonZeroUsize::new(4);
    let running = Arc::new(AtomicUsize::new(0));
    let alone = Request::new("a").mutate(move |_, _| {
        assert_eq!(running.fetch_add(1, SeqCst), 0);
        // Leaves another thread the time to come in, if it is allowed to.
        std::thread::sleep(std::time::Duration::from_millis(2));
        running.fetch_sub(1, SeqCst);
    });
    fixture.dot("assets/images/a.png", RED);
    let atlas = fixture.build_with(|it| (0..20).for_each(|at| _ = it.add(&format!("copy{at}"), alone.clone())));
    assert_eq!((atlas.sprites.len(), atlas.problems), (21, vec![]));
}

#[test]
fn large_pages_get_a_warning_that_names_the_mods_that_use_them() {
    let mut fixture = Fixture::new();
    fixture.dot("assets/images/a.png", RED).image("mods/hd/images/b.png", &noise(1, 64, 64));
    fixture.game.limits.page_warning_bytes = fixture.build().page_bytes();
    fixture.build_clean();
    fixture.game.limits.page_warning_bytes -= 1;
    assert_says(&only_problem(&fixture.build(), ProblemCode::PagesLarge).message, &["for `hd: 16 KiB`"]);
}

#[test]
fn ids_and_globs_have_a_longest_length() {
    let cases = [
        (r#"(id: "…")"#, 255, ProblemCode::IdInvalid),
        (r#"(image_folders: {"*…": ""})"#, 1023, ProblemCode::ManifestInvalid),
    ];
    for (manifest, longest, code) in cases {
        let with_length = |length| manifest.replace('…', &"a".repeat(length));
        Fixture::new().manifest("m", &with_length(longest)).build_clean();
        let atlas = Fixture::new().manifest("m", &with_length(longest + 1)).build();
        assert_eq!(blamed(only_problem(&atlas, code)), ("m", "mod.ron"));
    }
}

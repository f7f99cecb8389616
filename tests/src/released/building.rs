//! A build and its result, without Bevy.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use modatlas::{
    AlphaMask, Atlas, BuildError, BuildOptions, Cache, CacheWrite, Catalog, Explanation, Filter, Frame, Game, Loaded,
    LoadedSprite, MissingBase, NineSlice, Output, Page, Pixmap, Play, Problem, Progress, Reservations, Sprite, Stage,
    Step, StepKind, StepStatus, Summary,
};
use serde_json::json;

use super::{BLUE, GREEN, RED, WHITE, assert_json, assert_understood, build, game_folder, pixel};

#[test]
fn sprites_and_frames_keep_their_fields_and_keys() {
    let atlas = build(&Game::at(game_folder().path()), |_| {});
    is!(BTreeMap<Arc<str>, Sprite>, atlas.sprites);
    is!(Sprite, atlas.placeholder);
    is!(Sprite, atlas.white);
    assert_eq!(atlas.frame_image(&atlas.white.frames[0]).get(0, 0), WHITE);

    let knight: &Sprite = atlas.get("Units/Knight").unwrap();
    is!(Arc<str>, knight.mod_id, "base".into());
    is!([[f32; 2]; 2], [knight.size, knight.anchor], [[4.0, 4.0], [0.0, -0.5]]);
    is!(Option<NineSlice>, knight.nine_slice, None);
    is!(Play, knight.play, Play::Loop);
    is!(Vec<Frame>, knight.frames);
    let Frame { page, layer, rect, offset, source_size, size, duration_ms, .. } = knight.frames[1];
    let (page, layer, [x, y, width, height]): (u32, u32, [u32; 4]) = (page, layer, rect);
    is!([[u32; 2]; 3], [[width, height], offset, source_size], [[4, 4], [0, 0], [4, 4]]);
    is!(([f32; 2], Option<f32>), (size, duration_ms), ([4.0, 4.0], Some(125.0)));
    let page: &Page = &atlas.pages[page as usize];
    is!(Vec<u8>, page.pixels);
    is!(&[u8], page.level(layer, 0_u32));
    assert_eq!(page.pixels[(y * page.width + x) as usize * 4..][..4], GREEN);

    let panel = atlas.get("ui/panel").unwrap();
    let frame = panel.frames[0];
    let stored = json!({
        "mod_id": "base", "size": [8.0, 8.0], "anchor": [0.0, 0.0], "play": "Loop",
        "nine_slice": {"left": 1.0, "right": 2.0, "top": 3.0, "bottom": 4.0},
        "frames": [{
            "page": frame.page, "layer": 0, "rect": frame.rect, "offset": [0, 0],
            "source_size": [8, 8], "size": [8.0, 8.0], "duration_ms": null,
        }],
    });
    assert_json(panel, stored.clone());
    assert_eq!(serde_json::from_value::<Sprite>(stored).unwrap().nine_slice, panel.nine_slice);
}

#[test]
fn each_group_has_its_kind_of_page() {
    let atlas = build(&Game::at(game_folder().path()), |_| {});
    is!(Vec<Page>, atlas.pages);
    let page_of = |name: &str| &atlas.pages[atlas.get(name).unwrap().frames[0].page as usize];
    for (name, group, expected) in [
        ("units/knight", "default", (Output::Atlas, Filter::Linear, 1, 1)),
        ("portraits/knight", "portraits", (Output::Atlas, Filter::Linear, 1, 2)),
        ("tiles/grass", "tiles", (Output::Atlas, Filter::Nearest, 1, 1)),
        ("map/road", "map", (Output::Array, Filter::Linear, 2, 1)),
        ("ui/cursors/hand", "cursors", (Output::Image, Filter::Linear, 1, 1)),
    ] {
        let page = page_of(name);
        is!(String, page.group, group);
        is!((Output, Filter, u32, u32), (page.output, page.filter, page.layers, page.mip_levels), expected);
    }
    let hand = page_of("ui/cursors/hand");
    is!([[u32; 2]; 2], [[hand.width, hand.height], hand.level_size(0_u32)], [[4, 6]; 2]);
    is!(u64, hand.bytes(), 96);
    let by_mod: BTreeMap<&str, u64> = atlas.bytes_by_mod();
    assert!(by_mod["dragons"] > 0);
}

#[test]
fn the_summary_keeps_its_fields_and_keys() {
    let atlas = build(&Game::at(game_folder().path()), |_| {});
    let summary: Summary = atlas.summary();
    is!(Vec<String>, summary.mods, ["winter", "dragons", "balance"]);
    is!((usize, usize), (summary.sprite_count, summary.page_count), (12, atlas.pages.len()));
    is!((u64, bool), (summary.page_bytes, summary.from_cache), (atlas.page_bytes(), false));
    is!(Vec<Problem>, summary.problems, atlas.problems);
    is!(String, summary.to_string());
    let keys = json!({
        "mods": summary.mods, "sprite_count": 12, "page_count": summary.page_count,
        "page_bytes": summary.page_bytes, "from_cache": false, "problems": summary.problems,
    });
    assert_json(&summary, keys);
}

#[test]
fn a_build_goes_in_steps() -> Result<(), BuildError> {
    let folder = game_folder();
    let mut reservations = Reservations::new();
    let _: &mut Reservations = reservations.promise("plates/knight", [3.0_f32, 2.0], 2.0_f32);
    let mut loaded: Loaded = Catalog::open(&Game::at(folder.path()))?.load(reservations, &BuildOptions::default())?;

    let read: Vec<Option<LoadedSprite>> = loaded.read(&["units/knight", "unknown"])?;
    let [Some(LoadedSprite { sprite, images, filter, .. }), None] = &read[..] else { panic!("{read:?}") };
    let (_, images, _): (&Sprite, &Vec<Pixmap>, &Filter) = (sprite, images, filter);
    assert_eq!(images[1].get(0, 0), GREEN);

    is!(Vec<(String, [u32; 2])>, loaded.promised(), [("plates/knight".into(), [6, 4])]);
    loaded.supply("plates/knight", Ok::<Pixmap, Problem>(Pixmap::from_fn(6, 4, |_, _| BLUE)));
    let atlas: Atlas = loaded.resolve()?;
    assert_eq!(pixel(&atlas, "plates/knight", 0, [5, 3]), BLUE);
    let _: (fn(MissingBase) -> BuildError, fn(Catalog) -> BuildError) =
        (BuildError::MissingBase, BuildError::StartAgain);
    Ok(())
}

#[test]
fn explanations_keep_their_fields_and_keys() -> Result<(), BuildError> {
    let folder = game_folder();
    let mut loaded = Catalog::open(&Game::at(folder.path()))?.load(Reservations::new(), &BuildOptions::default())?;
    let explanations: Vec<Explanation> = loaded.explain()?;
    let of = |name: &str| explanations.iter().find(|explanation| explanation.name == name).unwrap();
    let falling = of("units/falling");
    is!(String, falling.name);
    is!(Vec<Step>, falling.steps);
    let step = &falling.steps[0];
    is!(String, step.mod_id, "base");
    is!(Option<String>, step.file, Some("data/sprites/game.ron".into()));
    is!(Option<u32>, step.line, Some(3));
    is!((StepKind, StepStatus), (step.kind, step.status), (StepKind::Definition, StepStatus::Applied));
    is!(Vec<String>, step.sources, ["units/knight"]);
    is!(Vec<String>, step.edits);

    let image = |id: &str, file: &str, status: &str| {
        json!({
            "mod": id, "file": file, "line": null, "kind": "image", "status": status, "sources": [], "edits": [],
        })
    };
    let steps =
        [image("base", "art/tiles/grass.png", "replaced"), image("winter", "images/tiles/grass.png", "applied")];
    assert_json(of("tiles/grass"), json!({"name": "tiles/grass", "steps": steps}));
    let others = (StepKind::Definition, StepKind::Template, StepStatus::Cancelled, StepStatus::Failed);
    assert_json(&others, json!(["definition", "template", "cancelled", "failed"]));
    Ok(())
}

#[test]
fn options_shape_cache_and_cancel_a_build() -> Result<(), BuildError> {
    let folder = game_folder();
    let game = Game::at(folder.path());
    let mut cache: Cache = Cache::new(folder.path().join("cache"));
    is!(PathBuf, cache.directory, folder.path().join("cache"));
    cache.max_bytes = 1_u64 << 24;
    let mut options = BuildOptions::default();
    (options.max_texture_size, options.max_array_layers, options.page_size) = (Some(2048_u32), 16_u32, Some(512_u32));
    (options.trim, options.filter, options.trust_from_code) = (false, Filter::Nearest, true);
    (options.alpha_mask, options.cache, options.progress) = (Some(0_u8), Some(cache), Progress::default());

    let atlas = modatlas::build(&game, &options, |_, _| {})?;
    assert_understood(&atlas.problems);
    let Frame { page, rect: [x, y, width, _], .. } = atlas.get("units/archer").unwrap().frames[0];
    let page = &atlas.pages[page as usize];
    assert_eq!((width, page.filter), (8, Filter::Nearest));
    let mask: &AlphaMask = page.alpha_mask.as_ref().unwrap();
    is!([bool; 2], [mask.is_visible(x, y), mask.is_visible(x + 3, y + 3)], [false, true]);
    is!(f32, options.progress.fraction(), 1.0);
    is!(
        [Duration; 5],
        [Stage::Survey, Stage::Plan, Stage::Load, Stage::Pack, Stage::Compose]
            .map(|stage| options.progress.time_in(stage))
    );

    let entry: Option<CacheWrite> = atlas.cache_write;
    let written: std::io::Result<()> = entry.unwrap().write();
    written.unwrap();
    let again = modatlas::build(&game, &options, |_, _| {})?;
    is!(bool, again.from_cache, true);
    assert_eq!(pixel(&again, "units/knight", 0, [0, 0]), RED);

    options.progress.cancel();
    is!(bool, options.progress.is_cancelled(), true);
    assert!(matches!(modatlas::build(&game, &options, |_, _| {}), Err(BuildError::Cancelled)));
    Ok(())
}

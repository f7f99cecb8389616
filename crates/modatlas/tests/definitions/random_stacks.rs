//! Adding any mod to any stack that works costs no other layer anything.
//!
//! `MODATLAS_STACKS=100000` tries that many stacks, or `500..600` those seeds.

use std::ops::Range;

use fastrand::Rng;
use modatlas::{Game, Problem};

use crate::careless::definition;
use crate::support::*;

const NAMES: [&str; 7] = ["a", "b", "c", "fx/1", "fx/2", "page", "new"];
const TEMPLATES: [&str; 3] = ["{name}", "fx/{name}", "t/{name}"];
const SIZES: [(u32, u32); 7] = [(4, 4), (8, 4), (8, 4), (16, 4), (16, 8), (7, 7), (1, 9)];
const IDS: [&str; 3] = ["p", "q", "m"];

/// The kind of thing that games and mods really say. `@` stands for a name.
const USUAL: [&str; 12] = [
    "(grid: (frame: (4, 4)), fps: 8)",
    "(strip: Horizontal, durations_ms: [10, 20])",
    r#"(from: "@", frames: [1])"#,
    r#"(from: "@", edits: [FlipX])"#,
    r#"(from: "@", edits: [Crop(at: (4, 0), size: (4, 4))])"#,
    r#"(pattern: "fx/*", fps: 8)"#,
    r#"(pattern: "fx/*", durations_ms: [10, 20])"#,
    r#"(sequence: ["@", "@"])"#,
    r#"(layers: [(from: "@"), (from: "@")])"#,
    r##"(edits: [Tint("#808080")])"##,
    "(frames: [0])",
    "(nine_slice: (left: 1, right: 2))",
];

/// The seeds from this one on make stacks that have clips too.
const WITH_CLIPS: u64 = 1 << 32;
const CLIP_NAMES: [&str; 3] = ["a/x", "a/y", "b/x"];
const ABOUT_CLIPS: [&str; 10] = [
    r#"(grid: (frame: (4, 4)), clips: {"x": (start: 1), "y": ()})"#,
    r#"(strip: Horizontal, facings: 2, clips: {"x": (events: {0: "e"})})"#,
    r#"(clips: {"x": (from: "@")})"#,
    r#"(clips: {"y": (start: 0, length: 2, fps: 3)})"#,
    r#"(clips: {"x": (fps: 3, edits: [FlipX])})"#,
    "(facings: 2)",
    "(strip: Horizontal, facings: (count: 2, first: East, mirror: true), anchor_px: (1, 1))",
    r#"(points: {"p": (frames: [(0, 0), (1, 1)])}, data: 1)"#,
    r#"(layers: [(from: "@", optional: true), (from: "@", at: (3, 3))], grow: true)"#,
    r#"(from: "@", start: 1)"#,
];

fn pick<T: Copy>(choices: &[T], random: &mut Rng) -> T {
    choices[random.usize(..choices.len())]
}

fn entry(key: &str, has_clips: bool, random: &mut Rng) -> String {
    let clips = if has_clips { &CLIP_NAMES[..] } else { &[] };
    let sources = [&NAMES[..], if key.contains('{') { &["{name}"; 7] } else { &[] }, clips].concat();
    let mut body = if random.u8(..3) == 0 { definition(&sources, random) } else { pick(&USUAL, random).to_owned() };
    if has_clips && random.bool() {
        body = pick(&ABOUT_CLIPS, random).to_owned();
    }
    while body.contains('@') {
        body = body.replacen('@', pick(&sources, random), 1);
    }
    format!("{key:?}: {body},")
}

/// A layer whose definitions can still be taken out. Each has a line of its own.
#[derive(Clone)]
struct Draft {
    files: Layer,
    entries: Vec<String>,
}

impl Draft {
    fn random(id: &str, has_clips: bool, random: &mut Rng) -> Self {
        let (mut files, rarity) = (layer(id), if id == "base" { 2 } else { 5 });
        for name in NAMES.into_iter().chain(has_clips.then_some("a/x")) {
            if random.u8(..rarity) == 0 || (id == "base" && (name == "a" || name.starts_with('f'))) {
                let (width, height) = pick(&SIZES, random);
                files = files.image(name, &art(width, height));
            }
        }
        if random.u8(..rarity) == 0 {
            let [sheet, page] = [(); 2].map(|()| if random.u8(..4) == 0 { pick(&NAMES, random) } else { "page" });
            let region = |x| format!("{}\nbounds: {x}, 0, 4, 4\n", pick(&NAMES, random));
            let text = format!("{page}.png\nsize: 8, 4\n{}", [0, 4].map(region).concat());
            files = files.file(&format!("images/{sheet}.atlas"), text);
        }
        if id != "base" && random.u8(..3) == 0 {
            let (one, other) = (pick(&IDS, random), pick(&IDS, random));
            let rules =
                [format!("requires: {{{one:?}: \"*\"}}"), format!("after: [{one:?}]"), format!("before: [{other:?}]")];
            let said: Vec<_> = rules.into_iter().filter(|_| random.bool()).collect();
            files = files.file("mod.ron", format!("({})", said.join(", ")));
        }
        let mut entries = Vec::new();
        for key in NAMES.iter().chain(&TEMPLATES).chain(CLIP_NAMES.iter().filter(|_| has_clips)) {
            if random.u8(..rarity) == 0 {
                entries.push(entry(key, has_clips, random));
            }
        }
        Self { files, entries }
    }

    fn layer(&self) -> Layer {
        self.files.clone().define(&self.entries.join("\n"))
    }
}

fn damaged(mut layer: Layer, random: &mut Rng) -> Layer {
    for (_, bytes) in &mut layer.files {
        let at = random.usize(..bytes.len());
        match random.u8(..20) {
            0 => bytes.clear(),
            1 => bytes.truncate(at),
            2 => bytes[at] = pick(b"09x,-\n\0", random),
            _ => {}
        }
    }
    layer
}

fn game_of(layers: &[Layer]) -> Game {
    let mut game = game(layers.to_vec());
    (game.limits.image_side, game.threads) = (64, 1.try_into().ok());
    game
}

/// Adds as much of a random layer as works. None may, where a lower mod has rules about it.
fn extend(stack: &mut Vec<Layer>, id: &str, has_clips: bool, random: &mut Rng) -> Built {
    let mut draft = Draft::random(id, has_clips, random);
    for _ in 0..60 {
        stack.push(draft.layer());
        let built = build_game(&game_of(stack), |_| {});
        let Some(&fault) = built.faults().first() else { return built };
        let is_own = fault.mod_id.as_deref() == Some(id);
        let file = draft.files.files.iter().position(|(path, _)| fault.file.as_ref() == Some(path));
        match (file, fault.line.map(|line| line as usize - 1)) {
            (Some(file), _) if is_own => _ = draft.files.files.remove(file),
            (None, Some(line)) if is_own => _ = draft.entries.remove(line),
            _ => draft = Draft::random(id, has_clips, random),
        }
        stack.pop();
    }
    build_game(&game_of(stack), |_| {})
}

/// Two mods can each work alone and clash. The same stack comes of adding either, so no build can tell
/// which was first. A mod may then give way to the newcomer's definition, or where the sprite is whole
/// with the newcomer and without that mod. Its definition may also be the one that is skipped, but only
/// for a sprite that is new.
fn is_clash_with_newcomer(problem: &Problem, stack: &[Layer], before: &Built) -> bool {
    let is_whole_without_it = || {
        let others: Vec<_> = stack.iter().filter(|it| problem.mod_id.as_ref() != Some(&it.id)).cloned().collect();
        let is_apart = |other: &&Problem| other.sprite != problem.sprite || other.code == ProblemCode::SheetInvalid;
        build_game(&game_of(&others), |_| {}).faults().iter().all(is_apart)
    };
    let gives_way = problem.message.starts_with("with it, ");
    let is_new = problem.sprite.as_ref().is_some_and(|name| before.0.get(name).is_none());
    problem.mod_id.as_deref() != Some("base")
        && (gives_way && problem.message.contains("` of `m` (") || (gives_way || is_new) && is_whole_without_it())
}

fn text_of<'a>(layer: &'a Layer, path: &str) -> &'a str {
    let file = layer.files.iter().find(|(other, _)| other == path);
    file.and_then(|(_, bytes)| str::from_utf8(bytes).ok()).unwrap_or_default()
}

fn names_newcomer(layer: &Layer) -> bool {
    layer.id != "m" && text_of(layer, "mod.ron").contains("\"m\"")
}

/// A mod that names the newcomer, and has an image that the newcomer has too beside a sheet, asks to repaint it.
fn repaints_newcomer(layer: &Layer, name: &str, stack: &[Layer]) -> bool {
    let has = |layer: &Layer, ending: &str| layer.files.iter().any(|(path, _)| path.ends_with(ending));
    let image = format!("images/{name}.png");
    let is_newcomers_page = stack.iter().any(|it| it.id == "m" && has(it, &image) && has(it, ".atlas"));
    names_newcomer(layer) && has(layer, &image) && is_newcomers_page
}

/// What had nothing to act on before can be wrong in itself: a rule about the newcomer, or a mod's
/// template that matched no name.
fn is_about_something_untried(problem: &Problem, stack: &[Layer], before: &Built) -> bool {
    let Some(layer) = stack[1..].iter().find(|it| problem.mod_id.as_ref() == Some(&it.id)) else { return false };
    let is_idle_template = |line: u32| {
        let entry = text_of(layer, "sprites/all.ron").lines().nth(line as usize - 1).unwrap_or_default();
        entry.contains("\"t/{name}\":") && before.names().iter().all(|name| !name.starts_with("t/"))
    };
    match problem.code {
        ProblemCode::OrderIgnored => stack.iter().any(names_newcomer),
        _ => problem.line.is_some_and(is_idle_template),
    }
}

fn check(seed: u64) -> Result<(), String> {
    let (mut random, mut stack, has_clips) = (Rng::with_seed(seed), Vec::new(), seed >= WITH_CLIPS);
    let mut before = extend(&mut stack, "base", has_clips, &mut random);
    for id in &IDS[..random.usize(..3)] {
        before = extend(&mut stack, id, has_clips, &mut random);
    }
    let newcomer = damaged(Draft::random("m", has_clips, &mut random).layer(), &mut random);
    stack.insert(random.usize(1..=stack.len()), newcomer);
    let after = build_game(&game_of(&stack), |_| {});

    // The newcomer's rules can put the others in an order that has never been tried.
    let is_reordered = after.0.mods.iter().filter(|id| *id != "m").ne(&before.0.mods);
    let is_lost = |name: &&str| after.0.get(name).is_none_or(|sprite| sprite.frames == after.0.placeholder.frames);
    let is_wished_away = |name: &str| stack.iter().any(|layer| repaints_newcomer(layer, name, &stack));
    // No template matches a name that has become a clip.
    let is_clip = |clip: &str| after.0.get(&clip[..1]).is_some_and(|sprite| sprite.clips.contains(&clip[2..].into()));
    let is_made_of_clip =
        |name: &str| CLIP_NAMES.iter().any(|&clip| name != clip && name.contains(clip) && is_clip(clip));
    let lost: Vec<_> = before
        .names()
        .into_iter()
        .filter(is_lost)
        .filter(|name| !is_wished_away(name) && !is_made_of_clip(name))
        .collect();
    let left_out: Vec<_> = before.0.mods.iter().filter(|id| !after.0.mods.contains(id)).collect();
    let is_misplaced = |problem: &&Problem| {
        problem.mod_id.as_deref() != Some("m")
            && !problem.sprite.as_deref().is_some_and(is_wished_away)
            && !is_clash_with_newcomer(problem, &stack, &before)
            && !is_about_something_untried(problem, &stack, &before)
    };
    let misplaced: Vec<_> = after.faults().into_iter().filter(is_misplaced).map(ToString::to_string).collect();
    if lost.is_empty() && left_out.is_empty() && (misplaced.is_empty() || is_reordered) {
        return Ok(());
    }
    let layers: String = stack.iter().map(describe).collect();
    Err(format!("seed {seed}: lost {lost:?}, left out {left_out:?}, blamed {misplaced:?}\n{layers}"))
}

fn describe(layer: &Layer) -> String {
    let file = |(path, bytes): &(String, Vec<u8>)| match image::load_from_memory(bytes) {
        Ok(image) => format!(" {path} {}×{};", image.width(), image.height()),
        Err(_) if path.ends_with(".png") => format!(" {path} broken;"),
        Err(_) => format!(" {path} {};", String::from_utf8_lossy(bytes).replace('\n', " ")),
    };
    format!("  {}:{}\n", layer.id, layer.files.iter().map(file).collect::<String>())
}

fn seeds() -> Range<u64> {
    let asked = std::env::var("MODATLAS_STACKS").unwrap_or_else(|_| "400".to_owned());
    let (start, end) = asked.split_once("..").unwrap_or(("0", &asked));
    start.parse().unwrap()..end.parse().unwrap()
}

/// Stacks in which cycles, templates and sheets meet in ways that few others show.
const TANGLES: [u64; 31] = [
    875, 1567, 3421, 4706, 5141, 7639, 7967, 8020, 10561, 11153, 15278, 24865, 25143, 26793, 26830, 28853, 31086,
    32230, 41037, 44027, 44850, 45208, 45998, 50469, 51339, 51951, 66358, 76841, 78087, 80536, 82841,
];

const CLIP_TANGLES: [u64; 12] = [467, 648, 728, 974, 1756, 1949, 2286, 2562, 2589, 3410, 5066, 6262];

#[test]
fn the_rule_holds_in_rare_tangles() {
    let failures: String = TANGLES.into_iter().filter_map(|seed| check(seed).err()).collect();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn a_new_mod_removes_no_name_evicts_no_mod_and_gets_no_other_layer_blamed() {
    assert_holds_for(seeds());
}

#[test]
fn the_rule_holds_with_clips_and_facings() {
    assert_holds_for(seeds().chain(CLIP_TANGLES).map(|seed| WITH_CLIPS + seed));
}

fn assert_holds_for(seeds: impl Iterator<Item = u64>) {
    let failures: Vec<_> = seeds.filter_map(|seed| check(seed).err()).collect();
    assert!(failures.is_empty(), "{} stacks broke:\n{}", failures.len(), failures[..failures.len().min(20)].concat());
}

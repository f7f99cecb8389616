//! Random stacks that work, each with a newcomer that is written at random and may be damaged too.
//!
//! The seeds that are known to be hard mean nothing after a change to the order or the number of random choices.

use std::collections::{BTreeMap, BTreeSet};
use std::pin::pin;
use std::sync::Mutex;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use fastrand::Rng;
use modatlas::internal::within;
use modatlas::{BuildOptions, Catalog, Problem, Reservations};

use crate::careless::definition;
use crate::support::*;

pub const NEWCOMER: &str = "m";
const NAMES: [&str; 7] = ["a", "b", "c", "fx/1", "fx/2", "page", "new"];
const TEMPLATES: [&str; 3] = ["{name}", "fx/{name}", "t/{name}"];
const SIZES: [(u32, u32); 7] = [(4, 4), (8, 4), (8, 4), (16, 4), (16, 8), (7, 7), (1, 9)];
const IDS: [&str; 3] = ["p", "q", NEWCOMER];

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
pub const WITH_CLIPS: u64 = 1 << 32;
pub const CLIP_NAMES: [&str; 3] = ["a/x", "a/y", "b/x"];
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

/// No image that is there before the newcomer has the pixels of any other.
fn image_file(id: &'static str, name: &'static str, (width, height): (u32, u32)) -> (String, Vec<u8>) {
    static ENCODED: Mutex<BTreeMap<(&str, &str, u32, u32), (String, Vec<u8>)>> = Mutex::new(BTreeMap::new());
    let encode = || {
        let salt = xxhash_rust::xxh3::xxh3_64(format!("{id}:{name}").as_bytes()).to_le_bytes();
        let own = |x: u32, y: u32| [salt[0] ^ (x * 15) as u8, salt[1] ^ (y * 28) as u8, salt[2] | 64, 255];
        let image = if id == NEWCOMER { art(width, height) } else { painted(width, height, own) };
        layer(id).image(name, &image).files.remove(0)
    };
    ENCODED.lock().unwrap().entry((id, name, width, height)).or_insert_with(encode).clone()
}

/// A layer whose definitions can still be taken out. Each has a line of its own.
#[derive(Clone)]
struct Draft {
    files: Layer,
    entries: Vec<String>,
}

impl Draft {
    fn random(id: &'static str, has_clips: bool, random: &mut Rng) -> Self {
        let (mut files, rarity) = (layer(id), if id == "base" { 2 } else { 5 });
        for name in NAMES.into_iter().chain(has_clips.then_some("a/x")) {
            if random.u8(..rarity) == 0 || (id == "base" && (name == "a" || name.starts_with('f'))) {
                files.files.push(image_file(id, name, pick(&SIZES, random)));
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

    /// Removes the entry of the first fault, and counts it. Where that one was skipped anyway, the next fault would
    /// be first in the next build, so its entry goes too.
    fn remove_entries(&mut self, faults: &[&Problem]) -> usize {
        let mut places = BTreeSet::new();
        for fault in faults.iter().take_while(|it| (&it.mod_id, &it.file) == (&faults[0].mod_id, &faults[0].file)) {
            let Some(place) = fault.line.map(|line| line as usize - 1) else { break };
            places.insert(place);
            // A brace is a template's or a clip's, which may work elsewhere.
            let was_skipped = fault.is_error()
                && !self.entries[place].contains('{')
                && fault.code != ProblemCode::DefinitionCycle
                && self.files.id == "base"
                || fault.code == ProblemCode::DefinitionInvalid && fault.sprite.is_none();
            if !was_skipped {
                break;
            }
        }
        places.iter().rev().for_each(|&place| _ = self.entries.remove(place));
        places.len()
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

/// On this thread, and without measuring the memory: either would take longer than so small a build.
pub fn build_stack(layers: &[Layer]) -> Built {
    let mut game = game(layers.to_vec());
    (game.limits.image_side, game.limits.memory_bytes) = (64, Some(1 << 30));
    let mut build = pin!(async {
        let catalog = Catalog::open_async(&game).await.unwrap();
        catalog.load_async(Reservations::new(), &BuildOptions::default()).await?.resolve_async().await
    });
    loop {
        match within(Duration::MAX, || build.as_mut().poll(&mut Context::from_waker(Waker::noop()))) {
            Poll::Pending => {}
            Poll::Ready(Ok(atlas)) => return Built(atlas),
            // A mod has to be left out, which takes a new start.
            Poll::Ready(_) => return build_game(&game, |_| {}),
        }
    }
}

/// Adds as much of a random layer as works. None may, where a lower mod has rules about it.
fn extend(stack: &mut Vec<Layer>, id: &'static str, has_clips: bool, random: &mut Rng) -> Built {
    let (mut draft, mut changes) = (Draft::random(id, has_clips, random), 0);
    while changes < 60 {
        stack.push(draft.layer());
        let built = build_stack(stack);
        let faults = built.faults();
        let Some(&fault) = faults.first() else { return built };
        let is_own = fault.mod_id.as_deref() == Some(id);
        let file = draft.files.files.iter().position(|(path, _)| fault.file.as_ref() == Some(path));
        match (file, fault.line) {
            (Some(file), _) if is_own => _ = draft.files.files.remove(file),
            (None, Some(_)) if is_own => changes += draft.remove_entries(&faults) - 1,
            _ => draft = Draft::random(id, has_clips, random),
        }
        changes += 1;
        stack.pop();
    }
    build_stack(stack)
}

/// A stack with the newcomer in it, and what it came to before.
pub fn generate(seed: u64) -> (Vec<Layer>, Built) {
    let (mut random, mut stack, has_clips) = (Rng::with_seed(seed), Vec::new(), seed >= WITH_CLIPS);
    let mut before = extend(&mut stack, "base", has_clips, &mut random);
    for id in &IDS[..random.usize(..3)] {
        before = extend(&mut stack, id, has_clips, &mut random);
    }
    let newcomer = damaged(Draft::random(NEWCOMER, has_clips, &mut random).layer(), &mut random);
    stack.insert(random.usize(1..=stack.len()), newcomer);
    (stack, before)
}

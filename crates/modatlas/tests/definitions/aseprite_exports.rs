//! Each setting of Aseprite's exporter gives the artist's animation, or a warning that names it.

use modatlas::Play;
use serde_json::{Value, json};

use crate::support::*;

const SIDE: u32 = 4;

/// An export whose page is a row of cells, each of which shows its number.
struct Export {
    frames: Vec<Value>,
    meta: Value,
    page: RgbaImage,
}

fn rect(x: u32, y: u32, w: u32, h: u32) -> Value {
    json!({"x": x, "y": y, "w": w, "h": h})
}

fn export(names: impl IntoIterator<Item = impl ToString>) -> Export {
    let frame = |(cell, name): (u32, _)| {
        json!({
            "filename": ToString::to_string(&name), "frame": rect(cell * SIDE, 0, SIDE, SIDE), "duration": 100 + cell,
            "spriteSourceSize": rect(0, 0, SIDE, SIDE), "sourceSize": {"w": SIDE, "h": SIDE},
        })
    };
    let frames: Vec<_> = (0..).zip(names).map(frame).collect();
    let meta = json!({"app": "https://www.aseprite.org/", "image": "imp.png", "scale": "1"});
    Export { page: numbered(0..frames.len() as u32, SIDE), frames, meta }
}

/// Frames with the default names.
fn frames(title: &str, numbers: impl IntoIterator<Item = u32>) -> Vec<String> {
    numbers.into_iter().map(|number| format!("{title} {number}.aseprite")).collect()
}

impl Export {
    fn meta(mut self, key: &str, value: Value) -> Self {
        self.meta[key] = value;
        self
    }

    fn tags(self, tags: &[(&str, i32, i32)]) -> Self {
        let tag = |(name, from, to): &(&str, i32, i32)| json!({"name": name, "from": from, "to": to});
        self.meta("frameTags", tags.iter().map(tag).collect())
    }

    fn set(mut self, frame: usize, key: &str, value: Value) -> Self {
        self.frames[frame][key] = value;
        self
    }

    fn on(self, page: RgbaImage) -> Self {
        Self { page, ..self }
    }

    fn add_to(&self, layer: Layer) -> Layer {
        let text = json!({"frames": self.frames, "meta": self.meta}).to_string();
        layer.image("imp", &self.page).file("images/imp.json", text)
    }

    fn build(&self) -> Built {
        build([self.add_to(base())])
    }
}

#[track_caller]
fn assert_doubts(built: &Built, setting: &str) {
    let problem = built.fault(ProblemCode::SheetAmbiguous);
    assert!(problem.to_string().contains(setting), "{problem}");
}

#[test]
fn ignore_empty_with_tags_that_count_the_artists_frames() {
    let built = export(frames("imp", [0, 2, 3])).tags(&[("blink", 0, 1), ("walk", 2, 3)]).build().clean();
    assert_eq!((built.numbers("imp/blink"), built.numbers("imp/walk")), (vec![0], vec![1, 2]));
    assert_eq!(built.durations("imp/walk"), [101.0, 102.0]);
}

#[test]
fn ignore_empty_with_tags_that_count_the_exported_frames_is_a_guess() {
    let built = export(frames("imp", [0, 2, 3])).tags(&[("blink", 0, 0), ("walk", 1, 2)]).build();
    assert_eq!((built.numbers("imp/blink"), built.numbers("imp/walk")), (vec![0], vec![1, 2]));
    assert_doubts(&built, "Ignore Empty");
}

#[test]
fn one_tag_brings_the_tags_within_it_and_no_others() {
    let tags = [("idle", 0, 3), ("jump", 4, 6), ("land", 6, 6)];
    let built = export(frames("imp #jump", 0..3)).tags(&tags).build().clean();
    assert_eq!(built.names(), ["imp", "imp/jump", "imp/land"]);
    assert_eq!((built.numbers("imp/jump"), built.numbers("imp/land")), (vec![0, 1, 2], vec![2]));
}

#[test]
fn split_tags_repeats_the_frames_that_tags_share() {
    let names = [frames("imp #a", 0..2), frames("imp #attack2", 0..2)].concat();
    for tags in [&[("a", 1, 2), ("attack2", 2, 3)][..], &[]] {
        let built = export(&names).tags(tags).build().clean();
        assert_eq!((built.numbers("imp/a"), built.numbers("imp/attack2")), (vec![0, 1], vec![2, 3]));
    }
}

#[test]
fn names_in_the_artists_own_format_are_read_by_their_tags() {
    for format in ["{tag}_{n}", "imp-{tag}-{n}.png", "{tag}/{n}", "imp {tag} 00{n}"] {
        let name = |(tag, n): (&str, u32)| format.replace("{tag}", tag).replace("{n}", &n.to_string());
        let names = [("run", 0), ("run", 1), ("idle", 0)].map(name);
        let built = export(names).tags(&[("idle", 0, 0), ("run", 3, 4)]).build().clean();
        assert_eq!((built.numbers("imp/run"), built.numbers("imp/idle")), (vec![0, 1], vec![2]), "{format}");
    }
}

#[test]
fn split_layers_are_drawn_over_each_other_and_are_sprites_too() {
    let (body, hat) =
        (solid(SIDE, SIDE, [200, 100, 0, 255]), pasted(solid(SIDE, SIDE, CLEAR), &solid(1, 1, RED), 0, 0));
    let page = pasted(pasted(pasted(solid(12, SIDE, CLEAR), &body, 0, 0), &body, 4, 0), &hat, 8, 0);
    // `Ignore Empty` has left out the hat's first frame.
    let names = [frames("imp (body)", 0..2), frames("imp (hat)", [1])].concat();
    let layers = json!([{"name": "body", "blendMode": "normal"}, {"name": "hat", "blendMode": "multiply"}]);
    let built = export(names).on(page).meta("layers", layers).tags(&[("nod", 1, 1)]).build().clean();
    let dressed = pasted(body.clone(), &solid(1, 1, [200, 0, 0, 255]), 0, 0);
    assert_eq!(built.frames("imp"), [body, dressed.clone()]);
    assert_eq!((built.image("imp/nod"), built.image("imp/hat/nod")), (dressed, hat.clone()));
    assert_eq!(built.frames("imp/hat"), [solid(SIDE, SIDE, CLEAR), hat]);
}

#[test]
fn split_grid_makes_a_frame_of_each_cell() {
    let mut cells = export(["imp.aseprite"; 3]);
    for cell in 0..3 {
        cells = cells.set(cell, "spriteSourceSize", rect(cell as u32 * SIDE, 0, SIDE, SIDE));
    }
    assert_eq!(cells.build().clean().frames("imp"), columns(&numbered(0..3, SIDE), 3));
}

#[test]
fn inner_padding_is_no_part_of_a_frame() {
    let padded = export(["imp.aseprite"]).on(pasted(solid(7, 6, CLEAR), &art(3, 2), 2, 2));
    let built = padded.set(0, "frame", rect(0, 0, 7, 6)).set(0, "spriteSourceSize", rect(1, 2, 3, 2)).build().clean();
    assert_eq!(built.image("imp"), pasted(solid(SIDE, SIDE, CLEAR), &art(3, 2), 1, 2));
}

#[test]
fn merged_duplicates_keep_their_own_place_and_duration() {
    let mut merged = export(frames("imp", 0..3)).on(art(2, 2));
    // Older versions give the last, a linked cel, no trim.
    for (frame, trim) in [rect(0, 0, 2, 2), rect(2, 1, 2, 2), rect(0, 0, SIDE, SIDE)].into_iter().enumerate() {
        merged = merged.set(frame, "frame", rect(0, 0, 2, 2)).set(frame, "spriteSourceSize", trim);
    }
    let (built, at) = (merged.build().clean(), |x, y| pasted(solid(SIDE, SIDE, CLEAR), &art(2, 2), x, y));
    assert_eq!(built.frames("imp"), [at(0, 0), at(2, 1), at(2, 1)]);
    assert_eq!(built.durations("imp"), [100.0, 101.0, 102.0]);
}

#[test]
fn several_files_each_have_their_own_tags() {
    let names = [frames("bat", 0..2), frames("rat", 0..3)].concat();
    for tags in [[("fly", 0, 1), ("run", 0, 2)], [("bat/fly", 0, 1), ("rat/run", 0, 2)]] {
        let built = export(&names).tags(&tags).build().clean();
        assert_eq!((built.numbers("imp/bat/fly"), built.numbers("imp/rat/run")), (vec![0, 1], vec![2, 3, 4]));
        assert_eq!((built.numbers("imp/rat"), built.numbers("imp")), (vec![2, 3, 4], vec![0, 1, 2, 3, 4]));
    }
    assert_doubts(&export(&names).tags(&[("fly", 0, 1)]).build(), "--tagname-format");
}

#[test]
fn repeat_counts_are_written_out() {
    for (direction, repeat, numbers, play) in [
        ("forward", json!("2"), &[0, 1, 2, 0, 1, 2][..], Play::Once),
        ("reverse", json!(2), &[2, 1, 0, 2, 1, 0], Play::Once),
        ("pingpong", json!("3"), &[0, 1, 2, 1, 0, 1, 2], Play::Once),
        ("pingpong_reverse", json!("2"), &[2, 1, 0, 1, 2], Play::Once),
        ("pingpong", json!("0"), &[0, 1, 2], Play::PingPong),
    ] {
        let tags = json!([{"name": "t", "from": 0, "to": 2, "direction": direction, "repeat": repeat}]);
        let built = export(frames("imp", 0..3)).meta("frameTags", tags).build().clean();
        assert_eq!((&built.numbers("imp/t")[..], built.sprite("imp/t").play), (numbers, play), "{direction}");
    }
}

fn slice(name: &str, keys: &[(u32, [u32; 2])]) -> Value {
    let key = |&(frame, [x, y]): &(u32, [u32; 2])| json!({"frame": frame, "bounds": rect(1, 1, 2, 2), "pivot": {"x": x, "y": y}});
    json!({"name": name, "keys": keys.iter().map(key).collect::<Value>()})
}

#[test]
fn a_slices_pivot_is_each_tags_anchor() {
    let imp = || export(frames("imp", 0..2)).tags(&[("a", 0, 0), ("b", 1, 1)]);
    let built = imp().meta("slices", json!([slice("feet", &[(0, [1, 3]), (1, [0, 0])])])).build().clean();
    assert_eq!(
        ["imp", "imp/a", "imp/b"].map(|name| built.sprite(name).anchor),
        [[0.0, -0.5], [0.0, -0.5], [-0.25, 0.25]]
    );

    let two = |second: &str| json!([slice("hand", &[(0, [0, 0])]), slice(second, &[(0, [1, 3])])]);
    assert_eq!(imp().meta("slices", two("Pivot")).build().clean().sprite("imp/b").anchor, [0.0, -0.5]);
    assert_doubts(&imp().meta("slices", two("feet")).build(), "`pivot`");
    let moving = json!([slice("feet", &[(0, [1, 3]), (1, [0, 0])])]);
    assert_doubts(&imp().tags(&[("a", 0, 1)]).meta("slices", moving).build(), "pivot moves");
}

#[test]
fn a_stills_slices_are_sprites_with_their_nine_slices() {
    let key = json!({"frame": 0, "bounds": rect(1, 0, 3, 4), "center": rect(1, 2, 1, 1)});
    let built =
        export(["imp.aseprite"]).on(art(4, 4)).meta("slices", json!([{"name": "Panel", "keys": [key]}])).build();
    assert_eq!(built.image("imp/panel"), part(&art(4, 4), 1, 0, 3, 4));
    assert_eq!((built.slices("imp/panel"), built.slices("imp")), ([1.0, 1.0, 2.0, 1.0], [2.0, 1.0, 2.0, 1.0]));
}

#[test]
fn a_bad_tag_or_frame_costs_only_what_needs_it() {
    let imp = || export(frames("imp", 0..3));
    for bad in
        [json!({"name": "bad", "from": 7, "to": 9}), json!({"name": "bad", "from": 2, "to": 0}), json!({"name": "bad"})]
    {
        let built = imp().meta("frameTags", json!([{"name": "good", "from": 0, "to": 1}, bad])).build();
        assert!(built.fault(ProblemCode::SheetInvalid).message.contains("`bad`"));
        assert_eq!(built.names(), ["imp", "imp/good"]);
    }
    let built = imp().tags(&[("good", 0, 1), ("bad", 1, 2)]).set(2, "frame", json!("?")).build();
    assert!(built.fault(ProblemCode::SheetInvalid).message.contains("`imp 2.aseprite`"));
    assert_eq!((built.numbers("imp/good"), built.0.get("imp/bad")), (vec![0, 1], None));

    let built = imp().tags(&[("long", 1, 3)]).build();
    assert_doubts(&built, "ends early");
    assert_eq!(built.numbers("imp/long"), [1, 2]);

    let built = export(frames("imp", 8..11)).tags(&[("good", 0, 1), ("bad", 1, 90)]).build();
    assert_eq!((built.numbers("imp/good"), built.0.get("imp/bad")), (vec![0, 1], None));
}

#[test]
fn a_page_that_was_resized_on_export_is_cut_in_proportion() {
    let imp = export(frames("imp", 0..2)).meta("size", json!({"w": 8, "h": 4}));
    let built = imp.on(enlarged(&numbered(0..2, SIDE), 2)).build();
    assert_eq!(built.frames("imp"), columns(&enlarged(&numbered(0..2, SIDE), 2), 2));
    built.fault(ProblemCode::SheetAmbiguous);
}

#[test]
fn a_tag_repeated_past_the_limit_is_refused() {
    let tags: Value =
        (0..64).map(|n| json!({"name": format!("t{n}"), "from": 0, "to": 2, "repeat": "65535"})).collect();
    let built = export(frames("imp", 0..3)).meta("frameTags", tags).build();
    assert!(built.fault(ProblemCode::LimitExceeded).message.contains("1000000"));
}

/// Exports random timelines with each mix of the settings that choose and order frames.
#[test]
fn no_mix_of_settings_gives_a_tag_other_frames_in_silence() {
    let mut silent = 0;
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = random.i32(2..8);
        let mut tag = |name| {
            let from = random.i32(0..count);
            (name, from, random.i32(from..count))
        };
        let mut tags = ["run", "run2", "run 1"].map(&mut tag);
        tags.sort_by_key(|(_, from, to)| (*from, -to));
        let empty = random.i32(0..2 * count);
        let runs = match seed % 3 {
            0 => vec![("", 0, count - 1)],
            1 => vec![tags[random.usize(..3)]],
            _ => tags.to_vec(),
        };
        let (mut names, mut page) = (Vec::new(), solid(24 * SIDE, SIDE, CLEAR));
        for &(tag, from, to) in &runs {
            for frame in (from..=to).filter(|&frame| frame != empty) {
                let x = names.len() as i64 * i64::from(SIDE);
                page = pasted(page, &numbered(frame as u32..frame as u32 + 1, SIDE), x, 0);
                let tag = if tag.is_empty() { String::new() } else { format!(" #{tag}") };
                let number = if from < to { format!(" {}", frame - from) } else { String::new() };
                names.push(format!("imp{tag}{number}.aseprite"));
            }
        }
        let built = export(&names).on(page).tags(&tags).build();
        // Without one of its first frames, `run` may be called what the tag `run 1` is.
        let is_undecidable = tags.iter().any(|&(name, from, _)| name == "run" && (from..from + 2).contains(&empty));
        if is_undecidable || names.is_empty() || !built.faults().is_empty() {
            continue;
        }
        silent += 1;
        for (name, from, to) in tags {
            let wanted: Vec<_> = (from..=to).filter(|&frame| frame != empty).collect();
            let is_exported = seed % 3 == 0 || runs.iter().any(|run| run.0 == name) && !wanted.is_empty();
            if is_exported || built.0.get(&format!("imp/{name}")).is_some() {
                assert_eq!(built.numbers(&format!("imp/{name}")), wanted, "{seed}: {name} of {tags:?} in {names:?}");
            }
        }
    }
    assert!(silent > 200, "only {silent} exports were read without a doubt");
}

#[test]
fn layers_that_share_a_name_keep_their_order() {
    let layers = ["fill", "line", "fill", "Layer #1"];
    let dot = |x: i64, color| pasted(solid(SIDE, SIDE, CLEAR), &solid(4, 1, color), x, 0);
    let cells = [dot(0, RED), dot(1, GREEN), dot(2, BLUE), dot(3, WHITE)];
    let page = (0..).zip(&cells).fold(solid(16, SIDE, CLEAR), |page, (n, cell)| pasted(page, cell, 4 * n, 0));
    let export = export(layers.map(|layer| format!("imp ({layer}).aseprite"))).on(page);
    let built = export.meta("layers", layers.map(|name| json!({"name": name})).into()).build().clean();
    assert_eq!(part(&built.image("imp"), 0, 0, 4, 1), row(&[RED, GREEN, BLUE, WHITE]));
    assert_eq!(part(&built.image("imp/fill"), 0, 0, 4, 1), row(&[RED, RED, BLUE, BLUE]));
}

#[test]
fn a_frames_number_is_told_from_the_digits_of_a_tag() {
    for (format, second) in [("imp #{tag} {n}.aseprite", "hit 2"), ("{tag}_{n}", "hit_2"), ("{tag}{n}", "hit2")] {
        let name = |tag, n: i32| format.replace("{tag}", tag).replace("{n}", &n.to_string());
        let names = (0..4).map(|n| name("hit", n)).chain((0..2).map(|n| name(second, n)));
        let built = export(names).tags(&[("hit", 1, 4), (second, 5, 6)]).build().clean();
        assert_eq!((built.numbers("imp/hit"), built.numbers(&format!("imp/{second}"))), (vec![0, 1, 2, 3], vec![4, 5]));
    }
}

#[test]
fn split_tags_work_with_titles_in_the_list_of_tags() {
    let names = [frames("bat #idle", 0..2), frames("rat #idle", 0..2)].concat();
    let built = export(&names).tags(&[("bat/idle", 1, 2), ("rat/idle", 3, 4)]).build().clean();
    assert_eq!((built.numbers("imp/bat/idle"), built.numbers("imp/rat/idle")), (vec![0, 1], vec![2, 3]));
    assert_eq!(export(&names[..2]).tags(&[("bat/idle", 1, 2)]).build().clean().names(), ["imp", "imp/idle"]);
}

#[test]
fn files_of_one_frame_keep_the_digits_of_their_titles() {
    let built = export(["orc 0.ase", "orc 1.ase", "orc2.ase", "tree1.ase", "tree2.ase"]).build().clean();
    assert_eq!(built.names(), ["imp", "imp/orc", "imp/orc2", "imp/tree1", "imp/tree2"]);
}

#[test]
fn a_tag_of_only_empty_frames_is_no_error() {
    let built = export(frames("imp", [0, 2, 3])).tags(&[("gone", 1, 1), ("walk", 2, 3)]).build();
    assert_doubts(&built, "`gone`");
}

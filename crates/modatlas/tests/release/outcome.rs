//! What a build comes to, in a form that is the same for the release's command and for today's code.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use modatlas::{BuildOptions, Frame, Game, Severity, Sprite};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

/// The text of each, by its name.
pub type Fields = BTreeMap<String, String>;

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    /// The errors and warnings.
    pub faults: Vec<Fault>,
    pub sprites: BTreeMap<String, Fields>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Fault {
    pub code: String,
    #[serde(rename = "mod")]
    pub layer: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub message: String,
}

pub struct Difference {
    /// Or `!` and the code of a new error or warning.
    pub sprite: String,
    pub field: String,
    pub released: String,
    pub today: String,
}

/// As RGBA, with an array's slices one below the other.
struct Page {
    size: [usize; 2],
    pixels: Vec<u8>,
}

impl Outcome {
    pub fn of_today(game: &Game) -> Self {
        let mut options = BuildOptions::default();
        options.trust_from_code = true;
        let atlas = modatlas::build(game, &options, |_, _| {}).unwrap();
        let page = |page: &modatlas::Page| Page {
            size: [page.width as usize, page.height as usize],
            pixels: (0..page.layers).map(|slice| page.level(slice, 0)).collect::<Vec<_>>().concat(),
        };
        let pages: Vec<_> = atlas.pages.iter().map(page).collect();
        let faults = atlas.problems.iter().filter(|problem| problem.severity != Severity::Note);
        Self {
            faults: faults.map(|problem| serde_json::from_value(json!(problem)).unwrap()).collect(),
            sprites: atlas
                .sprites
                .iter()
                .map(|(name, it)| (name.to_string(), fields(&as_packed(it), &pages)))
                .collect(),
        }
    }

    /// Reads what `modatlas pack --out` has written.
    pub fn of_packed(folder: &Path) -> Self {
        let index: Value = serde_json::from_slice(&std::fs::read(folder.join("atlas.json")).unwrap()).unwrap();
        let page = |page: &Value| {
            let mut reader = image::ImageReader::open(folder.join(page["file"].as_str().unwrap())).unwrap();
            reader.no_limits();
            Page {
                size: [whole(&page["width"]), whole(&page["height"])],
                pixels: reader.decode().unwrap().into_bytes(),
            }
        };
        let pages: Vec<_> = items(&index["pages"]).iter().map(page).collect();
        let faults = items(&index["problems"]).iter().filter(|problem| problem["severity"] != "note");
        let sprites = index["sprites"].as_object().unwrap();
        Self {
            faults: faults.map(|problem| Fault::deserialize(problem).unwrap()).collect(),
            sprites: sprites.iter().map(|(name, sprite)| (name.clone(), fields(sprite, &pages))).collect(),
        }
    }

    /// With one short digest in place of each sprite's fields.
    pub fn digested(self) -> Self {
        let digested = |fields: Fields| {
            digest(&fields.iter().flat_map(|(name, text)| [name, "=", text, ";"]).collect::<String>().into_bytes())
        };
        Self::of_digests(self.faults, self.sprites.into_iter().map(|(name, fields)| (name, digested(fields))))
    }

    pub fn of_digests(faults: Vec<Fault>, digests: impl Iterator<Item = (String, String)>) -> Self {
        Self { faults, sprites: digests.map(|(name, digest)| (name, [("digest".into(), digest)].into())).collect() }
    }

    /// `self` is the release's.
    pub fn differences(&self, today: &Self) -> Vec<Difference> {
        let mut differences = Vec::new();
        let mut add = |sprite: &str, field: &str, released: &str, today: &str| {
            let [sprite, field, released, today] = [sprite, field, released, today].map(str::to_owned);
            differences.push(Difference { sprite, field, released, today });
        };
        for fault in &today.faults {
            if !self.faults.iter().any(|it| (&it.code, &it.layer, &it.file) == (&fault.code, &fault.layer, &fault.file))
            {
                let [layer, file] = [&fault.layer, &fault.file].map(|it| it.as_deref().unwrap_or_default());
                let code = format!("!{}", fault.code);
                add(&code, &code, "-", &format!("{layer}: {file}: {}", fault.message));
            }
        }
        for name in self.sprites.keys().chain(today.sprites.keys()).collect::<BTreeSet<_>>() {
            match (self.sprites.get(name), today.sprites.get(name)) {
                (Some(released), Some(today)) => {
                    for (field, text) in released.iter().filter(|(field, text)| today[*field] != **text) {
                        add(name, field, text, &today[field]);
                    }
                }
                (Some(_), None) => add(name, "lost name", "a sprite", "-"),
                (None, _) => add(name, "new name", "-", "a sprite"),
            }
        }
        differences
    }
}

/// As `atlas.json` has it.
fn as_packed(sprite: &Sprite) -> Value {
    let frame = |&Frame { page, layer, rect, offset, source_size, size, duration_ms, .. }: &Frame| {
        json!({
            "page": page, "layer": layer, "rect": rect, "offset": offset, "source_size": source_size, "size": size,
            "duration_ms": duration_ms,
        })
    };
    let frames = |frames: &[Frame]| frames.iter().map(frame).collect::<Vec<_>>();
    json!({
        "size": sprite.size,
        "anchor": sprite.anchor,
        "nine_slice": sprite.nine_slice,
        "play": sprite.play,
        "frames": frames(&sprite.frames),
        "facings": sprite.facings,
        "first_facing": sprite.first_facing,
        "clips": sprite.clips,
        "events": sprite.events.iter().map(|(frame, name)| json!({"frame": frame, "name": name})).collect::<Vec<_>>(),
        "points": sprite.points,
        "data": sprite.data.as_ref().map(|data| data.text()),
        "team": sprite.team.as_ref().map(|it| json!({"ramp": it.ramp, "brightest": it.brightest, "frames": frames(&it.frames)})),
    })
}

fn fields(sprite: &Value, pages: &[Page]) -> Fields {
    let each = |frames: &Value, of: &dyn Fn(&Value) -> String| runs(items(frames).iter().map(of).collect());
    let (frames, team) = (&sprite["frames"], &sprite["team"]);
    let plain = ["size", "anchor", "nine_slice", "play", "facings", "clips", "events", "points", "data"];
    let others = [
        ("first_facing", text(&json!(sprite["first_facing"].as_f64().unwrap_or(0.0)))),
        ("pixels", each(frames, &|frame| pixels(frame, pages))),
        ("frame sizes", each(frames, &|frame| text(&frame["size"]))),
        ("trimmed", each(frames, &|frame| (items(&frame["rect"])[2..] != *items(&frame["source_size"])).to_string())),
        ("durations", each(frames, &|frame| text(&frame["duration_ms"]))),
        ("team ramp", format!("{} {}", text(&team["ramp"]), text(&team["brightest"]))),
        ("team mask", each(&team["frames"], &|frame| pixels(frame, pages))),
    ];
    let all = plain.map(|name| (name, text(&sprite[name]))).into_iter().chain(others);
    all.map(|(name, text)| (name.to_owned(), text)).collect()
}

/// The size and digest of the untrimmed frame, with its hidden pixels cleared.
fn pixels(frame: &Value, pages: &[Page]) -> String {
    let [x, y, width, height] = [0, 1, 2, 3].map(|place| whole(&frame["rect"][place]));
    let [[left, top], size] = ["offset", "source_size"].map(|key| [0, 1].map(|place| whole(&frame[key][place])));
    let page = &pages[whole(&frame["page"])];
    let mut untrimmed = vec![[0; 4]; size[0] * size[1]];
    for row in 0..height {
        let start = (whole(&frame["layer"]) * page.size[1] + y + row) * page.size[0] + x;
        for (column, pixel) in page.pixels.as_chunks::<4>().0[start..][..width].iter().enumerate() {
            if pixel[3] > 0 {
                untrimmed[(top + row) * size[0] + left + column] = *pixel;
            }
        }
    }
    format!("{}×{}:{}", size[0], size[1], digest(untrimmed.as_flattened()))
}

/// Numbers are to a thousandth. What is absent and what is empty read the same.
fn text(value: &Value) -> String {
    let joined = |texts: Vec<String>| if texts.is_empty() { "-".to_owned() } else { format!("({})", texts.join(" ")) };
    match value {
        // The odd addend keeps common values, such as 1/16, from lying where the last bit decides how they round.
        Value::Number(number) => ((number.as_f64().unwrap() * 1000.0 + 0.5371).floor() / 1000.0).to_string(),
        Value::Array(items) => joined(items.iter().map(text).collect()),
        Value::Object(map) => {
            let sorted: BTreeMap<_, _> = map.iter().collect();
            joined(sorted.iter().map(|(key, value)| format!("{key}:{}", text(value))).collect())
        }
        Value::String(text) => text.clone(),
        Value::Bool(value) => value.to_string(),
        Value::Null => "-".to_owned(),
    }
}

fn runs(texts: Vec<String>) -> String {
    let run = |run: &[String]| if run.len() == 1 { run[0].clone() } else { format!("{}*{}", run[0], run.len()) };
    format!("[{}]", texts.chunk_by(String::eq).map(run).collect::<Vec<_>>().join(" "))
}

fn digest(bytes: &[u8]) -> String {
    format!("{:05x}", xxh3_64(bytes) >> 44)
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn whole(number: &Value) -> usize {
    number.as_u64().unwrap() as usize
}

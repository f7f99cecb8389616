//! Random fields of definitions, most of which fit the sprite that they are written for.

use crate::art::{CLIPS, RAMP};
use crate::dice::Dice;

/// Roughly what a name comes to. Where this is wrong, the release complains and the definition is left out.
#[derive(Clone)]
pub struct Sketch {
    pub name: String,
    /// In logical units.
    pub frame: [u32; 2],
    pub columns: u32,
    pub rows: u32,
    /// Those that are drawn.
    pub facings: u32,
    pub clips: Vec<&'static str>,
    /// The layer that has its first image.
    pub drawn_by: Option<&'static str>,
}

impl Sketch {
    pub fn still(name: &str, frame: [u32; 2]) -> Self {
        Self { name: name.to_owned(), frame, columns: 1, rows: 1, facings: 1, clips: Vec::new(), drawn_by: None }
    }

    pub fn frames(&self) -> u32 {
        self.columns * self.rows
    }

    pub fn image_size(&self) -> [u32; 2] {
        [self.frame[0] * self.columns, self.frame[1] * self.rows]
    }

    pub fn clip(&self, clip: &str) -> Self {
        Self {
            columns: 2,
            rows: self.facings,
            facings: self.facings,
            ..Self::still(&format!("{}/{clip}", self.name), self.frame)
        }
    }
}

/// Joins those that aren't empty.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().filter(|item| !item.is_empty()).collect::<Vec<_>>().join(", ")
}

pub struct Fields<'a> {
    pub dice: &'a Dice,
    /// What can be a source. It is never empty.
    pub sources: &'a [Sketch],
}

impl Fields<'_> {
    /// A sprite, or now and then one of its clips.
    pub fn source(&self) -> Sketch {
        let mut sprite = self.dice.pick(self.sources);
        // Most of the rules are about animations.
        if sprite.frames() == 1 {
            sprite = self.dice.pick(self.sources);
        }
        if !sprite.clips.is_empty() && self.dice.one_in(4) {
            sprite.clip(self.dice.pick(&sprite.clips))
        } else {
            sprite
        }
    }

    fn color(&self) -> &'static str {
        self.dice.pick(&[r##""#ff8040""##, r##""#2060c0""##, r##""#40e08080""##])
    }

    fn place(&self) -> String {
        format!("({}, {})", self.dice.below(4), self.dice.below(4))
    }

    fn places(&self, count: u32) -> String {
        list((0..count).map(|_| self.place()))
    }

    /// For an image with `scale` pixels to a logical unit.
    pub fn cut(&self, sprite: &Sketch, scale: u32) -> String {
        let [width, height] = sprite.frame.map(|side| side * scale);
        match (sprite.columns, sprite.rows) {
            (_, 1) if width == height && self.dice.one_in(2) => "strip: Horizontal".to_owned(),
            (1, _) if width == height && self.dice.one_in(2) => "strip: Vertical".to_owned(),
            _ => {
                let count = self.dice.maybe(8, format!(", count: {}", sprite.frames()));
                format!("grid: (frame: ({width}, {height}){count})")
            }
        }
    }

    /// The field, and how many frames it leaves.
    pub fn choice(&self, frames: u32) -> (String, u32) {
        let [one, other] = [(); 2].map(|()| self.dice.below(frames));
        match self.dice.below(5) {
            0 => (format!("frames: [{one}]"), 1),
            1 => (format!("frames: [{one}, {other}]"), 2),
            2 => (format!(r#"frames: ["{one}-{other}", 0]"#), one.abs_diff(other) + 2),
            3 => (format!("start: {one}"), 1),
            _ => (format!("start: {}, length: {}", one.min(other), one.abs_diff(other) + 1), one.abs_diff(other) + 1),
        }
    }

    pub fn edits(&self) -> String {
        format!("edits: [{}]", list((0..self.dice.pick(&[1, 1, 2, 3])).map(|_| self.edit())))
    }

    fn edit(&self) -> String {
        let (dice, color) = (self.dice, self.color());
        match dice.below(18) {
            0 | 1 => "FlipX".to_owned(),
            2 => "FlipY".to_owned(),
            3 | 4 => format!("Turn({})", dice.pick(&[1, 2, 3, -1])),
            5 => format!("Crop({}size: (3, 2))", dice.maybe(2, "at: (1, 1), ")),
            6 => {
                let (size, filter) = (dice.pick(&["8, 8", "6, 4", "3, 5"]), dice.pick(&["Nearest", "Linear"]));
                format!("Resize(size: ({size}){})", dice.maybe(2, format!(", filter: {filter}")))
            }
            7 => format!("Tint({color})"),
            8 => "Opacity(0.5)".to_owned(),
            9 => "Grayscale".to_owned(),
            10 => format!("Colorize({color})"),
            11 => "Hue(120)".to_owned(),
            12 => format!(r##"Remap({{"#ff00ff": {color}}})"##),
            13 => {
                let area = dice.pick(&[format!("mask: {:?}", self.source().name), format!("ramp: {RAMP}")]);
                format!("TeamColor(color: {color}, {area})")
            }
            14 | 15 => format!("Outline(color: {color}{})", dice.pick(&["", ", width: 1", ", width: 2"])),
            16 => format!("Mask({:?})", self.source().name),
            _ => "MaskCircle".to_owned(),
        }
    }

    /// Of `frames` in each facing.
    pub fn timing(&self, frames: u32) -> String {
        let dice = self.dice;
        let durations = format!("durations_ms: [{}]", list((0..frames).map(|_| (20 * dice.among(1..=9)).to_string())));
        let pace = dice.pick(&["fps: 8", "fps: 20", "duration_ms: 600", &durations]).to_owned();
        let play = dice.maybe(3, format!("play: {}", dice.pick(&["Loop", "Once", "PingPong"])));
        if frames > 1 { list([pace, play]) } else { String::new() }
    }

    fn events(&self, frames: u32) -> String {
        let event = format!("{}: {:?}", self.dice.below(frames), self.dice.pick(&["step", "shot"]));
        format!("events: {{{}}}", if self.dice.one_in(6) { "" } else { &event })
    }

    fn points(&self, sprite: &Sketch) -> String {
        let point = match self.dice.below(6) {
            0 => format!("(at: {}, around: (2, 2))", self.place()),
            1 => format!("(facings: [{}])", self.places(sprite.facings)),
            2 => format!("(frames: [{}])", self.places(sprite.frames() / self.dice.pick(&[1, sprite.facings]))),
            _ => self.place(),
        };
        format!("points: {{{:?}: {point}}}", self.dice.pick(&["p", "q"]))
    }

    /// What any definition may add. Each is there about one time in `rarity`.
    pub fn extras(&self, sprite: &Sketch, rarity: u32) -> String {
        let (dice, frames) = (self.dice, (sprite.frames() / sprite.facings).max(1));
        let anchors = ["anchor: (0.25, -0.5)", "anchor: (0, -0.5)", "anchor_px: (1, 3)", "anchor_px: (3, 2)"];
        let teams = [format!("team: (mask: {:?})", self.source().name), format!("team: (ramp: {RAMP})")];
        let slices = ["nine_slice: (left: 1, top: 2)", "nine_slice: (left: 1, right: 1, top: 0, bottom: 1)"];
        list([
            dice.maybe(rarity.div_ceil(2), self.edits()),
            dice.maybe(rarity.div_ceil(2), self.timing(frames)),
            dice.maybe(rarity, dice.pick(&anchors)),
            dice.maybe(rarity * 2, dice.pick(&["size: (12, 12)", "size: (5, 3)", "scale: 2", "scale: 0.5"])),
            dice.maybe(rarity * 3, dice.pick(&slices)),
            dice.maybe(rarity * 3, dice.pick(&["trim: false", "trim: false", "trim: true", "pack: false"])),
            dice.maybe(rarity, dice.pick(&teams)),
            dice.maybe(rarity, self.points(sprite)),
            dice.maybe(rarity * 3, self.events(frames)),
            dice.maybe(rarity * 2, format!("data: (speed: {})", dice.below(100))),
        ])
    }

    /// For a sheet with a row for each facing that is drawn.
    pub fn facings(&self, sprite: &Sketch, has_stride: bool) -> String {
        let dice = self.dice;
        let forms: &[&str] = match sprite.rows {
            1 => &["count: 2, first: East, mirror: true", "count: 2, first: West, mirror: true", "count: 1"],
            2 => &[
                "count: 2",
                "count: 2, first: East",
                "order: [South, North]",
                "count: 4, first: NorthEast, mirror: true",
            ],
            3 => &["count: 4, mirror: true", "count: 4, first: South, mirror: true", "count: 3"],
            _ => &["count: 4, first: NorthEast", "count: 4, clockwise: false", "order: [South, West, East, North]"],
        };
        let form = dice.pick(forms);
        match dice.below(4) {
            _ if has_stride => format!("facings: ({form}, stride: {})", sprite.columns),
            0 => format!("facings: {}", sprite.rows),
            1 => format!("facings: ({form}, interleaved: true)"),
            _ => format!("facings: ({form})"),
        }
    }

    /// Some clips, which are added to the sketch. One that it has already may only be built on.
    pub fn clips(&self, sprite: &mut Sketch, has_stride: bool) -> String {
        let dice = self.dice;
        let mut clips = Vec::new();
        let sure = dice.pick(&CLIPS);
        for name in CLIPS {
            if name != sure && dice.one_in(2) {
                continue;
            }
            let in_a_facing = (sprite.frames() / sprite.facings).max(1);
            let mut length = dice.among(1..=in_a_facing.min(3));
            let start = dice.below(in_a_facing - length + 1) * if has_stride { 1 } else { sprite.facings };
            let is_known = sprite.clips.contains(&name);
            let frames = match dice.below(12) {
                0..=5 if is_known => dice.maybe(4, "length: 1"),
                0 | 6 => format!(
                    "frames: [{}]",
                    list((0..length * sprite.facings).map(|_| dice.below(sprite.frames()).to_string()))
                ),
                1 | 7 => {
                    let art = self.source();
                    length = art.frames();
                    let source = dice.pick(&[&art.name, &art.name, &art.name, "absent"]);
                    let is_optional = source == "absent" || dice.one_in(4);
                    format!("from: {source:?}, facings: 1{}", if is_optional { ", optional: true" } else { "" })
                }
                2 => {
                    length = 1;
                    dice.maybe(2, format!("start: {start}"))
                }
                _ => format!("start: {start}, length: {length}"),
            };
            let mut extras = self.extras(&Sketch { columns: length, ..sprite.clip(name) }, 8);
            if !extras.contains("events") {
                extras = list([extras, dice.maybe(4, self.events(length))]);
            }
            clips.push(format!("{name:?}: ({})", list([frames, extras])));
            if !is_known {
                sprite.clips.push(name);
            }
        }
        format!("clips: {{{}}}", list(clips))
    }

    pub fn shape(&self) -> String {
        let shape = self.dice.pick(&["Circle", "Ring(width: 1)", "Rect(radius: 2)", "Rect()"]);
        list([format!("shape: {shape}"), self.dice.maybe(2, format!("color: {}", self.color()))])
    }

    /// With `first` as one overlay's source, mostly the lowest's.
    pub fn composite(&self, first: &str) -> String {
        let dice = self.dice;
        let overlay = |_| {
            let from = format!("from: {:?}", self.source().name);
            let source = match dice.below(10) {
                0 | 1 => self.shape(),
                2 => r#"from: "absent", optional: true"#.to_owned(),
                3 => format!("{from}, optional: true"),
                4 => format!("{from}, frames: [0]"),
                5 => format!("layers: [({from}), ({})]", self.shape()),
                _ => from,
            };
            let fields = [
                source,
                dice.maybe(2, format!("at: {}", dice.pick(&["(0, 0)", "(1, 2)", "(-2, 1)", "(3, -1)"]))),
                dice.maybe(4, dice.pick(&["size: (2, 2)", "size: (6, 3)"])),
                dice.maybe(4, format!("blend: {}", dice.pick(&["Normal", "Add", "Multiply"]))),
                dice.maybe(5, self.edits()),
            ];
            format!("({})", list(fields))
        };
        let mut overlays: Vec<_> = (0..dice.pick(&[1, 1, 2])).map(overlay).collect();
        overlays.insert(
            usize::from(dice.one_in(5)),
            format!("({})", list([first.to_owned(), dice.maybe(6, self.edits())])),
        );
        list([format!("layers: [{}]", list(overlays)), dice.maybe(5, "canvas: (8, 6)"), dice.maybe(3, "grow: true")])
    }
}

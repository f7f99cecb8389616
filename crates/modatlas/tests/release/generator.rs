//! Random games and mods, written as their authors would: each thing is about what is there already.
//!
//! A stack depends on its seed alone. After any change to what is generated, record the results again.

use crate::art::{self, CLIPS};
use crate::dice::Dice;
use crate::fields::{Fields, Sketch, list};
use crate::support::{Layer, layer};

const LAYERS: [&str; 4] = ["base", "m1", "m2", "m3"];
const STILLS: [&str; 6] = ["a", "b", "fx/1", "fx/2", "fx/10", "k/x"];
const SHEETS: [&str; 5] = ["u/x", "u/y", "u/z", "v", "w"];
const MADE: [&str; 5] = ["c", "d", "e", "f", "u/d"];
const FRAMES: [[u32; 2]; 6] = [[4, 4], [4, 4], [4, 4], [6, 4], [4, 6], [8, 8]];

/// What can be left out by itself: a file, or one definition in a file.
pub struct Item {
    pub layer: &'static str,
    pub path: String,
    /// A definition's.
    pub key: Option<String>,
    content: Vec<u8>,
}

/// Each definition has a line of its own, from the first.
pub fn assemble<'a>(items: impl IntoIterator<Item = &'a Item>) -> Vec<Layer> {
    let mut stack = vec![layer("base")];
    for item in items {
        if stack.last().unwrap().id != item.layer {
            stack.push(layer(item.layer));
        }
        let files = &mut stack.last_mut().unwrap().files;
        match files.iter_mut().find(|(path, _)| *path == item.path) {
            Some((_, text)) => _ = text.splice(text.len() - 1..text.len() - 1, item.content.iter().copied()),
            None if item.key.is_some() => files.push((item.path.clone(), [b"{", &item.content[..], b"}"].concat())),
            None => files.push((item.path.clone(), item.content.clone())),
        }
    }
    stack
}

pub fn generate(seed: u64) -> Vec<Item> {
    let dice = &Dice::new(seed);
    let mut author = Author {
        dice,
        meets_corrections: seed < 100,
        layer: "base",
        folder: "",
        scale: 1,
        items: Vec::new(),
        sprites: Vec::new(),
        pages: Vec::new(),
    };
    author.write_base();
    for id in &LAYERS[1..=dice.pick(&[0, 1, 1, 1, 2, 2, 2, 3, 3, 3])] {
        author.write_mod(id);
    }
    author.items
}

struct Author<'a> {
    dice: &'a Dice,
    /// Only the first seeds write the sheets that are now read otherwise, so that a wide search isn't full of those.
    meets_corrections: bool,
    layer: &'static str,
    /// A part's, with its `/`.
    folder: &'static str,
    /// The mod's `scale`.
    scale: u32,
    items: Vec<Item>,
    sprites: Vec<Sketch>,
    /// Of imported sheets, with their sizes.
    pages: Vec<(String, [u32; 2])>,
}

impl Author<'_> {
    fn write_base(&mut self) {
        let dice = self.dice;
        if dice.one_in(6) {
            let rule = dice.pick(&["filter: Nearest", "filter: Linear, mip_levels: 2", "trim: false"]);
            self.file("atlas.ron", format!(r#"(groups: [(name: "units", sprites: ["u/*", "c"], {rule})])"#));
        }
        for _ in 0..dice.among(2..=4) {
            self.still();
        }
        for _ in 0..dice.among(1..=3) {
            self.animation();
        }
        for _ in 0..dice.among(2..=5) {
            match dice.below(8) {
                0 | 1 => self.template(),
                2 => self.retouch(),
                _ => self.derive(),
            }
        }
    }

    fn write_mod(&mut self, id: &'static str) {
        let dice = self.dice;
        (self.layer, self.folder, self.scale) = (id, "", if dice.one_in(6) { 2 } else { 1 });
        let (other, has_part) = (if id == "m1" { "m2" } else { "m1" }, dice.one_in(6));
        let switch = dice.pick(&[format!("with: [{other:?}]"), r#"option: "On", default: true"#.to_owned()]);
        let manifest = [
            if self.scale == 2 { "scale: 2".to_owned() } else { String::new() },
            if id != "m1" && dice.one_in(3) { r#"requires: {"m1": "*"}"#.to_owned() } else { String::new() },
            if has_part { format!(r#"parts: [(folder: "part", {switch})]"#) } else { String::new() },
        ];
        self.file("mod.ron", format!("({})", list(manifest)));
        for _ in 0..dice.among(1..=8) {
            self.change();
        }
        if has_part {
            self.folder = "part/";
            self.replace();
            self.change();
        }
    }

    fn change(&mut self) {
        match self.dice.below(20) {
            0..=5 => self.replace(),
            6..=10 => self.retouch(),
            11..=13 => self.derive(),
            14 | 15 => self.template(),
            16 => self.still(),
            17 => self.repaint_page(),
            _ => self.animation(),
        }
    }

    fn fields(&self) -> Fields<'_> {
        Fields { dice: self.dice, sources: &self.sprites }
    }

    /// Of two for one path or key, the first stays.
    fn add(&mut self, path: &str, key: Option<&str>, content: Vec<u8>) {
        let item =
            Item { layer: self.layer, path: format!("{}{path}", self.folder), key: key.map(Into::into), content };
        if !self.items.iter().any(|it| (it.layer, &it.path, &it.key) == (item.layer, &item.path, &item.key)) {
            self.items.push(item);
        }
    }

    fn file(&mut self, path: &str, content: impl Into<Vec<u8>>) {
        self.add(path, None, content.into());
    }

    fn image(&mut self, name: &str, size: [u32; 2], scale: u32) {
        self.file(&format!("images/{name}.png"), art::png(size.map(|side| side * scale), self.dice));
    }

    fn define(&mut self, key: &str, fields: impl IntoIterator<Item = String>) {
        self.add("sprites/all.ron", Some(key), format!("{key:?}: ({}),\n", list(fields)).into());
    }

    /// The base takes a new name. A mod's may be that of a sprite below.
    fn name(&self, names: &[&'static str]) -> &'static str {
        let mut free = names.to_vec();
        free.retain(|name| self.sprites.iter().all(|it| it.name != *name));
        if free.is_empty() || self.layer != "base" && self.dice.one_in(2) {
            self.dice.pick(names)
        } else {
            self.dice.pick(&free)
        }
    }

    fn note(&mut self, sprite: Sketch) {
        self.sprites.retain(|it| it.name != sprite.name);
        self.sprites.push(sprite);
    }

    fn drawn(&self, name: &str) -> Sketch {
        Sketch { drawn_by: Some(self.layer), ..Sketch::still(name, self.dice.pick(&FRAMES)) }
    }

    fn still(&mut self) {
        let sprite = self.drawn(self.name(&STILLS));
        self.image(&sprite.name, sprite.frame, self.scale);
        if !self.sprites.is_empty() && self.dice.one_in(4) {
            self.define(&sprite.name, [self.fields().extras(&sprite, 3)]);
        }
        self.note(sprite);
    }

    fn animation(&mut self) {
        let sprite = Sketch { columns: self.dice.among(2..=4), ..self.drawn(self.name(&SHEETS)) };
        match self.dice.below(16) {
            0..=2 => self.plain_sheet(sprite),
            3..=8 => self.unit(sprite),
            9 => self.unit_of_separate_clips(sprite),
            10..=12 => self.aseprite(sprite),
            13 | 14 => self.packed_sheet(sprite),
            _ => self.sparrow(sprite),
        }
    }

    fn plain_sheet(&mut self, mut sprite: Sketch) {
        (sprite.columns, sprite.rows) = self.dice.pick(&[(sprite.columns, 1), (1, sprite.columns), (2, 2)]);
        let (mut size, mut cut) = (sprite.image_size(), self.fields().cut(&sprite, self.scale));
        if self.dice.one_in(4) {
            let ([width, height], gap) = (sprite.frame.map(|side| side * self.scale), self.scale);
            size = [size[0] + sprite.columns + 1, size[1] + sprite.rows + 1];
            cut = format!("grid: (frame: ({width}, {height}), margin: {gap}, spacing: {gap})");
        }
        self.image(&sprite.name, size, self.scale);
        self.define(&sprite.name, [cut, self.fields().extras(&sprite, 4)]);
        self.note(sprite);
    }

    fn unit(&mut self, mut sprite: Sketch) {
        let dice = self.dice;
        sprite.rows = dice.pick(&[1, 1, 2, 2, 3, 4]);
        let (has_facings, has_clips) = dice.pick(&[(true, true), (true, true), (false, true), (true, false)]);
        let has_stride = has_facings && has_clips && dice.one_in(3);
        let mut fields = vec![self.fields().cut(&sprite, self.scale)];
        if has_facings {
            sprite.facings = sprite.rows;
            fields.push(self.fields().facings(&sprite, has_stride));
        }
        if has_clips {
            fields.push(self.fields().clips(&mut sprite, has_stride));
        }
        fields.push(self.fields().extras(&sprite, 4));
        self.image(&sprite.name, sprite.image_size(), self.scale);
        if has_clips && dice.one_in(5) {
            let clip = sprite.clip(dice.pick(&sprite.clips));
            self.image(&clip.name, clip.image_size(), self.scale);
        }
        self.define(&sprite.name, fields);
        self.note(sprite);
    }

    fn unit_of_separate_clips(&mut self, mut sprite: Sketch) {
        let dice = self.dice;
        (sprite.rows, sprite.drawn_by) = (dice.among(1..=2), None);
        (sprite.facings, sprite.clips) = (sprite.rows, CLIPS[dice.below(2) as usize..][..2].to_vec());
        let mut clips = Vec::new();
        for name in &sprite.clips {
            let (clip, fields) = (sprite.clip(name), self.fields());
            let own = [fields.cut(&clip, self.scale), dice.maybe(4, "optional: true"), fields.extras(&clip, 8)];
            clips.push(format!("{name:?}: ({})", list(own)));
            self.image(&clip.name, clip.image_size(), self.scale);
        }
        sprite.columns = 2;
        let (facings, extras) = (self.fields().facings(&sprite, false), self.fields().extras(&sprite, 5));
        self.define(&sprite.name, [facings, format!("clips: {{{}}}", list(clips)), extras]);
        self.note(sprite);
    }

    fn aseprite(&mut self, mut sprite: Sketch) {
        let (dice, name, frames) = (self.dice, sprite.name.clone(), sprite.columns);
        let tags = art::tags(frames, self.meets_corrections, dice);
        sprite.clips = tags.iter().map(|tag| tag.0).collect();
        if dice.one_in(3) {
            let stem = name.rsplit('/').next().unwrap();
            self.file(&format!("images/{name}.json"), art::aseprite_export(stem, sprite.frame, frames, &tags, dice));
            self.page(&name, frames);
        } else {
            let size = sprite.frame.map(|side| side * self.scale);
            self.file(&format!("images/{name}.aseprite"), art::aseprite_file(size, frames, &tags, dice));
        }
        if dice.one_in(2) {
            let facings = dice.maybe(4, self.fields().facings(&sprite, false));
            let clips = if dice.one_in(3) { self.fields().clips(&mut sprite, false) } else { String::new() };
            self.define(&name, [facings, clips, self.fields().extras(&sprite, 4)]);
        }
        self.note(sprite);
    }

    fn packed_sheet(&mut self, sprite: Sketch) {
        let (dice, page) = (self.dice, self.dice.pick(&["page", "other"]));
        let still = self.drawn(self.name(&STILLS));
        let mut regions = vec![(&*still.name, still.frame), (&*sprite.name, sprite.frame)];
        let columns = if dice.one_in(2) {
            self.file(&format!("images/{page}.json"), art::texture_packer(page, &regions, dice));
            1
        } else {
            regions.resize(1 + sprite.columns as usize, regions[1]);
            self.file(&format!("images/{page}.atlas"), art::libgdx(page, &regions, dice));
            sprite.columns
        };
        self.page(page, 1 + columns);
        self.note(still);
        self.note(Sketch { columns, ..sprite });
    }

    fn sparrow(&mut self, sprite: Sketch) {
        self.file("images/s.xml", art::sparrow("s", sprite.frame, sprite.columns, self.meets_corrections, self.dice));
        self.page("s", sprite.columns);
        self.note(Sketch { name: "s/go".to_owned(), ..sprite });
    }

    fn page(&mut self, name: &str, regions: u32) {
        self.image(name, art::page_size(regions), 1);
        self.pages.push((name.to_owned(), art::page_size(regions)));
    }

    fn repaint_page(&mut self) {
        if self.pages.is_empty() {
            return self.replace();
        }
        let (name, size) = self.dice.pick(&self.pages);
        self.image(&name, size, self.dice.among(1..=2));
    }

    /// An image for a sprite or a clip that is there.
    fn replace(&mut self) {
        let (dice, mut sprite) = (self.dice, self.fields().source());
        let scale = if self.scale == 1 { dice.pick(&[1, 1, 2, 2, 3]) } else { self.scale };
        match dice.below(10) {
            0 | 1 if sprite.frames() > 1 => sprite.columns += 1,
            0 | 1 => sprite.frame[0] += 3,
            2 => (sprite.columns, sprite.rows) = (sprite.frames(), 1),
            3 => sprite.columns = sprite.columns.div_ceil(2),
            _ => {}
        }
        self.image(&sprite.name, sprite.image_size(), scale);
        if dice.one_in(3) {
            let cut =
                if sprite.frames() > 1 { dice.maybe(2, self.fields().cut(&sprite, scale)) } else { String::new() };
            self.define(&sprite.name, [cut, self.fields().extras(&sprite, 5)]);
        }
    }

    /// A definition that builds on a sprite or a clip, or cuts it anew.
    fn retouch(&mut self) {
        let (dice, fields) = (self.dice, self.fields());
        let mut sprite = fields.source();
        let is_sprite = self.sprites.iter().any(|it| it.name == sprite.name);
        let main = match dice.below(14) {
            0 | 1 => fields.composite(""),
            2 => format!("from: {:?}", sprite.name),
            3 if sprite.frames() > 1 => fields.choice(sprite.frames()).0,
            4 if sprite.drawn_by.is_some() => fields.cut(&sprite, 1),
            5 if sprite.frames() > 1 => fields.facings(&sprite, false),
            6..=9 if is_sprite && sprite.frames() > 1 => fields.clips(&mut sprite, false),
            _ => String::new(),
        };
        let extras = fields.extras(&sprite, if main.is_empty() { 3 } else { 7 });
        self.define(&sprite.name, [main, extras]);
        if is_sprite {
            self.note(sprite);
        }
    }

    /// A sprite that is made of others.
    fn derive(&mut self) {
        let (dice, fields) = (self.dice, self.fields());
        let (source, name) = (fields.source(), if dice.one_in(8) { self.name(&SHEETS) } else { self.name(&MADE) });
        let from = format!("from: {:?}", source.name);
        let mut sprite = Sketch { name: name.to_owned(), drawn_by: None, ..source.clone() };
        let row = |columns| Sketch { columns, ..Sketch::still(name, source.frame) };
        let mut main = match (dice.below(14), source.drawn_by) {
            (0 | 1, Some(owner)) => {
                sprite = row(source.frames());
                list([format!(r#"from: "{owner}:{}""#, source.name), dice.maybe(2, fields.cut(&source, 1))])
            }
            (2 | 3, _) => {
                let (choice, frames) = fields.choice(source.frames());
                sprite = row(frames);
                list([from, choice])
            }
            (4, _) => {
                let next = fields.source();
                sprite = row(source.frames() + next.frames());
                format!("sequence: [{:?}, {:?}]", source.name, next.name)
            }
            (5, _) => {
                sprite = row(2);
                let pattern = dice.pick(&["fx/*", "fx/*", "u/*", "u/**", "[ab]"]);
                list([format!("pattern: {pattern:?}"), dice.maybe(4, "grid: (frame: (2, 2))")])
            }
            (6, _) if dice.one_in(2) => {
                sprite = row(1);
                list([fields.shape(), "size: (6, 5)".to_owned()])
            }
            (6..=9, _) => fields.composite(&from),
            _ => from,
        };
        if sprite.frames() > 1 && dice.one_in(5) {
            main = list([main, fields.clips(&mut sprite, false)]);
        }
        self.define(name, [main, self.fields().extras(&sprite, 5)]);
        self.note(sprite);
    }

    fn template(&mut self) {
        let (dice, fields) = (self.dice, self.fields());
        let matched = dice.pick(&["u/{name}", "u/{name}", "u/{name}", "fx/{name}", "{name}", "u/{name}/go"]);
        let mut sprite = Sketch::still("", [4, 4]);
        let (made, from) = (dice.pick(&["t/{name}", "t/{name}", "{name}_t"]), format!("from: {matched:?}"));
        let (key, main) = match dice.below(14) {
            0..=2 => (made, from),
            3 => (made, fields.composite(&from)),
            4 => (made, format!(r#"layers: [({from}), (from: "k/{{name}}"{})]"#, dice.maybe(2, ", optional: true"))),
            5 => (matched, fields.composite("")),
            6 => (matched, dice.pick(&["grid: (frame: (2, 2)), fps: 4", "strip: Horizontal"]).to_owned()),
            7 => (matched, fields.clips(&mut sprite, false)),
            8 => ("u/{name}", dice.pick(&[r#"clips: {"idle": (fps: 5)}"#, r#"team: (mask: "k/{name}")"#]).to_owned()),
            9 => ("u/{name}", dice.pick(&["fps: 6", "duration_ms: 900, play: Once"]).to_owned()),
            _ => (matched, String::new()),
        };
        let extras = fields.extras(&sprite, if main.is_empty() { 3 } else { 6 });
        self.define(key, [main, extras]);
        let first_unit = self.sprites.iter().find(|it| it.name.starts_with("u/"));
        if let (Some(unit), "t/{name}", "u/{name}") = (first_unit, key, matched) {
            self.note(Sketch { name: unit.name.replace("u/", "t/"), drawn_by: None, ..unit.clone() });
        }
    }
}

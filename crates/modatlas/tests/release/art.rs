//! Random images, and the files that other tools write.

use serde_json::{Value, json};

use crate::aseprite;
use crate::dice::Dice;
use crate::support::{CLEAR, RgbaImage, layer};

pub const CLIPS: [&str; 3] = ["idle", "go", "hit"];
/// Every image has a few pixels of these.
pub const RAMP: &str = r##"["#ff00ff", "#a000a0"]"##;

/// Noise, so that no cut, turn or flip of it looks like another. Some have blank edges to trim.
fn noise([width, height]: [u32; 2], dice: &Dice) -> RgbaImage {
    let (has_blanks, is_opaque, dice) = (dice.one_in(3), dice.one_in(2), Dice::new(dice.throw()));
    RgbaImage::from_fn(width, height, |x, y| {
        let [red, green, blue, alpha, kind, ..] = dice.throw().to_le_bytes();
        image::Rgba(match kind % 16 {
            _ if has_blanks && (x % 4 == 0 || y % 4 == 3) => CLEAR,
            0 => [255, 0, 255, 255],
            1 => [160, 0, 160, 255],
            2..=6 if !is_opaque => [red, green, blue, alpha],
            _ => [red, green, blue, 255],
        })
    })
}

pub fn png(size: [u32; 2], dice: &Dice) -> Vec<u8> {
    layer("").image("", &noise(size, dice)).files.remove(0).1
}

/// Its name, its first and last frame, its direction and its count of repeats.
pub type Tag = (&'static str, u16, u16, u8, u16);

/// Unless `may_nest`, no tag that repeats lies within another.
pub fn tags(frames: u32, may_nest: bool, dice: &Dice) -> Vec<Tag> {
    let tag = |&name| {
        let first = dice.below(frames);
        let last = dice.among(first..=(first + 2).min(frames - 1));
        (name, first as u16, last as u16, dice.pick(&[0, 0, 0, 1, 2, 3]), dice.pick(&[0, 0, 0, 0, 0, 1, 2]))
    };
    let mut tags: Vec<Tag> = CLIPS[..dice.among(1..=3) as usize].iter().map(tag).collect();
    for place in 0..tags.len() {
        let (name, first, last, ..) = tags[place];
        if !may_nest && tags.iter().any(|other| other.0 != name && other.1 <= first && last <= other.2) {
            tags[place].4 = 0;
        }
    }
    tags
}

pub fn aseprite_file([width, height]: [u32; 2], frames: u32, tags: &[Tag], dice: &Dice) -> Vec<u8> {
    let size = [width as u16, height as u16];
    let frame = |_| {
        let mut cels = vec![aseprite::cel(0, [0, 0], size, &noise([width, height], dice))];
        if dice.one_in(3) {
            cels.push(aseprite::cel(1, [1, 0], [2, 2], &noise([2, 2], dice)));
        }
        cels
    };
    let mut frames: Vec<_> = (0..frames).map(frame).collect();
    let upper = aseprite::LayerFields { blend: dice.pick(&[0, 1, 2]), opacity: 200, ..aseprite::PLAIN };
    let mut head = vec![aseprite::layer_chunk(aseprite::PLAIN), aseprite::layer_chunk(upper), aseprite::tags(tags)];
    if dice.one_in(3) {
        head.push(aseprite::slice("pivot", [0, 0, width, height], [1, 1, 2, 1], [1, 3]));
    }
    frames[0].splice(..0, head);
    aseprite::file(size, 32, &frames)
}

fn json_region(place: u32, [width, height]: [u32; 2], dice: &Dice) -> Value {
    let cut = u32::from(dice.one_in(3));
    json!({
        "frame": {"x": place * 8, "y": 0, "w": width - cut, "h": height - cut},
        "rotated": false,
        "trimmed": cut == 1,
        "spriteSourceSize": {"x": cut, "y": 0, "w": width - cut, "h": height - cut},
        "sourceSize": {"w": width, "h": height},
    })
}

/// A page is one row of squares, each of which holds a region whichever way that is turned.
pub fn page_size(regions: u32) -> [u32; 2] {
    [regions * 8, 8]
}

pub fn aseprite_export(stem: &str, size: [u32; 2], frames: u32, tags: &[Tag], dice: &Dice) -> String {
    let frame = |number| {
        let mut frame = json_region(number, size, dice);
        frame["filename"] = format!("{stem} {number}.aseprite").into();
        frame["duration"] = (50 + 10 * number).into();
        frame
    };
    let tag = |&(name, from, to, direction, repeat): &Tag| {
        let direction = ["forward", "reverse", "pingpong", "pingpong_reverse"][usize::from(direction)];
        let mut tag = json!({"name": name, "from": from, "to": to, "direction": direction});
        if repeat > 0 {
            tag["repeat"] = repeat.to_string().into();
        }
        tag
    };
    let ([w, h], tags) = (page_size(frames), tags.iter().map(tag).collect::<Vec<_>>());
    let meta = json!({"app": "aseprite", "image": format!("{stem}.png"), "size": {"w": w, "h": h}, "frameTags": tags});
    json!({"frames": (0..frames).map(frame).collect::<Vec<_>>(), "meta": meta}).to_string()
}

pub fn texture_packer(page: &str, regions: &[(&str, [u32; 2])], dice: &Dice) -> String {
    let region = |(place, &(name, size)): (u32, &(&str, [u32; 2]))| {
        let mut region = json_region(place, size, dice);
        region["filename"] = format!("{name}.png").into();
        region["rotated"] = dice.one_in(3).into();
        match dice.below(5) {
            0 => region["pivot"] = json!({"x": 0.25, "y": 1}),
            1 => region["scale9Borders"] = json!({"x": 1, "y": 2, "w": 1, "h": 1}),
            _ => {}
        }
        region
    };
    let ([w, h], scale) = (page_size(regions.len() as u32), dice.pick(&["1", "1", "2"]));
    let meta = json!({"image": format!("{page}.png"), "size": {"w": w, "h": h}, "scale": scale});
    json!({"frames": (0..).zip(regions).map(region).collect::<Vec<_>>(), "meta": meta}).to_string()
}

/// Regions of one name are that sprite's frames.
pub fn libgdx(page: &str, regions: &[(&str, [u32; 2])], dice: &Dice) -> String {
    let ([page_width, page_height], is_old) = (page_size(regions.len() as u32), dice.one_in(2));
    let mut text = format!("{page}.png\nsize: {page_width}, {page_height}\n{}", dice.maybe(6, "pma: true\n"));
    for (place, &(name, [width, height])) in regions.iter().enumerate() {
        let (x, cut) = (place * 8, u32::from(dice.one_in(3)));
        let kept = format!("{}, {}", width - cut, height - cut);
        text += &if is_old {
            format!("{name}\n  xy: {x}, 0\n  size: {kept}\n  orig: {width}, {height}\n  offset: {cut}, 0\n")
        } else {
            format!("{name}\n  bounds: {x}, 0, {kept}\n  offsets: 0, {cut}, {width}, {height}\n")
        };
        text += &dice.maybe(3, "  rotate: true\n");
        if regions.iter().filter(|(other, _)| *other == name).count() > 1 {
            text += &format!("  index: {place}\n");
        } else if cut == 0 {
            text += &dice.maybe(4, "  split: 1, 2, 1, 0\n");
        }
    }
    text
}

pub fn sparrow(stem: &str, [width, height]: [u32; 2], frames: u32, may_vary: bool, dice: &Dice) -> String {
    let region = |number: u32| {
        let frame = format!(r#"frameX="-1" frameY="0" frameWidth="{}" frameHeight="{height}""#, width + 1);
        let (x, more) = (number * 8, dice.pick(&["", "", r#"flipX="true""#, r#"pivotX="1" pivotY="2""#]));
        let more = format!("{more} {}", dice.maybe(if may_vary { 3 } else { 1 }, frame));
        format!(r#"<SubTexture name="go{number:04}" x="{x}" y="0" width="{width}" height="{height}" {more}/>"#)
    };
    format!(r#"<TextureAtlas imagePath="{stem}.png">{}</TextureAtlas>"#, (0..frames).map(region).collect::<String>())
}

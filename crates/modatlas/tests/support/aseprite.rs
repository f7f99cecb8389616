//! Writing `.aseprite` files, chunk by chunk.
#![allow(dead_code, reason = "each test program uses a part")]

use std::io::Write;

use flate2::write::ZlibEncoder;

pub const VISIBLE: u16 = 1;
pub const BACKGROUND: u16 = 8;
pub const REFERENCE: u16 = 64;

pub type Chunk = Vec<u8>;

fn words(numbers: &[u16]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn double_words(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn text(text: &str) -> Vec<u8> {
    [words(&[text.len() as u16]), text.into()].concat()
}

fn packed(bytes: &[u8]) -> Vec<u8> {
    let mut stream = ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    stream.write_all(bytes).unwrap();
    stream.finish().unwrap()
}

/// The file, its frames and its chunks all start with their length and their kind.
pub fn block(kind: u16, parts: &[Vec<u8>]) -> Chunk {
    let content = parts.concat();
    [double_words(&[content.len() as u32 + 6]), words(&[kind]), content].concat()
}

/// `bits` are those of a pixel. The frames last 100 ms, 110 ms and so on.
pub fn file([width, height]: [u16; 2], bits: u16, frames: &[Vec<Chunk>]) -> Vec<u8> {
    let frame = |(number, chunks): (u16, &Vec<Chunk>)| {
        block(0xf1fa, &[words(&[chunks.len() as u16, 100 + 10 * number, 0, 0, 0]), chunks.concat()])
    };
    let header = [words(&[frames.len() as u16, width, height, bits]), double_words(&[3]), vec![0; 110]].concat();
    block(0xa5e0, &[header, (0..).zip(frames).flat_map(frame).collect()])
}

#[derive(Clone, Copy)]
pub struct LayerFields {
    pub flags: u16,
    /// 0 holds pixels, 1 is a group, and 2 a map of the first tileset.
    pub kind: u16,
    pub depth: u16,
    pub blend: u16,
    pub opacity: u8,
}

pub const PLAIN: LayerFields = LayerFields { flags: VISIBLE, kind: 0, depth: 0, blend: 0, opacity: 255 };

pub fn layer_chunk(LayerFields { flags, kind, depth, blend, opacity }: LayerFields) -> Chunk {
    let tileset = if kind == 2 { double_words(&[0]) } else { Vec::new() };
    block(0x2004, &[words(&[flags, kind, depth, 0, 0, blend]), vec![opacity, 0, 0, 0], text("layer"), tileset])
}

fn any_cel(layer: u16, [x, y]: [i16; 2], kind: u16, content: Vec<u8>) -> Chunk {
    block(0x2005, &[words(&[layer, x as u16, y as u16]), vec![255], words(&[kind, 0]), vec![0; 5], content])
}

pub fn cel(layer: u16, at: [i16; 2], size: [u16; 2], pixels: &[u8]) -> Chunk {
    any_cel(layer, at, 2, [words(&size), packed(pixels)].concat())
}

pub fn linked_cel(layer: u16, frame: u16) -> Chunk {
    any_cel(layer, [0, 0], 1, words(&[frame]))
}

pub const FLIP_X: u32 = 1 << 31;

/// One row of tiles.
pub fn map_cel(layer: u16, tiles: &[u32]) -> Chunk {
    let masks = double_words(&[(1 << 29) - 1, FLIP_X, 1 << 30, 1 << 29]);
    any_cel(
        layer,
        [0, 0],
        3,
        [words(&[tiles.len() as u16, 1, 32]), masks, vec![0; 10], packed(&double_words(tiles))].concat(),
    )
}

pub fn tileset(count: u32, size: [u16; 2], pixels: &[u8]) -> Chunk {
    let (stream, head) = (packed(pixels), [double_words(&[0, 6, count]), words(&size), vec![0; 16], text("")].concat());
    block(0x2023, &[head, double_words(&[stream.len() as u32]), stream])
}

pub fn palette(colors: &[[u8; 4]]) -> Chunk {
    let entries = colors.iter().flat_map(|color| [&[0, 0], &color[..]].concat()).collect();
    block(0x2019, &[double_words(&[colors.len() as u32, 0, colors.len() as u32 - 1, 0, 0]), entries])
}

/// Each has a name, its first and last frame, a direction and a count of repeats.
pub fn tags(tags: &[(&str, u16, u16, u8, u16)]) -> Chunk {
    let tag = |&(name, from, to, direction, repeat): &(&str, _, _, _, _)| {
        [words(&[from, to]), vec![direction], words(&[repeat]), vec![0; 10], text(name)].concat()
    };
    block(0x2018, &[words(&[tags.len() as u16]), vec![0; 8], tags.iter().flat_map(tag).collect()])
}

pub fn slice(name: &str, bounds: [u32; 4], center: [u32; 4], pivot: [u32; 2]) -> Chunk {
    block(0x2022, &[double_words(&[1, 3, 0]), text(name), double_words(&[&[0], &bounds[..], &center, &pivot].concat())])
}

/// One layer, with a frame of 2×2 for each colour, and `more` chunks.
pub fn flip_book(colors: &[[u8; 4]], more: &[Chunk]) -> Vec<u8> {
    let mut frames: Vec<_> = colors.iter().map(|color| vec![cel(0, [0, 0], [2, 2], &color.repeat(4))]).collect();
    frames[0].splice(..0, [&[layer_chunk(PLAIN)], more].concat());
    file([2, 2], 32, &frames)
}

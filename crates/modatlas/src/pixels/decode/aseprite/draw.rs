//! Flattening each frame's cels.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use aseprite_loader::binary::chunks::cel::{CelChunk, CelContent};
use aseprite_loader::binary::chunks::tileset::TilesetChunk;
use aseprite_loader::binary::color_depth::ColorDepth;
use foldhash::HashMap;

use super::document::{AsepriteFrame, Document};
use super::layers::AsepriteLayer;
use crate::common::size::{Size, area};
use crate::pixels::Pixmap;
use crate::pixels::decode::error::DecodeError;
use crate::pixels::edit::layer_blend::product;
use crate::platform::codec::Inflater;

const DAMAGED: &str = "a cel's pixels are damaged";

/// What it takes to draw a file, which its size doesn't tell: any number of layers may lie on each other.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Drawing {
    /// The pixels that are unpacked or blended.
    pub pixels: u64,
    pub scratch_bytes: u64,
}

/// One step in drawing a frame.
enum DrawStep<'a> {
    /// Starts a group, on a clear canvas.
    Open,
    /// Draws a group onto the canvas that was open before it.
    Close(&'a AsepriteLayer),
    /// Links are followed.
    Draw(&'a CelChunk<'a>, &'a AsepriteLayer),
}

fn steps<'a>(document: &'a Document, frame: &'a AsepriteFrame) -> Result<Vec<DrawStep<'a>>, DecodeError> {
    let mut cels: Vec<_> = frame.cels.iter().collect();
    let layers = &document.layers;
    cels.sort_by_cached_key(|cel| layers.get(cel.layer_index.into()).ok().map(|layer| layers.rank(layer, cel.z_index)));
    let (mut steps, mut open) = (Vec::new(), Vec::new());
    let mut enter = |groups: Vec<usize>, steps: &mut Vec<DrawStep<'a>>| -> Result<(), DecodeError> {
        let shared = open.iter().zip(&groups).take_while(|(open, wanted)| open == wanted).count();
        for &group in open[shared..].iter().rev() {
            steps.push(DrawStep::Close(document.layers.get(group)?));
        }
        steps.extend(groups[shared..].iter().map(|_| DrawStep::Open));
        open = groups;
        Ok(())
    };
    for cel in cels {
        let layer = document.layers.get(cel.layer_index.into())?;
        if layer.is_shown {
            enter(document.layers.groups_of(layer), &mut steps)?;
            steps.push(DrawStep::Draw(original(document, cel).ok_or("a cel links to one that the file lacks")?, layer));
        }
    }
    enter(Vec::new(), &mut steps)?;
    Ok(steps)
}

fn original<'a>(document: &'a Document, cel: &'a CelChunk) -> Option<&'a CelChunk<'a>> {
    let CelContent::LinkedCel { frame_position } = cel.content else { return Some(cel) };
    let others = &document.frames.get(usize::from(frame_position))?.cels;
    others.binary_search_by_key(&cel.layer_index, |other| other.layer_index).ok().map(|at| &others[at])
}

/// A layer's tileset, and its tiles' compressed pixels, which lie one below the other.
fn tileset<'a>(document: &'a Document, layer: &AsepriteLayer) -> Result<(&'a TilesetChunk<'a>, &'a [u8]), DecodeError> {
    let place = layer.tileset.and_then(|id| document.tilesets.binary_search_by_key(&id, |tileset| tileset.id).ok());
    let tileset = place.map(|at| &document.tilesets[at]).filter(|tileset| tileset.width > 0 && tileset.height > 0);
    let with_tiles = tileset.and_then(|tileset| Some((tileset, tileset.tiles.as_ref()?.data)));
    Ok(with_tiles.ok_or("a tilemap's tileset is not in the file")?)
}

fn tileset_pixels(tileset: &TilesetChunk) -> u64 {
    area([tileset.width.into(), tileset.height.into()]).saturating_mul(tileset.number_of_tiles.into())
}

/// In pixels, or for a tilemap in tiles.
fn cel_size(cel: &CelChunk) -> Result<Size, DecodeError> {
    match cel.content {
        CelContent::Image(ref image) => Ok([image.width.into(), image.height.into()]),
        CelContent::CompressedTilemap { width, height, bits_per_tile: 32, .. } => Ok([width.into(), height.into()]),
        _ => Err("a cel is of a newer kind: export the sprite".into()),
    }
}

/// Also returns the size of its largest picture, for the limits. Fails if a frame can't be drawn.
pub(crate) fn measure(document: &Document) -> Result<(Drawing, Size), DecodeError> {
    let canvas = area(document.frame_size());
    let (mut pixels, mut largest, mut depth, mut deepest) = (0_u64, [0, 0], 0, 0);
    for frame in &document.frames {
        for step in steps(document, frame)? {
            let DrawStep::Draw(cel, layer) = step else {
                depth = if matches!(step, DrawStep::Open) { depth + 1 } else { depth - 1 };
                (pixels, deepest) = (pixels.saturating_add(canvas), deepest.max(depth));
                continue;
            };
            let size = cel_size(cel)?;
            let covered = match cel.content {
                CelContent::Image(_) => 0,
                _ => {
                    let (tileset, _) = tileset(document, layer)?;
                    area(size).saturating_mul(area([tileset.width.into(), tileset.height.into()])).min(canvas)
                }
            };
            pixels = pixels.saturating_add(area(size) + covered);
            largest = std::cmp::max_by_key(largest, size, |&size| area(size));
        }
    }
    // Deflate packs no better than this, so a tileset that claims more is damaged, and not large.
    const BEST_RATIO: u64 = 1032;
    let mut tiles = 0;
    for (tileset, packed) in document.tilesets.iter().filter_map(|it| Some((it, it.tiles.as_ref()?.data))) {
        tiles += Some(tileset_pixels(tileset))
            .filter(|&claimed| claimed <= packed.len() as u64 * BEST_RATIO)
            .ok_or(DAMAGED)?;
    }
    let scratch_bytes = 4 * (canvas * (1 + deepest) + area(largest) + tiles);
    Ok((Drawing { pixels: pixels.saturating_add(tiles), scratch_bytes }, largest))
}

pub(crate) fn draw(document: &Document, image: &mut Pixmap) -> Result<(), DecodeError> {
    let [width, height] = document.frame_size();
    let mut painter = Painter { document, palette: [[0; 4]; 256], tiles: HashMap::default() };
    image.texels.fill(0);
    for (number, frame) in document.frames.iter().enumerate() {
        frame.colors.iter().for_each(|&(index, color)| painter.palette[usize::from(index)] = color);
        let (mut canvas, mut below) = (Pixmap::new(width, height), Vec::new());
        for step in steps(document, frame)? {
            match step {
                DrawStep::Open => below.push(std::mem::replace(&mut canvas, Pixmap::new(width, height))),
                DrawStep::Close(layer) => {
                    let group = std::mem::replace(&mut canvas, below.pop().unwrap_or_default());
                    layer.blend.draw(&mut canvas, &group, layer.opacity);
                }
                DrawStep::Draw(cel, layer) => painter.draw(cel, layer, &mut canvas)?,
            }
        }
        let [left, top] = document.corner(number);
        for y in 0..height {
            image.row_mut(top + y)[left as usize..][..width as usize].copy_from_slice(canvas.row(y));
        }
    }
    Ok(())
}

struct Painter<'a> {
    document: &'a Document<'a>,
    palette: [[u8; 4]; 256],
    /// The tilesets that have been unpacked, by id.
    tiles: HashMap<u32, Vec<u8>>,
}

impl Painter<'_> {
    fn draw(&mut self, cel: &CelChunk, layer: &AsepriteLayer, canvas: &mut Pixmap) -> Result<(), DecodeError> {
        let (header, [width, height]) = (&self.document.header, cel_size(cel)?);
        let depth = match header.color_depth {
            ColorDepth::Rgba => 4,
            ColorDepth::Grayscale => 2,
            ColorDepth::Indexed => 1,
            ColorDepth::Unknown(bits) => return Err(format!("{bits} bits for each pixel is no colour mode").into()),
        };
        let palette = &self.palette;
        let color = |pixels: &[u8], at: usize| match *pixels.get(at * depth..(at + 1) * depth).unwrap_or_default() {
            [red, green, blue, alpha] => [red, green, blue, alpha],
            [gray, alpha] => [gray, gray, gray, alpha],
            [index] if index != header.transparent_index || layer.is_background => palette[usize::from(index)],
            _ => [0; 4],
        };
        match cel.content {
            CelContent::Image(ref image) => {
                let length = area([width, height]) * depth as u64;
                let pixels = match image.compressed {
                    true => Cow::Owned(unpack(image.data, length)?),
                    false => Cow::Borrowed(image.data.get(..length as usize).ok_or(DAMAGED)?),
                };
                cover(canvas, cel, layer, [width, height], |x, y| color(&pixels, y * width as usize + x));
            }
            // The library has the masks of x and y the wrong way round.
            CelContent::CompressedTilemap {
                data,
                bitmask_tile_id: id,
                bitmask_y_flip: flip_x,
                bitmask_x_flip: flip_y,
                bitmask_diagonal_flip: swap,
                ..
            } => {
                let (tileset, packed) = tileset(self.document, layer)?;
                let tiles = match self.tiles.entry(tileset.id) {
                    Entry::Occupied(tiles) => tiles.into_mut(),
                    Entry::Vacant(place) => {
                        place.insert(unpack(packed, tileset_pixels(tileset).saturating_mul(depth as u64))?)
                    }
                };
                let map = unpack(data, area([width, height]) * 4)?;
                let [across, down] = [tileset.width, tileset.height].map(usize::from);
                cover(canvas, cel, layer, [width * across as u32, height * down as u32], |x, y| {
                    let tile = u32::from_le_bytes(map.as_chunks().0[y / down * width as usize + x / across]);
                    let x = if tile & flip_x == 0 { x % across } else { across - 1 - x % across };
                    let y = if tile & flip_y == 0 { y % down } else { down - 1 - y % down };
                    let (x, y) = if tile & swap == 0 { (x, y) } else { (y, x) };
                    let is_there = tile & id < tileset.number_of_tiles && x < across && y < down;
                    if is_there { color(tiles, ((tile & id) as usize * down + y) * across + x) } else { [0; 4] }
                });
            }
            _ => {}
        }
        Ok(())
    }
}

/// Draws a cel of `size`, as far as it lies on the canvas.
fn cover(
    canvas: &mut Pixmap,
    cel: &CelChunk,
    layer: &AsepriteLayer,
    size: Size,
    pixel: impl Fn(usize, usize) -> [u8; 4],
) {
    let opacity = product(cel.opacity.into(), layer.opacity.into()) as u8;
    let [left, top] = [cel.x, cel.y].map(i64::from);
    let within = |start: i64, length: u32, room: u32| start.max(0)..(start + i64::from(length)).min(room.into());
    let columns = within(left, size[0], canvas.width());
    for y in within(top, size[1], canvas.height()) {
        let row = canvas.row_mut(y as u32);
        for x in columns.clone() {
            let (texel, above) = (&mut row[x as usize], pixel((x - left) as usize, (y - top) as usize));
            *texel = u32::from_le_bytes(layer.blend.mix(texel.to_le_bytes(), above, opacity));
        }
    }
}

/// A zlib stream that must hold `length` bytes.
fn unpack(stream: &[u8], length: u64) -> Result<Vec<u8>, DecodeError> {
    let mut bytes = vec![0; usize::try_from(length)?];
    let filled = Inflater::default().inflate_zlib(stream, &mut bytes);
    if filled == Some(bytes.len()) { Ok(bytes) } else { Err(DAMAGED.into()) }
}

//! Aseprite's own files. Their frames decode side by side into one image, as if they had been exported.
//!
//! `aseprite-loader` parses each chunk. Its whole-file reader is not used: that draws hidden groups, knows
//! no tilemaps and no cel opacity, and recurses without a limit in data that we don't need.

pub(crate) mod document;
pub(super) mod draw;
mod layers;

use aseprite_loader::binary::chunk::{Chunk, parse_chunk};
use aseprite_loader::binary::chunks::old_palette::OldPaletteChunk;
use aseprite_loader::binary::chunks::palette::parse_palette_entry;
use aseprite_loader::binary::color_depth::ColorDepth;
use aseprite_loader::binary::header::parse_header;

use self::document::{AsepriteFrame, Document};
use self::layers::AsepriteLayers;
use super::error::DecodeError;

const DAMAGED: &str = "the file is damaged or cut short";
const MOST_CHUNKS: u32 = 1 << 20;

const OLD_PALETTES: [u16; 2] = [0x0004, 0x0011];
const PALETTE: u16 = 0x2019;
/// Layers, cels, tags, slices and tilesets.
const PICTURE: [u16; 5] = [0x2004, 0x2005, 0x2018, 0x2022, 0x2023];

/// Finds the chunks that make up the picture, and passes over all others.
pub(crate) fn parse(bytes: &[u8]) -> Result<Document<'_>, DecodeError> {
    let (mut rest, header) = parse_header(bytes).map_err(|_| "it is no Aseprite file, or is cut short")?;
    if header.frames == 0 || header.width == 0 || header.height == 0 {
        return Err("the file has no pixels".into());
    }
    let (layers, frames, tilesets, tags, slices) = (AsepriteLayers::new(header.flags), vec![], vec![], vec![], vec![]);
    let mut reader = ByteReader {
        document: Document { header, layers, frames, tilesets, tags, slices },
        chunks: 0,
        has_palette: false,
    };
    for _ in 0..header.frames {
        reader.add_frame(next_block(&mut rest).ok_or(DAMAGED)?)?;
    }
    reader.document.tilesets.sort_by_key(|tileset| tileset.id);
    Ok(reader.document)
}

struct ByteReader<'a> {
    document: Document<'a>,
    chunks: u32,
    /// A file that has the newer kind keeps the older ones only for old programs.
    has_palette: bool,
}

impl<'a> ByteReader<'a> {
    fn add_frame(&mut self, block: &'a [u8]) -> Result<(), DecodeError> {
        let (head, mut rest) = block.split_at_checked(16).filter(|(head, _)| word(head, 4) == 0xf1fa).ok_or(DAMAGED)?;
        let count = Some(double_word(head, 12)).filter(|&count| count > 0).unwrap_or(word(head, 6).into());
        self.chunks = self.chunks.saturating_add(count);
        if self.chunks > MOST_CHUNKS {
            return Err(format!("the file has more than the limit of {MOST_CHUNKS} cels and other parts").into());
        }
        // The oldest files have one duration, in their header.
        #[allow(deprecated, reason = "only where the frame has none")]
        let duration_ms = Some(word(head, 8)).filter(|&own| own > 0).unwrap_or(self.document.header.speed);
        let mut frame = AsepriteFrame { duration_ms: duration_ms.max(1), cels: Vec::new(), colors: Vec::new() };
        for _ in 0..count {
            self.add_chunk(next_block(&mut rest).ok_or(DAMAGED)?, &mut frame)?;
        }
        frame.cels.sort_by_key(|cel| cel.layer_index);
        self.document.frames.push(frame);
        Ok(())
    }

    fn add_chunk(&mut self, block: &'a [u8], frame: &mut AsepriteFrame<'a>) -> Result<(), DecodeError> {
        let (kind, document) = (word(block, 4), &mut self.document);
        let is_indexed = document.header.color_depth == ColorDepth::Indexed;
        if kind == PALETTE && is_indexed {
            self.has_palette = true;
            frame.colors.extend(palette(block).ok_or(DAMAGED)?);
        } else if PICTURE.contains(&kind) || OLD_PALETTES.contains(&kind) && is_indexed && !self.has_palette {
            match parse_chunk(block).map_err(|_| DAMAGED)?.1 {
                Chunk::Layer(layer) => document.layers.add(&layer)?,
                Chunk::Cel(cel) => frame.cels.push(cel),
                Chunk::Tags(chunk) => document.tags.extend(chunk.tags),
                Chunk::Slice(slice) => document.slices.push(slice),
                Chunk::Tileset(tileset) => document.tilesets.push(tileset),
                Chunk::Palette0004(chunk) => frame.colors.extend(old_palette(&chunk, |level| level)),
                Chunk::Palette0011(chunk) => frame.colors.extend(old_palette(&chunk, |level| level << 2 | level >> 4)),
                _ => {}
            }
        }
        Ok(())
    }
}

/// A frame or a chunk. Each starts with its length and its kind.
fn next_block<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = double_word(rest.get(..4)?, 0) as usize;
    rest.split_off(..length).filter(|block| block.len() >= 6)
}

fn word(bytes: &[u8], at: usize) -> u16 {
    u16::from_le_bytes([bytes[at], bytes[at + 1]])
}

fn double_word(bytes: &[u8], at: usize) -> u32 {
    u32::from(word(bytes, at)) | u32::from(word(bytes, at + 2)) << 16
}

/// The library's parser refuses a chunk that changes only some of the colours.
fn palette(block: &[u8]) -> Option<Vec<(u8, [u8; 4])>> {
    let (head, mut rest) = block.split_at_checked(26)?;
    let mut colors = Vec::new();
    for index in double_word(head, 10)..=double_word(head, 14).min(255) {
        let entry;
        (rest, entry) = parse_palette_entry(rest).ok()?;
        colors.push((index as u8, [entry.color.red, entry.color.green, entry.color.blue, entry.color.alpha]));
    }
    Some(colors)
}

fn old_palette(chunk: &OldPaletteChunk, as_byte: fn(u8) -> u8) -> Vec<(u8, [u8; 4])> {
    let (mut colors, mut next) = (Vec::new(), 0);
    for packet in &chunk.packets {
        next += usize::from(packet.entries_to_skip);
        for (index, color) in (next..256).zip(&packet.colors) {
            colors.push((index as u8, [as_byte(color.red), as_byte(color.green), as_byte(color.blue), u8::MAX]));
        }
        next += packet.colors.len();
    }
    colors
}

//! A font of blank letters, one for each width that an icon can have.

use std::fmt::{self, Write};

use bevy::asset::uuid_handle;
use bevy::prelude::*;
use bevy::text::RunGeometry;

pub(super) const FONT: Handle<Font> = uuid_handle!("9a53f0d1-6c28-4e7b-8f14-b2c6d90e3a75");
/// In the font's size.
pub(super) const WIDEST: f32 = 4.0;

const UNITS_PER_EM: u16 = 1024;
/// Of the font's size, between one width and the next.
const STEP: u16 = UNITS_PER_EM / 32;
const LETTERS: u16 = WIDEST as u16 * UNITS_PER_EM / STEP;
/// The box drawing characters wrap like letters, and take the direction of the words around them.
const FIRST: u16 = 0x2500;
/// A strikethrough lies at half of it, and so does an icon's centre. A real font's is higher, so it moves no line.
const ASCENT: u16 = 700;
/// Of an underline and a strikethrough.
const THICKNESS: u16 = UNITS_PER_EM / 16;

/// It is so many steps wide.
#[derive(Clone, Copy)]
pub(super) struct Letter(u16);

impl Letter {
    pub fn at_least(width: f32) -> Self {
        Self(((width * f32::from(UNITS_PER_EM / STEP)).ceil() as u16).clamp(1, LETTERS))
    }

    pub fn width(self) -> f32 {
        f32::from(self.0 * STEP) / f32::from(UNITS_PER_EM)
    }
}

impl fmt::Display for Letter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char(char::from_u32(u32::from(FIRST + self.0 - 1)).unwrap_or_default())
    }
}

pub(super) fn is_letter(character: char) -> bool {
    (u32::from(FIRST)..u32::from(FIRST + LETTERS)).contains(&character.into())
}

/// In the layout's pixels, for a run of this font. Its width would include the letters' spacing.
pub(super) fn size_in(run: &RunGeometry) -> f32 {
    run.strikethrough_thickness * f32::from(UNITS_PER_EM / THICKNESS)
}

/// An app that draws no text has no fonts.
pub(super) fn add(mut fonts: If<ResMut<Assets<Font>>>) {
    fonts.insert(&FONT, Font::from_bytes(true_type())).expect("a UUID is always a valid id");
}

/// The fewest tables that a TrueType file can have, and those that place its lines, in words of 16 bits.
fn true_type() -> Vec<u8> {
    let glyphs = LETTERS + 1;
    let family: Vec<u16> = "modatlas icons".encode_utf16().collect();
    let tables: [(&[u8; 4], Vec<u16>); 10] = [
        (b"OS/2", [&[0, 0, 400, 5][..], &[0; 9], &[THICKNESS, ASCENT / 2], &[0; 25]].concat()),
        (b"cmap", vec![0, 1, 3, 10, 0, 12, 12, 0, 0, 28, 0, 0, 0, 1, 0, FIRST, 0, FIRST + LETTERS - 1, 0, 1]),
        (b"glyf", vec![0; 2]),
        (b"head", [&[1, 0, 1, 0, 0, 0, 0x5f0f, 0x3cf5, 0, UNITS_PER_EM][..], &[0; 18]].concat()),
        (b"hhea", [&[1, 0, ASCENT, 0, 0, LETTERS * STEP][..], &[0; 11], &[glyphs]].concat()),
        (b"hmtx", (0..glyphs).flat_map(|glyph| [glyph * STEP, 0]).collect()),
        (b"loca", vec![0; usize::from(glyphs) + 1]),
        (b"maxp", [&[1, 0, glyphs][..], &[0; 13]].concat()),
        (b"name", [&[0, 1, 18, 3, 1, 0x409, 1, 2 * family.len() as u16, 0][..], &family, &[0]].concat()),
        (b"post", [&[3, 0, 0, 0, THICKNESS.wrapping_neg(), THICKNESS][..], &[0; 10]].concat()),
    ];
    let (mut words, mut offset) = (vec![1, 0, tables.len() as u16, 128, 3, 32], 12 + 16 * tables.len() as u16);
    for (tag, table) in &tables {
        let length = 2 * table.len() as u16;
        words
            .extend(tag.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair)).chain([0, 0, 0, offset, 0, length]));
        offset += length;
    }
    words.into_iter().chain(tables.into_iter().flat_map(|(_, table)| table)).flat_map(u16::to_be_bytes).collect()
}

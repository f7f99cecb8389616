//! `atlas.json`. Its keys are a contract, so they are spelled out here and not derived from the library's types.

use std::collections::BTreeMap;
use std::sync::Arc;

use modatlas::{
    Atlas, Compression, Data, Filter, Frame, NineSlice, Output, Page, Play, Rgba, Sprite, Summary, TexelKind,
};
use serde::Serialize;

use crate::pages;

pub const FILE: &str = "atlas.json";
pub const PAGE_STEM: &str = "page";

#[derive(Serialize)]
pub struct Index<'a> {
    #[serde(flatten)]
    summary: Summary,
    pages: Vec<PageEntry<'a>>,
    sprites: BTreeMap<&'a str, SpriteEntry<'a>>,
}

#[derive(Serialize)]
struct PageEntry<'a> {
    file: String,
    width: u32,
    height: u32,
    group: &'a str,
    layers: u32,
    mip_levels: u32,
    filter: Filter,
    repeat: bool,
    output: Output,
    #[serde(skip_serializing_if = "Option::is_none")]
    compression: Option<Compression>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<TexelKind>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    maps: BTreeMap<&'a str, String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    map_kinds: BTreeMap<&'a str, TexelKind>,
}

#[derive(Serialize)]
struct SpriteEntry<'a> {
    #[serde(rename = "mod")]
    mod_id: &'a str,
    size: [f32; 2],
    anchor: [f32; 2],
    nine_slice: Option<NineSlice>,
    play: Play,
    facings: u32,
    frames: Vec<FrameEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    first_facing: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resolution: Option<f32>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    clips: &'a [Arc<str>],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    events: Vec<EventEntry<'a>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    points: &'a BTreeMap<Arc<str>, Vec<[f32; 2]>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    behind: &'a BTreeMap<Arc<str>, Vec<u32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    team: Option<TeamEntry<'a>>,
}

#[derive(Serialize)]
struct EventEntry<'a> {
    frame: u32,
    name: &'a str,
}

#[derive(Serialize)]
struct TeamEntry<'a> {
    ramp: &'a [Rgba],
    brightest: f32,
    frames: Vec<FrameEntry>,
}

#[derive(Serialize)]
struct FrameEntry {
    page: u32,
    layer: u32,
    rect: [u32; 4],
    offset: [u32; 2],
    source_size: [u32; 2],
    size: [f32; 2],
    duration_ms: Option<f32>,
}

impl<'a> Index<'a> {
    pub fn new(atlas: &'a Atlas) -> Self {
        Self {
            summary: atlas.summary(),
            pages: atlas.pages.iter().enumerate().map(|(number, page)| PageEntry::new(number, page)).collect(),
            sprites: atlas.sprites.iter().map(|(name, sprite)| (&**name, SpriteEntry::new(sprite))).collect(),
        }
    }
}

impl<'a> PageEntry<'a> {
    fn new(number: usize, page: &'a Page) -> Self {
        let Page { width, height, layers, mip_levels, filter, repeat, output, ref group, .. } = *page;
        Self {
            file: pages::file_name(PAGE_STEM, number),
            width,
            height,
            group,
            layers,
            mip_levels,
            kind: Some(page.kind).filter(|&kind| kind != TexelKind::Color),
            maps: page.maps.iter().map(|(name, _)| (&**name, pages::map_file_name(PAGE_STEM, number, name))).collect(),
            map_kinds: page.maps.iter().map(|(name, map)| (&**name, map.kind)).collect(),
            filter,
            repeat,
            output,
            compression: page.compression,
        }
    }
}

impl<'a> SpriteEntry<'a> {
    fn new(sprite: &'a Sprite) -> Self {
        let Sprite { ref mod_id, size, anchor, nine_slice, play, .. } = *sprite;
        let frame = |&Frame { page, layer, rect, offset, source_size, size, duration_ms, .. }| FrameEntry {
            page,
            layer,
            rect,
            offset,
            source_size,
            size,
            duration_ms,
        };
        let team = sprite.team.as_ref().map(|team| TeamEntry {
            ramp: &team.ramp,
            brightest: team.brightest,
            frames: team.frames.iter().map(frame).collect(),
        });
        Self {
            mod_id,
            size,
            anchor,
            nine_slice,
            play,
            team,
            frames: sprite.frames.iter().map(frame).collect(),
            facings: sprite.facings,
            first_facing: Some(sprite.first_facing).filter(|&degrees| degrees != 0.0),
            resolution: Some(sprite.resolution).filter(|&share| share < 1.0),
            clips: &sprite.clips,
            events: sprite.events.iter().map(|(frame, name)| EventEntry { frame: *frame, name }).collect(),
            points: &sprite.points,
            behind: &sprite.behind,
            data: sprite.data.as_deref().map(Data::text),
        }
    }
}

//! What the report's script reads. Unlike the command's other JSON, it is no contract.

use std::collections::HashMap;

use modatlas::{Page, Sprite, Step, Summary};
use serde::Serialize;

use super::previews::{Picture, Previews, earlier_layers};
use crate::game::Built;
use crate::pages;
use crate::roster::{Roster, contenders};

pub const PAGE_STEM: &str = "page";

/// Names from mods are values here and never keys, of which `__proto__` would mean something.
#[derive(Serialize)]
pub struct Data<'a> {
    title: &'a str,
    summary: Summary,
    roster: Roster<'a>,
    pages: Vec<PageEntry<'a>>,
    sprites: Vec<SpriteEntry<'a>>,
}

#[derive(Serialize)]
struct PageEntry<'a> {
    file: String,
    bytes: u64,
    group: &'a str,
    width: u32,
    height: u32,
    layers: u32,
}

#[derive(Serialize)]
struct SpriteEntry<'a> {
    name: &'a str,
    #[serde(rename = "mod")]
    mod_id: &'a str,
    picture: Option<&'a Picture>,
    /// Each frame's page, and its rect in that page's file.
    places: Vec<(u32, [u32; 4])>,
    steps: &'a [Step],
    contenders: Vec<&'a str>,
    before: Vec<(&'a str, &'a Picture)>,
}

impl<'a> Data<'a> {
    pub fn new(title: &'a str, built: &'a Built, previews: &'a Previews) -> Self {
        let atlas = &built.atlas;
        let explanations: HashMap<_, _> = built.explanations.iter().map(|it| (&*it.name, it)).collect();
        let sprite_entry = |name: &'a str, sprite: &'a Sprite| {
            let explanation = explanations.get(name).copied();
            let earlier = explanation.map(earlier_layers).unwrap_or_default().into_iter();
            let places = sprite.frames.iter().map(|frame| {
                let [x, y, width, height] = frame.rect;
                (frame.page, [x, y + frame.layer * atlas.pages[frame.page as usize].height, width, height])
            });
            SpriteEntry {
                name,
                mod_id: &sprite.mod_id,
                picture: previews.get(name, None),
                places: places.collect(),
                steps: explanation.map_or(&[], |explanation| &explanation.steps),
                contenders: explanation.map(contenders).unwrap_or_default(),
                before: earlier.filter_map(|id| Some((id, previews.get(name, Some(id))?))).collect(),
            }
        };
        let page_entry = |(number, page): (usize, &'a Page)| PageEntry {
            file: pages::file_name(PAGE_STEM, number),
            bytes: page.bytes(),
            group: &page.group,
            width: page.width,
            height: page.height,
            layers: page.layers,
        };
        Self {
            title,
            summary: atlas.summary(),
            roster: Roster::new(built),
            pages: atlas.pages.iter().enumerate().map(page_entry).collect(),
            sprites: atlas.sprites.iter().map(|(name, sprite)| sprite_entry(name, sprite)).collect(),
        }
    }
}

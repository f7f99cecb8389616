//! The pictures that the report shows.
//!
//! They lie on small pages of their own, so that a browser decodes only those near the screen.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::Path;
use std::sync::Arc;

use modatlas::{Game, Output, Play, Reservations, Sprite};
use serde::Serialize;

use crate::error::Error;
use crate::names::{Kind, Named};
use crate::{game, pages};

pub const STEM: &str = "preview";
const PAGE_SIZE: u32 = 1024;
const SMALLEST_BATCH: usize = 64;

#[derive(Serialize)]
pub struct Picture {
    #[serde(skip)]
    pub mod_id: Arc<str>,
    #[serde(skip)]
    pub clips: Vec<Arc<str>>,
    size: [f32; 2],
    anchor: [f32; 2],
    play: Play,
    facings: u32,
    first_facing: f32,
    /// Preview page, rect, offset, untrimmed pixels, logical size and duration. There are too many for keys.
    frames: Vec<(u32, [u32; 4], [u32; 2], [u32; 2], [f32; 2], Option<f32>)>,
}

/// Every name as it ends up, and each overridden one as it was once each of its layers had loaded.
pub struct Previews<'a> {
    results: HashMap<&'a str, Picture>,
    /// By name and layer.
    earlier: HashMap<(&'a str, &'a str), Picture>,
}

impl<'a> Previews<'a> {
    /// `mods` are the loaded ones, in order.
    pub fn write(folder: &Path, game: &Game, mods: &'a [String], names: &[Named<'a>]) -> Result<Self, Error> {
        let mut studio = Studio::new(folder, game, mods);
        let packed = names.iter().filter(|named| named.sprite.is_some()).map(|named| named.name);
        let mut results = studio.draw(&Reservations::new(), packed.collect(), str::to_owned)?;

        // Apart, so that what the game never loads can't push its sprites past a limit.
        let sources: Vec<_> = names.iter().filter(|named| named.kind == Kind::Source).map(|named| named.name).collect();
        let mut reservations = Reservations::new();
        reservations.select_none();
        sources.iter().for_each(|name| _ = reservations.include(name));
        results.extend(studio.draw(&reservations, sources, str::to_owned)?);

        let mut wanted = Vec::new();
        for named in names.iter().filter(|named| named.contenders.len() > 1) {
            let is_result = |id: &str| results.get(named.name).is_some_and(|result| *result.mod_id == *id);
            wanted.extend(named.contenders.iter().filter(|id| !is_result(id)).map(|&id| (named.name, id)));
        }
        // Each build goes through all the names, so it draws as many pictures. More would only take more memory.
        let mut earlier = HashMap::new();
        for batch in wanted.chunks(names.len().max(SMALLEST_BATCH)) {
            let mut reservations = Reservations::new();
            reservations.select_none();
            batch.iter().for_each(|(name, id)| _ = reservations.include_after(id, name));
            earlier.extend(studio.draw(&reservations, batch.to_vec(), |(name, id)| format!("{id}:{name}"))?);
        }
        // A definition that needs a later mod does nothing yet, and the picture would be a lower layer's.
        earlier.retain(|(_, id), picture| *picture.mod_id == **id);
        Ok(Self { results, earlier })
    }

    pub fn result(&self, name: &str) -> Option<&Picture> {
        self.results.get(name)
    }

    /// `None` for the layer whose picture is the result.
    pub fn after_layer(&self, name: &'a str, id: &'a str) -> Option<&Picture> {
        self.earlier.get(&(name, id))
    }
}

/// Runs one build after another, and writes their pages under one run of numbers.
struct Studio<'a> {
    folder: &'a Path,
    game: Game,
    mods: &'a [String],
    page_count: usize,
}

impl<'a> Studio<'a> {
    fn new(folder: &'a Path, game: &Game, mods: &'a [String]) -> Self {
        let mut game = game.clone();
        game.chosen_mods = Some(mods.to_vec());
        game.configure(|settings| {
            for group in &mut settings.groups {
                (group.output, group.page_size, group.mip_levels, group.repeat) = (Output::Atlas, None, 1, false);
            }
        });
        Self { folder, game, mods, page_count: 0 }
    }

    /// `name_of` says what the atlas calls each of the `wanted`.
    fn draw<Key: Copy + Eq + Hash>(
        &mut self,
        reservations: &Reservations,
        wanted: Vec<Key>,
        name_of: impl Fn(Key) -> String,
    ) -> Result<HashMap<Key, Picture>, Error> {
        if wanted.is_empty() {
            return Ok(HashMap::new());
        }
        let mut options = game::options();
        (options.page_size, options.keeps_no_pixels) = (Some(PAGE_SIZE), false);
        let atlas = game::build(&self.game, &options, reservations)?.atlas;
        // A limit has left a mod out, and no picture is better than a wrong one.
        if atlas.mods != self.mods {
            return Ok(HashMap::new());
        }
        let first_page = self.page_count;
        pages::write(self.folder, STEM, first_page, &atlas.pages)?;
        self.page_count += atlas.pages.len();
        let picture = |key| Some((key, Picture::new(atlas.sprites.get(&*name_of(key))?, first_page as u32)));
        Ok(wanted.into_iter().filter_map(picture).collect())
    }
}

impl Picture {
    fn new(sprite: &Sprite, first_page: u32) -> Self {
        let Sprite { size, anchor, play, facings, first_facing, .. } = *sprite;
        let frames = (sprite.frames.iter())
            .map(|it| (first_page + it.page, it.rect, it.offset, it.source_size, it.size, it.duration_ms))
            .collect();
        let (mod_id, clips) = (sprite.mod_id.clone(), sprite.clips.clone());
        Self { mod_id, clips, size, anchor, play, facings, first_facing, frames }
    }
}

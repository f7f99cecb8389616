//! The pictures that the report shows.
//!
//! They lie on small pages of their own, so that a browser decodes only those near the screen.

use std::collections::HashMap;
use std::path::Path;

use modatlas::{BASE, Explanation, Game, Output, Play, Request, Reservations, Sprite, StepKind, StepStatus};
use serde::Serialize;

use crate::error::Error;
use crate::game::{self, Built};
use crate::pages;
use crate::roster::contenders;

const STEM: &str = "preview";
const PAGE_SIZE: u32 = 2048;

#[derive(Serialize)]
pub struct Picture {
    size: [f32; 2],
    anchor: [f32; 2],
    play: Play,
    /// Preview page, rect, offset, untrimmed pixels, logical size and duration. There are too many for keys.
    frames: Vec<(u32, [u32; 4], [u32; 2], [u32; 2], [f32; 2], Option<f32>)>,
}

/// Every sprite as it ends up, and the overridden ones as each layer had them.
#[derive(Default)]
pub struct Previews {
    /// By name and layer, which is `None` for the result.
    pictures: HashMap<(String, Option<String>), Picture>,
    page_count: usize,
}

impl Previews {
    pub fn write(folder: &Path, game: &Game, built: &Built) -> Result<Self, Error> {
        let mut game = game.clone();
        game.configure(|settings| {
            for group in &mut settings.groups {
                (group.output, group.page_size, group.mip_levels) = (Output::Atlas, None, 1);
            }
        });
        let mut with_mods = Batch::default();
        with_mods.wanted.extend(built.atlas.sprites.keys().map(|name| (name.to_string(), name.to_string(), None)));
        let mut without_mods = Batch::default();
        without_mods.reservations.select_none();
        for explanation in built.explanations.iter().filter(|it| built.atlas.sprites.contains_key(&*it.name)) {
            let name = &explanation.name;
            for id in earlier_layers(explanation) {
                if id == BASE {
                    // Built alone, the base's sprite is cut, timed and composed as it was.
                    without_mods.reservations.include(name);
                    without_mods.wanted.push((name.clone(), name.clone(), Some(id.to_owned())));
                } else {
                    // No image has a name that starts with a dot.
                    let alias = format!(".before/{}", with_mods.wanted.len());
                    with_mods.reservations.add(&alias, Request::new(&format!("{id}:{name}")));
                    with_mods.wanted.push((alias, name.clone(), Some(id.to_owned())));
                }
            }
        }
        let mut previews = Self::default();
        game.chosen_mods = Some(built.atlas.mods.clone());
        previews.add(folder, &game, with_mods)?;
        game.chosen_mods = Some(Vec::new());
        previews.add(folder, &game, without_mods)?;
        Ok(previews)
    }

    pub fn get(&self, name: &str, layer: Option<&str>) -> Option<&Picture> {
        self.pictures.get(&(name.to_owned(), layer.map(str::to_owned)))
    }

    fn add(&mut self, folder: &Path, game: &Game, batch: Batch) -> Result<(), Error> {
        if batch.wanted.is_empty() {
            return Ok(());
        }
        let mut options = game::options();
        options.page_size = Some(PAGE_SIZE);
        let atlas = game::build(game, &options, &batch.reservations)?.atlas;
        pages::write(folder, STEM, self.page_count, &atlas.pages)?;
        for (alias, name, layer) in batch.wanted {
            let picture = atlas.get(&alias).map(|sprite| Picture::new(sprite, self.page_count as u32));
            self.pictures.extend(picture.map(|picture| ((name, layer), picture)));
        }
        self.page_count += atlas.pages.len();
        Ok(())
    }
}

/// One build.
#[derive(Default)]
struct Batch {
    reservations: Reservations,
    /// Each picture's name in this build, and the name and layer that it shows.
    wanted: Vec<(String, String, Option<String>)>,
}

/// The overridden layers that have something to show: the base, and mods with an image of their own.
pub fn earlier_layers(explanation: &Explanation) -> Vec<&str> {
    let has_image = |id: &str| {
        let mut images = explanation.steps.iter().filter(|step| step.kind == StepKind::Image);
        images.any(|step| step.mod_id == id && step.status != StepStatus::Failed)
    };
    let mut ids = contenders(explanation);
    ids.pop();
    ids.retain(|&id| id == BASE || has_image(id));
    ids
}

impl Picture {
    fn new(sprite: &Sprite, first_page: u32) -> Self {
        let frames = sprite.frames.iter();
        let frames =
            frames.map(|it| (first_page + it.page, it.rect, it.offset, it.source_size, it.size, it.duration_ms));
        Self { size: sprite.size, anchor: sprite.anchor, play: sprite.play, frames: frames.collect() }
    }
}

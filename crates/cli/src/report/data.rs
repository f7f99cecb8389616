//! What the report's scripts read. Unlike the command's other JSON, it is no contract.

use std::sync::Arc;

use modatlas::internal::{FileHistory, Step};
use modatlas::{Compression, Frame, Page, Problem};
use rayon::prelude::*;
use serde::Serialize;

use super::previews::{Picture, Previews};
use super::tiles::TILE_SIZE;
use crate::culprit::Culprits;
use crate::diagnostic::true_count;
use crate::files;
use crate::game::Built;
use crate::names::{Kind, Named};
use crate::roster::Roster;

/// Names from mods are values here and never keys, of which `__proto__` would mean something.
#[derive(Serialize)]
pub struct Data<'a> {
    title: &'a str,
    roster: Roster<'a>,
    tile_size: u32,
    pages: Vec<PageEntry<'a>>,
    placeholder: Vec<Place>,
    white: Vec<Place>,
    sprites: Vec<SpriteEntry<'a>>,
    files: Vec<FileHistory>,
    problems: Vec<ProblemEntry<'a>>,
}

/// A frame's page, and its rect with an array's layers one below the other.
type Place = (u32, [u32; 4]);

#[derive(Serialize)]
struct PageEntry<'a> {
    bytes: u64,
    group: &'a str,
    width: u32,
    height: u32,
    layers: u32,
    compression: Option<Compression>,
}

#[derive(Serialize)]
struct SpriteEntry<'a> {
    name: &'a str,
    kind: Kind,
    loaded_as: Option<&'a str>,
    #[serde(rename = "mod")]
    mod_id: &'a str,
    picture: Option<&'a Picture>,
    clips: &'a [Arc<str>],
    places: Vec<Place>,
    /// Those of its team masks.
    masks: Vec<Place>,
    resolution: f32,
    steps: &'a [Step],
    /// The steps' files from the game's folder, with their lines.
    paths: Vec<String>,
    layers: &'a [&'a str],
    contenders: &'a [&'a str],
    /// What it looked like once each of these layers had loaded.
    earlier: Vec<(&'a str, &'a Picture)>,
}

#[derive(Serialize)]
struct ProblemEntry<'a> {
    #[serde(flatten)]
    problem: &'a Problem,
    /// From the game's folder.
    path: Option<String>,
    /// How many problems it stands for.
    count: usize,
}

impl<'a> Data<'a> {
    pub fn new(
        title: &'a str,
        built: &'a Built,
        names: &'a [Named<'a>],
        previews: &'a Previews<'a>,
        culprits: &Culprits,
    ) -> Self {
        let pages = &built.atlas.pages;
        Self {
            title,
            roster: Roster::new(built, names),
            tile_size: TILE_SIZE,
            pages: pages.iter().map(PageEntry::new).collect(),
            placeholder: places(&built.atlas.placeholder.frames, pages),
            white: places(&built.atlas.white.frames, pages),
            sprites: names.par_iter().map(|named| SpriteEntry::new(named, pages, previews, culprits)).collect(),
            files: files::contested(built.catalog.stack()),
            problems: built.atlas.problems.iter().map(|problem| ProblemEntry::new(problem, culprits)).collect(),
        }
    }
}

impl<'a> PageEntry<'a> {
    fn new(page: &'a Page) -> Self {
        let Page { ref group, width, height, layers, .. } = *page;
        Self { bytes: page.bytes(), group, width, height, layers, compression: page.compression }
    }
}

impl<'a> SpriteEntry<'a> {
    fn new(named: &'a Named<'a>, pages: &[Page], previews: &'a Previews<'a>, culprits: &Culprits) -> Self {
        let Named { name, kind, path: loaded_as, sprite, steps, ref layers, ref contenders } = *named;
        let team = sprite.and_then(|sprite| sprite.team.as_ref());
        let picture = previews.result(name);
        Self {
            name,
            kind,
            loaded_as,
            mod_id: picture.map_or(named.mod_id(), |picture| &picture.mod_id),
            picture,
            clips: picture.map_or(&[], |picture| &picture.clips),
            places: sprite.map_or_else(Vec::new, |sprite| places(&sprite.frames, pages)),
            masks: team.map_or_else(Vec::new, |team| places(&team.frames, pages)),
            resolution: sprite.map_or(1.0, |sprite| sprite.resolution),
            steps,
            paths: steps.iter().flat_map(|step| paths(step, culprits)).collect(),
            layers,
            contenders,
            earlier: contenders.iter().filter_map(|&id| Some((id, previews.after_layer(name, id)?))).collect(),
        }
    }
}

impl<'a> ProblemEntry<'a> {
    fn new(problem: &'a Problem, culprits: &Culprits) -> Self {
        let path = culprits.path(problem).or_else(|| culprits.mod_path(problem));
        Self { problem, path: path.map(|path| path.display().to_string()), count: true_count([problem]) }
    }
}

fn places(frames: &[Frame], pages: &[Page]) -> Vec<Place> {
    let place = |frame: &Frame| {
        let [x, y, width, height] = frame.rect;
        (frame.page, [x, y + frame.layer * pages[frame.page as usize].height, width, height])
    };
    frames.iter().map(place).collect()
}

fn paths(step: &Step, culprits: &Culprits) -> Vec<String> {
    let path = |id: &str, file: &str| Some(culprits.path_of_file(id, file)?.display().to_string());
    let own = step.file.as_ref().and_then(|file| path(&step.mod_id, file));
    let line = step.line.map(|line| format!(":{line}")).unwrap_or_default();
    let of_sheet = step.pages.iter().filter_map(|page| path(&page.mod_id, &page.file));
    own.map(|own| own + &line).into_iter().chain(of_sheet).collect()
}

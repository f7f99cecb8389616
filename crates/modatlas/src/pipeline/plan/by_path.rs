//! Putting a sprite back into the form of the file that a game loads by path.
//!
//! Code that counts in pixels needs one picture with the file's layout. A mod whose art can't become that gives way for
//! the path, and stays in the sprite.

use std::collections::BTreeMap;

use foldhash::HashSet;
use glam::Vec2;

use super::draft::Draft;
use super::entry::Entry;
use super::evaluate::Evaluator;
use super::link::Folded;
use super::names::row::Row;
use super::names::table::RowId;
use super::recipes::{Op, RecipeId, Recipes};
use super::recover::suspects::MOST_TRIED;
use super::sprite::{Outcome, PlannedFrame, PlannedSprite};
use super::view::View;
use crate::catalog::inner::{CatalogInner, FileId, ImageKind};
use crate::common::layer_id::LayerId;
use crate::common::name::Name;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{Size, as_floats, as_pixels, show_size};
use crate::pipeline::form::Form;
use crate::pipeline::inputs::Inputs;
use crate::pixels::Filter;
use crate::pixels::edit::PixelEdit;
use crate::platform::pace::pause;

/// What a path comes to.
pub(crate) struct PathArt {
    pub name: Name,
    /// The lowest readable file of this path. It sets the size and the layout.
    pub shipped: FileId,
    pub shipped_size: Size,
    /// One frame, at the art's own resolution. Its logical size is the shipped one.
    pub sprite: PlannedSprite,
}

impl PathArt {
    pub fn recipe(&self) -> RecipeId {
        self.sprite.frames[0].recipe
    }
}

/// The loose files of a row that the game may load by their paths, lowest first.
fn files_of<'a>(row: &Row<'a>, catalog: &'a CatalogInner) -> impl Iterator<Item = (&'a str, FileId)> {
    let loose = row.images.iter().filter(|image| !matches!(image.kind, ImageKind::Region(..)));
    let keyed = loose.map(|image| (&*catalog.file(image.file).1.key, image.file));
    keyed.filter(|(key, _)| catalog.image_paths().holds(key))
}

/// Whether one of its paths may be anything but the base's file as it is.
pub(super) fn is_modded(row: &Row, catalog: &CatalogInner) -> bool {
    let has_others = row.images.len() > 1 || !row.bindings.is_empty();
    files_of(row, catalog).any(|(_, file)| has_others || file.layer().is_mod())
}

/// For each path of the names that have been planned.
pub(super) async fn plan_paths(evaluator: &mut Evaluator<'_>, draft: &mut Draft) -> BTreeMap<String, PathArt> {
    let (table, survey, mut paths) = (evaluator.known.table, evaluator.known.survey, BTreeMap::new());
    if table.catalog.stack.settings().by_path.is_empty() {
        return paths;
    }
    for (id, row) in table.rows.iter_enumerated() {
        if evaluator.known.whole[id].is_none() || row.reservation.is_some_and(|it| it.has_pixels()) {
            continue;
        }
        pause().await;
        for (key, file) in files_of(row, table.catalog) {
            if let Some(header) = survey.sound_header(file).filter(|_| !paths.contains_key(key)) {
                let fitter = Fitter { evaluator, draft, row: id, shipped: file, size: header.size };
                let art = |sprite| PathArt { name: row.name.clone(), shipped: file, shipped_size: header.size, sprite };
                paths.extend(fitter.fit().map(|sprite| (key.to_owned(), art(sprite))));
            }
        }
    }
    paths
}

/// Of the paths that are to be drawn from pages. Each is called `:` and its path.
pub(super) fn entries(paths: &BTreeMap<String, PathArt>, inputs: &Inputs) -> Vec<Entry> {
    let entry = |(key, &filter): (&String, &Filter)| {
        let (art, form) = (paths.get(key)?, Form::plain(inputs.groups.for_paths(filter)?));
        Some(Entry::packed(format!(":{key}").into(), art.shipped.layer(), Outcome::Sprite(art.sprite.clone()), form))
    };
    inputs.reservations.paths.iter().filter_map(entry).collect()
}

struct Fitter<'f, 'a> {
    evaluator: &'f mut Evaluator<'a>,
    draft: &'f mut Draft,
    row: RowId,
    shipped: FileId,
    size: Size,
}

/// What art must look like to take the shipped file's place.
#[derive(Clone, Copy)]
struct Mould {
    pixels: Size,
    logical: Vec2,
}

impl<'a> Fitter<'_, 'a> {
    fn fit(mut self) -> Option<PlannedSprite> {
        let (catalog, shipper) = (self.evaluator.known.table.catalog, self.shipped.layer());
        let row = &self.evaluator.known.table.rows[self.row];
        let plain = Mould { pixels: self.size, logical: as_floats(self.size) };
        // The layer that ships the file may have given it a `scale`, or made something else of it.
        let mould = if shipper.is_mod() || row.bindings.iter().any(|binding| binding.layer() <= shipper) {
            let own = self.evaluate(View::WHOLE.up_to(shipper));
            let scale = own.outcome.sprite().map(|sprite| sprite.frames[0].scale(&self.draft.recipes));
            let mould = scale.map(|scale| Mould { logical: plain.logical / scale, ..plain });
            mould.filter(|&mould| own.outcome.sprite().and_then(|it| mould.cast(it, self.draft)).is_some())
        } else {
            Some(plain)
        };
        let survey = self.evaluator.known.survey;
        let cast = |folded: &Folded, draft: &mut Draft| match mould {
            Some(mould) => mould.cast(folded.outcome.sprite()?, draft),
            None => {
                let file = folded.images.iter().rfind(|image| image.is_readable && image.cut_from.is_empty())?.file;
                let (identity, header) = survey.identity_and_header(file).clone();
                let header = header.ok().filter(|header| plain.has_proportions_of(header.size))?;
                let recipe = draft.insert(Op::Decode { file, identity, header }, &[], header.size, file.layer());
                Some(plain.sprite(recipe, &PlannedSprite::new(Vec::new(), file.layer())))
            }
        };

        let whole = self.evaluator.known.whole[self.row].as_ref()?;
        if let Some(sprite) = cast(whole, self.draft) {
            return Some(sprite);
        }
        let of_images = whole.images.iter().map(|image| image.file.layer());
        let of_sources = whole.outcome.sprite().map(|sprite| sprite.layer);
        let mut hidden: Vec<_> = of_images.chain(whole.links.iter().map(|it| it.layer())).chain(of_sources).collect();
        hidden.retain(|&layer| layer > shipper);
        hidden.sort();
        hidden.dedup();

        // Each comes back in turn, if the art then still fits.
        let candidates = hidden[hidden.len().saturating_sub(MOST_TRIED)..].to_vec();
        hidden.extend(self.evaluator.gave_way_for(self.row));
        let mut best = cast(&self.evaluate(View::WHOLE.hiding(&hidden)), self.draft)?;
        for layer in candidates {
            let others: Vec<_> = hidden.iter().copied().filter(|&other| other != layer).collect();
            let folded = self.evaluate(View::WHOLE.hiding(&others));
            match cast(&folded, self.draft) {
                Some(sprite) => (best, hidden) = (sprite, others),
                // A mod's file only counts as a path once the game has asked for it.
                None if shipper.is_mod() && !self.evaluator.known.inputs.reservations.is_for_paths => {}
                None => self.draft.problems.push(self.blame(layer, &folded, catalog)),
            }
        }
        Some(best)
    }

    fn evaluate(&mut self, view: View) -> Folded<'a> {
        // What is wrong with a file has been told of the whole stack.
        let told = std::mem::take(&mut self.draft.problems);
        let folded = self.evaluator.evaluate(self.row, view, LayerId::BASE, self.draft);
        self.draft.problems = told;
        folded
    }

    fn blame(&self, layer: LayerId, folded: &Folded, catalog: &CatalogInner) -> Problem {
        let image = folded.images.iter().find(|image| image.is_readable && image.file.layer() == layer);
        let image = image.and_then(|image| Some((image.file, self.evaluator.known.survey.sound_header(image.file)?)));
        let mould = Mould { pixels: self.size, logical: Vec2::ONE };
        let misshapen = image.filter(|(_, header)| !mould.has_proportions_of(header.size));
        let (path, size) = (catalog.file(self.shipped).1.path(), show_size(as_floats(self.size)));
        let cause = match misshapen {
            Some((_, header)) => format!("it is {} pixels", show_size(as_floats(header.size))),
            None => "it changes the picture's size or layout".to_owned(),
        };
        let message = format!("{cause}, so it is not used where the game loads `{path}`, which is {size}");
        let name = &self.evaluator.known.table.rows[self.row].name;
        let problem = Problem::new(ProblemCode::ImageUnfit, message).for_sprite(name);
        match (misshapen, folded.applied().rfind(|link| link.layer() == layer), image) {
            (Some((file, _)), ..) | (None, None, Some((file, _))) => catalog.blame(problem, file),
            (None, Some(link), _) => catalog.blame_definition(problem, link.binding.located),
            (None, None, None) => problem.in_mod(&catalog.layers()[layer].id),
        }
    }
}

impl Mould {
    /// Whether `size` is the shipped one at some scale, but for rounding. One more row of tiles is not.
    fn has_proportions_of(self, size: Size) -> bool {
        let (size, own) = (as_floats(size).as_dvec2(), as_floats(self.pixels).as_dvec2());
        let scale = size / own;
        if scale.x.fract() == 0.0 || scale.y.fract() == 0.0 {
            return scale.x == scale.y;
        }
        ((size - 0.5) / own).max_element() < ((size + 0.5) / own).min_element()
    }

    fn is_as_large(self, logical: Vec2) -> bool {
        (logical / self.logical).abs_diff_eq(Vec2::ONE, 1e-4)
    }

    /// As `like`, but of this one picture.
    fn sprite(self, recipe: RecipeId, like: &PlannedSprite) -> PlannedSprite {
        let frames = vec![PlannedFrame::new(recipe, as_floats(self.pixels))];
        PlannedSprite { supplier: like.supplier, payer: like.payer, ..PlannedSprite::new(frames, like.layer) }
    }

    /// The sprite's first frame if that is the whole picture, and else all of its frames in their places.
    fn cast(self, sprite: &PlannedSprite, draft: &mut Draft) -> Option<PlannedSprite> {
        let first = sprite.frames.first().filter(|_| !sprite.is_promised)?;
        if self.is_as_large(first.size) {
            return self
                .has_proportions_of(draft.recipes[first.recipe].size)
                .then(|| self.sprite(first.recipe, sprite));
        }
        let (sheet, places) = match self.places_on_sheet(&sprite.frames, &draft.recipes) {
            Some((sheet, places)) => (Some(sheet), places),
            None => (None, self.places_in_rows(&sprite.frames)?),
        };
        let sharpest = sprite.frames.iter().map(|frame| frame.scale(&draft.recipes)).fold(Vec2::ZERO, Vec2::max);
        let size = as_pixels(self.logical * sharpest);
        draft.begin(sprite.payer, sprite.payer);
        let (mut inputs, mut corners) = (Vec::new(), Vec::new());
        let pieces = sprite.frames.iter().zip(places).map(|(frame, place)| (frame.recipe, place, frame.size));
        for (recipe, place, logical) in sheet.map(|sheet| (sheet, Vec2::ZERO, self.logical)).into_iter().chain(pieces) {
            let [from, to] = [place, place + logical].map(|corner| (corner * sharpest).round());
            inputs.push(draft.resized(recipe, as_pixels(to - from), Filter::Nearest).ok()?);
            corners.push(from.as_i64vec2().to_array());
        }
        Some(self.sprite(draft.add(Op::Paste(corners), &inputs, size).ok()?, sprite))
    }

    /// The one picture that all of them were cut from, and where.
    fn places_on_sheet(self, frames: &[PlannedFrame], recipes: &Recipes) -> Option<(RecipeId, Vec<Vec2>)> {
        let (mut sheet, mut places) = (None, Vec::new());
        for frame in frames {
            let (mut to_visit, mut seen) = (vec![frame.recipe], HashSet::default());
            let place = loop {
                let step = &recipes[to_visit.pop()?];
                if let (Op::Edit(PixelEdit::Window(corner)), &[source]) = (&step.op, &*step.inputs)
                    && sheet.is_none_or(|sheet| sheet == source)
                    && self.has_proportions_of(recipes[source].size)
                {
                    let unit = self.logical / as_floats(recipes[source].size);
                    if (frame.size / unit).abs_diff_eq(as_floats(step.size), 1.0) {
                        sheet = Some(source);
                        break Vec2::from(corner.map(|at| at as f32)) * unit;
                    }
                }
                to_visit.extend(step.inputs.iter().rev().filter(|&&input| seen.insert(input)));
            };
            places.push(place);
        }
        Some((sheet?, places))
    }

    /// Across and then down, if they fill the picture so.
    fn places_in_rows(self, frames: &[PlannedFrame]) -> Option<Vec<Vec2>> {
        let cell = frames[0].size;
        let cells = (self.logical / cell).round();
        let is_full = self.is_as_large(cells * cell) && cells.element_product() == frames.len() as f32;
        let place = |number: usize| Vec2::new(number as f32 % cells.x, (number as f32 / cells.x).floor()) * cell;
        (is_full && frames.iter().all(|frame| frame.size.abs_diff_eq(cell, 0.01)))
            .then(|| (0..frames.len()).map(place).collect())
    }
}

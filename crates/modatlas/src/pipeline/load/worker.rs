//! What each loading thread does.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use foldhash::HashMap;

use super::cell::{CellStore, Stored};
use super::recall::remember;
use super::schedule::ReadyRecipe;
use super::workbench::Workbench;
use crate::catalog::inner::FileId;
use crate::common::digest::{Digest, Digester, hash_content};
use crate::common::limits::Limits;
use crate::common::name::Name;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::area;
use crate::pipeline::form::Form;
use crate::pipeline::inputs::Inputs;
use crate::pipeline::plan::recipes::Effort;
use crate::pipeline::plan::recipes::{Op, Recipe, RecipeId, Recipes};
use crate::pipeline::reserve::{FramePlace, Mutation};
use crate::pipeline::survey::header::{Header, Verdict, verdict_key};
use crate::pixels::decode::error::guarded_async;
use crate::pixels::decode::plain_png::{PngTools, spare_texels};
use crate::pixels::edit::blend::{self, Placed};
use crate::pixels::edit::{geometry, plain};
use crate::pixels::{Pixmap, decode};
use crate::platform::memory::SharedBytes;
use crate::platform::pace::{is_stepping, pause_before};
use crate::stack::files::error::read_problem;
use crate::stack::layer_file::LayerFile;

/// A thread keeps more than this only while the frames are about as large.
const KEPT_PIXELS: usize = 1 << 18;

/// Where room is short, a thread keeps nothing of a frame that is larger.
const LARGE_PIXELS: u64 = 1 << 21;

/// How much of its frames a round of loading must make.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    /// They may still be reduced. Pixels are kept too, while they fit this many bytes of pages.
    Sizes { room: u64 },
    /// For a page, which may have them already.
    Pixels,
    /// For the game to read.
    PixelsInMemory,
}

impl Need {
    pub fn is_met_by(self, stored: &Stored, store: &CellStore, inputs: &Inputs) -> bool {
        match self {
            Self::Sizes { .. } => true,
            Self::Pixels if !is_of_use(stored, inputs) => true,
            // The cache comes first, so that it counts them as used.
            Self::Pixels => store.has(stored.cell, inputs) || store.is_on_pages(stored.cell, inputs),
            Self::PixelsInMemory => store.has(stored.cell, inputs),
        }
    }
}

/// Whether a page will need the cell's pixels, or a floor on quality will.
fn is_of_use(stored: &Stored, inputs: &Inputs) -> bool {
    !inputs.options.keeps_no_pixels || inputs.groups[stored.cell.group].blocks.is_some_and(|it| it.min_psnr.is_some())
}

/// What one round of loading is to make.
pub(crate) struct LoadJob<'a> {
    pub inputs: &'a Inputs,
    pub recipes: &'a Recipes,
    pub store: &'a CellStore,
    /// The pixels of promises, by their recipe.
    pub supplied: &'a HashMap<Digest, Pixmap>,
    pub need: Need,
    /// Whether the frames may not fit the budget.
    pub is_tight: bool,
    /// Sorted.
    pub wanted: &'a [(RecipeId, Form)],
}

/// What it has made, and found out.
#[derive(Default)]
pub(crate) struct Outputs {
    pub stored: Vec<((Digest, Form), Stored)>,
    /// Of the files that didn't decode, or not without a remark.
    pub verdicts: Vec<(FileId, Verdict)>,
    pub failed_mutations: Vec<(Name, Problem)>,
}

impl Outputs {
    pub fn merge(mut self, other: Self) -> Self {
        self.stored.extend(other.stored);
        self.verdicts.extend(other.verdicts);
        self.failed_mutations.extend(other.failed_mutations);
        self
    }
}

pub(super) struct Worker<'a> {
    job: &'a LoadJob<'a>,
    file: Vec<u8>,
    png: PngTools,
    spare: Pixmap,
    bench: Workbench,
    digester: Digester,
    pub outputs: Outputs,
}

impl<'a> Worker<'a> {
    pub fn new(job: &'a LoadJob<'a>) -> Self {
        Self {
            job,
            file: Vec::new(),
            png: PngTools::default(),
            spare: Pixmap::default(),
            bench: Workbench::default(),
            digester: Digester::default(),
            outputs: Outputs::default(),
        }
    }

    /// Follows one recipe, and returns its frame if that worked and other recipes need it. `kept` is
    /// the file to decode, if it is in memory already.
    pub async fn run(&mut self, task: ReadyRecipe, kept: Option<SharedBytes>) -> Option<Arc<Pixmap>> {
        let recipe = &self.job.recipes[task.recipe];
        pause_before(Effort::of(recipe, self.job.recipes).work * 3).await;
        if let Op::Decode { file, .. } = recipe.op
            && is_stepping()
        {
            let (catalog, (layer, file)) = (self.job.inputs.catalog(), self.job.inputs.catalog().file(file));
            // If it fails, decoding tries again, and says why.
            _ = LayerFile::new(layer, file, catalog.game()).download().await;
        }
        let mut inputs = task.inputs?;
        let maps = if recipe.planes() > 1 { inputs.split_off(1) } else { Vec::new() };
        let frame = self.draw(recipe, inputs, kept).await?;
        self.store(task.recipe, &frame, &maps).await;
        // Otherwise each of many threads would hold two of the largest frames while it waits.
        let may_keep = !self.job.is_tight || area(frame.size()) <= LARGE_PIXELS;
        if !may_keep {
            (self.bench, self.file) = Default::default();
        }
        if task.has_users {
            return Some(Arc::new(frame));
        }
        if may_keep {
            self.spare = frame;
        }
        None
    }

    async fn draw(
        &mut self,
        recipe: &Recipe,
        mut inputs: Vec<Arc<Pixmap>>,
        kept: Option<SharedBytes>,
    ) -> Option<Pixmap> {
        match &recipe.op {
            &Op::Decode { file, identity, ref header } => {
                let (inputs, mut image) = (self.job.inputs, Pixmap::default());
                let verdict: Verdict = self
                    .decode(file, header, kept, &mut image)
                    .await
                    .map_err(|it| inputs.catalog().blame(*it, file).into());
                if let Some(shelf) = &inputs.shelf {
                    shelf.add_note(verdict_key(identity, header, &mut self.digester), &verdict);
                }
                let image = verdict.is_ok().then_some(image);
                self.outputs.verdicts.extend((!matches!(verdict, Ok(None))).then_some((file, verdict)));
                image
            }
            Op::Given { image, .. } => Some((**image).clone()),
            Op::Promised(_) => self.job.supplied.get(&recipe.digest).cloned(),
            Op::Shape(shape, color) => Some(shape.draw(recipe.size, *color)),
            Op::Edit(edit) => Some(edit.apply(&inputs[0], inputs.get(1).map(|mask| &**mask), recipe.size)),
            Op::Composite(places) => {
                let overlays: Vec<_> =
                    inputs.iter().zip(places).map(|(image, &(at, blend))| Placed { image, at, blend }).collect();
                Some(blend::composite(recipe.size, &overlays))
            }
            Op::CompositePlain(places, kind) => {
                let placed = inputs.as_chunks().0.iter().zip(places);
                let overlays: Vec<_> =
                    placed.map(|([image, map], &(at, blend))| (Placed { image, at, blend }, &**map)).collect();
                Some(plain::composite(recipe.size, &overlays, *kind))
            }
            Op::WithMaps(_) => inputs.pop().map(Arc::unwrap_or_clone),
            Op::Paste(corners) => {
                let mut canvas = Pixmap::new(recipe.size[0], recipe.size[1]);
                inputs.iter().zip(corners).for_each(|(image, &corner)| geometry::paste(image, corner, &mut canvas));
                Some(canvas)
            }
            &Op::Mutate { ref name, ref mutation, index, total, scale } => {
                let frame = Arc::unwrap_or_clone(inputs.swap_remove(0));
                let mutated = mutate(frame, mutation, FramePlace { index, total, scale }, self.job.inputs.limits());
                mutated
                    .map_err(|problem| self.outputs.failed_mutations.push((name.clone(), problem.for_sprite(name))))
                    .ok()
            }
        }
    }

    pub async fn decode(
        &mut self,
        id: FileId,
        header: &Header,
        kept: Option<SharedBytes>,
        image: &mut Pixmap,
    ) -> Verdict {
        let catalog = self.job.inputs.catalog();
        let (layer, file) = catalog.file(id);
        if kept.is_none() {
            if let Some(span) = file.span().filter(|span| span.is_awaited()) {
                let fetched = span.downloader.piece_at_once(&span.piece);
                fetched.map_err(|error| read_problem(&error, ProblemCode::ImageUnreadable))?;
            }
            let read = layer.files.read_into(file, catalog.largest_file(id.layer()), &mut self.file);
            // What a file that is not as surveyed comes to must not be cached under the survey's hash.
            if let Some(shelf) = &self.job.inputs.shelf
                && (read.is_err() || header.content != Some(hash_content(&self.file)))
            {
                shelf.spoil();
            }
            read.map_err(|error| read_problem(&error, ProblemCode::ImageUnreadable))?;
        }
        let bytes = kept.as_ref().map_or(&self.file[..], SharedBytes::bytes);
        // Fresh memory is untouched until it is decoded into, so a file that lies costs little.
        *image = std::mem::take(&mut self.spare);
        image.make_room(header.size, spare_texels(header.size)).await;
        image.release_excess(KEPT_PIXELS);
        guarded_async(decode::decode(bytes, &file.key, image, &mut self.png)).await
    }

    async fn store(&mut self, recipe: RecipeId, frame: &Pixmap, maps: &[Arc<Pixmap>]) {
        let &LoadJob { inputs, recipes, store, wanted, need, .. } = self.job;
        let first = wanted.partition_point(|(other, _)| *other < recipe);
        for &(_, form) in wanted[first..].iter().take_while(|(other, _)| *other == recipe) {
            let rules = &inputs.groups[form.group];
            let stored = self.bench.cut(frame, maps, form, rules).await;
            let is_kept = match need {
                Need::PixelsInMemory => true,
                _ if !is_of_use(&stored, inputs) => false,
                Need::Pixels => true,
                // Encoding blocks in vain would cost more than decoding twice, and so would a third copy of a huge frame.
                Need::Sizes { room } => {
                    rules.blocks.is_none()
                        && rules.bytes(stored.cell.size) <= (room / 4).max(4 * LARGE_PIXELS)
                        && !store.has(stored.cell, inputs)
                        && store.reserve(rules.bytes(stored.cell.size), room)
                }
            };
            if is_kept {
                self.bench.store(stored.cell, store, inputs).await;
            }
            if let Some(shelf) = &inputs.shelf {
                remember(shelf, &recipes[recipe], form, &inputs.groups, stored, &mut self.digester);
            }
            self.outputs.stored.push(((recipes[recipe].digest, form), stored));
        }
        self.bench.release_excess(KEPT_PIXELS);
    }
}

/// Runs the game's code, which may panic or return any size.
fn mutate(mut frame: Pixmap, mutation: &Mutation, place: FramePlace, limits: &Limits) -> Result<Pixmap, Box<Problem>> {
    if let Err(panic) = catch_unwind(AssertUnwindSafe(|| mutation(&mut frame, place))) {
        let words = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let message = format!("the mutation panicked on frame {}: {}", place.index, words.unwrap_or("no message"));
        return Err(Problem::new(ProblemCode::MutationPanicked, message).into());
    }
    limits.check_image(frame.size())?;
    Ok(if area(frame.size()) == 0 { Pixmap::new(1, 1) } else { frame })
}

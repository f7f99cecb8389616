//! What each loading thread does.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::cell::{CellStore, Stored, Workbench};
use super::schedule::Task;
use crate::build::groups::Form;
use crate::build::inputs::Inputs;
use crate::build::plan::recipes::{Op, Recipe, RecipeId, Recipes};
use crate::build::reserve::{FramePlace, Mutation};
use crate::build::store::Piece;
use crate::build::survey::Header;
use crate::catalog::inner::FileId;
use crate::common::digest::{Digest, hash_content};
use crate::common::limits::Limits;
use crate::common::name::Name;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::area;
use crate::pixels::Pixmap;
use crate::pixels::decode::error::guarded;
use crate::pixels::decode::{self, Remark};
use crate::pixels::edit::blend::{self, Placed};
use crate::stack::files::error::read_problem;

/// A thread keeps more than this only while the frames are about as large.
const KEPT_PIXELS: usize = 1 << 18;

/// What one round of loading is to make.
pub(crate) struct LoadJob<'a> {
    pub inputs: &'a Inputs,
    pub recipes: &'a Recipes,
    pub store: &'a CellStore,
    /// Sorted.
    pub wanted: &'a [(RecipeId, Form)],
}

/// What it has made, and found out.
#[derive(Default)]
pub(crate) struct Outputs {
    pub stored: Vec<((Digest, Form), Stored)>,
    /// Files whose header was good, but that don't decode.
    pub broken_files: Vec<(FileId, Box<Problem>)>,
    pub failed_mutations: Vec<(Name, Problem)>,
    pub remarks: Vec<(FileId, Remark)>,
    /// A file was not as surveyed, so the result must not be cached under the survey's hashes.
    pub is_unsettled: bool,
}

impl Outputs {
    pub fn merge(mut self, other: Self) -> Self {
        self.stored.extend(other.stored);
        self.broken_files.extend(other.broken_files);
        self.failed_mutations.extend(other.failed_mutations);
        self.remarks.extend(other.remarks);
        self.is_unsettled |= other.is_unsettled;
        self
    }
}

pub(super) struct Worker<'a> {
    job: &'a LoadJob<'a>,
    file: Vec<u8>,
    spare: Pixmap,
    bench: Workbench,
    pub outputs: Outputs,
}

impl<'a> Worker<'a> {
    pub fn new(job: &'a LoadJob<'a>) -> Self {
        Self {
            job,
            file: Vec::new(),
            spare: Pixmap::default(),
            bench: Workbench::default(),
            outputs: Outputs::default(),
        }
    }

    /// Follows one recipe, and returns its frame if that worked and other recipes need it. `kept` is
    /// the file to decode, if it is in memory already.
    pub fn run(&mut self, task: Task, kept: Option<Piece>) -> Option<Arc<Pixmap>> {
        let frame = self.draw(&self.job.recipes[task.recipe], task.inputs?, kept)?;
        self.store(task.recipe, &frame);
        if task.has_users {
            return Some(Arc::new(frame));
        }
        self.spare = frame;
        None
    }

    fn draw(&mut self, recipe: &Recipe, mut inputs: Vec<Arc<Pixmap>>, kept: Option<Piece>) -> Option<Pixmap> {
        match &recipe.op {
            &Op::Decode { file, ref header, .. } => {
                let decoded =
                    self.decode(file, header, kept).map_err(|problem| self.job.inputs.catalog().blame(*problem, file));
                decoded.map_err(|problem| self.outputs.broken_files.push((file, problem.into()))).ok()
            }
            Op::Given { image, .. } => Some((**image).clone()),
            Op::Promised(_) => unreachable!("a promised frame is never wanted, and never an input"),
            Op::Shape(shape, color) => Some(shape.draw(recipe.size, *color)),
            Op::Edit(edit) => Some(edit.apply(&inputs[0], inputs.get(1).map(|mask| &**mask), recipe.size)),
            Op::Composite(places) => {
                let parts: Vec<_> =
                    inputs.iter().zip(places).map(|(image, &(at, blend))| Placed { image, at, blend }).collect();
                Some(blend::composite(recipe.size, &parts))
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

    fn decode(&mut self, id: FileId, header: &Header, kept: Option<Piece>) -> Result<Pixmap, Box<Problem>> {
        let (layer, file) = self.job.inputs.catalog().file(id);
        let read = if kept.is_some() {
            Ok(())
        } else {
            layer.files.read_into(file, self.job.inputs.catalog().largest_file(id.layer()), &mut self.file)
        };
        let bytes = kept.as_ref().map_or(&self.file[..], Piece::bytes);
        self.outputs.is_unsettled |=
            read.is_err() || header.content.is_some_and(|content| content != hash_content(bytes));
        read.map_err(|error| read_problem(&error, ProblemCode::ImageUnreadable))?;
        let ([width, height], pixels) = (header.size, area(header.size) as usize);
        // Fresh memory is untouched until it is decoded into, so a file that lies costs little.
        let mut image = if pixels <= KEPT_PIXELS.max(self.spare.texels.len()) {
            std::mem::take(&mut self.spare)
        } else {
            Pixmap::new(width, height)
        };
        image.reshape(header.size);
        image.release_excess(KEPT_PIXELS);
        let remark = guarded(|| decode::decode(bytes, &file.key, &mut image))?;
        self.outputs.remarks.extend(remark.map(|remark| (id, remark)));
        Ok(image)
    }

    fn store(&mut self, recipe: RecipeId, frame: &Pixmap) {
        let LoadJob { inputs, recipes, store, wanted } = self.job;
        let first = wanted.partition_point(|(other, _)| *other < recipe);
        for &(_, form) in wanted[first..].iter().take_while(|(other, _)| *other == recipe) {
            let stored = self.bench.store(frame, form, &inputs.groups[form.group], store);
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

//! Following the recipes: decoding, editing, trimming and storing, on all cores.

pub(crate) mod cell;
pub(crate) mod frames;
pub(crate) mod probe;
mod recall;
mod schedule;
pub(crate) mod section;
pub(crate) mod workbench;
pub(crate) mod worker;

use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use index_vec::IndexVec;

use self::cell::CellStore;
use self::schedule::{ReadyRecipe, Schedule};
use self::worker::{LoadJob, Need, Outputs, Worker};
use super::error::BuildError;
use super::inputs::Inputs;
use super::plan::recipes::{Op, Recipe, RecipeId, Recipes};
use super::progress::Stage;
use crate::catalog::inner::FileId;
use crate::common::problem::Problem;
use crate::pixels::Pixmap;
use crate::platform::memory::SharedBytes;
use crate::platform::pace::{block_on, pause_before_pass};
use crate::platform::workers::{self, lock};

/// Stores the job's frames. `kept` holds files that need not be read again.
pub(crate) async fn load(job: &LoadJob<'_>, mut kept: HashMap<FileId, SharedBytes>) -> Result<Outputs, BuildError> {
    let progress = job.inputs.progress();
    pause_before_pass(job.wanted.len()).await;
    let needed = job.recipes.needed_by(job.wanted.iter().map(|(recipe, _)| *recipe));
    // Unneeded files are dropped now and the others once decoded, so that they go as the store grows.
    let file_for = |(id, recipe): (RecipeId, &Recipe)| match recipe.op {
        Op::Decode { file, .. } if needed[id] => Mutex::new(kept.remove(&file)),
        _ => Mutex::new(None),
    };
    let files: IndexVec<RecipeId, _> = job.recipes.all().iter_enumerated().map(file_for).collect();
    drop(kept);

    pause_before_pass(needed.len()).await;
    let stage = progress.enter(Stage::Load, needed.iter().filter(|&&needed| needed).count());
    let schedule = Schedule::new(job.recipes, &needed, job.inputs.working_bytes());
    let by_thread = workers::on_each(async || {
        let _stop = schedule.stop_on_drop();
        let (mut worker, mut finished) = (Worker::new(job), None);
        while let Some(task) = schedule.next(finished).filter(|_| !progress.is_cancelled()) {
            let kept = lock(&files[task.recipe]).take();
            finished = Some((task.recipe, worker.run(task, kept).await));
            stage.step();
        }
        worker.outputs
    })
    .await;
    if progress.is_cancelled() {
        return Err(BuildError::Cancelled);
    }
    Ok(by_thread.into_iter().reduce(Outputs::merge).unwrap_or_default())
}

/// Follows all the recipes on this thread, and returns the last one's picture, or else the files that are broken.
pub(crate) fn follow_alone(recipes: &Recipes, inputs: &Inputs) -> Result<Pixmap, Vec<(FileId, Box<Problem>)>> {
    let (store, supplied) = (&CellStore::new(), &HashMap::default());
    let job = LoadJob { inputs, recipes, store, supplied, need: Need::Pixels, is_tight: true, wanted: &[] };
    let (schedule, last) = (Schedule::new(recipes, &recipes.each(true), u64::MAX), recipes.all().last_idx());
    let (mut worker, mut finished) = (Worker::new(&job), None);
    while let Some(task) = schedule.next(finished) {
        let (recipe, picture) = (task.recipe, block_on(worker.run(ReadyRecipe { has_users: true, ..task }, None)));
        match picture {
            Some(picture) if recipe == last => return Ok(Arc::unwrap_or_clone(picture)),
            picture => finished = Some((recipe, picture)),
        }
    }
    Err(worker.outputs.verdicts.into_iter().filter_map(|(file, verdict)| Some((file, verdict.err()?))).collect())
}

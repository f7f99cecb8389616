//! Following the recipes: decoding, editing, trimming and storing, on all cores.

pub(crate) mod cell;
pub(crate) mod frames;
pub(crate) mod probe;
mod recall;
mod schedule;
pub(crate) mod section;
pub(crate) mod workbench;
pub(crate) mod worker;

use std::sync::Mutex;

use foldhash::HashMap;
use index_vec::IndexVec;

use self::schedule::Schedule;
use self::worker::{LoadJob, Outputs, Worker};
use super::error::BuildError;
use super::plan::recipes::{Op, Recipe, RecipeId};
use super::progress::Stage;
use crate::catalog::inner::FileId;
use crate::platform::memory::SharedBytes;
use crate::platform::pace::pause_before_pass;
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

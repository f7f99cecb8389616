//! Applying many authors' steps to one text, in order.

use std::ops::Range;

use super::batch::{Batch, Place};
use super::log::Log;
use super::progress::Progress;
use super::tree::Tree;
use super::write;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::platform::pace::pause_before;

/// After so many steps that the game can't read, the rest of a batch is left out.
const MOST_STRIKES: usize = 4;
/// Finding such a step takes a dozen readings. A text gets this many, and more while they come to `TRIAL_BYTES`.
const TRIALS: usize = 128;
const TRIAL_BYTES: usize = 1 << 29;

/// Says why the game can't read a text.
pub(crate) type Check<'a> = &'a mut dyn FnMut(&str) -> Result<(), String>;

pub(crate) struct Run<'a> {
    pub batches: &'a [Batch<'a>],
    /// Gives what the patches were written for.
    pub original: &'a dyn Fn() -> Option<Tree>,
    pub check: Option<Check<'a>>,
    pub logs_changes: bool,
}

impl Run<'_> {
    /// The new text, unless no step has worked. It fails if the game can't read the `tree` as it is.
    pub async fn apply(mut self, tree: Tree) -> Result<(Option<String>, Log), String> {
        let (end, original) = ((self.batches.len(), 0), std::cell::LazyCell::new(self.original));
        let advance = async |progress: &mut Progress, to: Place| {
            for (number, batch) in self.batches.iter().enumerate().take(to.0 + 1).skip(progress.next.0) {
                pause_before(2000 * batch.steps.len() as u64).await;
                let steps: Range<usize> = if number == progress.next.0 { progress.next.1 } else { 0 }
                    ..if number == to.0 { to.1 } else { batch.steps.len() };
                steps.for_each(|step| progress.apply(batch, (number, step), &|| original.as_ref()));
            }
            progress.next = to;
        };
        let mut good = Progress::new(tree, self.logs_changes);
        let Some(check) = self.check.take() else {
            advance(&mut good, end).await;
            return Ok(good.finish());
        };
        let mut trials = TRIALS + TRIAL_BYTES / good.tree.text_bytes().max(1 << 12);
        let mut attempt = async |good: &Progress, to: Place| {
            let mut tried = good.clone();
            advance(&mut tried, to).await;
            pause_before(40 * tried.tree.text_bytes() as u64).await;
            check(&write::whole(&tried.tree)).map(|()| tried)
        };
        let (mut strikes, mut is_sound) = (vec![0; self.batches.len()], false);
        loop {
            let mut bad = match attempt(&good, end).await {
                Ok(all) => return Ok(all.finish()),
                Err(cause) => (end, cause),
            };
            if !std::mem::replace(&mut is_sound, true) {
                attempt(&good, good.next).await?;
            }
            // Whole batches first, since a patch may pass through states that the game couldn't read.
            while let Some(middle) = between(good.next, bad.0, self.batches).filter(|_| trials > 0) {
                trials -= 1;
                match attempt(&good, middle).await {
                    Ok(further) => good = further,
                    Err(cause) => bad = (middle, cause),
                }
            }
            if trials == 0 {
                let message = "too many patches make the file unreadable to tell which, so this one is left out too";
                (good.next.0..end.0).for_each(|batch| {
                    good.skip_rest(batch, self.batches, Problem::new(ProblemCode::LimitExceeded, message))
                });
                return Ok(good.finish());
            }
            let (number, batch) = (good.next.0, &self.batches[good.next.0]);
            let shown = batch.patch.show(&batch.steps[good.next.1]);
            good.skip(Problem::new(
                ProblemCode::DataMismatch,
                format!("after `{shown}` the game can't read it: {}", bad.1),
            ));
            strikes[number] += 1;
            if strikes[number] == MOST_STRIKES || good.next.1 == batch.steps.len() {
                let message = format!("{MOST_STRIKES} of its steps make it unreadable, so the rest are left out");
                good.skip_rest(number, self.batches, Problem::new(ProblemCode::DataMismatch, message));
            }
        }
    }
}

/// About halfway, if more than one step lies between them.
fn between(from: Place, to: Place, batches: &[Batch]) -> Option<Place> {
    if to.0 > from.0 + 1 {
        return Some((from.0.midpoint(to.0), 0));
    }
    let last = if to.0 > from.0 { batches[from.0].steps.len() } else { to.1 };
    (last > from.1 + 1).then(|| (from.0, from.1.midpoint(last)))
}

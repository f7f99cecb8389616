//! Applying many authors' steps to one text, in order, and finding those that make it unreadable to the game.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::batch::{Batch, Place};
use super::log::{Log, Remark};
use super::progress::Progress;
use super::tree::{Author, Tree};
use super::write;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::platform::pace::pause_before;

/// After so many steps that the game can't read, the rest of a batch is left out.
const MOST_STRIKES: usize = 4;
/// Finding such a step takes a dozen readings. A text gets this many, and more while they come to `TRIAL_BYTES`.
const TRIALS: usize = 128;
const TRIAL_BYTES: usize = 1 << 29;
/// How many of a batch's steps are each left out on trial.
const MOST_LEFT_OUT: usize = 32;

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
    pub async fn apply(self, tree: Tree) -> Result<(Option<String>, Log), String> {
        let trials = TRIALS + TRIAL_BYTES / tree.text_bytes().max(1 << 12);
        let (mut start, end) = (Progress::new(tree, self.logs_changes), (self.batches.len(), 0));
        let (original, skips) = <_>::default();
        let mut runner = Runner { run: self, original, skips, trials, spare_trials: trials };
        if runner.run.check.is_none() {
            runner.advance(&mut start, end).await;
            return Ok(start.finish());
        }
        let mut outcome = runner.attempt(&start, end).await;
        if outcome.is_err() {
            runner.attempt(&start, start.next).await?;
        }
        let mut good = None;
        loop {
            let cause = match outcome {
                Ok(all) => return Ok(all.finish()),
                Err(cause) => cause,
            };
            let good = good.get_or_insert_with(|| start.clone());
            // Whole batches first, since a patch may pass through states that the game couldn't read.
            let between = |from: Place, to: Place| (to.0 > from.0 + 1).then(|| (from.0.midpoint(to.0), 0));
            let cause = runner.narrow(good, end, cause, between).await;
            runner.mend_next_batch(&start, good, cause).await;
            if runner.trials == 0 {
                let message = "too many patches make the file unreadable to tell which, so this one is left out too";
                runner.skips.split_off(&good.next);
                (good.next.0..end.0)
                    .for_each(|batch| runner.skip_rest((batch, 0), ProblemCode::LimitExceeded, message));
                runner.advance(good, end).await;
                return Ok(good.clone().finish());
            }
            outcome = runner.attempt(good, end).await;
        }
    }
}

struct Skip {
    /// `None` while it is left out on trial.
    remark: Option<Remark>,
    takes_rest: bool,
}

struct Runner<'a> {
    run: Run<'a>,
    original: OnceCell<Option<Tree>>,
    skips: BTreeMap<Place, Skip>,
    trials: usize,
    /// For what only makes the blame fairer, so that no author's steps are lost over it.
    spare_trials: usize,
}

impl Runner<'_> {
    async fn advance(&self, progress: &mut Progress, to: Place) {
        let original = || self.original.get_or_init(self.run.original).as_ref();
        for (number, batch) in self.run.batches.iter().enumerate().take(to.0 + 1).skip(progress.next.0) {
            pause_before(2000 * batch.steps.len() as u64).await;
            let first = if number == progress.next.0 { progress.next.1 } else { 0 };
            for step in first..if number == to.0 { to.1 } else { batch.steps.len() } {
                let Some(skip) = self.skips.get(&(number, step)) else {
                    progress.apply(batch, (number, step), &original);
                    continue;
                };
                progress.log.remarks.extend(skip.remark.clone());
                if skip.takes_rest {
                    break;
                }
            }
        }
        progress.next = to;
    }

    async fn attempt(&mut self, from: &Progress, to: Place) -> Result<Progress, String> {
        let mut tried = from.clone();
        self.advance(&mut tried, to).await;
        pause_before(40 * tried.tree.text_bytes() as u64).await;
        self.run.check.as_mut().map_or(Ok(()), |check| check(&write::whole(&tried.tree))).map(|()| tried)
    }

    /// Takes `good` on towards `bad` until nothing lies `between` them, and returns why the game can't read that.
    async fn narrow(
        &mut self,
        good: &mut Progress,
        mut bad: Place,
        mut cause: String,
        between: fn(Place, Place) -> Option<Place>,
    ) -> String {
        while let Some(middle) = between(good.next, bad).filter(|_| self.trials > 0) {
            self.trials -= 1;
            match self.attempt(good, middle).await {
                Ok(further) => *good = further,
                Err(why) => (bad, cause) = (middle, why),
            }
        }
        cause
    }

    fn skip_rest(&mut self, place: Place, code: ProblemCode, message: &str) {
        let remark = Remark { place, problem: Problem::new(code, message), thwarted_by: None };
        self.skips.insert(place, Skip { remark: Some(remark), takes_rest: true });
    }

    fn takes_spare_trial(&mut self) -> bool {
        self.spare_trials.checked_sub(1).map(|left| self.spare_trials = left).is_some()
    }

    /// Takes `good` past a batch whose end the game can't read, by skipping some of its steps. If the trials run out, it stays.
    async fn mend_next_batch(&mut self, start: &Progress, good: &mut Progress, mut cause: String) {
        let (number, batch) = (good.next.0, self.run.batches[good.next.0]);
        let (last, past) = ((number, batch.steps.len()), (number + 1, 0));
        for strike in 1..=MOST_STRIKES {
            let between = |from: Place, to: Place| (to.1 > from.1 + 1).then(|| (from.0, from.1.midpoint(to.1)));
            let mut readable = good.clone();
            let first_cause = self.narrow(&mut readable, last, cause.clone(), between).await;
            if self.trials == 0 {
                return;
            }
            self.trials -= 1;
            let first = readable.next;
            let (place, why, seen_at) = match self.sole_culprit(good, first).await {
                Some(place) if place != first => (place, cause, past),
                _ => (first, first_cause, (number, first.1 + 1)),
            };
            let message = format!("after `{}` the game can't read it: {why}", batch.patch.show(&batch.steps[place.1]));
            let (problem, thwarted_by) =
                (Problem::new(ProblemCode::DataMismatch, message), self.thwarter(start, number, seen_at).await);
            self.skips.insert(place, Skip { remark: Some(Remark { place, problem, thwarted_by }), takes_rest: false });
            cause = match self.attempt(good, past).await {
                Ok(further) => return *good = further,
                Err(cause) => cause,
            };
            if strike == MOST_STRIKES {
                let message = format!("{MOST_STRIKES} of its steps make it unreadable, so the rest are left out");
                self.skip_rest((number, first.1 + 1), ProblemCode::DataMismatch, &message);
            }
        }
        self.advance(good, past).await;
    }

    /// A step from `first` on without which the batch ends readable.
    async fn sole_culprit(&mut self, good: &Progress, first: Place) -> Option<Place> {
        let places = (first.1..self.run.batches[first.0].steps.len()).map(|step| (first.0, step));
        for place in Vec::from_iter(places.filter(|place| !self.skips.contains_key(place)).take(MOST_LEFT_OUT)) {
            self.takes_spare_trial().then_some(())?;
            self.skips.insert(place, Skip { remark: None, takes_rest: false });
            let is_readable = self.attempt(good, (first.0 + 1, 0)).await.is_ok();
            self.skips.remove(&place);
            if is_readable {
                return Some(place);
            }
        }
        None
    }

    /// If the batch of this `number` is readable at `place` on its own: the other author after whom it no longer is.
    async fn thwarter(&mut self, start: &Progress, number: usize, place: Place) -> Option<Author> {
        let (mut earlier, mut harmless, mut harmful) = (start.clone(), None, number);
        while harmless.map_or(0, |count| count + 1) < harmful {
            self.takes_spare_trial().then_some(())?;
            let (count, mut tried) = (harmless.map_or(0, |count: usize| count.midpoint(harmful)), earlier.clone());
            self.advance(&mut tried, (count, 0)).await;
            tried.next = (number, 0);
            if self.attempt(&tried, place).await.is_ok() {
                tried.next = (count, 0);
                (earlier, harmless) = (tried, Some(count));
            } else {
                harmful = count;
            }
        }
        Some(self.run.batches[harmless?].author).filter(|&other| other != self.run.batches[number].author)
    }
}

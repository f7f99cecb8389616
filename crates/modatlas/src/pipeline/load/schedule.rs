//! Hands out recipes whose inputs are ready, and frees each result after its last use.

use std::sync::{Arc, Mutex};

use index_vec::IndexVec;

use crate::common::size::area;
use crate::pipeline::plan::recipes::Effort;
use crate::pipeline::plan::recipes::{RecipeId, Recipes};
use crate::pixels::Pixmap;
use crate::platform::workers::{Signal, lock};

/// Images from this size start first, so that no core is left alone with one at the end.
const LARGE_PIXELS: u64 = 512 * 512;

pub(crate) struct Schedule<'a> {
    recipes: &'a Recipes,
    /// For each recipe, the needed recipes that it is an input of, once for each time that it is.
    users: IndexVec<RecipeId, Vec<RecipeId>>,
    byte_limit: u64,
    state: Mutex<State>,
    changed: Signal,
}

struct State {
    /// Recipes without inputs, the next one last.
    sources: Vec<RecipeId>,
    /// Taken before any source, so that untrimmed pixels don't pile up.
    ready: Vec<RecipeId>,
    inputs_missing: IndexVec<RecipeId, u32>,
    uses_left: IndexVec<RecipeId, u32>,
    /// `None` for a recipe that failed.
    results: IndexVec<RecipeId, Option<Arc<Pixmap>>>,
    running: usize,
    running_bytes: u64,
    waiting: usize,
    is_stopped: bool,
}

pub(crate) struct ReadyRecipe {
    pub recipe: RecipeId,
    /// `None` if one of them failed.
    pub inputs: Option<Vec<Arc<Pixmap>>>,
    pub has_users: bool,
}

impl<'a> Schedule<'a> {
    pub fn new(recipes: &'a Recipes, needed: &IndexVec<RecipeId, bool>, byte_limit: u64) -> Self {
        let needed = || recipes.all().iter_enumerated().filter(|&(at, _)| needed[at]);
        let mut users = recipes.each(Vec::new());
        for (at, recipe) in needed() {
            recipe.inputs.iter().for_each(|&input| users[input].push(at));
        }
        let mut sources: Vec<RecipeId> =
            needed().filter(|(_, recipe)| recipe.inputs.is_empty()).map(|(at, _)| at).collect();
        // Large images start first, unless they feed another recipe, whose other inputs they would wait
        // for.
        sources.sort_by_key(|&at| {
            std::cmp::Reverse(
                Some(area(recipes[at].size)).filter(|&pixels| pixels >= LARGE_PIXELS && users[at].is_empty()),
            )
        });
        sources.reverse();
        let state = State {
            sources,
            ready: Vec::new(),
            inputs_missing: recipes.all().iter().map(|recipe| recipe.inputs.len() as u32).collect(),
            uses_left: users.iter().map(|users| users.len() as u32).collect(),
            results: recipes.each(None),
            running: 0,
            running_bytes: 0,
            waiting: 0,
            is_stopped: false,
        };
        Self { recipes, users, byte_limit, state: Mutex::new(state), changed: Signal::default() }
    }

    fn bytes(&self, recipe: RecipeId) -> u64 {
        Effort::of(&self.recipes[recipe], self.recipes).bytes
    }

    /// Records the task that the caller has finished, and waits for its next.
    pub fn next(&self, finished: Option<(RecipeId, Option<Arc<Pixmap>>)>) -> Option<ReadyRecipe> {
        let mut state = lock(&self.state);
        if let Some((recipe, result)) = finished {
            state.running -= 1;
            state.running_bytes -= self.bytes(recipe);
            state.results[recipe] = result;
            for &user in self.users[recipe].iter().rev() {
                state.inputs_missing[user] -= 1;
                if state.inputs_missing[user] == 0 {
                    state.ready.push(user);
                }
            }
            if state.waiting > 0 {
                self.changed.wake_all();
            }
        }
        while !state.is_stopped {
            let has_room = |state: &State, recipe| {
                state.running == 0 || state.running_bytes + self.bytes(recipe) <= self.byte_limit
            };
            match state.ready.last().or(state.sources.last()).copied() {
                Some(recipe) if has_room(&state, recipe) => return Some(self.start(&mut state, recipe)),
                None if state.running == 0 => break,
                _ => {}
            }
            state.waiting += 1;
            state = self.changed.wait(state);
            state.waiting -= 1;
        }
        None
    }

    fn start(&self, state: &mut State, recipe: RecipeId) -> ReadyRecipe {
        state.ready.pop().or_else(|| state.sources.pop());
        state.running += 1;
        state.running_bytes += self.bytes(recipe);
        let take = |&input: &RecipeId| {
            state.uses_left[input] -= 1;
            if state.uses_left[input] == 0 { state.results[input].take() } else { state.results[input].clone() }
        };
        let inputs: Vec<_> = self.recipes[recipe].inputs.iter().map(take).collect();
        ReadyRecipe { recipe, inputs: inputs.into_iter().collect(), has_users: !self.users[recipe].is_empty() }
    }

    /// Ends every thread's wait when dropped, so that a cancelled or panicking one strands none.
    pub fn stop_on_drop(&self) -> impl Drop {
        struct Stop<'s, 'a>(&'s Schedule<'a>);
        impl Drop for Stop<'_, '_> {
            fn drop(&mut self) {
                lock(&self.0.state).is_stopped = true;
                self.0.changed.wake_all();
            }
        }
        Stop(self)
    }
}

//! Hands out nodes whose inputs are ready, and frees each result after its last use.

use std::sync::{Arc, Mutex};

use index_vec::IndexVec;

use crate::build::plan::recipes::{Graph, NodeId};
use crate::common::size::area;
use crate::pixels::Pixmap;
use crate::platform::workers::{Signal, lock};

/// Images from this size start first, so that no core is left alone with one at the end.
const LARGE_PIXELS: u64 = 512 * 512;

pub(crate) struct Schedule<'a> {
    graph: &'a Graph,
    /// For each node, the needed nodes that it is an input of, once for each time that it is.
    users: IndexVec<NodeId, Vec<NodeId>>,
    byte_limit: u64,
    state: Mutex<State>,
    changed: Signal,
}

struct State {
    /// Nodes without inputs, the next one last.
    sources: Vec<NodeId>,
    /// Taken before any source, so that untrimmed pixels don't pile up.
    ready: Vec<NodeId>,
    inputs_missing: IndexVec<NodeId, u32>,
    uses_left: IndexVec<NodeId, u32>,
    /// `None` for a node that failed.
    results: IndexVec<NodeId, Option<Arc<Pixmap>>>,
    running: usize,
    running_bytes: u64,
    waiting: usize,
    is_stopped: bool,
}

pub(crate) struct Task {
    pub node: NodeId,
    /// `None` if one of them failed.
    pub inputs: Option<Vec<Arc<Pixmap>>>,
    pub has_users: bool,
}

impl<'a> Schedule<'a> {
    pub fn new(graph: &'a Graph, needed: &IndexVec<NodeId, bool>, byte_limit: u64) -> Self {
        let needed = || graph.all().iter_enumerated().filter(|&(at, _)| needed[at]);
        let mut users = graph.each(Vec::new());
        for (at, node) in needed() {
            node.inputs.iter().for_each(|&input| users[input].push(at));
        }
        let mut sources: Vec<NodeId> = needed().filter(|(_, node)| node.inputs.is_empty()).map(|(at, _)| at).collect();
        // A large one that is an input keeps its place, or it would wait in memory for the other inputs.
        sources.sort_by_key(|&at| {
            std::cmp::Reverse(
                Some(area(graph[at].size)).filter(|&pixels| pixels >= LARGE_PIXELS && users[at].is_empty()),
            )
        });
        sources.reverse();
        let state = State {
            sources,
            ready: Vec::new(),
            inputs_missing: graph.all().iter().map(|node| node.inputs.len() as u32).collect(),
            uses_left: users.iter().map(|users| users.len() as u32).collect(),
            results: graph.each(None),
            running: 0,
            running_bytes: 0,
            waiting: 0,
            is_stopped: false,
        };
        Self { graph, users, byte_limit, state: Mutex::new(state), changed: Signal::default() }
    }

    fn bytes(&self, node: NodeId) -> u64 {
        area(self.graph[node].size) * 4
    }

    /// Records the task that the caller has finished, and waits for its next.
    pub fn next(&self, finished: Option<(NodeId, Option<Arc<Pixmap>>)>) -> Option<Task> {
        let mut state = lock(&self.state);
        if let Some((node, result)) = finished {
            state.running -= 1;
            state.running_bytes -= self.bytes(node);
            state.results[node] = result;
            for &user in self.users[node].iter().rev() {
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
            let has_room =
                |state: &State, node| state.running == 0 || state.running_bytes + self.bytes(node) <= self.byte_limit;
            match state.ready.last().or(state.sources.last()).copied() {
                Some(node) if has_room(&state, node) => return Some(self.start(&mut state, node)),
                None if state.running == 0 => break,
                _ => {}
            }
            state.waiting += 1;
            state = self.changed.wait(state);
            state.waiting -= 1;
        }
        None
    }

    fn start(&self, state: &mut State, node: NodeId) -> Task {
        state.ready.pop().or_else(|| state.sources.pop());
        state.running += 1;
        state.running_bytes += self.bytes(node);
        let take = |&input: &NodeId| {
            state.uses_left[input] -= 1;
            if state.uses_left[input] == 0 { state.results[input].take() } else { state.results[input].clone() }
        };
        let inputs: Vec<_> = self.graph[node].inputs.iter().map(take).collect();
        Task { node, inputs: inputs.into_iter().collect(), has_users: !self.users[node].is_empty() }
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

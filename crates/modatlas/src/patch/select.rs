//! Finding the values that a path means, by RFC 9535.
//!
//! The library parses paths. It doesn't follow them here, since it can neither be stopped at a limit nor use an index.

mod filter;

use foldhash::HashMap;
use jsonpath_rust::parser::model::{Segment, Selector};
use regex::Regex;

use self::filter::Tester;
use super::index::Indexes;
use super::tree::{NodeId, Shape, Tree};

/// Looking at one value, in the units of [`Limits::work`](crate::Limits::work).
pub(super) const VISIT: u64 = 40;

/// Why a step does nothing.
pub(super) enum Fault {
    /// The path leads no further than this value, where it may have looked for a name.
    Unmatched {
        at: NodeId,
        name: Option<String>,
    },
    /// The step can't be done to this value.
    Unfit {
        at: NodeId,
        cause: String,
    },
    PastLimit(&'static str),
}

pub(super) struct Search<'a> {
    pub tree: &'a Tree,
    pub indexes: &'a mut Indexes,
    pub work_left: &'a mut u64,
    /// `None` for a pattern that is none.
    pub patterns: HashMap<String, Option<Regex>>,
}

impl Search<'_> {
    pub fn charge(&mut self, visits: usize) -> Result<(), Fault> {
        let left = self.work_left.checked_sub(VISIT * visits as u64);
        *self.work_left = left.unwrap_or(0);
        left.map(drop).ok_or(Fault::PastLimit("work"))
    }

    /// Each value once, and at least one.
    pub fn find(&mut self, start: NodeId, path: &[Segment]) -> Result<Vec<NodeId>, Fault> {
        let mut found = vec![start];
        for segment in path {
            let (at, next) = (found[0], self.follow(&found, segment)?);
            if next.is_empty() {
                let name =
                    if let Segment::Selector(Selector::Name(name)) = segment { Some(name.clone()) } else { None };
                return Err(Fault::Unmatched { at: self.tree.unwrapped(at), name });
            }
            found = next;
            found.sort_unstable();
            found.dedup();
        }
        Ok(found)
    }

    /// What one segment makes of the values so far.
    pub fn follow(&mut self, from: &[NodeId], segment: &Segment) -> Result<Vec<NodeId>, Fault> {
        let selectors = match segment {
            Segment::Selector(selector) => std::slice::from_ref(selector),
            Segment::Selectors(selectors) => selectors,
            Segment::Descendant(inner) => {
                let mut all = Vec::new();
                for node in from.iter().flat_map(|&node| self.tree.descendants(node)) {
                    self.charge(1)?;
                    all.extend((self.tree.shape(node) != Shape::Word).then_some(node));
                }
                return self.follow(&all, inner);
            }
        };
        let mut found = Vec::new();
        for (&node, selector) in from.iter().flat_map(|node| selectors.iter().map(move |selector| (node, selector))) {
            let before = found.len();
            self.select(node, selector, &mut found)?;
            self.charge(2 + found.len() - before)?;
        }
        Ok(found)
    }

    fn select(&mut self, node: NodeId, selector: &Selector, found: &mut Vec<NodeId>) -> Result<(), Fault> {
        let inner = self.tree.unwrapped(node);
        // What is wrapped has the members, if it has any. `[0]` otherwise reaches into `Cost(20)`.
        let parent = if self.tree.shape(inner) == Shape::Word { node } else { inner };
        let (members, is_sequence) = (self.tree.members_of(parent), self.tree.shape(parent).is_sequence());
        match *selector {
            Selector::Name(ref name) => found.extend(self.indexes.member(self.tree, parent, name)),
            Selector::Wildcard => found.extend(members),
            Selector::Index(index) => found.extend(self.element(node, index)),
            Selector::Slice(start, end, step) if is_sequence => {
                found.extend(slice(members.len() as i64, start, end, step.unwrap_or(1)).map(|place| members[place]));
            }
            Selector::Slice(..) => {}
            Selector::Filter(ref filter) => {
                for member in Tester(self).candidates(parent, filter) {
                    found.extend(Tester(self).holds(filter, member)?.then_some(member));
                }
            }
        }
        Ok(())
    }

    /// A negative `index` counts from the end.
    pub fn element(&self, node: NodeId, index: i64) -> Option<NodeId> {
        let inner = self.tree.unwrapped(node);
        let parent = if self.tree.shape(inner).is_sequence() { inner } else { node };
        let members = self.tree.members_of(parent);
        let place = usize::try_from(if index < 0 { members.len() as i64 + index } else { index }).ok()?;
        members.get(place).copied().filter(|_| self.tree.shape(parent).is_sequence())
    }
}

/// The places of `[start:end:step]` among so many.
fn slice(length: i64, start: Option<i64>, end: Option<i64>, step: i64) -> impl Iterator<Item = usize> {
    let (lowest, highest) = if step < 0 { (-1, length - 1) } else { (0, length) };
    let bound = |place: i64| if place < 0 { length + place } else { place }.clamp(lowest, highest);
    let (first, last) = if step < 0 { (highest, lowest) } else { (lowest, highest) };
    let (start, end) = (start.map_or(first, bound), end.map_or(last, bound));
    let places = std::iter::successors(Some(start), move |place| place.checked_add(step));
    places.take_while(move |place| (end - place).signum() * step.signum() > 0).map(|place| place as usize)
}

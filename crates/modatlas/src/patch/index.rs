//! Finding one member of many without looking at the others: by its name, or by the value of one of its fields.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::scalar::Scalar;
use super::tree::{MembersId, NodeId, Shape, Tree};

/// Fewer are searched in turn.
pub(super) const MANY: usize = 24;
const MOST_FIELDS: usize = 8;

/// Each is made when it is first needed, and then kept up.
#[derive(Clone, Default)]
pub(super) struct Indexes {
    names: HashMap<MembersId, HashMap<Box<str>, NodeId>>,
    fields: HashMap<MembersId, Vec<FieldIndex>>,
}

#[derive(Clone, Default)]
struct FieldIndex {
    field: String,
    /// By the hash of a value: the members that have it, and some that once had.
    candidates: HashMap<u64, Vec<NodeId>>,
    latest: HashMap<NodeId, u64>,
}

impl Indexes {
    /// Of two with one name, a parser keeps the later.
    pub fn member(&mut self, tree: &Tree, parent: NodeId, name: &str) -> Option<NodeId> {
        let parent = tree.unwrapped(parent);
        let members = tree.members_of(parent);
        let squeezed;
        let name = match tree.shape(parent) {
            Shape::Map if name.starts_with('(') && members.first().is_some_and(|&it| !tree.has_quoted_key(it)) => {
                squeezed = String::from_iter(name.split_whitespace());
                &squeezed
            }
            shape if shape.has_keys() => name,
            _ => return None,
        };
        if members.len() < MANY {
            return members.iter().copied().rfind(|&member| tree.name(member) == name);
        }
        let all = || members.iter().map(|&member| (tree.name(member).into(), member)).collect();
        self.names.entry(tree.nodes[parent].members).or_insert_with(all).get(name).copied()
    }

    /// All members whose `field` has this value, and perhaps a few others. `None` if it keeps no such index.
    pub fn candidates(&mut self, tree: &Tree, parent: NodeId, field: &str, value: &Scalar) -> Option<Vec<NodeId>> {
        let mut indexes = self.fields.remove(&tree.nodes[parent].members).unwrap_or_default();
        if indexes.len() < MOST_FIELDS && indexes.iter().all(|index| index.field != field) {
            let mut index = FieldIndex { field: field.to_owned(), ..FieldIndex::default() };
            tree.members_of(parent).iter().for_each(|&member| self.note_in(&mut index, tree, member));
            indexes.push(index);
        }
        let found = indexes.iter_mut().find(|index| index.field == field).map(|index| {
            let (hash, latest) = (FixedState::default().hash_one(value), &index.latest);
            let Some(found) = index.candidates.get_mut(&hash) else { return Vec::new() };
            found.retain(|member| tree.nodes[*member].parent == parent && latest[member] == hash);
            found.sort_unstable();
            found.dedup();
            found.clone()
        });
        self.fields.insert(tree.nodes[parent].members, indexes);
        found
    }

    fn note_in(&mut self, index: &mut FieldIndex, tree: &Tree, member: NodeId) {
        let Some(value) = self.member(tree, member, &index.field).and_then(|it| tree.scalar(it)) else { return };
        let hash = FixedState::default().hash_one(value);
        if index.latest.insert(member, hash) != Some(hash) {
            index.candidates.entry(hash).or_default().push(member);
        }
    }

    /// After `node` has been added or changed.
    pub fn note(&mut self, tree: &Tree, node: NodeId) {
        let members_around = |node: NodeId| tree.nodes[tree.nodes[node].parent].members;
        if let Some(names) = self.names.get_mut(&members_around(node)).filter(|_| tree.nodes[node].parent != node) {
            names.insert(tree.name(node).into(), node);
        }
        for member in tree.ancestors(node).filter(|&member| tree.nodes[member].parent != member) {
            if let Some(mut indexes) = self.fields.remove(&members_around(member)) {
                indexes.iter_mut().for_each(|index| self.note_in(index, tree, member));
                self.fields.insert(members_around(member), indexes);
            }
        }
    }

    /// Before `node` is removed.
    pub fn forget(&mut self, tree: &Tree, node: NodeId) {
        if let Some(names) = self.names.get_mut(&tree.nodes[tree.nodes[node].parent].members) {
            names.remove(&*tree.name(node));
        }
    }
}

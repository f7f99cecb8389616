//! All that one step would do, worked out before any of it is done.

use jsonpath_rust::parser::model::{Segment, Selector};

use super::scalar::{Dialect, Scalar, is_identifier, quoted};
use super::select::{Fault, Search};
use super::step::{Step, Verb};
use super::tree::{NodeId, ROOT, Shape, Tree};

/// How deep a patch may put a value. It leaves the game's parser room for its options.
const DEEPEST_PLACE: usize = 48;

/// A `value` lies in the patch's tree.
pub(super) enum Action {
    Replace {
        node: NodeId,
        value: NodeId,
    },
    Recount {
        node: NodeId,
        number: String,
    },
    /// `key` is spelled for the parent, and empty in a list.
    Add {
        parent: NodeId,
        key: String,
        value: NodeId,
        before: Option<NodeId>,
    },
    Remove(NodeId),
}

pub(super) struct Planner<'s, 'a> {
    pub search: &'s mut Search<'a>,
    pub patch: &'s Tree,
    pub actions: Vec<Action>,
}

fn unfit<T>(at: NodeId, cause: impl Into<String>) -> Result<T, Fault> {
    Err(Fault::Unfit { at, cause: cause.into() })
}

impl Planner<'_, '_> {
    /// The step's actions, and about how many bytes they add to the tree.
    pub fn plan(mut self, step: &Step) -> Result<(Vec<Action>, u64), Fault> {
        let (tree, value) = (self.search.tree, step.value);
        match (step.verb, step.path.split_last()) {
            (Verb::Set, Some((Segment::Selector(Selector::Name(name)), parents))) => {
                let parents = self.search.find(ROOT, parents)?;
                let with_names = parents.iter().copied().filter(|&parent| can_have_names(tree, parent));
                for parent in with_names {
                    match self.search.indexes.member(tree, parent, name) {
                        Some(node) => self.actions.push(Action::Replace { node, value }),
                        None => self.add_member(parent, name, None, value)?,
                    }
                }
                if self.actions.is_empty() {
                    return unfit(parents[0], "has no fields");
                }
            }
            (Verb::Insert, Some((&Segment::Selector(Selector::Index(index)), lists))) => {
                for list in self.search.find(ROOT, lists)? {
                    let (parent, before) = (self.list(list)?, self.search.element(list, index));
                    if before.is_none() && index != tree.members_of(parent).len() as i64 {
                        return unfit(
                            parent,
                            format!("has {} entries, so there is no place {index}", tree.members_of(parent).len()),
                        );
                    }
                    self.actions.push(Action::Add { parent, key: String::new(), value, before });
                }
            }
            _ => {
                let mut found = self.search.find(ROOT, &step.path)?;
                let is_there = |&node: &NodeId| tree.scalar(node) != Some(Scalar::Null);
                if matches!(step.verb, Verb::Add | Verb::Multiply | Verb::Append) && found.iter().any(is_there) {
                    found.retain(is_there);
                }
                for node in found {
                    self.plan_for(step, node)?;
                }
            }
        }
        let growth = self.charge()?;
        Ok((self.actions, growth))
    }

    fn plan_for(&mut self, &Step { verb, value, .. }: &Step, node: NodeId) -> Result<(), Fault> {
        let (tree, key) = (self.search.tree, String::new());
        let parent = tree.nodes[node].parent;
        let action = match verb {
            Verb::Set => Action::Replace { node, value },
            Verb::Merge => return self.merge(node, value),
            Verb::Append => Action::Add { parent: self.list(node)?, key, value, before: None },
            Verb::Insert if node != ROOT && tree.shape(parent) == Shape::List => {
                Action::Add { parent, key, value, before: Some(node) }
            }
            Verb::Insert => return unfit(node, "is no entry of a list"),
            Verb::Remove if node == ROOT => return unfit(node, "can't be removed"),
            Verb::Remove if tree.shape(parent) == Shape::Tuple => {
                return unfit(parent, "is a tuple, which keeps its length");
            }
            Verb::Remove => Action::Remove(node),
            Verb::Add | Verb::Multiply => {
                Action::Recount { node: tree.unwrapped(node), number: self.recount(verb, node, value)? }
            }
        };
        self.actions.push(action);
        Ok(())
    }

    fn list(&self, node: NodeId) -> Result<NodeId, Fault> {
        let inner = self.search.tree.unwrapped(node);
        if self.search.tree.shape(inner) == Shape::List { Ok(inner) } else { unfit(node, "is no list") }
    }

    fn merge(&mut self, node: NodeId, value: NodeId) -> Result<(), Fault> {
        let (tree, patch) = (self.search.tree, self.patch);
        let is_same_kind = patch.word(value).is_empty() || patch.word(value) == tree.word(node);
        let is_empty_struct = patch.shape(value) == Shape::Tuple && patch.members_of(value).is_empty();
        if !(can_have_names(tree, node) && (patch.shape(value).has_keys() || is_empty_struct) && is_same_kind) {
            self.actions.push(Action::Replace { node, value });
            return Ok(());
        }
        self.search.charge(2 * patch.members_of(value).len())?;
        // Of two with one name, the later counts.
        let mut names = foldhash::HashSet::default();
        let members = Vec::from_iter(patch.members_of(value).iter().rev().filter(|&&it| names.insert(patch.name(it))));
        for &member in members.into_iter().rev() {
            let spelling = Some(patch.text(patch.nodes[member].key)).filter(|_| patch.shape(value) == Shape::Map);
            match self.search.indexes.member(tree, node, &patch.name(member)) {
                Some(old) => self.merge(old, member)?,
                None => self.add_member(node, &patch.name(member), spelling, member)?,
            }
        }
        Ok(())
    }

    /// A new key is of the kind that the others are, or else as the patch has it `spelled`.
    fn add_member(&mut self, parent: NodeId, name: &str, spelled: Option<&str>, value: NodeId) -> Result<(), Fault> {
        let tree = self.search.tree;
        let parent = tree.unwrapped(parent);
        let other = tree.members_of(parent).first().map(|&other| tree.nodes[other].key);
        let other = other.or(tree.last_keys.get(&tree.nodes[parent].members).copied()).map(|key| tree.text(key));
        let spelled = spelled.filter(|_| tree.dialect == Dialect::Ron);
        let is_ron = || ron::from_str::<serde::de::IgnoredAny>(name).is_ok() && !name.contains("//");
        let key = match (other.and_then(|other| other.bytes().last()), name.parse::<char>()) {
            _ if tree.shape(parent) != Shape::Map && is_identifier(name) => name.to_owned(),
            _ if tree.shape(parent) != Shape::Map => {
                return unfit(parent, format!("can't have a field called `{name}`"));
            }
            (None, _) if let Some(spelled) = spelled => spelled.to_owned(),
            (None, _) if tree.dialect == Dialect::Ron && name.starts_with('(') && is_ron() => name.to_owned(),
            (None | Some(b'"' | b'#'), _) => quoted(name, tree.dialect),
            (Some(b'\''), Ok(letter)) => ron::to_string(&letter).expect("any letter is a character"),
            (Some(last), _) if last != b'\'' && is_ron() => {
                spelled.filter(|it| !it.ends_with('"')).unwrap_or(name).to_owned()
            }
            _ => {
                return unfit(
                    parent,
                    format!("has keys such as `{}`, and `{name}` is none", other.unwrap_or_default()),
                );
            }
        };
        self.actions.push(Action::Add { parent, key, value, before: None });
        Ok(())
    }

    /// An integer is rounded to the nearest, and a half away from 0.
    fn recount(&self, verb: Verb, node: NodeId, value: NodeId) -> Result<String, Fault> {
        let (old, by) = (self.search.tree.scalar(node), self.patch.scalar(value));
        let Some((float, factor)) = old.as_ref().and_then(Scalar::as_float).zip(by.as_ref().and_then(Scalar::as_float))
        else {
            return unfit(node, "is no number");
        };
        let result = if verb == Verb::Add { float + factor } else { float * factor };
        // So that 0.1 and 0.2 make 0.3, and 10 times 1.15 is rounded as 11.5.
        let result: f64 = format!("{result:.14e}").parse().unwrap_or(result);
        let integer = match (old, by) {
            (Some(Scalar::Integer(old)), Some(Scalar::Integer(by))) if verb == Verb::Add => old.checked_add(by),
            (Some(Scalar::Integer(old)), Some(Scalar::Integer(by))) => old.checked_mul(by),
            (Some(Scalar::Integer(_)), _) => Some(result.round() as i128),
            _ if result.is_finite() => return Ok(format!("{result:?}")),
            _ => None,
        };
        let integer = integer.filter(|integer| (i128::from(i64::MIN)..=u64::MAX.into()).contains(integer));
        integer.map_or_else(|| unfit(node, "would be too large a number"), |integer| Ok(integer.to_string()))
    }

    /// For doing the actions. Returns their growth.
    fn charge(&mut self) -> Result<u64, Fault> {
        let (tree, patch, mut growth) = (self.search.tree, self.patch, 0);
        for action in &self.actions {
            let (place, value, among) = match *action {
                Action::Replace { node, value } => (node, Some(value), 0),
                Action::Recount { node, .. } => (node, None, 0),
                Action::Add { parent, value, before, .. } => {
                    (parent, Some(value), before.map_or(0, |_| tree.members_of(parent).len()))
                }
                Action::Remove(node) => (node, None, tree.members_of(tree.nodes[node].parent).len()),
            };
            let (mut values, mut deepest) = (0, 0);
            for node in value.into_iter().flat_map(|value| patch.descendants(value)) {
                let (own, depth) =
                    (&patch.nodes[node], patch.ancestors(node).take_while(|&it| Some(it) != value).count());
                if tree.dialect == Dialect::Json
                    && matches!(patch.scalar(node), Some(Scalar::Float(it)) if !it.is_finite())
                {
                    return unfit(place, "is JSON, which has no such number");
                }
                growth += u64::from(own.word.end - own.word.start + own.key.end - own.key.start) + 8;
                (values, deepest) = (values + 1, deepest.max(depth + usize::from(own.options)));
            }
            if let Action::Add { key, .. } = action {
                growth += key.len() as u64;
            }
            if deepest > 0 && tree.ancestors(place).count() + deepest > DEEPEST_PLACE {
                return Err(Fault::PastLimit("depth"));
            }
            self.search.charge(8 + 4 * values + among / 64)?;
        }
        Ok(growth)
    }
}

/// `()` is a struct whose fields are all left out.
fn can_have_names(tree: &Tree, node: NodeId) -> bool {
    let node = tree.unwrapped(node);
    tree.shape(node).has_keys() || tree.shape(node) == Shape::Tuple && tree.members_of(node).is_empty()
}

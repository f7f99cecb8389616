//! Doing what has been planned. A patch's value is RON, and takes the form that its place calls for.

use super::index::Indexes;
use super::plan::Action;
use super::scalar::{Dialect, Scalar, is_identifier, quoted};
use super::tree::{Author, NO_MEMBERS, Node, NodeId, Shape, Span, Tree};

pub(super) struct Editor<'a> {
    pub tree: &'a mut Tree,
    pub indexes: &'a mut Indexes,
    pub patch: &'a Tree,
    pub author: Author,
}

impl Editor<'_> {
    /// Returns the value that is new, if there is one.
    pub fn perform(&mut self, action: &Action) -> Option<NodeId> {
        let node = match *action {
            Action::Replace { node, value } => {
                self.replace(node, value);
                node
            }
            Action::Recount { node, ref number } => {
                (self.tree.nodes[node].word, self.tree.nodes[node].author) = (self.tree.add_text(number), self.author);
                node
            }
            Action::Add { parent, ref key, value, before } => {
                let key = self.tree.add_text(key);
                let node = self.new_member(parent, key);
                self.fill(node, value, None);
                let parent = &mut self.tree.nodes[parent];
                if parent.shape == Shape::Tuple {
                    parent.shape = Shape::Struct;
                }
                let members = &mut self.tree.members[parent.members];
                let place = before.and_then(|before| members.iter().position(|&member| member == before));
                members.insert(place.unwrap_or(members.len()), node);
                node
            }
            Action::Remove(node) => {
                self.indexes.forget(self.tree, node);
                let parent = std::mem::replace(&mut self.tree.nodes[node].parent, node);
                self.tree.nodes[parent].author = self.author;
                let members = &mut self.tree.members[self.tree.nodes[parent].members];
                members.iter().position(|&member| member == node).map(|place| members.remove(place));
                if members.is_empty() {
                    self.tree.last_keys.insert(self.tree.nodes[parent].members, self.tree.nodes[node].key);
                }
                return None;
            }
        };
        self.indexes.note(self.tree, node);
        Some(node)
    }

    fn new_member(&mut self, parent: NodeId, key: Span) -> NodeId {
        let (word, members, author) = (Span::default(), NO_MEMBERS, self.author);
        self.tree.nodes.push(Node { shape: Shape::Word, options: 0, word, key, parent, members, author })
    }

    /// What the game's type has put around the old value stays around the new one, unless that brings its own.
    fn replace(&mut self, node: NodeId, value: NodeId) {
        let (old, new, inner) = (self.tree.nodes[node], self.patch.nodes[value], self.tree.unwrapped(node));
        let is_ron = self.tree.dialect == Dialect::Ron;
        let is_bare = new.options == 0 && !matches!(self.patch.word(value), "None" | "null");
        let is_named =
            is_identifier(self.patch.word(value)) && !matches!(self.patch.scalar(value), Some(Scalar::Bool(_)));
        let is_wrapped_itself = self.patch.unwrapped(value) != value;
        // A name may be a variant's, and another variant takes its place.
        let is_variant = is_named && !self.tree.word(node).is_empty();
        if inner != node && is_bare && !is_variant && (is_named || !is_wrapped_itself) {
            return self.replace(self.tree.members_of(node)[0], value);
        }
        let was_none = is_ron && self.tree.word(node) == "None";
        let number = match (self.tree.scalar(node), self.patch.scalar(value).filter(|_| new.shape == Shape::Word)) {
            (Some(Scalar::Integer(_)), Some(Scalar::Float(new))) if new.fract() == 0.0 && new.abs() < 1e15 => {
                Some(format!("{new:.0}"))
            }
            (Some(Scalar::Float(_)), Some(Scalar::Integer(new))) => Some(format!("{new}.0")),
            _ => None,
        };
        let could_be_struct = || self.patch.members_of(value).iter().all(|&it| is_identifier(&self.patch.name(it)));
        let has_old_brackets = !is_named
            && (old.shape.is_sequence() && new.shape.is_sequence()
                || old.shape == Shape::Map && new.shape.has_keys()
                || old.shape == Shape::Struct && new.shape.has_keys() && could_be_struct());
        self.tree.members_of(node).to_vec().into_iter().for_each(|member| self.tree.nodes[member].parent = member);
        self.fill(node, value, has_old_brackets.then_some(old.shape));
        if let Some(number) = number {
            self.tree.nodes[node].word = self.tree.add_text(&number);
        }
        let filled = &mut self.tree.nodes[node];
        if has_old_brackets {
            filled.word = old.word;
        }
        if is_bare {
            filled.options = old.options + u8::from(was_none);
        }
    }

    /// Makes `node` a copy of `value`, in the brackets of `shape` if that is given. JSON gets what serde would write.
    fn fill(&mut self, node: NodeId, value: NodeId, shape: Option<Shape>) {
        let (patch, own) = (self.patch, self.patch.nodes[value]);
        let word = patch.word(value);
        if self.tree.dialect == Dialect::Ron {
            let word = self.tree.add_text(if word == "null" { "None" } else { word });
            (self.tree.nodes[node].word, self.tree.nodes[node].options) = (word, own.options);
            return self.fill_members(node, value, shape.unwrap_or(own.shape));
        }
        let shape = match own.shape {
            Shape::Word => Shape::Word,
            Shape::List | Shape::Tuple => Shape::List,
            Shape::Map | Shape::Struct => Shape::Map,
        };
        let json = patch.scalar(value).filter(|_| shape == Shape::Word).map(|it| it.in_json()).unwrap_or_default();
        self.tree.nodes[node].word = self.tree.add_text(&json);
        if shape == Shape::Word || word.is_empty() {
            return self.fill_members(node, value, shape);
        }
        let key = self.tree.add_text(&quoted(word, Dialect::Json));
        let content = self.new_member(node, key);
        match *patch.members_of(value) {
            [only] if shape == Shape::List => self.fill(content, only, None),
            _ => self.fill_members(content, value, shape),
        }
        self.set_members(node, Shape::Map, vec![content]);
    }

    fn fill_members(&mut self, node: NodeId, value: NodeId, shape: Shape) {
        let (patch, mut members) = (self.patch, Vec::new());
        for &member in patch.members_of(value) {
            let is_as_spelled = shape == patch.shape(value) && self.tree.dialect == Dialect::Ron;
            let key = match shape {
                Shape::Map | Shape::Struct if is_as_spelled => self.tree.add_text(patch.text(patch.nodes[member].key)),
                Shape::Map => self.tree.add_text(&quoted(&patch.name(member), self.tree.dialect)),
                Shape::Struct => self.tree.add_text(&patch.name(member)),
                _ => Span::default(),
            };
            let copy = self.new_member(node, key);
            self.fill(copy, member, None);
            members.push(copy);
        }
        self.set_members(node, shape, members);
    }

    fn set_members(&mut self, node: NodeId, shape: Shape, members: Vec<NodeId>) {
        let members = if shape == Shape::Word { NO_MEMBERS } else { self.tree.members.push(members) };
        let node = &mut self.tree.nodes[node];
        (node.shape, node.members, node.author) = (shape, members, self.author);
    }
}

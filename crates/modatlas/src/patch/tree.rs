//! A RON or JSON text as a tree of values, each still spelled as it was.
//!
//! RON's names, options and tuples must survive, which `ron::Value` loses. A syntax tree such as `ron2`'s takes fifteen
//! times the memory.

use std::borrow::Cow;

use foldhash::HashMap;
use index_vec::IndexVec;

use super::scalar::{self, Dialect, Scalar};

/// As deep as RON's and JSON's own parsers go.
pub(super) const DEEPEST: usize = 128;

index_vec::define_index_type! {
    pub(super) struct NodeId = u32;
}

index_vec::define_index_type! {
    /// Stands for a value's members. A value that is replaced gets another.
    pub(super) struct MembersId = u32;
}

/// Who has last changed a value. 0 is the text itself.
pub(crate) type Author = u32;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    /// A number, a string or a bare name.
    Word,
    List,
    Tuple,
    Map,
    Struct,
}

impl Shape {
    pub fn has_keys(self) -> bool {
        matches!(self, Self::Map | Self::Struct)
    }

    pub fn is_sequence(self) -> bool {
        matches!(self, Self::List | Self::Tuple)
    }
}

/// In the tree's text.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub shape: Shape,
    /// How many `Some(..)` stand around it. A path passes through them.
    pub options: u8,
    /// All of a word, or the name before a bracket.
    pub word: Span,
    pub key: Span,
    /// The root's is itself, and so is that of one which has been removed.
    pub parent: NodeId,
    pub members: MembersId,
    pub author: Author,
}

#[derive(Clone)]
pub(crate) struct Tree {
    pub(super) dialect: Dialect,
    /// What was parsed, and then all that has been added.
    pub(super) text: String,
    /// RON's `#![enable(..)]`.
    pub(super) attributes: Vec<Span>,
    pub(super) nodes: IndexVec<NodeId, Node>,
    /// The first is that of all words, and stays empty.
    pub(super) members: IndexVec<MembersId, Vec<NodeId>>,
    /// Of each map that has been emptied, a key that it had. It shows what kind the others must be.
    pub(super) last_keys: HashMap<MembersId, Span>,
}

pub(super) const ROOT: NodeId = NodeId::from_raw_unchecked(0);
pub(super) const NO_MEMBERS: MembersId = MembersId::from_raw_unchecked(0);

impl Tree {
    pub fn value_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn text_bytes(&self) -> usize {
        self.text.len()
    }

    pub(super) fn text(&self, span: Span) -> &str {
        &self.text[span.start as usize..span.end as usize]
    }

    pub(super) fn add_text(&mut self, text: &str) -> Span {
        let start = self.text.len() as u32;
        self.text.push_str(text);
        Span { start, end: self.text.len() as u32 }
    }

    pub(super) fn word(&self, node: NodeId) -> &str {
        self.text(self.nodes[node].word)
    }

    pub(super) fn shape(&self, node: NodeId) -> Shape {
        self.nodes[node].shape
    }

    pub(super) fn members_of(&self, node: NodeId) -> &[NodeId] {
        &self.members[self.nodes[node].members]
    }

    /// What a path calls it among its parent's members: its key without quotes or spaces.
    pub(super) fn name(&self, node: NodeId) -> Cow<'_, str> {
        scalar::key_name(self.text(self.nodes[node].key), self.dialect)
    }

    pub(super) fn has_quoted_key(&self, node: NodeId) -> bool {
        self.text(self.nodes[node].key).ends_with(['"', '#'])
    }

    /// What lies in a tuple of one, such as `Cost(20)`, at any depth.
    pub(super) fn unwrapped(&self, mut node: NodeId) -> NodeId {
        while let (Shape::Tuple, &[only]) = (self.shape(node), self.members_of(node)) {
            node = only;
        }
        node
    }

    pub(super) fn scalar(&self, node: NodeId) -> Option<Scalar<'_>> {
        let node = self.unwrapped(node);
        (self.shape(node) == Shape::Word).then(|| Scalar::read(self.word(node), self.dialect))?
    }

    /// It and all that lies in it.
    pub(super) fn descendants(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let (mut next, mut waiting) = (Some(node), Vec::new());
        std::iter::from_fn(move || {
            let node = next.take().or_else(|| waiting.pop())?;
            waiting.extend(self.members_of(node).iter().rev());
            Some(node)
        })
    }

    /// It, its parent, and so on.
    pub(super) fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| Some(self.nodes[node].parent).filter(|&parent| parent != node))
    }

    /// Whether a value says the same as one of the `other` tree, with its members in the same order.
    pub(super) fn is_same(&self, node: NodeId, other: &Self, other_node: NodeId) -> bool {
        let (own, others) = (self.members_of(node), other.members_of(other_node));
        let (shape, other_shape) = (self.shape(node), other.shape(other_node));
        if shape == Shape::Word || other_shape == Shape::Word {
            return self.scalar(node).is_some_and(|own| Some(own) == other.scalar(other_node));
        }
        let names = [self.word(node), other.word(other_node)];
        let is_same_member = |(&own, &its): (&NodeId, &NodeId)| {
            (!shape.has_keys() || self.name(own) == other.name(its)) && self.is_same(own, other, its)
        };
        (shape.has_keys(), own.len()) == (other_shape.has_keys(), others.len())
            && (names[0] == names[1] || names.contains(&""))
            && own.iter().zip(others).all(is_same_member)
    }

    /// As a patch would write it.
    pub(super) fn path_of(&self, node: NodeId) -> String {
        let (mut path, line) = (String::new(), Vec::from_iter(self.ancestors(node)));
        for pair in line.windows(2).rev() {
            if self.shape(pair[1]).has_keys() {
                path = with_name(path, &self.name(pair[0]));
            } else {
                let place = self.members_of(pair[1]).iter().position(|&it| it == pair[0]);
                path += &format!("[{}]", place.unwrap_or_default());
            }
        }
        path
    }
}

/// The path of a member.
pub(super) fn with_name(path: String, name: &str) -> String {
    match (scalar::is_identifier(name), path.is_empty()) {
        (true, true) => name.to_owned(),
        (true, false) => format!("{path}.{name}"),
        (false, _) => format!("{path}['{}']", name.replace('\\', r"\\").replace('\'', r"\'")),
    }
}

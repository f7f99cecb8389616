//! One parser for both dialects, since JSON's brackets and commas are among RON's. It leaves the words unread.

use index_vec::{IndexVec, index_vec};

use super::scalar::Dialect;
use super::tree::{DEEPEST, MembersId, NO_MEMBERS, Node, NodeId, ROOT, Shape, Span, Tree};
use crate::format::ron::tokens::{is_comment, token_length};
use crate::format::text::count_lines;

/// Why a text is no tree.
pub(crate) struct Unparsed {
    pub line: u32,
    pub cause: String,
}

/// It refuses more than `most` values.
pub(crate) fn parse(text: String, dialect: Dialect, most: usize) -> Result<Tree, Unparsed> {
    let (nodes, members) = (IndexVec::with_capacity((text.len() / 16).min(most)), index_vec![Vec::new()]);
    let mut parser = Parser { text: &text, at: 0, most, nodes, members, open: Vec::new() };
    let attributes = parser
        .whole()
        .map_err(|cause| Unparsed { line: 1 + count_lines(&text[..text.floor_char_boundary(parser.at)]), cause })?;
    let Parser { nodes, members, .. } = parser;
    Ok(Tree { dialect, text, attributes, nodes, members, last_keys: <_>::default() })
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    most: usize,
    nodes: IndexVec<NodeId, Node>,
    members: IndexVec<MembersId, Vec<NodeId>>,
    /// The members so far of each open bracket.
    open: Vec<NodeId>,
}

impl Parser<'_> {
    /// Returns the attributes.
    fn whole(&mut self) -> Result<Vec<Span>, String> {
        if self.text.len() > i32::MAX as usize {
            return Err("it is past the limit of 2 GiB".to_owned());
        }
        let mut attributes = Vec::new();
        while self.peek() == Some(b'#') {
            let start = self.at;
            self.at += self.text[start..]
                .find(']')
                .filter(|_| self.text[start..].starts_with("#!"))
                .ok_or("a `#` is out of place")?
                + 1;
            attributes.push(self.since(start));
        }
        self.value(ROOT, 0)?;
        if self.peek().is_some() { Err("something follows its first value".to_owned()) } else { Ok(attributes) }
    }

    fn since(&self, start: usize) -> Span {
        Span { start: start as u32, end: self.at as u32 }
    }

    /// The next byte that is neither a space nor in a comment.
    fn peek(&mut self) -> Option<u8> {
        loop {
            let rest = &self.text[self.at..];
            match *rest.as_bytes().first()? {
                b' ' | b'\t'..=b'\r' => self.at += 1,
                b'/' if is_comment(rest) => self.at += token_length(rest)?,
                byte => return Some(byte),
            }
        }
    }

    fn takes(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    /// It is empty before a bracket.
    fn word(&mut self) -> Span {
        let (start, rest) = (self.at, &self.text[self.at..]);
        let is_sign = |byte: &u8| b" \t\n\x0b\x0c\r()[]{},:\"'/".contains(byte);
        let bare = rest.as_bytes().iter().position(is_sign).unwrap_or(rest.len());
        self.at += match (rest.as_bytes().get(bare), &rest[..bare]) {
            (Some(b'"' | b'\''), "" | "b") => bare + token_length(&rest[bare..]).unwrap_or(0),
            (Some(b'"'), _) => token_length(rest).unwrap_or(0).max(bare),
            _ => bare,
        };
        self.since(start)
    }

    fn value(&mut self, parent: NodeId, depth: usize) -> Result<NodeId, String> {
        if depth > DEEPEST || self.nodes.len() >= self.most {
            return Err(format!("it is past the limit of {} values, or of {DEEPEST} in each other", self.most));
        }
        self.peek();
        let word = self.word();
        let name = &self.text[word.start as usize..word.end as usize];
        let (shape, close) = match self.peek() {
            Some(b'(') if !name.ends_with(['"', '\'']) => (Shape::Tuple, b')'),
            Some(b'[') if name.is_empty() => (Shape::List, b']'),
            Some(b'{') if name.is_empty() => (Shape::Map, b'}'),
            _ if name.is_empty() => return Err("a value is missing".to_owned()),
            _ => (Shape::Word, 0),
        };
        self.at += usize::from(shape != Shape::Word);
        if (shape, name) == (Shape::Tuple, "Some") {
            let inner = self.value(parent, depth + 1)?;
            self.nodes[inner].options += 1;
            self.takes(b',');
            return if self.takes(b')') { Ok(inner) } else { Err("a `)` is missing after `Some`".to_owned()) };
        }
        let node = Node { shape, options: 0, word, key: Span::default(), parent, members: NO_MEMBERS, author: 0 };
        let node = self.nodes.push(node);
        if shape != Shape::Word {
            self.members(node, close, depth)?;
        }
        Ok(node)
    }

    fn members(&mut self, node: NodeId, close: u8, depth: usize) -> Result<(), String> {
        let first = self.open.len();
        while !self.takes(close) {
            let (start, sizes) = (self.at, (self.nodes.len(), self.members.len()));
            let mut member = self.value(node, depth + 1)?;
            let key = Span { start: start as u32, end: self.text[..self.at].trim_end().len() as u32 };
            let key = if self.nodes[member].shape == Shape::Word && self.nodes[member].options == 0 {
                self.nodes[member].word
            } else {
                key
            };
            let has_key = close != b']' && self.takes(b':');
            if has_key && self.open.len() == first && close == b')' {
                self.nodes[node].shape = Shape::Struct;
            }
            if has_key != self.nodes[node].shape.has_keys() {
                return Err(if has_key { "a `:` is out of place" } else { "a `:` is missing" }.to_owned());
            }
            if has_key {
                self.nodes.raw.truncate(sizes.0);
                self.members.raw.truncate(sizes.1);
                member = self.value(node, depth + 1)?;
                self.nodes[member].key = key;
            }
            self.open.push(member);
            if !self.takes(b',') && self.peek() != Some(close) {
                return Err(format!("a `,` or a `{}` is missing", char::from(close)));
            }
        }
        self.nodes[node].members = self.members.push(self.open.split_off(first));
        Ok(())
    }
}

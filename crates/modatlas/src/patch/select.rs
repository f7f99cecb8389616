//! Finding the values that a path means, by RFC 9535.
//!
//! The library parses paths. It doesn't follow them here, since it can neither be stopped at a limit nor use an index.

use foldhash::HashMap;
use jsonpath_rust::parser::model::{
    Comparable, Comparison, Filter, FilterAtom, FnArg, Literal, Segment, Selector, SingularQuery, SingularQuerySegment,
    Test, TestFunction,
};
use regex::{Regex, RegexBuilder};

use super::index::{Indexes, MANY};
use super::scalar::Scalar;
use super::tree::{NodeId, ROOT, Shape, Tree};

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
    fn follow(&mut self, from: &[NodeId], segment: &Segment) -> Result<Vec<NodeId>, Fault> {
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
                for member in self.candidates(parent, filter) {
                    found.extend(self.holds(filter, member)?.then_some(member));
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

/// Of a compiled pattern, in bytes.
const LARGEST_PATTERN: usize = 1 << 18;
const COMPILING_VISITS: usize = 50_000;

/// One side of a comparison.
enum Operand<'a> {
    Nothing,
    Scalar(Scalar<'a>),
    /// One that has members.
    Value(NodeId),
}

fn scalar_of(literal: &Literal) -> Scalar<'_> {
    match *literal {
        Literal::Int(integer) => Scalar::Integer(integer.into()),
        Literal::Float(float) => Scalar::Float(float),
        Literal::String(ref text) => Scalar::Text(text.into()),
        Literal::Bool(bool) => Scalar::Bool(bool),
        Literal::Null => Scalar::Null,
    }
}

/// A field and the value that it must have, if the filter asks that much.
fn required(filter: &Filter) -> Option<(&str, &Literal)> {
    match filter {
        Filter::And(all) => all.iter().find_map(required),
        Filter::Atom(FilterAtom::Filter { expr, not: false }) => required(expr),
        Filter::Atom(FilterAtom::Comparison(comparison)) => match &**comparison {
            Comparison::Eq(Comparable::SingularQuery(SingularQuery::Current(path)), Comparable::Literal(value))
            | Comparison::Eq(Comparable::Literal(value), Comparable::SingularQuery(SingularQuery::Current(path)))
                if let [SingularQuerySegment::Name(field)] = &path[..] =>
            {
                Some((field, value))
            }
            _ => None,
        },
        _ => None,
    }
}

/// Whether a filter, such as `[?@.cost > 3]`, holds for a value. It has paths of its own.
impl<'a> Search<'a> {
    /// The members for which it may hold.
    fn candidates(&mut self, parent: NodeId, filter: &Filter) -> Vec<NodeId> {
        let members = self.tree.members_of(parent);
        let required = required(filter).filter(|_| members.len() >= MANY);
        let indexed =
            required.and_then(|(field, it)| self.indexes.candidates(self.tree, parent, field, &scalar_of(it)));
        indexed.unwrap_or_else(|| members.to_vec())
    }

    fn holds(&mut self, filter: &Filter, node: NodeId) -> Result<bool, Fault> {
        self.charge(2)?;
        match filter {
            Filter::Or(parts) | Filter::And(parts) => {
                let decisive = matches!(filter, Filter::Or(_));
                for part in parts {
                    if self.holds(part, node)? == decisive {
                        return Ok(decisive);
                    }
                }
                Ok(!decisive)
            }
            Filter::Atom(FilterAtom::Filter { expr, not }) => Ok(self.holds(expr, node)? != *not),
            Filter::Atom(FilterAtom::Test { expr, not }) => Ok(*not
                != match &**expr {
                    Test::Function(function) => {
                        matches!(self.call(function, node)?, Operand::Scalar(Scalar::Bool(true)))
                    }
                    query => !self.query(query, node)?.is_empty(),
                }),
            Filter::Atom(FilterAtom::Comparison(comparison)) => self.compare(comparison, node),
        }
    }

    fn compare(&mut self, comparison: &Comparison, node: NodeId) -> Result<bool, Fault> {
        use Comparison::{Eq, Gt, Gte, Lt, Lte, Ne};
        let (Eq(one, other) | Ne(one, other) | Lt(one, other) | Lte(one, other) | Gt(other, one) | Gte(other, one)) =
            comparison;
        let (one, other) = (self.operand(one, node)?, self.operand(other, node)?);
        let (is_equal, is_less) = match (one, other) {
            (Operand::Nothing, Operand::Nothing) => (true, false),
            (Operand::Scalar(Scalar::Text(one)), Operand::Scalar(Scalar::Text(other))) => (one == other, one < other),
            (Operand::Scalar(one), Operand::Scalar(other)) => {
                (one == other, one.as_float().zip(other.as_float()).is_some_and(|(one, other)| one < other))
            }
            (Operand::Value(one), Operand::Value(other)) => {
                self.charge(self.tree.descendants(one).count())?;
                (self.tree.is_same(one, self.tree, other), false)
            }
            _ => (false, false),
        };
        Ok(match comparison {
            Eq(..) => is_equal,
            Ne(..) => !is_equal,
            Lt(..) | Gt(..) => is_less,
            Lte(..) | Gte(..) => is_less || is_equal,
        })
    }

    fn operand<'f>(&mut self, comparable: &'f Comparable, node: NodeId) -> Result<Operand<'f>, Fault>
    where
        'a: 'f,
    {
        let (start, path) = match comparable {
            Comparable::Literal(literal) => return Ok(Operand::Scalar(scalar_of(literal))),
            Comparable::Function(function) => return self.call(function, node),
            Comparable::SingularQuery(SingularQuery::Current(path)) => (node, path),
            Comparable::SingularQuery(SingularQuery::Root(path)) => (ROOT, path),
        };
        self.charge(2 * path.len())?;
        let found = path.iter().try_fold(start, |node, segment| match *segment {
            SingularQuerySegment::Name(ref name) => self.indexes.member(self.tree, node, name),
            SingularQuerySegment::Index(index) => self.element(node, index),
        });
        self.value_of(found)
    }

    fn value_of(&mut self, node: Option<NodeId>) -> Result<Operand<'a>, Fault> {
        let Some(node) = node.map(|node| self.tree.unwrapped(node)) else { return Ok(Operand::Nothing) };
        self.charge(self.tree.word(node).len() / 16)?;
        Ok(self.tree.scalar(node).map_or(Operand::Value(node), Operand::Scalar))
    }

    fn query(&mut self, test: &Test, node: NodeId) -> Result<Vec<NodeId>, Fault> {
        let (start, path) = match test {
            Test::RelQuery(path) => (node, path),
            Test::AbsQuery(query) => (ROOT, &query.segments),
            Test::Function(_) => return Ok(Vec::new()),
        };
        path.iter().try_fold(vec![start], |found, segment| self.follow(&found, segment))
    }

    fn argument<'f>(&mut self, argument: &'f FnArg, node: NodeId) -> Result<Operand<'f>, Fault>
    where
        'a: 'f,
    {
        match argument {
            FnArg::Literal(literal) => Ok(Operand::Scalar(scalar_of(literal))),
            FnArg::Filter(filter) => Ok(Operand::Scalar(Scalar::Bool(self.holds(filter, node)?))),
            FnArg::Test(test) if let Test::Function(function) = &**test => self.call(function, node),
            FnArg::Test(query) => {
                let found = self.query(query, node)?;
                self.value_of(found.first().copied().filter(|_| found.len() == 1))
            }
        }
    }

    fn call<'f>(&mut self, function: &'f TestFunction, node: NodeId) -> Result<Operand<'f>, Fault>
    where
        'a: 'f,
    {
        let number = |count: usize| Operand::Scalar(Scalar::Integer(count as i128));
        Ok(match function {
            TestFunction::Value(argument) => self.argument(argument, node)?,
            TestFunction::Count(FnArg::Test(query)) => number(self.query(query, node)?.len()),
            TestFunction::Count(_) => Operand::Nothing,
            TestFunction::Length(argument) => match self.argument(argument, node)? {
                Operand::Scalar(Scalar::Text(text)) => number(text.chars().count()),
                Operand::Value(value) => number(self.tree.members_of(value).len()),
                _ => Operand::Nothing,
            },
            TestFunction::Search(text, pattern) | TestFunction::Match(text, pattern) => {
                let is_found = match (self.argument(text, node)?, self.argument(pattern, node)?) {
                    (Operand::Scalar(Scalar::Text(text)), Operand::Scalar(Scalar::Text(pattern))) => {
                        let is_whole = matches!(function, TestFunction::Match(..));
                        self.is_found(if is_whole { format!("^(?:{pattern})$") } else { pattern.into() }, &text)?
                    }
                    _ => false,
                };
                Operand::Scalar(Scalar::Bool(is_found))
            }
            TestFunction::Custom(name, _) => {
                return Err(Fault::Unfit {
                    at: node,
                    cause: format!("is tested with `{name}`, which is no function of JSONPath"),
                });
            }
        })
    }

    fn is_found(&mut self, pattern: String, text: &str) -> Result<bool, Fault> {
        let compiling = if self.patterns.contains_key(&pattern) { 0 } else { COMPILING_VISITS + 100 * pattern.len() };
        self.charge(compiling + 4 + text.len() * pattern.len() / 16)?;
        let compile = |pattern: &String| RegexBuilder::new(pattern).size_limit(LARGEST_PATTERN).build().ok();
        Ok(self.patterns.entry(pattern).or_insert_with_key(compile).as_ref().is_some_and(|it| it.is_match(text)))
    }
}

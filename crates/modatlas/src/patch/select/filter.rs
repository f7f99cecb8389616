//! Whether a path's filter, such as `[?@.cost > 3]`, holds for a value.

use jsonpath_rust::parser::model::{
    Comparable, Comparison, Filter, FilterAtom, FnArg, Literal, SingularQuery, SingularQuerySegment, Test, TestFunction,
};
use regex::RegexBuilder;

use super::{Fault, Search};
use crate::patch::index::MANY;
use crate::patch::tree::scalar::Scalar;
use crate::patch::tree::{NodeId, ROOT};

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

/// Tests values for a search.
pub(super) struct Tester<'s, 'a>(pub &'s mut Search<'a>);

impl<'a> Tester<'_, 'a> {
    /// The members for which it may hold.
    pub fn candidates(&mut self, parent: NodeId, filter: &Filter) -> Vec<NodeId> {
        let members = self.0.tree.members_of(parent);
        let required = required(filter).filter(|_| members.len() >= MANY);
        let indexed =
            required.and_then(|(field, it)| self.0.indexes.candidates(self.0.tree, parent, field, &scalar_of(it)));
        indexed.unwrap_or_else(|| members.to_vec())
    }

    pub fn holds(&mut self, filter: &Filter, node: NodeId) -> Result<bool, Fault> {
        self.0.charge(2)?;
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
                self.0.charge(self.0.tree.descendants(one).count())?;
                (self.0.tree.is_same(one, self.0.tree, other), false)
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
        self.0.charge(2 * path.len())?;
        let found = path.iter().try_fold(start, |node, segment| match *segment {
            SingularQuerySegment::Name(ref name) => self.0.indexes.member(self.0.tree, node, name),
            SingularQuerySegment::Index(index) => self.0.element(node, index),
        });
        self.value_of(found)
    }

    fn value_of(&mut self, node: Option<NodeId>) -> Result<Operand<'a>, Fault> {
        let Some(node) = node.map(|node| self.0.tree.unwrapped(node)) else { return Ok(Operand::Nothing) };
        self.0.charge(self.0.tree.word(node).len() / 16)?;
        Ok(self.0.tree.scalar(node).map_or(Operand::Value(node), Operand::Scalar))
    }

    fn query(&mut self, test: &Test, node: NodeId) -> Result<Vec<NodeId>, Fault> {
        let (start, path) = match test {
            Test::RelQuery(path) => (node, path),
            Test::AbsQuery(query) => (ROOT, &query.segments),
            Test::Function(_) => return Ok(Vec::new()),
        };
        path.iter().try_fold(vec![start], |found, segment| self.0.follow(&found, segment))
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
                Operand::Value(value) => number(self.0.tree.members_of(value).len()),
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
        let compiling = if self.0.patterns.contains_key(&pattern) { 0 } else { COMPILING_VISITS + 100 * pattern.len() };
        self.0.charge(compiling + 4 + text.len() * pattern.len() / 16)?;
        let compile = |pattern: &String| RegexBuilder::new(pattern).size_limit(LARGEST_PATTERN).build().ok();
        Ok(self.0.patterns.entry(pattern).or_insert_with_key(compile).as_ref().is_some_and(|it| it.is_match(text)))
    }
}

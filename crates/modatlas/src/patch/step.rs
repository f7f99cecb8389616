//! Reading patches, so that a wrong step costs only itself.

use std::ops::Range;

use jsonpath_rust::parser::model::{Segment, Selector};
use jsonpath_rust::parser::parse_json_path;

use super::parse::parse;
use super::scalar::{Dialect, Scalar, is_identifier};
use super::tree::{NodeId, ROOT, Shape, Tree};
use super::write;
use crate::common::name::nearest;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::ron;
use crate::format::ron::tokens::{is_comment, tokens};
use crate::format::text::Lines;

const LONGEST_PATH: usize = 1024;
/// The parser's time doubles with each pair of brackets that lies in another.
const DEEPEST_PATH: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verb {
    Set,
    Merge,
    Remove,
    Append,
    Insert,
    Add,
    Multiply,
}

const VERBS: [(&str, Verb); 7] = [
    ("Set", Verb::Set),
    ("Merge", Verb::Merge),
    ("Remove", Verb::Remove),
    ("Append", Verb::Append),
    ("Insert", Verb::Insert),
    ("Add", Verb::Add),
    ("Multiply", Verb::Multiply),
];

pub(crate) struct Step {
    pub(super) verb: Verb,
    pub(super) path: Vec<Segment>,
    /// In its patch's tree: all of it, and its last argument.
    pub(super) node: NodeId,
    pub(super) value: NodeId,
    pub line: u32,
}

/// The steps of one file, or of one definition.
pub(crate) struct Patch {
    pub(super) tree: Tree,
    pub steps: Vec<Step>,
    pub targets: Vec<Target>,
}

/// A file that a patch changes.
pub(crate) struct Target {
    /// As it is written.
    pub path: String,
    pub line: u32,
    /// That of its last step, right or wrong.
    pub last_line: u32,
    pub steps: Range<usize>,
    /// Of their text.
    pub bytes: usize,
}

/// Whether a normalized path is a patch's.
pub(crate) fn is_patch_file(key: &str) -> bool {
    key.ends_with(".patch.ron")
}

/// Whether the text starts with a map of lists, as no file of definitions does.
pub(crate) fn looks_like_patch(text: &str) -> bool {
    let mut signs = tokens(text).map(|token| &text[token]).filter(|token| !is_comment(token));
    signs.find(|token| *token == ":").and(signs.next()) == Some("[")
}

impl Patch {
    /// A map from files to their steps. The `problems` name no mod or file yet.
    pub fn of_files(text: &str, most_values: usize, problems: &mut Vec<Problem>) -> Option<Self> {
        let mut patch = Self::unread(text, Shape::Map, most_values, problems)?;
        let mut lines = Lines::new(text);
        let lists = patch.tree.members_of(ROOT).to_vec();
        for (number, &list) in lists.iter().enumerate() {
            let start_of = |&list: &NodeId| patch.tree.nodes[list].key.start as usize;
            let bytes = lists.get(number + 1).map_or(text.len(), start_of) - start_of(&list);
            let (line, first) = (lines.at(patch.tree.nodes[list].key.start as usize), patch.steps.len());
            if patch.tree.shape(list) != Shape::List {
                problems.push(invalid("a file's steps stand in a list, as in `[Set(\"cost\", 2)]`").at_line(line));
                continue;
            }
            let last_line = patch.read_steps(list, &mut lines, problems).unwrap_or(line);
            patch.targets.push(Target {
                path: patch.tree.name(list).into_owned(),
                line,
                last_line,
                steps: first..patch.steps.len(),
                bytes,
            });
        }
        Some(patch)
    }

    /// A list of steps.
    pub fn of_steps(text: &str, problems: &mut Vec<Problem>) -> Option<Self> {
        let mut patch = Self::unread(text, Shape::List, usize::MAX, problems)?;
        patch.read_steps(ROOT, &mut Lines::new(text), problems);
        Some(patch)
    }

    pub fn value_count(&self) -> usize {
        self.tree.value_count()
    }

    /// As it was written, on one short line.
    pub fn show(&self, step: &Step) -> String {
        write::in_short(&self.tree, step.node)
    }

    /// All that a step says, however it is laid out.
    pub fn spell(&self, step: &Step) -> String {
        write::on_one_line(&self.tree, step.node)
    }

    fn unread(text: &str, shape: Shape, most_values: usize, problems: &mut Vec<Problem>) -> Option<Self> {
        let code = ProblemCode::PatchUnreadable;
        let problem = match parse(text.to_owned(), Dialect::Ron, most_values) {
            Ok(tree) if tree.shape(ROOT) == shape => {
                return Some(Self { tree, steps: Vec::new(), targets: Vec::new() });
            }
            Ok(_) if shape == Shape::Map => Problem::new(code, "it is no map from files to their steps").at_line(1),
            Ok(_) => Problem::new(code, "it is no list of steps").at_line(1),
            Err(_) if ron::is_blank(text) => return None,
            // RON's own parser knows what people's editors do to a file.
            Err(error) => match ron::parse::<serde::de::IgnoredAny>(text, code, &[], &mut Vec::new()) {
                Err(problem) if problem.line <= Some(error.line) => *problem,
                _ => Problem::new(code, error.cause).at_line(error.line),
            },
        };
        problems.push(problem);
        None
    }

    /// Returns the last one's line.
    fn read_steps(&mut self, list: NodeId, lines: &mut Lines, problems: &mut Vec<Problem>) -> Option<u32> {
        let mut last_line = None;
        for &node in self.tree.members_of(list) {
            let line = *last_line.insert(lines.at(self.tree.nodes[node].word.start as usize));
            match read_step(&self.tree, node, line) {
                Ok(step) => self.steps.push(step),
                Err(problem) => problems.push(problem.at_line(line)),
            }
        }
        last_line
    }
}

fn invalid(message: impl AsRef<str>) -> Box<Problem> {
    Problem::new(ProblemCode::PatchInvalid, message).into()
}

fn read_step(tree: &Tree, node: NodeId, line: u32) -> Result<Step, Box<Problem>> {
    let (name, arguments) = (tree.word(node), tree.members_of(node));
    let Some(&(_, verb)) = VERBS.iter().find(|(verb, _)| *verb == name) else {
        let names = VERBS.map(|(name, _)| name);
        let problem = invalid(format!("`{}` is no step", write::in_short(tree, node)));
        return Err(problem
            .with_hint(format!("a step is one of {}", names.join(", ")))
            .suggesting(nearest(name, names))
            .into());
    };
    let (count, rest) = match verb {
        Verb::Remove => (1, ""),
        Verb::Add | Verb::Multiply => (2, " and a number"),
        _ => (2, " and a value"),
    };
    let wrong_arguments = || invalid(format!("`{name}` takes a path in quotes{rest}"));
    if tree.shape(node) != Shape::Tuple || arguments.len() != count || !tree.word(arguments[0]).ends_with(['"', '#']) {
        return Err(wrong_arguments());
    }
    let words = tree.descendants(node).filter(|&it| tree.shape(it) == Shape::Word).map(|it| tree.word(it));
    let keys =
        tree.descendants(node).map(|it| tree.text(tree.nodes[it].key)).filter(|key| !key.ends_with([')', ']', '}']));
    let names = tree.descendants(node).filter(|&it| tree.shape(it) != Shape::Word).map(|it| tree.word(it));
    let is_wrong = |word: &&str| !word.is_empty() && Scalar::read(word, Dialect::Ron).is_none();
    if let Some(word) =
        words.chain(keys).find(is_wrong).or(names.into_iter().find(|it| !it.is_empty() && !is_identifier(it)))
    {
        let problem = invalid(format!("`{}` is no value in RON", &word[..word.floor_char_boundary(40)]));
        return Err(if word.contains(r"\u") {
            problem.with_hint(r"RON writes `\u00e9` as `\u{e9}`").into()
        } else {
            problem
        });
    }
    let (Some(Scalar::Text(path)), value) = (tree.scalar(arguments[0]), arguments[count - 1]) else {
        return Err(wrong_arguments());
    };
    let is_number = tree.scalar(value).and_then(|it| it.as_float()).is_some_and(f64::is_finite);
    if matches!(verb, Verb::Add | Verb::Multiply) && !is_number {
        return Err(wrong_arguments());
    }
    Ok(Step { verb, path: read_path(&path)?, node, value, line })
}

fn read_path(path: &str) -> Result<Vec<Segment>, Box<Problem>> {
    if path.len() > LONGEST_PATH || depth_of(path) > DEEPEST_PATH {
        let message =
            format!("a path is past the limit of {LONGEST_PATH} bytes, or of {DEEPEST_PATH} brackets in each other");
        return Err(Problem::new(ProblemCode::LimitExceeded, message).into());
    }
    // Most paths are only names, and the parser takes longer than all the rest of such a step.
    if path.split('.').all(is_identifier) {
        return Ok(path.split('.').map(|name| Segment::Selector(Selector::Name(name.to_owned()))).collect());
    }
    let root = match path {
        _ if path.starts_with('$') => "",
        _ if path.is_empty() || path.starts_with('[') || path.starts_with("..") => "$",
        _ => "$.",
    };
    parse_json_path(&[root, path].concat()).map(|query| query.segments).map_err(|_| {
        let hint = "write it as in `units.knight`, `units['iron-knight']`, `units[0]` or `units[?@.cost > 3]`";
        invalid(format!("`{path}` is no JSONPath")).with_hint(hint).into()
    })
}

/// Of the brackets that stand outside quotes.
fn depth_of(path: &str) -> usize {
    let (mut quote, mut is_escaped, mut depth, mut deepest) = (None, false, 0usize, 0);
    for byte in path.bytes() {
        match (quote, byte) {
            _ if std::mem::take(&mut is_escaped) => {}
            (Some(_), b'\\') => is_escaped = true,
            (Some(open), _) => quote = (byte != open).then_some(open),
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, b'(' | b'[') => depth += 1,
            (None, b')' | b']') => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

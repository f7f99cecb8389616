//! The game's variables, and the conditions that parts put on them. Names and values have no letter case.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::manifest::part::{Part, When};
use crate::common::name::{nearest, normalize};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::list_some;

const MOST_VARIABLES: usize = 64;
/// Of one variable.
const MOST_VALUES: usize = 256;

const EXAMPLE: &str = r#"write it as in {"season": ["summer", "winter"]}"#;

/// What the game has set.
pub(crate) type Values = BTreeMap<String, String>;

/// The variables that `atlas.ron` declares, each with its values, the default first.
#[derive(Clone, Copy)]
pub struct Variables<'a>(pub(crate) &'a BTreeMap<String, Vec<String>>);

fn is_same(one: &str, other: &str) -> bool {
    normalize(one) == normalize(other)
}

impl<'a> Variables<'a> {
    fn values_of(self, name: &str) -> Option<&'a [String]> {
        self.0.iter().find(|(declared, _)| is_same(declared, name)).map(|(_, values)| &values[..])
    }

    /// `value` as it is declared, if it is.
    fn find(self, name: &str, value: &str) -> Option<&'a str> {
        self.values_of(name)?.iter().map(String::as_str).find(|declared| is_same(declared, value))
    }

    /// The value in force: the one that is `set`, if that is declared, and else the default.
    pub fn value(self, name: &str, set: &Values) -> Option<&'a str> {
        let chosen = set.iter().find(|(other, _)| is_same(other, name)).and_then(|(_, value)| self.find(name, value));
        chosen.or_else(|| self.values_of(name)?.first().map(String::as_str))
    }

    pub(crate) fn hold(self, when: &When, set: &Values) -> bool {
        when.iter().all(|(name, wanted)| self.is_among(name, wanted, set))
    }

    fn is_among(self, name: &str, wanted: &[String], set: &Values) -> bool {
        self.value(name, set).is_some_and(|value| wanted.iter().any(|it| is_same(it, value)))
    }

    /// Whether any values would make `when` hold.
    pub(crate) fn can_hold(self, when: &When) -> bool {
        when.iter().all(|(name, wanted)| wanted.iter().any(|value| self.find(name, value).is_some()))
    }

    /// `set`, with the fewest changes that make as much of `when` hold as can.
    pub fn to_meet(self, when: &When, set: &Values) -> Values {
        let mut values = set.clone();
        for (name, wanted) in when.iter().filter(|(name, wanted)| !self.is_among(name, wanted, set)) {
            if let Some(value) = wanted.iter().find_map(|value| self.find(name, value)) {
                values.retain(|other, _| !is_same(other, name));
                values.insert(normalize(name).into_owned(), value.to_owned());
            }
        }
        values
    }

    /// A warning, unless this is a variable and one of its values. Its message starts with `context`.
    pub fn doubt(self, context: &str, name: &str, value: &str) -> Option<Problem> {
        let (fault, typed, known): (_, _, Vec<_>) = match self.values_of(name) {
            None => (format!("the game has no variable `{name}`"), name, self.0.keys().collect()),
            Some(_) if self.find(name, value).is_some() => return None,
            Some(values) => (format!("`{name}` has no value `{value}`"), value, values.iter().collect()),
        };
        let hint = match known.is_empty() {
            true => "the game's `atlas.ron` declares no `variables`".to_owned(),
            false => format!("use one of {}", list_some(&known)),
        };
        let known: Vec<_> = known.into_iter().map(|word| normalize(word)).collect();
        let warning = Problem::new(ProblemCode::ValueDoubtful, format!("{context}: {fault}")).with_hint(hint);
        Some(warning.suggesting(nearest(&normalize(typed), known.iter().map(|word| &**word))))
    }

    /// A warning about the first slip in a part's `when`.
    pub(crate) fn doubt_part(self, part: &Part) -> Option<Problem> {
        let context = format!("the `when` of the part `{}`", part.folder);
        part.when.iter().find_map(|(name, wanted)| {
            if wanted.is_empty() {
                let message = format!("{context} needs a variable and a value, so it never holds");
                let warning = Problem::new(ProblemCode::ValueDoubtful, message);
                return Some(warning.with_hint(r#"write it as in {"season": "winter"}"#));
            }
            wanted.iter().find_map(|value| self.doubt(&context, name, value))
        })
    }
}

/// Fails if these are more than a game can declare.
pub(crate) fn check_count(variables: &When, whose: &str) -> Result<(), Box<Problem>> {
    let message = if variables.len() > MOST_VARIABLES {
        format!("{whose} names more than {MOST_VARIABLES} variables")
    } else if variables.values().any(|values| values.len() > MOST_VALUES) {
        format!("{whose} gives a variable more than {MOST_VALUES} values")
    } else {
        return Ok(());
    };
    Err(Problem::new(ProblemCode::LimitExceeded, message).with_hint("list fewer").into())
}

/// Drops each declaration that can't be used, and says so.
pub(super) fn repair(variables: &mut BTreeMap<String, Vec<String>>, problems: &mut Vec<Problem>) {
    if let Err(problem) = check_count(variables, "`variables`") {
        problems.push(*problem);
        variables.clear();
    }
    let mut seen = HashSet::default();
    variables.retain(|name, values| {
        let (fault, hint) = if values.is_empty() {
            ("has no values", EXAMPLE)
        } else if name.is_empty() || name.contains('=') {
            ("has a name that is empty or holds a `=`", "rename it")
        } else if !seen.insert(normalize(name).into_owned()) {
            ("is declared twice", "letter case makes no difference")
        } else {
            return true;
        };
        let problem = Problem::new(ProblemCode::SettingsInvalid, format!("the variable `{name}` {fault}"));
        problems.push(problem.with_hint(hint));
        false
    });
}

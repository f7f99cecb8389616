//! What the game's sprites were called in its earlier versions.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::definition::HOLE;
use crate::common::name::normalize;

/// A name may have been changed in many versions, but a circle has no end.
const LONGEST_CHAIN: usize = 16;

/// The rules of `renamed`. Clones are cheap.
#[derive(Clone, Debug, Default)]
pub struct Renames(Arc<Rules>);

#[derive(Debug, Default)]
struct Rules {
    exact: BTreeMap<String, String>,
    /// What stands before and after `{name}`, with the new name. The most particular comes first.
    templates: Vec<([String; 2], String)>,
}

impl Renames {
    /// The rules must have passed [`check`].
    pub(crate) fn new(renamed: &BTreeMap<String, String>) -> Self {
        let mut rules = Rules::default();
        for (old, new) in renamed.iter().map(|(old, new)| (normalize(old), normalize(new).into_owned())) {
            match old.split_once(HOLE) {
                Some((before, after)) => rules.templates.push(([before.to_owned(), after.to_owned()], new)),
                None => _ = rules.exact.insert(old.into_owned(), new),
            }
        }
        rules.templates.sort_by_key(|([before, after], _)| std::cmp::Reverse(before.len() + after.len()));
        Self(rules.into())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.exact.is_empty() && self.0.templates.is_empty()
    }

    /// Today's name for a normalized one that is out of date. A name that is `in_use` is never that.
    pub fn follow(&self, name: &str, in_use: impl Fn(&str) -> bool) -> Option<String> {
        let mut current: Option<String> = None;
        for _ in 0..=LONGEST_CHAIN {
            let name = current.as_deref().unwrap_or(name);
            match self.step(name).filter(|_| !in_use(name)) {
                Some(next) => current = Some(next),
                None => return current,
            }
        }
        None
    }

    fn step(&self, name: &str) -> Option<String> {
        // What lies below a name, as its clips do, moves with it.
        let mut ends = [name.len()].into_iter().chain(name.rmatch_indices('/').map(|(at, _)| at));
        let exact = ends.find_map(|end| {
            let new = self.0.exact.get(&name[..end])?;
            Some((!is_within(name, new) || new.len() < end).then(|| [new, &name[end..]].concat()))
        });
        exact.unwrap_or_else(|| {
            let (old, new) = self.0.templates.iter().find(|(old, _)| capture(name, old).is_some())?;
            // `units/{name}` may have become `units/human/{name}`, which it matches too.
            let new_form = new.split_once(HOLE).map(|(before, after)| [before.to_owned(), after.to_owned()])?;
            let is_new = new.len() > HOLE.len() + old.concat().len() && capture(name, &new_form).is_some();
            Some(new.replace(HOLE, capture(name, old)?)).filter(|_| !is_new)
        })
    }
}

fn is_within(name: &str, folder: &str) -> bool {
    name.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn capture<'a>(name: &'a str, [before, after]: &[String; 2]) -> Option<&'a str> {
    name.strip_prefix(before)?.strip_suffix(after).filter(|capture| !capture.is_empty())
}

/// Why a rule can't be used.
pub(crate) fn check(old: &str, new: &str) -> Result<(), &'static str> {
    let holes = [old, new].map(|name| name.matches(HOLE).count());
    if holes != [0, 0] && holes != [1, 1] {
        Err("either both names hold `{name}` once, or neither does")
    } else if [old, new].iter().any(|name| name.is_empty() || name.replace(HOLE, "").contains([':', '*', '{'])) {
        Err("a name is not empty, and holds no `:`, no `*` and no other placeholder")
    } else {
        Ok(())
    }
}

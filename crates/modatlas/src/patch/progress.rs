//! A text after some of the steps.

use foldhash::HashMap;

use super::batch::{Allowance, Batch, Place};
use super::blame::{doubt_new_name, explain};
use super::edit::Editor;
use super::index::Indexes;
use super::log::{FieldChange, Log, Overrides, Remark};
use super::plan::{Action, Planner};
use super::select::{Fault, Search};
use super::step::Step;
use super::tree::{Author, NodeId, Tree};
use super::write;
use crate::common::name::Speller;

/// Of one step's changes.
const MOST_LISTED: usize = 12;

#[derive(Clone)]
pub(super) struct Progress {
    pub tree: Tree,
    /// The first step that has not been tried.
    pub next: Place,
    indexes: Indexes,
    indexes_of_original: Indexes,
    left: HashMap<Author, Allowance>,
    speller: Speller,
    pub log: Log,
    logs_changes: bool,
    has_changed: bool,
}

fn plan(
    tree: &Tree,
    indexes: &mut Indexes,
    batch: &Batch,
    step: &Step,
    work_left: &mut u64,
) -> Result<(Vec<Action>, u64), Fault> {
    let search = &mut Search { tree, indexes, work_left, patterns: HashMap::default() };
    Planner { search, patch: &batch.patch.tree, actions: Vec::new() }.plan(step)
}

impl Progress {
    pub fn new(tree: Tree, logs_changes: bool) -> Self {
        let (indexes, indexes_of_original, left, log) = <_>::default();
        Self {
            tree,
            next: (0, 0),
            indexes,
            indexes_of_original,
            left,
            speller: Speller::new(),
            log,
            logs_changes,
            has_changed: false,
        }
    }

    pub fn finish(self) -> (Option<String>, Log) {
        (self.has_changed.then(|| write::whole(&self.tree)), self.log)
    }

    pub fn apply<'o>(&mut self, batch: &Batch, place: Place, original: &dyn Fn() -> Option<&'o Tree>) {
        let (step, left) = (&batch.steps[place.1], self.left.entry(batch.author).or_insert(batch.allowance));
        let planned = plan(&self.tree, &mut self.indexes, batch, step, &mut left.work).and_then(|(actions, growth)| {
            left.bytes = left.bytes.checked_sub(growth).ok_or(Fault::PastLimit("size"))?;
            Ok(actions)
        });
        let actions = match planned {
            Ok(actions) => actions,
            Err(fault) => {
                let thwarted_by = match fault {
                    Fault::Unmatched { at, .. } | Fault::Unfit { at, .. } => original()
                        .filter(|original| {
                            plan(original, &mut self.indexes_of_original, batch, step, &mut left.work).is_ok()
                        })
                        .map(|_| self.tree.nodes[at].author)
                        .filter(|&other| other != batch.author),
                    Fault::PastLimit(_) => None,
                };
                let problem = explain(fault, &self.tree, &batch.patch.show(step), &self.speller);
                return self.log.remarks.push(Remark { place, problem, thwarted_by });
            }
        };
        let doubt = actions.first().and_then(|action| doubt_new_name(action, &self.tree));
        self.log.remarks.extend(doubt.map(|problem| Remark { place, problem, thwarted_by: None }));
        let mut changes = Vec::new();
        for action in &actions {
            let old = match *action {
                Action::Replace { node, .. } | Action::Remove(node) | Action::Recount { node, .. } => Some(node),
                Action::Add { .. } => None,
            };
            let is_logged = self.logs_changes && changes.len() < MOST_LISTED;
            let before =
                old.filter(|_| is_logged).map(|old| (self.tree.path_of(old), write::in_short(&self.tree, old)));
            match *action {
                Action::Replace { node, value } => self.note_overrides(node, Some(value), batch, place),
                Action::Remove(node) => self.note_overrides(node, None, batch, place),
                _ => {}
            }
            let (patch, author) = (&batch.patch.tree, batch.author);
            let new = Editor { tree: &mut self.tree, indexes: &mut self.indexes, patch, author }.perform(action);
            if is_logged {
                let (field, before) = before.unzip();
                let field = field.or_else(|| Some(self.tree.path_of(new?))).unwrap_or_default();
                changes.push(FieldChange { field, before, after: new.map(|new| write::in_short(&self.tree, new)) });
            }
        }
        self.has_changed |= !actions.is_empty();
        self.log.changes.extend(self.logs_changes.then_some((place, (changes, actions.len()))));
    }

    /// Before `node` is replaced by the patch's `value`, or removed.
    fn note_overrides(&mut self, node: NodeId, value: Option<NodeId>, batch: &Batch, place: Place) {
        let authors = self.tree.descendants(node).map(|it| self.tree.nodes[it].author);
        let mut others: Vec<_> = authors.filter(|&other| other != 0 && other != batch.author).collect();
        if others.is_empty() || value.is_some_and(|value| self.tree.is_same(node, &batch.patch.tree, value)) {
            return;
        }
        others.sort_unstable();
        others.dedup();
        for other in others {
            let first = || Overrides { first: place, fields: Vec::new(), count: 0 };
            let overrides = self.log.overrides.entry((other, batch.author)).or_insert_with(first);
            overrides.count += 1;
            overrides.fields.extend((overrides.count <= 3).then(|| self.tree.path_of(node)));
        }
    }
}

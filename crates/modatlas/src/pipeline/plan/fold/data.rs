//! A sprite's `data`: the last that the game can read, and the patches from there on.

use std::sync::Arc;

use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::step_status::StepStatus;
use crate::format::data::Data;
use crate::patch::batch::{Allowance, Batch};
use crate::patch::parse::parse;
use crate::patch::run::{Check, Run};
use crate::patch::scalar::Dialect;
use crate::patch::step::Patch;
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::known::Known;
use crate::pipeline::plan::link::Link;
use crate::pipeline::plan::meter::Cost;
use crate::pipeline::plan::names::row::Row;
use crate::pipeline::plan::sprite::PlannedSprite;
use crate::platform::pace::block_on;
use crate::stack::patches::remarks::{Subject, author_of};

pub(super) struct DataChooser<'c, 'a> {
    pub row: &'c Row<'a>,
    pub known: &'c Known<'a>,
    pub notes: &'c mut Vec<Problem>,
    pub draft: &'c mut Draft,
}

impl DataChooser<'_, '_> {
    pub fn choose(mut self, sprite: &mut PlannedSprite, links: &[Link]) {
        let is_sound = |link: &&Link| link.status != StepStatus::Failed && link.about_frames().is_some();
        let links = Vec::from_iter(links.iter().filter(is_sound).filter(|link| link.definition.has_data()));
        let own = links.iter().enumerate().rev().filter_map(|(at, link)| {
            Some((Some(at), Arc::new(self.data_of(link, link.definition.data.as_deref()?)), link.origin))
        });
        let own = Vec::from_iter(own);
        let of_source = sprite.properties.data.take().map(|data| (None, data, sprite.payer));
        let is_readable = |(_, data, payer): &(Option<usize>, Arc<Data>, LayerId)| {
            self.draft.meters.charge(*payer, Cost::copying(data.text.len() as u64).times(4)).is_ok()
                && self.check(data).map_err(|problem| self.notes.push(*problem)).is_ok()
        };
        let (start, data) = own.into_iter().chain(of_source).find(is_readable).map(|(at, data, _)| (at, data)).unzip();
        let later = match start {
            Some(Some(at)) => links[at..].to_vec(),
            // A source's data starts afresh too.
            Some(None) => links.iter().copied().filter(|link| link.is_applied()).collect(),
            None => links,
        };
        let patched = self.patch(data.as_deref(), &later);
        sprite.properties.data = patched.map(Arc::new).or(data);
    }

    fn data_of(&self, link: &Link, text: &str) -> Data {
        let (mod_id, place) = (self.known.inputs.mod_id(link.layer()).clone(), link.binding.located.place.clone());
        Data { text: text.into(), sprite: self.row.name.clone(), mod_id, place }
    }

    fn check(&self, data: &Data) -> Result<(), Box<Problem>> {
        let mut checks = self.known.data_checks.iter().filter(|(names, _)| names.matches(&self.row.name));
        checks.try_for_each(|(_, check)| check(data))
    }

    fn report(&mut self, problem: Problem, link: &Link) {
        // A template is written for many names, and may well match some that it can do nothing with.
        let problem = match problem.code {
            ProblemCode::PatchUnmatched if link.binding.is_template => {
                Problem::new(ProblemCode::TemplateSkipped, problem.message).with_hint(problem.hint)
            }
            _ => problem,
        };
        self.notes
            .push(self.known.table.catalog.blame_definition(problem.for_sprite(&self.row.name), link.binding.located));
    }

    /// `None` if no step has worked. A sprite without `data` starts from `()`.
    fn patch(&mut self, data: Option<&Data>, links: &[&Link]) -> Option<Data> {
        let links = Vec::from_iter(links.iter().filter_map(|link| Some((*link, link.definition.patch.as_deref()?))));
        let original = || parse(data.map_or("()", Data::text).to_owned(), Dialect::Ron, usize::MAX).ok();
        let (tree, stack) = (links.first().and_then(|_| original())?, &self.known.table.catalog.stack);
        let is_checked = self.known.data_checks.iter().any(|(names, _)| names.matches(&self.row.name));
        let mut patches = Vec::new();
        for (link, text) in links {
            let allowance = Allowance { work: 0, bytes: 0 }.at_least_for(&tree, text.len() as u64);
            let mut problems = Vec::new();
            if self.draft.meters.charge(link.origin, Cost { work: allowance.work / 4, memory: allowance.bytes }).is_ok()
            {
                patches.extend(Patch::of_steps(text, &mut problems).map(|patch| (link, patch, allowance)));
            }
            problems.into_iter().for_each(|problem| self.report(problem, link));
        }
        let layer_of = |batch: usize| &stack.0.layers[patches[batch].0.layer()];
        let batches = patches.iter().enumerate().map(|(at, (_, patch, allowance))| Batch {
            patch,
            steps: &patch.steps,
            author: author_of(layer_of(at)),
            allowance: *allowance,
        });
        let (batches, last) = (Vec::from_iter(batches), patches.last()?.0);
        let mut check = |text: &str| self.check(&self.data_of(last, text)).map_err(|problem| problem.message);
        let check = is_checked.then_some(&mut check as Check);
        let applied = block_on(Run { batches: &batches, original: &original, check, logs_changes: false }.apply(tree));
        let (text, log) =
            applied.map_err(|cause| self.report(Problem::new(ProblemCode::DataMismatch, cause), last)).ok()?;

        let writer = data.and_then(|data| stack.0.layer_called(&data.mod_id)).unwrap_or(LayerId::BASE);
        let subject = Subject {
            layers: &stack.0.layers,
            name: &format!("the data of `{}`", self.row.name),
            writer: &stack.0.layers[writer],
        };
        for ((batch, _), problem) in subject.explain(&log, layer_of) {
            self.report(problem, patches[batch].0);
        }
        Some(self.data_of(last, text?.trim_end()))
    }
}

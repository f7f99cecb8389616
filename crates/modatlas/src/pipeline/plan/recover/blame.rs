//! Putting faults into words, and on the right layer.

use foldhash::HashSet;

use super::suspects::Evidence;
use crate::common::layer_id::LayerId;
use crate::common::name::Speller;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::printable;
use crate::format::definition::file::Located;
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::known::Known;
use crate::pipeline::plan::link::{Folded, Link};
use crate::pipeline::plan::meter::{Cost, DefinitionId};
use crate::pipeline::plan::names::row::Role;
use crate::pipeline::plan::names::table::{RowId, Table};

/// A template that fails on a name which only another mod has brought. Who is wrong shows only once the template has met
/// all its names.
struct Misfit {
    template: DefinitionId,
    layer: LayerId,
    /// The layer that brought the name.
    origin: LayerId,
    if_template_is_wrong: Problem,
    if_name_is_wrong: Problem,
}

/// Another mod's part in a fault that no fallback cures.
#[derive(Clone, Copy)]
pub(super) enum Cause<'a> {
    /// The link would work without this, but that would cost the name its pixels.
    Obstacle(Evidence<'a>),
    /// Without this, the link would have no such name to fail on.
    Match(Evidence<'a>),
}

pub(super) struct Blame<'a> {
    table: &'a Table<'a>,
    speller: Speller,
    misfits: Vec<Misfit>,
    have_failed_alone: HashSet<DefinitionId>,
    have_worked: HashSet<DefinitionId>,
    /// The layers that have been told of each knot.
    told: HashSet<(Option<usize>, LayerId)>,
}

impl<'a> Blame<'a> {
    pub fn new(table: &'a Table<'a>) -> Self {
        let (have_failed_alone, have_worked, told) = Default::default();
        Self { table, speller: Speller::new(), misfits: Vec::new(), have_failed_alone, have_worked, told }
    }

    pub fn has_told(&self, knot: Option<usize>, layer: LayerId) -> bool {
        self.told.contains(&(knot, layer))
    }

    pub fn note_success(&mut self, link: &Link) {
        self.have_worked.extend((link.binding.is_template || link.role != Role::Own).then_some(link.binding.id));
    }

    /// The mods that have given way to `link`, with the number of those that are left out beside them.
    pub fn on_culprits(
        &mut self,
        link: &Link,
        row: RowId,
        culprits: impl Iterator<Item = Evidence<'a>>,
        bystanders: usize,
        known: &Known,
    ) -> Vec<Problem> {
        // Where two mods close a cycle, each gives way to the other, and one is told.
        if matches!(link.fault, Some(Fault::Cycle))
            && link.layer().is_mod()
            && self.has_told(known.cycles.knot_of(row), link.layer())
        {
            return Vec::new();
        }
        let others = match bystanders {
            0 => String::new(),
            count => format!(", and without {count} more that have a part in it"),
        };
        let consequence = format!("so `{}` is made without this mod{others}", self.table.rows[row].name);
        let blame = |evidence: Evidence| {
            let problem = self.words(link, row, evidence.layer(), known)?;
            Some(self.on_evidence(&problem, link, evidence, &consequence))
        };
        culprits.filter_map(blame).collect()
    }

    /// A link that no fallback cures.
    pub fn on_skipped(
        &mut self,
        link: &Link,
        row: RowId,
        folded: &Folded,
        cause: Option<Cause>,
        known: &Known,
        draft: &mut Draft,
    ) {
        let (catalog, located, name) = (self.table.catalog, link.binding.located, &self.table.rows[row].name);
        let reader =
            cause.map_or(link.layer(), |(Cause::Obstacle(evidence) | Cause::Match(evidence))| evidence.layer());
        let Some(mut problem) = self.words(link, row, reader, known) else { return };
        if let Some(Cause::Obstacle(obstacle)) = cause {
            return draft.problems.push(self.on_evidence(&problem, link, obstacle, "so that is skipped"));
        }
        if link.role == Role::Request {
            // Where only a mod has the name, it is that mod's art that the request can't use.
            let shaper = folded.outcome.sprite().filter(|_| !self.table.rows[row].is_of_base());
            return draft
                .problems
                .push(problem.in_mod(known.inputs.mod_id(shaper.map_or(LayerId::BASE, |it| it.layer))));
        }
        if let Some(Cause::Match(evidence)) = cause {
            let cost = Cost::copying(1024 + 2 * problem.message.len() as u64);
            if draft.meters.charge_names(link.binding.author(), reader, cost).is_ok() {
                let consequence = format!("so that template is skipped for `{name}`");
                self.misfits.push(Misfit {
                    template: link.binding.id,
                    layer: link.layer(),
                    origin: reader,
                    if_name_is_wrong: self.on_evidence(&problem, link, evidence, &consequence),
                    if_template_is_wrong: catalog.blame_definition(problem, located),
                });
            }
            return;
        }
        self.have_failed_alone.insert(link.binding.id);
        if let Some((layer, file)) = link.applied_to.map(|file| catalog.file(file)) {
            problem.message += &printable(&format!("; the image is `{}` of `{}`", file.path(), layer.id));
        }
        draft.problems.push(catalog.blame_definition(problem, located));
    }

    /// A mod's template is wrong if it fails on names of its own or of the base too, or if it comes later than the name
    /// and works on nothing. Otherwise the name is.
    pub fn finish(self) -> impl Iterator<Item = Problem> {
        self.misfits.into_iter().map(move |misfit| {
            let never_works = misfit.layer > misfit.origin && !self.have_worked.contains(&misfit.template);
            let is_wrong = misfit.layer.is_mod() && (self.have_failed_alone.contains(&misfit.template) || never_works);
            if is_wrong { misfit.if_template_is_wrong } else { misfit.if_name_is_wrong }
        })
    }

    /// What there is to tell the layer `reader` about a link's fault, if anything. It hears of a cycle once.
    fn words(&mut self, link: &Link, row: RowId, reader: LayerId, known: &Known) -> Option<Problem> {
        let problem = match link.fault.as_ref()? {
            Fault::Problem(problem) => Problem::clone(problem),
            Fault::UnknownName(name, why) => {
                let suggestion = self.speller.suggest(name, self.table.rows.iter().map(|row| &*row.name));
                Problem::new(ProblemCode::UnknownSource, format!("`{name}` {why}")).suggesting(suggestion)
            }
            Fault::UnknownLayer(id) => {
                let suggestion = self.speller.suggest(id, self.table.catalog.layers().iter().map(|layer| &*layer.id));
                let problem = Problem::new(ProblemCode::UnknownSource, format!("no layer called `{id}` is loaded"));
                problem.with_hint("add it to `requires` in mod.ron").suggesting(suggestion)
            }
            Fault::Cycle if self.told.insert((known.cycles.knot_of(row), reader)) => {
                let cycle = known.cycles.describe(row);
                Problem::new(ProblemCode::DefinitionCycle, format!("each of these is made from the next: {cycle}"))
            }
            Fault::Cycle | Fault::Unreadable(_) | Fault::Silent => return None,
        };
        Some(problem.for_sprite(&self.table.rows[row].name))
    }

    /// What a mod has that makes another layer's link fail.
    fn on_evidence(&self, problem: &Problem, victim: &Link, evidence: Evidence, consequence: &str) -> Problem {
        let (catalog, Located { key, place, layer, .. }) = (self.table.catalog, victim.binding.located);
        let victim = match place {
            Some((file, line)) => format!("`{key}` of `{}` ({file}:{line})", catalog.layers()[*layer].id),
            None => format!("the game's `{}`", problem.sprite.as_deref().unwrap_or_default()),
        };
        let message = format!("with it, {victim} fails: {}; {consequence}", problem.message);
        let told = Problem::new(problem.code, message)
            .with_hint("make it fit that definition, or give the name a definition of your own");
        let told = Problem { sprite: problem.sprite.clone(), ..told };
        match evidence {
            Evidence::Image(file) => catalog.blame(told, file),
            Evidence::Definition(located) => catalog.blame_definition(told, located),
        }
    }
}

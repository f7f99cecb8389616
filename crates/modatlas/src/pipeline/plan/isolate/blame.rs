//! Putting faults into words, and on the right layer.

use foldhash::HashSet;

use super::suspects::Evidence;
use crate::catalog::inner::FileId;
use crate::common::layer_id::LayerId;
use crate::common::name::Speller;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::printable;
use crate::format::definition::file::Located;
use crate::pipeline::plan::budget::{Author, DefinitionId};
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::names::row::{Role, Use};
use crate::pipeline::plan::names::table::{RowId, Table};

/// A template that fails on a name which only another mod has brought.
struct Misfit {
    template: Author,
    supplier: LayerId,
    if_template_is_wrong: Problem,
    if_name_is_wrong: Problem,
}

pub(crate) struct Blame<'a> {
    table: &'a Table<'a>,
    speller: Speller,
    /// Who is wrong shows only once each template has met all its names.
    misfits: Vec<Misfit>,
    have_failed_alone: HashSet<DefinitionId>,
    have_worked: HashSet<DefinitionId>,
}

impl<'a> Blame<'a> {
    pub fn new(table: &'a Table<'a>) -> Self {
        Self {
            table,
            speller: Speller::new(),
            misfits: Vec::new(),
            have_failed_alone: <_>::default(),
            have_worked: <_>::default(),
        }
    }

    /// What there is to say about a fault in the name `row`, if anything.
    pub fn words(&self, fault: Fault, row: RowId) -> Option<Problem> {
        let problem = match fault {
            Fault::Problem(problem) => *problem,
            Fault::UnknownName(name, why) => {
                let suggestion = self.speller.suggest(&name, self.table.rows.iter().map(|row| &*row.name));
                Problem::new(ProblemCode::UnknownSource, format!("`{name}` {why}")).suggesting(suggestion)
            }
            Fault::UnknownLayer(id) => {
                let suggestion = self.speller.suggest(&id, self.table.catalog.layers().iter().map(|layer| &*layer.id));
                let problem = Problem::new(ProblemCode::UnknownSource, format!("no layer called `{id}` is loaded"));
                problem.with_hint("add it to `requires` in mod.ron").suggesting(suggestion)
            }
            Fault::Unplanned | Fault::Unreadable(_) | Fault::Silent => return None,
        };
        Some(problem.for_sprite(&self.table.rows[row].name))
    }

    pub fn note_success(&mut self, template: &Use) {
        self.have_worked.insert(template.author().definition);
    }

    /// A definition that is wrong in itself.
    pub fn on_definition(&mut self, mut problem: Problem, used: &Use, applied_to: Option<FileId>) -> Problem {
        self.have_failed_alone.extend((used.is_template || used.role != Role::Plain).then(|| used.author().definition));
        if let Some((layer, file)) = applied_to.map(|file| self.table.catalog.file(file)) {
            problem.message += &printable(&format!("; the image is `{}` of `{}`", file.path(), layer.id));
        }
        self.table.catalog.blame_definition(problem, used.located)
    }

    /// What a mod has that makes another layer's definition fail. With no `victim`, that is the game's request.
    pub fn on_culprit(
        &self,
        problem: &Problem,
        victim: Option<&Located>,
        evidence: Evidence,
        consequence: &str,
    ) -> Problem {
        let catalog = self.table.catalog;
        let victim = match victim.map(|located| (located, &catalog.layers()[located.layer].id)) {
            Some((Located { key, place: Some((file, line)), .. }, id)) => format!("`{key}` of `{id}` ({file}:{line})"),
            _ => format!("the game's `{}`", problem.sprite.as_deref().unwrap_or_default()),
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

    /// A template fails on a name that is only there because of `supplier`.
    pub fn on_misfit(&mut self, problem: Problem, template: &Use, supplier: LayerId, evidence: Evidence) {
        let consequence =
            format!("so that template is skipped for `{}`", problem.sprite.as_deref().unwrap_or_default());
        let if_name_is_wrong = self.on_culprit(&problem, Some(template.located), evidence, &consequence);
        let if_template_is_wrong = self.table.catalog.blame_definition(problem, template.located);
        self.misfits.push(Misfit { template: template.author(), supplier, if_template_is_wrong, if_name_is_wrong });
    }

    /// A mod's template is wrong if it fails on names of its own or of the base too, or if it comes later
    /// than the name and works on nothing. Otherwise the name is.
    pub fn finish(self) -> impl Iterator<Item = Problem> {
        self.misfits.into_iter().map(move |misfit| {
            let Author { layer, definition, .. } = misfit.template;
            let never_works = layer > misfit.supplier && !self.have_worked.contains(&definition);
            let is_template_wrong = layer.is_mod() && (self.have_failed_alone.contains(&definition) || never_works);
            if is_template_wrong { misfit.if_template_is_wrong } else { misfit.if_name_is_wrong }
        })
    }
}

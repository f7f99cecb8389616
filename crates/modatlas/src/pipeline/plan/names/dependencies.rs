//! Which names each name is made from.

use foldhash::{HashMap, HashSet};
use index_vec::{IndexVec, index_vec};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::row::{Role, Use};
use super::table::{RowId, Table};
use crate::catalog::inner::{FileId, Image};
use crate::common::layer_id::LayerId;
use crate::common::name::split_layer;
use crate::format::definition::file::Located;
use crate::format::definition::{Reference, template};
use crate::pipeline::plan::budget::{Author, Budget, Spent, Supplier};
use crate::pipeline::plan::cost::Cost;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::view::View;
use crate::platform::pace::{pause, pause_before_pass};

/// One definition's mention of another name.
#[derive(Clone, Copy)]
pub(crate) struct Dependency {
    /// The definition's place among its row's. One past the last is the game's request, or what a clip
    /// takes over from its sprite.
    pub place: usize,
    pub row: RowId,
    /// `layer:name` needs no definition of that name, and so can close no cycle.
    pub is_own_image: bool,
}

/// For the names that are needed, and all that those are made from.
pub(crate) struct Dependencies<'a> {
    pub table: &'a Table<'a>,
    /// Each row's are sorted by place.
    by_row: IndexVec<RowId, Vec<Dependency>>,
    matches: HashMap<&'a str, Result<Vec<RowId>, Fault>>,
}

impl<'a> Dependencies<'a> {
    /// Also returns every image file that these names may be drawn from.
    pub async fn find(table: &'a Table<'a>, roots: &[RowId], budget: &mut Budget) -> (Self, Vec<FileId>) {
        let mut found = Self { table, by_row: index_vec![Vec::new(); table.rows.len()], matches: HashMap::default() };
        let (mut is_done, mut needs_files) = (index_vec![false; table.rows.len()], index_vec![false; table.rows.len()]);
        let mut to_visit = roots.to_vec();
        while let Some(row) = to_visit.pop() {
            if std::mem::replace(&mut is_done[row], true) {
                continue;
            }
            pause().await;
            needs_files[row] = true;
            found.by_row[row] = found.search(row, budget);
            for dependency in &found.by_row[row] {
                needs_files[dependency.row] = true;
                to_visit.extend((!dependency.is_own_image && !is_done[dependency.row]).then_some(dependency.row));
            }
        }
        pause_before_pass(table.rows.len()).await;
        found.drop_circular_ties();
        let needed = table.rows.iter().zip(needs_files).filter(|(_, is_needed)| *is_needed);
        let files: HashSet<_> = needed.flat_map(|(row, _)| row.images).flat_map(Image::files).collect();
        (found, files.into_iter().collect())
    }

    fn search(&mut self, id: RowId, budget: &mut Budget) -> Vec<Dependency> {
        let (table, mut found) = (self.table, Vec::new());
        let row = &table.rows[id];
        let uses = row
            .definitions
            .iter()
            .map(|used| (used.author(), used.origin, used.fallback.as_deref().unwrap_or(used.definition())));
        let sprite = table.sprite_of(id);
        let request = row.final_request().map(|request| (Author::GAME, LayerId::BASE, &request.definition));
        for (place, (author, origin, definition)) in uses.chain(request).enumerate() {
            // Running out shows in the budget, and ends the plan.
            let mut add_references = || -> Result<(), Spent> {
                let payer = budget.payer(author, Supplier::ordinary(origin));
                budget.charge(
                    payer,
                    Cost::TRIAL.times(1 + definition.edits.len() + definition.layers.as_ref().map_or(0, Vec::len)),
                )?;
                for reference in definition.references() {
                    let Reference::Pattern(pattern) = reference else {
                        budget.charge(payer, Cost::MENTION)?;
                        let (layer, name) = split_layer(reference.text());
                        let row = table
                            .find(name)
                            .filter(|&row| reference != Reference::Itself && (row != id || layer.is_some()));
                        let is_derived =
                            table.rows[id].definitions.get(place).is_some_and(|used| used.role == Role::Derived);
                        let whole = row.filter(|_| is_derived).and_then(|clip| table.sprite_of(clip));
                        found.extend(row.into_iter().chain(whole).map(|row| Dependency {
                            place,
                            row,
                            is_own_image: layer.is_some(),
                        }));
                        continue;
                    };
                    let matches =
                        self.matches.entry(pattern).or_insert_with(|| table.matching(pattern, author, budget));
                    for &row in matches.iter().flatten().filter(|&&row| row != id) {
                        let payer = budget.payer(author, Supplier::ordinary(table.rows[row].origin.unwrap_or(origin)));
                        budget.charge(payer, Cost::MENTION)?;
                        found.push(Dependency { place, row, is_own_image: false });
                    }
                }
                Ok(())
            };
            _ = add_references();
            let is_declared = row.definitions.get(place).is_some_and(|used| matches!(used.role, Role::Declared(_)));
            found.extend(sprite.filter(|_| is_declared).map(|row| Dependency { place, row, is_own_image: false }));
        }
        found.extend(sprite.map(|sprite| Dependency {
            place: row.definitions.len(),
            row: sprite,
            is_own_image: false,
        }));
        found
    }

    /// A sprite may be made from its own tags, which then take nothing over from it.
    fn drop_circular_ties(&mut self) {
        let table = self.table;
        let tie = |clip: RowId| {
            table.sprite_of(clip).filter(|&sprite| !self.by_row[sprite].is_empty()).map(|sprite| (clip, sprite))
        };
        let ties: Vec<_> = table.rows.indices().filter_map(tie).collect();
        if ties.is_empty() {
            return;
        }
        let edges = self
            .by_row
            .iter_enumerated()
            .flat_map(|(row, all)| all.iter().filter(|it| !it.is_own_image).map(move |it| (row.raw(), it.row.raw())));
        let mut circle_of = index_vec![None; table.rows.len()];
        for (number, circle) in kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges)).into_iter().enumerate() {
            circle.into_iter().for_each(|row| circle_of[RowId::new(row.index())] = Some(number));
        }
        for (clip, sprite) in ties.into_iter().filter(|&(clip, sprite)| circle_of[clip] == circle_of[sprite]) {
            self.by_row[clip].retain(|it| (it.place, it.row) != (table.rows[clip].definitions.len(), sprite));
        }
    }

    /// The sprite that a clip takes its edits over from.
    pub fn tie_of(&self, clip: RowId) -> Option<RowId> {
        self.table.sprite_of(clip).filter(|&sprite| {
            self.by_row[clip]
                .last()
                .is_some_and(|it| it.row == sprite && it.place == self.table.rows[clip].definitions.len())
        })
    }

    pub fn of(&self, row: RowId) -> &[Dependency] {
        &self.by_row[row]
    }

    /// The rows that a pattern matches in the whole stack, in natural order.
    pub fn matches(&self, pattern: &str) -> Result<&[RowId], Fault> {
        self.matches.get(pattern).ok_or(Fault::Silent)?.as_deref().map_err(Fault::clone)
    }

    /// Whether anything in the view gives a name pixels.
    pub fn has_pixels(&self, row: RowId, view: &View) -> bool {
        let makes_it = |used: &Use| used.is_template && used.definition().has_source() && self.applies(used, row, view);
        self.table.rows[row].origin.is_some()
            && (self.is_there_without_templates(row, view) || self.table.rows[row].definitions.iter().any(makes_it))
    }

    fn is_there_without_templates(&self, row: RowId, view: &View) -> bool {
        let row = &self.table.rows[row];
        if !view.hides_any() || row.reservation.is_some() {
            return true;
        }
        let mut images = row.images.iter().filter(|image| view.shows(image.file.layer())).peekable();
        // A sheet's image is a sprite once it has a definition of its own.
        let has_image = images.peek().is_some();
        let mut own = row
            .definitions
            .iter()
            .filter(|used| !used.is_template && view.shows(used.layer()) && view.shows(used.origin));
        images.any(|image| !image.is_sheet_image()) || own.any(|used| has_image || used.has_source())
    }

    /// Whether a definition counts in the view. A template doesn't where its match is hidden.
    pub fn applies(&self, used: &Use, row: RowId, view: &View) -> bool {
        if !view.shows(used.layer()) || view.is_muted(used.author().definition) {
            return false;
        }
        if !used.is_template || !view.hides_any() {
            let is_for_a_sprite = || self.table.sprite_of(row).is_none_or(|sprite| self.has_pixels(sprite, view));
            return view.shows(used.origin) && (used.role == Role::Plain || !view.hides_any() || is_for_a_sprite());
        }
        // What a template makes is no source for templates that make names.
        let is_there = |row: RowId| {
            if used.is_blanket() { self.has_pixels(row, view) } else { self.is_there_without_templates(row, view) }
        };
        let exists = |reference: &Reference| match reference {
            Reference::Pattern(pattern) => self.matches(pattern).is_ok_and(|rows| rows.iter().copied().any(is_there)),
            _ => self.table.find_input(reference.text(), view).is_some_and(is_there),
        };
        let Located { key, definition, .. } = used.located;
        let makes_the_name = template::driving_source(key, definition).is_some_and(|it| it != Reference::Source(key));
        (makes_the_name || is_there(row)) && used.filled_references().iter().all(exists)
    }
}

//! Which definitions make each name, and which other names those need.

use foldhash::{HashMap, HashSet};
use index_vec::{IndexVec, index_vec};

use super::fault::Fault;
use super::link::Link;
use super::meter::{Cost, Meters, Spent};
use super::names::row::{Binding, Role};
use super::names::table::{RowId, Table};
use super::view::View;
use crate::catalog::inner::{FileId, Image};
use crate::common::name::split_layer;
use crate::common::path::join;
use crate::format::definition::file::Located;
use crate::format::definition::lineage::Lineage;
use crate::format::definition::{Reference, template};
use crate::platform::pace::pause;

/// For the names that are wanted, and all that those are made from.
pub(crate) struct Graph<'a> {
    pub table: &'a Table<'a>,
    /// What each row needs in any view, sorted. `None` if nothing needs the row.
    pub needs: IndexVec<RowId, Option<Vec<RowId>>>,
    /// The image files that these names may be drawn from.
    pub files: Vec<FileId>,
    matches: HashMap<&'a str, Result<Vec<RowId>, Fault>>,
    /// Rows whose definitions have taken a mod past its limit. They count as having none.
    abandoned: HashSet<RowId>,
}

impl<'a> Graph<'a> {
    pub async fn new(table: &'a Table<'a>, roots: &[RowId], meters: &mut Meters) -> Self {
        let (needs, mut is_drawn) = (index_vec![None; table.rows.len()], index_vec![false; table.rows.len()]);
        let mut graph = Self { table, needs, files: Vec::new(), matches: <_>::default(), abandoned: <_>::default() };
        let mut to_visit = roots.to_vec();
        while let Some(row) = to_visit.pop() {
            if graph.needs[row].is_some() {
                continue;
            }
            pause().await;
            is_drawn[row] = true;
            let mut needs = graph.search(row, &mut is_drawn, meters).unwrap_or_else(|Spent| {
                graph.abandoned.insert(row);
                Vec::new()
            });
            needs.extend(table.sprite_of(row));
            needs.sort_unstable();
            needs.dedup();
            to_visit.extend(&needs);
            graph.needs[row] = Some(needs);
        }
        let drawn = table.rows.iter().zip(is_drawn).filter(|(_, is_drawn)| *is_drawn);
        let files: HashSet<_> = drawn.flat_map(|(row, _)| row.images).flat_map(Image::files).collect();
        Self { files: files.into_iter().collect(), ..graph }
    }

    /// What a row needs in any view. It marks the rows of which it takes one layer's own image.
    fn search(
        &mut self,
        row: RowId,
        is_drawn: &mut IndexVec<RowId, bool>,
        meters: &mut Meters,
    ) -> Result<Vec<RowId>, Spent> {
        let (table, mut needs) = (self.table, Vec::new());
        for link in self.links(row, &View::WHOLE) {
            let (author, references) = (link.binding.author(), references_of(&link));
            let cost = Cost::TRIAL.times(1 + link.definition.edits.len()) + Cost::MENTION.times(references.len());
            meters.charge_names(author, link.origin, cost)?;
            for reference in references {
                if let Reference::Pattern(pattern) = reference {
                    let rows = self.matches.entry(pattern).or_insert_with(|| table.matching(pattern, author, meters));
                    for &row in rows.iter().flatten() {
                        meters.charge_names(author, table.rows[row].origin.unwrap_or(link.origin), Cost::MENTION)?;
                        needs.push(row);
                    }
                } else if let (Some(_), name) = split_layer(reference.text()) {
                    table.find(name).into_iter().for_each(|row| is_drawn[row] = true);
                } else {
                    needs.extend(table.find(reference.text()));
                }
            }
            let (maps, clips) = (&link.definition.maps, &table.rows[row].clips);
            meters.charge_names(author, link.origin, Cost::MENTION.times(maps.len() * clips.len()))?;
            let of_clips =
                maps.values().flat_map(|map| clips.keys().filter_map(|key| table.find(&join(&map.from, key))));
            of_clips.for_each(|row| is_drawn[row] = true);
            if let Some(key) = link.stand_in {
                let clip = table.find_clip(&table.rows[row].name, key, &View::WHOLE);
                clip.into_iter().for_each(|row| is_drawn[row] = true);
            }
            needs.extend(self.inherited_clips(row, &link, &View::WHOLE));
        }
        needs.retain(|&source| source != row);
        Ok(needs)
    }

    pub fn needs_of(&self, row: RowId) -> &[RowId] {
        self.needs[row].as_deref().unwrap_or_default()
    }

    /// The definitions of a name in a view, in order. In each layer a clip has its sprite's first, and then its own.
    pub fn links(&self, id: RowId, view: &View) -> Vec<Link<'a>> {
        let row = &self.table.rows[id];
        if row.bindings.is_empty() && row.clip_of.is_none() && row.request.is_none() || self.abandoned.contains(&id) {
            return Vec::new();
        }
        let (sprite, mut links) = (self.table.sprite_of(id), Vec::new());
        if let Some((sprite, key)) = sprite.map(|sprite| &self.table.rows[sprite]).zip(row.clip_key()) {
            for said in &sprite.clips[key] {
                let mut link = Link::new(&sprite.bindings[said.place], said.role);
                (link.origin, link.is_spare) = (said.origin, said.is_spare);
                if said.role.is_declared() {
                    link.definition = &link.definition.clips[key];
                    let is_slice = said.role == Role::Slice;
                    link.lineage = if is_slice { Lineage::Foreign } else { Lineage::of(link.definition, &row.name) };
                }
                links.push(link);
            }
        }
        links.extend(row.bindings.iter().map(|binding| Link::new(binding, Role::Own)));
        links.sort_by_key(Link::layer);
        links.extend(row.request.as_deref().map(|request| Link::new(request, Role::Request)));
        links.iter_mut().enumerate().for_each(|(place, link)| link.place = place);

        links.retain(|link| match (link.role, sprite) {
            (Role::Own | Role::Request, _) | (_, None) => {
                !view.is_muted(link.binding.id) && self.applies(link.binding, id, view)
            }
            _ if !view.hides_any() => true,
            (Role::Inherited, Some(sprite)) => {
                self.applies(link.binding, sprite, view) && !self.inherited_clips(id, link, view).is_empty()
            }
            (_, Some(sprite)) => self.applies(link.binding, sprite, view) && self.has_pixels(sprite, view),
        });
        links
    }

    /// The names that a link of `row` reads in a view. `layer:name` reads only an image, and so is none of them.
    pub fn sources(&self, row: RowId, link: &Link, view: &View) -> Vec<RowId> {
        let mut sources = self.inherited_clips(row, link, view);
        // Each of these is read in place of its sprite.
        let mut passed: Vec<_> = sources.iter().filter_map(|&clip| self.table.sprite_of(clip)).collect();
        for reference in references_of(link) {
            match reference {
                Reference::Pattern(pattern) => sources.extend(self.matches(pattern, view).unwrap_or_default()),
                _ => {
                    let source = self.table.find(reference.text());
                    match passed.iter().position(|&sprite| Some(sprite) == source) {
                        Some(at) => _ = passed.swap_remove(at),
                        None => sources.extend(source),
                    }
                }
            }
        }
        if link.role == Role::Slice {
            sources.extend(self.table.sprite_of(row));
        }
        sources.retain(|&source| source != row);
        sources
    }

    fn inherited_clips(&self, row: RowId, link: &Link, view: &View) -> Vec<RowId> {
        let (Role::Inherited, Some(key)) = (link.role, self.table.rows[row].clip_key()) else { return Vec::new() };
        let sprites = link.definition.whole_sources().into_iter();
        sprites.filter_map(|sprite| self.table.find_clip(sprite, key, view)).collect()
    }

    /// The rows that a pattern matches in a view, in natural order. No clip is among them.
    pub fn matches(&self, pattern: &str, view: &View) -> Result<Vec<RowId>, Fault> {
        let is_clip = |row: RowId| self.table.rows[row].is_only_a_clip() && self.table.is_clip(row, view);
        let all = self.matches.get(pattern).ok_or(Fault::Silent)?.as_deref().map_err(Fault::clone)?;
        Ok(all.iter().copied().filter(|&row| !is_clip(row) && self.has_pixels(row, view)).collect())
    }

    /// Whether anything in the view gives a name pixels.
    fn has_pixels(&self, row: RowId, view: &View) -> bool {
        let makes_it = |it: &Binding| it.is_template && it.has_source() && self.applies(it, row, view);
        self.table.rows[row].origin.is_some()
            && (self.table.is_there_without_templates(row, view) || self.table.rows[row].bindings.iter().any(makes_it))
    }

    /// Whether a binding counts in the view. A template doesn't where its match is hidden.
    fn applies(&self, binding: &Binding, row: RowId, view: &View) -> bool {
        if !view.shows(binding.layer()) || !binding.is_template || !view.hides_any() {
            return view.shows(binding.layer());
        }
        // What a template makes is no source for templates that make names.
        let is_there = |row: RowId| match binding.is_blanket() {
            true => self.has_pixels(row, view),
            false => self.table.is_there_without_templates(row, view),
        };
        let exists = |reference: &Reference| match reference {
            Reference::Pattern(pattern) => {
                self.matches.get(pattern).into_iter().flatten().flatten().copied().any(is_there)
            }
            _ => self.table.find_input(reference.text(), view).is_some_and(is_there),
        };
        let Located { key, definition, .. } = binding.located;
        let makes_the_name = template::driving_source(key, definition).is_some_and(|it| it != Reference::Source(key));
        (makes_the_name || is_there(row)) && binding.filled_references().iter().all(exists)
    }
}

fn references_of<'a>(link: &Link<'a>) -> Vec<Reference<'a>> {
    let mut references = link.definition.references();
    if let Some(key) = link.stand_in {
        references
            .extend(link.definition.clips[key].references().into_iter().filter(|it| !matches!(it, Reference::Mask(_))));
    }
    references
}

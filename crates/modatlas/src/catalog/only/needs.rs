//! What comes along with the sprites that are taken from a mod: their clips, and what they are made from.

use std::ops::Bound;

use foldhash::{HashMap, HashSet};

use crate::catalog::inner::CatalogInner;
use crate::common::glob::{Globs, literal_prefix};
use crate::common::layer_id::LayerId;
use crate::common::name::{Name, split_layer};
use crate::common::path::join;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::definition::Reference;
use crate::format::definition::file::Located;
use crate::format::definition::template::{self, Matcher};
use crate::stack::game::LOAD_ORDER_FILE;

/// Bytes of names that are compared or made for one mod. Templates can make names without end.
const MOST_STEPS: usize = 1 << 26;
const LONGEST_CHAIN: usize = 16;

/// For each restricted mod's own layer, the names beyond its globs. Also notes what is needed and can't come along.
pub(super) fn follow(catalog: &CatalogInner) -> (HashMap<LayerId, HashSet<Name>>, Vec<Problem>) {
    let mut by_owner: HashMap<_, Vec<_>> = HashMap::default();
    catalog.definitions.iter().for_each(|it| by_owner.entry(catalog.owner(it.layer)).or_default().push(it));
    let excluded = Globs::new(&catalog.stack.settings().exclude).unwrap_or_default();
    let (mut brought, mut notes) = (HashMap::default(), Vec::new());
    for (own, layer) in catalog.layers().iter_enumerated().filter(|(_, layer)| layer.part_of.is_none()) {
        let Some(only) = &layer.only else { continue };
        let definitions = [LayerId::BASE, own].into_iter().flat_map(|owner| by_owner.get(&owner)).flatten().copied();
        let mut search = Search::new(catalog, own, only, &excluded, definitions);
        search.run();
        notes.extend(search.left_behind.map(|(source, user)| {
            let message = format!("`only` leaves out the `{source}` of `{}`, which `{user}` is made from", layer.id);
            let note = Problem::new(ProblemCode::NameDoubtful, message).with_hint("list it too, unless that is meant");
            note.in_file(LOAD_ORDER_FILE)
        }));
        brought.insert(own, search.found);
    }
    (brought, notes)
}

/// Follows the base's definitions and one mod's.
struct Search<'a> {
    catalog: &'a CatalogInner,
    own: LayerId,
    only: &'a Globs,
    excluded: &'a Globs,
    exact: HashMap<&'a str, Vec<&'a Located>>,
    templates: Vec<(Matcher<'a>, &'a Located)>,
    found: HashSet<Name>,
    /// Each with its distance from a name that was asked for.
    waiting: Vec<(Name, usize)>,
    steps_left: usize,
    /// The first such source, with what needs it.
    left_behind: Option<(Name, Name)>,
}

impl<'a> Search<'a> {
    fn new(
        catalog: &'a CatalogInner,
        own: LayerId,
        only: &'a Globs,
        excluded: &'a Globs,
        definitions: impl Iterator<Item = &'a Located>,
    ) -> Self {
        let (mut exact, mut templates) = (HashMap::<_, Vec<_>>::default(), Vec::new());
        for located in definitions {
            match Matcher::new(Reference::Source(&located.key)) {
                Some(key) => templates.push((key, located)),
                None => exact.entry(&*located.key).or_default().push(located),
            }
        }
        let (found, waiting) = Default::default();
        Self {
            catalog,
            own,
            only,
            excluded,
            exact,
            templates,
            found,
            waiting,
            steps_left: MOST_STEPS,
            left_behind: None,
        }
    }

    fn spend(&mut self, name: &str) -> bool {
        self.steps_left = self.steps_left.saturating_sub(16 + name.len());
        self.steps_left > 0
    }

    fn run(&mut self) {
        let mut names: Vec<_> =
            self.catalog.images.keys().map(|name| &**name).chain(self.exact.keys().copied()).collect();
        names.sort_unstable();
        let makers: Vec<_> = self.templates.iter().map(|(_, located)| *located).collect();
        for located in makers.into_iter().filter(|located| located.definition.has_source()) {
            let Some(driver) = template::driving_source(&located.key, &located.definition).and_then(Matcher::new)
            else {
                continue;
            };
            let later = names[names.partition_point(|name| *name < driver.prefix)..].iter();
            for name in later.take_while(|name| name.starts_with(driver.prefix)) {
                if !self.spend(name) {
                    break;
                }
                let made = driver.capture(name).map(|text| template::fill(&located.key, text));
                self.waiting.extend(made.filter(|made| self.only.matches(made)).map(|made| (made.into(), 0)));
            }
        }
        self.waiting.extend(names.into_iter().filter(|name| self.only.matches(name)).map(|name| (name.into(), 0)));
        while let Some((name, distance)) = self.waiting.pop() {
            if distance < LONGEST_CHAIN && self.found.insert(name.clone()) {
                self.visit(&name, distance + 1);
            }
        }
    }

    fn visit(&mut self, name: &Name, distance: usize) {
        let mut definitions: Vec<_> = self.exact.get(&**name).into_iter().flatten().map(|&it| (it, "")).collect();
        for at in 0..self.templates.len() {
            if !self.spend(name) {
                return;
            }
            let (key, located) = &self.templates[at];
            definitions.extend(key.capture(name).map(|text| (*located, text)));
        }
        let is_tag = |other: &&Name| self.catalog.images[*other].iter().any(|image| image.tag().is_some());
        let tags: Vec<_> = self.starting_with(&format!("{name}/")).filter(is_tag).cloned().collect();
        self.waiting.extend(tags.into_iter().map(|tag| (tag, distance)));
        for (located, text) in definitions {
            self.waiting.extend(located.definition.clips.keys().map(|clip| (join(name, clip).into(), distance)));
            for reference in located.definition.all_references().into_iter().filter(|it| *it != Reference::Itself) {
                let filled = template::fill(split_layer(reference.text()).1, text);
                let sources = match reference {
                    Reference::Pattern(_) => self.matching(&filled),
                    _ => vec![filled.into()],
                };
                sources.into_iter().for_each(|source| self.need(source, name, distance));
            }
        }
    }

    fn starting_with(&self, prefix: &str) -> impl Iterator<Item = &'a Name> + use<'a> {
        let (prefix, images) = (prefix.to_owned(), &self.catalog.images);
        let later = images.range::<str, _>((Bound::Included(&*prefix), Bound::Unbounded)).map(|(name, _)| name);
        later.take_while(move |name| name.starts_with(&prefix))
    }

    fn matching(&mut self, pattern: &str) -> Vec<Name> {
        /// What compiling one is worth.
        const GLOB_STEPS: usize = 1 << 14;
        self.steps_left = self.steps_left.saturating_sub(GLOB_STEPS);
        let glob = Globs::new(Some(pattern).filter(|_| self.steps_left > 0)).unwrap_or_default();
        let tried = self.starting_with(literal_prefix(pattern)).take_while(|name| self.spend(name));
        tried.filter(|name| glob.matches(name)).cloned().collect()
    }

    /// A source comes along unless that would change a sprite which another layer has, and which the game shows by itself.
    fn need(&mut self, source: Name, user: &Name, distance: usize) {
        let images = self.catalog.images.get(&source).into_iter().flatten().map(|image| image.file.layer());
        let definitions = self.exact.get(&*source).into_iter().flatten().filter(|it| it.definition.has_source());
        let owners: Vec<_> = images.chain(definitions.map(|it| it.layer)).map(|it| self.catalog.owner(it)).collect();
        let is_others = owners.iter().any(|&owner| owner < self.own);
        if !is_others || self.only.matches(&source) || self.excluded.matches(&source) || source.starts_with(&**user) {
            let is_affordable = self.spend(&source);
            self.waiting.extend(is_affordable.then_some((source, distance)));
        } else if owners.contains(&self.own) {
            self.left_behind.get_or_insert((source, user.clone()));
        }
    }
}

//! What comes along with the sprites that are taken from a mod: their clips, and what they are made from.

use std::ops::Bound;

use foldhash::{HashMap, HashSet};

use crate::catalog::inner::CatalogInner;
use crate::common::glob::{Globs, literal_prefix};
use crate::common::layer_id::LayerId;
use crate::common::name::{Name, split_layer};
use crate::common::path::{folder_of, join};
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
    let mut by_owner: HashMap<_, Holdings> = HashMap::default();
    for (name, images) in &catalog.images {
        images.iter().for_each(|image| by_owner.entry(catalog.owner(image.file.layer())).or_default().names.push(name));
    }
    catalog.definitions.iter().for_each(|it| by_owner.entry(catalog.owner(it.layer)).or_default().add(it));
    by_owner.values_mut().for_each(|contents| contents.names.sort_unstable());
    let excluded = Globs::new(&catalog.stack.settings().exclude).unwrap_or_default();
    let (mut brought, mut notes, nothing) = (HashMap::default(), Vec::new(), Holdings::default());
    for (own, layer) in catalog.layers().iter_enumerated().filter(|(_, layer)| layer.part_of.is_none()) {
        let Some(only) = &layer.only else { continue };
        let mut search = Search {
            catalog,
            own,
            only,
            excluded: &excluded,
            layers: [LayerId::BASE, own].map(|owner| by_owner.get(&owner).unwrap_or(&nothing)),
            found: HashSet::default(),
            waiting: Vec::new(),
            steps_left: MOST_STEPS,
            left_behind: None,
        };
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

/// What the base has, or one mod with its parts.
#[derive(Default)]
struct Holdings<'a> {
    /// Of its images and exact definitions, sorted.
    names: Vec<&'a str>,
    exact: HashMap<&'a str, Vec<&'a Located>>,
    /// The exact keys that lead to other names.
    leading: Vec<&'a str>,
    templates: Vec<(Matcher<'a>, &'a Located)>,
}

impl<'a> Holdings<'a> {
    fn add(&mut self, located: &'a Located) {
        if let Some(key) = Matcher::new(Reference::Source(&located.key)) {
            return self.templates.push((key, located));
        }
        self.names.push(&located.key);
        self.exact.entry(&located.key).or_default().push(located);
        if leads_to_others(located) {
            self.leading.push(&located.key);
        }
    }

    fn starting_with(&self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        let later = self.names[self.names.partition_point(|name| *name < prefix)..].iter().copied();
        later.take_while(move |name| name.starts_with(prefix))
    }
}

fn leads_to_others(located: &Located) -> bool {
    !located.definition.clips.is_empty() || !located.definition.all_references().is_empty()
}

/// Follows the base's definitions and one mod's.
struct Search<'a> {
    catalog: &'a CatalogInner,
    own: LayerId,
    only: &'a Globs,
    excluded: &'a Globs,
    /// The base's, and the mod's.
    layers: [&'a Holdings<'a>; 2],
    found: HashSet<Name>,
    /// Each with its distance from a name that was asked for.
    waiting: Vec<(Name, usize)>,
    steps_left: usize,
    /// The first such source, with what needs it.
    left_behind: Option<(Name, Name)>,
}

impl<'a> Search<'a> {
    fn spend(&mut self, name: &str) -> bool {
        self.steps_left = self.steps_left.saturating_sub(16 + name.len());
        self.steps_left > 0
    }

    fn exact(&self, name: &str) -> impl Iterator<Item = &'a Located> + use<'a> {
        self.layers.map(|layer| layer.exact.get(name)).into_iter().flatten().flatten().copied()
    }

    /// The names that may lead to something of the mod's. To try all names for each mod would take quadratic time.
    fn starts(&mut self) -> Vec<Name> {
        let [base, own] = self.layers;
        let owners_of_tags =
            own.names.iter().map(|name| folder_of(name)).filter(|it| self.catalog.images.contains_key(*it));
        let mut names: Vec<Name> = (own.names.iter().chain(&base.leading).copied().chain(owners_of_tags))
            .filter(|name| self.only.matches(name))
            .map(Name::from)
            .collect();
        for (key, located) in base.templates.iter().filter(|(_, it)| leads_to_others(it)).chain(&own.templates) {
            let source = template::driving_source(&located.key, &located.definition).and_then(Matcher::new);
            for driver in source.iter().chain([key]) {
                // The mod's templates reach other mods' names too.
                let others = located.layer.is_mod().then(|| self.starting_with(driver.prefix).map(|name| &**name));
                let known = base.starting_with(driver.prefix).chain(own.starting_with(driver.prefix));
                for name in known.chain(others.into_iter().flatten()) {
                    if !self.spend(name) {
                        break;
                    }
                    let made = driver.capture(name).map(|text| template::fill(&located.key, text));
                    names.extend(made.filter(|made| self.only.matches(made)).map(Name::from));
                }
            }
        }
        names.sort_unstable();
        names.dedup();
        names
    }

    fn run(&mut self) {
        self.waiting = self.starts().into_iter().map(|name| (name, 0)).collect();
        while let Some((name, distance)) = self.waiting.pop() {
            if distance < LONGEST_CHAIN && self.found.insert(name.clone()) {
                self.visit(&name, distance + 1);
            }
        }
    }

    fn visit(&mut self, name: &Name, distance: usize) {
        let mut definitions: Vec<_> = self.exact(name).map(|it| (it, "")).collect();
        for (key, located) in self.layers.into_iter().flat_map(|layer| &layer.templates) {
            if !self.spend(name) {
                return;
            }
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
        let definitions = self.exact(&source).filter(|it| it.definition.has_source());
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

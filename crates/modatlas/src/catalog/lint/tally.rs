//! What each layer does with the names.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use index_vec::{IndexVec, index_vec};

use crate::catalog::inner::{CatalogInner, FileId, ImageKind};
use crate::common::glob::{Globs, literal_prefix};
use crate::common::layer_id::LayerId;
use crate::common::name::split_layer;
use crate::common::path::file_name;
use crate::format::definition::template::Matcher;
use crate::format::definition::{HOLE, Reference};
use crate::platform::pace::pause;

/// Each is tried on each new name, so only the first few are.
const MOST_MATCHERS: usize = 256;

#[derive(Clone, Default)]
pub(super) struct Tally<'a> {
    pub images: usize,
    pub has_definitions: bool,
    pub overrides: usize,
    /// Those of them that only mods have which this one doesn't know. Such a mod must bring it no warning.
    pub by_chance: Vec<&'a str>,
    /// The names that no lower layer has.
    pub new: usize,
    /// For a mod: those of them that no definition uses either, sorted. Only the game's code can mean those.
    pub unused: Vec<(&'a str, FileId)>,
}

pub(super) async fn of_layers(catalog: &CatalogInner) -> IndexVec<LayerId, Tally<'_>> {
    let mut tallies = index_vec![Tally::default(); catalog.layers().len()];
    let from_code = Globs::new(&catalog.stack.settings().from_code).unwrap_or_default();
    let uses = Uses::of(catalog);
    catalog.definitions.iter().for_each(|located| tallies[located.layer].has_definitions = true);
    for (name, images) in &catalog.images {
        pause().await;
        // A part of the base may lie above a mod, and the name is the game's all the same.
        let of_base = images.iter().map(|image| image.file.layer()).find(|layer| !layer.is_mod());
        for image in images {
            let (layer, lowest) = (image.file.layer(), images[0].file.layer());
            let tally = &mut tallies[layer];
            tally.images += 1;
            let lower = Some(lowest).filter(|&it| it < layer);
            let below = if layer.is_mod() { of_base.or(lower) } else { lower };
            let below = below.or_else(|| uses.definer_below(name, layer));
            let is_from_code = || layer.is_mod() && from_code.matches(name);
            if below.is_some() || is_from_code() {
                tally.overrides += 1;
                let is_by_chance = below.is_some_and(|below| !catalog.is_known_to(layer, below));
                tally.by_chance.extend((is_by_chance && (lowest < layer || !is_from_code())).then_some(&**name));
                continue;
            }
            tally.new += 1;
            let is_own_file = matches!(&image.kind, ImageKind::Loose | ImageKind::Region(..)) && image.tag().is_none();
            if layer.is_mod() && is_own_file && !uses.is_source(name, layer) {
                tally.unused.push((name, image.file));
            }
        }
    }
    tallies
}

/// The names that definitions make and take.
#[derive(Default)]
struct Uses<'a> {
    first_defined: HashMap<&'a str, LayerId>,
    makers: Vec<(LayerId, Matcher<'a>)>,
    sources: HashSet<(LayerId, &'a str)>,
    /// The masks and maps that the base's templates take, a mod's too.
    companions: Vec<Matcher<'a>>,
    /// What the names start with that each layer's patterns and templates take.
    prefixes: HashMap<LayerId, Vec<&'a str>>,
}

impl<'a> Uses<'a> {
    fn of(catalog: &'a CatalogInner) -> Self {
        let mut uses = Self::default();
        for located in &catalog.definitions {
            uses.first_defined.entry(&*located.key).or_insert(located.layer);
            if located.definition.has_source() && uses.makers.len() < MOST_MATCHERS {
                uses.makers.extend(Matcher::new(Reference::Source(&located.key)).map(|key| (located.layer, key)));
            }
            for reference in located.definition.all_references().into_iter().filter(|it| *it != Reference::Itself) {
                let (_, name) = split_layer(reference.text());
                let prefix = literal_prefix(name);
                uses.sources.insert((located.layer, name));
                if located.layer == LayerId::BASE && matches!(reference, Reference::Mask(_)) {
                    uses.companions.extend(Matcher::new(reference).filter(|_| name != HOLE));
                }
                let prefixes = uses.prefixes.entry(located.layer).or_default();
                if prefix != name && prefixes.len() < MOST_MATCHERS && !prefix.is_empty() {
                    prefixes.push(prefix);
                }
            }
        }
        uses
    }

    /// A layer below this one that defines the name.
    fn definer_below(&self, name: &str, layer: LayerId) -> Option<LayerId> {
        let maker = || self.makers.iter().find(|(maker, key)| *maker < layer && key.capture(name).is_some());
        self.first_defined.get(name).copied().filter(|&first| first < layer).or_else(|| Some(maker()?.0))
    }

    /// Of the layer's own definitions, or of the base's by its very name or as a mask.
    fn is_source(&self, name: &str, layer: LayerId) -> bool {
        [layer, LayerId::BASE].iter().any(|&user| self.sources.contains(&(user, name)))
            || self.companions.iter().any(|companion| companion.capture(name).is_some())
            || self.prefixes.get(&layer).into_iter().flatten().any(|prefix| name.starts_with(prefix))
    }
}

/// The base's names, by their last part. They are gathered only if a mod gives cause.
pub(super) struct BaseNames<'a> {
    catalog: &'a CatalogInner,
    by_file_name: OnceLock<HashMap<&'a str, Vec<&'a str>>>,
}

impl<'a> BaseNames<'a> {
    pub fn new(catalog: &'a CatalogInner) -> Self {
        Self { catalog, by_file_name: OnceLock::new() }
    }

    pub fn left_to_gather(&self) -> usize {
        if self.by_file_name.get().is_some() { 0 } else { self.catalog.images.len() }
    }

    pub fn of(&self, name: &str) -> &[&'a str] {
        let gather = || {
            let mut all: HashMap<_, Vec<_>> =
                HashMap::with_capacity_and_hasher(self.catalog.images.len(), <_>::default());
            let of_base =
                self.catalog.images.iter().filter(|(_, images)| images.iter().any(|it| !it.file.layer().is_mod()));
            of_base.for_each(|(name, _)| all.entry(file_name(name)).or_default().push(&**name));
            all
        };
        self.by_file_name.get_or_init(gather).get(file_name(name)).map_or(&[], Vec::as_slice)
    }
}

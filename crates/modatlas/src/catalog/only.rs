//! Taking only some sprites from a mod, as the player asks.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::inner::{Candidate, CatalogInner, ImageKind, SheetImageSource};
use crate::common::glob::literal_prefix;
use crate::common::layer_id::LayerId;
use crate::common::name::{Name, split_layer};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::definition::file::Located;
use crate::format::definition::template::is_template;
use crate::stack::game::LOAD_ORDER_FILE;

/// Drops the images, repaints and definitions that the player doesn't take. A plan does the same with a template's matches.
pub(super) fn restrict(catalog: &mut CatalogInner) {
    if catalog.layers().iter().all(|layer| layer.only.is_none()) {
        return;
    }
    let sources = own_sources(catalog);
    let is_kept = |catalog: &CatalogInner, layer: LayerId, name: &str| {
        catalog.takes(layer, name)
            || sources.get(&*catalog.layers()[layer].id).is_some_and(|names| names.contains(name))
    };
    let kept = catalog.definitions.iter().map(|it| is_template(&it.key) || is_kept(catalog, it.layer, &it.key));
    let mut kept = kept.collect::<Vec<_>>().into_iter();
    catalog.definitions.retain(|_| kept.next() == Some(true));

    let images = catalog.images.iter().flat_map(|(name, images)| images.iter().map(move |image| (name, image)));
    let verdicts: Vec<_> = images
        .map(|(name, image)| {
            let takes = |layer| is_kept(catalog, layer, name);
            let pages =
                if let ImageKind::Region(_, pages) = &image.kind { without_repaints(pages, takes) } else { None };
            (image.is_sheet_image() || takes(image.file.layer()), pages)
        })
        .collect();
    let mut verdicts = verdicts.into_iter();
    catalog.images.retain(|_, images| {
        images.retain_mut(|image| {
            let (is_kept, fewer) = verdicts.next().expect("each image has one");
            if let (ImageKind::Region(_, pages), Some(fewer)) = (&mut image.kind, fewer) {
                *pages = fewer;
            }
            is_kept
        });
        !images.is_empty()
    });
    note_idle_mods(catalog);
}

fn note_idle_mods(catalog: &mut CatalogInner) {
    let images = catalog.images.values().flatten().map(|image| image.file.layer());
    let layers = images.chain(catalog.definitions.iter().map(|located| located.layer));
    let giving: HashSet<_> = layers.map(|layer| catalog.owner(layer)).collect();
    let stack = catalog.stack.clone();
    for (id, layer) in stack.0.layers.iter_enumerated() {
        if layer.only.is_some() && layer.part_of.is_none() && !giving.contains(&id) {
            let note = Problem::new(ProblemCode::NameDoubtful, format!("`only` takes no sprite from `{}`", layer.id));
            catalog
                .problems
                .push(note.with_hint("list globs of names, such as \"terrain/**\"").in_file(LOAD_ORDER_FILE));
        }
    }
}

type Pages = Arc<[Option<SheetImageSource>]>;

/// `None` if all the repaints are taken.
fn without_repaints(pages: &Pages, takes: impl Fn(LayerId) -> bool) -> Option<Pages> {
    let mut repaints = pages.iter().flatten().flat_map(|page| &page.candidates).flat_map(|it| &*it.repaints);
    let candidate = |old: &Candidate| Candidate {
        name: old.name.clone(),
        original: old.original,
        repaints: old.repaints.iter().copied().filter(|repaint| takes(repaint.file.layer())).collect(),
    };
    let page = |old: &SheetImageSource| SheetImageSource {
        candidates: old.candidates.iter().map(candidate).collect(),
        ..*old
    };
    repaints
        .any(|repaint| !takes(repaint.file.layer()))
        .then(|| pages.iter().map(|old| old.as_ref().map(page)).collect())
}

/// By id: the names that only this mod has, and that the definitions which are taken from it are made from.
fn own_sources(catalog: &CatalogInner) -> HashMap<Arc<str>, HashSet<Name>> {
    let id = |layer: LayerId| &catalog.layers()[layer].id;
    let images = catalog.images.iter().map(|(name, images)| (name, images[0].file.layer()));
    let mut origins: HashMap<&Name, LayerId> = images.collect();
    let mut definitions: HashMap<_, Vec<_>> = HashMap::default();
    for located in &catalog.definitions {
        origins.entry(&located.key).and_modify(|first| *first = located.layer.min(*first)).or_insert(located.layer);
        definitions.entry((&**id(located.layer), &*located.key)).or_default().push(located);
    }
    let is_restricted = |layer: &LayerId| catalog.layers()[*layer].only.is_some();
    let of_restricted = origins.into_iter().filter(|(_, layer)| is_restricted(layer));
    let mut unclaimed: BTreeSet<_> = of_restricted.map(|(name, layer)| (&**id(layer), &**name)).collect();

    let is_taken =
        |it: &&Located| is_restricted(&it.layer) && (is_template(&it.key) || catalog.takes(it.layer, &it.key));
    let mut waiting: Vec<_> = catalog.definitions.iter().filter(is_taken).collect();
    let mut sources: HashMap<_, HashSet<_>> = HashMap::default();
    while let Some(located) = waiting.pop() {
        let id = id(located.layer);
        for reference in located.definition.all_references() {
            let (_, name) = split_layer(reference.text());
            let prefix = literal_prefix(name);
            let later = unclaimed.range((&**id, prefix)..).copied();
            let is_meant = |&(owner, other): &(&str, &str)| {
                owner == &**id
                    && if prefix == name { other == name } else { !prefix.is_empty() && other.starts_with(prefix) }
            };
            for found in later.take_while(is_meant).collect::<Vec<_>>() {
                unclaimed.remove(&found);
                waiting.extend(definitions.get(&found).into_iter().flatten());
                sources.entry(id.clone()).or_default().insert(Name::from(found.1));
            }
        }
    }
    sources
}

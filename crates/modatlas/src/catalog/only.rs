//! Taking only some sprites from a mod, as the player asks.

mod needs;

use std::sync::Arc;

use foldhash::HashSet;

use super::inner::{Candidate, CatalogInner, ImageKind, SheetImageSource};
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::definition::template::is_template;
use crate::stack::game::LOAD_ORDER_FILE;

/// Drops the images, repaints and definitions that the player doesn't take. A plan does the same with a template's matches.
pub(super) fn restrict(catalog: &mut CatalogInner) {
    if catalog.layers().iter().all(|layer| layer.only.is_none()) {
        return;
    }
    let (brought, notes) = needs::follow(catalog);
    catalog.brought = brought;
    catalog.problems.extend(notes);
    let kept = catalog.definitions.iter().map(|it| is_template(&it.key) || catalog.takes(it.layer, &it.key));
    let mut kept = kept.collect::<Vec<_>>().into_iter();
    catalog.definitions.retain(|_| kept.next() == Some(true));

    let images = catalog.images.iter().flat_map(|(name, images)| images.iter().map(move |image| (name, image)));
    let verdicts: Vec<_> = images
        .map(|(name, image)| {
            let takes = |layer| catalog.takes(layer, name);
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

//! Every name that a mod can replace or use, and the layers that have a say in it.

use std::collections::{HashMap, HashSet};

use modatlas::internal::{Explanation, Globs, Step, StepStatus};
use modatlas::{BASE, Sprite};
use serde::Serialize;

use crate::game::Built;

pub struct Named<'a> {
    pub name: &'a str,
    pub kind: Kind,
    /// By which the game may load its image.
    pub path: Option<&'a str>,
    /// `None` unless it is on a page.
    pub sprite: Option<&'a Sprite>,
    pub steps: &'a [Step],
    /// Each layer with an image, a repaint or a definition for it, even a failed one, in load order.
    pub layers: Vec<&'a str>,
    /// Of those, the one that first gave it pixels, and then each that replaced or changed it.
    pub contenders: Vec<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Sprite,
    Clip,
    /// It is on no page, but other sprites can be made from it.
    Source,
    /// Nothing gives it pixels.
    Broken,
}

impl<'a> Named<'a> {
    /// The highest layer that shaped it, or that tried to.
    pub fn mod_id(&self) -> &'a str {
        let highest = self.contenders.last().or(self.layers.last());
        self.sprite.map(|sprite| &*sprite.mod_id).or(highest.copied()).unwrap_or(BASE)
    }
}

/// Sorted by name.
pub fn all(Built { catalog, atlas, explanations, .. }: &Built) -> Vec<Named<'_>> {
    let places: HashMap<_, _> = [BASE].into_iter().chain(atlas.mods.iter().map(String::as_str)).zip(0..).collect();
    let clips: HashSet<_> = (atlas.sprites.iter())
        .flat_map(|(name, it)| it.clips.iter().map(move |clip| format!("{name}/{clip}")))
        .collect();
    let from_code = Globs::new(&catalog.stack().settings().from_code).unwrap_or_default();
    let mut names = Vec::new();
    for Explanation { name, steps, .. } in explanations {
        let sprite = atlas.sprites.get(&**name);
        let usable = steps.iter().filter(|step| step.status != StepStatus::Failed);
        // A template that waits for a later layer's image is not what that image overrides.
        let contenders = layers_of(usable.skip_while(|step| !step.gives_pixels), &places);
        let kind = match sprite {
            Some(sprite) if sprite.frames == atlas.placeholder.frames => Kind::Broken,
            Some(_) if clips.contains(name) => Kind::Clip,
            Some(_) => Kind::Sprite,
            None if !contenders.is_empty() => Kind::Source,
            None if from_code.matches(name) => continue,
            None if steps.iter().any(|step| step.status == StepStatus::Failed) => Kind::Broken,
            // It only edits what no loaded mod has.
            None => continue,
        };
        names.push(Named {
            name,
            kind,
            path: catalog.path_of(name),
            sprite,
            steps,
            layers: layers_of(steps, &places),
            contenders,
        });
    }
    names.sort_unstable_by_key(|named| named.name);
    names
}

/// A mod that repaints a lower layer's sheet has no step of its own in that sheet's regions.
fn layers_of<'a>(steps: impl IntoIterator<Item = &'a Step>, places: &HashMap<&str, usize>) -> Vec<&'a str> {
    let mut ids = Vec::new();
    for step in steps {
        let painters = step.pages.iter().map(|page| &*page.mod_id);
        ids.extend(painters.filter(|id| places.get(id) > places.get(&*step.mod_id)).chain([&*step.mod_id]));
    }
    ids.sort_by_key(|id| places.get(id));
    ids.dedup();
    ids
}

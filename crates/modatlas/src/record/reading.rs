//! What the game's rules would read of the sprites of one stack.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::scope::Scope;
use super::value::hash_value;
use crate::catalog::Catalog;
use crate::common::digest::{Digest, Digester};
use crate::common::glob::literal_prefix;
use crate::common::name::{Name, split_layer};
use crate::common::path::{folder_of, join};
use crate::common::step_status::StepStatus;
use crate::format::definition::Definition;
use crate::format::definition::template::is_template;
use crate::pipeline::outline::{Outline, outlines};
use crate::pipeline::plan::explain::Step;
use crate::pipeline::survey::Recall;
use crate::platform::pace;
use crate::stack::game::CodeDefinitions;

/// Hashes of what one name tells the rules.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize)]
pub(super) struct Facts {
    pub data: Option<Digest>,
    pub animation: Option<Digest>,
}

pub(super) struct ReadSprite {
    pub facts: Facts,
    pub steps: Vec<Step>,
    /// Each `data` that is not the same as the one below it, with its place among the steps.
    pub values: Vec<(usize, Digest)>,
}

#[derive(Default)]
pub(super) struct ReadSprites {
    pub sprites: BTreeMap<Name, ReadSprite>,
}

impl ReadSprites {
    /// Of the sprites that may have facts, and of the `also` that the catalog has.
    pub async fn of(catalog: &Catalog, scope: &Scope, also: &Self) -> Self {
        Self::with_code(catalog, scope, &CodeDefinitions::new(), also).await
    }

    pub async fn with_code(catalog: &Catalog, scope: &Scope, code: &CodeDefinitions, also: &Self) -> Self {
        let (mut globs, mut names) = (scope.animation_patterns.clone(), Vec::from_iter(also.sprites.keys().cloned()));
        let definitions = catalog.0.definitions.iter().map(|located| (&located.key, &located.definition)).chain(code);
        let has_data = |definition: &Definition| with_clips(definition).any(Definition::has_data);
        let is_data_used = definitions.clone().any(|(_, definition)| has_data(definition));
        for (key, definition) in definitions {
            // Data follows a source.
            let may_inherit = is_data_used && with_clips(definition).any(Definition::has_source);
            if !may_inherit && !has_data(definition) {
                continue;
            }
            if is_template(key) {
                globs.push(format!("{}**", literal_prefix(key)));
            } else {
                names.push(key.clone());
                names.extend(definition.clips.keys().map(|clip| join(key, clip).into()));
            }
        }
        if globs.is_empty() && names.is_empty() {
            return Self::default();
        }
        globs.sort_unstable();
        globs.dedup();

        let recall = if scope.animation_patterns.is_empty() { Recall::Headers } else { Recall::Failures };
        let outlines = outlines(catalog, code, recall, &globs, &names).await;
        let is_clip_of_covered = |name: &str| {
            let sprite = folder_of(name);
            outlines.contains_key(sprite) && scope.animations.matches(sprite)
        };
        let covered = outlines.keys().map(|name| scope.animations.matches(name) || is_clip_of_covered(name));
        let covered: Vec<_> = covered.collect();
        let mut hasher = Hasher::default();
        let read = |((name, outline), covers_animation)| (name, hasher.read(outline, covers_animation));
        Self { sprites: pace::map(outlines.into_iter().zip(covered), read).await.into_iter().collect() }
    }

    pub fn facts(&self, name: &str) -> Facts {
        self.sprites.get(name).map(|sprite| sprite.facts).unwrap_or_default()
    }

    /// The ids of the layers that have a hand in these names, or in what they are made from.
    pub fn layers_behind<'a>(&'a self, mut names: Vec<&'a str>) -> HashSet<&'a str> {
        let (mut seen, mut ids) = (HashSet::default(), HashSet::default());
        while let Some(name) = names.pop() {
            let Some(sprite) = self.sprites.get(name) else { continue };
            if !seen.insert(name) {
                continue;
            }
            // It may be a clip.
            names.push(folder_of(name));
            for step in &sprite.steps {
                ids.insert(&*step.mod_id);
                ids.extend(step.pages.iter().map(|page| &*page.mod_id));
                names.extend(step.sources.iter().map(|source| split_layer(source).1));
            }
        }
        ids
    }
}

pub(super) fn with_clips(definition: &Definition) -> impl Iterator<Item = &Definition> {
    [definition].into_iter().chain(definition.clips.values())
}

#[derive(Default)]
struct Hasher {
    digester: Digester,
    /// A template gives one text to many names.
    values: HashMap<String, Digest>,
}

impl Hasher {
    /// It knows nothing of the game's code. So every layer's data counts, since a check of the game's may reject those
    /// above it, and so does a definition that fails here, since it may be for a sprite that the code makes.
    fn read(
        &mut self,
        Outline { data, animation, is_input_only, steps }: Outline,
        covers_animation: bool,
    ) -> ReadSprite {
        let has_failed = |step: &Step| step.status == StepStatus::Failed;
        let stated = steps.iter().enumerate().filter_map(|(at, step)| Some((at, step.stated.data.as_ref()?)));
        let mut values: Vec<_> = stated.map(|(at, text)| (at, self.value(text))).collect();
        values.dedup_by_key(|(at, value)| (*value, has_failed(&steps[*at])));
        let layered: Vec<_> = values.iter().map(|&(at, value)| (value, has_failed(&steps[at]))).collect();
        let winner = data.map(|data| self.value(data.text()));
        let data = (winner.is_some() || !layered.is_empty()).then(|| self.digester.of(&(winner, layered)));

        let failed = steps.iter().filter(|step| has_failed(step));
        let unplanned: Vec<_> = failed.filter_map(|step| step.stated.animation).collect();
        let has_animation = covers_animation && (animation.is_some() || !unplanned.is_empty());
        let animation = has_animation.then(|| self.digester.of(&(animation, unplanned)));
        let mut marked = |hash: Digest| if is_input_only { self.digester.of(&("input only", hash)) } else { hash };
        ReadSprite { facts: Facts { data: data.map(&mut marked), animation: animation.map(marked) }, steps, values }
    }

    fn value(&mut self, text: &str) -> Digest {
        if let Some(&known) = self.values.get(text) {
            return known;
        }
        *self.values.entry(text.to_owned()).or_insert_with(|| hash_value(text))
    }
}

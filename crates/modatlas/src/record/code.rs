//! What mods pass to or take from the sprites that the game defines in code.
//!
//! The code's own data is in no record, since a game may define other sprites at other times.

use foldhash::HashSet;

use super::reading::{ReadSprites, with_clips};
use super::say::Says;
use super::scope::Scope;
use crate::catalog::Catalog;
use crate::catalog::inner::CatalogInner;
use crate::common::digest::Digester;
use crate::common::glob::Globs;
use crate::common::name::{BASE, split_layer};
use crate::common::path::folder_of;
use crate::format::definition::template::{fill, is_template};
use crate::pipeline::plan::explain::{Step, StepKind};

/// A `from` or a `pack` counts as it is written, if only the game's code can tell what it does.
pub(super) fn add_unknowable(catalog: &CatalogInner, says: &mut Says) {
    let keys: HashSet<_> =
        catalog.definitions.iter().filter(|it| it.definition.has_source()).map(|it| &*it.key).collect();
    let templates = keys.iter().filter(|key| is_template(key)).map(|key| fill(key, "**"));
    let of_templates = Globs::new(templates).unwrap_or_default();
    let has = |name: &str| catalog.images.contains_key(name) || keys.contains(name) || of_templates.matches(name);
    // It may be a clip.
    let is_of_no_layer = |name: &str| !is_template(name) && !has(name) && !has(folder_of(name));
    let from_code = Globs::new(&catalog.stack.settings().from_code).unwrap_or_default();
    for located in catalog.definitions.iter().filter(|located| located.layer.is_mod()) {
        let sources: Vec<_> = with_clips(&located.definition).filter_map(|it| it.from.as_deref()).collect();
        let takes = sources.iter().any(|source| is_of_no_layer(split_layer(source).1));
        let pack = located.definition.pack;
        let hides = pack == Some(false) && (is_of_no_layer(&located.key) || from_code.matches(&located.key));
        if takes || hides {
            let say = says.entry(catalog.layers()[located.layer].id.to_string()).or_default();
            say.stated.push((located.key.clone(), Digester::default().of(&(sources, pack))));
        }
    }
}

/// Plans the sprites with the definitions that the game's last build had from its code, with the mods and without.
/// `whole` is the reading of `catalog` without those definitions, and `base` has no mods.
pub(super) async fn add_outcomes(
    catalog: &Catalog,
    whole: &ReadSprites,
    base: &Catalog,
    scope: &Scope,
    says: &mut Says,
) {
    let code = catalog.0.game().code_definitions();
    let mut of_mods = catalog.0.definitions.iter().filter(|located| located.layer.is_mod());
    let has_image = |name| catalog.providers(name).any(|provider| provider.mod_id != BASE);
    let may_matter = of_mods.any(|it| it.definition.has_source() || it.definition.pack.is_some())
        || !scope.animation_patterns.is_empty() && code.keys().any(|name| has_image(name));
    if code.is_empty() || !may_matter {
        return;
    }
    let with_mods = ReadSprites::with_code(catalog, scope, &code, whole).await;
    let without_mods = ReadSprites::with_code(base, scope, &code, &with_mods).await;
    for (name, before) in &without_mods.sprites {
        let Some(sprite) = with_mods.sprites.get(name) else { continue };
        let depends_on_code = code.contains_key(name) || sprite.facts != whole.facts(name);
        if !depends_on_code || sprite.facts == before.facts {
            continue;
        }
        let is_cause = |step: &&Step| match step.kind {
            // An image keeps the data of what it replaces.
            StepKind::Image => sprite.facts.animation != before.facts.animation,
            _ => step.gives_pixels || step.stated.pack.is_some(),
        };
        for step in sprite.steps.iter().filter(|step| step.mod_id != BASE).filter(is_cause) {
            says.entry(step.mod_id.clone()).or_default().outcomes.push((name.clone(), sprite.facts));
        }
    }
}

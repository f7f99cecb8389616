//! Which mods have a say in what the rules read of the sprites, and what each of them says.
//!
//! Most state it in a definition. Others change it in passing, with a `from` or with a sheet of more frames. Those are
//! found by planning the sprites again without the art packs.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use foldhash::HashSet;

use super::code;
use super::reading::{Facts, ReadSprite, ReadSprites, with_clips};
use super::say::Says;
use super::scope::Scope;
use super::value::hash_value;
use crate::catalog::Catalog;
use crate::catalog::inner::CatalogInner;
use crate::common::digest::{Digest, Digester};
use crate::common::layer_id::LayerId;
use crate::common::name::{BASE, Name};
use crate::common::path::join;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::definition::file::{self, Located};
use crate::format::definition::template::{fill, is_template};
use crate::pipeline::plan::explain::Stated;
use crate::pipeline::plan::explain::StepKind;
use crate::platform::workers;
use crate::stack::Stack;
use crate::stack::files::Files;
use crate::stack::files::file::File;
use crate::stack::mods::parts::PartInfo;
use crate::stack::seen::{FileKey, SeenFile};

/// Each takes a plan. The suspects past these count without one.
const MOST_TRIALS: usize = 16;

/// `counting` are the mods that are known to count.
pub(super) async fn says(stack: &Stack, scope: &Scope, counting: &HashSet<String>) -> Says {
    let catalog = Catalog::without_lints(stack.clone()).await;
    let read_base = async || {
        let catalog = Catalog::without_lints(with_only(stack, &HashSet::default())).await;
        (ReadSprites::of(&catalog, scope, &ReadSprites::default()).await, catalog)
    };
    let has_mods = stack.0.layers.iter().any(|layer| layer.place.is_mod());
    let (whole, base) = workers::join(
        async || ReadSprites::of(&catalog, scope, &ReadSprites::default()).await,
        async || if has_mods { Some(read_base().await) } else { None },
    )
    .await;
    let mut says = statements(&catalog, &whole, scope);
    add_unknown_files(&catalog.0, !whole.sprites.is_empty(), &mut says);
    code::add_unknowable(&catalog.0, &mut says);
    if let Some((_, base)) = &base {
        code::add_outcomes(&catalog, &whole, base, scope, &mut says).await;
    }
    if whole.sprites.is_empty() {
        return says;
    }
    let kept = counting.iter().chain(says.keys()).cloned().collect();
    let mut trial = Trial { stack, scope, whole: &whole, kept };
    let has_art = stack.0.layers.iter().any(|layer| layer.place.is_mod() && !trial.kept.contains(&*layer.id));
    let without_art = if has_art { &trial.read_with(&trial.kept).await } else { &whole };
    for id in trial.art_that_counts(without_art).await {
        says.entry(id.clone()).or_default();
        trial.kept.insert(id);
    }

    let base = base.as_ref().map_or(&whole, |(reading, _)| reading);
    let of_base = base.sprites.iter().filter(|(_, sprite)| sprite.facts != Facts::default());
    let of_base = of_base.map(|(name, sprite)| (name.clone(), Digester::default().of(&sprite.facts)));
    says.entry(BASE.to_owned()).or_default().stated.extend(of_base);
    for (name, sprite) in &whole.sprites {
        let facts = counted_facts(&whole, name, without_art);
        if facts != base.facts(name) {
            let id = trial.last_to_change(sprite).to_owned();
            says.entry(id).or_default().outcomes.push((name.clone(), facts));
        }
    }
    for id in trial.restricted().await {
        says.entry(id.clone()).or_default().only = stack.0.only[&id].clone();
    }
    says
}

/// The stack with only these mods, and those that they require.
fn with_only(stack: &Stack, ids: &HashSet<String>) -> Stack {
    let mut needed: HashSet<&str> = HashSet::default();
    let mut open: Vec<_> = ids.iter().collect();
    while let Some(id) = open.pop() {
        if needed.insert(id) {
            open.extend(stack.0.mod_called(id).into_iter().flat_map(|(info, _)| info.requires.keys()));
        }
    }
    let others = stack.mods().iter().filter(|info| !needed.contains(&*info.id));
    let refusals = others.map(|info| Problem::new(ProblemCode::ModMissing, "it is set aside").in_mod(&info.id));
    stack.without(refusals.collect())
}

/// A file whose say is not known counts. A sheet has none unless some sprite does.
fn add_unknown_files(catalog: &CatalogInner, do_sprites_count: bool, says: &mut Says) {
    for (id, first_hash) in &catalog.unknown_files {
        let (layer, file) = catalog.file(*id);
        if do_sprites_count || file.key.ends_with(".ron") {
            let statement = (Name::from(&*file.key), Digester::default().of(&("unknown", first_hash)));
            says.entry(layer.id.to_string()).or_default().stated.push(statement);
        }
    }
}

/// The data of a sprite that only an art pack adds doesn't count.
fn counted_facts(reading: &ReadSprites, name: &str, without_art: &ReadSprites) -> Facts {
    let facts = reading.facts(name);
    if without_art.sprites.contains_key(name) { facts } else { Facts { data: None, ..facts } }
}

/// What only repeats the layer below, as a copied definition does, is no statement.
fn statements(catalog: &Catalog, whole: &ReadSprites, scope: &Scope) -> Says {
    let mut says = Says::default();
    let mut add =
        |id: &str, key: &Name, value| says.entry(id.to_owned()).or_default().stated.push((key.clone(), value));
    for (name, sprite) in &whole.sprites {
        for &(at, value) in sprite.values.iter().filter(|(at, _)| sprite.steps[*at].kind == StepKind::Definition) {
            add(&sprite.steps[at].mod_id, name, value);
        }
    }
    // A template is also for the sprites that the game's code makes.
    let is_taken = |it: &&Located| is_template(&it.key) && catalog.0.takes(it.layer, &example_of(&it.key));
    let mut below = BTreeMap::new();
    for located in catalog.0.definitions.iter().filter(is_taken) {
        let Some(value) = hash_statement(located, scope) else { continue };
        if below.insert(&located.key, value) != Some(value) {
            add(&catalog.0.layers()[located.layer].id, &located.key, value);
        }
    }
    says.values_mut().for_each(|say| say.stated.sort_by(|(one, _), (other, _)| one.cmp(other)));
    says
}

/// A name that the key is for.
fn example_of(key: &str) -> String {
    fill(key, "name")
}

/// `None` if neither the definition nor its clips state anything that counts.
fn hash_statement(located: &Located, scope: &Scope) -> Option<Digest> {
    let covers_animation = scope.animations.matches(&example_of(&located.key));
    let clips = [""].into_iter().chain(located.definition.clips.keys().map(String::as_str));
    let mut stated = Vec::new();
    for (clip, definition) in clips.zip(with_clips(&located.definition)) {
        let Stated { data, animation, .. } = Stated::of(definition);
        let animation = if covers_animation { animation } else { None };
        if data.is_some() || animation.is_some() {
            stated.push((clip, data.as_deref().map(hash_value), animation));
        }
    }
    (!stated.is_empty()).then(|| Digester::default().of(&stated))
}

/// Whether a part's definitions state anything that counts, or can't be read. It need not be loaded.
pub(super) fn part_has_say(stack: &Stack, id: &str, files: &Files, part: &PartInfo, scope: &Scope) -> bool {
    let folder = join(&part.folder, stack.settings().definition_folder.trim_matches('/'));
    let mut definition_files = files.below(&folder).iter().filter(|file| file.key.ends_with(".ron"));
    let layer = stack.0.layer_called(id).map(|layer| &stack.0.layers[layer]);
    let text_of = |file: &File| match layer.and_then(|layer| stack.0.seen.file(FileKey::of(layer, file))) {
        Some(SeenFile::Definitions(content)) => content.ok(),
        _ => files.read(file, stack.0.game.limits.text_bytes).ok().map(Into::into),
    };
    let stop_at_one = |parsed: Result<Located, Problem>| match parsed {
        Ok(located) if hash_statement(&located, scope).is_some() => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    definition_files
        .any(|file| text_of(file).is_none_or(|text| file::parse(&text, LayerId::BASE, "", stop_at_one).is_break()))
}

/// Compares the whole stack with others that have less.
struct Trial<'a> {
    stack: &'a Stack,
    scope: &'a Scope,
    whole: &'a ReadSprites,
    /// The mods that count.
    kept: HashSet<String>,
}

impl Trial<'_> {
    async fn read(&self, stack: Stack) -> ReadSprites {
        ReadSprites::of(&Catalog::without_lints(stack).await, self.scope, self.whole).await
    }

    async fn read_with(&self, ids: &HashSet<String>) -> ReadSprites {
        self.read(with_only(self.stack, ids)).await
    }

    fn differing<'a>(&'a self, other: &'a ReadSprites, without_art: &ReadSprites) -> Vec<&'a str> {
        let names = self.whole.sprites.keys().chain(other.sprites.keys()).map(|name| &**name);
        let differs =
            |name: &&str| counted_facts(self.whole, name, without_art) != counted_facts(other, name, without_art);
        names.filter(differs).collect()
    }

    async fn art_that_counts(&self, without_art: &ReadSprites) -> Vec<String> {
        let behind = self.whole.layers_behind(self.differing(without_art, without_art));
        let mut suspects: Vec<_> = behind.into_iter().filter(|id| *id != BASE && !self.kept.contains(*id)).collect();
        suspects.sort_unstable();
        for suspect in suspects.clone().into_iter().take(MOST_TRIALS) {
            let others: Vec<_> = suspects.iter().copied().filter(|id| *id != suspect).collect();
            if others.is_empty() {
                break;
            }
            let ids = self.kept.iter().cloned().chain(others.iter().map(|id| (*id).to_owned())).collect();
            if self.differing(&self.read_with(&ids).await, without_art).is_empty() {
                suspects = others;
            }
        }
        suspects.into_iter().map(str::to_owned).collect()
    }

    /// Of the mods that count, the last that states anything of the sprite, or else the last with a hand in it.
    fn last_to_change<'s>(&self, sprite: &'s ReadSprite) -> &'s str {
        let steps = sprite.steps.iter().filter(|step| step.mod_id != BASE && self.kept.contains(&step.mod_id));
        let covers_animation = sprite.facts.animation.is_some();
        let states = |stated: &Stated| stated.data.is_some() || covers_animation && stated.animation.is_some();
        steps.max_by_key(|step| states(&step.stated)).map_or(BASE, |step| &step.mod_id)
    }

    /// The mods that count, and of which the player's `only` keeps out something that would.
    async fn restricted(&self) -> Vec<String> {
        let mut ids: Vec<_> = self.stack.0.only.keys().filter(|id| self.kept.contains(*id)).cloned().collect();
        if !ids.is_empty() {
            let unrestricted = self.read(self.stack.unrestricted(&ids)).await;
            let behind = unrestricted.layers_behind(self.differing(&unrestricted, &unrestricted));
            ids.retain(|id| behind.contains(&**id));
        }
        ids
    }
}

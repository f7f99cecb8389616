//! One build's bakes, from spawning their entities to supplying their pixels.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use bevy::prelude::*;
use modatlas::{BuildError, Loaded, LoadedSprite, Pixmap, Problem};

use super::pass::{Pass, Sheet, Tray, tag_tree};
use super::{Bake, failure, inputs};
use crate::platform::Background;

/// What a build's bakes came to. The pixels are cut out off the main thread.
pub(crate) struct Baked {
    pub loaded: Loaded,
    sheets: Vec<Sheet>,
    failures: Vec<(String, Problem)>,
    /// The sprites that each bake drew.
    pub inputs: BTreeMap<String, Vec<String>>,
}

impl Baked {
    pub fn supply(mut self) -> Loaded {
        let pixels =
            self.sheets.into_iter().flat_map(Sheet::cut).map(|(name, pixels): (String, Pixmap)| (name, Ok(pixels)));
        for (name, result) in pixels.chain(self.failures.into_iter().map(|(name, problem)| (name, Err(problem)))) {
            self.loaded.supply(&name, result);
        }
        self.loaded
    }
}

type Reading = Background<(Loaded, Result<Vec<Option<LoadedSprite>>, BuildError>)>;

#[derive(Default)]
pub(crate) struct Oven {
    /// While the inputs are being read, their names and the thread that has the frames.
    reading: Option<(Vec<String>, Reading)>,
    loaded: Option<Loaded>,
    waiting: Vec<Tray>,
    pass: Option<Pass>,
    sheets: Vec<Sheet>,
    failures: Vec<(String, Problem)>,
    inputs: BTreeMap<String, Vec<String>>,
}

impl Oven {
    /// Spawns every bake's entities, hidden, to learn which sprites they draw.
    pub fn start(world: &mut World, mut loaded: Loaded, bakes: &BTreeMap<String, Bake>) -> Self {
        let mut oven = Self::default();
        for (name, pixels) in loaded.promised() {
            let Some(bake) = bakes.get(&name) else { continue };
            let tray = Tray::spawn(world, name.clone(), pixels.into(), bake);
            let spawned = catch_unwind(AssertUnwindSafe(|| {
                _ = world.entity_mut(tray.root).with_children(|parent| (bake.spawn)(parent))
            }));
            if spawned.is_err() {
                oven.failures.push((name, failure("its function panicked")));
                world.despawn(tray.root);
                continue;
            }
            let mut drawn = BTreeSet::new();
            for entity in tag_tree(world, tray.root) {
                if let Some(name) = inputs::name_of(world.entity(entity)) {
                    drawn.insert(name);
                    inputs::draw_from(world.entity_mut(entity), None);
                }
            }
            oven.inputs.insert(name, drawn.into_iter().collect());
            oven.waiting.push(tray);
        }
        let names: Vec<_> = oven.inputs.values().flatten().cloned().collect::<BTreeSet<_>>().into_iter().collect();
        let wanted = names.clone();
        let read = move || {
            let sprites = loaded.read(&wanted);
            (loaded, sprites)
        };
        oven.reading = Some((names, Background::start(read)));
        oven
    }

    /// `None` while there is more to do.
    pub fn advance(&mut self, world: &mut World) -> Option<Result<Result<Baked, BuildError>, String>> {
        if let Some((names, reading)) = self.reading.take_if(|(_, reading)| reading.is_finished()) {
            match reading.join() {
                Ok((loaded, Ok(sprites))) => {
                    self.loaded = Some(loaded);
                    self.hand_out_inputs(world, names, sprites);
                }
                Ok((_, Err(error))) => return Some(Ok(Err(error))),
                Err(panic) => return Some(Err(panic)),
            }
        }
        self.loaded.as_ref()?;
        if let Some(pass) = &mut self.pass {
            self.sheets.extend(pass.advance(world, &mut self.waiting, &mut self.failures)?);
            self.pass.take()?.clear(world);
        }
        if !self.waiting.is_empty() {
            self.pass = Some(Pass::start(world, &mut self.waiting));
            return None;
        }
        let Self { loaded, sheets, failures, inputs, .. } = std::mem::take(self);
        Some(Ok(Ok(Baked { loaded: loaded?, sheets, failures, inputs })))
    }

    fn hand_out_inputs(&mut self, world: &mut World, names: Vec<String>, sprites: Vec<Option<LoadedSprite>>) {
        let published: BTreeMap<_, _> = names
            .into_iter()
            .zip(sprites)
            .map(|(name, sprite)| (inputs::publish(world, &name, sprite), name))
            .map(|(sprite, name)| (name, sprite))
            .collect();
        self.waiting.retain(|tray| {
            if let Some(missing) = self.inputs[&tray.name].iter().find(|name| published[*name].is_none()) {
                self.failures.push((
                    tray.name.clone(),
                    failure(&format!("it draws `{missing}`, which is unknown, broken or itself a bake")),
                ));
                _ = world.try_despawn(tray.root);
                return false;
            }
            for entity in tag_tree(world, tray.root) {
                if let Some(sprite) = inputs::name_of(world.entity(entity)).and_then(|name| published.get(&name)) {
                    inputs::draw_from(world.entity_mut(entity), sprite.clone());
                }
            }
            true
        });
    }

    /// Takes all of its entities out of the world.
    pub fn clear(&mut self, world: &mut World) {
        self.waiting.drain(..).for_each(|tray| _ = world.try_despawn(tray.root));
        if let Some(pass) = self.pass.take() {
            pass.clear(world);
        }
    }
}

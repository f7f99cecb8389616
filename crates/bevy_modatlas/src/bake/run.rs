//! One build's bakes, from spawning their entities to supplying their pixels.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::task::{Poll, ready};

use bevy::prelude::*;
use modatlas::internal::{Rebuild, pause};
use modatlas::{BuildError, Pixmap, Problem};

use super::inputs::{self, Input, Sprites};
use super::look::{Look, Looks};
use super::pass::Pass;
use super::pixels::ReadPixels;
use super::record::{BakeRecord, BakeRecords, Unchanged};
use super::slot::{BakeSlot, tag_tree};
use super::{Bake, failure};
use crate::platform::background::Background;
use crate::status::Halt;

/// What a build's bakes came to. The pixels are cut out off the main thread.
pub(crate) struct Baked {
    loaded: Rebuild,
    read_back: Vec<ReadPixels>,
    failures: Vec<(String, Problem)>,
    drawn: BTreeMap<String, Drawn>,
    kept: BakeRecords,
}

/// What one bake has drawn.
#[derive(Default)]
struct Drawn {
    sources: Vec<String>,
    look: Option<Look>,
}

impl Baked {
    pub async fn supply(mut self) -> (Rebuild, BakeRecords) {
        let failures: BTreeMap<_, _> = self.failures.iter().cloned().collect();
        for (name, Drawn { sources, look }) in self.drawn {
            if let Some(fingerprint) = self.loaded.fingerprint(&sources) {
                let failure = failures.get(&name).cloned();
                self.kept.insert(name, Arc::new(BakeRecord { sources, fingerprint, look, failure }));
            }
        }
        let pixels = self
            .read_back
            .into_iter()
            .flat_map(ReadPixels::cut)
            .map(|(name, pixels): (String, Pixmap)| (name, Ok(pixels)));
        for (name, result) in pixels.chain(self.failures.into_iter().map(|(name, problem)| (name, Err(problem)))) {
            self.loaded.supply(&name, result);
            pause().await;
        }
        (self.loaded, self.kept)
    }
}

/// The name that each input draws, and those names' sprites.
type Inputs = (BTreeMap<Input, String>, Sprites);

#[derive(Default)]
pub(crate) struct BakeRun {
    /// The thread that has the build while the inputs are being read.
    reading: Option<Background<Result<(Rebuild, Inputs), BuildError>>>,
    loaded: Option<Rebuild>,
    waiting: Vec<BakeSlot>,
    pass: Option<Pass>,
    read_back: Vec<ReadPixels>,
    failures: Vec<(String, Problem)>,
    /// What each bake asks for.
    asked: BTreeMap<String, BTreeSet<Input>>,
    drawn: BTreeMap<String, Drawn>,
    kept: BakeRecords,
}

impl BakeRun {
    /// Spawns every bake's entities, hidden, to learn which sprites they draw.
    pub fn start(world: &mut World, mut loaded: Rebuild, bakes: &BTreeMap<String, Bake>, unchanged: Unchanged) -> Self {
        let Unchanged { kept, mut doubtful } = unchanged;
        let (mut run, mut slots) = (Self { kept, ..default() }, Vec::new());
        for (name, pixels) in loaded.promised() {
            let Some(bake) = bakes.get(&name) else { continue };
            let slot = BakeSlot::spawn(world, name.clone(), pixels.into(), bake);
            let spawned = catch_unwind(AssertUnwindSafe(|| {
                _ = world.entity_mut(slot.root).with_children(|parent| (bake.spawn)(parent))
            }));
            if spawned.is_err() {
                run.failures.push((name, failure("its function panicked")));
                world.despawn(slot.root);
                continue;
            }
            slots.push(slot);
        }
        world.flush();
        let looks = Looks::new(world);
        for slot in slots {
            let (name, look) = (slot.name.clone(), looks.of(&bakes[&slot.name], slot.root, world));
            if let Some(record) = doubtful.remove(&name).filter(|record| look.is_some() && record.look == look) {
                loaded.keep(&name);
                run.kept.insert(name, record);
                world.despawn(slot.root);
                continue;
            }
            run.drawn.insert(name.clone(), Drawn { sources: Vec::new(), look });
            let mut drawn = BTreeSet::new();
            for entity in tag_tree(world, slot.root) {
                if let Some(input) = Input::of(world, entity) {
                    drawn.insert(input);
                    inputs::draw_from(world.entity_mut(entity), None);
                }
            }
            run.asked.insert(name, drawn);
            run.waiting.push(slot);
        }
        let asked = run.asked.values().flatten().cloned().collect();
        run.reading = Some(Background::start(async move || {
            let inputs = inputs::read(&mut loaded, asked).await?;
            Ok((loaded, inputs))
        }));
        run
    }

    pub fn advance(&mut self, world: &mut World) -> Poll<Result<Baked, Halt>> {
        if let Some(reading) = self.reading.take_if(|reading| reading.is_finished()) {
            let (loaded, sprites) = reading.join().map_err(Halt::from)??;
            self.loaded = Some(loaded);
            self.hand_out_inputs(world, sprites);
        }
        if let Some(pass) = &mut self.pass {
            self.read_back.extend(ready!(pass.advance(world, &mut self.waiting, &mut self.failures)));
            self.pass.take().into_iter().for_each(|pass| pass.clear(world));
        }
        if self.loaded.is_some() && !self.waiting.is_empty() {
            self.pass = Some(Pass::start(world, &mut self.waiting));
            return Poll::Pending;
        }
        let Some(loaded) = self.loaded.take() else { return Poll::Pending };
        let Self { read_back, failures, drawn, kept, .. } = std::mem::take(self);
        Poll::Ready(Ok(Baked { loaded, read_back, failures, drawn, kept }))
    }

    fn hand_out_inputs(&mut self, world: &mut World, (names, sprites): Inputs) {
        let published: BTreeMap<_, _> =
            sprites.into_iter().map(|(name, sprite)| (name.clone(), inputs::publish(world, &name, sprite))).collect();
        self.waiting.retain(|slot| {
            let asked = &self.asked[&slot.name];
            let sources = asked.iter().flat_map(|input| input.names(&names[input]));
            self.drawn.entry(slot.name.clone()).or_default().sources.extend(sources);
            let mut needed = asked.iter().filter(|input| !input.is_optional).map(|input| &names[input]);
            if let Some(missing) = needed.find(|name| published[*name].is_none()) {
                self.failures.push((
                    slot.name.clone(),
                    failure(&format!("it draws `{missing}`, which is unknown, broken or itself a bake")),
                ));
                _ = world.try_despawn(slot.root);
                return false;
            }
            for entity in tag_tree(world, slot.root) {
                if let Some(name) = Input::of(world, entity).and_then(|input| names.get(&input)) {
                    inputs::draw_from(world.entity_mut(entity), published[name].clone());
                }
            }
            true
        });
    }

    /// Takes all of its entities out of the world.
    pub fn clear(&mut self, world: &mut World) {
        self.waiting.drain(..).for_each(|slot| _ = world.try_despawn(slot.root));
        if let Some(pass) = self.pass.take() {
            pass.clear(world);
        }
    }
}

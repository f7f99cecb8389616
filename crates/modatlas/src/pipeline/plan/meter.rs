//! What each mod has cost so far, and who pays for what.
//!
//! A mod pays for its own images and definitions, and for all that the base does with its art. Where one mod's
//! definitions work on another's art, the one that is further out of the ordinary pays. For example, 32 tints of one
//! 8192² image are the image's fault, and 2,000 edits of it are the edits'.

use foldhash::{HashMap, HashSet};
use index_vec::IndexVec;

use crate::common::layer_id::LayerId;
use crate::pipeline::inputs::Inputs;

/// What a plan's own bookkeeping takes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cost {
    /// Its unit is about a nanosecond.
    pub work: u64,
    /// Bytes that stay in use while the build lasts.
    pub memory: u64,
}

/// Planning counts for more than it takes, so that what is past the limit is refused within a second.
const PLANNING: u64 = 6;

impl Cost {
    /// Trying a glob or a template on a name, or passing over a layer or a definition.
    pub const TRIAL: Self = Self::planning(25, 0);
    /// Compiling a glob.
    pub const GLOB: Self = Self::planning(100_000, 0);
    /// Finding a name, and noting it as a source.
    pub const MENTION: Self = Self::planning(150, 24);
    /// Copying one frame of a sprite.
    pub const FRAME: Self = Self::planning(6, 40);
    /// A new recipe, with its place in the schedule and the store.
    pub const RECIPE: Self = Self::planning(400, 400);
    /// A name's place in the table and the plan, beyond its text.
    pub const NAME: Self = Self::planning(500, 600);
    /// Finding a clip, and planning it beside its sprite.
    pub const CLIP: Self = Self::planning(8000, 1500);
    /// Applying a definition, beyond what it holds.
    pub const DEFINITION: Self = Self::planning(1000, 0);
    /// One frame of a finished sprite, with its handles in the game.
    pub const PACKED_FRAME: Self = Self::planning(100, 300);

    const fn planning(nanoseconds: u64, memory: u64) -> Self {
        Self { work: PLANNING * nanoseconds, memory }
    }

    pub const fn reading(bytes: u64) -> Self {
        Self { work: bytes.saturating_mul(PLANNING), memory: 0 }
    }

    pub const fn copying(bytes: u64) -> Self {
        Self { memory: bytes, ..Self::reading(bytes) }
    }

    pub fn times(self, count: usize) -> Self {
        Self { work: self.work.saturating_mul(count as u64), memory: self.memory.saturating_mul(count as u64) }
    }
}

impl std::ops::Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { work: self.work.saturating_add(other.work), memory: self.memory.saturating_add(other.memory) }
    }
}

index_vec::define_index_type! {
    /// A place among the definitions of one plan.
    pub(crate) struct DefinitionId = u32;
}

/// Whom work is done for.
#[derive(Clone, Copy)]
pub(crate) struct Author {
    pub layer: LayerId,
    /// With the number of its edits and overlays.
    pub definition: Option<(DefinitionId, u64)>,
}

impl From<LayerId> for Author {
    fn from(layer: LayerId) -> Self {
        Self { layer, definition: None }
    }
}

/// The mod that answers for the size of some art, or the base if there is none.
#[derive(Clone, Copy)]
pub(crate) struct Supplier {
    pub layer: LayerId,
    /// How many times larger the art is than an ordinary sprite can be, or than it was before this mod.
    pub excess: f32,
}

impl From<LayerId> for Supplier {
    /// Of a name, or of art of no great size.
    fn from(layer: LayerId) -> Self {
        Self { layer, excess: 0.0 }
    }
}

impl Supplier {
    /// Of two that a sprite is made from, the one that answers for it.
    pub fn or_greater(self, other: Self) -> Self {
        if (other.layer.is_mod(), other.excess) > (self.layer.is_mod(), self.excess) { other } else { self }
    }
}

/// A mod that is past a limit has been charged. The plan is of no use any more.
pub(crate) struct Spent;

/// One mod's, with its parts.
#[derive(Clone, Default)]
pub(crate) struct Meter {
    pub cost: Cost,
    /// For each mod whose art it works on, its edits and overlays that do. Either may have paid for the other.
    pub steps_on: HashMap<LayerId, u64>,
    counted: HashSet<(DefinitionId, LayerId)>,
    /// Its images and definitions.
    names: u32,
}

pub(crate) struct Meters {
    /// Those of parts stay empty.
    pub by_mod: IndexVec<LayerId, Meter>,
    mod_of: IndexVec<LayerId, LayerId>,
    work_limit: u64,
    /// For the bookkeeping of all mods together.
    memory_left: u64,
    is_spent: bool,
}

impl Meters {
    pub fn new(inputs: &Inputs) -> Self {
        let catalog = inputs.catalog();
        let mod_of: IndexVec<_, _> = catalog.layers().indices().map(|layer| catalog.owner(layer)).collect();
        let mut by_mod: IndexVec<LayerId, _> = mod_of.iter().map(|_| Meter::default()).collect();
        let images = catalog.images.values().flatten().map(|image| image.file.layer());
        for layer in images.chain(catalog.definitions.iter().map(|located| located.layer)) {
            by_mod[mod_of[layer]].names += 1;
        }
        Self { by_mod, mod_of, work_limit: inputs.limits().work, memory_left: inputs.memory / 2 + 1, is_spent: false }
    }

    /// Who pays for what an author does with a supplier's art or names.
    pub fn payer(&mut self, author: Author, supplier: impl Into<Supplier>) -> LayerId {
        const ORDINARY_NAMES: f32 = 10_000.0;
        let supplier = supplier.into();
        let (own, other) = (self.mod_of[author.layer], self.mod_of[supplier.layer]);
        if !own.is_mod() {
            return supplier.layer;
        }
        let Some((definition, steps)) = author.definition else { return author.layer };
        if !other.is_mod() || other == own {
            return author.layer;
        }
        let excess = supplier.excess.max(self.by_mod[other].names as f32 / ORDINARY_NAMES);
        let meter = &mut self.by_mod[own];
        let all_steps = meter.steps_on.entry(other).or_default();
        if meter.counted.insert((definition, other)) {
            *all_steps += steps;
        }
        if excess > *all_steps as f32 { supplier.layer } else { author.layer }
    }

    /// Fails once the payer is past the limit of work, or the mods together past that of memory. The base is never
    /// refused.
    pub fn charge(&mut self, payer: LayerId, cost: Cost) -> Result<(), Spent> {
        let total = &mut self.by_mod[self.mod_of[payer]].cost;
        *total = *total + cost;
        if !payer.is_mod() {
            return Ok(());
        }
        self.memory_left = self.memory_left.saturating_sub(cost.memory);
        let is_past = total.work > self.work_limit || self.memory_left == 0;
        self.is_spent |= is_past;
        if is_past { Err(Spent) } else { Ok(()) }
    }

    /// Charges whoever pays for what an author does with the names that `origin` has brought.
    pub fn charge_names(&mut self, author: Author, origin: LayerId, cost: Cost) -> Result<(), Spent> {
        let payer = self.payer(author, origin);
        self.charge(payer, cost)
    }

    /// Whether any charge has failed.
    pub fn is_spent(&self) -> bool {
        self.is_spent
    }
}

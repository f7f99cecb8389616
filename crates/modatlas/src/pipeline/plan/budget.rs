//! Who pays for what, and what each layer has cost so far.
//!
//! A layer pays for its own images and definitions, and a mod for all that the base does with its art.
//! Where one mod's definitions work on another's art, the one that is further out of the ordinary
//! pays. For example, 32 tints of one 8192² image are the image's fault, and 2,000 edits of it are
//! the edits'.

use foldhash::{HashMap, HashSet};
use index_vec::{IndexVec, index_vec};

use super::cost::Cost;
use crate::common::layer_id::LayerId;
use crate::format::definition::Definition;
use crate::format::definition::file::Located;
use crate::pipeline::inputs::Inputs;

/// The definition that work is done for.
#[derive(Clone, Copy)]
pub(crate) struct Author {
    pub layer: LayerId,
    pub definition: DefinitionId,
    steps: u64,
}

/// Tells the definitions of one plan apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct DefinitionId(usize);

impl Author {
    /// The game's request for a name itself.
    pub const GAME: Self = Self { layer: LayerId::BASE, definition: DefinitionId(0), steps: 1 };

    /// The same definition as it applies to a clip, which has successes and failures of its own. `clip` is
    /// that clip as it was declared, if it was.
    pub fn for_clip(self, clip: Option<&Definition>) -> Self {
        let definition = clip.map_or(self.definition.0 + 1, |clip| std::ptr::from_ref(clip).addr());
        Self { definition: DefinitionId(definition), ..self }
    }

    pub fn of(located: &Located) -> Self {
        Self {
            layer: located.layer,
            definition: DefinitionId(std::ptr::from_ref(located).addr()),
            steps: located.weight.steps,
        }
    }
}

/// The mod whose art work is done on, or the base if there is none.
#[derive(Clone, Copy)]
pub(crate) struct Supplier {
    pub layer: LayerId,
    /// How many times larger the art is than an ordinary sprite can be, or than it was before this mod.
    pub excess: f32,
}

impl Supplier {
    /// Of a name, or of art of no great size.
    pub const fn ordinary(layer: LayerId) -> Self {
        Self { layer, excess: 0.0 }
    }

    /// Of two that a sprite is made from, the one that answers for it.
    pub fn or_greater(self, other: Self) -> Self {
        if (other.layer.is_mod(), other.excess) > (self.layer.is_mod(), self.excess) { other } else { self }
    }
}

/// A layer that is past a limit has been charged. The plan is of no use any more.
pub(crate) struct Spent;

/// What one mod's definitions have done with another's art.
#[derive(Default)]
struct Dealings {
    definitions: HashSet<DefinitionId>,
    steps: u64,
}

pub(crate) struct Budget {
    work_limit: u64,
    /// For the bookkeeping of all mods together.
    memory_limit: u64,
    costs: IndexVec<LayerId, Cost>,
    /// A part is paid for by its mod.
    owners: IndexVec<LayerId, LayerId>,
    mods_memory: u64,
    is_spent: bool,
    /// Each layer's images and definitions.
    names: IndexVec<LayerId, u32>,
    /// By the definitions' layer and the art's.
    dealings: HashMap<(LayerId, LayerId), Dealings>,
}

impl Budget {
    pub fn new(inputs: &Inputs) -> Self {
        let catalog = inputs.catalog();
        let mut names = index_vec![0; catalog.layers().len()];
        let images = catalog.images.values().flatten().map(|image| image.file.layer());
        images.chain(catalog.definitions.iter().map(|located| located.layer)).for_each(|layer| names[layer] += 1);
        Self {
            work_limit: inputs.limits().work,
            memory_limit: inputs.memory / 2,
            costs: index_vec![Cost { work: 0, memory: 0 }; names.len()],
            owners: catalog.layers().indices().map(|layer| catalog.owner(layer)).collect(),
            mods_memory: 0,
            is_spent: false,
            names,
            dealings: HashMap::default(),
        }
    }

    /// Who pays for what a definition does with a supplier's art or names.
    pub fn payer(&mut self, author: Author, supplier: Supplier) -> LayerId {
        const ORDINARY_NAMES: f32 = 10_000.0;
        if !author.layer.is_mod() {
            return supplier.layer;
        }
        if !supplier.layer.is_mod() || supplier.layer == author.layer {
            return author.layer;
        }
        let dealings = self.dealings.entry((author.layer, supplier.layer)).or_default();
        if dealings.definitions.insert(author.definition) {
            dealings.steps += author.steps;
        }
        let excess = supplier.excess.max(self.names[supplier.layer] as f32 / ORDINARY_NAMES);
        if excess > dealings.steps as f32 { supplier.layer } else { author.layer }
    }

    /// Fails once the payer is past the limit of work, or the mods together past that of memory. The
    /// base is never refused.
    pub fn charge(&mut self, payer: LayerId, cost: Cost) -> Result<(), Spent> {
        let payer = self.owners[payer];
        self.costs[payer] = self.costs[payer] + cost;
        if !payer.is_mod() {
            return Ok(());
        }
        self.mods_memory = self.mods_memory.saturating_add(cost.memory);
        let is_past = self.costs[payer].work > self.work_limit || self.mods_memory > self.memory_limit;
        self.is_spent |= is_past;
        if is_past { Err(Spent) } else { Ok(()) }
    }

    /// Whether any charge has failed.
    pub fn is_spent(&self) -> bool {
        self.is_spent
    }

    pub fn costs(&self) -> &IndexVec<LayerId, Cost> {
        &self.costs
    }

    /// Pairs of mods of which one may have paid for the other, and may cost less without it.
    pub fn partners(&self) -> impl Iterator<Item = (LayerId, LayerId)> {
        self.dealings.keys().copied()
    }
}

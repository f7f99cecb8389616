//! The steps of a build: reserve, load, resolve.

mod budget;
pub(crate) mod built_in;
mod compose;
mod load;
pub(crate) mod options;
pub(crate) mod pack;
pub(crate) mod plan;
pub(crate) mod progress;
pub(crate) mod reserve;
mod resolve;
mod reuse;
mod store;
pub(crate) mod supply;
pub(crate) mod survey;

use foldhash::{HashMap, HashSet};

use self::load::cell::{CellStore, Form, Stored};
use self::load::worker::{Failure, Job};
use self::options::{BuildOptions, Groups};
use self::plan::explain::Explanation;
use self::plan::recipes::{NodeId, Op};
use self::plan::sprite::Planned;
use self::plan::{Inputs, Outcome, Plan};
use self::reserve::Reservations;
use self::survey::Survey;
use crate::atlas::Atlas;
use crate::catalog::Catalog;
use crate::catalog::index::FileId;
use crate::common::digest::Digest;
use crate::common::name::Name;
use crate::common::problem::Problem;
use crate::common::size::{Size, area};
use crate::format::settings::Output;
use crate::platform::workers::{in_pool, thread_count};
use crate::stack::base::MissingBase;
use crate::stack::game::Game;

/// Why a step of a build gave no result. Bad mods are never the reason: they are [`Problem`]s.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// There is no base game.
    #[error(transparent)]
    MissingBase(#[from] MissingBase),
    /// [`Progress::cancel`](crate::Progress::cancel) was called.
    #[error("the build was cancelled")]
    Cancelled,
    /// The build was past its limit of pixels. Reserve and load again from this catalog, which
    /// leaves the largest mod out.
    #[error("the build must start again without its largest mod")]
    StartAgain(Catalog),
}

/// All the steps in one call: opens the catalog, has `reserve` say what is needed, loads and
/// resolves. `reserve` runs again if a mod has to be left out. It leaves [`Atlas::cache_write`] to
/// the caller.
pub fn build(
    game: &Game,
    options: &BuildOptions,
    mut reserve: impl FnMut(&Catalog, &mut Reservations),
) -> Result<Atlas, BuildError> {
    let mut catalog = Catalog::open(game)?;
    loop {
        let mut reservations = Reservations::new();
        reserve(&catalog, &mut reservations);
        match catalog.load(reservations, options).and_then(Loaded::resolve) {
            Err(BuildError::StartAgain(smaller)) => catalog = smaller,
            result => return result,
        }
    }
}

/// Frames that are decoded, edited and trimmed, but not yet packed.
pub struct Loaded {
    catalog: Catalog,
    reservations: Reservations,
    options: BuildOptions,
    groups: Groups,
    /// Names that were read, though they may not be reserved.
    extra: Vec<Name>,
    survey: Survey,
    plan: Plan,
    /// For each group that is an array, its layers' size, and the layer whose frame set that.
    layer_sizes: Vec<Option<(Size, usize)>>,
    store: CellStore,
    stored: HashMap<(Digest, Form), Stored>,
    /// Mutations that failed, and promises that were not kept.
    failed: HashMap<Name, Vec<Problem>>,
    /// In a patch, promises whose earlier pixels are still right.
    kept: HashSet<Name>,
    animated: Vec<FileId>,
    /// The first half of the cache's key, while the result can be cached.
    cache_inputs: Option<Digest>,
}

impl Catalog {
    /// Decodes, edits and trims what is reserved, on all cores. Each file is decoded once.
    ///
    /// Where the cache may hold the atlas, only the game's mutations run for now.
    pub fn load(&self, reservations: Reservations, options: &BuildOptions) -> Result<Loaded, BuildError> {
        let threads = self.0.game().threads;
        in_pool(threads, || {
            let groups = Groups::new(self.stack().settings(), options);
            let mut survey = Survey::new(
                options.cache.is_some(),
                options.patch.as_ref().map(|patch| (&patch.basis, &patch.changed[..])),
            );
            let inputs = Inputs {
                index: &self.0,
                reservations: &reservations,
                extra: &[],
                options,
                groups: &groups,
                explain: false,
            };
            let plan = Plan::new(inputs, &mut survey).ok_or(BuildError::Cancelled)?;
            let mut loaded = Loaded {
                catalog: self.clone(),
                reservations,
                options: options.clone(),
                groups,
                extra: Vec::new(),
                survey,
                plan,
                layer_sizes: Vec::new(),
                store: CellStore::new(thread_count(threads)),
                stored: HashMap::default(),
                failed: HashMap::default(),
                kept: HashSet::default(),
                animated: Vec::new(),
                cache_inputs: None,
            };
            loaded.adopt_plan()?;
            let cache = options.cache.as_ref().filter(|_| options.patch.is_none());
            loaded.cache_inputs = cache.map(|_| loaded.inputs_digest());
            if cache.zip(loaded.cache_inputs).is_some_and(|(cache, inputs)| cache.may_hold(inputs)) {
                loaded.load_frames(Loaded::mutated_entries, true)?;
            } else {
                loaded.load_frames(Loaded::entries_to_pack, false)?;
            }
            Ok(loaded)
        })
    }
}

impl Loaded {
    /// How each loaded sprite came to be, and each sprite that those are made from. A sprite comes
    /// after its sources.
    pub fn explain(&mut self) -> Result<Vec<Explanation>, BuildError> {
        in_pool(self.catalog.0.game().threads, || self.plan_again(true))?;
        Ok(std::mem::take(&mut self.plan.explanations))
    }

    fn sprite(&self, entry: usize) -> Option<&Planned> {
        match &self.plan.entries[entry].outcome {
            Outcome::Sprite(sprite) => Some(sprite),
            _ => None,
        }
    }

    fn promise(&self, entry: usize) -> Option<NodeId> {
        self.sprite(entry).filter(|sprite| sprite.is_promised).map(|sprite| sprite.frames[0].node)
    }

    fn is_mutated(&self, entry: usize) -> bool {
        self.sprite(entry)
            .is_some_and(|sprite| matches!(self.plan.graph.nodes[sprite.frames[0].node as usize].op, Op::Mutate { .. }))
    }

    fn mutated_entries(&self) -> Vec<usize> {
        (0..self.plan.entries.len()).filter(|&entry| self.is_mutated(entry)).collect()
    }

    fn form(&self, entry: usize, sprite: &Planned) -> Form {
        let group = self.plan.entries[entry].group;
        let (rules, properties) = (&self.groups.0[group], &sprite.properties);
        let may_trim = self.options.trim && rules.output == Output::Atlas && properties.nine_slice.is_none();
        Form {
            group: group as u32,
            trim: may_trim && properties.trim.unwrap_or(rules.trim),
            forced_size: self.layer_sizes[group].map(|(size, _)| size),
        }
    }

    fn plan_again(&mut self, explain: bool) -> Result<(), BuildError> {
        let Self { catalog, reservations, extra, options, groups, survey, .. } = self;
        let inputs = Inputs { index: &catalog.0, reservations, extra, options, groups, explain };
        self.plan = Plan::new(inputs, survey).ok_or(BuildError::Cancelled)?;
        self.adopt_plan()
    }

    fn adopt_plan(&mut self) -> Result<(), BuildError> {
        self.layer_sizes = vec![None; self.groups.0.len()];
        for (number, entry) in self.plan.entries.iter().enumerate().filter(|(_, entry)| entry.is_packed) {
            let rules = &self.groups.0[entry.group];
            if let Some(sprite) = self.sprite(number).filter(|_| rules.output == Output::Array) {
                let sizes = sprite
                    .frames
                    .iter()
                    .map(|frame| self.plan.graph.size(frame.node).map(|side| side.min(rules.largest_frame)));
                let sizes = sizes.map(|size| (size, sprite.layer)).chain(self.layer_sizes[entry.group]);
                self.layer_sizes[entry.group] = sizes.max_by_key(|&(size, _)| (area(size), size));
            }
        }
        self.enforce_budget()
    }

    /// Loads the frames of the entries that `choose` picks. A file that fails to decode changes
    /// the plan, and what then takes its place is loaded too.
    ///
    /// `with_relatives` adds the sprites that share a file with those, so that none is decoded again later.
    fn load_frames(&mut self, choose: impl Fn(&Self) -> Vec<usize>, with_relatives: bool) -> Result<(), BuildError> {
        loop {
            let mut wanted = self.missing_frames(choose(self));
            if wanted.is_empty() {
                return Ok(());
            }
            if with_relatives {
                let components = self.plan.graph.components();
                let started: HashSet<_> = wanted.iter().map(|(node, _)| components[*node as usize]).collect();
                wanted.extend(
                    self.missing_frames(self.entries_to_pack())
                        .into_iter()
                        .filter(|(node, _)| started.contains(&components[*node as usize])),
                );
            }
            wanted.sort_unstable();
            wanted.dedup();
            let progress = &self.options.progress;
            let job = Job {
                index: &self.catalog.0,
                graph: &self.plan.graph,
                groups: &self.groups,
                store: &self.store,
                progress,
                wanted: &wanted,
            };
            let outputs = load::run(&job, self.survey.take_kept());
            if progress.is_cancelled() {
                return Err(BuildError::Cancelled);
            }

            let mut files_failed = false;
            self.stored.reserve(wanted.len());
            for output in outputs {
                self.stored.extend(output.stored);
                self.animated.extend(output.animated);
                self.cache_inputs.take_if(|_| output.is_unsettled);
                for failure in output.failures {
                    match failure {
                        Failure::File(file, problem) => {
                            self.survey.condemn(file, problem);
                            files_failed = true;
                        }
                        Failure::Mutation(name, problem) => self.failed.entry(name).or_default().push(*problem),
                    }
                }
            }
            if !files_failed {
                return Ok(());
            }
            self.plan_again(false)?;
        }
    }

    fn missing_frames(&self, entries: Vec<usize>) -> Vec<(NodeId, Form)> {
        let mut missing = Vec::new();
        for entry in entries.into_iter().filter(|&entry| !self.failed.contains_key(&self.plan.entries[entry].name)) {
            let Some(sprite) = self.sprite(entry).filter(|sprite| !sprite.is_promised) else { continue };
            let form = self.form(entry, sprite);
            let nodes = sprite.frames.iter().map(|frame| frame.node);
            missing.extend(
                nodes
                    .filter(|&node| !self.stored.contains_key(&(self.plan.graph.nodes[node as usize].digest, form)))
                    .map(|node| (node, form)),
            );
        }
        missing
    }
}

impl std::fmt::Debug for Loaded {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Loaded").field("frames", &self.stored.len()).finish_non_exhaustive()
    }
}

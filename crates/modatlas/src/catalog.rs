//! Who provides each name. Building a catalog touches no pixels.

mod allowance;
mod claims;
pub(crate) mod inner;
pub(crate) mod lint;
mod only;
pub(crate) mod renaming;
mod scan;
mod secondary;
mod sheets;

use std::collections::BTreeMap;
use std::sync::Arc;

use self::allowance::Allowance;
use self::inner::{CatalogInner, FileId, Image, ImageKind};
use self::lint::conflicts::conflicts;
use self::renaming::Renamer;
use self::scan::LayerScan;
use self::sheets::add_sheets;
use crate::common::name::{Name, key_of, normalize};
use crate::common::problem::Problem;
use crate::common::problem_list::ProblemList;
use crate::platform::pace::{self, block_on, pause_before_pass};
use crate::platform::workers::{self, in_pool};
use crate::stack::Stack;
use crate::stack::base::MissingBase;
use crate::stack::game::Game;

/// Every image and definition of a [`Stack`], by name. Clones are cheap.
#[derive(Clone)]
pub struct Catalog(pub(crate) Arc<CatalogInner>);

/// A layer's image for a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Provider<'a> {
    /// A mod's id, or `base`.
    pub mod_id: &'a str,
    /// The image, or the sheet that holds it.
    pub file: &'a str,
}

impl Catalog {
    /// Finds the base and the mods, orders them, and reads their definitions and sheets.
    #[doc(hidden)]
    pub fn open(game: &Game) -> Result<Self, MissingBase> {
        block_on(Self::open_async(game))
    }

    /// As [`open`](Self::open), with pauses.
    #[doc(hidden)]
    pub async fn open_async(game: &Game) -> Result<Self, MissingBase> {
        in_pool(game.threads, async || Ok(Self::of(Stack::open_in_this_pool(game).await?).await)).await
    }

    /// The same, but it gives up between its steps once `is_cancelled`.
    #[doc(hidden)]
    pub async fn open_unless(game: &Game, is_cancelled: impl Fn() -> bool + Sync) -> Result<Option<Self>, MissingBase> {
        in_pool(game.threads, async || {
            let stack = Stack::open_in_this_pool(game).await?;
            if is_cancelled() {
                return Ok(None);
            }
            let inner = gather_what_fits(stack).await;
            Ok(if is_cancelled() { None } else { Some(Self::with_lints(inner).await) })
        })
        .await
    }

    async fn of(stack: Stack) -> Self {
        Self::with_lints(gather_what_fits(stack).await).await
    }

    async fn with_lints(mut inner: CatalogInner) -> Self {
        inner.problems.merge(inner.stack.patch_in_this_pool().await.problems.clone());
        let warnings;
        (warnings, inner.misnamed) = lint::lint(&inner).await;
        inner.problems.extend(warnings);
        pause_before_pass(inner.images.len()).await;
        only::restrict(&mut inner);
        let mut listed = inner.problems.clone();
        listed.extend(conflicts(&inner).into_iter().chain(inner.misnamed.clone()));
        inner.listed_problems = listed.to_vec();
        Self(Arc::new(inner))
    }

    /// For a plan whose problems nobody reads.
    pub(crate) async fn without_lints(stack: Stack) -> Self {
        let mut inner = gather_what_fits(stack).await;
        only::restrict(&mut inner);
        Self(Arc::new(inner))
    }

    /// The layers' files, and the mods with their states.
    pub fn stack(&self) -> &Stack {
        &self.0.stack
    }

    /// The names that have an image, sorted.
    pub fn image_names(&self) -> impl Iterator<Item = &str> {
        self.0
            .images
            .iter()
            .filter(|(_, images)| images.iter().any(|image| !image.is_sheet_image()))
            .map(|(name, _)| &**name)
    }

    /// The layers that have an image for `name`. The last one wins, if it is readable.
    #[doc(hidden)]
    pub fn providers(&self, name: &str) -> impl DoubleEndedIterator<Item = Provider<'_>> + use<'_> {
        let images = self.0.images.get(&*self.0.renamer.current(&normalize(name))).into_iter().flatten();
        images.filter(|image| !image.is_sheet_image()).map(|image| {
            let (layer, file) = self.0.file(image.file);
            Provider { mod_id: &layer.id, file: file.path() }
        })
    }

    /// The name of the image at `path`, if that lies where images are sprites.
    #[doc(hidden)]
    pub fn name_at(&self, path: &str) -> Option<Arc<str>> {
        self.0.name_at(&key_of(path)?)
    }

    /// The path by which the game may load `name`, as the lowest layer that has it spells it.
    #[doc(hidden)]
    pub fn path_of(&self, name: &str) -> Option<&str> {
        let mut files = self.0.images.get(name)?.iter().map(|image| self.0.file(image.file));
        files.find(|(_, file)| self.0.image_paths().holds(&file.key)).map(|(layer, file)| layer.files.spelling(file))
    }

    /// Today's form of a normalized name that the game has renamed.
    #[doc(hidden)]
    pub fn new_name_of(&self, name: &str) -> Option<String> {
        self.0.renamer.renamed(name)
    }

    /// What is known to be wrong before any image is read.
    #[doc(hidden)]
    pub fn problems(&self) -> &[Problem] {
        &self.0.listed_problems
    }

    /// The same catalog, less the mods that the `refusals` name.
    pub(crate) async fn without(&self, refusals: Vec<Problem>) -> Self {
        Self::of(self.stack().without(refusals)).await
    }
}

impl std::fmt::Debug for Catalog {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Catalog")
            .field("stack", &self.0.stack)
            .field("images", &self.0.images.len())
            .finish_non_exhaustive()
    }
}

async fn gather_what_fits(mut stack: Stack) -> CatalogInner {
    loop {
        match gather(stack.clone()).await {
            Ok(inner) => return inner,
            Err(refusals) => stack = stack.without(refusals),
        }
    }
}

/// Fails with a refusal for each mod that is past a limit.
async fn gather(stack: Stack) -> Result<CatalogInner, Vec<Problem>> {
    let memory = stack.0.game.limits.memory();
    let allowance = Allowance::new(&stack.0.game.limits, memory);
    let scan = async |layer| LayerScan::new(&stack, layer, &allowance).await;
    let mut scans = workers::map_async(stack.0.layers.iter().map(|layer| layer.place).collect(), scan).await;
    let mut refusals: Vec<_> = scans.iter_mut().filter_map(|scan| scan.refusal.take()).collect();
    let sizes = scans.iter().zip(&stack.0.layers).map(|(scan, layer)| (scan.usage.memory, &*layer.id));
    refusals.extend(allowance.refuse_largest(sizes.collect()));
    if !refusals.is_empty() {
        return Err(refusals);
    }
    stack.0.seen.add_files(scans.iter_mut().flat_map(|scan| scan.seen.drain(..)));
    let of_base = scans.iter().zip(&stack.0.layers).filter(|(_, layer)| !layer.place.is_mod());
    let renamer = Renamer::new(stack.renames(), of_base.flat_map(|(scan, _)| scan.names()));
    scans.iter_mut().zip(&stack.0.layers).for_each(|(scan, layer)| scan.rename(&renamer, layer));
    let mut problems = ProblemList::default();
    problems.extend(stack.0.problems.iter().cloned());
    let mut inner = CatalogInner {
        renamer,
        old_names: Default::default(),
        brought: Default::default(),
        problems,
        misnamed: Vec::new(),
        listed_problems: Vec::new(),
        memory,
        stack,
        images: BTreeMap::new(),
        definitions: Vec::new(),
        text_hashes: Vec::new(),
        unknown_files: Vec::new(),
    };
    let (mut loose, mut sheets) = (Vec::new(), Vec::new());
    for (layer, scan) in inner.layers().indices().zip(scans) {
        if !scan.old_names.is_empty() {
            inner.old_names.entry(inner.owner(layer)).or_default().extend(scan.old_names);
        }
        loose.extend(scan.images);
        sheets.extend(scan.sheets);
        inner.definitions.extend(scan.definitions);
        inner.problems.merge(scan.problems);
        inner.unknown_files.extend(scan.unknown_files);
        inner.text_hashes.push(scan.text_hashes);
    }
    // Each layer's run is sorted already, and a map is built fastest from sorted pairs.
    pause_before_pass(loose.len()).await;
    loose.sort_by(|(a, _), (b, _)| a.cmp(b));
    let images = |namesakes: &[(Name, FileId)]| {
        namesakes.iter().map(|&(_, file)| Image { file, kind: ImageKind::Loose, is_secondary: false }).collect()
    };
    let by_name = pace::map(loose.chunk_by(|(a, _), (b, _)| a == b), |same| (same[0].0.clone(), images(same))).await;
    pause_before_pass(by_name.len()).await;
    inner.images = by_name.into_iter().collect();
    add_sheets(&mut inner, sheets);
    Ok(inner)
}

//! Reading the images' headers, so that every size is known before any pixel is decoded.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::progress::{Progress, Stage};
use super::store::{Class, Piece, Store};
use crate::catalog::inner::{CatalogInner, FileId};
use crate::common::digest::hash_content;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::Size;
use crate::pixels::decode::{self, Coding};
use crate::platform::workers;
use crate::stack::files::error::read_problem;

const SMALL_FILE: usize = 32 << 10;
const MOST_KEPT: usize = 64 << 20;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Header {
    pub size: Size,
    pub coding: Coding,
    /// The content's hash, where a cache or a patch depends on it.
    pub content: Option<[u8; 16]>,
}

pub(crate) type HeaderResult = Result<Header, Box<Problem>>;

/// What a survey found, in a form that outlasts its build: by [`identity`], sorted.
#[derive(Serialize, Deserialize)]
pub(crate) struct Headers(Vec<(u64, HeaderResult)>);

impl Headers {
    fn get(&self, identity: u64) -> Option<&HeaderResult> {
        self.0.binary_search_by_key(&identity, |(identity, _)| *identity).ok().map(|at| &self.0[at].1)
    }
}

/// Names a file in a way that lasts from one build to the next.
pub(crate) fn identity(catalog: &CatalogInner, id: FileId) -> u64 {
    let (layer, file) = catalog.file(id);
    xxh3_64_with_seed(file.path().as_bytes(), layer.identity)
}

/// The headers of the files that a build has looked at.
pub(crate) struct Survey {
    results: HashMap<FileId, HeaderResult>,
    hash_content: bool,
    earlier: Option<(Arc<Headers>, HashSet<PathBuf>)>,
    /// Small files, which cost no more to read whole than to open again for decoding.
    kept: HashMap<FileId, Piece>,
}

impl Survey {
    /// With `hash_content` it reads each file whole, for the cache's key.
    pub fn new(hash_content: bool) -> Self {
        Self { results: HashMap::default(), hash_content, earlier: None, kept: HashMap::default() }
    }

    /// For a patch: trusts an `earlier` build's headers, but for the paths that have `changed`.
    pub fn since(earlier: Arc<Headers>, changed: &[PathBuf]) -> Self {
        Self { earlier: Some((earlier, changed.iter().cloned().collect())), ..Self::new(true) }
    }

    pub fn is_for_a_patch(&self) -> bool {
        self.earlier.is_some()
    }

    /// In a patch: whether the file has changed and can't be read, as while it is being saved.
    pub fn has_just_broken(&self, catalog: &CatalogInner, id: FileId) -> bool {
        self.header(id).is_err() && self.has_changed(catalog, id)
    }

    /// Looks at those of `files` that it hasn't yet.
    pub fn cover(&mut self, catalog: &CatalogInner, mut files: Vec<FileId>, progress: &Progress) {
        files.sort_unstable();
        files.dedup();
        files.retain(|file| !self.results.contains_key(file));
        let stage = progress.enter(Stage::Survey, files.len());
        let (kept, kept_bytes) = (Store::new(1), AtomicUsize::new(0));
        let look = |buffer: &mut Vec<u8>, &id: &FileId| {
            if progress.is_cancelled() {
                return None;
            }
            stage.step();
            let remembered = self.earlier.as_ref().filter(|_| !self.has_changed(catalog, id));
            let remembered = remembered.and_then(|(headers, _)| headers.get(identity(catalog, id))).cloned();
            let mut is_kept = false;
            let mut keep = |whole: &[u8]| {
                is_kept = kept_bytes.fetch_add(whole.len(), Relaxed) < MOST_KEPT;
                is_kept.then(|| kept.put(id, Class::of_this_thread(), whole));
            };
            let header = remembered.unwrap_or_else(|| {
                self.read_header(catalog, id, buffer, &mut keep).map_err(|problem| catalog.blame(*problem, id).into())
            });
            Some((id, header, is_kept))
        };
        let looked_at = workers::map_with_scratch(&files, look);
        let kept_files = || looked_at.iter().flatten().filter(|(.., is_kept)| *is_kept).map(|(id, ..)| *id);
        self.kept.reserve(looked_at.len());
        self.kept.extend(kept_files().zip(kept.into_pieces(kept_files())));
        self.results.reserve(looked_at.len());
        self.results.extend(looked_at.into_iter().flatten().map(|(id, header, _)| (id, header)));
    }

    /// Offers `keep` the whole file, if it came with the header.
    fn read_header(
        &self,
        catalog: &CatalogInner,
        id: FileId,
        buffer: &mut Vec<u8>,
        keep: impl FnOnce(&[u8]),
    ) -> HeaderResult {
        let ((layer, file), limits) = (catalog.file(id), &catalog.game().limits);
        let largest_file = catalog.largest_file(id.layer());
        let most = largest_file.min(SMALL_FILE as u64) as usize;
        if !self.hash_content
            && let Ok(start) = layer.files.read_start(file, most, buffer)
            && let Some(size) = decode::png_size(start).filter(|size| !size.contains(&0))
        {
            limits.check_image(size)?;
            if start.len() < most && start.ends_with(decode::PNG_END) {
                keep(start);
            }
            return Ok(Header { size, coding: Coding::Png, content: None });
        }
        layer
            .files
            .read_into(file, largest_file, buffer)
            .map_err(|error| read_problem(&error, ProblemCode::ImageUnreadable))?;
        let (size, coding) = decode::survey(buffer, &file.key, limits)?;
        Ok(Header { size, coding, content: self.hash_content.then(|| hash_content(buffer)) })
    }

    /// The files that were read whole. Any that is needed again later is read again.
    pub fn take_kept(&mut self) -> HashMap<FileId, Piece> {
        std::mem::take(&mut self.kept)
    }

    /// In a patch, whether the file is among those that changed.
    fn has_changed(&self, catalog: &CatalogInner, id: FileId) -> bool {
        let Some((_, changed)) = self.earlier.as_ref().filter(|(_, changed)| !changed.is_empty()) else { return false };
        let (layer, file) = catalog.file(id);
        let is_below = |path: &Path| match changed.len() {
            // Comparing is quicker than hashing each ancestor.
            ..8 => changed.iter().any(|changed| {
                path.as_os_str().as_encoded_bytes().starts_with(changed.as_os_str().as_encoded_bytes())
                    && path.starts_with(changed)
            }),
            _ => path.ancestors().any(|path| changed.contains(path)),
        };
        layer.files.disk_path(file).is_some_and(|path| is_below(&path))
    }

    pub fn header(&self, id: FileId) -> &HeaderResult {
        &self.results[&id]
    }

    /// Records that a file with a good header doesn't decode.
    pub fn condemn(&mut self, id: FileId, problem: Box<Problem>) {
        self.results.insert(id, Err(problem));
    }

    pub fn headers(&self, catalog: &CatalogInner) -> Headers {
        let mut headers: Vec<_> =
            self.results.iter().map(|(&id, header)| (identity(catalog, id), header.clone())).collect();
        headers.sort_unstable_by_key(|(identity, _)| *identity);
        Headers(headers)
    }
}

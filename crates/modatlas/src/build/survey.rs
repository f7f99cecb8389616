//! Reading the images' headers, so that every size is known before any pixel is decoded.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::progress::{Progress, Stage};
use super::store::{Class, Piece, Store};
use crate::catalog::index::{FileId, Index};
use crate::common::digest::hash_content;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::Size;
use crate::pixels::decode::{self, guarded};
use crate::platform::workers;
use crate::stack::files::error::read_problem;

const SMALL_FILE: usize = 32 << 10;
const MOST_KEPT: usize = 64 << 20;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Header {
    pub size: Size,
    /// The content's hash, where a cache or a patch depends on it.
    pub content: Option<[u8; 16]>,
}

pub(crate) type Verdict = Result<Header, Box<Problem>>;

/// What a full build read and made, from which a patch finds what has changed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Basis(pub(crate) Arc<Record>);

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Record {
    /// By [`identity`], sorted.
    pub headers: Vec<(u64, Verdict)>,
    /// Each planned sprite's fingerprint by the hash of its name, sorted.
    pub fingerprints: Vec<(u64, u64)>,
    /// What loading found out about sprites, which a patch that skips them can't.
    pub remarks: Vec<Problem>,
}

impl Record {
    pub fn fingerprint(&self, name: &str) -> Option<u64> {
        find(&self.fingerprints, xxh3_64(name.as_bytes())).copied()
    }
}

fn find<T>(sorted: &[(u64, T)], key: u64) -> Option<&T> {
    sorted.binary_search_by_key(&key, |(key, _)| *key).ok().map(|at| &sorted[at].1)
}

impl std::fmt::Debug for Basis {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Basis").finish_non_exhaustive()
    }
}

/// Names a file in a way that lasts from one build to the next.
pub(crate) fn identity(index: &Index, id: FileId) -> u64 {
    let (layer, file) = index.file(id);
    xxh3_64_with_seed(file.path().as_bytes(), layer.identity)
}

/// The verdicts on the files that a build has looked at.
pub(crate) struct Survey {
    verdicts: HashMap<FileId, Verdict>,
    hash_content: bool,
    earlier: Option<(Basis, HashSet<PathBuf>)>,
    /// Small files, which cost no more to read whole than to open again for decoding.
    kept: HashMap<FileId, Piece>,
}

impl Survey {
    /// `earlier` is a build whose verdicts still hold, but for the paths that changed.
    pub fn new(hash_content: bool, earlier: Option<(&Basis, &[PathBuf])>) -> Self {
        let earlier = earlier.map(|(basis, changed)| (basis.clone(), changed.iter().cloned().collect()));
        Self {
            verdicts: HashMap::default(),
            hash_content: hash_content || earlier.is_some(),
            earlier,
            kept: HashMap::default(),
        }
    }

    /// Looks at those of `files` that it hasn't yet.
    pub fn cover(&mut self, index: &Index, mut files: Vec<FileId>, progress: &Progress) {
        files.sort_unstable();
        files.dedup();
        files.retain(|file| !self.verdicts.contains_key(file));
        let stage = progress.enter(Stage::Survey, files.len());
        let (kept, kept_bytes) = (Store::new(1), AtomicUsize::new(0));
        let look = |buffer: &mut Vec<u8>, &id: &FileId| {
            if progress.is_cancelled() {
                return None;
            }
            stage.step();
            let remembered = self.earlier.as_ref().filter(|_| !self.has_changed(index, id));
            let remembered = remembered.and_then(|(basis, _)| find(&basis.0.headers, identity(index, id))).cloned();
            let mut is_kept = false;
            let mut keep = |whole: &[u8]| {
                is_kept = kept_bytes.fetch_add(whole.len(), Relaxed) < MOST_KEPT;
                is_kept.then(|| kept.put(id, Class::of_this_thread(), whole));
            };
            let verdict = remembered.unwrap_or_else(|| {
                self.read_header(index, id, buffer, &mut keep).map_err(|problem| index.blame(*problem, id).into())
            });
            Some((id, verdict, is_kept))
        };
        let looked_at = workers::map_with_scratch(&files, look);
        let kept_files = || looked_at.iter().flatten().filter(|(.., is_kept)| *is_kept).map(|(id, ..)| *id);
        self.kept.reserve(looked_at.len());
        self.kept.extend(kept_files().zip(kept.into_pieces(kept_files())));
        self.verdicts.reserve(looked_at.len());
        self.verdicts.extend(looked_at.into_iter().flatten().map(|(id, verdict, _)| (id, verdict)));
    }

    /// Offers `keep` the whole file, if it came with the header.
    fn read_header(&self, index: &Index, id: FileId, buffer: &mut Vec<u8>, keep: impl FnOnce(&[u8])) -> Verdict {
        let ((layer, file), limits) = (index.file(id), &index.game().limits);
        let most = limits.file_bytes.min(SMALL_FILE as u64) as usize;
        if !self.hash_content
            && let Ok(start) = layer.files.read_start(file, most, buffer)
            && let Some(size) = decode::png_dimensions(start).filter(|size| !size.contains(&0))
        {
            limits.check_image(size)?;
            if start.len() < most && start.ends_with(decode::PNG_END) {
                keep(start);
            }
            return Ok(Header { size, content: None });
        }
        layer
            .files
            .read_into(file, limits.file_bytes, buffer)
            .map_err(|error| read_problem(&error, ProblemCode::ImageUnreadable))?;
        let size = guarded(|| decode::dimensions(buffer, &file.key))?;
        limits.check_image(size)?;
        Ok(Header { size, content: self.hash_content.then(|| hash_content(buffer)) })
    }

    /// The files that were read whole. Any that is needed again later is read again.
    pub fn take_kept(&mut self) -> HashMap<FileId, Piece> {
        std::mem::take(&mut self.kept)
    }

    /// In a patch, whether the file is among those that changed.
    pub fn has_changed(&self, index: &Index, id: FileId) -> bool {
        let Some((_, changed)) = self.earlier.as_ref().filter(|(_, changed)| !changed.is_empty()) else { return false };
        let (layer, file) = index.file(id);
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

    pub fn verdict(&self, id: FileId) -> &Verdict {
        &self.verdicts[&id]
    }

    /// Records that a file with a good header doesn't decode.
    pub fn condemn(&mut self, id: FileId, problem: Box<Problem>) {
        self.verdicts.insert(id, Err(problem));
    }

    pub fn headers(&self, index: &Index) -> Vec<(u64, Verdict)> {
        let mut headers: Vec<_> =
            self.verdicts.iter().map(|(&id, verdict)| (identity(index, id), verdict.clone())).collect();
        headers.sort_unstable_by_key(|(identity, _)| *identity);
        headers
    }
}

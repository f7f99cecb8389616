//! Reading the images' headers, so that every size is known before any pixel is decoded.

pub(crate) mod header;
mod reader;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use index_vec::IndexVec;

use self::header::{Header, HeaderResult, Headers, identity};
use self::reader::{HeaderReader, Scratch};
use super::inputs::Inputs;
use super::progress::Stage;
use crate::catalog::inner::{CatalogInner, FileId};
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::platform::memory::SharedBytes;
use crate::platform::pace::pause_before_pass;
use crate::platform::workers;
use crate::stack::seen::FileKey;

/// What a record's survey takes from the last build.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Recall {
    /// Enough for data, which a placeholder keeps.
    Headers,
    /// Also which images failed to decode.
    Failures,
}

/// The headers of the files that a build has looked at.
pub(crate) struct Survey {
    /// By layer and file, each with its [`identity`].
    results: IndexVec<LayerId, Vec<Option<(u64, HeaderResult)>>>,
    hash_content: bool,
    recall: Option<Recall>,
    earlier: Option<(Arc<Headers>, HashSet<PathBuf>)>,
    /// By identity: what is wrong with the files whose last good header stands in for them.
    half_saved: BTreeMap<u64, Problem>,
    /// Files that failed to decode under their earlier headers, and so may have changed unseen.
    doubted: HashSet<FileId>,
    /// Files that were read whole, and wait to be decoded.
    kept: HashMap<FileId, SharedBytes>,
}

impl Survey {
    /// With `hash_content` it finds each file's hash, for the cache's keys.
    pub fn new(hash_content: bool) -> Self {
        let (results, half_saved, doubted, kept) = <_>::default();
        Self { results, hash_content, recall: None, earlier: None, half_saved, doubted, kept }
    }

    /// For a record: the images are as the last build found them.
    pub fn as_last_seen(recall: Recall) -> Self {
        Self { recall: Some(recall), ..Self::new(false) }
    }

    /// Takes an `earlier` build's headers, but for the paths that have `changed`. One of those that can't be read is most
    /// likely being saved, so its earlier header stays, and with that its art.
    pub fn trust(&mut self, earlier: Arc<Headers>, changed: &[PathBuf]) {
        self.earlier = Some((earlier, changed.iter().cloned().collect()));
    }

    /// What is wrong with the files that are taken to be as they were.
    pub fn half_saved(&self) -> impl Iterator<Item = &Problem> {
        self.half_saved.values()
    }

    /// Looks at those of `files` that it hasn't yet.
    pub async fn cover(&mut self, inputs: &Inputs, mut files: Vec<FileId>) {
        let (catalog, progress) = (inputs.catalog(), inputs.progress());
        pause_before_pass(2 * files.len()).await;
        if self.results.is_empty() {
            self.results = catalog.layers().iter().map(|layer| vec![None; layer.files.all().len()]).collect();
        }
        files.retain(|file| self.results[file.layer()][file.number()].is_none());
        files.sort_unstable();
        files.dedup();
        let stage = progress.enter(Stage::Survey, files.len());
        let reader = HeaderReader::new(inputs, self.hash_content);
        let seen = &catalog.stack.0.seen;
        let key = |id: FileId| FileKey::of(catalog.file(id).0, catalog.file(id).1);
        let look = |scratch: &mut Scratch, &id: &FileId| {
            if progress.is_cancelled() {
                return None;
            }
            stage.step();
            let identity = identity(catalog, id);
            if self.recall == Some(Recall::Failures)
                && let Some(problem) = seen.why_unreadable(key(id))
            {
                return Some((identity, Err(problem.into())));
            }
            if self.recall.is_some()
                && let Some(header) = seen.header(key(id))
            {
                return Some((identity, header.map(|(size, coding)| Header { size, coding, content: None })));
            }
            let earlier =
                self.earlier.as_ref().filter(|_| !self.has_changed(catalog, id) && !self.doubted.contains(&id));
            let remembered = earlier.and_then(|(headers, _)| headers.get(catalog.file(id).0, identity)).cloned();
            let blamed = |problem: Box<Problem>| catalog.blame(*problem, id).into();
            Some((identity, remembered.unwrap_or_else(|| reader.header(id, identity, scratch).map_err(blamed))))
        };
        let looked_at = workers::map_with_scratch(&files, look).await;
        let found = files.iter().zip(&looked_at).filter_map(|(&id, result)| Some((key(id), result.clone()?.1)));
        let is_new = |(key, _): &(FileKey, _)| self.recall.is_none() || seen.header(*key).is_none();
        let found: Vec<_> = found.filter(is_new).collect();
        seen.set_headers(found.into_iter().map(|(key, header)| (key, header.map(|it| (it.size, it.coding)))));
        self.kept.extend(reader.into_kept());
        for (id, result) in files.into_iter().zip(looked_at) {
            let Some((identity, header)) = &result else { continue };
            let problem = header.as_ref().err().cloned();
            if let Some(problem) = self.earlier.as_ref().and_then(|(headers, _)| headers.half_saved.get(identity))
                && !self.has_changed(catalog, id)
            {
                self.half_saved.insert(*identity, problem.clone());
            }
            self.results[id.layer()][id.number()] = result;
            problem.into_iter().for_each(|problem| self.give_up(catalog, id, problem));
        }
    }

    /// The files that were read whole. Any that is needed again later is read again.
    pub fn take_kept(&mut self) -> HashMap<FileId, SharedBytes> {
        std::mem::take(&mut self.kept)
    }

    /// Whether the file is among those that have changed since the earlier build.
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
        &self.identity_and_header(id).1
    }

    /// `None` too if the plan has not asked for the file.
    pub fn sound_header(&self, id: FileId) -> Option<&Header> {
        self.results[id.layer()][id.number()].as_ref()?.1.as_ref().ok()
    }

    pub fn identity_and_header(&self, id: FileId) -> &(u64, HeaderResult) {
        self.results[id.layer()][id.number()].as_ref().expect("the plan asks for each file that it needs")
    }

    /// Records that a file doesn't decode. If its header was taken on trust, the next plan reads that first.
    pub fn condemn(&mut self, catalog: &CatalogInner, id: FileId, problem: Box<Problem>) {
        if self.earlier.is_some() && !self.has_changed(catalog, id) && self.doubted.insert(id) {
            self.results[id.layer()][id.number()] = None;
        } else {
            self.give_up(catalog, id, problem);
        }
    }

    /// A file that has just changed gets one try with its earlier header.
    fn give_up(&mut self, catalog: &CatalogInner, id: FileId, problem: Box<Problem>) {
        let has_changed = self.has_changed(catalog, id);
        let Some((identity, result)) = &mut self.results[id.layer()][id.number()] else { return };
        let earlier = self.earlier.as_ref().and_then(|(headers, _)| headers.get(catalog.file(id).0, *identity));
        let has_had_its_try = self.half_saved.remove(identity).is_some();
        match earlier {
            Some(Ok(header)) if has_changed && !has_had_its_try => {
                *result = Ok(*header);
                self.half_saved.insert(*identity, *problem);
            }
            _ => *result = Err(problem),
        }
    }

    /// In the catalog's order.
    pub fn all(&self) -> impl Iterator<Item = &(u64, HeaderResult)> {
        self.results.iter().flatten().flatten()
    }

    pub fn headers(&self, catalog: &CatalogInner) -> Headers {
        let mut headers: Vec<_> = self.all().cloned().collect();
        headers.sort_unstable_by_key(|(identity, _)| *identity);
        let copies = catalog.layers().iter().map(|layer| layer.identity).collect();
        Headers { files: headers, copies, half_saved: self.half_saved.clone() }
    }
}

//! What is known of a file without decoding it.

use std::collections::BTreeMap;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::catalog::inner::{CatalogInner, FileId};
use crate::common::digest::{Digest, Digester};
use crate::common::problem::Problem;
use crate::common::size::Size;
use crate::pixels::decode::{Coding, Remark};
use crate::stack::layer::Layer;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Header {
    pub size: Size,
    pub coding: Coding,
    /// The content's hash, where a later build depends on it.
    pub content: Option<[u8; 16]>,
}

pub(crate) type HeaderResult = Result<Header, Box<Problem>>;

/// What decoding a file came to, as the cache notes it.
pub(crate) type Verdict = Result<Option<Remark>, Box<Problem>>;

pub(crate) fn verdict_key(identity: u64, header: &Header, digester: &mut Digester) -> Digest {
    digester.of(&("verdict", identity, header.content))
}

/// What a survey found, in a form that outlasts its build.
pub(crate) struct Headers {
    /// By [`identity`], sorted.
    pub files: Vec<(u64, HeaderResult)>,
    /// Which copy of each layer they are from.
    pub(super) copies: HashSet<u64>,
    /// By identity: what is wrong with the files whose last good header stands in for them.
    pub(super) half_saved: BTreeMap<u64, Problem>,
}

impl Headers {
    pub(super) fn get(&self, layer: &Layer, identity: u64) -> Option<&HeaderResult> {
        let at = self.files.binary_search_by_key(&identity, |(identity, _)| *identity).ok()?;
        self.copies.contains(&layer.identity).then(|| &self.files[at].1)
    }
}

/// Names a file by its mod and its path there, wherever the game lies.
pub(super) fn identity(catalog: &CatalogInner, id: FileId) -> u64 {
    let (layer, file) = catalog.file(id);
    xxh3_64_with_seed(file.path().as_bytes(), xxh3_64(layer.id.as_bytes()))
}

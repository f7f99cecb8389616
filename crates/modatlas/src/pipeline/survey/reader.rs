//! Finding one file's header, with as little reading as will do.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::SystemTime;

use foldhash::HashMap;

use super::header::{Header, HeaderResult, verdict_key};
use crate::catalog::inner::{CatalogInner, FileId};
use crate::common::digest::{Digester, hash_content};
use crate::common::layer_id::LayerId;
use crate::common::problem::code::ProblemCode;
use crate::pipeline::inputs::Inputs;
use crate::pipeline::store::{Class, Store};
use crate::pixels::decode::{self, Coding};
use crate::platform::clock;
use crate::platform::memory::SharedBytes;
use crate::platform::stamp::{Stamp, Stamper};
use crate::stack::files::error::read_problem;

/// A file up to this size costs no more to read whole than to open again for decoding.
const SMALL_FILE: usize = 32 << 10;

/// A thread's reused memory.
#[derive(Default)]
pub(super) struct Scratch {
    file: Vec<u8>,
    digester: Digester,
    stamper: Stamper,
    /// The last zip, and its stamp if it has one.
    zip: Option<(LayerId, Option<Stamp>)>,
}

impl Scratch {
    /// A zip's directory says nothing of damage to an entry, so the zip's own stamp is added where it has one.
    fn stamp(&mut self, id: FileId, catalog: &CatalogInner) -> Option<(Stamp, Option<[u64; 3]>)> {
        let (layer, file) = catalog.file(id);
        let own = layer.files.stamp(file, &mut self.stamper)?;
        if !layer.files.is_zip() {
            return Some((own, None));
        }
        self.zip.take_if(|(last, _)| *last != id.layer());
        let of_zip = || (id.layer(), layer.files.disk_path(file).and_then(|path| self.stamper.stamp(&path)));
        let zip = self.zip.get_or_insert_with(of_zip).1.as_ref();
        Some((Stamp { changed: zip.and_then(|zip| zip.changed), ..own }, zip.map(|zip| zip.marks)))
    }
}

pub(super) struct HeaderReader<'a> {
    inputs: &'a Inputs,
    hash_content: bool,
    start: SystemTime,
    kept: Store<FileId>,
    kept_bytes: AtomicU64,
    /// Files beyond this many bytes are read again when they are decoded.
    most_kept: u64,
}

impl<'a> HeaderReader<'a> {
    pub fn new(inputs: &'a Inputs, hash_content: bool) -> Self {
        let beside_budget = (inputs.budget() / 2).max(96 << 20);
        let most_kept =
            if inputs.cache().is_some() { (inputs.memory / 8).min(beside_budget).min(1 << 30) } else { 64 << 20 };
        Self { inputs, hash_content, start: clock::now(), kept: Store::new(1), kept_bytes: 0.into(), most_kept }
    }

    /// A problem doesn't name its file yet.
    pub fn header(&self, id: FileId, identity: u64, scratch: &mut Scratch) -> HeaderResult {
        let catalog = self.inputs.catalog();
        if let Some(span) = catalog.file(id).1.span()
            && let Some((size, coding)) = span.header
        {
            catalog.limits().check_image(size)?;
            return Ok(Header {
                size,
                coding,
                content: span.hash.map(|hash| hash.exact).filter(|_| self.hash_content),
            });
        }
        if !self.hash_content
            && let Some(header) = self.peek(id, scratch)
        {
            return header;
        }
        let catalog = self.inputs.catalog();
        let ((layer, file), limits, largest) = (catalog.file(id), catalog.limits(), catalog.largest_file(id.layer()));
        let stamped = self.inputs.shelf.as_ref().and_then(|shelf| {
            let (stamp, zip) = scratch.stamp(id, catalog).filter(|(stamp, _)| stamp.length <= largest)?;
            let known = ("header", identity, stamp.length, stamp.marks, zip, limits.image_side, limits.image_pixels);
            Some((shelf, scratch.digester.of(&known), stamp))
        });
        if let Some(header) = stamped.as_ref().and_then(|(shelf, key, _)| shelf.note(*key)) {
            return header;
        }
        let stamped = stamped.filter(|(.., stamp)| stamp.settle(self.start));

        let Scratch { file: bytes, digester, stamper, .. } = scratch;
        let read = layer.files.read_opening_with(|path| stamper.folder.open(path), file, largest, bytes);
        read.map_err(|it| read_problem(&it, ProblemCode::ImageUnreadable))?;
        let header = |(size, coding)| Header { size, coding, content: self.hash_content.then(|| hash_content(bytes)) };
        let header = decode::survey(bytes, &file.key, limits).map(header);
        stamped.inspect(|(shelf, key, _)| shelf.add_note(*key, &header));
        // What has been decoded before is most likely in the cache.
        if let (Some(shelf), Ok(header)) = (&self.inputs.shelf, &header)
            && !file.is_in_memory()
            && !shelf.has(verdict_key(identity, header, digester))
        {
            self.keep(id, bytes);
        }
        header
    }

    /// `None` unless it is a PNG whose start tells.
    fn peek(&self, id: FileId, scratch: &mut Scratch) -> Option<HeaderResult> {
        let catalog = self.inputs.catalog();
        let ((layer, file), most) =
            (catalog.file(id), catalog.largest_file(id.layer()).min(SMALL_FILE as u64) as usize);
        let start = layer.files.read_start(file, most, &mut scratch.file, &mut scratch.stamper.folder).ok()?;
        let size = decode::png_size(start).filter(|size| !size.contains(&0))?;
        let is_allowed = catalog.limits().check_image(size);
        if is_allowed.is_ok() && !file.is_in_memory() && start.len() < most && start.ends_with(decode::PNG_END) {
            self.keep(id, start);
        }
        Some(is_allowed.map(|()| Header { size, coding: Coding::Png, content: None }))
    }

    fn keep(&self, id: FileId, whole: &[u8]) {
        let with_it = |bytes: u64| Some(bytes + whole.len() as u64).filter(|&bytes| bytes <= self.most_kept);
        if self.kept_bytes.fetch_update(Relaxed, Relaxed, with_it).is_ok() {
            self.kept.put(id, Class::of_this_thread(), whole);
        }
    }

    pub fn into_kept(self) -> HashMap<FileId, SharedBytes> {
        self.kept.into_shared()
    }
}

//! A file of the cache while it is being written. Dropping it deletes it.

use std::fs;
use std::io::{self, IoSlice, Seek, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::cache_file::{HEADER_BYTES, RecordList};
use super::{Cache, UNFINISHED};
use crate::common::digest::Digest;

pub(super) struct Spool {
    file: NamedTempFile,
    /// Of the chunks so far.
    pub index: RecordList,
}

/// A chunk's key, bytes and checksum.
pub(super) type Summed<'a> = (Digest, &'a [u8], u64);

impl Spool {
    pub fn new(cache: &Cache) -> io::Result<Self> {
        fs::create_dir_all(&cache.directory)?;
        let mut file = tempfile::Builder::new().suffix(&format!(".{UNFINISHED}")).tempfile_in(&cache.directory)?;
        file.write_all(&[0; HEADER_BYTES])?;
        Ok(Self { file, index: RecordList::default() })
    }

    pub fn append(&mut self, chunks: &[Summed]) -> io::Result<()> {
        chunks.iter().for_each(|&(key, bytes, hash)| self.index.add_chunk(key, bytes.len(), hash));
        let mut slices: Vec<_> = chunks.iter().map(|(_, bytes, _)| IoSlice::new(bytes)).collect();
        let mut rest = &mut slices[..];
        while !rest.is_empty() {
            let written = self.file.as_file_mut().write_vectored(rest)?;
            if written == 0 {
                return Err(io::ErrorKind::WriteZero.into());
            }
            IoSlice::advance_slices(&mut rest, written);
        }
        Ok(())
    }

    pub fn finish(mut self, sequence: u64, path: &Path) -> io::Result<()> {
        self.file.write_all(self.index.bytes())?;
        self.file.rewind()?;
        self.file.write_all(&self.index.header(sequence))?;
        self.file.persist(path)?;
        Ok(())
    }
}

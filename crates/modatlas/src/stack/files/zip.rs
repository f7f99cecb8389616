//! Layers that are zips, read in place by any number of threads.

use std::collections::BTreeMap;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use zip::{CompressionMethod as Method, ZipArchive};

use super::error::{REPACK, check_size, unreadable};
use super::file::{File, Location};
use super::listing::{Listing, Trust};
use crate::common::lfs::refuse_pointer;
use crate::common::path::{folder_of, is_art_file, resolve_relative};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::show_bytes;
use crate::platform::disk;
use crate::platform::pace::{self, pause};
use crate::platform::stamp::Stamp;

/// An entry that claims more is measured before any memory is given to it.
const TRUSTED_SIZE: u64 = 32 << 20;

/// A zip's directory. No file stays open, since a thousand mods would use up the handles.
#[derive(Clone)]
pub(super) struct Archive(ZipArchive<Bytes>, Option<Arc<Path>>);

impl Archive {
    pub async fn list(bytes: Bytes, listing: &mut Listing<'_>) -> Result<Self, Box<Problem>> {
        let path = if let Bytes::OnDisk(path, _) = &bytes { Some(path.clone()) } else { None };
        let mut start = Vec::new();
        bytes.clone().take(64).read_to_end(&mut start).map_err(unreadable)?;
        refuse_pointer(&start, ProblemCode::ModUnreadable)?;
        let archive = ZipArchive::new(bytes).map_err(|error| no_zip(&start, &error))?;
        // Where a zip's end is lost, the last directory in it is that of a zip which it holds.
        if start.starts_with(b"PK\x03\x04") && archive.offset() > 0 {
            return Err(no_zip(&start, &"its end is missing"));
        }
        // The clone has no file open.
        let archive = Self(archive.clone(), path);
        let mut entries = BTreeMap::new();
        let mut links = Vec::new();
        for index in 0..archive.0.len() {
            pause().await;
            listing.count()?;
            let entry = archive.0.by_index_data(index).map_err(unreadable)?;
            // macOS writes UTF-8 names without marking them so.
            let name = match str::from_utf8(entry.name_raw()) {
                Ok(name) => name.into(),
                Err(_) => entry.name().map_err(unreadable)?,
            };
            let path = listing.confine(&name).filter(|_| !name.ends_with(['/', '\\']));
            if let Some(path) = path.as_ref().filter(|_| name.as_bytes() != entry.name_raw()) {
                listing.warn_of_encoding(path, "repack it with UTF-8 names: in 7-Zip, add the parameter `cu=on`");
            }
            match path {
                Some(path) if entry.is_symlink() => links.push((path, index)),
                Some(path) => _ = entries.insert(path, index),
                None => {}
            }
        }
        archive.follow_links(links, &mut entries, listing)?;
        pace::each(entries, |(path, index)| listing.files.push(File::new(&path, Location::ZipEntry(0, index)))).await;
        if listing.trust == Trust::Mod {
            archive.check_total(listing)?;
        }
        Ok(archive)
    }

    /// With links resolved, if it is on disk.
    pub fn path(&self) -> Option<&Path> {
        self.1.as_deref()
    }

    /// When its newest file was saved, in an order that is the same on every machine.
    pub fn newest(&self) -> Option<(u16, u16)> {
        let times = (0..self.0.len()).filter_map(|index| self.0.by_index_data(index).ok()?.last_modified());
        times.map(|time| (time.datepart(), time.timepart())).max()
    }

    /// A small zip of many entries, each within its limit, could take hours to unpack.
    fn check_total(&self, listing: &Listing) -> Result<(), Box<Problem>> {
        let sizes = listing.files.iter().filter(|file| is_art_file(&file.key)).filter_map(|file| match file.location {
            Location::ZipEntry(_, index) => Some(self.0.by_index_data(index).ok()?.size()),
            _ => None,
        });
        // One that is past its own limit is never unpacked.
        let total = sizes.filter(|&size| size <= listing.limits.file_bytes).fold(0, u64::saturating_add);
        if total <= listing.limits.zip_bytes {
            return Ok(());
        }
        let (total, limit) = (show_bytes(total), show_bytes(listing.limits.zip_bytes));
        let message = format!("its images and definitions unpack to {total}, past the limit of {limit}");
        Err(Problem::new(ProblemCode::LimitExceeded, message).into())
    }

    /// Lists each link's target under the link's path too, as unpacking the zip would.
    fn follow_links(
        &self,
        links: Vec<(String, usize)>,
        entries: &mut BTreeMap<String, usize>,
        listing: &mut Listing,
    ) -> Result<(), Box<Problem>> {
        const LONGEST_CHAIN: usize = 8;
        let target_of = |path: &str, index| {
            let mut text = Vec::new();
            self.read_into(index, 4096, &mut text).ok()?;
            resolve_relative(folder_of(path), str::from_utf8(&text).ok()?).filter(|target| !target.is_empty())
        };
        let mut links: Vec<_> = links.into_iter().map(|(path, index)| (target_of(&path, index), path)).collect();
        listing.link_targets.extend(links.iter().filter_map(|(target, _)| target.clone()));
        for _ in 0..LONGEST_CHAIN {
            for (target, path) in std::mem::take(&mut links) {
                let mut found = Vec::new();
                // A link to a folder above itself is a loop.
                if let Some(target) = target.as_ref().filter(|target| !path.starts_with(&format!("{target}/"))) {
                    let folder = format!("{target}/");
                    let below = entries.range(folder.clone()..).take_while(|(entry, _)| entry.starts_with(&folder));
                    for (entry, &index) in entries.get_key_value(target).into_iter().chain(below) {
                        listing.count()?;
                        found.push((format!("{path}{}", &entry[target.len()..]), index));
                    }
                }
                if found.is_empty() {
                    links.push((target, path));
                }
                entries.extend(found);
            }
        }
        for (_, path) in links {
            listing.refuse(&path, "the link loops or leads out of the mod");
        }
        Ok(())
    }

    pub fn read_into(&self, index: usize, limit: u64, buffer: &mut Vec<u8>) -> io::Result<()> {
        let claimed = self.0.by_index_data(index)?.size();
        check_size(claimed, limit)?;
        // Reading fails past the size that the entry claims, and at its end on a wrong checksum.
        let mut archive = self.0.clone();
        if claimed > TRUSTED_SIZE {
            self.verify(index)?;
        }
        buffer.reserve(claimed as usize + 1);
        open_entry(&mut archive, index)?.read_to_end(buffer).map(drop)
    }

    /// Unpacks an entry only to see that it is whole.
    pub fn verify(&self, index: usize) -> io::Result<()> {
        io::copy(&mut open_entry(&mut self.0.clone(), index)?, &mut io::sink()).map(drop)
    }

    /// An entry can be read only if its content has the directory's checksum.
    pub fn stamp(&self, index: usize) -> Option<Stamp> {
        let entry = self.0.by_index_data(index).ok()?;
        let saved = entry.last_modified().map_or(0, |it| u64::from(it.datepart()) << 16 | u64::from(it.timepart()));
        Some(Stamp {
            length: entry.size(),
            marks: [entry.crc32().into(), entry.compressed_size(), saved],
            changed: None,
        })
    }

    pub fn claimed_size(&self, index: usize) -> u64 {
        self.0.by_index_data(index).map_or(0, |entry| entry.size())
    }

    pub fn read_start(&self, index: usize, start: &mut [u8]) -> io::Result<usize> {
        let (most, mut archive) = (start.len() as u64, self.0.clone());
        let entry = open_entry(&mut archive, index)?;
        // Of a large entry, inflating more than its header would be work done twice.
        let wanted = if self.0.by_index_data(index)?.size() < most { most } else { most.min(8 << 10) };
        Ok(io::copy(&mut entry.take(wanted), &mut &mut *start)? as usize)
    }
}

/// Why a file that begins with `start` is no zip.
fn no_zip(start: &[u8], cause: &dyn std::fmt::Display) -> Box<Problem> {
    const OTHERS: [(&[u8], &str); 4] =
        [(b"Rar!", "RAR"), (b"7z\xbc\xaf", "7z"), (b"\x1f\x8b", "gzip"), (b"\xfd7zXZ", "xz")];
    match OTHERS.iter().find(|(magic, _)| start.starts_with(magic)) {
        Some((_, format)) => {
            unreadable(format!("it is a {format} archive under a zip's name")).with_hint(REPACK).into()
        }
        None if start.trim_ascii_start().starts_with(b"<") => unreadable("it is a web page, and not the download"),
        None => unreadable(format!("not a whole zip ({cause})")),
    }
}

/// Tells an entry that we can't unpack from one that is damaged.
fn open_entry(archive: &mut ZipArchive<Bytes>, index: usize) -> io::Result<impl Read> {
    let entry = archive.by_index_data(index)?;
    let cause = match entry.compression() {
        _ if entry.encrypted() => "it is encrypted",
        Method::STORE | Method::DEFLATE | Method::DEFLATE64 => return Ok(archive.by_index(index)?),
        Method::BZIP2 => "it is compressed with bzip2",
        Method::LZMA | Method::XZ => "it is compressed with LZMA",
        Method::ZSTD => "it is compressed with Zstandard",
        _ => "it is compressed with a rare method",
    };
    Err(io::Error::new(io::ErrorKind::Unsupported, cause))
}

/// A zip's bytes. A clone has its own position, and opens the file when it is first used.
pub(super) enum Bytes {
    OnDisk(Arc<Path>, Option<BufReader<disk::File>>),
    InMemory(Cursor<Arc<[u8]>>),
}

trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

impl Bytes {
    pub fn on_disk(path: &Path) -> Self {
        Self::OnDisk(path.into(), None)
    }

    pub fn in_memory(bytes: &Arc<[u8]>) -> Self {
        Self::InMemory(Cursor::new(bytes.clone()))
    }

    fn opened(&mut self) -> io::Result<&mut dyn ReadSeek> {
        Ok(match self {
            Self::OnDisk(_, Some(file)) => file,
            Self::OnDisk(path, closed) => closed.insert(BufReader::new(disk::open(path)?)),
            Self::InMemory(cursor) => cursor,
        })
    }
}

impl Clone for Bytes {
    fn clone(&self) -> Self {
        match self {
            Self::OnDisk(path, _) => Self::OnDisk(path.clone(), None),
            Self::InMemory(cursor) => Self::InMemory(cursor.clone()),
        }
    }
}

impl Read for Bytes {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.opened()?.read(buffer)
    }
}

impl Seek for Bytes {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.opened()?.seek(position)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.opened()?.stream_position()
    }
}

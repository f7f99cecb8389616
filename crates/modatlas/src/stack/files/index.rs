//! A bundle's first download, which lists all the rest.

use std::io::{self, Write};
use std::ops::Range;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use serde::{Deserialize, Serialize};

use super::content_hash::ContentHash;
use super::piece::{Piece, as_piece, inflate};
use crate::common::size::Size;
use crate::pixels::decode::Coding;
use crate::platform::pace::pause_before;

pub(crate) const INDEX_FILE: &str = "index.bin";

/// The number changes with the format. A bundle is made again for each release of a game, so none is migrated.
const SIGNATURE: &[u8] = b"modatlas bundle 2\n";
const ANY_SIGNATURE: &[u8] = b"modatlas bundle ";

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Index {
    /// The first is the **head**, which comes with the index. It has what is needed of a mod that is off.
    pub pieces: Vec<Piece>,
    /// Sorted by path.
    pub files: Vec<IndexedFile>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct IndexedFile {
    /// From the game's root: `assets/…` or `mods/…`.
    pub path: String,
    pub is_linked: bool,
    pub piece: u32,
    pub bytes: Range<u32>,
    pub hash: Option<ContentHash>,
    pub header: Option<(Size, Coding)>,
}

impl Index {
    pub fn write(&self, head: &[u8]) -> io::Result<Vec<u8>> {
        let mut packer = ZlibEncoder::new(SIGNATURE.to_vec(), Compression::best());
        packer.write_all(&postcard::to_stdvec(self).map_err(io::Error::other)?)?;
        packer.write_all(head)?;
        packer.finish()
    }

    /// Its head has then arrived. What is no index at all, as the page that some servers give for any path, is `NotFound`.
    pub async fn read(file: &[u8]) -> io::Result<Self> {
        let invalid = |cause| io::Error::new(io::ErrorKind::InvalidData, cause);
        let packed = match file.strip_prefix(SIGNATURE) {
            Some(packed) => packed,
            None if SIGNATURE.starts_with(file) => return Err(invalid("it is cut off")),
            None if file.starts_with(ANY_SIGNATURE) => return Err(invalid("it is for another release of the game")),
            None if file.trim_ascii_start().starts_with(b"<") => {
                return Err(io::Error::new(io::ErrorKind::NotFound, "the server gives a web page in its place"));
            }
            None => return Err(invalid("it is damaged")),
        };
        let bytes = inflate(packed).await.map_err(|_| invalid("it is cut off or damaged"))?;
        pause_before(5 * bytes.len() as u64).await;
        let (index, head) = postcard::take_from_bytes::<Self>(&bytes).map_err(|_| invalid("it is damaged"))?;
        let is_whole = index.files.iter().all(|file| (file.piece as usize) < index.pieces.len());
        index
            .pieces
            .first()
            .filter(|_| is_whole)
            .ok_or_else(|| invalid("it is damaged"))?
            .receive(as_piece(head).1)
            .await?;
        Ok(index)
    }
}

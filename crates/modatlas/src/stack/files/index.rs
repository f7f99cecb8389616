//! A bundle's first download, which lists all the rest.

use std::io::{self, Write};
use std::ops::Range;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use serde::{Deserialize, Serialize};

use super::piece::{Piece, inflate};
use crate::platform::pace::pause_before;

/// Below Bevy's asset root.
pub const BUNDLE_FOLDER: &str = "modatlas-bundle";
pub(crate) const INDEX_FILE: &str = "index.bin";

/// The number changes with the format. A bundle is made again for each release of a game, so none is migrated.
const SIGNATURE: &[u8] = b"modatlas bundle 1\n";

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
    pub hash: Option<[u8; 16]>,
}

impl Index {
    pub fn write(&self, head: &[u8]) -> io::Result<Vec<u8>> {
        let mut packer = ZlibEncoder::new(SIGNATURE.to_vec(), Compression::best());
        packer.write_all(&postcard::to_stdvec(self).map_err(io::Error::other)?)?;
        packer.write_all(head)?;
        packer.finish()
    }

    /// Its head has then arrived.
    pub async fn read(file: &[u8]) -> io::Result<Self> {
        let invalid = |cause| io::Error::new(io::ErrorKind::InvalidData, cause);
        let packed = file.strip_prefix(SIGNATURE).ok_or_else(|| invalid("it is no bundle of this version"))?;
        let bytes = inflate(packed).await.map_err(|_| invalid("it is cut off or damaged"))?;
        pause_before(5 * bytes.len() as u64).await;
        let (index, head) = postcard::take_from_bytes::<Self>(&bytes).map_err(|_| invalid("it is damaged"))?;
        let is_whole = index.files.iter().all(|file| (file.piece as usize) < index.pieces.len());
        index.pieces.first().filter(|_| is_whole).ok_or_else(|| invalid("it is damaged"))?.receive(head.into()).await?;
        Ok(index)
    }
}

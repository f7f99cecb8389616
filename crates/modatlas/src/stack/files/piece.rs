//! One download of a bundle: files of one layer, end to end.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use flate2::read::ZlibDecoder;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::platform::pace::pause;

/// How much is checked or unpacked between two pauses.
const STRIDE: usize = 64 << 10;

#[derive(Serialize, Deserialize)]
pub(crate) struct Piece {
    /// Of the bytes that are downloaded, as is the length.
    hash: u64,
    pub length: u32,
    is_deflated: bool,
    #[serde(skip)]
    content: OnceLock<Vec<u8>>,
}

impl Piece {
    pub fn describe(download: &[u8], is_deflated: bool) -> Self {
        Self { hash: xxh3_64(download), length: download.len() as u32, is_deflated, content: OnceLock::new() }
    }

    /// Named by its content, so that a browser can keep it for ever.
    pub fn file_name(&self) -> String {
        format!("{:016x}.bin", self.hash)
    }

    pub fn has_arrived(&self) -> bool {
        self.content.get().is_some()
    }

    /// Keeps what was downloaded, if it is what the index promised.
    pub async fn receive(&self, download: Vec<u8>) -> io::Result<()> {
        let mut hasher = Xxh3::new();
        for part in download.chunks(STRIDE) {
            pause().await;
            hasher.update(part);
        }
        if hasher.digest() != self.hash {
            let cause = if download.len() < self.length as usize {
                "it is cut off, or is another file"
            } else {
                "it is damaged"
            };
            return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
        }
        _ = self.content.set(if self.is_deflated { inflate(&download).await? } else { download });
        Ok(())
    }
}

pub(super) async fn inflate(packed: &[u8]) -> io::Result<Vec<u8>> {
    let (mut stream, mut bytes) = (ZlibDecoder::new(packed), Vec::new());
    while stream.by_ref().take(STRIDE as u64).read_to_end(&mut bytes)? > 0 {
        pause().await;
    }
    bytes.shrink_to_fit();
    Ok(bytes)
}

/// Where a bundled file lies.
pub(crate) struct Span {
    pub piece: Arc<Piece>,
    pub bytes: Range<u32>,
    /// For a mod's file, so that a save's record can be compared with a mod that is off.
    pub hash: Option<[u8; 16]>,
}

impl Span {
    pub fn content(&self) -> io::Result<&[u8]> {
        let piece = self.piece.content.get().ok_or_else(|| io::Error::other("it has not been downloaded"))?;
        piece.get(self.bytes.start as usize..self.bytes.end as usize).ok_or(io::ErrorKind::UnexpectedEof.into())
    }
}

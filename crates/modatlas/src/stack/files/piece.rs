//! One download of a bundle: files of one layer end to end, or one of the base's files as it is.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::OnceLock;

use flate2::read::ZlibDecoder;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::platform::pace::pause;

/// Below Bevy's asset root.
pub const BUNDLE_FOLDER: &str = "modatlas-bundle";

/// Hosts guess from a file's first bytes whether to unpack it, so those are never a layer's.
pub(crate) const SIGNATURE: &[u8] = b"modatlas piece\n";

/// How much is checked or unpacked between two pauses.
const STRIDE: usize = 64 << 10;

#[derive(Serialize, Deserialize)]
pub(crate) struct Piece {
    /// Of the bytes that follow the signature, as is the length.
    hash: u64,
    pub length: u32,
    is_deflated: bool,
    /// Whether it is fetched when one of its files is read, and not with its layer.
    pub is_on_demand: bool,
    /// If it is a file that lies on the server as it is: its path below the asset root.
    pub loose_path: Option<String>,
    #[serde(skip)]
    content: OnceLock<Vec<u8>>,
}

/// The path and the bytes of the piece that holds just `content`. A tab that doesn't find a loose file as its index
/// describes it asks for that.
pub fn as_piece(content: &[u8]) -> (String, Vec<u8>) {
    (Piece::describe(content, false).path(), [SIGNATURE, content].concat())
}

impl Piece {
    pub fn describe(download: &[u8], is_deflated: bool) -> Self {
        let (hash, length) = (xxh3_64(download), download.len() as u32);
        Self { hash, length, is_deflated, is_on_demand: false, loose_path: None, content: OnceLock::new() }
    }

    /// Named by its content, so that a browser can keep it for ever.
    fn path(&self) -> String {
        format!("{BUNDLE_FOLDER}/{:016x}.bin", self.hash)
    }

    /// Where it may be found, the likeliest first, as URLs below the asset root.
    pub fn addresses(&self) -> Vec<String> {
        let Some(path) = &self.loose_path else { return vec![self.path()] };
        let loose = path.replace('%', "%25").replace('?', "%3F").replace('#', "%23");
        // The browser's cache may hold an earlier release's file, and the server a later one's.
        let past_the_cache = format!("{loose}?{:016x}", self.hash);
        vec![loose, self.path(), past_the_cache]
    }

    pub fn has_arrived(&self) -> bool {
        self.content.get().is_some()
    }

    /// Keeps what was downloaded, if it is what the index promised.
    pub async fn receive(&self, mut download: Vec<u8>) -> io::Result<()> {
        if download.starts_with(SIGNATURE) {
            download.drain(..SIGNATURE.len());
        }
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

    pub fn bytes(&self, range: &Range<u32>) -> io::Result<&[u8]> {
        let content = self.content.get().ok_or_else(|| io::Error::other("it has not been downloaded"))?;
        content.get(range.start as usize..range.end as usize).ok_or(io::ErrorKind::UnexpectedEof.into())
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

//! Where a bundled file lies.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use super::content_hash::ContentHash;
use super::download::Downloader;
use super::piece::Piece;
use crate::common::size::Size;
use crate::pixels::decode::Coding;

pub(crate) struct Span {
    pub piece: Arc<Piece>,
    pub bytes: Range<u32>,
    /// For a file that may not have been downloaded, so that a record needs no download.
    pub hash: Option<ContentHash>,
    /// Likewise for an image, so that it can be planned as a sprite.
    pub header: Option<(Size, Coding)>,
    pub downloader: Arc<Downloader>,
}

impl Span {
    pub fn content(&self) -> io::Result<&[u8]> {
        self.piece.bytes(&self.bytes)
    }

    /// Whether it is fetched only when it is read, and has not been yet.
    pub fn is_awaited(&self) -> bool {
        self.piece.is_on_demand && !self.piece.has_arrived()
    }
}

//! A layer's file, as the game reads it.

use std::io;

use super::files::Files;
use super::files::download::TRY_AGAIN;
use super::files::error::read_problem;
use super::files::file::File;
use super::files::span::Span;
use super::game::Game;
use super::layer::Layer;
use crate::common::digest::hash_content;
use crate::common::lfs::refuse_pointer;
use crate::common::path::strip_image_extension;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::text::decode_verbatim;
use crate::pixels::decode;

/// One layer's copy of a file. The one that [`Stack::file`](crate::Stack::file) gives reads as the mods have patched it.
#[derive(Clone, Copy)]
pub struct LayerFile<'a> {
    pub(super) mod_id: &'a str,
    pub(super) files: &'a Files,
    pub(super) file: &'a File,
    pub(super) game: &'a Game,
    /// What patches have made of it.
    pub(super) patched: Option<&'a str>,
}

impl<'a> LayerFile<'a> {
    pub(crate) fn new(layer: &'a Layer, file: &'a File, game: &'a Game) -> Self {
        Self { mod_id: &layer.id, files: &layer.files, file, game, patched: None }
    }

    /// Whose it is: a mod's id, or `base`.
    pub fn mod_id(&self) -> &'a str {
        self.mod_id
    }

    /// Its path as that layer spells it. For a file of a mod's part, it starts at that part's folder.
    pub fn path(&self) -> &'a str {
        self.files.spelling(self.file)
    }

    /// The file on disk that holds it, with links resolved: itself, or its zip.
    pub fn disk_path(&self) -> Option<std::path::PathBuf> {
        self.files.disk_path(self.file)
    }

    /// Its path in its zip or folder, with the folders that wrap the mod.
    #[doc(hidden)]
    pub fn wrapped_path(&self) -> String {
        [&self.files.wrappers, self.file.path()].concat()
    }

    /// Its content. An image is refused if its header is past the game's limits.
    ///
    /// In a browser, the first read of a sound or another file that is not downloaded with the sprites waits for it.
    pub fn read(&self) -> Result<Vec<u8>, Box<Problem>> {
        let bytes = self.read_up_to(self.game.limits.file_bytes)?;
        if strip_image_extension(&self.file.key).is_some()
            && let Err(problem) = decode::survey(&bytes, &self.file.key, &self.game.limits)
            && problem.code == ProblemCode::LimitExceeded
        {
            return Err(self.blame(*problem));
        }
        Ok(bytes)
    }

    /// Its content as text: UTF-8, or what its byte-order mark says.
    pub fn read_text(&self) -> Result<String, Box<Problem>> {
        Ok(decode_verbatim(&self.read_up_to(self.game.limits.text_bytes)?).0.into_owned())
    }

    /// Fetches it if it is bundled and has yet to be, so that reading it won't block.
    #[doc(hidden)]
    pub async fn download(&self) -> Result<(), Box<Problem>> {
        let Some(span) = self.awaited(self.game.limits.file_bytes) else { return Ok(()) };
        span.downloader.piece(&span.piece).await.map_err(|error| self.not_downloaded(&error))
    }

    /// What is past the `limit` is refused without a download.
    fn awaited(&self, limit: u64) -> Option<&'a Span> {
        self.file.span().filter(|span| self.patched.is_none() && span.is_awaited() && span.bytes.len() as u64 <= limit)
    }

    fn not_downloaded(&self, error: &io::Error) -> Box<Problem> {
        self.blame(Problem::new(ProblemCode::FileUnreadable, error.to_string()).with_hint(TRY_AGAIN))
    }

    /// Whether both are one layer's copy, patched or not.
    #[doc(hidden)]
    pub fn is_same_copy(&self, other: &Self) -> bool {
        std::ptr::eq(self.file, other.file)
    }

    /// Differs for each text that patches can make of it. `None` if it is read as it is.
    #[doc(hidden)]
    pub fn patched_hash(&self) -> Option<[u8; 16]> {
        self.patched.map(|text| hash_content(text.as_bytes()))
    }

    pub(super) fn read_up_to(&self, limit: u64) -> Result<Vec<u8>, Box<Problem>> {
        if let Some(text) = self.patched {
            return Ok(text.into());
        }
        if let Some(span) = self.awaited(limit) {
            span.downloader.piece_at_once(&span.piece).map_err(|error| self.not_downloaded(&error))?;
        }
        let unreadable = |error: io::Error| self.blame(read_problem(&error, ProblemCode::FileUnreadable));
        let bytes = self.files.read(self.file, limit).map_err(unreadable)?;
        refuse_pointer(&bytes, ProblemCode::FileUnreadable).map_err(|problem| self.blame(*problem))?;
        Ok(bytes)
    }

    fn blame(&self, problem: Problem) -> Box<Problem> {
        problem.in_mod(self.mod_id).in_file(self.file.path()).into()
    }
}

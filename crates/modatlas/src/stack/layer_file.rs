//! A layer's file, as the game reads it.

use std::io;

use super::files::Files;
use super::files::error::read_problem;
use super::files::file::File;
use super::game::Game;
use crate::common::lfs::refuse_pointer;
use crate::common::path::strip_image_extension;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::text::decode_verbatim;
use crate::pixels::decode;

/// One layer's copy of a file.
#[derive(Clone, Copy)]
pub struct LayerFile<'a> {
    pub(super) mod_id: &'a str,
    pub(super) files: &'a Files,
    pub(super) file: &'a File,
    pub(super) game: &'a Game,
}

impl<'a> LayerFile<'a> {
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

    fn read_up_to(&self, limit: u64) -> Result<Vec<u8>, Box<Problem>> {
        let unreadable = |error: io::Error| self.blame(read_problem(&error, ProblemCode::FileUnreadable));
        let bytes = self.files.read(self.file, limit).map_err(unreadable)?;
        refuse_pointer(&bytes, ProblemCode::FileUnreadable).map_err(|problem| self.blame(*problem))?;
        Ok(bytes)
    }

    fn blame(&self, problem: Problem) -> Box<Problem> {
        problem.in_mod(self.mod_id).in_file(self.file.path()).into()
    }
}

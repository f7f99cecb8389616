//! The stand-ins that Git LFS leaves for files.

use super::problem::Problem;
use super::problem::code::ProblemCode;

const POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

/// Fails with `code` if a file that begins with `start` is one. A repository's zip holds them, as does a clone without LFS.
pub(crate) fn refuse_pointer(start: &[u8], code: ProblemCode) -> Result<(), Box<Problem>> {
    if !start.starts_with(POINTER) {
        return Ok(());
    }
    let problem = Problem::new(code, "it is a Git LFS pointer, and not the file that it stands for");
    Err(problem.with_hint("get a release in place of the repository's zip, or run `git lfs pull` in a clone").into())
}

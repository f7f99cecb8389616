//! Why a layer or a file can't be read.

use std::io;

use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::show_bytes;

pub(crate) const REPACK: &str = "unpack the archive, or repack it as a zip with Deflate and no password";

/// The problem behind a failed read: a limit, or else `code`.
pub(crate) fn read_problem(error: &io::Error, code: ProblemCode) -> Problem {
    match error.kind() {
        io::ErrorKind::FileTooLarge => Problem::new(ProblemCode::LimitExceeded, error.to_string()),
        io::ErrorKind::Unsupported => Problem::new(code, format!("can't read the file: {error}")).with_hint(REPACK),
        _ => Problem::new(code, format!("can't read the file: {error}"))
            .with_hint("check its permissions, or download or copy it again"),
    }
}

pub(super) fn check_size(bytes: u64, limit: u64) -> io::Result<()> {
    if bytes <= limit {
        return Ok(());
    }
    let message = format!("the file holds {}, past the limit of {}", show_bytes(bytes), show_bytes(limit));
    Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
}

pub(super) fn unreadable(error: impl std::fmt::Display) -> Box<Problem> {
    Problem::new(ProblemCode::ModUnreadable, format!("can't open it: {error}")).into()
}

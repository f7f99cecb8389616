//! Why an image can't be decoded.

use std::future::poll_fn;
use std::io::ErrorKind;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;

use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;

pub(crate) type DecodeError = Box<dyn std::error::Error>;

pub(super) const CUT_SHORT: &str = "the file is cut short";

/// As [`guarded`], for one that pauses.
pub(crate) async fn guarded_async<T>(decode: impl Future<Output = Result<T, DecodeError>>) -> Result<T, Box<Problem>> {
    let mut decode = pin!(decode);
    poll_fn(|context| guarded(|| Ok(decode.as_mut().poll(context)?))?.map(Ok)).await
}

/// Runs a decoder, whose fault on a strange file should cost only that file.
pub(crate) fn guarded<T>(decode: impl FnOnce() -> Result<T, DecodeError>) -> Result<T, Box<Problem>> {
    let result = catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err("the decoder gave up".into()));
    result.map_err(|error| {
        let code = match error.downcast_ref() {
            Some(image::ImageError::Limits(_)) => ProblemCode::LimitExceeded,
            _ => ProblemCode::ImageUnreadable,
        };
        Problem::new(code, format!("can't decode the image: {}", in_plain_words(&error))).into()
    })
}

/// `png` prints a chunk's name as a Rust struct, and no decoder says that a file is cut short.
fn in_plain_words(error: &DecodeError) -> String {
    let reading = match (error.downcast_ref(), error.downcast_ref()) {
        (Some(png::DecodingError::IoError(error)), _) | (_, Some(image::ImageError::IoError(error))) => Some(error),
        _ => None,
    };
    if reading.is_some_and(|error| error.kind() == ErrorKind::UnexpectedEof) {
        return CUT_SHORT.to_owned();
    }
    let text = error.to_string();
    let with_bare_name = text.split_once("ChunkType { type: ").and_then(|(before, chunk)| {
        let (name, flags) = chunk.split_once(", critical: ")?;
        Some([before, name, flags.split_once(" }")?.1].concat())
    });
    with_bare_name.unwrap_or(text)
}

//! Why an image can't be decoded.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;

pub(crate) type DecodeError = Box<dyn std::error::Error>;

/// Runs a decoder, whose fault on a strange file should cost only that file.
pub(crate) fn guarded<T>(decode: impl FnOnce() -> Result<T, DecodeError>) -> Result<T, Box<Problem>> {
    let result = catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err("the decoder gave up".into()));
    result.map_err(|error| {
        let code = match error.downcast_ref() {
            Some(image::ImageError::Limits(_)) => ProblemCode::LimitExceeded,
            _ => ProblemCode::ImageUnreadable,
        };
        Problem::new(code, format!("can't decode the image: {error}")).into()
    })
}

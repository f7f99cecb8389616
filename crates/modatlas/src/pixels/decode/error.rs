//! Why an image can't be decoded.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;

use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;

pub(crate) type DecodeError = Box<dyn std::error::Error>;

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
        Problem::new(code, format!("can't decode the image: {error}")).into()
    })
}

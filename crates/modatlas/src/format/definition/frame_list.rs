//! A list of frames, in which `"4-7"` stands for 4, 5, 6 and 7.

use std::fmt;

use serde::de::{self, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};

const LONGEST_RUN: usize = 1 << 16;

/// From the first frame to the last, up or down.
struct Run(usize, usize);

impl Run {
    fn parse(text: &str) -> Option<Self> {
        let (first, last) = text.split_once('-')?;
        Some(Self(first.trim().parse().ok()?, last.trim().parse().ok()?)).filter(|run| run.steps() < LONGEST_RUN)
    }

    fn steps(&self) -> usize {
        self.0.abs_diff(self.1)
    }
}

/// At least as many frames as the ranges in a definition's text stand for.
pub(super) fn frames_in_ranges(text: &str) -> usize {
    text.split('"').filter_map(Run::parse).map(|run| run.steps() + 1).fold(0, usize::saturating_add)
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<usize>>, D::Error> {
    let frames = |run: Run| (0..=run.steps()).map(move |step| if run.0 < run.1 { run.0 + step } else { run.0 - step });
    Ok(Option::<Vec<Run>>::deserialize(deserializer)?.map(|runs| runs.into_iter().flat_map(frames).collect()))
}

impl<'de> Deserialize<'de> for Run {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = Run;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "a frame's number, or a range of up to {LONGEST_RUN} such as \"4-7\"")
            }

            fn visit_u64<E: de::Error>(self, frame: u64) -> Result<Run, E> {
                let frame = frame.try_into().unwrap_or(usize::MAX);
                Ok(Run(frame, frame))
            }

            /// Only as it stands in the file, since one with escapes has not been counted.
            fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Run, E> {
                Run::parse(text).ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
            }
        }
        deserializer.deserialize_any(Either)
    }
}

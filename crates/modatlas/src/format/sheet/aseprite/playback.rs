//! The order in which a tag shows its frames. A sprite has no count of repeats, so they are written out.
//!
//! A tag with a count of repeats also plays so within a longer tag, as it does in Aseprite. One without is an endless
//! animation of its own.

use std::cmp::Reverse;

use super::tag::Tag;
use crate::common::problem::Problem;
use crate::format::definition::Play;
use crate::format::sheet::contents::{Sheet, invalid};

const DEEPEST: usize = 32;

/// A frame of a timeline: its place there, and its number in the artist's file.
pub(super) type Shot = (usize, usize);

/// The tags of one file.
pub(super) struct Playback<'a> {
    /// Those with a count of repeats, by their start, and of those the longest first.
    counted: Vec<&'a Tag>,
}

/// What a tag passes over in one step.
enum Passage<'a> {
    Frame(usize),
    Inner(&'a Tag, Vec<Passage<'a>>),
}

fn rank(tag: &Tag) -> (usize, Reverse<usize>) {
    (tag.frames.start, Reverse(tag.frames.end))
}

impl<'a> Playback<'a> {
    pub fn new(tags: &'a [Tag]) -> Self {
        let mut counted: Vec<_> = tags.iter().filter(|tag| tag.repeat > 0).collect();
        counted.sort_by_key(|tag| rank(tag));
        Self { counted }
    }

    /// The places of a tag's `shots` as they are shown, and how that list plays.
    pub fn unroll(&self, tag: &Tag, shots: &[Shot], sheet: &mut Sheet) -> Result<(Vec<usize>, Play), Box<Problem>> {
        let (mut steps, mut shown) = (self.steps(tag, shots, 0, sheet)?, Vec::new());
        if tag.repeat > 0 {
            play(tag, tag.repeat, &steps, false, &mut shown, sheet)?;
            return Ok((shown, Play::Once));
        }
        play(tag, 1, &steps, false, &mut shown, sheet)?;
        if !tag.is_ping_pong {
            return Ok((shown, Play::Loop));
        }
        if steps.iter().all(|step| matches!(step, Passage::Frame(_))) {
            return Ok((shown, Play::PingPong));
        }
        // An inner tag makes the way back differ from the way there.
        steps.pop();
        play(tag, 1, steps.get(1..).unwrap_or_default(), true, &mut shown, sheet)?;
        Ok((shown, Play::Loop))
    }

    fn steps(
        &self,
        tag: &Tag,
        shots: &[Shot],
        depth: usize,
        sheet: &mut Sheet,
    ) -> Result<Vec<Passage<'a>>, Box<Problem>> {
        if depth > DEEPEST {
            return Err(invalid(format!("its tags are nested past the limit of {DEEPEST}")).into());
        }
        let (mut steps, mut rest) = (Vec::new(), shots);
        let frames = |shots: &[Shot]| shots.iter().map(|&(place, _)| Passage::Frame(place)).collect::<Vec<_>>();
        // Tags of the very same frames are two ways to play those, and neither is part of the other.
        let mut later = &self.counted[self.counted.partition_point(|other| rank(other) <= rank(tag))..];
        while let Some((inner, others)) = later.split_first()
            && inner.frames.start < tag.frames.end
        {
            sheet.spend(1)?;
            later = others;
            if inner.frames.end > tag.frames.end {
                continue;
            }
            later = &later[later.partition_point(|other| other.frames.start < inner.frames.end)..];
            let (before, within);
            (before, rest) = rest.split_at(rest.partition_point(|&(_, source)| source < inner.frames.start));
            (within, rest) = rest.split_at(rest.partition_point(|&(_, source)| source < inner.frames.end));
            steps.extend(frames(before));
            if !within.is_empty() {
                steps.push(Passage::Inner(inner, self.steps(inner, within, depth + 1, sheet)?));
            }
        }
        steps.extend(frames(rest));
        Ok(steps)
    }
}

/// Adds so many passes of a tag to `shown`. All is the other way round while the tag around it runs backwards.
fn play(
    tag: &Tag,
    passes: usize,
    steps: &[Passage],
    is_outer_backwards: bool,
    shown: &mut Vec<usize>,
    sheet: &Sheet,
) -> Result<(), Box<Problem>> {
    for pass in 0..passes {
        let is_backwards = is_outer_backwards ^ tag.is_reversed ^ (tag.is_ping_pong && pass % 2 == 1);
        // It turns round on a step without showing that twice.
        let first = usize::from(tag.is_ping_pong && pass > 0 && steps.len() > 1);
        for number in first..steps.len() {
            match &steps[if is_backwards { steps.len() - 1 - number } else { number }] {
                Passage::Frame(place) => shown.push(*place),
                Passage::Inner(inner, steps) => play(inner, inner.repeat, steps, is_backwards, shown, sheet)?,
            }
        }
        sheet.check_room(shown.len())?;
    }
    Ok(())
}

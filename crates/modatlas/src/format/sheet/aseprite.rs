//! The sprites of an Aseprite timeline, whether it was saved or exported.

pub(super) mod export;
pub(super) mod file;
mod playback;
mod slices;
mod tag;

use foldhash::HashMap;

use self::playback::{Playback, Shot};
use self::slices::AsepriteSlice;
use self::tag::Tag;
use super::contents::{Choice, Sheet, SheetSprite};
use super::region::Region;
use crate::common::problem::Problem;
use crate::format::definition::Play;

/// One frame of a timeline.
#[derive(Clone)]
struct Picture {
    /// Its layers, lowest first. None if one of them is wrong, which has been reported.
    regions: Vec<Region>,
    duration_ms: Option<f32>,
    /// Its number in the artist's file, from 0.
    source: usize,
}

/// A tag, with the places of its frames in a timeline.
type TaggedFrames<'a> = (&'a Tag, Vec<usize>);

struct Timeline<'a> {
    name: String,
    pictures: Vec<Picture>,
    clips: Vec<TaggedFrames<'a>>,
    /// All tags of each of the artist's files, after the place of that file's first picture. The first is at 0.
    tags_by_file: Vec<(usize, &'a [Tag])>,
    slices: &'a [AsepriteSlice],
    is_detail: bool,
}

impl Timeline<'_> {
    /// Adds the whole animation, and one for each tag.
    fn add_to(&self, sheet: &mut Sheet) -> Result<(), Box<Problem>> {
        let marks = slices::Marks::choose(self.slices, self.pictures.len(), sheet);
        let all: Vec<_> = (0..self.pictures.len()).collect();
        if let Some(mut whole) = self.animation(self.name.clone(), &all, Play::Loop, sheet)? {
            // Where there are tags, the whole is seldom played.
            let shown = if self.clips.is_empty() { &all[..] } else { &all[..1] };
            marks.apply(&mut whole, self.sources(shown), sheet);
            if all.len() == 1 {
                self.slices.iter().filter_map(|slice| slice.cut_from(&whole)).try_for_each(|part| sheet.add(part))?;
            }
            sheet.add(whole)?;
        }
        let mut playbacks = HashMap::default();
        for (tag, frames) in self.clips.iter().filter(|(_, frames)| !frames.is_empty()) {
            let shots: Vec<Shot> = frames.iter().copied().zip(self.sources(frames)).collect();
            let (file, tags) =
                self.tags_by_file[self.tags_by_file.partition_point(|(start, _)| *start <= frames[0]) - 1];
            let playback = playbacks.entry(file).or_insert_with(|| Playback::new(tags));
            let (chosen, play) = playback.unroll(tag, &shots, sheet)?;
            if let Some(mut clip) = self.animation(format!("{}/{}", self.name, tag.name), &chosen, play, sheet)? {
                marks.apply(&mut clip, self.sources(frames), sheet);
                clip.tag = Some((tag.name.clone(), Choice { chosen, out_of: all.len() }.into()));
                sheet.add(clip)?;
            }
        }
        Ok(())
    }

    fn sources(&self, frames: &[usize]) -> impl Iterator<Item = usize> + Clone {
        frames.iter().map(|&frame| self.pictures[frame].source)
    }

    /// `None` if one of its frames is wrong.
    fn animation(
        &self,
        name: String,
        frames: &[usize],
        play: Play,
        sheet: &mut Sheet,
    ) -> Result<Option<SheetSprite>, Box<Problem>> {
        let pictures = || frames.iter().map(|&frame| &self.pictures[frame]);
        if frames.is_empty() || pictures().any(|picture| picture.regions.is_empty()) {
            return sheet.spend(frames.len()).map(|()| None);
        }
        sheet.check_room(pictures().map(|picture| picture.regions.len()).sum())?;
        let durations_ms: Option<_> = pictures().map(|picture| picture.duration_ms).collect();
        Ok(Some(SheetSprite {
            name,
            regions: pictures().flat_map(|picture| picture.regions.iter().cloned()).collect(),
            durations_ms: durations_ms.filter(|_| frames.len() > 1),
            // A still may stand in for an image that a lower layer cuts and plays.
            play: Some(play).filter(|_| self.pictures.len() > 1 || play != Play::Loop),
            is_detail: self.is_detail,
            ..SheetSprite::default()
        }))
    }
}

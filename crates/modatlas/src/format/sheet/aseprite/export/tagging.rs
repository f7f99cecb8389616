//! Which of one file's exported frames each tag means.

use std::ops::Range;

use foldhash::HashMap;

use super::label::Label;
use crate::common::problem::Problem;
use crate::format::sheet::aseprite::TaggedFrames;
use crate::format::sheet::aseprite::tag::Tag;
use crate::format::sheet::contents::Sheet;

const REMEDY: &str = "export with `Ignore Empty` off, and with all frames or one tag's";

/// Also returns each frame's number in the artist's file.
pub(super) fn find<'a>(
    labels: &[&Label],
    tags: &'a [Tag],
    is_grid: bool,
    sheet: &mut Sheet,
) -> Result<(Vec<usize>, Vec<TaggedFrames<'a>>), Box<Problem>> {
    let places: Vec<_> = (0..labels.len()).collect();
    let numbers = rising_numbers(labels, is_grid);
    let sources = if labels.iter().any(|label| label.tag.is_some()) {
        let agreeing = [Some(places), numbers].into_iter().flatten().find(|sources| agree(labels, sources, tags));
        let Some(sources) = agreeing else { return by_name(labels, tags, is_grid, sheet) };
        sources
    } else if let Some(numbers) = numbers {
        if is_grid || counts_the_file(&numbers, labels[0].is_usual, tags, sheet) { numbers } else { places }
    } else {
        let restarts = labels.windows(2).any(|pair| pair[1].number.is_some() && pair[1].number < pair[0].number);
        if restarts && !tags.is_empty() {
            sheet.doubt(
                "its frames' numbers start again, and their names don't say why, so its tags may be wrong",
                "turn `Split Layers` and `Split Tags` off, or leave `Item Filename` as it was",
            );
        }
        places
    };
    let clips = by_number(&sources, tags, sheet)?;
    Ok((sources, clips))
}

/// The numbers in the frames' names, from 0, if they are those of one timeline. A grid's cells share theirs.
fn rising_numbers(labels: &[&Label], is_grid: bool) -> Option<Vec<usize>> {
    let numbers: Vec<_> = labels.iter().map(|label| label.number.or(is_grid.then_some(0))).collect::<Option<_>>()?;
    let first = if labels[0].is_usual { 0 } else { numbers[0].min(1) };
    let rises = numbers.is_sorted_by(|a, b| a < b || is_grid && a == b);
    rises.then(|| numbers.iter().map(|number| number - first).collect())
}

/// Whether every tag ends within the frames, and each frame that names one lies where its number says.
fn agree(labels: &[&Label], sources: &[usize], tags: &[Tag]) -> bool {
    let ranges: HashMap<_, _> = tags.iter().map(|tag| (&*tag.name, &tag.frames)).collect();
    let count_the_file = labels.iter().zip(sources).all(|(label, &source)| label.number == Some(source));
    let is_within = |(label, source): (&&Label, &usize)| {
        let in_its_tag = label.number.filter(|_| label.is_usual && !count_the_file);
        let is_its_number = |start: usize| in_its_tag.is_none_or(|number| start + number == *source);
        let holds_it = |frames: &&Range<usize>| frames.contains(source) && is_its_number(frames.start);
        label.tag.as_deref().is_none_or(|name| ranges.get(name).is_some_and(holds_it))
    };
    labels.iter().zip(sources).all(is_within) && tags.iter().all(|tag| tag.frames.end <= sources[sources.len() - 1] + 1)
}

/// Where frames are missing: whether the tags count those too. Some versions of Aseprite do, and some don't.
fn counts_the_file(numbers: &[usize], is_usual: bool, tags: &[Tag], sheet: &mut Sheet) -> bool {
    let (count, last) = (numbers.len(), numbers[numbers.len() - 1]);
    // One that ends past all frames says nothing of how the others count.
    let end = tags.iter().map(|tag| tag.frames.end).filter(|&end| end <= 2 * (last + 1)).max().unwrap_or(0);
    let (reaches_a_frame, is_alike) = (end > numbers[0], |tag: &Tag| frames_of(numbers, &tag.frames) == tag.frames);
    if last + 1 == count || end > count && reaches_a_frame || tags.iter().all(is_alike) {
        return true;
    }
    let counts_them = end < count && reaches_a_frame;
    let has_gaps = last - numbers[0] >= count;
    let is_numbered_from_elsewhere = !has_gaps && end == count && (numbers[0] > 1 || !is_usual);
    if !is_numbered_from_elsewhere {
        let guess = if counts_them { "with" } else { "without" };
        sheet.doubt(format!("some frames were left out, and its tags are taken to count {guess} them"), REMEDY);
    }
    counts_them
}

fn frames_of(sources: &[usize], frames: &Range<usize>) -> Range<usize> {
    sources.partition_point(|&source| source < frames.start)..sources.partition_point(|&source| source < frames.end)
}

/// `sources` are sorted.
pub(super) fn by_number<'a>(
    sources: &[usize],
    tags: &'a [Tag],
    sheet: &mut Sheet,
) -> Result<Vec<TaggedFrames<'a>>, Box<Problem>> {
    let (count, mut clips, mut total) = (sources.last().map_or(0, |last| last + 1), Vec::new(), 0);
    for tag in tags {
        let (frames, missing) = (frames_of(sources, &tag.frames), tag.frames.end.saturating_sub(count));
        if frames.is_empty() && missing == 0 && tag.frames.start <= tag.frames.end {
            sheet.doubt(format!("none of the frames of the tag `{}` was exported, so it is no clip", tag.name), REMEDY);
            continue;
        }
        if frames.is_empty() || missing > frames.len() {
            sheet.leave_out(tag.past_the_end(count).with_hint(REMEDY))?;
            continue;
        }
        if missing > 0 {
            sheet.doubt(format!("{}, so it ends early", tag.past_the_end(count).message), REMEDY);
        }
        total += frames.len();
        sheet.check_room(total)?;
        clips.push((tag, frames.collect()));
    }
    Ok(clips)
}

/// Where each tag was exported by itself, so that only the frames' names tell.
fn by_name<'a>(
    labels: &[&Label],
    tags: &'a [Tag],
    is_grid: bool,
    sheet: &mut Sheet,
) -> Result<(Vec<usize>, Vec<TaggedFrames<'a>>), Box<Problem>> {
    let named: HashMap<_, _> = tags.iter().rev().map(|tag| (&*tag.name, tag)).collect();
    let (mut sources, mut clips) = (Vec::new(), Vec::<TaggedFrames>::new());
    for run in labels.chunk_by(|a, b| a.tag == b.tag && a.number <= b.number) {
        let (start, tag) = (sources.len(), run[0].tag.as_deref().and_then(|name| named.get(name).copied()));
        if let Some(tag) = tag.filter(|tag| !is_grid && (1..run.len()).contains(&tag.frames.len())) {
            let message = format!("more frames are named after the tag `{}` than it has, and all are used", tag.name);
            sheet.doubt(message, "give each tag and layer a name of its own that doesn't end in a number");
        }
        let first = tag.map_or(0, |tag| tag.frames.start);
        let within = |(place, label): (usize, &&Label)| label.number.filter(|_| label.is_usual).unwrap_or(place);
        sources.extend(run.iter().enumerate().map(within).map(|number| first + number));
        clips.extend(tag.map(|tag| (tag, (start..sources.len()).collect())));
    }
    // The others were not exported, unless they lie within the one that was.
    if let [(outer, _)] = clips[..]
        && sources.is_sorted()
    {
        let is_inside = |tag: &&Tag| outer.frames.start <= tag.frames.start && tag.frames.end <= outer.frames.end;
        for tag in tags.iter().filter(|tag| tag.name != outer.name && !tag.frames.is_empty()).filter(is_inside) {
            let frames = frames_of(&sources, &tag.frames);
            sheet.spend(frames.len())?;
            clips.extend((!frames.is_empty()).then(|| (tag, frames.collect())));
        }
    }
    Ok((sources, clips))
}

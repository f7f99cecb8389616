//! Putting the artist's timelines together again from an export.
//!
//! The tags in `meta` always count the frames of the artist's file, whichever of those were exported and in whatever
//! order. Only the frames' names tell what the exporter did:
//!
//! | setting | names |
//! |---|---|
//! | none | `imp 0.aseprite`, `imp 1.aseprite` |
//! | Ignore Empty | `imp 0.aseprite`, `imp 2.aseprite` |
//! | one tag, or Split Tags | `imp #walk 0.aseprite` |
//! | Split Layers | `imp (body) 0.aseprite`, `imp (hat) 0.aseprite` |
//! | Split Grid | `imp 0.aseprite`, `imp 0.aseprite` |
//! | several files | `imp 0.aseprite`, `bat 0.aseprite` |

mod files;
mod label;
mod layers;
mod meta;
mod tagging;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use self::label::{Label, Sample};
use self::layers::Stacked;
use self::meta::ExportMeta;
use super::slices::AsepriteSlice;
use super::{Picture, Timeline};
use crate::common::problem::Problem;
use crate::format::sheet::contents::Sheet;
use crate::format::sheet::json_frame::JsonFrame;

/// `frames` come with their names.
pub(crate) fn add(
    stem: &str,
    mut frames: Vec<(String, Option<JsonFrame>)>,
    meta: &Value,
    sheet: &mut Sheet,
) -> Result<(), Box<Problem>> {
    let mut meta = ExportMeta::read(meta, sheet)?;
    let is_grid = mend_geometry(frames.iter_mut().filter_map(|(_, frame)| frame.as_mut()).collect());
    let labels = label::read_all(&frames.iter().map(|(name, _)| &**name).collect::<Vec<_>>(), &meta, is_grid);
    if meta.tags.is_empty() {
        meta.tags = label::unlisted_tags(&labels);
    }
    let sample = |(label, (_, frame)): (Label, (String, Option<JsonFrame>))| {
        let (region, duration_ms) = frame.map(|frame| (frame.region, frame.duration_ms)).unzip();
        Sample { label, region, duration_ms: duration_ms.flatten() }
    };
    let samples: Vec<_> = labels.into_iter().zip(frames).map(sample).collect();
    let titled = files::by_title(&samples);
    let files: Vec<_> = titled.iter().map(|(_, samples)| Stacked::of(samples, &meta, is_grid)).collect();
    let has_several = files.len() > 1;
    let tags = files::share_tags(&titled, &files, &meta.tags, sheet);
    let slices: &[AsepriteSlice] = if is_grid || has_several && tags.is_some() { &[] } else { &meta.slices };
    if slices.is_empty()
        && meta.slices.iter().flat_map(|slice| &slice.keys).any(|key| key.pivot.is_some() || key.center.is_some())
    {
        let remedy = "export one file at a time and without `Split Grid`, or give the `anchor` in a definition";
        sheet.doubt("it doesn't say which frames its slices belong to, so they are not used", remedy);
    }

    let mut whole = Timeline {
        name: stem.to_owned(),
        pictures: Vec::new(),
        clips: Vec::new(),
        tags_by_file: Vec::new(),
        slices,
        is_detail: false,
    };
    let mut taken = HashSet::default();
    for (number, (file, (title, _))) in files.iter().zip(&titled).enumerate() {
        let own_tags = tags.as_ref().map_or(&[][..], |tags| &tags[number]);
        let (sources, clips) = tagging::find(&file.labels(), own_tags, is_grid, sheet)?;
        let name = if has_several { format!("{stem}/{title}") } else { stem.to_owned() };
        let pictures = file.flattened(&sources, &meta, sheet);
        let own = Timeline { name, pictures, clips, tags_by_file: vec![(0, own_tags)], slices, is_detail: true };
        if has_several && !title.is_empty() {
            own.add_to(sheet)?;
        }
        file.add_layers(&own, sheet)?;

        // Of the tags that several files have, the first file's is the sheet's.
        let start = whole.pictures.len();
        let new = own.clips.into_iter().filter(|(tag, _)| !has_several || taken.insert(&tag.name));
        whole.clips.extend(new.map(|(tag, frames)| (tag, frames.iter().map(|frame| start + frame).collect())));
        whole.tags_by_file.push((start, own_tags));
        whole.pictures.extend(own.pictures);
    }
    if tags.is_none() {
        whole.pictures.iter_mut().enumerate().for_each(|(place, picture): (_, &mut Picture)| picture.source = place);
        whole.clips = tagging::by_number(&(0..whole.pictures.len()).collect::<Vec<_>>(), &meta.tags, sheet)?;
        whole.tags_by_file = vec![(0, &meta.tags)];
    }
    whole.add_to(sheet)
}

/// Undoes what some settings do to the frames' numbers. Returns whether they are the cells of a grid.
fn mend_geometry(mut frames: Vec<&mut JsonFrame>) -> bool {
    let mut offsets = HashMap::default();
    for JsonFrame { region, trimmed_size, .. } in &mut frames {
        let Some(trimmed) = *trimmed_size else { continue };
        let [wider, taller] = [0, 1].map(|axis| i64::from(region.upright_size()[axis]) - i64::from(trimmed[axis]));
        if wider == taller && wider > 0 && wider % 2 == 0 && region.turns == 0 {
            // `Inner Padding` counts in `frame`.
            (region.at, region.size) = (region.at.map(|at| at + wider as u32 / 2), trimmed);
        }
        if region.upright_size() == trimmed {
            offsets.insert((region.at, region.size), region.offset);
        } else if let Some(&offset) = offsets.get(&(region.at, region.size)) {
            // `Merge Duplicates` in older versions forgets the trim of a linked cel.
            region.offset = offset;
        }
    }
    // `Split Grid` makes a frame of each cell, but gives the cell's place on the canvas as its trim.
    let is_grid = frames.iter().all(|frame| frame.region.upright_size() == frame.region.source_size)
        && frames.iter().any(|frame| frame.region.offset != [0, 0]);
    frames.into_iter().filter(|_| is_grid).for_each(|frame| frame.region.offset = [0, 0]);
    is_grid
}

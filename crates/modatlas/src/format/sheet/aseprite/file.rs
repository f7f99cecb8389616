//! An `.aseprite` file, as a sheet whose image is the file itself.

use aseprite_loader::binary::chunks::slice::{SliceChunk, SliceKey};
use aseprite_loader::binary::chunks::tags::{self, AnimationDirection};

use super::slices::{AsepriteSlice, Key};
use super::tag::Tag;
use super::{Picture, Timeline};
use crate::common::name::normalize;
use crate::common::problem::Problem;
use crate::format::sheet::contents::{Sheet, SheetImage, invalid};
use crate::format::sheet::region::Region;
use crate::pixels::decode::aseprite;

pub(crate) fn parse(stem: &str, bytes: &[u8], sheet: &mut Sheet) -> Result<(), Box<Problem>> {
    let document =
        aseprite::parse(bytes).map_err(|error| invalid(error.to_string()).with_hint("save it again in Aseprite"))?;
    let (size, count) = (document.frame_size(), document.frames.len());
    sheet.images.push(SheetImage { name: stem.to_owned(), size: None, is_premultiplied: false });
    let picture = |source: usize| Picture {
        regions: vec![Region { at: document.corner(source), size, source_size: size, ..Region::default() }],
        duration_ms: Some(document.frames[source].duration_ms.into()),
        source,
    };
    sheet.check_room(document.tags.iter().map(|tag| tag.frames.len()).sum())?;
    let (tags, mut clips): (Vec<_>, _) = (document.tags.iter().map(tag).collect(), Vec::new());
    for tag in &tags {
        match tag.frames.end <= count {
            true => clips.push((tag, tag.frames.clone().collect())),
            false => sheet.leave_out(tag.past_the_end(count).with_hint("correct the tag in Aseprite"))?,
        }
    }
    let slices: Vec<_> = document.slices.iter().map(slice).collect();
    let pictures = (0..count).map(picture).collect();
    let tags_by_file = vec![(0, &tags[..])];
    Timeline { name: stem.to_owned(), pictures, clips, tags_by_file, slices: &slices, is_detail: false }.add_to(sheet)
}

fn tag(tag: &tags::Tag) -> Tag {
    use AnimationDirection::{PingPong, PingPongReverse, Reverse};
    Tag {
        name: normalize(tag.name).into_owned(),
        frames: usize::from(*tag.frames.start())..usize::from(*tag.frames.end()) + 1,
        is_reversed: matches!(tag.animation_direction, Reverse | PingPongReverse),
        is_ping_pong: matches!(tag.animation_direction, PingPong | PingPongReverse),
        repeat: tag.animation_repeat.into(),
    }
}

fn slice(slice: &SliceChunk) -> AsepriteSlice {
    let key = |key: &SliceKey| Key {
        frame: key.frame_number as usize,
        bounds: [key.x as f32, key.y as f32, key.width as f32, key.height as f32],
        // One key with a centre gives all others an empty one.
        center: (key.nine_patch.filter(|center| center.width > 0 && center.height > 0))
            .map(|center| [center.x as f32, center.y as f32, center.width as f32, center.height as f32]),
        pivot: key.pivot.filter(|pivot| pivot.x != i32::MIN).map(|pivot| [pivot.x as f32, pivot.y as f32]),
    };
    let mut keys: Vec<_> = slice.slice_keys.iter().map(key).collect();
    keys.sort_by_key(|key| key.frame);
    AsepriteSlice { name: normalize(slice.name).into_owned(), keys }
}

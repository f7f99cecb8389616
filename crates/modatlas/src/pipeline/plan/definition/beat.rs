//! Which frame of each part goes into each frame of a composite.

use std::sync::Arc;

use super::frames::{choose_frames, pay_for};
use crate::common::layer_id::LayerId;
use crate::format::sheet::contents::Choice;
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::facings::arrange;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::names::row::Role;
use crate::pipeline::plan::properties::Properties;
use crate::pipeline::plan::sprite::PlannedSprite;

/// A composite has the most facings of any part, and in each the most frames of any.
pub(super) struct Beat {
    pub frames: usize,
    length: usize,
    /// Those that the composite takes from its parts.
    pub properties: Properties,
    pub place_in_sheet: Option<Arc<Choice>>,
}

impl Beat {
    /// Brings the parts, of which there is at least one, into one order of facings.
    pub fn of(parts: &mut [PlannedSprite], role: Role, payer: LayerId, draft: &mut Draft) -> Result<Self, Fault> {
        let clip = parts.iter().find(|part| part.place_in_sheet.is_some() && role.was_written_for_sheet());
        let (mut place_in_sheet, facings) =
            clip.map(|clip| (clip.place_in_sheet.clone(), clip.properties.facings.clone())).unwrap_or_default();
        if let Some(choice) = &place_in_sheet {
            // A part that has a frame for each of the sheet's goes with the clip's.
            for part in
                parts.iter_mut().filter(|part| part.place_in_sheet.is_none() && part.frames.len() == choice.out_of)
            {
                pay_for(part, choice.chosen.len(), draft)?;
                choose_frames(part, &choice.chosen)?;
                (part.properties.facings, part.properties.is_sheet) = (facings.clone(), false);
            }
        }
        let mut layouts = parts.iter().filter_map(PlannedSprite::layout);
        if layouts.next().is_some_and(|first| first.is_interleaved || layouts.any(|other| other != first)) {
            parts.iter_mut().try_for_each(|part| arrange(part, payer, draft))?;
            place_in_sheet = None;
        }

        let rank = |part: &&PlannedSprite| (part.length(), part.properties.timing.is_some());
        let longest = parts.iter().rev().max_by_key(rank).unwrap_or(&parts[0]);
        let drawn = |part: &PlannedSprite| part.frames.len() / part.length();
        let has_facings = |part: &&PlannedSprite| part.properties.facings.is_some();
        let lead = parts.iter().rev().filter(has_facings).max_by_key(|part| drawn(part)).unwrap_or(longest);
        let (length, frames) = (longest.length(), longest.length() * drawn(lead));
        draft.limits.check_frames(frames as u64)?;
        let properties = Properties {
            timing: longest.properties.timing.clone(),
            play: longest.properties.play,
            facings: lead.properties.facings.clone(),
            is_sheet: lead.properties.is_sheet,
            events: parts.iter().find_map(|part| part.properties.events.clone()),
            ..Properties::default()
        };
        Ok(Self {
            frames,
            length,
            properties,
            place_in_sheet: place_in_sheet.filter(|choice| choice.chosen.len() == frames),
        })
    }

    /// A shorter part repeats, and one with fewer facings gives its nearest.
    pub fn frame_of(&self, part: &PlannedSprite, frame: usize) -> usize {
        let (length, all) = (part.length(), self.frames / self.length);
        let facings = part.frames.len() / length;
        (frame / self.length * facings + all / 2) / all % facings * length + frame % self.length % length
    }
}

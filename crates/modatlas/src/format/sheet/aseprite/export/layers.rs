//! Laying the frames of `Split Layers` over each other again.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::label::{Label, Sample};
use super::meta::Meta;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::sheet::aseprite::{Picture, Timeline};
use crate::format::sheet::contents::Sheet;
use crate::format::sheet::region::Region;

/// One file's frames, each with its samples, lowest first.
pub(super) struct Stacked<'a> {
    frames: Vec<Vec<&'a Sample>>,
    /// Empty unless they were split.
    layers: Vec<&'a str>,
}

impl<'a> Stacked<'a> {
    pub fn of(samples: &[&'a Sample], meta: &'a Meta, is_grid: bool) -> Self {
        let mut layers = Places::default();
        samples.iter().filter_map(|sample| sample.label.layer.as_deref()).for_each(|layer| _ = layers.of(layer));
        if layers.order.len() < 2 {
            return Self { frames: samples.iter().map(|&sample| vec![sample]).collect(), layers: Vec::new() };
        }
        // `Ignore Empty` leaves a layer out of some frames, so neither order can be taken from the first layer.
        let mut heights = Places::default();
        meta.layers.iter().for_each(|layer| _ = heights.of(&layer.name));
        let (mut tags, mut cells, mut frames) = (Places::default(), HashMap::default(), BTreeMap::<_, Vec<_>>::new());
        for &sample in samples {
            let Label { tag, layer, number, .. } = &sample.label;
            let frame = (tags.of(tag.as_deref().unwrap_or_default()), *number);
            let cell: &mut usize = cells.entry((frame, layer)).or_default();
            frames.entry((frame, *cell)).or_default().push((heights.of(layer.as_deref().unwrap_or_default()), sample));
            *cell += usize::from(is_grid);
        }
        let lowest_first = |mut stack: Vec<(usize, &'a Sample)>| {
            stack.sort_by_key(|(height, _)| *height);
            stack.into_iter().map(|(_, sample)| sample).collect()
        };
        Self { frames: frames.into_values().map(lowest_first).collect(), layers: layers.order }
    }

    pub fn labels(&self) -> Vec<&'a Label> {
        self.frames.iter().map(|stack| &stack[0].label).collect()
    }

    /// With all their layers. `sources` are their numbers in the artist's file.
    pub fn flattened(&self, sources: &[usize], meta: &Meta, sheet: &mut Sheet) -> Vec<Picture> {
        let listed = meta.layers.iter().filter(|_| !self.layers.is_empty());
        let listed: HashMap<_, _> = listed.map(|layer| (&*layer.name, layer)).collect();
        if listed.values().any(|layer| layer.has_z_index) {
            sheet.doubt("its layers are drawn in their order, whatever their cels' z-index", "turn `Split Layers` off");
        }
        let region = |(height, sample): (usize, &&Sample)| {
            let layer = sample.label.layer.as_deref().and_then(|layer| listed.get(layer));
            let blend = (height > 0).then(|| layer.map(|layer| layer.blend).unwrap_or_default());
            Some(Region { blend, ..sample.region.clone()? })
        };
        let picture = |(stack, &source): (&Vec<&Sample>, &usize)| Picture {
            regions: stack.iter().enumerate().map(region).collect::<Option<_>>().unwrap_or_default(),
            duration_ms: stack[0].duration_ms,
            source,
        };
        self.frames.iter().zip(sources).map(picture).collect()
    }

    /// Adds each layer alone, in step with the `whole`: a frame that it lacks is blank.
    pub fn add_layers(&self, whole: &Timeline, sheet: &mut Sheet) -> Result<(), Box<Problem>> {
        /// Each is looked for among all the samples.
        const MOST_LAYERS: usize = 256;
        if self.layers.len() > MOST_LAYERS {
            let message =
                format!("its layers are past the limit of {MOST_LAYERS}, so they are no sprites of their own");
            return sheet.leave_out(Problem::new(ProblemCode::LimitExceeded, message));
        }
        for &layer in self.layers.iter().filter(|layer| !layer.contains(':')) {
            let picture = |(stack, whole): (&Vec<&Sample>, &Picture)| {
                let region = match stack.iter().find(|sample| sample.label.layer.as_deref() == Some(layer)) {
                    Some(sample) => sample.region.clone(),
                    None => stack[0].region.clone().map(|other| Region { size: [0, 0], ..other }),
                };
                Picture { regions: region.into_iter().collect(), duration_ms: whole.duration_ms, source: whole.source }
            };
            let pictures = self.frames.iter().zip(&whole.pictures).map(picture).collect();
            let name = format!("{}/{layer}", whole.name);
            Timeline { name, pictures, clips: whole.clips.clone(), ..*whole }.add_to(sheet)?;
        }
        Ok(())
    }
}

/// Names, numbered in the order in which they first come.
#[derive(Default)]
pub(super) struct Places<'a> {
    pub order: Vec<&'a str>,
    places: HashMap<&'a str, usize>,
}

impl<'a> Places<'a> {
    pub fn of(&mut self, name: &'a str) -> usize {
        *self.places.entry(name).or_insert_with(|| {
            self.order.push(name);
            self.order.len() - 1
        })
    }
}

//! Laying the frames of `Split Layers` over each other again.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::label::{Label, Sample};
use super::meta::ExportMeta;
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
    pub fn of(samples: &[&'a Sample], meta: &'a ExportMeta, is_grid: bool) -> Self {
        let mut layers = Places::default();
        samples.iter().filter_map(|sample| sample.label.layer.as_deref()).for_each(|layer| _ = layers.of(layer));
        if layers.order.len() < 2 {
            return Self { frames: samples.iter().map(|&sample| vec![sample]).collect(), layers: Vec::new() };
        }
        // `Ignore Empty` leaves a layer out of some frames, so neither order can be taken from the first layer.
        let mut heights = Places::default();
        meta.layers.iter().for_each(|layer| _ = heights.of(&layer.name));
        // Layers in different groups may share a name, and then only the export's own order tells.
        let has_namesakes = heights.order.len() < meta.layers.len() || meta.layers.is_empty();
        let (mut tags, mut cells, mut frames) = (Places::default(), HashMap::default(), BTreeMap::<_, Vec<_>>::new());
        for &sample in samples {
            let Label { tag, layer, number, .. } = &sample.label;
            let frame = (tags.of(tag.as_deref().unwrap_or_default()), *number);
            let cell: &mut usize = cells.entry((frame, layer)).or_default();
            frames.entry((frame, *cell)).or_default().push((heights.of(layer.as_deref().unwrap_or_default()), sample));
            *cell += usize::from(is_grid);
        }
        let lowest_first = |mut stack: Vec<(usize, &'a Sample)>| {
            stack.sort_by_key(|(height, _)| if has_namesakes { 0 } else { *height });
            stack.into_iter().map(|(_, sample)| sample).collect()
        };
        Self { frames: frames.into_values().map(lowest_first).collect(), layers: layers.order }
    }

    pub fn labels(&self) -> Vec<&'a Label> {
        self.frames.iter().map(|stack| &stack[0].label).collect()
    }

    /// With all their layers. `sources` are their numbers in the artist's file.
    pub fn flattened(&self, sources: &[usize], meta: &ExportMeta, sheet: &mut Sheet) -> Vec<Picture> {
        let listed = meta.layers.iter().filter(|_| !self.layers.is_empty());
        let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
        listed.for_each(|layer| by_name.entry(&*layer.name).or_default().push(layer));
        if by_name.values().any(|namesakes| namesakes.iter().any(|layer| layer.blend != namesakes[0].blend)) {
            sheet.doubt("layers that share a name are all drawn in the mode of the lowest", "give each its own name");
        }
        if by_name.values().flatten().any(|layer| layer.has_z_index) {
            sheet.doubt("its layers are drawn in their order, whatever their cels' z-index", "turn `Split Layers` off");
        }
        let region = |(height, sample): (usize, &&Sample)| {
            let layer = sample.label.layer.as_deref().and_then(|layer| by_name.get(layer)?.first());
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
                let own = stack.iter().filter(|sample| sample.label.layer.as_deref() == Some(layer));
                let drawn = |(height, sample): (usize, &&Sample)| {
                    Some(Region { blend: (height > 0).then(Default::default), ..sample.region.clone()? })
                };
                let mut regions: Vec<_> = own.enumerate().map(drawn).collect();
                if regions.is_empty() {
                    regions.push(stack[0].region.clone().map(|other| Region { size: [0, 0], ..other }));
                }
                Picture {
                    regions: regions.into_iter().collect::<Option<_>>().unwrap_or_default(),
                    duration_ms: whole.duration_ms,
                    source: whole.source,
                }
            };
            let pictures = self.frames.iter().zip(&whole.pictures).map(picture).collect();
            let name = format!("{}/{layer}", whole.name);
            Timeline { name, pictures, clips: whole.clips.clone(), tags_by_file: whole.tags_by_file.clone(), ..*whole }
                .add_to(sheet)?;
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

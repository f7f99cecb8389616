//! Layers and shapes, drawn into one frame.

use super::Context;
use crate::build::plan::recipes::Op;
use crate::build::plan::sprite::{Planned, PlannedFrame, Properties};
use crate::build::plan::{Fault, Planner};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{as_pixels, times};
use crate::format::definition::Definition;
use crate::pixels::color::Rgba;
use crate::pixels::edit::blend::Shape;

impl Planner<'_> {
    pub(crate) fn shape(&mut self, definition: &Definition, shape: Shape, context: Context) -> Result<Planned, Fault> {
        let Some(size) = definition.size.or(context.canvas.map(|(size, _)| size)) else {
            return Err(
                Problem::new(ProblemCode::DefinitionInvalid, "a shape needs a `size`, or a `canvas` to fill").into()
            );
        };
        let scale = definition.scale.or(context.canvas.map(|(_, scale)| scale)).unwrap_or(1.0);
        let op = Op::Shape(shape.scaled(scale), definition.color.unwrap_or(Rgba([255; 4])));
        let node = self.graph.add(op, &[], as_pixels(times(size, [scale; 2])))?;
        Ok(Planned::new(vec![PlannedFrame { node, size }], context.layer))
    }

    pub(crate) fn composite(
        &mut self,
        definition: &Definition,
        layers: &[Definition],
        context: Context,
    ) -> Result<Planned, Fault> {
        // Sprites first: they decide the scale at which shapes are drawn.
        let mut parts: Vec<Option<Planned>> = vec![None; layers.len()];
        let mut sharpest = context.canvas.map_or(1.0, |(_, scale)| scale);
        for (part, layer) in parts.iter_mut().zip(layers).filter(|(_, layer)| layer.shape.is_none()) {
            let mut sprite = self.apply(layer, Context { canvas: None, ..context })?;
            if sprite.is_promised {
                return Err(self.made_by_code(context.row));
            }
            self.apply_scale(&mut sprite, layer, &mut None);
            sharpest = sprite.frames.iter().flat_map(|frame| self.graph.scale(*frame)).fold(sharpest, f32::max);
            sprite.resize(layer.size);
            *part = Some(sprite);
        }
        let scale = definition.scale.unwrap_or(sharpest);
        let canvas = definition.canvas.or(parts[0].as_ref().map(Planned::size)).or(layers[0].size);
        let on_canvas = Context { canvas: canvas.map(|size| (size, scale)), ..context };
        let parts =
            parts.into_iter().zip(layers).map(|(part, layer)| part.map_or_else(|| self.apply(layer, on_canvas), Ok));
        let parts: Vec<_> = parts.collect::<Result<_, _>>()?;
        let canvas = canvas.unwrap_or_else(|| parts[0].size());

        let mut result = Planned::new(Vec::new(), context.layer);
        parts.iter().for_each(|part| result.absorb(part));
        let longest = parts
            .iter()
            .rev()
            .max_by_key(|part| (part.frames.len(), part.properties.timing.is_some()))
            .unwrap_or(&parts[0]);
        result.properties = Properties {
            timing: longest.properties.timing.clone(),
            play: longest.properties.play,
            ..Properties::default()
        };

        let filter = self.filter(context.row);
        let boxes: Vec<_> = parts.iter().map(Planned::size).collect();
        for number in 0..longest.frames.len() {
            let (mut inputs, mut places) = (Vec::new(), Vec::new());
            for ((part, layer), whole) in parts.iter().zip(layers).zip(&boxes) {
                let frame = part.frames[number % part.frames.len()];
                let corner = layer.at.unwrap_or([0, 1].map(|axis| (canvas[axis] - whole[axis]) / 2.0));
                let [x, y] = part.properties.anchor.unwrap_or_default();
                let toward_anchor = [0.5 + x, 0.5 - y];
                let at =
                    [0, 1].map(|axis| (corner[axis] + (whole[axis] - frame.size[axis]) * toward_anchor[axis]) * scale);
                inputs.push(self.graph.resized(frame.node, as_pixels(times(frame.size, [scale; 2])), filter)?);
                places.push((at.map(|at| i64::from(at.round() as i32)), layer.blend.unwrap_or_default()));
            }
            let size = as_pixels(times(canvas, [scale; 2]));
            // Each layer is looked at for each row, however small it is.
            self.graph.charge(u64::from(size[1]) * inputs.len() as u64)?;
            result
                .frames
                .push(PlannedFrame { node: self.graph.add(Op::Composite(places), &inputs, size)?, size: canvas });
        }
        Ok(result)
    }
}

//! Where one frame's pixels lie on a sheet's image.

use std::sync::Arc;

use crate::format::range::Range;
use crate::pixels::edit::layer_blend::LayerBlend;
use crate::pixels::edit::triangles::Triangle;

#[derive(Clone, Default)]
pub(crate) struct Region {
    /// Its place among the sheet's images.
    pub image: usize,
    /// The corner and size as it lies on that image.
    pub at: [u32; 2],
    pub size: [u32; 2],
    /// On that image. What lies outside belongs to other regions.
    pub mesh: Option<Arc<[Triangle]>>,
    /// The clockwise quarter turns that set it upright.
    pub turns: u8,
    /// Where the upright pixels go in the untrimmed frame, from its top left.
    pub offset: [i64; 2],
    pub source_size: [u32; 2],
    /// Whether the untrimmed frame is then mirrored, in x and in y.
    pub flips: [bool; 2],
    /// If it is no frame of its own: how it is drawn over the one before it.
    pub blend: Option<LayerBlend>,
}

impl Region {
    /// An untrimmed region of the first image, from x, y, width and height. Scaled exports have fractions:
    /// it holds the pixels whose centres lie within.
    pub(super) fn within([x, y, width, height]: [f32; 4]) -> Result<Self, String> {
        for (field, number) in [("x", x), ("y", y), ("width", width), ("height", height)] {
            Range::NotNegative.check(field, [number])?;
        }
        let edge = |at: f32| (f64::from(at) - 0.5).ceil() as u32;
        let side = |start: f32, length: f32| (edge(start + length) - edge(start)).max(u32::from(length > 0.0));
        let size = [side(x, width), side(y, height)];
        Ok(Self { at: [edge(x), edge(y)], size, source_size: size, ..Self::default() })
    }

    pub(super) fn turned(mut self, turns: u8) -> Self {
        self.turns = turns;
        Self { source_size: self.upright_size(), ..self }
    }

    /// Puts it at `offset` in a frame of `size`.
    pub(super) fn placed(self, offset: [f32; 2], size: [f32; 2]) -> Result<Self, String> {
        Range::Any.check("offset", offset)?;
        Range::NotNegative.check("size", size)?;
        let mut source_size = size.map(|side| side.round() as u32);
        let mut offset = offset.map(|pixels| pixels.round() as i64);
        // Rounding alone must not push a pixel out of its frame.
        for axis in (0..2).filter(|&axis| size[axis].fract() != 0.0) {
            source_size[axis] = source_size[axis].max(self.upright_size()[axis]);
            offset[axis] = offset[axis].min((source_size[axis] - self.upright_size()[axis]).into());
        }
        Ok(Self { offset, source_size, ..self })
    }

    pub fn upright_size(&self) -> [u32; 2] {
        if self.turns % 2 == 1 { [self.size[1], self.size[0]] } else { self.size }
    }

    /// Whether it is a frame with nothing in it, which some tools trim away whole.
    pub fn is_blank(&self) -> bool {
        self.size.contains(&0)
    }
}

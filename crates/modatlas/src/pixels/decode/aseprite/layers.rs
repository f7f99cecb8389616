//! Which layers show, and how.

use aseprite_loader::binary::blend_mode::BlendMode;
use aseprite_loader::binary::chunks::layer::{LayerChunk, LayerType};
use foldhash::HashMap;

use crate::pixels::decode::error::DecodeError;
use crate::pixels::edit::layer_blend::LayerBlend;

/// Each group that is being drawn takes a frame's memory.
const DEEPEST: usize = 32;

// Of a layer. The library's names for some stand for other bits.
const VISIBLE: u16 = 1;
const BACKGROUND: u16 = 8;
const REFERENCE: u16 = 64;

// Of the file.
const LAYERS_HAVE_OPACITY: u32 = 1;
const GROUPS_ARE_DRAWN_APART: u32 = 2;

pub(super) struct AsepriteLayers {
    /// Lowest first, and each group before what it holds.
    all: Vec<AsepriteLayer>,
    /// The groups that the next layer may lie in, outermost first.
    open: Vec<usize>,
    /// How many layers are drawn into each group, or into none.
    members: HashMap<Option<usize>, i64>,
    file_flags: u32,
}

pub(super) struct AsepriteLayer {
    /// Whether an export would draw it.
    pub is_shown: bool,
    pub is_background: bool,
    pub blend: LayerBlend,
    pub opacity: u8,
    /// The group that it is drawn into, if the file draws groups apart.
    pub group: Option<usize>,
    pub tileset: Option<u32>,
    /// Among the layers that are drawn into the same group, lowest first. Hidden ones count.
    place: i64,
}

impl AsepriteLayers {
    pub fn new(file_flags: u32) -> Self {
        Self { all: Vec::new(), open: Vec::new(), members: HashMap::default(), file_flags }
    }

    pub fn add(&mut self, chunk: &LayerChunk) -> Result<(), DecodeError> {
        self.open.truncate(chunk.child_level.into());
        let (group, flags) = (self.open.last().copied(), chunk.flags.bits());
        let is_shown = flags & (VISIBLE | REFERENCE) == VISIBLE && group.is_none_or(|group| self.all[group].is_shown);
        let unknown =
            || format!("the layer `{}` is of a newer kind, or has a newer mode: export the sprite", chunk.name);
        let blend = blend(chunk.blend_mode).filter(|_| !matches!(chunk.layer_type, LayerType::Unknown(_)));
        if chunk.layer_type == LayerType::Group {
            self.open.push(self.all.len());
        }
        if self.open.len() > DEEPEST {
            return Err(format!("its groups are nested past the limit of {DEEPEST}").into());
        }
        let group = if self.file_flags & GROUPS_ARE_DRAWN_APART == 0 { None } else { group };
        let place = self.members.entry(group).or_default();
        *place += 1;
        self.all.push(AsepriteLayer {
            is_shown,
            is_background: flags & BACKGROUND != 0,
            blend: if is_shown { blend.ok_or_else(unknown)? } else { LayerBlend::Normal },
            opacity: if self.file_flags & LAYERS_HAVE_OPACITY == 0 { u8::MAX } else { chunk.opacity },
            group,
            place: *place,
            tileset: chunk.tileset_index,
        });
        Ok(())
    }

    pub fn get(&self, number: usize) -> Result<&AsepriteLayer, DecodeError> {
        Ok(self.all.get(number).ok_or("a cel lies on a layer that the file lacks")?)
    }

    /// The groups that a layer is drawn into, outermost first.
    pub fn groups_of(&self, layer: &AsepriteLayer) -> Vec<usize> {
        let mut groups: Vec<_> = std::iter::successors(layer.group, |&group| self.all[group].group).collect();
        groups.reverse();
        groups
    }

    /// Sorts cels as they are drawn. A z-index moves a cel past so many layers, and never out of its group.
    pub fn rank(&self, layer: &AsepriteLayer, z_index: i16) -> Vec<(i64, i16)> {
        let groups = self.groups_of(layer).into_iter().map(|group| (self.all[group].place, 0));
        groups.chain([(layer.place + i64::from(z_index), z_index)]).collect()
    }
}

fn blend(mode: BlendMode) -> Option<LayerBlend> {
    Some(match mode {
        BlendMode::Normal => LayerBlend::Normal,
        BlendMode::Multiply => LayerBlend::Multiply,
        BlendMode::Screen => LayerBlend::Screen,
        BlendMode::Overlay => LayerBlend::Overlay,
        BlendMode::Darken => LayerBlend::Darken,
        BlendMode::Lighten => LayerBlend::Lighten,
        BlendMode::ColorDodge => LayerBlend::ColorDodge,
        BlendMode::ColorBurn => LayerBlend::ColorBurn,
        BlendMode::HardLight => LayerBlend::HardLight,
        BlendMode::SoftLight => LayerBlend::SoftLight,
        BlendMode::Difference => LayerBlend::Difference,
        BlendMode::Exclusion => LayerBlend::Exclusion,
        BlendMode::Hue => LayerBlend::HslHue,
        BlendMode::Saturation => LayerBlend::HslSaturation,
        BlendMode::Color => LayerBlend::HslColor,
        BlendMode::Luminosity => LayerBlend::HslLuminosity,
        BlendMode::Addition => LayerBlend::Addition,
        BlendMode::Subtract => LayerBlend::Subtract,
        BlendMode::Divide => LayerBlend::Divide,
        BlendMode::Unknown(_) => return None,
    })
}

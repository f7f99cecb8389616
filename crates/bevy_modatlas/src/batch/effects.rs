//! The table in which the shader looks up a quad's effects. It is a texture, so a quad with none pays
//! nothing, and equal entries are kept once.

use std::sync::Arc;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bytemuck::{Pod, Zeroable};
use modatlas::Rgba;

use super::quad::Quad;
use super::textures::Texture;
use crate::atlas::handles::{FrameHandles, SpriteHandles, TeamHandles};
use crate::draw::effects::SpriteEffects;
use crate::draw::playback::Playback;
use crate::draw::resolve::Resolved;

/// The table's side in texels, which every device allows.
pub(super) const TABLE_SIDE: usize = 2048;

/// In logical units of the art. It bounds how many pixels an outline can cost.
const WIDEST_OUTLINE: Vec2 = Vec2::splat(32.0);

/// The parts of the shader that something needs.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Features(u8);

impl Features {
    pub const NONE: Self = Self(0);
    const SHADE: Self = Self(1);
    const MASK: Self = Self(2);
    const RAMP: Self = Self(4);
    const OUTLINE: Self = Self(8);
    pub const ADDITIVE: Self = Self(16);
    /// Each name is defined in the shader if any of its features is needed.
    const NAMES: [(Self, &str); 6] = [
        (Self::SHADE, "SHADE"),
        (Self::MASK, "MASK"),
        (Self::RAMP, "RAMP"),
        (Self(Self::MASK.0 | Self::RAMP.0), "TEAM"),
        (Self::OUTLINE, "OUTLINE"),
        (Self::ADDITIVE, "ADDITIVE"),
    ];

    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has(self, other: Self) -> bool {
        self.and(other) == self
    }

    pub fn shader_defs(self) -> [(bool, &'static str); 6] {
        Self::NAMES.map(|(any, name)| (self.0 & any.0 != 0, name))
    }
}

/// An entity's effects, with the sprite and the number of the frame that it shows.
#[derive(Clone)]
pub(super) struct Effects {
    wanted: SpriteEffects,
    shown: Option<(Arc<SpriteHandles>, usize)>,
    /// How its texture is filtered, which effects must do by hand.
    pub is_linear: bool,
}

impl PartialEq for Effects {
    fn eq(&self, other: &Self) -> bool {
        let key = |effects: &Self| effects.shown.as_ref().map(|(sprite, frame)| (Arc::as_ptr(sprite), *frame));
        self.wanted == other.wanted && key(self) == key(other)
    }
}

impl Effects {
    pub fn new(wanted: SpriteEffects, named: Option<(&Resolved, &Playback)>) -> Self {
        let shown = named.and_then(|(resolved, playback)| Some((resolved.sprite.clone()?, playback.frame())));
        let is_linear = shown.as_ref().is_none_or(|(sprite, _)| sprite.frames[0].is_linear);
        Self { wanted, shown, is_linear }
    }

    pub fn frame(&self) -> Option<&FrameHandles> {
        self.shown.as_ref().and_then(|(sprite, frame)| sprite.frames.get(*frame))
    }

    fn team(&self) -> Option<(Color, &TeamHandles)> {
        self.wanted.team.zip(self.shown.as_ref()?.0.team.as_deref())
    }

    pub fn mask(&self) -> Option<&FrameHandles> {
        self.team()?.1.frames.get(self.shown.as_ref()?.1)
    }
}

/// What `effects.wgsl` reads, four numbers to a texel. Places are in texels of a page. What an entry
/// doesn't use is 0, so that more of them are equal.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Record {
    page_size: [f32; 2],
    features: f32,
    /// 1 if it is linear, plus 2 if it has mip levels.
    sampling: f32,
    flash: [f32; 4],
    outline_radius: [f32; 2],
    grayscale: f32,
    brightest: f32,
    outline_color: [f32; 4],
    /// Outside it the quad is clear, where it has an outline.
    outlined: [f32; 4],
    team_color: [f32; 4],
    mask_page_size: [f32; 2],
    /// The table's texels that hold it.
    ramp: [f32; 2],
    frame: [f32; 4],
    /// From a place in the frame to the same in its mask: a factor, and then an offset.
    to_mask: [f32; 4],
    mask: [f32; 4],
}

const RECORD_TEXELS: usize = size_of::<Record>() / 16;

pub(super) struct Entry {
    /// 0 for none.
    pub place: u32,
    pub features: Features,
    /// The share by which the quad must grow on each side, to hold its outline.
    pub growth: Option<Vec2>,
}

#[derive(Default)]
pub(super) struct Table {
    pub texels: Vec<[f32; 4]>,
    records: HashMap<[[u32; 4]; RECORD_TEXELS], u32>,
    ramps: HashMap<Box<[Rgba]>, [f32; 2]>,
}

impl Table {
    pub fn clear(&mut self) {
        self.texels.clear();
        self.texels.push([0.0; 4]);
        self.records.clear();
        self.ramps.clear();
    }

    /// Only what is drawn as one `quad` can have an outline.
    pub fn add(&mut self, effects: &Effects, quad: Option<Quad>, page: &Texture, mask_page: Option<&Texture>) -> Entry {
        /// More than any one entry takes.
        const RESERVE: usize = 128;
        let SpriteEffects { flash, grayscale, outline_color, outline_width, additive, .. } = effects.wanted;
        let (mut record, mut growth) = (Record::zeroed(), None);
        let mut features = if additive { Features::ADDITIVE } else { Features::NONE };
        if self.texels.len() + RESERVE > TABLE_SIDE * TABLE_SIDE {
            return Entry { place: 0, features: Features::NONE, growth };
        }
        if flash.alpha() > 0.0 || grayscale > 0.0 {
            features = features.and(Features::SHADE);
            record.flash = flash.with_alpha(unit(flash.alpha())).to_linear().to_f32_array();
            record.grayscale = unit(grayscale);
        }
        let frame = effects.frame().filter(|frame| frame.image.id() == page.image);
        if let Some(quad) = quad.filter(|_| outline_width > 0.0 && outline_width.is_finite()) {
            let texels = Rect::from_corners(quad.uv * page.size, (quad.uv + quad.uv_span) * page.size);
            features = features.and(Features::OUTLINE);
            let scale = effects.frame().map_or(Vec2::ONE, |frame| frame.source_size.as_vec2() / frame.size);
            let radius = outline_width * texels.size() / quad.size.abs();
            let radius = radius.min(WIDEST_OUTLINE * scale).max(Vec2::splat(1e-6));
            record.outline_radius = radius.into();
            record.outline_color = outline_color.to_linear().to_f32_array();
            record.outlined = corners(texels);
            growth = Some((radius.ceil() + 1.0).min(4.0 * radius) / texels.size());
        }
        if let Some(((color, team), frame)) = effects.team().zip(frame) {
            record.team_color = color.to_linear().to_f32_array();
            record.frame = corners(frame.rect.as_rect());
            if !team.ramp.is_empty() {
                features = features.and(Features::RAMP);
                (record.ramp, record.brightest) = (self.ramp(&team.ramp), team.brightest);
            }
            if let Some((mask, mask_page)) = effects.mask().zip(mask_page) {
                features = features.and(Features::MASK);
                let untrimmed = |frame: &FrameHandles| frame.rect.min.as_vec2() - frame.offset.as_vec2();
                let factor = mask.source_size.as_vec2() / frame.source_size.as_vec2();
                record.to_mask = corners(Rect { min: factor, max: untrimmed(mask) - untrimmed(frame) * factor });
                record.mask = corners(mask.rect.as_rect());
                record.mask_page_size = mask_page.size.into();
            }
        }
        (record.page_size, record.features) = (page.size.into(), features.0.into());
        record.sampling = (u8::from(effects.is_linear) + 2 * u8::from(page.has_levels)).into();
        Entry { place: if features == Features::NONE { 0 } else { self.record(record) }, features, growth }
    }

    fn record(&mut self, record: Record) -> u32 {
        *self.records.entry(bytemuck::cast(record)).or_insert_with(|| {
            self.texels.extend(bytemuck::cast::<_, [[f32; 4]; RECORD_TEXELS]>(record));
            (self.texels.len() - RECORD_TEXELS) as u32
        })
    }

    /// Each colour is its 24 bits as a number, which a float holds exactly.
    fn ramp(&mut self, colors: &[Rgba]) -> [f32; 2] {
        *self.ramps.entry_ref(colors).or_insert_with(|| {
            let start = self.texels.len();
            let number = |color: &Rgba| (u32::from_be_bytes(color.0) >> 8) as f32;
            self.texels
                .extend(colors.chunks(4).map(|four| std::array::from_fn(|at| four.get(at).map_or(-1.0, number))));
            [start as f32, self.texels.len() as f32]
        })
    }
}

fn corners(Rect { min, max }: Rect) -> [f32; 4] {
    [min.x, min.y, max.x, max.y]
}

/// From 0 to 1, even if it is not a number.
fn unit(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

//! The record in which the shader looks up a quad's effects. Quads that look alike share one.

use std::sync::Arc;

use bevy::prelude::*;
use bytemuck::{Pod, Zeroable};
use modatlas::Rgba;

use super::heap::{Texel, texel};
use super::quad::Quad;
use super::textures::Form;
use crate::atlas::handles::{FrameHandles, SpriteHandles, TeamHandles};
use crate::draw::effects::SpriteEffects;
use crate::draw::playback::Playback;
use crate::draw::resolve::Resolved;

/// In logical units of the art. It bounds how many pixels an outline can cost.
const WIDEST_OUTLINE: Vec2 = Vec2::splat(32.0);

/// What a record has, as in `effects.wgsl`.
const HAS_SHADE: u8 = 1;
const HAS_MASK: u8 = 2;
const HAS_RAMP: u8 = 4;
const HAS_OUTLINE: u8 = 8;
const IS_ADDITIVE: u8 = 16;

/// An entity's effects, with the sprite and the number of the frame that it shows.
#[derive(Clone)]
pub(super) struct Effects {
    wanted: SpriteEffects,
    shown: Option<(Arc<SpriteHandles>, usize)>,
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
        Self { wanted, shown }
    }

    pub fn frame(&self) -> Option<&FrameHandles> {
        self.shown.as_ref().and_then(|(sprite, frame)| sprite.frames.get(*frame))
    }

    fn team(&self) -> Option<(Color, &TeamHandles)> {
        self.wanted.team.zip(self.shown.as_ref()?.0.team.as_deref())
    }

    #[cfg(feature = "ui_render")]
    pub fn outline_width(&self) -> f32 {
        self.wanted.outline_width
    }

    pub fn mask(&self) -> Option<&FrameHandles> {
        self.team()?.1.frames.get(self.shown.as_ref()?.1)
    }
}

/// What `effects.wgsl` reads, four numbers to a texel. Places are in texels of a page. What a record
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
    /// The texels that hold it, counted from the record's start.
    ramp: [f32; 2],
    frame: [f32; 4],
    /// From a place in the frame to the same in its mask: a factor, and then an offset.
    to_mask: [f32; 4],
    mask: [f32; 4],
}

const RECORD_TEXELS: usize = size_of::<Record>() / 16;

impl Effects {
    /// Appends its record to `texels`, unless it changes nothing. Only what is drawn as one `quad` can have an outline, and
    /// then this returns the share by which that must grow on each side.
    pub fn describe(
        &self,
        quad: Option<Quad>,
        image: AssetId<Image>,
        page: Form,
        mask_page: Option<Form>,
        texels: &mut Vec<Texel>,
    ) -> Option<Vec2> {
        let SpriteEffects { flash, grayscale, outline_color, outline_width, additive, .. } = self.wanted;
        let (mut record, mut ramp, mut growth) = (Record::zeroed(), &[][..], None);
        let mut features = if additive { IS_ADDITIVE } else { 0 };
        if flash.alpha() > 0.0 || grayscale > 0.0 {
            features |= HAS_SHADE;
            record.flash = flash.with_alpha(unit(flash.alpha())).to_linear().to_f32_array();
            record.grayscale = unit(grayscale);
        }
        if let Some(quad) = quad.filter(|_| outline_width > 0.0 && outline_width.is_finite()) {
            let texels = Rect::from_corners(quad.uv * page.size, (quad.uv + quad.uv_span) * page.size);
            features |= HAS_OUTLINE;
            let scale = self.frame().map_or(Vec2::ONE, |frame| frame.source_size.as_vec2() / frame.size);
            let radius = outline_width * texels.size() / quad.size.abs();
            let radius = radius.min(WIDEST_OUTLINE * scale).max(Vec2::splat(1e-6));
            record.outline_radius = radius.into();
            record.outline_color = outline_color.to_linear().to_f32_array();
            record.outlined = corners(texels);
            growth = Some((radius.ceil() + 1.0).min(4.0 * radius) / texels.size());
        }
        if let Some(((color, team), frame)) = self.team().zip(self.frame().filter(|frame| frame.image.id() == image)) {
            record.team_color = color.to_linear().to_f32_array();
            record.frame = corners(frame.rect.as_rect());
            if !team.ramp.is_empty() {
                features |= HAS_RAMP;
                (ramp, record.brightest) = (&team.ramp, team.brightest);
                record.ramp = [RECORD_TEXELS, RECORD_TEXELS + ramp.len().div_ceil(4)].map(|texel| texel as f32);
            }
            if let Some((mask, mask_page)) = self.mask().zip(mask_page) {
                features |= HAS_MASK;
                let untrimmed = |frame: &FrameHandles| frame.rect.min.as_vec2() - frame.offset.as_vec2();
                let factor = mask.source_size.as_vec2() / frame.source_size.as_vec2();
                record.to_mask = corners(Rect { min: factor, max: untrimmed(mask) - untrimmed(frame) * factor });
                record.mask = corners(mask.rect.as_rect());
                record.mask_page_size = mask_page.size.into();
            }
        }
        (record.page_size, record.features) = (page.size.into(), features.into());
        record.sampling = (u8::from(self.frame().map_or(page.is_linear, |frame| frame.is_linear))
            + 2 * u8::from(page.has_levels))
        .into();
        if features != 0 {
            texels.extend(bytemuck::cast::<_, [Texel; RECORD_TEXELS]>(record));
            // Each colour is its 24 bits as a number, which a float holds exactly.
            let number = |color: &Rgba| (u32::from_be_bytes(color.0) >> 8) as f32;
            texels.extend(ramp.chunks(4).map(|four| texel([0, 1, 2, 3].map(|at| four.get(at).map_or(-1.0, number)))));
        }
        growth
    }
}

fn corners(Rect { min, max }: Rect) -> [f32; 4] {
    [min.x, min.y, max.x, max.y]
}

/// From 0 to 1, even if it is not a number.
fn unit(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

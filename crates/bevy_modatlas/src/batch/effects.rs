//! The record in which the shader looks up a quad's effects. Quads that look alike share one.

use std::sync::Arc;

use bevy::prelude::*;
use bytemuck::{Pod, Zeroable};
use modatlas::Rgba;

use super::heap::{Texel, texel};
use super::materials::{MaterialId, Shading};
use super::quad::Quad;
use super::textures::{Form, TextureId};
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
const HAS_MATERIAL: u8 = 32;
const IS_ONLY_OUTLINE: u8 = 64;

/// An entity's effects, with the sprite and the number of the frame that it shows.
#[derive(Clone)]
pub(super) struct Effects {
    wanted: SpriteEffects,
    shown: Option<(Arc<SpriteHandles>, usize)>,
    material: Option<FrameShading>,
    is_only_outline: bool,
}

/// A material, as one frame has it.
#[derive(Clone, Copy)]
struct FrameShading {
    id: MaterialId,
    numbers: Vec4,
    maps: [Option<AssetId<Image>>; 4],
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
        Self { wanted, shown, material: None, is_only_outline: false }
    }

    /// None, for one of a sprite's frames.
    pub fn of_frame(sprite: Arc<SpriteHandles>, frame: usize) -> Self {
        Self { shown: Some((sprite, frame)), ..Self::new(default(), None) }
    }

    pub fn with_material(self, shading: Option<Shading>) -> Self {
        let material = shading.map(|Shading { id, numbers, maps }| {
            let maps = maps.each_ref().map(|name| Some(self.frame()?.map(name.as_ref()?)?.id()));
            FrameShading { id, numbers, maps }
        });
        Self { material, ..self }
    }

    /// Those of the sprite without its outline, and of that alone.
    pub fn split_off_outline(self) -> (Self, Self) {
        let body = Self { wanted: SpriteEffects { outline_width: 0.0, ..self.wanted }, ..self.clone() };
        (body, Self { is_only_outline: true, wanted: SpriteEffects { additive: false, ..self.wanted }, ..self })
    }

    /// Those that its material reads.
    pub fn maps(&self) -> [Option<AssetId<Image>>; 4] {
        self.material.map_or([None; 4], |material| material.maps)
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
    /// The quad's own texels, where it has an outline or a material.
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

/// What `material.wgsl` reads, after a record that has a material.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MaterialRecord {
    /// The greatest number stands for none.
    maps: [TextureId; 4],
    /// Only the first counts.
    id: [MaterialId; 4],
    numbers: [f32; 4],
    /// From texture coordinates to those of the untrimmed frame, and from those to the twins': a factor, and then an offset.
    to_frame: [f32; 4],
    to_twin: [f32; 4],
    /// What may be read of the twins.
    twin_rect: [f32; 4],
}

const MATERIAL_TEXELS: usize = size_of::<MaterialRecord>() / 16;

/// The material of the record that these texels start with, and the textures of its maps.
#[inline]
pub(super) fn material_of(record: &[Texel]) -> Option<(MaterialId, [Option<TextureId>; 4])> {
    let has_material = f32::from_bits(record[0][2]) as u8 & HAS_MATERIAL != 0;
    let [maps, [id, ..]] = *record.get(RECORD_TEXELS..).filter(|_| has_material)?.first_chunk()?;
    Some((id, maps.map(|map| Some(map).filter(|&map| map != TextureId::MAX))))
}

/// What a record is made for.
#[derive(Clone, Copy)]
pub(super) struct Subject {
    /// If it is drawn as one.
    pub quad: Option<Quad>,
    /// The texture coordinates that it shows.
    pub uv: Rect,
    pub image: AssetId<Image>,
    pub page: Form,
    pub mask_page: Option<Form>,
    pub maps: [Option<TextureId>; 4],
}

impl Effects {
    /// Appends its record to `texels`, unless it changes nothing. Only what is drawn as one quad can have an outline, and
    /// then this returns the share by which that must grow on each side.
    pub fn describe(&self, subject: Subject, texels: &mut Vec<Texel>) -> Option<Vec2> {
        let Subject { quad, image, page, mask_page, .. } = subject;
        let material = self.material.map(|material| self.describe_material(material, subject));
        let SpriteEffects { flash, grayscale, outline_color, outline_width, additive, .. } = self.wanted;
        let (mut record, mut ramp, mut growth) = (Record::zeroed(), &[][..], None);
        let mut features = if additive { IS_ADDITIVE } else { 0 };
        if self.is_only_outline {
            features |= IS_ONLY_OUTLINE;
        }
        if material.is_some() {
            features |= HAS_MATERIAL;
            record.outlined = corners(Rect { min: subject.uv.min * page.size, max: subject.uv.max * page.size });
        }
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
                let start = RECORD_TEXELS + material.map_or(0, |_| MATERIAL_TEXELS);
                record.ramp = [start, start + ramp.len().div_ceil(4)].map(|texel| texel as f32);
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
            texels.extend(material.into_iter().flat_map(bytemuck::cast::<_, [Texel; MATERIAL_TEXELS]>));
            // Each colour is its 24 bits as a number, which a float holds exactly.
            let number = |color: &Rgba| (u32::from_be_bytes(color.0) >> 8) as f32;
            texels.extend(ramp.chunks(4).map(|four| texel([0, 1, 2, 3].map(|at| four.get(at).map_or(-1.0, number)))));
        }
        growth
    }

    fn describe_material(&self, material: FrameShading, Subject { uv, image, maps, .. }: Subject) -> MaterialRecord {
        let (mut whole, mut on_twin, mut twin_rect) = (uv, Rect::default(), Rect::default());
        if let Some(frame) = self.frame() {
            let (page, corner) = (frame.page_size.as_vec2(), frame.rect.min.as_vec2() - frame.offset.as_vec2());
            on_twin = Rect { min: corner / page, max: (corner + frame.source_size.as_vec2()) / page };
            let Rect { min, max } = frame.rect.as_rect().inflate(-0.5);
            twin_rect = Rect { min: min / page, max: max / page };
            // Any other image is an untrimmed copy.
            whole = if frame.image.id() == image { on_twin } else { Rect { min: Vec2::ZERO, max: Vec2::ONE } };
        }
        MaterialRecord {
            maps: maps.map(|map| map.unwrap_or(TextureId::MAX)),
            id: [material.id; 4],
            numbers: material.numbers.into(),
            to_frame: corners(Rect { min: whole.size().recip(), max: -whole.min / whole.size() }),
            to_twin: corners(Rect { min: on_twin.size(), max: on_twin.min }),
            twin_rect: corners(twin_rect),
        }
    }
}

fn corners(Rect { min, max }: Rect) -> [f32; 4] {
    [min.x, min.y, max.x, max.y]
}

/// From 0 to 1, even if it is not a number.
fn unit(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

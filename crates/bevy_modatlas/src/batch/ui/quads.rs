//! One view's UI as the texels that `ui.wgsl` reads.

use bevy::math::Affine2;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::ui_render::ui_texture_slice_pipeline::ExtractedUiTextureSlice;
use bevy::ui_render::{ExtractedGlyph, ExtractedUiItem, ExtractedUiNode, NodeType, shader_flags, stack_z_offsets};

use super::slices;
use crate::atlas::substitute::Substitute;
use crate::batch::depth::depth;
use crate::batch::effects::{Effects, Subject};
use crate::batch::heap::{Texel, texel};
use crate::batch::quad::Quad;
use crate::batch::textures::{Form, Forms, TextureId};
use crate::version::patch::Patch;
use crate::version::ui;

/// These share a word with Bevy's own flags. A glyph is neither a box nor sliced.
const IS_BLANK: u32 = 1 << 29;
const IS_BOX: u32 = 1 << 30;
const IS_SLICED: u32 = 1 << 31;

/// What Bevy has listed.
#[derive(Clone, Copy)]
pub(super) enum Part<'a> {
    Node(&'a ExtractedUiNode, &'a [ExtractedGlyph]),
    Sliced(&'a ExtractedUiTextureSlice),
}

impl Part<'_> {
    /// What it shows of its image, unless that is all.
    fn pixels(&self) -> Option<Rect> {
        match *self {
            Self::Node(&ExtractedUiNode { item: ExtractedUiItem::Node { rect, atlas_scaling, .. }, .. }, _) => {
                atlas_scaling.map(|scaling| Rect { min: rect.min / scaling, max: rect.max / scaling })
            }
            Self::Node(..) => None,
            Self::Sliced(sliced) => sliced.atlas_rect,
        }
    }

    pub fn depth(&self) -> u32 {
        depth(match self {
            Self::Node(node, _) => node.z_order,
            Self::Sliced(sliced) => sliced.stack_index as f32 + stack_z_offsets::IMAGE,
        })
    }
}

pub(super) struct NodeEffects {
    pub effects: Effects,
    pub units_per_pixel: f32,
}

/// A quad is a head, its colour and its four corners. Four texels for its shape follow unless it is a glyph, and then
/// for a box its corners' points.
#[derive(Default)]
pub(super) struct UiQuads {
    pub texels: Vec<Texel>,
    /// Each quad's depth, and where it starts.
    pub places: Vec<(u32, u32)>,
    /// By id.
    pub textures: Vec<(AssetId<Image>, Form)>,
    ids: HashMap<AssetId<Image>, TextureId>,
    pub has_effects: bool,
}

/// What the quads of one part share.
#[derive(Clone, Copy)]
struct Look<'a> {
    depth: u32,
    clip: &'a ui::Clip,
    texture: TextureId,
    mask: TextureId,
    /// Where its effects start.
    record: Option<usize>,
    /// Of its image, in the pixels that Bevy counts in.
    size: Vec2,
    substitute: Option<Substitute>,
}

impl UiQuads {
    pub fn clear(&mut self) {
        self.texels.clear();
        self.places.clear();
        self.textures.clear();
        self.ids.clear();
        self.has_effects = false;
    }

    /// The texture and the mask of the quad that starts here.
    pub fn textures_at(&self, start: u32) -> [TextureId; 2] {
        let [_, texture, mask, _] = self.texels[start as usize];
        [texture, mask]
    }

    /// Nothing is drawn of an image that the device lacks.
    pub fn add(&mut self, part: &Part, effects: Option<&NodeEffects>, forms: &Forms) {
        let (image, clip) = match part {
            Part::Node(node, _) => (node.image, &node.clip),
            Part::Sliced(sliced) => (sliced.image, &sliced.clip),
        };
        let substitute = forms.substitute(image).filter(|it| part.pixels().is_none_or(|pixels| it.covers(pixels)));
        let Some(texture) = self.id_of(substitute.map_or(image, |it| it.page), forms) else { return };
        let size = substitute.map_or(self.textures[texture as usize].1.size, |it| it.size);
        let mut look = Look { depth: part.depth(), clip, texture, mask: texture, record: None, size, substitute };
        // Backgrounds and borders have none.
        let effects = effects.filter(|_| image != AssetId::default());
        match *part {
            Part::Sliced(sliced) => {
                self.add_effects(&mut look, effects, None, forms);
                let patch = unflipped(sliced.transform, Vec2::ZERO, sliced.rect, sliced.rect.max);
                // Its corners' coordinates are shares of the node.
                let shape = slices::describe(sliced, size, look.substitute.take());
                self.add_patch(look, &patch, IS_SLICED, sliced.color, &shape);
            }
            Part::Node(node, []) => self.add_box(look, node, effects, forms),
            Part::Node(node, glyphs) => {
                self.add_effects(&mut look, effects, None, forms);
                // Clipping can give even a space an area, if it is turned.
                for glyph in glyphs.iter().filter(|glyph| !glyph.rect.is_empty() || clip.is_some()) {
                    let patch = unflipped(node.transform, glyph.translation, glyph.rect, size);
                    let blank = if glyph.rect.is_empty() { IS_BLANK } else { 0 };
                    self.add_patch(look, &patch, shader_flags::TEXTURED | blank, glyph.color, &[]);
                }
            }
        }
    }

    fn add_box(&mut self, mut look: Look, node: &ExtractedUiNode, effects: Option<&NodeEffects>, forms: &Forms) {
        let ExtractedUiItem::Node { color, rect, atlas_scaling, flip_x, flip_y, border_radius, border, node_type } =
            node.item
        else {
            return;
        };
        let extent = atlas_scaling.map_or(rect.max, |scaling| look.size * scaling);
        let quad = effects
            .map(|it| Quad { size: rect.size() * it.units_per_pixel, ..Quad::of(rect, extent).on(look.substitute) });
        let margin = self.add_effects(&mut look, effects, quad, forms).unwrap_or_default() * rect.size();
        let [radius_x, radius_y] = ui::radii(border_radius);
        let round_outline = effects.filter(|_| margin != Vec2::ZERO && radius_x != [0.0; 4]);
        let size = match round_outline {
            Some(it) => Vec4::from((rect.size(), it.effects.outline_width() / it.units_per_pixel, 0.0)),
            None => Vec4::from((rect.size() + 2.0 * margin, Vec2::ZERO)),
        };
        let rect = Rect { min: rect.min - margin, max: rect.max + margin };
        let patch = Patch { flip: BVec2::new(flip_x, flip_y), ..unflipped(node.transform, Vec2::ZERO, rect, extent) };

        let textured = if node.image == AssetId::default() { shader_flags::UNTEXTURED } else { shader_flags::TEXTURED };
        let kind = match node_type {
            NodeType::Border(sides) => sides,
            NodeType::Inverted => shader_flags::INVERT,
            NodeType::Rect => 0,
        };
        let edges = Vec4::from((border.min_inset, border.max_inset));
        let shape = [texel(size), texel(edges), texel(radius_x), texel(radius_y)];
        self.add_patch(look, &patch, IS_BOX | textured | kind, color, &shape);
    }

    /// Returns the share by which `quad` must grow on each side, to hold its outline.
    #[inline]
    fn add_effects(
        &mut self,
        look: &mut Look,
        node: Option<&NodeEffects>,
        quad: Option<Quad>,
        forms: &Forms,
    ) -> Option<Vec2> {
        let effects = &node?.effects;
        let mask = effects.mask().and_then(|mask| self.id_of(mask.image.id(), forms));
        let ((image, page), start) = (self.textures[look.texture as usize], self.texels.len());
        let mask_page = mask.map(|mask| self.textures[mask as usize].1);
        let growth = effects
            .describe(Subject { quad, uv: Rect::EMPTY, image, page, mask_page, maps: [None; 4] }, &mut self.texels);
        (look.mask, look.record) = (mask.unwrap_or(look.texture), (self.texels.len() > start).then_some(start));
        self.has_effects |= look.record.is_some();
        growth
    }

    #[inline]
    fn add_patch(&mut self, look: Look, patch: &Patch, flags: u32, color: LinearRgba, shape: &[Texel]) {
        ui::clip(patch, look.clip, |corners| {
            let start = self.texels.len();
            self.places.push((look.depth, start as u32));
            // Counted back from the quad, so that it holds wherever the texels lie.
            let record = look.record.map_or(0, |record| start - record) as u32;
            self.texels.extend([[flags, look.texture, look.mask, record], texel(color.to_f32_array())]);
            let place = |uv| look.substitute.map_or(uv, |substitute| substitute.place(uv));
            self.texels.extend(corners.map(|it| texel(Vec4::from((it.position, place(it.uv))))));
            self.texels.extend(shape);
            if flags & IS_BOX != 0 {
                self.texels.extend([0, 2].map(|at| texel(Vec4::from((corners[at].point, corners[at + 1].point)))));
            }
        });
    }

    fn id_of(&mut self, image: AssetId<Image>, forms: &Forms) -> Option<TextureId> {
        self.ids.get(&image).copied().or_else(|| {
            let id = self.textures.len() as TextureId;
            self.textures.push((image, forms.of(image)?));
            self.ids.insert(image, id);
            Some(id)
        })
    }
}

fn unflipped(transform: Affine2, center: Vec2, rect: Rect, extent: Vec2) -> Patch {
    Patch { transform, center, rect, extent, flip: BVec2::FALSE }
}

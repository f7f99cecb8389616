//! Writing a sprite's or a text's quads into the heap, placed as Bevy would place them.

use bevy::math::Affine3A;
use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;
use bevy::sprite_render::ExtractedSlice;

use super::effects::Effects;
use super::heap::{Heap, Span, Texel, texel, texel_with};
use super::quad::Quad;
use super::textures::{Forms, TextureId, Textures};
use crate::platform::prefetch::prefetch;
use crate::version::drawn::{Drawn, Shape};

/// Its bottom edge with its texture, its left edge with its mask, their corner with its effects, its colour, and its
/// texture coordinates. `sprites.wgsl` reads them.
const QUAD_TEXELS: usize = 5;

/// Quads that are sorted as one: a sprite, or a run of glyphs.
#[derive(Clone, Copy, Default)]
pub(super) struct Item {
    quads: Span,
    effects: Span,
    texture: Option<TextureId>,
    mask: Option<TextureId>,
    /// Of its last quad, in the entity's own space.
    corner: Vec2,
    size: Vec2,
}

impl Item {
    pub fn span(&self) -> Span {
        self.quads
    }

    /// One for each quad.
    #[inline]
    pub fn addresses(&self) -> impl Iterator<Item = u32> + use<> {
        self.quads.addresses().step_by(QUAD_TEXELS)
    }

    pub fn has_effects(&self) -> bool {
        self.effects.len > 0
    }
}

#[derive(Resource)]
pub(super) struct Quads {
    pub heap: Heap,
    pub textures: Textures,
    /// The items that have any.
    pub with_effects: usize,
    record: Vec<Texel>,
}

impl FromWorld for Quads {
    fn from_world(world: &mut World) -> Self {
        Self::new(world.resource())
    }
}

#[inline]
fn edges(affine: &Affine3A, corner: Vec2, size: Vec2) -> [Vec3A; 3] {
    [affine.matrix3.x_axis * size.x, affine.matrix3.y_axis * size.y, affine.transform_point3a((corner, 0.0).into())]
}

impl Quads {
    pub fn new(device: &RenderDevice) -> Self {
        let heap = Heap::new(device.limits().max_texture_dimension_2d);
        Self { heap, textures: default(), with_effects: 0, record: Vec::new() }
    }

    /// It has no quads until its image has loaded.
    #[inline]
    pub fn set(
        &mut self,
        item: &mut Item,
        drawn: &Drawn,
        slices: &[ExtractedSlice],
        effects: Option<&Effects>,
        forms: &Forms,
    ) {
        let substitute = forms.substitute(drawn.image).filter(|substitute| match drawn.shape {
            Shape::Quad { texels, .. } => texels.is_none_or(|texels| substitute.covers(texels)),
            Shape::Slices(ref places) => slices[places.clone()].iter().all(|slice| substitute.covers(slice.rect)),
        });
        self.textures.exchange(&mut item.texture, Some(substitute.map_or(drawn.image, |it| it.page)), forms);
        self.textures.exchange(&mut item.mask, effects.and_then(Effects::mask).map(|mask| mask.image.id()), forms);
        let Some(size) = item.texture.and_then(|id| self.textures[id].form).map(|form| form.size) else {
            return self.write(item, drawn, std::iter::empty(), None);
        };
        let size = substitute.map_or(size, |substitute| substitute.size);
        match drawn.shape {
            Shape::Quad { anchor, texels, size: asked, scaling } => {
                let own = Quad::of(texels.unwrap_or(Rect { min: Vec2::ZERO, max: size }), size).flipped(drawn.flip);
                self.write(item, drawn, std::iter::once(own.placed(anchor, asked, scaling).on(substitute)), effects);
            }
            Shape::Slices(ref places) => {
                let parts = slices[places.clone()].iter().map(|slice| Quad {
                    corner: slice.offset - slice.size / 2.0,
                    size: slice.size,
                    ..Quad::of(slice.rect, size).flipped(drawn.flip).on(substitute)
                });
                self.write(item, drawn, parts, effects);
            }
        }
    }

    /// Does nothing unless it is one quad, and says whether it is.
    #[inline]
    pub fn move_to(&mut self, item: &Item, transform: &GlobalTransform) -> bool {
        let is_one = item.quads.len as usize == QUAD_TEXELS;
        if is_one {
            let texels = self.heap.get_mut(item.quads.start..item.quads.start + 3);
            for (texel, vector) in texels.iter_mut().zip(edges(&transform.affine(), item.corner, item.size)) {
                *texel = texel_with(vector, texel[3]);
            }
        }
        is_one
    }

    #[inline]
    pub fn prefetch(&self, item: &Item) {
        self.heap.starting_at(item.quads.start).first_chunk::<QUAD_TEXELS>().into_iter().for_each(prefetch);
    }

    pub fn free(&mut self, item: Item) {
        self.with_effects -= usize::from(item.has_effects());
        self.heap.free(item.quads);
        self.heap.stop_sharing(item.effects);
        item.texture.into_iter().chain(item.mask).for_each(|texture| self.textures.release(texture));
    }

    /// The texture and the mask of the quad at this address.
    #[inline]
    pub fn textures_at(&self, address: u32) -> [TextureId; 2] {
        [0, 1].map(|texel| self.heap.get(address + texel)[3])
    }

    #[inline]
    fn write(
        &mut self,
        item: &mut Item,
        drawn: &Drawn,
        quads: impl ExactSizeIterator<Item = Quad> + Clone,
        effects: Option<&Effects>,
    ) {
        let mut growth = None;
        if effects.is_some() || item.has_effects() {
            let mut visible = quads.clone().filter(|quad| quad.size.element_product() != 0.0);
            let only = visible.next().filter(|_| visible.next().is_none());
            growth = self.set_effects(item, drawn.image, effects, only);
        }
        if item.quads.len as usize != quads.len() * QUAD_TEXELS {
            self.heap.free(item.quads);
            item.quads = self.heap.allocate(quads.len() * QUAD_TEXELS);
        }
        let (texture, affine) = (item.texture.unwrap_or_default(), drawn.transform.affine());
        for (address, quad) in item.addresses().zip(quads) {
            let quad = growth.map_or(quad, |share| quad.grown(share));
            let [across, up, corner] = edges(&affine, quad.corner, quad.size);
            let texels: [Texel; QUAD_TEXELS] = [
                texel_with(across, texture),
                texel_with(up, item.mask.unwrap_or(texture)),
                texel_with(corner, item.effects.start),
                texel(drawn.color.to_f32_array()),
                texel([quad.uv.x, quad.uv.y, quad.uv_span.x, quad.uv_span.y]),
            ];
            self.heap.write(address, &texels);
            (item.corner, item.size) = (quad.corner, quad.size);
        }
    }

    /// Returns the share by which its `only` quad must grow on each side, to hold its outline.
    fn set_effects(
        &mut self,
        item: &mut Item,
        image: AssetId<Image>,
        effects: Option<&Effects>,
        only: Option<Quad>,
    ) -> Option<Vec2> {
        let [page, mask_page] = [item.texture, item.mask].map(|id| self.textures[id?].form);
        self.record.clear();
        let growth =
            effects.zip(page).and_then(|(it, page)| it.describe(only, image, page, mask_page, &mut self.record));
        self.with_effects -= usize::from(item.has_effects());
        let old = std::mem::replace(&mut item.effects, self.heap.share(&self.record));
        self.heap.stop_sharing(old);
        self.with_effects += usize::from(item.has_effects());
        growth.filter(|_| item.has_effects())
    }
}

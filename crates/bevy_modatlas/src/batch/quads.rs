//! Writing a sprite's or a text's quads into the heap, placed as Bevy would place them.

use bevy::math::Affine3A;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;
use bevy::sprite_render::ExtractedSlice;

use super::batches::Needs;
use super::effects::{Effects, Subject, material_of};
use super::heap::{Heap, Span, Texel, texel, texel_with};
use super::materials::MaterialId;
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
    /// How many records are held, and how many of each material.
    pub with_effects: usize,
    materials: HashMap<MaterialId, usize>,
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
        Self { heap, textures: default(), with_effects: 0, materials: default(), record: Vec::new() }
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
            return self.write(item, drawn, std::iter::empty(), None, forms);
        };
        let size = substitute.map_or(size, |substitute| substitute.size);
        match drawn.shape {
            Shape::Quad { anchor, texels, size: asked, scaling } => {
                let own = Quad::of(texels.unwrap_or(Rect { min: Vec2::ZERO, max: size }), size).flipped(drawn.flip);
                self.write(
                    item,
                    drawn,
                    std::iter::once(own.placed(anchor, asked, scaling).on(substitute)),
                    effects,
                    forms,
                );
            }
            Shape::Slices(ref places) => {
                let parts = slices[places.clone()].iter().map(|slice| Quad {
                    corner: slice.offset - slice.size / 2.0,
                    size: slice.size,
                    ..Quad::of(slice.rect, size).flipped(drawn.flip).on(substitute)
                });
                self.write(item, drawn, parts, effects, forms);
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
        self.heap.free(item.quads);
        self.release_record(item.effects);
        item.texture.into_iter().chain(item.mask).for_each(|texture| self.textures.release(texture));
    }

    /// Those that anything is drawn with.
    pub fn materials(&self) -> impl ExactSizeIterator<Item = MaterialId> {
        self.materials.keys().copied()
    }

    /// Of the quad at this address.
    #[inline]
    pub fn needs_at(&self, address: u32) -> Needs {
        let [texture, mask, record] = [0, 1, 2].map(|texel| self.heap.get(address + texel)[3]);
        self.needs([texture, mask], record)
    }

    /// Of a quad whose record is at this address.
    #[inline]
    pub fn needs(&self, textures: [TextureId; 2], record: u32) -> Needs {
        Needs { textures, material: (record != 0).then(|| material_of(self.heap.starting_at(record))).flatten() }
    }

    #[inline]
    fn write(
        &mut self,
        item: &mut Item,
        drawn: &Drawn,
        quads: impl ExactSizeIterator<Item = Quad> + Clone,
        effects: Option<&Effects>,
        forms: &Forms,
    ) {
        let mut growth = None;
        if effects.is_some() || item.has_effects() {
            let mut visible = quads.clone().filter(|quad| quad.size.element_product() != 0.0);
            let only = visible.next().filter(|_| visible.next().is_none());
            let uv = quads.clone().map(Quad::uv_rect).fold(Rect::EMPTY, |all, own| all.union(own));
            let [page, mask_page] = [item.texture, item.mask].map(|id| self.textures[id?].form);
            let old = std::mem::take(&mut item.effects);
            if let Some((effects, page)) = effects.zip(page) {
                let subject = Subject { quad: only, uv, image: drawn.image, page, mask_page, maps: [None; 4] };
                (item.effects, growth) = self.hold_record(effects, subject, forms);
            }
            self.release_record(old);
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

    /// Holds the textures of its maps too. Also returns the share by which the subject's quad must grow on each side, to hold
    /// its outline.
    pub fn hold_record(&mut self, effects: &Effects, subject: Subject, forms: &Forms) -> (Span, Option<Vec2>) {
        let maps = effects.maps().map(|map| Some(self.textures.hold(map?, forms)));
        self.record.clear();
        let growth = effects.describe(Subject { maps, ..subject }, &mut self.record);
        let span = self.heap.share(&self.record);
        if span.len == 0 {
            maps.into_iter().flatten().for_each(|map| self.textures.release(map));
            return (span, None);
        }
        self.with_effects += 1;
        if let Some((material, _)) = material_of(&self.record) {
            *self.materials.entry(material).or_default() += 1;
            self.textures.changes += 1;
        }
        (span, growth)
    }

    pub fn release_record(&mut self, span: Span) {
        if span.len == 0 {
            return;
        }
        self.with_effects -= 1;
        if let Some((material, maps)) = material_of(self.heap.starting_at(span.start)) {
            maps.into_iter().flatten().for_each(|map| self.textures.release(map));
            self.textures.changes += 1;
            let holders = self.materials.entry(material).or_insert(1);
            *holders -= 1;
            if *holders == 0 {
                self.materials.remove(&material);
            }
        }
        self.heap.stop_sharing(span);
    }
}

//! Keeping each `SpriteList` in the heap, as `lists.wgsl` reads it.

use std::sync::Arc;

use bevy::ecs::entity::EntityHashMap;
use bevy::math::Affine3A;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::Extract;

use super::batches::Needs;
use super::effects::{Effects, Subject};
use super::heap::{CLOCK, Heap, Span, Texel, texel, texel_with};
use super::materials::{MaterialId, Materials, Shading};
use super::quad::Quad;
use super::quads::Quads;
use super::textures::{DeviceImages, Forms, TextureId};
use crate::atlas::handles::FrameHandles;
use crate::draw::figure::Member;
use crate::draw::list::SpriteList;
use crate::draw::list::animation::{Animation, Moment, ticks_of_clock};
use crate::draw::list::listed::ListedSprite;
use crate::draw::list::settled::{BLOCK, Revision, Settled};
use crate::draw::material::WithMaterial;

/// Marks the address of a listed sprite among those of quads.
pub(super) const IS_LISTED: u32 = 1 << 31;
/// Its place with its name's address, and then its colour, moment and rotation.
const SPRITE_TEXELS: usize = 2;
/// These share a word with its name's address.
const FLIP_X: u32 = 1 << 28;
const FLIP_Y: u32 = 1 << 29;
const HAS_FRAME: u32 = 1 << 30;

#[derive(Resource, Default)]
pub(super) struct Lists {
    pub by_entity: EntityHashMap<KeptList>,
    /// By the address of each name's texel, which holds the addresses of its animation, its list's transform and its table.
    names: HashMap<u32, KeptName>,
    clock: i32,
}

#[derive(Default)]
struct KeptName {
    animation: Option<Animation>,
    frames: Span,
    /// One for each frame.
    textures: Vec<TextureId>,
    /// With a material: one for each frame, and the table of their addresses.
    records: Vec<Span>,
    table: Span,
}

#[derive(Default)]
pub(super) struct KeptList {
    transform: Span,
    names: Vec<Span>,
    names_revision: Revision,
    material: Option<(MaterialId, Vec4)>,
    blocks: Vec<Span>,
    pub affine: Affine3A,
    pub len: usize,
    /// These are as in [`Settled`].
    pub reach: f32,
    pub boxes: Vec<Rect>,
    pub depths: [f32; 2],
    pub revision: Revision,
    pub changed: Option<(Revision, Vec<u32>)>,
}

pub(super) fn extract(
    lists: Extract<Query<(Entity, &SpriteList, &GlobalTransform, Option<&WithMaterial>, Option<&Member>)>>,
    materials: Res<Materials>,
    images: Extract<Res<Assets<Image>>>,
    time: Extract<Res<Time<Virtual>>>,
    device_images: DeviceImages,
    quads: ResMut<Quads>,
    kept: ResMut<Lists>,
) {
    let (Lists { by_entity, names, clock }, quads) = (kept.into_inner(), quads.into_inner());
    let forms = device_images.forms(Some(&images));
    for (_, mut gone) in by_entity.extract_if(|&entity, _| !lists.contains(entity)) {
        gone.keep_names(0, names, quads);
        gone.blocks.into_iter().chain([gone.transform]).for_each(|span| quads.heap.free(span));
    }
    for (entity, list, transform, material, member) in &lists {
        let (kept, settled) = (by_entity.entry(entity).or_default(), list.settled());
        kept.place(transform.affine(), &mut quads.heap);
        let shading = Member::choose(member, (None, material)).1.and_then(|material| materials.shading(material));
        let material = shading.map(|shading| (shading.id, shading.numbers));
        let is_shaded_anew = std::mem::replace(&mut kept.material, material) != material || materials.has_other_maps;
        if kept.names_revision != settled.names_revision || is_shaded_anew {
            kept.follow_names(settled, (shading, is_shaded_anew), names, quads, &forms);
        }
        if kept.revision != settled.revision {
            kept.follow_sprites(list, &mut quads.heap);
        }
        *clock = ticks_of_clock(&time);
    }
    // Otherwise a scene at rest would have something to send in each frame.
    let seconds = if quads.materials().len() > 0 { time.elapsed_secs_wrapped() } else { 0.0 };
    quads.heap.write(CLOCK, &[[*clock as u32, seconds.to_bits(), 0, 0]]);
}

impl Lists {
    /// Of the frame that the listed sprite at this address shows now.
    pub fn needs_at(&self, address: u32, quads: &Quads) -> Option<Needs> {
        let (word, moment) = (quads.heap.get(address)[3], quads.heap.get(address + 1)[2]);
        let KeptName { animation, textures, records, .. } = self.names.get(&(word % FLIP_X))?;
        let animation = animation.as_ref()?;
        let moment = if word & HAS_FRAME == 0 { Moment::Phase(moment as i32) } else { Moment::Frame(moment) };
        let frame = animation.frame_at(moment, self.clock);
        Some(quads.needs([textures[frame]; 2], records.get(frame).map_or(0, |record| record.start)))
    }
}

impl KeptList {
    /// `None` if it isn't drawn.
    #[inline]
    pub fn sprite(&self, index: usize, heap: &Heap) -> Option<(Vec3, u32)> {
        let address = self.address(index)?;
        let [x, y, z, name] = heap.get(address);
        (name != 0).then(|| (Vec3::from([x, y, z].map(f32::from_bits)), address))
    }

    #[inline]
    fn address(&self, index: usize) -> Option<u32> {
        let block = self.blocks.get(index / BLOCK).filter(|block| block.len > 0 && index < self.len)?;
        Some(block.start + (index % BLOCK * SPRITE_TEXELS) as u32)
    }

    fn place(&mut self, affine: Affine3A, heap: &mut Heap) {
        let (axes, shift) = (affine.matrix3, affine.translation.to_array().map(f32::to_bits));
        let texels = [0, 1, 2].map(|axis| texel_with(axes.col(axis), shift[axis]));
        if self.transform.len == 0 {
            self.transform = heap.allocate(texels.len());
        }
        heap.write(self.transform.start, &texels[..self.transform.len as usize]);
        self.affine = affine;
    }

    fn keep_names(&mut self, count: usize, names: &mut HashMap<u32, KeptName>, quads: &mut Quads) {
        for span in self.names.drain(count.min(self.names.len())..) {
            names.remove(&span.start).into_iter().for_each(|name| name.free(quads));
            quads.heap.free(span);
        }
    }

    /// A name keeps its address, so a new atlas touches no sprite.
    fn follow_names(
        &mut self,
        settled: &Settled,
        (shading, is_shaded_anew): (Option<Shading>, bool),
        names: &mut HashMap<u32, KeptName>,
        quads: &mut Quads,
        forms: &Forms,
    ) {
        self.keep_names(settled.names.len(), names, quads);
        self.names.resize_with(settled.names.len(), || quads.heap.allocate(1));
        let has_room = |span: &Span| span.len > 0 && self.transform.len > 0;
        for (span, (_, animation)) in self.names.iter().zip(&settled.names).filter(|(span, _)| has_room(span)) {
            let kept = names.entry(span.start).or_default();
            let sprite = |animation: &Option<Animation>| animation.as_ref().map(|it| Arc::as_ptr(&it.sprite));
            if sprite(&kept.animation) != sprite(animation) || is_shaded_anew {
                let new = animation
                    .as_ref()
                    .map_or_else(default, |animation| KeptName::new(animation, shading, quads, forms));
                std::mem::replace(kept, new).free(quads);
            }
            quads.heap.write(span.start, &[[kept.frames.start, self.transform.start, kept.table.start, 0]]);
        }
        (self.names_revision, self.reach) = (settled.names_revision, settled.reach);
    }

    fn follow_sprites(&mut self, list: &SpriteList, heap: &mut Heap) {
        let (settled, len) = (list.settled(), list.len().min(list.settled().boxes.len() * BLOCK));
        self.blocks.drain(len.div_ceil(BLOCK).min(self.blocks.len())..).for_each(|block| heap.free(block));
        self.blocks.resize_with(len.div_ceil(BLOCK), || heap.allocate(BLOCK * SPRITE_TEXELS));
        self.changed = settled.changed.clone().filter(|(before, _)| *before == self.revision);
        (self.len, self.depths, self.revision) = (len, settled.depths, settled.revision);

        let describe = |index: usize| {
            let named = list.get(index).and_then(|(sprite, name)| Some((sprite, self.names.get(name)?.start)));
            named.filter(|(sprite, _)| sprite.is_drawn()).map_or([[0; 4]; SPRITE_TEXELS], describe_sprite)
        };
        let Some((_, changed)) = &self.changed else {
            for (first, block) in (0..).step_by(BLOCK).zip(&self.blocks) {
                let (sprites, _) = heap.get_mut(block.addresses()).as_chunks_mut();
                (first..).zip(sprites).for_each(|(index, texels)| *texels = describe(index));
            }
            return self.boxes.clone_from(&settled.boxes);
        };
        self.boxes.resize(settled.boxes.len(), Rect::EMPTY);
        for index in changed.iter().map(|&index| index as usize) {
            if let Some(address) = self.address(index) {
                heap.get_mut(address..address + SPRITE_TEXELS as u32).copy_from_slice(&describe(index));
                self.boxes[index / BLOCK] = settled.boxes[index / BLOCK];
            }
        }
    }
}

#[inline]
fn describe_sprite((sprite, name): (&ListedSprite, u32)) -> [Texel; SPRITE_TEXELS] {
    // The upper half of a float is right to a quarter of an 8-bit step, and can be brighter than white.
    let [red, green, blue, alpha] = sprite.color.to_f32_array().map(|it| it.to_bits().saturating_add(1 << 15) >> 16);
    let (moment, kind) = match Moment::of(sprite) {
        Moment::Frame(frame) => (frame, HAS_FRAME),
        Moment::Phase(phase) => (phase as u32, 0),
    };
    let flags = (u32::from(sprite.flip_x) * FLIP_X) | (u32::from(sprite.flip_y) * FLIP_Y) | kind;
    [
        texel_with(sprite.translation.into(), if name == 0 { 0 } else { name | flags }),
        [red | green << 16, blue | alpha << 16, moment, sprite.rotation.to_bits()],
    ]
}

impl KeptName {
    /// A head, and then for each frame its rect, its texture coordinates, and its end, texture and untrimmed centre.
    fn new(animation: &Animation, shading: Option<Shading>, quads: &mut Quads, forms: &Forms) -> Self {
        let (frames, ends) = (animation.frames(), &animation.ends);
        let textures: Vec<_> = frames.iter().map(|frame| quads.textures.hold(frame.image.id(), forms)).collect();
        let end = if animation.sprite.play().is_some() { ends[ends.len() - 1] } else { 1 };
        let mut texels = vec![[ends.len() as u32, animation.cycle, end, animation.start_of_last()]];
        for ((frame, &end), &texture) in frames.iter().zip(&**ends).zip(&textures) {
            let (rect, middle) = (animation.rect_of(frame, BVec2::FALSE), -animation.sprite.anchor * frame.size);
            let Quad { uv, uv_span, .. } = Quad::of(frame.rect.as_rect(), frame.page_size.as_vec2());
            texels.extend([
                texel([rect.min.x, rect.min.y, rect.width(), rect.height()]),
                texel([uv.x, uv.y, uv_span.x, uv_span.y]),
                [end, texture, middle.x.to_bits(), middle.y.to_bits()],
            ]);
        }
        let record = |frame: &FrameHandles| {
            let effects = Effects::of_frame(animation.sprite.clone(), frame.texture_atlas.index).with_material(shading);
            let (uv, image) = (frame.uv_rect(), frame.image.id());
            let subject = |page| Subject { quad: None, uv, image, page, mask_page: None, maps: [None; 4] };
            forms.of(image).map_or_else(default, |page| quads.hold_record(&effects, subject(page), forms).0)
        };
        let records: Vec<Span> = frames.iter().filter(|_| shading.is_some()).map(record).collect();
        let table = quads.heap.share(&Vec::from_iter(records.iter().map(|record| [record.start, 0, 0, 0])));
        Self { animation: Some(animation.clone()), frames: quads.heap.share(&texels), textures, records, table }
    }

    fn free(self, quads: &mut Quads) {
        [self.frames, self.table].into_iter().for_each(|span| quads.heap.stop_sharing(span));
        self.records.into_iter().for_each(|record| quads.release_record(record));
        self.textures.into_iter().for_each(|texture| quads.textures.release(texture));
    }
}

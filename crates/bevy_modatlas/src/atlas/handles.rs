//! One sprite's handles, and its frames' geometry.

use std::sync::Arc;

use bevy::image::TRANSPARENT_IMAGE_HANDLE;
use bevy::prelude::*;
use bevy::sprite::{Anchor, BorderRect};
use modatlas::{Data, Filter, Play, Rgba};

use super::marks::Marks;

/// A named picture or animation.
#[derive(Clone, Debug)]
pub struct SpriteHandles {
    pub(crate) name: Arc<str>,
    pub(crate) mod_id: Arc<str>,
    pub(crate) size: Vec2,
    pub(crate) anchor: Vec2,
    pub(crate) nine_slice: Option<BorderRect>,
    pub(crate) play: Play,
    pub(crate) facings: u32,
    /// The frames of one facing.
    pub(crate) length: u32,
    /// In degrees.
    pub(crate) first_facing: f32,
    pub(crate) facings_per_degree: f32,
    /// Of one facing's frames together. Infinite if it doesn't play.
    pub(crate) seconds: f32,
    pub(crate) is_on_one_page: bool,
    /// Whether Bevy draws each frame right from the first one's handles, and its index.
    pub(crate) is_plain: bool,
    pub(crate) frames: Box<[FrameHandles]>,
    pub(crate) team: Option<Box<TeamHandles>>,
    pub(crate) marks: Option<Box<Marks>>,
    pub(crate) on_demand_group: Option<Arc<str>>,
}

/// See [`modatlas::TeamArea`].
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "render"), expect(dead_code, reason = "only a renderer colours teams"))]
pub(crate) struct TeamHandles {
    pub ramp: Box<[Rgba]>,
    pub brightest: f32,
    pub frames: Box<[FrameHandles]>,
}

/// What a frame lies on.
pub(crate) struct PageTexture {
    pub image: Handle<Image>,
    pub twins: Twins,
    pub size: UVec2,
    pub filter: Filter,
}

/// The textures that hold a page's maps, by the names of those. It is one word, since each frame has it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Twins(Option<Arc<Vec<(Arc<str>, Handle<Image>)>>>);

impl Twins {
    pub fn new(all: impl Iterator<Item = (Arc<str>, Handle<Image>)>) -> Self {
        Self(Some(Vec::from_iter(all)).filter(|all| !all.is_empty()).map(Arc::new))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Handle<Image>)> {
        self.0.iter().flat_map(|all| all.iter()).map(|(name, image)| (&**name, image))
    }

    pub fn get(&self, name: &str) -> Option<&Handle<Image>> {
        self.iter().find(|(own, _)| *own == name).map(|(_, image)| image)
    }
}

impl SpriteHandles {
    /// `place` gives the texture of a frame's page.
    pub(crate) fn new(
        name: Arc<str>,
        sprite: &modatlas::Sprite,
        layout: &Handle<TextureAtlasLayout>,
        mut place: impl FnMut(u32) -> PageTexture,
    ) -> Self {
        let anchor = Vec2::from(sprite.anchor);
        let mut frame = |(index, frame): (usize, &modatlas::Frame)| {
            let PageTexture { image, twins, size: page_size, filter } = place(frame.page);
            let (whole, kept) = (UVec2::from(frame.source_size).as_vec2(), rect_of(frame).size().as_vec2());
            FrameHandles {
                share: kept / whole,
                center: ((UVec2::from(frame.offset).as_vec2() + kept / 2.0) / whole - 0.5) * vec2(1.0, -1.0),
                image,
                twins,
                texture_atlas: TextureAtlas { layout: layout.clone(), index },
                page_size,
                is_linear: filter != Filter::Nearest,
                layer: frame.layer,
                rect: rect_of(frame),
                offset: frame.offset.into(),
                source_size: frame.source_size.into(),
                size: frame.size.into(),
                anchor,
                seconds: frame.duration_ms.map_or(f32::INFINITY, |milliseconds| milliseconds / 1000.0),
                starts_at: 0.0,
            }
        };
        let mut frames: Box<[_]> = sprite.frames.iter().enumerate().map(&mut frame).collect();
        let (length, mut seconds) = (frames.len() / sprite.facings as usize, 0.0);
        for frame in &mut frames[..length] {
            (frame.starts_at, seconds) = (seconds, seconds + frame.seconds);
        }
        let team = sprite.team.as_ref().map(|team| TeamHandles {
            ramp: team.ramp[..].into(),
            brightest: team.brightest,
            frames: team.frames.iter().enumerate().map(frame).collect(),
        });
        let is_on_one_page = sprite.frames.iter().all(|frame| frame.page == sprite.frames[0].page);
        let is_whole = |it: &FrameHandles| it.rect.size() == it.source_size && it.size == it.source_size.as_vec2();
        Self {
            is_on_one_page,
            is_plain: is_on_one_page && frames.iter().all(is_whole),
            name,
            mod_id: sprite.mod_id.clone(),
            size: sprite.size.into(),
            anchor,
            nine_slice: sprite.nine_slice.map(|slice| BorderRect {
                min_inset: vec2(slice.left, slice.top),
                max_inset: vec2(slice.right, slice.bottom),
            }),
            play: sprite.play,
            facings: sprite.facings,
            length: length as u32,
            first_facing: sprite.first_facing,
            facings_per_degree: sprite.facings as f32 / 360.0,
            marks: Marks::of(sprite),
            on_demand_group: None,
            seconds,
            frames,
            team: team.map(Box::new),
        }
    }

    /// Its frames, and then its team area's.
    pub(crate) fn all_frames(&self) -> impl Iterator<Item = &FrameHandles> {
        self.frames.iter().chain(self.team.iter().flat_map(|team| &team.frames))
    }

    pub(crate) fn layout(&self) -> AssetId<TextureAtlasLayout> {
        self.frames[0].texture_atlas.layout.id()
    }

    /// Whether anything but its own frames has a handle to its layout.
    pub(crate) fn is_held_elsewhere(&self) -> bool {
        let own = self.frames.len() + self.team.as_ref().map_or(0, |team| team.frames.len());
        matches!(&self.frames[0].texture_atlas.layout, Handle::Strong(layout) if Arc::strong_count(layout) > own)
    }

    /// Whether its definition has a `team`, so that it can take a team's colour.
    pub fn has_team(&self) -> bool {
        self.team.is_some()
    }

    /// `false` while its group waits to be [loaded on demand](crate::SpriteGroups), and in a game
    /// [without pixels](crate::ModAtlasPlugin::without_pixels). Its frames then show nothing, and all else is known.
    pub fn is_loaded(&self) -> bool {
        self.frames[0].image != TRANSPARENT_IMAGE_HANDLE
    }

    /// Normalized.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The highest layer that shaped it: a mod's id, or `base`.
    pub fn mod_id(&self) -> &str {
        &self.mod_id
    }

    /// The logical size that holds each of its frames. An HD pack doesn't change it.
    pub fn size(&self) -> Vec2 {
        self.size
    }

    /// Its definition's anchor.
    pub fn anchor(&self) -> Anchor {
        Anchor(self.anchor)
    }

    /// The edges that don't stretch, in logical units.
    pub fn nine_slice(&self) -> Option<BorderRect> {
        self.nine_slice
    }

    /// What happens after the last frame. `None` if it doesn't play.
    pub fn play(&self) -> Option<Play> {
        self.frames[0].seconds.is_finite().then_some(self.play)
    }

    /// At least one. They run facing after facing, clockwise from north.
    pub fn frames(&self) -> &[FrameHandles] {
        &self.frames
    }

    /// How many directions it shows: at least 1.
    pub fn facings(&self) -> usize {
        self.facings as usize
    }

    /// Sorted. Each is also the sprite `<name>/<clip>`.
    pub fn clips(&self) -> impl Iterator<Item = &str> {
        self.marks.iter().flat_map(|marks| &marks.clips).map(|clip| &**clip)
    }

    /// Where a point of its definition is in one of its frames: in logical units from the anchor, y up.
    pub fn point(&self, name: &str, frame: usize) -> Option<Vec2> {
        Some((self.point_as_anchor(name, frame)? - self.anchor) * self.size)
    }

    /// Its definition's `data`.
    pub fn data(&self) -> Option<&Data> {
        self.marks.as_ref()?.data.as_deref()
    }

    pub(crate) fn point_as_anchor(&self, name: &str, frame: usize) -> Option<Vec2> {
        self.marks.as_ref()?.point(name, frame)
    }

    /// Whether what is attached to the point lies behind this frame. `None` if the point doesn't say.
    pub(crate) fn is_behind(&self, name: &str, frame: usize) -> Option<bool> {
        Some(self.marks.as_ref()?.behind.get(name)?.contains(&(frame as u32 / self.length)))
    }

    /// Sorted by frame.
    #[inline]
    pub(crate) fn events(&self) -> &[(u32, Arc<str>)] {
        self.marks.as_ref().map_or(&[], |marks| &marks.events)
    }
}

pub(crate) fn rect_of(frame: &modatlas::Frame) -> URect {
    let [x, y, width, height] = frame.rect;
    URect::new(x, y, x + width, y + height)
}

/// Where one frame lies.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FrameHandles {
    /// Its page. Under `output: Image` that holds this frame alone, untrimmed.
    pub image: Handle<Image>,
    /// The layout of its sprite's frames, whose index is the frame's number. A `Sprite` or an `ImageNode` that has it is
    /// drawn as the untrimmed frame would be, in logical units.
    pub texture_atlas: TextureAtlas,
    /// Its layer under `output: Array`, which is a tile's `tileset_index`. It stays while the game runs.
    pub layer: u32,
    /// On the page, in texels.
    pub rect: URect,
    /// The rect's corner within the untrimmed frame, in texels, y down.
    pub offset: UVec2,
    /// The untrimmed frame, in texels.
    pub source_size: UVec2,
    /// The untrimmed frame, in logical units.
    pub size: Vec2,
    twins: Twins,
    pub(crate) page_size: UVec2,
    #[cfg_attr(not(feature = "render"), expect(dead_code, reason = "only effects filter by hand"))]
    pub(crate) is_linear: bool,
    anchor: Vec2,
    /// The rect's size as a share of the untrimmed frame, and its centre as an anchor of that.
    share: Vec2,
    center: Vec2,
    /// Infinite if it doesn't play.
    pub(crate) seconds: f32,
    /// In the first facing: the seconds of the frames before it.
    pub(crate) starts_at: f32,
}

impl FrameHandles {
    /// Its rect as texture coordinates, for a material.
    pub fn uv_rect(&self) -> Rect {
        let (rect, page) = (self.rect.as_rect(), self.page_size.as_vec2());
        Rect::from_corners(rect.min / page, rect.max / page)
    }

    /// The twin of its page that holds the map of this name, at the same [`rect`](Self::rect).
    pub fn map(&self, name: &str) -> Option<&Handle<Image>> {
        self.twins.get(name)
    }

    /// How long it is shown, if its sprite plays.
    pub fn duration(&self) -> Option<std::time::Duration> {
        std::time::Duration::try_from_secs_f32(self.seconds).ok()
    }

    /// A plain sprite with its handles, and its definition's anchor. Unlike an [`AtlasSprite`](crate::AtlasSprite), it
    /// neither plays nor follows reloads.
    pub fn sprite(&self) -> (Sprite, Anchor) {
        (Sprite::from_atlas_image(self.image.clone(), self.texture_atlas.clone()), Anchor(self.anchor))
    }

    /// The size and anchor of the quad that puts the rect where it lies in an untrimmed frame of
    /// `size` and `anchor`.
    #[inline]
    pub(crate) fn quad(&self, size: Vec2, anchor: Vec2, flip: BVec2) -> (Vec2, Vec2) {
        (size * self.share, (anchor - Vec2::select(flip, -self.center, self.center)) / self.share)
    }
}

//! Sprites described without code, and the same descriptions built in Rust.

mod cut;
mod doubts;
pub(crate) mod edit;
pub(crate) mod facings;
pub(crate) mod file;
mod frame_list;
pub(crate) mod lineage;
pub(crate) mod map;
pub(crate) mod point;
pub(crate) mod team;
pub(crate) mod template;
pub(crate) mod validate;
pub(crate) mod weight;

use std::collections::BTreeMap;

use glam::Vec2;
use serde::{Deserialize, Serialize};

pub use self::cut::{Grid, Strip};
use self::edit::Edit;
use self::facings::{Facings, Layout};
use self::map::MapSource;
use self::point::Point;
use self::team::Team;
use crate::pixels::TexelKind;
use crate::pixels::color::Rgba;
use crate::pixels::edit::blend::{Blend, Shape};

/// What makes a key a template.
pub(crate) const HOLE: &str = "{name}";

/// A small pipeline: source, `paste`, cut, `frames`, `edits`, then properties. Every step is optional.
/// A composite's layers and a sprite's clips are definitions too.
///
/// Numbers are in the pixels of the image that the definition's own layer ships, and otherwise in
/// logical units.
///
/// ```
/// use modatlas::{Definition, Edit, Rgba, Shape};
///
/// let portrait = Definition::composite([
///     Definition::shape(Shape::Circle, Rgba::rgb(48, 48, 48)),
///     Definition::from_sprite("icons/iron").with_size([80.0, 80.0]).with_edit(Edit::Grayscale),
/// ])
/// .with_canvas([120.0, 120.0]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Definition {
    /// Source: another sprite's final result, or with `layer:name` that layer's own image.
    pub from: Option<String>,
    /// Source: these sprites' frames, one after another.
    pub sequence: Option<Vec<String>>,
    /// Source: the sprites that match a glob, in natural order.
    pub pattern: Option<String>,
    /// Source: these, drawn over each other, lowest first.
    pub layers: Option<Vec<Definition>>,
    /// The logical size of a composite. Default: its first overlay's.
    pub canvas: Option<[f32; 2]>,
    /// Source: a shape that fills `size`, or else the canvas.
    pub shape: Option<Shape>,
    /// The shape's colour. Default: white.
    pub color: Option<Rgba>,
    /// Replaces pixels of the name's image, or of the source, before any cut.
    pub paste: Vec<Paste>,
    /// Cut: rows of equal frames.
    pub grid: Option<Grid>,
    /// Cut: squares of the short side.
    pub strip: Option<Strip>,
    /// Which frames to keep, from 0, in any order.
    #[serde(deserialize_with = "frame_list::deserialize")]
    pub frames: Option<Vec<usize>>,
    /// The area that takes a team's colour when it is drawn. It follows the edits.
    pub team: Option<Team>,
    /// Pictures that lie beside its colour, by their names. They follow the edits.
    pub maps: BTreeMap<String, MapSource>,
    /// Applied to each frame, in order.
    pub edits: Vec<Edit>,
    /// Timing: frames a second.
    pub fps: Option<f32>,
    /// Timing: the whole cycle.
    pub duration_ms: Option<f32>,
    /// Timing: one for each frame.
    pub durations_ms: Option<Vec<f32>>,
    /// What happens after the last frame.
    pub play: Option<Play>,
    /// Bevy's convention: y up, edges at ±0.5.
    pub anchor: Option<[f32; 2]>,
    /// The logical size on screen, or of a layer on its canvas.
    pub size: Option<[f32; 2]>,
    /// Pixels for each logical unit.
    pub scale: Option<f32>,
    /// The edges that don't stretch. Implies no trimming.
    pub nine_slice: Option<NineSlice>,
    /// Whether transparent edges are cut off. Default: the group's.
    pub trim: Option<bool>,
    /// `false` makes it an input only.
    pub pack: Option<bool>,
    /// A layer's top left corner, y down. Default: centred.
    pub at: Option<[f32; 2]>,
    /// How a layer combines with those below.
    pub blend: Option<Blend>,
    /// `true` enlarges a composite's canvas until it holds all its layers.
    pub grow: Option<bool>,
    /// `true` leaves an overlay or a clip out where its source is missing.
    pub optional: Option<bool>,
    /// The anchor, from the top left of a frame with y down.
    pub anchor_px: Option<[f32; 2]>,
    /// The directions that its frames show, or that its clips' frames do.
    pub facings: Option<Facings>,
    /// Its animations. Each is also the sprite `<name>/<clip>`.
    pub clips: BTreeMap<String, Definition>,
    /// The first frame to keep. Default: 0.
    pub start: Option<usize>,
    /// How many frames to keep from `start` on, for each facing. Default: 1.
    pub length: Option<usize>,
    /// What the game is told when a frame comes up. Frames count from 0 in each facing.
    pub events: Option<BTreeMap<usize, String>>,
    /// Places that the game can ask for.
    pub points: BTreeMap<String, Point>,
    /// Any RON value, for the game to [read](crate::Data::read).
    #[serde(deserialize_with = "super::data::deserialize_text")]
    pub data: Option<String>,
    /// A list of steps in RON, as a patch file has, for the `data` so far.
    #[serde(deserialize_with = "super::data::deserialize_text")]
    pub patch: Option<String>,
}

/// A sprite that takes the place of a part of an image, with its transparent pixels.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Paste {
    /// Its name.
    pub from: String,
    /// Its top left corner, in logical units with y down.
    pub at: [f32; 2],
}

/// What an animation does after its last frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Play {
    /// Starts again.
    #[default]
    Loop,
    /// Stays there.
    Once,
    /// Runs back to the first, and so on. The two end frames are not repeated.
    PingPong,
}

/// The widths of the four edges that keep their size when a sprite is stretched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct NineSlice {
    pub left: f32,
    pub right: f32,
    pub top: f32,
    pub bottom: f32,
}

impl NineSlice {
    pub(crate) fn scaled(self, Vec2 { x, y }: Vec2) -> Self {
        Self { left: self.left * x, right: self.right * x, top: self.top * y, bottom: self.bottom * y }
    }
}

macro_rules! setters {
    ($($method:ident => $field:ident: $type:ty,)*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](Self#structfield.", stringify!($field), ").")]
        pub fn $method(self, $field: $type) -> Self {
            Self { $field: Some($field.into()), ..self }
        }
    )*};
}

impl Definition {
    /// Starts from another sprite.
    pub fn from_sprite(name: impl Into<String>) -> Self {
        Self { from: Some(name.into()), ..Self::default() }
    }

    /// Starts from several sprites' frames.
    pub fn sequence(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { sequence: Some(names.into_iter().map(Into::into).collect()), ..Self::default() }
    }

    /// Starts from the sprites that match a glob.
    pub fn pattern(glob: impl Into<String>) -> Self {
        Self { pattern: Some(glob.into()), ..Self::default() }
    }

    /// Starts from layers drawn over each other.
    pub fn composite(layers: impl IntoIterator<Item = Self>) -> Self {
        Self { layers: Some(layers.into_iter().collect()), ..Self::default() }
    }

    /// Starts from a shape.
    pub fn shape(shape: Shape, color: impl Into<Rgba>) -> Self {
        Self { shape: Some(shape), color: Some(color.into()), ..Self::default() }
    }

    /// A clip of `length` frames for each facing, from the frame `start` on.
    pub fn clip(start: usize, length: usize) -> Self {
        Self { start: Some(start), length: Some(length), ..Self::default() }
    }

    /// Sets [`frames`](Self::frames).
    pub fn with_frames(self, frames: impl IntoIterator<Item = usize>) -> Self {
        Self { frames: Some(frames.into_iter().collect()), ..self }
    }

    /// Adds to [`edits`](Self::edits).
    pub fn with_edit(mut self, edit: Edit) -> Self {
        self.edits.push(edit);
        self
    }

    /// Adds to [`paste`](Self::paste).
    pub fn with_paste(mut self, from: impl Into<String>, at: impl Into<[f32; 2]>) -> Self {
        self.paste.push(Paste { from: from.into(), at: at.into() });
        self
    }

    /// Adds to [`maps`](Self::maps).
    pub fn with_map(mut self, name: impl Into<String>, from: impl Into<String>, kind: TexelKind) -> Self {
        self.maps.insert(name.into(), MapSource { from: from.into(), kind: Some(kind), is_per_name: false });
        self
    }

    /// Adds to [`clips`](Self::clips).
    pub fn with_clip(mut self, name: impl Into<String>, clip: Self) -> Self {
        self.clips.insert(name.into(), clip);
        self
    }

    /// Adds to [`events`](Self::events).
    pub fn with_event(mut self, frame: usize, name: impl Into<String>) -> Self {
        self.events.get_or_insert_default().insert(frame, name.into());
        self
    }

    /// Adds to [`points`](Self::points).
    pub fn with_point(mut self, name: impl Into<String>, point: Point) -> Self {
        self.points.insert(name.into(), point);
        self
    }

    setters! {
        with_grow => grow: bool,
        with_optional => optional: bool,
        with_facings => facings: Facings,
        with_data => data: String,
        with_patch => patch: String,
        with_canvas => canvas: impl Into<[f32; 2]>,
        with_grid => grid: Grid,
        with_strip => strip: Strip,
        with_team => team: Team,
        with_fps => fps: f32,
        with_duration_ms => duration_ms: f32,
        with_durations_ms => durations_ms: Vec<f32>,
        with_play => play: Play,
        with_anchor => anchor: impl Into<[f32; 2]>,
        with_anchor_px => anchor_px: impl Into<[f32; 2]>,
        with_size => size: impl Into<[f32; 2]>,
        with_scale => scale: f32,
        with_nine_slice => nine_slice: NineSlice,
        with_trim => trim: bool,
        with_pack => pack: bool,
        with_at => at: impl Into<[f32; 2]>,
        with_blend => blend: Blend,
    }

    fn sources_given(&self) -> usize {
        let given = [
            self.from.is_some(),
            self.sequence.is_some(),
            self.pattern.is_some(),
            self.layers.is_some(),
            self.shape.is_some(),
        ];
        given.into_iter().filter(|&given| given).count()
    }

    pub(crate) fn has_source(&self) -> bool {
        self.sources_given() > 0
    }

    pub(crate) fn has_cut(&self) -> bool {
        self.grid.is_some() || self.strip.is_some()
    }

    /// Whether it keeps only some frames.
    pub(crate) fn has_choice(&self) -> bool {
        self.frames.is_some() || self.start.is_some() || self.length.is_some()
    }

    /// Whether it keeps all its source's frames as they are.
    pub(crate) fn is_whole(&self) -> bool {
        !self.has_cut() && !self.has_choice()
    }

    /// The sprites whose clips it has too.
    pub(crate) fn whole_sources(&self) -> Vec<&str> {
        if !self.is_whole() {
            return Vec::new();
        }
        self.from.as_deref().into_iter().chain(self.layers.iter().flatten().flat_map(Self::whole_sources)).collect()
    }

    /// Where its `facings` lie.
    pub(crate) fn layout(&self) -> Option<Layout> {
        self.facings.as_ref()?.layout().ok()
    }

    /// Its `scale`, unless it is a composite or a shape, which is drawn at that scale in the first place.
    pub(crate) fn scale_of_source(&self) -> Option<f32> {
        if self.layers.is_some() || self.shape.is_some() { None } else { self.scale }
    }

    /// Whether it gives or changes `data`.
    pub(crate) fn has_data(&self) -> bool {
        self.data.is_some() || self.patch.is_some()
    }

    pub(crate) fn has_anchor(&self) -> bool {
        self.anchor.is_some() || self.anchor_px.is_some()
    }

    pub(crate) fn is_optional(&self) -> bool {
        self.optional == Some(true)
    }

    /// How many definitions it is: itself, its clips, and its overlays at any depth.
    pub(crate) fn count(&self) -> usize {
        1 + self.layers.iter().flatten().chain(self.clips.values()).map(Self::count).sum::<usize>()
    }

    /// Every name and glob that it takes pixels from, its overlays' too.
    pub(crate) fn references(&self) -> Vec<Reference<'_>> {
        self.references_in(true)
    }

    /// Those that it can't do without.
    pub(crate) fn required_references(&self) -> Vec<Reference<'_>> {
        self.references_in(false)
    }

    /// Its clips' too.
    pub(crate) fn all_references(&self) -> Vec<Reference<'_>> {
        self.clips.values().chain([self]).flat_map(Self::references).collect()
    }

    fn references_in(&self, with_optional: bool) -> Vec<Reference<'_>> {
        let sources = self.from.iter().chain(self.sequence.iter().flatten()).map(|name| Reference::Source(name));
        let mut found: Vec<_> = sources.chain(self.pattern.as_deref().map(Reference::Pattern)).collect();
        for overlay in self.layers.iter().flatten().filter(|overlay| with_optional || !overlay.is_optional()) {
            found.extend((!overlay.has_source()).then_some(Reference::Itself));
            found.extend(overlay.references_in(with_optional));
        }
        let team = self.team.as_ref().and_then(|team| team.mask.as_deref());
        let pasted = self.paste.iter().map(|paste| &*paste.from);
        found.extend(self.edits.iter().filter_map(Edit::mask).chain(team).chain(pasted).map(Reference::Mask));
        found.extend(self.maps.values().filter(|_| with_optional).map(|map| Reference::Mask(&map.from)));
        found
    }

    pub(crate) fn rewrite_references(&mut self, rewrite: &impl Fn(&str) -> String) {
        for map in self.maps.values_mut() {
            map.is_per_name |= map.from.contains(HOLE);
            map.from = rewrite(&map.from);
        }
        let team = self.team.as_mut().and_then(|team| team.mask.as_mut());
        let masks = self
            .edits
            .iter_mut()
            .filter_map(Edit::mask_mut)
            .chain(team)
            .chain(self.paste.iter_mut().map(|paste| &mut paste.from));
        for name in self.from.iter_mut().chain(self.sequence.iter_mut().flatten()).chain(&mut self.pattern).chain(masks)
        {
            *name = rewrite(name);
        }
        self.layers
            .iter_mut()
            .flatten()
            .chain(self.clips.values_mut())
            .for_each(|overlay| overlay.rewrite_references(rewrite));
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reference<'a> {
    Source(&'a str),
    Pattern(&'a str),
    /// A mask, a map, or what is pasted: the result is not made from it alone.
    Mask(&'a str),
    /// An overlay with no source of its own.
    Itself,
}

impl<'a> Reference<'a> {
    pub fn text(self) -> &'a str {
        match self {
            Self::Source(text) | Self::Pattern(text) | Self::Mask(text) => text,
            Self::Itself => "",
        }
    }
}

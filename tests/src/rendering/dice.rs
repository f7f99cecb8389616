//! The parts of random scenes, and how like Bevy's their pictures must be.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use bevy::sprite::{Anchor, Text2dShadow};
use bevy::sprite_render::AlphaMode2d;
use bevy_modatlas::prelude::*;
use fastrand::Rng;
use image::RgbaImage;

use super::art::{Folder, assert_within, figure, noise};
use super::rig::{BEVY_DRAWS_MESHES, SIDE, at};

pub const NAMES: [&str; 7] = ["linear", "nearest", "mipped", "own", "panel", "hd", "unknown"];

pub fn art() -> Folder {
    let folder = Folder::new();
    (0..).zip(&NAMES[..6]).for_each(|(seed, name)| _ = folder.image(name, &figure(1, seed)));
    folder.image("loose", &noise(30, 17, 9)).mod_image("sharp", "hd", &figure(2, 7));
    folder.definitions(r#"{"panel": (nine_slice: (left: 6, right: 5, top: 8, bottom: 4))}"#).settings(
        r#"(groups: [
            (name: "nearest", sprites: ["nearest"], filter: Nearest),
            (name: "mipped", sprites: ["mipped", "hd"], filter: Linear, mip_levels: 3),
            (name: "own", sprites: ["own"], output: Image),
        ])"#,
    );
    folder
}

pub struct Dice(pub Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Rng::with_seed(seed))
    }

    pub fn one_of<T, const COUNT: usize>(&mut self, options: [T; COUNT]) -> T {
        self.0.choice(options).unwrap()
    }

    pub fn pair(&mut self, least: f32, most: f32) -> Vec2 {
        least + vec2(self.0.f32(), self.0.f32()) * (most - least)
    }

    fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.0.bool().then(|| make(self))
    }

    pub fn color(&mut self) -> Color {
        let (tint, bright) = (self.pair(0.2, 1.0), LinearRgba::new(2.5, 1.2, 0.4, 0.8).into());
        self.one_of([Color::WHITE, Color::srgba(tint.x, 0.7, 0.9, tint.y), bright])
    }

    pub fn transform(&mut self) -> Transform {
        // Many share a depth, so that ties are tested too.
        let (place, z) = (self.pair(-115.0, 115.0), f32::from(self.0.i8(-6..6)));
        let z = if BEVY_DRAWS_MESHES { z + place.x / 256.0 } else { z };
        let turn = self.maybe(|dice| Quat::from_rotation_z(dice.0.f32() * 6.0)).unwrap_or_default();
        let scale = self.pair(0.3, 2.5) * self.one_of([Vec2::ONE, Vec2::ONE, vec2(-1.0, 1.0)]);
        at(place.x, place.y, z).with_rotation(turn).with_scale(scale.extend(1.0))
    }

    /// Bevy orders equal depths by a hash of their archetypes' ids, which no two games share.
    pub fn transform_at_own_depth(&mut self) -> Transform {
        let transform = self.transform();
        transform.with_translation(transform.translation.with_z(self.0.f32() * 12.0 - 6.0))
    }

    fn image_mode(&mut self) -> SpriteImageMode {
        use SpriteScalingMode::*;
        let scaling = self.one_of([FillCenter, FillStart, FillEnd, FitCenter, FitStart, FitEnd]);
        let sides_scale_mode = self.one_of([SliceScaleMode::Stretch, SliceScaleMode::Tile { stretch_value: 0.7 }]);
        let slicer = TextureSlicer { border: BorderRect::all(4.0), sides_scale_mode, ..default() };
        let tiled = SpriteImageMode::Tiled { tile_x: self.0.bool(), tile_y: true, stretch_value: 0.6 };
        self.one_of([SpriteImageMode::Auto, SpriteImageMode::Scale(scaling), SpriteImageMode::Sliced(slicer), tiled])
    }

    /// Makes it any kind of sprite, a text or a mesh.
    pub fn dress(&mut self, entity: &mut EntityWorldMut, loose: &Handle<Image>) {
        let sprite = Sprite { color: self.color(), flip_x: self.0.bool(), flip_y: self.0.bool(), ..default() };
        let (anchor, size) = (Anchor(self.pair(-0.6, 0.6)), self.maybe(|dice| dice.pair(12.0, 50.0)));
        let layers = self.one_of([&[0][..], &[0], &[1], &[0, 1]]);
        entity.insert((self.transform(), RenderLayers::from_layers(layers)));
        match self.0.u8(..9) {
            0..3 => {
                let mut named =
                    AtlasSprite::new(self.one_of(NAMES)).with_fill(self.one_of([Fill::Stretch, Fill::Fit, Fill::Tile]));
                (named.anchor, named.size) = (self.0.bool().then_some(anchor), size);
                entity.insert((sprite, named))
            }
            3 => {
                let atlas = entity.resource::<ModAtlas>();
                let raw = atlas.get(NAMES[self.0.usize(..6)]).unwrap().frames()[0].sprite();
                entity.insert(raw)
            }
            4 | 5 => {
                let rect = self.maybe(|dice| Rect::from_corners(dice.pair(0.0, 3.0), dice.pair(13.0, 17.0)));
                let (image, image_mode) = (loose.clone(), self.image_mode());
                entity.insert((Sprite { image, custom_size: size, rect, image_mode, ..sprite }, anchor))
            }
            6 => entity.insert((Sprite::from_color(self.color(), self.pair(3.0, 30.0)), anchor)),
            7 => {
                let font = TextFont::from_font_size(self.one_of([11.0, 17.0]));
                let span = (TextSpan::new("\nOak"), TextBackgroundColor(self.color()), Underline);
                if self.0.bool() {
                    entity.insert(Text2dShadow::default());
                }
                entity.insert((Text2d::new("Iron 7"), font, TextColor(self.color()), anchor, children![span]))
            }
            _ => {
                let alpha_mode = self.one_of([AlphaMode2d::Blend, AlphaMode2d::Blend, AlphaMode2d::Opaque]);
                let material = ColorMaterial { alpha_mode, color: self.color(), ..default() };
                let mesh = entity.world_scope(|world| {
                    (
                        Mesh2d(world.add_asset(Circle::new(14.0))),
                        MeshMaterial2d::<ColorMaterial>(world.add_asset(material)),
                    )
                });
                entity.insert(mesh)
            }
        };
    }

    pub fn projection(&mut self) -> Projection {
        Projection::Orthographic(OrthographicProjection {
            scale: self.one_of([1.0, 0.8, 1.7]),
            ..OrthographicProjection::default_2d()
        })
    }
}

#[track_caller]
pub fn assert_alike(what: &str, ours: &RgbaImage, stock: &RgbaImage) {
    if !BEVY_DRAWS_MESHES {
        return assert_within(1, what, ours, stock, |_| true);
    }
    // Where two tiles meet, one mesh is sampled otherwise than two quads. So thin lines may differ, but no area.
    let differs = |x, y| (0..4).any(|channel| ours[(x, y)][channel].abs_diff(stock[(x, y)][channel]) > 1);
    let is_in_area = |at: Vec2| {
        let corner = at.as_uvec2().min(UVec2::splat(SIDE - 3));
        (0..9).all(|next| differs(corner.x + next % 3, corner.y + next / 3))
    };
    assert_within(1, what, ours, stock, |at| is_in_area(at) || !differs(at.x as u32, at.y as u32));
    let differing = ours.enumerate_pixels().filter(|&(x, y, _)| differs(x, y)).count();
    assert!(differing < (SIDE * SIDE / 100) as usize, "{what}: {differing} pixels differ");
}

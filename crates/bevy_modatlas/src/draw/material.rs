//! The game's own shaders, for sprites that stay in their batch.

use std::borrow::Cow;

use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;
use bevy::render::render_resource::encase::UniformBuffer;
use bevy::render::render_resource::encase::internal::WriteInto;

/// Beside the normal map.
pub(crate) const MOST_MAPS: usize = 3;
pub(crate) const MOST_IMAGES: usize = 2;
/// All that WebGL2 promises.
pub(crate) const UNIFORM_BYTES: usize = 16 << 10;

pub(super) fn plugin(app: &mut App) {
    if !app.world().contains_resource::<Assets<AtlasMaterial>>() {
        app.init_asset::<AtlasMaterial>();
    }
    app.register_type::<WithMaterial>();
}

/// A WGSL function that colours each pixel of the sprites that are drawn [with it](WithMaterial). Those share a draw call
/// with each other, and with all that has no material.
///
/// The source is plain WGSL with no imports, so that it is the same on each Bevy. It defines
/// `fn material(pixel: Pixel) -> vec4f`, which returns a linear colour with straight alpha.
///
/// | it can read | type | |
/// |---|---|---|
/// | `pixel.color` | `vec4f` | With the team's colour and the sprite's own. |
/// | `pixel.normal` | `vec3f` | In the world, so it follows flips and turns. Without a normal map it is `(0, 0, 1)`. |
/// | `pixel.maps[n]` | `vec4f` | In the order of [`with_map`](Self::with_map). One that the sprite lacks is all 0. |
/// | `pixel.uv` | `vec2f` | From 0 to 1 across the untrimmed frame, from its top left. |
/// | `pixel.position` | `vec3f` | In the world. |
/// | `pixel.numbers` | `vec4f` | The entity's [`numbers`](WithMaterial::numbers). |
/// | `pixel.time` | `f32` | The game's seconds, which start again each hour. |
/// | `color_at(uv)` | `vec4f` | `pixel.color` at another place in the frame. |
/// | `uniforms` | `Uniforms` | See [`set_uniforms`](Self::set_uniforms). |
/// | `image_0`, `sampler_0` | | See [`with_image`](Self::with_image). |
///
/// Greyscale, a flash and an outline come after it, and the outline takes its alpha. A sprite's quad covers only what trimming
/// has left, so one that draws outside its art needs `trim: false`.
///
/// It is compiled once it is added to `Assets`. Until then its sprites are drawn without it, and so they are if it has an
/// error, which is logged.
///
/// ```
/// # use bevy::prelude::*;
/// use bevy_modatlas::prelude::*;
///
/// const FADE: &str = "fn material(pixel: Pixel) -> vec4f {
///     return vec4(pixel.color.rgb, pixel.color.a * step(pixel.numbers.x, pixel.uv.y));
/// }";
///
/// fn spawn(mut materials: ResMut<Assets<AtlasMaterial>>, mut commands: Commands) {
///     let fade = materials.add(AtlasMaterial::new(FADE));
///     commands.spawn((AtlasSprite::new("units/ghost"), WithMaterial::new(fade).with_numbers(Vec4::X * 0.5)));
/// }
/// ```
#[derive(Asset, TypePath, Clone, Debug)]
pub struct AtlasMaterial {
    /// A new one is compiled.
    pub source: Cow<'static, str>,
    pub(crate) normal_map: Option<Cow<'static, str>>,
    pub(crate) maps: Vec<Cow<'static, str>>,
    #[dependency]
    pub(crate) images: Vec<Handle<Image>>,
    pub(crate) uniforms: Vec<u8>,
}

impl AtlasMaterial {
    /// It reads no map, image or uniform.
    pub fn new(source: impl Into<Cow<'static, str>>) -> Self {
        Self { source: source.into(), normal_map: None, maps: Vec::new(), images: Vec::new(), uniforms: Vec::new() }
    }

    /// Takes `pixel.normal` from the map of this name.
    pub fn with_normal_map(self, name: impl Into<Cow<'static, str>>) -> Self {
        Self { normal_map: Some(name.into()), ..self }
    }

    /// Makes the map of this name the next of `pixel.maps`.
    ///
    /// # Panics
    /// At the fourth.
    pub fn with_map(mut self, name: impl Into<Cow<'static, str>>) -> Self {
        assert!(self.maps.len() < MOST_MAPS, "a material reads at most {MOST_MAPS} maps beside its normal map");
        self.maps.push(name.into());
        self
    }

    /// Binds a texture such as noise: the first as `image_0` with `sampler_0`, and the second as `image_1` with `sampler_1`.
    ///
    /// # Panics
    /// At the third.
    pub fn with_image(mut self, image: Handle<Image>) -> Self {
        assert!(self.images.len() < MOST_IMAGES, "a material has at most {MOST_IMAGES} images");
        self.images.push(image);
        self
    }

    /// See [`set_uniforms`](Self::set_uniforms).
    pub fn with_uniforms(mut self, uniforms: &(impl ShaderType + WriteInto)) -> Self {
        self.set_uniforms(uniforms);
        self
    }

    /// Sets what the shader reads as `uniforms`. The source declares the same type as `struct Uniforms`, or by an `alias`.
    ///
    /// # Panics
    /// If they take over 16 KiB, or have a layout that no uniform may have.
    pub fn set_uniforms(&mut self, uniforms: &(impl ShaderType + WriteInto)) {
        self.uniforms.clear();
        UniformBuffer::new(&mut self.uniforms).write(uniforms).expect("a vector grows as needed");
        assert!(self.uniforms.len() <= UNIFORM_BYTES, "a material's uniforms take at most {UNIFORM_BYTES} bytes");
    }
}

/// Draws a `Sprite`, an [`AtlasSprite`](crate::AtlasSprite), a [`SpriteList`](crate::SpriteList) or a `Text2d` with an
/// [`AtlasMaterial`]. It needs [`batching`](crate::ModAtlasSettings::batching).
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_modatlas::draw::material"]
#[non_exhaustive]
pub struct WithMaterial {
    /// Share one among many entities: a change of material starts a new draw call.
    pub material: Handle<AtlasMaterial>,
    /// This entity's own, for the shader.
    pub numbers: Vec4,
}

impl WithMaterial {
    /// Its numbers are 0.
    pub fn new(material: Handle<AtlasMaterial>) -> Self {
        Self { material, numbers: Vec4::ZERO }
    }

    /// Sets [`numbers`](Self::numbers).
    pub fn with_numbers(self, numbers: Vec4) -> Self {
        Self { numbers, ..self }
    }
}

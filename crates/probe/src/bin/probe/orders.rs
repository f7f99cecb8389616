//! What a script can ask.

use bevy::image::{CompressedImageFormatSupport, CompressedImageFormats};
use bevy::prelude::*;
use bevy::sprite_render::{TileData, TilemapChunk, TilemapChunkTileData};
use bevy_modatlas::modatlas::Compression;
use bevy_modatlas::prelude::*;
use js_sys::{Array, JSON, Reflect};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::timing::Frames;

#[derive(States, Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Screen {
    #[default]
    Waiting,
    Loading,
    Playing,
}

/// What is drawn lies on a line, at this many pixels from the middle.
type Place = f32;

const LIGHT: &str = "
alias Uniforms = vec4f;
fn material(pixel: Pixel) -> vec4f {
    return vec4(pixel.maps[0].rgb + step(0.5, dot(pixel.normal, uniforms.xyz)), color_at(pixel.uv).a);
}";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Order {
    Load,
    Play,
    /// No build gets past `Reserve` any more.
    Hold,
    KeepPixels,
    Budget(u64),
    /// As on a device that has only this format.
    Compress(Compression),
    Sprite(String, Place),
    /// Flashes white.
    Flashing(String, Place),
    /// In a green team, with a blue outline, and additive.
    Teamed(String, Place),
    /// Flipped or not, with a material that is white where the normal leans right, plus its glow.
    Lit(String, Place, bool),
    /// Through the asset server.
    Asset(String, Place),
    /// One slice of an array.
    Tile(String, Place),
    /// Bakes the second name, 32 pixels a side, from the sprite of the first.
    Bake(String, String),
    Enable(String),
    Disable(String),
    Install(String, Vec<u8>),
    Remove(String),
    ChooseRecord(ModRecord),
    Record,
    /// The winning copy's bytes.
    Read(String),
    HashPages,
    Frames,
}

/// Returns an answer for each.
pub fn follow(world: &mut World) -> Vec<Value> {
    let Some(orders) = Reflect::get(&js_sys::global(), &"orders".into()).ok().filter(Array::is_array) else {
        return Vec::new();
    };
    _ = Reflect::delete_property(&js_sys::global(), &"orders".into());
    let orders: Vec<Order> = serde_json::from_str(&String::from(JSON::stringify(&orders).unwrap())).unwrap();
    orders.into_iter().map(|order| carry_out(order, world)).collect()
}

fn carry_out(order: Order, world: &mut World) -> Value {
    let at = |x| Transform::from_xyz(x, 0.0, x / 1000.0);
    let outcome = |result: Result<(), _>| json!(result.err().as_ref().map(ToString::to_string));
    match order {
        Order::Load => world.resource_mut::<NextState<Screen>>().set(Screen::Loading),
        Order::Play => world.resource_mut::<NextState<Screen>>().set(Screen::Playing),
        Order::Hold => {
            let hold = |mut reservations: ResMut<Reservations>| reservations.hold();
            world.resource_mut::<Schedules>().add_systems(Reserve, hold);
        }
        Order::KeepPixels => world.resource_mut::<ModAtlasSettings>().keep_cpu_copy = true,
        Order::Budget(bytes) => world.resource_mut::<ModAtlasSettings>().texture_budget = Some(bytes),
        Order::Compress(format) => {
            let wanted = match format {
                Compression::Bc7 => CompressedImageFormats::BC,
                Compression::Etc2 => CompressedImageFormats::ETC2,
                _ => CompressedImageFormats::ASTC_LDR,
            };
            world.resource_mut::<CompressedImageFormatSupport>().0 &= wanted;
            world.resource_mut::<ModAtlasSettings>().compress = true;
        }
        Order::Sprite(name, x) => _ = world.spawn((AtlasSprite::new(name), at(x))),
        Order::Flashing(name, x) => {
            world.spawn((AtlasSprite::new(name), SpriteEffects::default().with_flash(Color::WHITE, 1.0), at(x)));
        }
        Order::Teamed(name, x) => {
            let effects =
                SpriteEffects::team(LinearRgba::GREEN).with_outline(LinearRgba::BLUE, 4.0).with_additive(true);
            world.spawn((AtlasSprite::new(name), effects, at(x)));
        }
        Order::Lit(name, x, flip_x) => {
            let material = AtlasMaterial::new(LIGHT).with_normal_map("normal").with_map("glow").with_uniforms(&Vec4::X);
            let material = WithMaterial::new(world.add_asset(material));
            world.spawn((AtlasSprite::new(name), Sprite { flip_x, ..default() }, material, at(x)));
        }
        Order::Asset(path, x) => _ = world.spawn((Sprite::from_image(world.load_asset(path)), at(x))),
        Order::Tile(name, x) => {
            let frame = world.resource::<ModAtlas>().get(&name).unwrap().frames()[0].clone();
            let (chunk_size, tile_display_size) = (UVec2::ONE, UVec2::splat(32));
            let chunk = TilemapChunk { chunk_size, tile_display_size, tileset: frame.image, ..default() };
            let tiles = vec![Some(TileData::from_tileset_index(frame.layer as u16))];
            world.spawn((chunk, TilemapChunkTileData(tiles), at(x)));
        }
        Order::Bake(source, name) => {
            let bake = Bake::new(Vec2::splat(32.0), move |parent| _ = parent.spawn(AtlasSprite::new(source.clone())));
            world.resource_mut::<LateSprites>().bake(&name, bake);
        }
        Order::Enable(id) => return outcome(world.resource_mut::<Mods>().enable(&id)),
        Order::Disable(id) => return outcome(world.resource_mut::<Mods>().disable(&id)),
        Order::Install(name, bytes) => world.resource_mut::<Mods>().install(Source::zip(name, bytes)),
        Order::Remove(id) => world.resource_mut::<Mods>().remove(&id),
        Order::ChooseRecord(record) => world.resource_mut::<Mods>().choose_record(&record),
        Order::Record => return json!(ModRecord::new(world.resource::<Mods>().stack().unwrap(), ["**"]).unwrap()),
        Order::Read(path) => return json!(world.resource::<Mods>().file(&path).unwrap().read().unwrap()),
        Order::HashPages => {
            let (atlas, images) = (world.resource::<ModAtlas>(), world.resource::<Assets<Image>>());
            let full_size =
                |image: &Image| fnv(&image.data.as_ref().unwrap()[..image.size().element_product() as usize * 4]);
            return atlas.pages().map(|page| full_size(images.get(&page.image).unwrap())).collect();
        }
        Order::Frames => return json!(world.resource::<Frames>().take()),
    }
    Value::Null
}

/// FNV-1a, which a script has in one line.
fn fnv(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

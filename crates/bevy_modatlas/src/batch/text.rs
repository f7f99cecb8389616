//! The quads of what Bevy extracts anew in each frame: 2D text, and whatever another plugin adds to that list.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::sprite_render::{ExtractedSlices, ExtractedSprite, ExtractedSprites};

use super::depth::depth;
use super::effects::Effects;
use super::materials::Materials;
use super::quads::{Item, Quads};
use super::textures::DeviceImages;
use crate::draw::effects::SpriteEffects;
use crate::draw::figure::Member;
use crate::draw::material::WithMaterial;
use crate::settings::ModAtlasSettings;
use crate::version::render::drawn;

pub(super) struct TextItem {
    pub entity: Entity,
    pub depth: u32,
    pub item: Item,
}

#[derive(Resource, Default)]
pub(super) struct Texts {
    is_on: bool,
    effects: EntityHashMap<Effects>,
    /// Bevy's list, while it is kept from Bevy's own queueing.
    taken: Vec<ExtractedSprite>,
    /// Each takes the room of the one that had its place in the last frame, so the device gets only what differs.
    pub items: Vec<TextItem>,
}

pub(super) fn extract(
    settings: Extract<Res<ModAtlasSettings>>,
    with_effects: Extract<
        Query<
            (Entity, AnyOf<(&SpriteEffects, &WithMaterial, &Member)>, &ViewVisibility),
            Or<(With<Text2d>, Without<Sprite>)>,
        >,
    >,
    materials: Res<Materials>,
    mut texts: ResMut<Texts>,
) {
    texts.is_on = settings.batching;
    texts.effects.clear();
    for (entity, (wanted, material, member), _) in with_effects.iter().filter(|(.., visibility)| visibility.get()) {
        let (wanted, material) = Member::choose(member, (wanted, material));
        // A lone glyph would pass for a sprite.
        let effects = Effects::new(SpriteEffects { outline_width: 0.0, ..wanted.copied().unwrap_or_default() }, None);
        texts.effects.insert(entity, effects.with_material(material.and_then(|it| materials.shading(it))));
    }
}

pub(super) fn collect(
    mut listed: ResMut<ExtractedSprites>,
    slices: Res<ExtractedSlices>,
    device_images: DeviceImages,
    mut quads: ResMut<Quads>,
    texts: ResMut<Texts>,
) {
    let Texts { is_on, effects, taken, items } = texts.into_inner();
    if *is_on {
        *taken = std::mem::take(&mut listed.sprites);
    }
    let forms = device_images.forms(None);
    items.drain(taken.len().min(items.len())..).for_each(|text| quads.free(text.item));
    items.resize_with(taken.len(), || TextItem { entity: Entity::PLACEHOLDER, depth: 0, item: default() });
    for (text, listed) in items.iter_mut().zip(&*taken) {
        (text.entity, text.depth) = (listed.main_entity, depth(listed.transform.translation().z));
        quads.set(&mut text.item, &drawn(listed), &slices.slices, effects.get(&text.entity), &forms);
    }
}

/// Other plugins may read the list.
pub(super) fn give_back(mut listed: ResMut<ExtractedSprites>, mut texts: ResMut<Texts>) {
    if texts.is_on {
        texts.taken.append(&mut listed.sprites);
        listed.sprites = std::mem::take(&mut texts.taken);
    }
}

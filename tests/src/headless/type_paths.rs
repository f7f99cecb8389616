//! The names under which scenes and remote clients know our types.

use std::any::TypeId;

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use super::harness::*;

#[test]
fn each_reflected_type_is_registered_under_its_released_path() {
    let app = app(GameFolder::new().plugin());
    let registry = app.resource::<AppTypeRegistry>().read();
    for (path, id) in [
        ("bevy_modatlas::draw::sprite::AtlasSprite", TypeId::of::<AtlasSprite>()),
        ("bevy_modatlas::draw::node::AtlasNode", TypeId::of::<AtlasNode>()),
        ("bevy_modatlas::draw::playback::Playback", TypeId::of::<Playback>()),
        ("bevy_modatlas::draw::Fill", TypeId::of::<Fill>()),
        ("bevy_modatlas::settings::ModAtlasSettings", TypeId::of::<ModAtlasSettings>()),
        ("bevy_modatlas::status::AtlasStatus", TypeId::of::<AtlasStatus>()),
        ("bevy_modatlas::bake::BakeCamera", TypeId::of::<BakeCamera>()),
        ("bevy_modatlas::bake::BakeEntity", TypeId::of::<BakeEntity>()),
        ("bevy_modatlas::draw::effects::SpriteEffects", TypeId::of::<SpriteEffects>()),
        ("bevy_modatlas::draw::quad::AtlasQuad", TypeId::of::<AtlasQuad>()),
        ("bevy_modatlas::draw::clip::Clip", TypeId::of::<Clip>()),
        ("bevy_modatlas::draw::facing::Facing", TypeId::of::<Facing>()),
        ("bevy_modatlas::draw::follows::Follows", TypeId::of::<Follows>()),
        ("bevy_modatlas::draw::points::AtPoint", TypeId::of::<AtPoint>()),
        ("bevy_modatlas::draw::list::SpriteList", TypeId::of::<SpriteList>()),
        ("bevy_modatlas::draw::icon::TextIcon", TypeId::of::<TextIcon>()),
        ("bevy_modatlas::draw::icon::IconText", TypeId::of::<IconText>()),
    ] {
        assert_eq!(registry.get_with_type_path(path).map(|found| found.type_id()), Some(id), "{path}");
    }
}

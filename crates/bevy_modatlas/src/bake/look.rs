//! Telling whether a bake's entities are as they were when it was last drawn.

use std::fmt::{self, Debug, Write};
use std::hash::{DefaultHasher, Hash, Hasher};

use bevy::asset::UntypedAssetId;
use bevy::ecs::component::ComponentId;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use bevy::sprite::{Anchor, Text2dShadow};
use bevy::text::{FontHinting, LetterSpacing, LineHeight, TextBounds};

use super::{Bake, BakeEntity};
use crate::draw::clip::Clip;
use crate::draw::effects::SpriteEffects;
use crate::draw::facing::Facing;
use crate::draw::figure::OneWithParent;
use crate::draw::icon::{OrText, TextIcon};
use crate::draw::icon_text::IconText;
use crate::draw::playback::Playback;
use crate::draw::points::AtPoint;
use crate::draw::sprite::AtlasSprite;

pub(crate) fn plugin(app: &mut App) {
    let counts = count::<Image>.pipe(count::<TextureAtlasLayout>);
    app.init_resource::<AssetEdits>()
        .add_systems(First, (counts, count::<Font>.run_if(resource_exists::<Assets<Font>>)).chain());
}

/// How often each asset has changed under its handle.
#[derive(Resource, Default)]
struct AssetEdits(HashMap<UntypedAssetId, u32>);

fn count<A: Asset>(mut events: MessageReader<AssetEvent<A>>, mut edits: ResMut<AssetEdits>) {
    for event in events.read() {
        match *event {
            AssetEvent::Modified { id } => *edits.0.entry(id.untyped()).or_default() += 1,
            AssetEvent::Unused { id } => _ = edits.0.remove(&id.untyped()),
            _ => {}
        }
    }
}

/// Stands for a bake's entities, less the sprites that they draw by name.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Look(u64);

struct Digest(DefaultHasher);

impl Write for Digest {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.write(text.as_bytes());
        Ok(())
    }
}

type Describe = fn(EntityRef, &mut Digest);

/// The components whose effect on the picture is known.
pub(super) struct Looks {
    described: HashMap<ComponentId, Describe>,
    /// What those require, and Bevy or the plugin works out.
    derived: HashSet<ComponentId>,
}

impl Looks {
    pub fn new(world: &mut World) -> Self {
        let mut looks = Self { described: default(), derived: default() };
        macro_rules! know {
            ($($component:ty),*) => { $(looks.know::<$component>(world);)* };
        }
        know!(Name, Transform, Visibility, Sprite, Anchor, Text2d, Text2dShadow, TextSpan, TextFont, TextColor);
        know!(TextBackgroundColor, TextLayout, TextBounds, LineHeight, LetterSpacing, FontHinting);
        know!(AtlasSprite, Playback, Clip, Facing, AtPoint, OneWithParent, SpriteEffects, TextIcon, OrText, IconText);
        #[cfg(feature = "ui")]
        know!(Node, BackgroundColor, BorderColor, Outline, BoxShadow, BackgroundGradient, ImageNode, Text, TextShadow);
        #[cfg(feature = "ui")]
        know!(ZIndex, UiTransform, ScrollPosition, crate::draw::node::AtlasNode);
        looks.derived.extend([world.component_id::<ChildOf>(), world.component_id::<Children>()].into_iter().flatten());
        // Hooks give each new sprite components too, of which some can't be named.
        let sample = world.spawn((BakeEntity, Sprite::default())).id();
        world.flush();
        looks.derived.extend(world.get_entity(sample).iter().flat_map(|sample| sample.archetype().components()));
        _ = world.try_despawn(sample);
        looks
    }

    fn know<C: Component + Debug>(&mut self, world: &World) {
        let Some(id) = world.component_id::<C>() else { return };
        self.described.insert(id, |entity, digest| _ = write!(digest, "{:?}", entity.get::<C>()));
        self.derived.extend(world.components().get_info(id).iter().flat_map(|it| it.required_components().iter_ids()));
    }

    /// `None` if they have any other component, since a material or one of the game's systems may then have a say.
    pub fn of(&self, bake: &Bake, root: Entity, world: &World) -> Option<Look> {
        let (mut digest, mut next) = (Digest(default()), vec![root]);
        let edits = &world.resource::<AssetEdits>().0;
        write!(digest, "{bake:?}").ok()?;
        while let Some(entity) = next.pop() {
            let entity = world.get_entity(entity).ok()?;
            for id in entity.archetype().components() {
                match self.described.get(id) {
                    Some(describe) => describe(entity, &mut digest),
                    None if self.derived.contains(id) => {}
                    None => return None,
                }
            }
            assets_of(entity)?.into_iter().for_each(|asset| edits.get(&asset).hash(&mut digest.0));
            let children = entity.get::<Children>().map_or(&[][..], |children| children);
            children.len().hash(&mut digest.0);
            next.extend(children);
        }
        Some(Look(digest.0.finish()))
    }
}

/// `None` for a font that goes by its family, which any file may have come to stand for.
fn assets_of(entity: EntityRef) -> Option<Vec<UntypedAssetId>> {
    let image = entity.get::<Sprite>().map(|sprite| (&sprite.image, &sprite.texture_atlas));
    #[cfg(feature = "ui")]
    let image = image.or(entity.get::<ImageNode>().map(|node| (&node.image, &node.texture_atlas)));
    let mut assets = Vec::new();
    if let Some((image, atlas)) = image {
        assets.push(image.id().untyped());
        assets.extend(atlas.as_ref().map(|atlas| atlas.layout.id().untyped()));
    }
    if let Some(text) = entity.get::<TextFont>() {
        let FontSource::Handle(font) = &text.font else { return None };
        assets.push(font.id().untyped());
    }
    Some(assets)
}

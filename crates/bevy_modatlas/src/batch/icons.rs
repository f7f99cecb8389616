//! Adding each text's icons to what Bevy has listed of it. They are then drawn as its glyphs are, batched or not.

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::render::sync_world::TemporaryRenderEntity;
use bevy::render::{Extract, RenderApp};
use bevy::sprite::Anchor;
use bevy::sprite_render::{ExtractedSlice, ExtractedSlices, ExtractedSprites, extract_text2d_sprite};
use bevy::text::{ComputedTextBlock, TextBounds, TextLayoutInfo};

use crate::draw::icon::{ShownIcon, TextIcon};
use crate::draw::playback::Playback;
use crate::draw::resolve::Resolved;
use crate::version::render::{listed_slices, span_of, text2d_size};

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp).add_systems(ExtractSchedule, extract.after(extract_text2d_sprite));
}

#[derive(SystemParam)]
pub(super) struct Icons<'w, 's> {
    icons: Query<'w, 's, (Entity, &'static Resolved, &'static Playback, &'static TextColor), With<TextIcon>>,
    spans: Query<'w, 's, &'static ChildOf, With<TextSpan>>,
    texts: Query<'w, 's, (&'static TextLayoutInfo, &'static ComputedTextBlock)>,
}

impl Icons<'_, '_> {
    /// Each with its text and its colour.
    pub fn iter(&self) -> impl Iterator<Item = (Entity, ShownIcon, LinearRgba)> {
        let text_of =
            |icon| std::iter::successors(Some(icon), |&span| Some(self.spans.get(span).ok()?.parent())).last();
        let mut seen = EntityHashSet::new();
        let texts =
            self.icons.iter().filter_map(move |(icon, ..)| text_of(icon)).filter(move |&text| seen.insert(text));
        texts.filter_map(|text| Some((text, self.texts.get(text).ok()?))).flat_map(move |(text, (layout, block))| {
            layout.run_geometry.iter().filter_map(move |run| {
                let span = block.entities().get(span_of(run))?.entity;
                let (_, resolved, playback, color) = self.icons.get(span).ok()?;
                Some((text, ShownIcon::new(resolved, playback, run)?, LinearRgba::WHITE.with_alpha(color.alpha())))
            })
        })
    }
}

fn extract(
    icons: Extract<Icons>,
    texts: Extract<Query<(&TextLayoutInfo, &TextBounds, &Anchor, &GlobalTransform, &ViewVisibility)>>,
    (mut sprites, mut slices): (ResMut<ExtractedSprites>, ResMut<ExtractedSlices>),
    mut commands: Commands,
) {
    for (text, ShownIcon { image, texels, place }, color) in icons.iter() {
        let Some((layout, bounds, anchor, transform, _)) = texts.get(text).ok().filter(|parts| parts.4.get()) else {
            continue;
        };
        let own_size = text2d_size(layout);
        let size = vec2(bounds.width.unwrap_or(own_size.x), bounds.height.unwrap_or(own_size.y));
        let from_layout = Transform::from_translation(((Anchor::TOP_LEFT.0 - anchor.0) * size).extend(0.0))
            .with_scale((vec2(1.0, -1.0) / layout.scale_factor).extend(1.0));
        let (entities, first) = ((text, commands.spawn(default::<TemporaryRenderEntity>()).id()), slices.slices.len());
        slices.slices.push(ExtractedSlice { offset: place.center(), rect: texels, size: place.size() });
        sprites.sprites.push(listed_slices(entities, *transform * from_layout, (image, color), first..first + 1));
    }
}

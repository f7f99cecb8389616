//! Sprites among the words of a text.
//!
//! An icon's span holds one blank letter of the icon's width, so Bevy wraps it with the words. `batch/icons.rs` draws the
//! sprite where that has ended up.

mod font;

use std::borrow::Cow;

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use bevy::text::{FontSource, RunGeometry, detect_text_needs_rerender};
use modatlas::internal::WHITE;

use super::clock::Clock;
use super::events::Outbox;
use super::playback::{Playback, Playing};
use super::resolve::{Resolved, Resolver, Wanted, let_go_of_group};
use super::step::Step;
use crate::atlas::handles::SpriteHandles;

/// The most that an icon takes, in the font's size.
const LARGEST: Vec2 = vec2(font::WIDEST, 1.1);

pub(super) fn plugin(app: &mut App) {
    app.register_type::<TextIcon>()
        .add_systems(First, font::add.run_if(run_once))
        .add_systems(PostUpdate, follow_names.in_set(Step::PlayIcons).before(detect_text_needs_rerender));
}

/// A span of a `Text` or a `Text2d` that shows a sprite. It wraps with the words, plays, and follows reloads.
/// [`IconText`](crate::IconText) makes these from a string.
///
/// It is a tenth higher than its `TextFont`'s size, or less if it would then be over four times as wide. It fades with its
/// `TextColor`'s alpha, and has the text's [`SpriteEffects`](crate::SpriteEffects). The plugin writes its `TextSpan` and
/// its `TextFont`'s `font`.
///
/// ```
/// # use bevy::prelude::*;
/// use bevy_modatlas::TextIcon;
///
/// World::new().spawn((Text2d::new("+2 "), children![TextIcon::new("icons/food"), TextSpan::new(" per turn")]));
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_modatlas::draw::icon"]
#[require(TextSpan, Playback, Resolved)]
#[component(on_remove = become_plain_span)]
#[non_exhaustive]
pub struct TextIcon {
    /// An unknown one shows the placeholder.
    pub name: Cow<'static, str>,
}

impl Default for TextIcon {
    fn default() -> Self {
        Self::new(WHITE)
    }
}

impl TextIcon {
    /// Shows `name`.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self { name: name.into() }
    }
}

/// The blank font would hide the words that the span gets next.
fn become_plain_span(mut world: DeferredWorld, context: HookContext) {
    let_go_of_group(world.reborrow(), context);
    let entity = context.entity;
    let of_parent = world.get::<ChildOf>(entity).and_then(|child| world.get::<TextFont>(child.parent()));
    let source = of_parent.map_or_else(default, |font| font.font.clone());
    if let Some(mut font) = world.get_mut::<TextFont>(entity).filter(|font| font.font == font::FONT.into()) {
        font.font = source;
        if let Some(mut span) = world.get_mut::<TextSpan>(entity) {
            span.retain(|character| !font::is_letter(character));
        }
    }
}

/// What an icon's span shows while no sprite has its name.
#[derive(Component, Debug, Clone, PartialEq)]
pub(crate) struct OrText {
    pub text: String,
    pub font: FontSource,
    /// It then shows `text` if a sprite has the name, and that in brackets if none has.
    pub is_doubled: bool,
}

/// In the font's size.
fn size_of(sprite: &SpriteHandles) -> Vec2 {
    sprite.size * (LARGEST / sprite.size).min_element()
}

/// An icon's frame as it is drawn.
pub(crate) struct ShownIcon {
    pub image: AssetId<Image>,
    pub texels: Rect,
    /// In the pixels of the text's layout, y down.
    pub place: Rect,
}

impl ShownIcon {
    /// `run` is its span's letter, as it was laid out.
    pub fn new(resolved: &Resolved, playback: &Playback, run: &RunGeometry) -> Option<Self> {
        let (sprite, frame) = resolved.sprite.as_ref().zip(resolved.frame(playback))?;
        let font_size = font::size_in(run);
        let middle = run.bounds.min.x + font_size * font::Letter::at_least(size_of(sprite).x).width() / 2.0;
        let whole = (size_of(sprite) * font_size).round().max(Vec2::ONE);
        let corner = (vec2(middle, run.strikethrough_y) - whole / 2.0).round();
        let (size, anchor) = frame.quad(frame.size * whole / sprite.size, Vec2::ZERO, BVec2::FALSE);
        let center = corner + whole / 2.0 + anchor * size * vec2(-1.0, 1.0);
        let place = Rect { min: center - size / 2.0, max: center + size / 2.0 };
        Some(Self { image: frame.image.id(), texels: frame.rect.as_rect(), place })
    }
}

fn follow_names(
    clock: Clock,
    mut resolver: Resolver,
    mut icons: Query<(
        Entity,
        Ref<TextIcon>,
        Option<Ref<OrText>>,
        (&mut Playback, &mut Resolved, Has<Playing>),
        (&mut TextSpan, &mut TextFont),
    )>,
) {
    for (entity, icon, or_text, (mut playback, mut resolved, mut is_playing), (mut span, font)) in &mut icons {
        let has_changed = icon.is_changed() || playback.is_changed() || or_text.as_ref().is_some_and(Ref::is_changed);
        let playback = playback.bypass_change_detection();
        if has_changed || font.is_changed() || resolver.is_stale() {
            let is_known = resolver.knows(entity, &icon.name);
            if or_text.as_ref().is_some_and(|or_text| or_text.is_doubled || !is_known) {
                resolved.sprite = None;
            } else {
                let wanted = Wanted { name: &icon.name, frame: None, takes_arrays: false };
                is_playing = resolver.resolve(entity, wanted, &mut resolved, playback, is_playing);
            }
            let (text, source) = match (&resolved.sprite, or_text) {
                (Some(sprite), _) => (font::Letter::at_least(size_of(sprite).x).to_string(), font::FONT.into()),
                (None, Some(it)) if it.is_doubled && !is_known => (format!("[{}]", it.text), it.font.clone()),
                (None, Some(or_text)) => (or_text.text.clone(), or_text.font.clone()),
                (None, None) => (String::new(), font::FONT.into()),
            };
            span.reborrow().map_unchanged(|span| &mut span.0).set_if_neq(text);
            font.map_unchanged(|font| &mut font.font).set_if_neq(source);
        }
        if let Some(sprite) = resolved.sprite.as_ref().filter(|_| is_playing && playback.tick(clock.passed())) {
            playback.advance(sprite, Outbox { entity, pending: &mut resolver.pending });
        }
    }
}

//! Text with icons, written as one string.

use std::borrow::Cow;

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::system::SystemParam;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use bevy::text::{LetterSpacing, LineHeight};

use super::icon::{OrText, TextIcon};
use super::step::Step;

/// A character that no text has. It stands for a `[` that opens nothing.
const ESCAPED_BRACKET: &str = "\u{fdd0}";
/// Another. It stands for nothing, and no name has it.
const ESCAPED_START: &str = "\u{fdd1}";
/// Lets a row of icons wrap.
const ZERO_WIDTH_SPACE: &str = "\u{200b}";

pub(super) fn plugin(app: &mut App) {
    app.register_type::<IconText>()
        .register_type::<OfIconText>()
        .add_systems(PostUpdate, follow_changes.before(Step::PlayIcons));
}

/// A string in which `[name]` shows the sprite of that name. It writes the entity's `Text` or `Text2d`, and gives it spans.
///
/// Brackets around anything but a sprite's name stay as they are, so `[M] Mods` is only text. To show a sprite's name in
/// brackets, double them: `[[food]]`. All of it has the entity's style, and each icon is a [`TextIcon`].
///
/// ```
/// # use bevy::prelude::*;
/// use bevy_modatlas::IconText;
///
/// World::new().spawn((Text2d::default(), IconText::new("+2 [food] per turn").with_prefix("icons/")));
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_modatlas::draw::icon"]
#[component(on_insert = split_at_once, on_remove = despawn_spans)]
#[non_exhaustive]
pub struct IconText {
    /// With its markup.
    pub text: String,
    /// Goes before each name.
    pub prefix: Cow<'static, str>,
}

impl IconText {
    /// Shows `text`, whose names are whole.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..default() }
    }

    /// Sets [`prefix`](Self::prefix).
    pub fn with_prefix(self, prefix: impl Into<Cow<'static, str>>) -> Self {
        Self { prefix: prefix.into(), ..self }
    }

    /// `text` in a form that shows no icon, for putting a player's name into a string that has some.
    pub fn escape(text: &str) -> String {
        // The first keeps the string's own brackets around it from making a name of it.
        format!("{ESCAPED_START}{}", text.replace('[', ESCAPED_BRACKET))
    }
}

/// Marks a span that an [`IconText`] has made.
#[derive(Component, Clone, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_modatlas::draw::icon"]
pub(super) struct OfIconText;

#[derive(Debug, PartialEq)]
enum Piece<'a> {
    Words(&'a str),
    /// What stands between brackets, which may be a name.
    Name(&'a str),
    /// The same, between two pairs of them.
    Doubled(&'a str),
}

fn pieces(text: &str) -> Vec<Piece<'_>> {
    let (mut pieces, mut start, mut open) = (Vec::new(), 0, None);
    for (at, bracket) in text.match_indices(['[', ']']) {
        let Some(first) = std::mem::replace(&mut open, (bracket == "[").then_some(at)) else { continue };
        let name = &text[first + 1..at];
        if bracket == "]" && !name.is_empty() && name.trim() == name && !name.contains(ESCAPED_START) {
            let is_doubled = text[start..first].ends_with('[') && text[at + 1..].starts_with(']');
            pieces.push(Piece::Words(&text[start..first - usize::from(is_doubled)]));
            pieces.push(if is_doubled { Piece::Doubled(name) } else { Piece::Name(name) });
            start = at + 1 + usize::from(is_doubled);
        }
    }
    pieces.push(Piece::Words(&text[start..]));
    pieces
}

/// A bake looks for its icons as soon as its entities are spawned.
fn split_at_once(mut world: DeferredWorld, context: HookContext) {
    world.commands().entity(context.entity).queue_silenced(split);
}

fn despawn_spans(mut world: DeferredWorld, context: HookContext) {
    let children = world.get::<Children>(context.entity).map_or_else(Vec::new, |children| children.to_vec());
    for child in children {
        if world.get::<OfIconText>(child).is_some() {
            world.commands().entity(child).try_despawn();
        }
    }
}

/// The texts that have gained, changed or lost a part of their style which they needn't have.
#[derive(SystemParam)]
pub(crate) struct Restyled<'w, 's, Part: Component> {
    changed: Query<'w, 's, Entity, (With<IconText>, Changed<Part>)>,
    removed: RemovedComponents<'w, 's, Part>,
}

impl<Part: Component> Restyled<'_, '_, Part> {
    fn read(&mut self) -> impl Iterator<Item = Entity> {
        self.changed.iter().chain(self.removed.read())
    }
}

pub(crate) fn follow_changes(
    changed: Query<
        Entity,
        (
            With<IconText>,
            Or<(Changed<IconText>, Changed<TextFont>, Changed<TextColor>, Changed<LineHeight>, Changed<LetterSpacing>)>,
        ),
    >,
    mut under: (Restyled<Underline>, Restyled<UnderlineColor>),
    mut through: (Restyled<Strikethrough>, Restyled<StrikethroughColor>),
    mut behind: Restyled<TextBackgroundColor>,
    mut commands: Commands,
) {
    let lined = under.0.read().chain(under.1.read()).chain(through.0.read()).chain(through.1.read());
    for entity in changed.iter().chain(lined).chain(behind.read()) {
        commands.entity(entity).queue_silenced(split);
    }
}

/// The spans that it has are used again, so that their icons play on.
fn split(mut root: EntityWorldMut) {
    let parts = root.get_components::<(&IconText, &TextFont, &TextColor, &LineHeight, &LetterSpacing)>();
    let Ok((markup, font, &color, &height, &spacing)) = parts else { return };
    let (IconText { text, prefix }, font) = (markup.clone(), font.clone());
    let (pieces, shown) = (pieces(&text), |words: &str| words.replace(ESCAPED_BRACKET, "[").replace(ESCAPED_START, ""));
    if let Some(Piece::Words(first)) = pieces.first() {
        write_root(&mut root, shown(first));
    }

    let children = root.get::<Children>().map_or_else(Vec::new, |children| children.to_vec());
    // A clone's children come after it. `follow_changes` splits it later.
    if root.world().get_entity(&children[..]).is_err() {
        return;
    }
    let (mut own, others): (Vec<_>, Vec<_>) =
        children.iter().partition(|&&child| root.world().entity(child).contains::<OfIconText>());
    root.world_scope(|world| {
        own.drain((pieces.len() - 1).min(own.len())..).for_each(|span| _ = world.despawn(span));
        own.resize_with(pieces.len() - 1, || world.spawn((OfIconText, TextSpan::default())).id());
        // Names and words take turns, so a span never changes its kind.
        for (place, (&span, piece)) in (1..).zip(own.iter().zip(&pieces[1..])) {
            let mut span = world.entity_mut(span);
            let mut font = font.clone();
            match *piece {
                Piece::Words(words) => {
                    let words = if words.is_empty() && place < own.len() { ZERO_WIDTH_SPACE } else { words };
                    set(&mut span, TextSpan(shown(words)), |old, new| old.0 == new.0);
                }
                Piece::Name(name) | Piece::Doubled(name) => {
                    let (text, is_doubled) = (shown(&format!("[{name}]")), matches!(piece, Piece::Doubled(_)));
                    set(&mut span, TextIcon::new(format!("{prefix}{name}")), PartialEq::eq);
                    set(&mut span, OrText { text, font: font.font, is_doubled }, PartialEq::eq);
                    font.font = span.get::<TextFont>().map_or_else(default, |own| own.font.clone());
                }
            }
            set(&mut span, font, PartialEq::eq);
            set(&mut span, color, PartialEq::eq);
            set(&mut span, height, PartialEq::eq);
            set(&mut span, spacing, PartialEq::eq);
        }
    });
    hand_down::<Underline>(&mut root, &own);
    hand_down::<UnderlineColor>(&mut root, &own);
    hand_down::<Strikethrough>(&mut root, &own);
    hand_down::<StrikethroughColor>(&mut root, &own);
    hand_down::<TextBackgroundColor>(&mut root, &own);
    own.extend(others);
    if own != children {
        root.replace_children(&own);
    }
}

/// Gives the spans the root's `Part`, or none if it has none.
fn hand_down<Part: Component + Copy>(root: &mut EntityWorldMut, spans: &[Entity]) {
    let part = root.get::<Part>().copied();
    root.world_scope(|world| {
        for &span in spans {
            match part {
                Some(part) => world.entity_mut(span).insert(part),
                None => world.entity_mut(span).remove::<Part>(),
            };
        }
    });
}

/// Bevy lays a text out again at any write.
fn set<Part: Component>(span: &mut EntityWorldMut, new: Part, is_same: impl Fn(&Part, &Part) -> bool) {
    if span.get::<Part>().is_none_or(|old| !is_same(old, &new)) {
        span.insert(new);
    }
}

fn write_root(root: &mut EntityWorldMut, words: String) {
    #[cfg(feature = "ui")]
    if let Some(mut text) = root.get_mut::<Text>() {
        text.set_if_neq(Text(words));
        return;
    }
    if let Some(text) = root.get_mut::<Text2d>() {
        text.map_unchanged(|text| &mut text.0).set_if_neq(words);
    }
}

#[cfg(test)]
mod tests {
    use super::Piece::{Doubled, Name, Words};
    use super::*;

    #[test]
    fn only_a_word_between_brackets_may_be_a_name() {
        assert_eq!(pieces("+2 [food][ö]."), [Words("+2 "), Name("food"), Words(""), Name("ö"), Words(".")]);
        assert_eq!(
            pieces("[[a]] [[b] [c]]"),
            [Words(""), Doubled("a"), Words(" ["), Name("b"), Words(" "), Name("c"), Words("]")]
        );
        for text in ["", "[]", "[ a ]", "a] [b", "]][["] {
            assert_eq!(pieces(text), [Words(text)]);
        }
    }

    #[test]
    fn no_letter_is_lost_or_added() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let text: String = (0..random.u8(..12)).filter_map(|_| random.choice(['[', ']', 'é', ' '])).collect();
            let written = |piece| match piece {
                Words(words) => words.to_owned(),
                Name(name) => format!("[{name}]"),
                Doubled(name) => format!("[[{name}]]"),
            };
            assert_eq!(pieces(&text).into_iter().map(written).collect::<String>(), text);
        }
    }
}

//! The interface's colors and building blocks.

use bevy::prelude::*;
use bevy::ui::FocusPolicy;
use bevy_modatlas::ReadableText;

use crate::action::Action;

pub const BACKDROP: Color = Color::srgb_u8(0x17, 0x20, 0x33);
pub const CARD: Color = Color::srgb_u8(0x22, 0x2e, 0x47);
pub const CONTROL: Color = Color::srgb_u8(0x35, 0x48, 0x6b);
pub const BRIGHT: Color = Color::srgb_u8(0xf2, 0xf4, 0xf8);
pub const DIM: Color = Color::srgb_u8(0xa4, 0xb1, 0xc8);
pub const ACCENT: Color = Color::srgb_u8(0xff, 0xd0, 0x60);
pub const MARGIN: Val = Val::Px(14.0);

pub fn row(gap: f32) -> Node {
    Node { align_items: AlignItems::Center, column_gap: px(gap), ..default() }
}

pub fn column(gap: f32) -> Node {
    Node { flex_direction: FlexDirection::Column, row_gap: px(gap), ..default() }
}

pub fn pinned(node: Node) -> Node {
    Node { position_type: PositionType::Absolute, ..node }
}

pub fn label(text: impl Into<String>, size: f32, color: Color) -> (Text, TextFont, TextColor) {
    (Text::new(text), TextFont::from_font_size(size), TextColor(color))
}

/// For words that may come from a mod.
pub fn readable_label(text: ReadableText, size: f32, color: Color) -> impl Bundle {
    (label("", size, color), text)
}

/// It needs no sprite, so it works with any game. It keeps the mouse from what is behind it.
pub fn panel(node: Node) -> impl Bundle {
    (
        Node { padding: UiRect::axes(px(12), px(10)), border_radius: BorderRadius::all(px(10)), ..node },
        BackgroundColor(BACKDROP),
        Interaction::None,
        FocusPolicy::Block,
    )
}

pub fn button(text: &str, action: Action) -> impl Bundle + use<> {
    (
        Button,
        action,
        Node { padding: UiRect::axes(px(9), px(5)), border_radius: BorderRadius::all(px(6)), ..default() },
        BackgroundColor(CONTROL),
        children![label(text, 13.0, BRIGHT)],
    )
}

pub fn shade_buttons(mut buttons: Query<(&Interaction, &mut BackgroundColor), (With<Action>, Changed<Interaction>)>) {
    for (interaction, mut background) in &mut buttons {
        background.0 = if *interaction == Interaction::None { CONTROL } else { Color::srgb_u8(0x4a, 0x64, 0x94) };
    }
}

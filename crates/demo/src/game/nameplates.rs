//! Text baked into the atlas, so that a name and its plate cost one quad.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use super::rules::Rules;
use crate::widgets::{BACKDROP, readable_label};

const LONGEST_NAME: usize = 16;
/// Room for the longest name in the widest letters. What a plate leaves of it is trimmed away.
const ROOM: Vec2 = vec2(LONGEST_NAME as f32 * 15.0, 18.0);

pub fn reserve(rules: &Rules, reservations: &mut Reservations) {
    for soldier in rules.armies.values() {
        let name: String = rules.units[&soldier.unit].name.chars().take(LONGEST_NAME).collect();
        let color = rules.color_of(&soldier.team);
        let plate = Bake::ui(ROOM, move |parent| {
            let node = Node {
                margin: UiRect::horizontal(Val::Auto),
                padding: UiRect::horizontal(px(6)),
                height: percent(100),
                align_items: AlignItems::Center,
                justify_content: JustifyContent::Center,
                border: px(1).all(),
                border_radius: BorderRadius::MAX,
                ..default()
            };
            let text = (
                readable_label(ReadableText::new(&name).cut_at(LONGEST_NAME), 11.5, Color::WHITE),
                TextLayout::no_wrap(),
            );
            parent.spawn((node, BackgroundColor(color), BorderColor::all(BACKDROP), children![text]));
        });
        reservations.bake(&soldier.nameplate(), plate.with_scale(3.0));
    }
}

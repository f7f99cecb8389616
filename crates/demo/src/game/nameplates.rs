//! Text baked into the atlas, so that a name and its plate cost one quad.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use super::rules::Rules;
use crate::widgets::{BACKDROP, label};

const LONGEST_NAME: usize = 16;

pub fn reserve(rules: &Rules, reservations: &mut Reservations) {
    for soldier in rules.armies.values() {
        let name: String = rules.units[&soldier.unit].name.chars().take(LONGEST_NAME).collect();
        let (size, color) = (vec2(name.chars().count() as f32 * 7.0 + 14.0, 18.0), rules.color_of(&soldier.team));
        let plate = Bake::ui(size, move |parent| {
            let node = Node {
                width: percent(100),
                height: percent(100),
                align_items: AlignItems::Center,
                justify_content: JustifyContent::Center,
                border: px(1).all(),
                border_radius: BorderRadius::MAX,
                ..default()
            };
            let text = (label(name.clone(), 11.5, Color::WHITE), TextLayout::no_wrap());
            parent.spawn((node, BackgroundColor(color), BorderColor::all(BACKDROP), children![text]));
        });
        reservations.bake(&soldier.nameplate(), plate.with_scale(3.0));
    }
}

//! A small strategy game: march two armies over an island, and gather what lies there.

mod board;
mod depth;
mod hex;
mod nameplates;
mod orders;
mod progress;
mod rules;
mod treasury;

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use self::rules::Rules;
use crate::camera::{self, Bounds};
use crate::page_viewer::View;

const SEA: Color = Color::srgb_u8(0x24, 0x7c, 0xb0);

/// The rules of the build under way. They take effect with its sprites.
#[derive(Resource, Default)]
struct NextRules(Rules);

/// A mod that would spoil the rules gives way.
pub fn check_rules(game: &mut bevy_modatlas::modatlas::Game) {
    game.check_file::<Rules>(rules::PATH);
}

pub fn plugin(app: &mut App) {
    let play = (
        camera::pan_and_zoom.run_if(resource_exists::<Bounds>),
        orders::command,
        orders::mark,
        orders::outline,
        orders::describe,
    );
    app.insert_resource(ClearColor(SEA))
        .init_resource::<Rules>()
        .init_resource::<NextRules>()
        .init_resource::<orders::Selection>()
        .init_resource::<progress::Progress>()
        .add_systems(Reserve, reserve)
        .add_systems(
            Update,
            (
                adopt_rules.run_if(resource_changed::<ModAtlas>),
                (board::spawn, play.chain(), orders::march, treasury::gather).chain().run_if(in_state(View::Scene)),
                treasury::show.run_if(
                    resource_changed::<progress::Progress>
                        .or_else(resource_changed::<Rules>)
                        .or_else(state_changed::<View>),
                ),
            )
                .chain()
                .run_if(atlas_ready),
        );
}

fn reserve(mods: Res<Mods>, mut reservations: ResMut<Reservations>, mut next: ResMut<NextRules>) {
    next.0 = Rules::read(&mods);
    nameplates::reserve(&next.0, &mut reservations);
}

/// A mod that changes only art leaves the board as it is.
fn adopt_rules(next: Res<NextRules>, mut rules: ResMut<Rules>) {
    rules.set_if_neq(next.0.clone());
}

//! Tying the build to the game's states.

use std::sync::Arc;

use bevy::prelude::*;
use bevy::state::state::FreelyMutableState;

use crate::loading::{self, Driver};
use crate::settings::ModAtlasSystems;
use crate::status::AtlasStatus;

/// Adds systems for a type of state that the plugin doesn't name.
pub(super) type Setup = Arc<dyn Fn(&mut App) + Send + Sync>;

/// Whether the game is in the loading state, and hasn't been moved on from it.
#[derive(Resource, Default)]
pub(super) struct AwaitsTransition(pub bool);

/// How the load ended, and the set of the system that acts on that.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum LoadEnd {
    Ready,
    Failed,
}

/// Builds whenever `state` is entered.
pub(super) fn load_during(state: impl States) -> Setup {
    Arc::new(move |app| {
        app.add_systems(OnEnter(state.clone()), (loading::start_loading, set_loading::<true>))
            .add_systems(OnExit(state.clone()), set_loading::<false>);
    })
}

pub(super) fn transition<S: FreelyMutableState>(state: S, end: LoadEnd) -> Setup {
    Arc::new(move |app| {
        let state = state.clone();
        let move_on =
            move |status: Res<AtlasStatus>, mut awaits: ResMut<AwaitsTransition>, mut next: ResMut<NextState<S>>| {
                let is_due = match end {
                    LoadEnd::Ready => status.is_ready(),
                    LoadEnd::Failed => status.failure().is_some(),
                };
                // A change of state that the game has asked for comes first.
                if awaits.0 && is_due && matches!(*next, NextState::Unchanged) {
                    awaits.0 = false;
                    next.set(state.clone());
                }
            };
        app.add_systems(PreUpdate, move_on.in_set(ModAtlasSystems::Build).in_set(end));
    })
}

fn set_loading<const IS_LOADING: bool>(mut awaits: ResMut<AwaitsTransition>, mut driver: ResMut<Driver>) {
    (awaits.0, driver.is_in_loading_state) = (IS_LOADING, IS_LOADING);
}

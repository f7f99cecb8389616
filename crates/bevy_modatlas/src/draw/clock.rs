//! The two kinds of time that animations run on.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

/// The seconds of this update, on `Time<Virtual>` and on `Time<Real>`.
#[derive(Clone, Copy)]
pub(super) struct Passed(pub [f32; 2]);

#[derive(SystemParam)]
pub(super) struct Clock<'w> {
    game: Res<'w, Time<Virtual>>,
    real: Res<'w, Time<Real>>,
}

impl Clock<'_> {
    pub fn passed(&self) -> Passed {
        Passed([self.game.delta_secs(), self.real.delta_secs()])
    }
}

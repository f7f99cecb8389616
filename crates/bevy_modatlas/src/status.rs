//! How the build is going.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bevy::prelude::*;
use modatlas::{BuildError, Catalog, Problem, Progress};

use crate::platform::background::Panicked;

/// The state of the latest build.
#[derive(Resource, Debug, Default, Reflect)]
#[reflect(Resource)]
#[type_path = "bevy_modatlas::status"]
pub struct AtlasStatus {
    pub(crate) is_building: bool,
    /// From entering the loading state until that build is in use.
    pub(crate) is_loading: bool,
    pub(crate) has_atlas: bool,
    pub(crate) fraction: f32,
    #[reflect(ignore)]
    pub(crate) progress: Progress,
    #[reflect(ignore)]
    pub(crate) uploaded_bytes: u64,
    #[reflect(ignore)]
    pub(crate) failure: Option<AtlasFailed>,
    #[reflect(ignore)]
    pub(crate) asset_problems: Vec<Problem>,
    #[reflect(ignore)]
    pub(crate) wants_rebuild: RebuildWish,
}

/// Whether the game has asked for a build that the plugin hasn't taken up yet. `Mods` shares it with the status, so
/// that the status knows at once.
#[derive(Clone, Debug, Default)]
pub(crate) struct RebuildWish(Arc<AtomicBool>);

impl RebuildWish {
    pub fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub fn take(&self) -> bool {
        self.0.swap(false, Ordering::Relaxed)
    }
}

impl AtlasStatus {
    /// Whether the atlas that the loading state asked for is in use. It stays so while a mod
    /// switch or a reload is built in the background.
    pub fn is_ready(&self) -> bool {
        self.has_atlas && !self.is_loading
    }

    /// Whether any build is under way, or has been asked of [`Mods`](crate::Mods).
    pub fn is_building(&self) -> bool {
        // Before the loading state, a change is only noted.
        self.is_building || (self.has_atlas || self.is_loading) && self.wants_rebuild.is_set()
    }

    /// How far that build is, from 0 to 1, upload included.
    pub fn fraction(&self) -> f32 {
        self.fraction
    }

    /// The time that the latest build has spent in one stage.
    #[doc(hidden)]
    pub fn time_in(&self, stage: modatlas::internal::Stage) -> std::time::Duration {
        self.progress.time_in(stage)
    }

    /// The pixels of all builds that have gone into use, less those that were copied on the device.
    #[doc(hidden)]
    pub fn uploaded_bytes(&self) -> u64 {
        self.uploaded_bytes
    }

    /// The files that [`ModSourcePlugin`](crate::ModSourcePlugin) has refused, and read from a
    /// lower layer instead.
    pub fn asset_problems(&self) -> &[Problem] {
        &self.asset_problems
    }

    /// Why the latest build failed, if it did.
    pub fn failure(&self) -> Option<&AtlasFailed> {
        self.failure.as_ref()
    }
}

/// A run condition: [`AtlasStatus::is_ready`]. With it a game leaves its loading state itself,
/// once its other loaders are done too.
pub fn atlas_ready(status: Res<AtlasStatus>) -> bool {
    status.is_ready()
}

/// Sent in the frame in which [`ModAtlas`](crate::ModAtlas) is replaced.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct AtlasReady {
    /// The names that are new, or whose handles are. A renamed sprite is listed only by today's name.
    pub changed: Vec<Arc<str>>,
    /// The names that are gone.
    pub removed: Vec<Arc<str>>,
    /// Whether every page is new, so that every name is among `changed`.
    pub is_full_build: bool,
}

/// Sent when a build fails. An earlier atlas stays in use.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct AtlasFailed {
    /// Why, in one line.
    pub reason: String,
    /// The build's problems, if [`fail_on_error`](crate::ModAtlasPlugin::fail_on_error) failed it.
    pub problems: Vec<Problem>,
}

impl AtlasFailed {
    pub(crate) fn new(reason: String) -> Self {
        Self { reason, problems: Vec::new() }
    }
}

impl std::fmt::Display for AtlasFailed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the atlas was not built: {}", self.reason)
    }
}

impl std::error::Error for AtlasFailed {}

/// Why a step of a build has no result.
pub(crate) enum Halt {
    /// A mod had to be left out, so the build goes on from `Reserve` with this catalog.
    StartAgain(Catalog),
    /// There is no room for the change beside the pages in use, so the build goes on from `Reserve` without them.
    NoRoom,
    /// The device has no room for pages of this size.
    DeviceRefuses {
        bytes: u64,
    },
    /// The base alone is past the budget.
    BaseNeeds {
        bytes: u64,
        failure: AtlasFailed,
    },
    Failed(AtlasFailed),
}

impl From<BuildError> for Halt {
    fn from(error: BuildError) -> Self {
        match error {
            BuildError::StartAgain(catalog) => Self::StartAgain(catalog),
            BuildError::BudgetTooSmall { needed, .. } => {
                Self::BaseNeeds { bytes: needed, failure: AtlasFailed::new(error.to_string()) }
            }
            other => Self::Failed(AtlasFailed::new(other.to_string())),
        }
    }
}

impl From<Panicked> for Halt {
    fn from(_: Panicked) -> Self {
        Self::Failed(AtlasFailed::new("a loading thread panicked".to_owned()))
    }
}

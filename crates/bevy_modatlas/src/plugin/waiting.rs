//! Loading in one call, for a program that steps its app itself.

use std::future::poll_fn;
use std::task::Poll;

use bevy::app::PluginsState;
use bevy::prelude::*;
use modatlas::internal::block_on;

use crate::loading::Driver;
use crate::platform::IS_BROWSER;
use crate::status::{AtlasFailed, AtlasStatus};

/// For a server or a test, which steps its [`App`] itself.
pub trait UpdateUntilAtlasReady {
    /// Updates the app until the atlas is ready, and every build that has been asked for has ended.
    ///
    /// It fails if such a build does, if the app isn't in its loading state, and in a browser, which can't wait.
    fn update_until_atlas_ready(&mut self) -> Result<(), AtlasFailed>;
}

impl UpdateUntilAtlasReady for App {
    fn update_until_atlas_ready(&mut self) -> Result<(), AtlasFailed> {
        let refuse = |reason: &str| Err(AtlasFailed::new(reason.to_owned()));
        if IS_BROWSER {
            return refuse("a browser can't wait for it");
        }
        if !self.world().contains_resource::<Driver>() {
            return refuse("the app has no `ModAtlasPlugin`");
        }
        // What a frame asks for is taken up in the next.
        let mut idle_frames = 0;
        block_on(poll_fn(|_| {
            match self.plugins_state() {
                PluginsState::Adding => {}
                PluginsState::Ready => self.finish(),
                PluginsState::Finished => self.cleanup(),
                PluginsState::Cleaned => {
                    self.update();
                    let is_busy = self.world().resource::<AtlasStatus>().is_building();
                    idle_frames = if is_busy { 0 } else { idle_frames + 1 };
                }
            }
            if idle_frames < 2 { Poll::Pending } else { Poll::Ready(()) }
        }));
        match self.world().resource::<AtlasStatus>() {
            AtlasStatus { failure: Some(failure), .. } => Err(failure.clone()),
            status if status.is_ready() => Ok(()),
            _ => refuse("the app has not entered its loading state"),
        }
    }
}

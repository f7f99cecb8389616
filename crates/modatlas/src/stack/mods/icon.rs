//! A mod's picture for a menu.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use crate::common::limits::Limits;
use crate::common::name::key_of;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::pixels::decode::error::guarded;
use crate::pixels::edit::geometry::resized;
use crate::pixels::{Filter, Pixmap, decode};
use crate::platform::pace::block_on;
use crate::stack::files::Files;
use crate::stack::files::error::read_problem;

/// For a mod whose manifest names none.
const USUAL: [&str; 2] = ["icon.png", "preview.png"];
/// A menu reads many, so they have limits of their own.
const MOST_BYTES: u64 = 16 << 20;
const MOST_PIXELS: u64 = 4096 * 4096;

/// The files are only ever read, so a panic can't leave them half changed.
pub(crate) struct Icon(AssertUnwindSafe<Arc<Files>>, String);

impl Icon {
    pub fn find(files: &Arc<Files>, stated: Option<&str>) -> Option<Self> {
        let mut keys = stated.and_then(key_of).into_iter().chain(USUAL.map(str::to_owned));
        keys.find(|key| files.get(key).is_some()).map(|key| Self(AssertUnwindSafe(files.clone()), key))
    }

    pub fn key(&self) -> &str {
        &self.1
    }

    pub fn read(&self, longest_side: u32) -> Result<Pixmap, Box<Problem>> {
        let Self(files, key) = self;
        let file = files.get(key).expect("it was found in these files");
        let decoded = || -> Result<_, Box<Problem>> {
            let bytes =
                files.read(file, MOST_BYTES).map_err(|error| read_problem(&error, ProblemCode::ImageUnreadable))?;
            let limits = Limits { image_pixels: MOST_PIXELS, ..Limits::default() };
            let ([width, height], coding) = decode::survey(&bytes, key, &limits)?;
            if matches!(coding, decode::Coding::Aseprite(_)) {
                return Err(Problem::new(ProblemCode::ImageUnreadable, "an icon is a plain image").into());
            }
            let mut image = Pixmap::new(width, height);
            guarded(|| block_on(decode::decode(&bytes, key, &mut image, &mut <_>::default()))).map(|_| image)
        };
        let image = decoded().map_err(|problem| problem.in_file(file.path()))?;
        let factor = longest_side as f32 / image.width().max(image.height()) as f32;
        let size = image.size().map(|side| ((side as f32 * factor).round() as u32).max(1));
        Ok(if factor < 1.0 { resized(&image, size, Filter::Linear) } else { image })
    }
}

impl std::fmt::Debug for Icon {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.1.fmt(f)
    }
}

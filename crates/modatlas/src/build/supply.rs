//! Between loading and packing: reading frames, and supplying those that were promised.

use super::built_in::{WHITE, still, white};
use super::load::cell::Workbench;
use super::{BuildError, Loaded};
use crate::atlas::sprite::Sprite;
use crate::common::name::{Name, normalize};
use crate::common::problem::Problem;
use crate::common::size::area;
use crate::format::settings::Output;
use crate::pixels::{Filter, Pixmap};
use crate::platform::workers::in_pool;

/// A sprite's untrimmed frames, between loading and packing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadedSprite {
    /// As it will be in the atlas, but each frame's `page` is its place in `images`.
    pub sprite: Sprite,
    /// One for each frame. Hidden texels have their visible neighbours' colour.
    pub images: Vec<Pixmap>,
    /// How its group samples it.
    pub filter: Filter,
}

impl Loaded {
    /// The named sprites' frames, whether or not they are reserved. `None` for a name that is
    /// unknown, broken or promised.
    pub fn read(&mut self, names: &[impl AsRef<str>]) -> Result<Vec<Option<LoadedSprite>>, BuildError> {
        let names: Vec<Name> = names.iter().map(|name| normalize(name.as_ref()).into()).collect();
        in_pool(self.catalog.0.game().threads, || {
            if names.iter().any(|name| **name != *WHITE && self.plan.entry(name).is_none()) {
                self.extra.extend(names.iter().cloned());
                self.plan_again(false)?;
            }
            self.load_frames(|loaded| names.iter().filter_map(|name| loaded.plan.entry(name)).collect(), true)?;
            Ok(names.iter().map(|name| self.loaded_sprite(name)).collect())
        })
    }

    fn loaded_sprite(&self, name: &str) -> Option<LoadedSprite> {
        if name == WHITE {
            return Some(LoadedSprite { sprite: still([1, 1]), images: vec![white()], filter: Filter::Nearest });
        }
        let entry = self.plan.entry(name)?;
        let (mut sprite, cells) = self.describe(entry).filter(|_| self.promise(entry).is_none())?;
        for (page, frame) in (0..).zip(&mut sprite.frames) {
            (frame.page, frame.offset, frame.rect) = (page, [0, 0], [0, 0, frame.source_size[0], frame.source_size[1]]);
        }
        let rules = &self.groups.0[self.plan.entries[entry].group];
        let images = cells.iter().map(|stored| stored.restore(rules, &self.store)).collect::<Option<_>>()?;
        Some(LoadedSprite { sprite, images, filter: rules.filter })
    }

    /// The [promised](crate::Reservations::promise) names that no mod has replaced and that still lack
    /// their pixels, each with the size that those should have.
    pub fn promised(&self) -> Vec<(String, [u32; 2])> {
        let open = (0..self.plan.entries.len()).filter_map(|entry| {
            let (name, node) = (&self.plan.entries[entry].name, self.promise(entry)?);
            let is_settled =
                self.kept.contains(name) || self.failed.contains_key(name) || self.describe(entry).is_some();
            (!is_settled).then(|| (name.to_string(), self.plan.graph.size(node)))
        });
        open.collect()
    }

    /// Keeps a promise, or says why it can't be kept; the name then shows the placeholder.
    pub fn supply(&mut self, name: &str, pixels: Result<Pixmap, Problem>) {
        let Some((entry, node)) =
            self.plan.entry(&normalize(name)).and_then(|entry| Some((entry, self.promise(entry)?)))
        else {
            return;
        };
        let name = self.plan.entries[entry].name.clone();
        match pixels {
            Ok(pixels) => {
                let pixels = if area(pixels.size()) == 0 { Pixmap::new(1, 1) } else { pixels };
                let Some(form) = self.sprite(entry).map(|sprite| self.form(entry, sprite)) else { return };
                let stored =
                    Workbench::default().store(&pixels, form, &self.groups.0[form.group as usize], &self.store);
                self.stored.insert((self.plan.graph.nodes[node as usize].digest, form), stored);
            }
            Err(problem) => self.failed.entry(name.clone()).or_default().push(problem.for_sprite(&name)),
        }
    }

    /// In a patch: keeps the pixels that were supplied for `name` in the basis, if neither it nor
    /// any sprite of `drawn_from` has changed since. Returns whether it did.
    #[doc(hidden)]
    pub fn keep_supplied(&mut self, name: &str, drawn_from: &[impl AsRef<str>]) -> bool {
        let name = normalize(name);
        let mut digester = Default::default();
        let mut is_unchanged = |name: &str| {
            self.plan.entry(&normalize(name)).is_some_and(|entry| self.is_as_in_basis(entry, &mut digester))
        };
        let can_keep = is_unchanged(&name) && drawn_from.iter().all(|source| is_unchanged(source.as_ref()));
        // An array is rebuilt whole, so its layers must all be supplied.
        let can_keep = can_keep && self.groups.0[self.groups.of(&name)].output != Output::Array;
        self.kept.extend(can_keep.then(|| name.into()));
        can_keep
    }
}

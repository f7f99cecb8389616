//! From loaded frames to the atlas.

use std::collections::BTreeMap;

use super::built_in::{PLACEHOLDER, WHITE};
use super::compose::{band, compose};
use super::load::cell::Stored;
use super::pack::{Layout, Unplaced};
use super::plan::Outcome;
use super::progress::Stage;
use super::reuse::cached;
use super::{BuildError, Loaded};
use crate::atlas::Atlas;
use crate::atlas::sprite::{Frame, Sprite};
use crate::cache::Key;
use crate::cache::chunk::Chunk;
use crate::common::name::{self, BASE};
use crate::common::path::folder_of;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{as_floats, over, times};
use crate::common::text::{list_some, show_bytes};
use crate::platform::workers::{self, in_pool};

impl Loaded {
    /// Packs all frames in one batch and draws the pages, or reads them from the cache. All that
    /// the build held is freed.
    pub fn resolve(mut self) -> Result<Atlas, BuildError> {
        in_pool(self.catalog.0.game().threads, move || {
            for (name, _) in self.promised() {
                self.supply(
                    &name,
                    Err(Problem::new(ProblemCode::BakeFailed, "the game promised its pixels, but supplied none")
                        .in_mod(BASE)),
                );
            }
            let progress = self.options.progress.clone();
            let code = self.cache_inputs.map(|_| self.code_digest());
            let key = |loaded: &Self| loaded.cache_inputs.zip(code).map(|(inputs, code)| Key { inputs, code });
            let cached = self
                .options
                .cache
                .as_ref()
                .zip(key(&self))
                .and_then(|(cache, key)| cached::read(cache, key, &self.options));
            let atlas = match cached {
                Some(atlas) => atlas,
                None => {
                    self.load_frames(Self::entries_to_pack, false)?;
                    let key = key(&self);
                    self.pack_and_compose(key)?
                }
            };
            progress.reach(1.0);
            Ok(atlas)
        })
    }

    fn pack_and_compose(self, key: Option<Key>) -> Result<Atlas, BuildError> {
        let progress = self.options.progress.clone();
        let timer = progress.enter(Stage::Pack, 1);
        let (entries, patch) = self.sort_out();
        let (mut unplaced, broken) = self.unplaced(&entries);
        let mut remarks = self.remarks(&unplaced);
        let basis = match &self.options.patch {
            Some(patch) => {
                let is_skipped =
                    |name: &String| self.plan.entry(name).is_some_and(|entry| entries.binary_search(&entry).is_err());
                let earlier = patch.basis.0.remarks.iter();
                remarks.extend(earlier.filter(|remark| remark.sprite.as_ref().is_some_and(is_skipped)).cloned());
                patch.basis.clone()
            }
            None => self.basis(remarks.clone()),
        };
        unplaced.extend(self.built_in(&unplaced));
        let Self { catalog, options, groups, store, plan, survey, stored, reservations, .. } = self;
        let mut problems = [catalog.0.problems.clone(), plan.problems, remarks].concat();
        drop((plan.graph, plan.entries, survey, stored, reservations));

        workers::sort_by(&mut unplaced, |a, b| {
            (a.group, folder_of(&a.name), &a.name).cmp(&(b.group, folder_of(&b.name), &b.name))
        });
        let mut layout = Layout::default();
        for members in unplaced.chunk_by_mut(|a, b| a.group == b.group) {
            layout.add_group(&groups.0[members[0].group], members, options.max_array_layers);
        }
        let mut sprites: BTreeMap<_, _> =
            unplaced.into_iter().map(|unplaced| (unplaced.name, unplaced.sprite)).collect();
        let [placeholder, white] = [PLACEHOLDER, WHITE].map(|name| sprites.remove(name).expect("every atlas has both"));
        sprites.extend(broken.into_iter().map(|(name, layer)| {
            (name, Sprite { mod_id: catalog.0.layers()[layer].id.clone(), ..placeholder.clone() })
        }));
        let mods = catalog.0.layers()[1..].iter().map(|layer| layer.id.to_string()).collect();
        let mut atlas = Atlas {
            pages: layout.pages,
            sprites,
            placeholder,
            white,
            mods,
            problems: Vec::new(),
            basis,
            from_cache: false,
            patch,
            cache_write: None,
        };
        problems.extend(size_warning(&atlas, catalog.0.game().limits.page_warning_bytes));
        problems.sort();
        problems.dedup();
        atlas.problems = problems;
        drop(timer);

        let cache = options.cache.as_ref().zip(key);
        let bands = band::allocate(&mut atlas.pages, options.alpha_mask);
        let chunks =
            compose(bands, store.into_pieces(layout.parts.into_iter()), &layout.placements, &progress, |band| {
                cache.map(|_| Chunk::new(band))
            });
        let chunks = chunks.ok_or(BuildError::Cancelled)?;
        atlas.cache_write =
            cache.and_then(|(cache, key)| cached::entry(cache, key, &atlas, chunks.into_iter().flatten().collect()));
        Ok(atlas)
    }

    /// An entry's sprite, still without places, if all its frames are loaded.
    pub(crate) fn describe(&self, entry: usize) -> Option<(Sprite, Vec<Stored>)> {
        let planned = self.sprite(entry).filter(|_| !self.failed.contains_key(&self.plan.entries[entry].name))?;
        let (form, graph, properties) = (self.form(entry, planned), &self.plan.graph, &planned.properties);
        let cells = planned
            .frames
            .iter()
            .map(|frame| self.stored.get(&(graph.nodes[frame.node as usize].digest, form)).copied());
        let cells: Vec<_> = cells.collect::<Option<_>>()?;
        let is_mutated = self.is_mutated(entry);
        let frame = |(number, (frame, stored)): (usize, (&crate::build::plan::sprite::PlannedFrame, &Stored))| Frame {
            size: if is_mutated {
                times(frame.size, over(as_floats(stored.natural_size), as_floats(graph.size(frame.node))))
            } else {
                frame.size
            },
            duration_ms: properties
                .timing
                .as_ref()
                .filter(|_| cells.len() > 1)
                .map(|timing| timing.duration_ms(number, cells.len())),
            page: 0,
            layer: 0,
            rect: [0; 4],
            offset: stored.offset,
            source_size: stored.source_size,
        };
        let frames: Vec<_> = planned.frames.iter().zip(&cells).enumerate().map(frame).collect();
        let sprite = Sprite {
            mod_id: self.catalog.0.layers()[planned.layer].id.clone(),
            size: [0, 1].map(|axis| frames.iter().map(|frame| frame.size[axis]).fold(0.0, f32::max)),
            anchor: properties.anchor.unwrap_or_default(),
            nine_slice: properties.nine_slice,
            play: properties.play.unwrap_or_default(),
            frames,
        };
        Some((sprite, cells))
    }

    /// The first of its frames' failures, whichever thread came to which.
    pub(crate) fn failure(&self, entry: usize) -> Option<Problem> {
        let layer = self.sprite(entry)?.layer;
        Some(
            self.failed
                .get(&self.plan.entries[entry].name)?
                .iter()
                .min()?
                .clone()
                .in_mod(&self.catalog.0.layers()[layer].id),
        )
    }

    /// The sprites to place, and the names that show the placeholder, each with its layer.
    fn unplaced(&self, entries: &[usize]) -> (Vec<Unplaced>, Vec<(name::Name, usize)>) {
        let (mut unplaced, mut broken) = (Vec::with_capacity(entries.len() + 2), Vec::new());
        for &number in entries {
            let entry = &self.plan.entries[number];
            match (self.describe(number), &entry.outcome) {
                (Some((sprite, cells)), _) => {
                    unplaced.push(Unplaced { name: entry.name.clone(), group: entry.group, sprite, cells })
                }
                (
                    None,
                    Outcome::Sprite(crate::build::plan::sprite::Planned { layer, .. }) | Outcome::Unreadable(layer),
                ) => broken.push((entry.name.clone(), *layer)),
                (None, Outcome::Nothing) => {}
            }
        }
        (unplaced, broken)
    }

    /// What only loading could find out.
    fn remarks(&self, sprites: &[Unplaced]) -> Vec<Problem> {
        let index = &self.catalog.0;
        let failures = self.failed.keys().filter_map(|name| self.failure(self.plan.entry(name)?));
        let mut remarks: Vec<_> = failures.collect();
        if !self.animated.is_empty() {
            let animated: foldhash::HashSet<_> = self.animated.iter().collect();
            let files =
                index.images.iter().flat_map(|(name, images)| images.iter().map(move |image| (name, image.file)));
            let note =
                Problem::new(ProblemCode::ImageAnimated, "the file is animated, and only its first frame is used");
            remarks.extend(
                files
                    .filter(|(_, file)| animated.contains(file))
                    .map(|(name, file)| index.blame(note.clone().for_sprite(name), file)),
            );
        }
        for Unplaced { name, group, sprite, cells } in sprites {
            let limit = self.groups.0[*group].largest_frame;
            let was_shrunk = |stored: &&Stored| {
                stored.source_size != stored.natural_size && stored.natural_size.iter().any(|&side| side > limit)
            };
            if let Some(Stored { natural_size: [width, height], .. }) = cells.iter().find(was_shrunk) {
                let message =
                    format!("{width}×{height} pixels is more than the device's {limit} a side, so it was scaled down");
                let mut warning =
                    Problem::new(ProblemCode::ImageDownscaled, message).in_mod(&sprite.mod_id).for_sprite(name);
                warning.file = self
                    .catalog
                    .providers(name)
                    .rfind(|provider| *provider.mod_id == *sprite.mod_id)
                    .map(|provider| provider.file.to_owned());
                remarks.push(warning);
            }
        }
        remarks.sort();
        remarks
    }
}

fn size_warning(atlas: &Atlas, limit: u64) -> Option<Problem> {
    let total = Some(atlas.page_bytes()).filter(|&total| total > limit)?;
    let mut users: Vec<_> = atlas.bytes_by_mod().into_iter().collect();
    users.sort_by_key(|&(_, bytes)| std::cmp::Reverse(bytes));
    let users = list_some(users.into_iter().map(|(id, bytes)| format!("{id}: {}", show_bytes(bytes))));
    Some(Problem::new(ProblemCode::PagesLarge, format!("the pages take {}, most of it for {users}", show_bytes(total))))
}

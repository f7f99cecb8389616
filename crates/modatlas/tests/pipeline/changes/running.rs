//! A game's pages in main memory, kept in step with its changes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use modatlas::internal::{Change, Earlier, Inventory, Piece, Place, Rebuild, Transfer, TransferSource, block_on, tidy};
use modatlas::{Atlas, Catalog, Frame, Page, Pixmap, Reservations, Sprite};

use crate::support::*;

pub struct Running {
    pub inventory: Inventory,
    pages: BTreeMap<u32, Page>,
    pub pinned: Vec<Place>,
    /// Of the last change.
    pub changed: String,
    pub uploaded: u64,
    pub was_fresh: bool,
}

pub fn start(fixture: &Fixture, earlier: Option<Earlier>, reserve: impl FnOnce(&mut Reservations)) -> Rebuild {
    let mut reservations = Reservations::new();
    reserve(&mut reservations);
    let catalog = Catalog::open(&fixture.game).unwrap();
    block_on(Rebuild::load(&catalog, reservations, &fixture.options, earlier, &[])).unwrap()
}

fn all_frames(sprite: &Sprite) -> impl Iterator<Item = &Frame> {
    sprite.frames.iter().chain(sprite.team.iter().flat_map(|team| &team.frames))
}

fn plane_mut(page: &mut Page, number: usize) -> &mut Page {
    if number == 0 { page } else { &mut page.maps[number - 1].1 }
}

/// What room holds at first.
const RUBBISH: u8 = 0x55;

/// With one texel around it, as a sampler would find that. In the smaller levels, those depend on whether it lies at the
/// page's edge, so they only have to have been written.
fn texels(page: &Page, frame: &Frame, level: u32) -> Vec<Color> {
    let image = page.image(frame.layer, level);
    let [x, y, width, height] = frame.rect.map(i64::from);
    let within = |margin: i64| {
        let span = |start: i64, length: i64, side: u32| {
            let all = (start >> level) - margin..=((start + length - 1) >> level) + margin;
            all.map(move |at| at.clamp(0, i64::from(side) - 1) as u32)
        };
        let row = |y| span(x, width, image.width()).map(move |x| (x, y));
        span(y, height, image.height()).flat_map(row).map(|(x, y)| image.get(x, y)).collect::<Vec<_>>()
    };
    assert!(!within(1).contains(&[RUBBISH; 4]));
    within((level == 0).into())
}

impl Running {
    pub fn new(fixture: &Fixture) -> Self {
        Self::of(start(fixture, None, |_| {}))
    }

    pub fn of(first: Rebuild) -> Self {
        let change = block_on(first.resolve(|_| false)).unwrap().unwrap();
        let (pages, pinned, changed) = <_>::default();
        let inventory = change.inventory.clone();
        let mut running = Self { inventory, pages, pinned, changed, uploaded: 0, was_fresh: true };
        running.apply(change, None);
        running
    }

    /// Without `paths`, any file may have changed.
    pub fn earlier(&self, fixture: &Fixture, paths: Option<&[&str]>) -> Earlier {
        let changed_paths = paths.map(|paths| paths.iter().map(|path| fixture.path(path)).collect::<Vec<PathBuf>>());
        let inventory = self.inventory.clone();
        Earlier { inventory, has_pages: true, is_frugal: false, changed_paths, redrawn: Vec::new() }
    }

    /// Returns the names that have changed.
    pub fn reload(&mut self, fixture: &Fixture, paths: &[&str]) -> &str {
        self.change(fixture, self.earlier(fixture, Some(paths)), |_| {})
    }

    pub fn rebuild(&mut self, fixture: &Fixture) -> &str {
        self.change(fixture, self.earlier(fixture, None), |_| {})
    }

    pub fn change(&mut self, fixture: &Fixture, earlier: Earlier, reserve: impl Fn(&mut Reservations)) -> &str {
        if !self.finish(fixture, start(fixture, Some(earlier.clone()), &reserve)) {
            assert!(self.finish(fixture, start(fixture, Some(Earlier { has_pages: false, ..earlier }), reserve)));
        }
        &self.changed
    }

    /// Says whether there was room.
    pub fn finish(&mut self, fixture: &Fixture, build: Rebuild) -> bool {
        let change = block_on(build.resolve(|place| self.pinned.contains(&place))).unwrap();
        change.map(|change| self.apply(change, fixture.options.texture_budget)).is_some()
    }

    /// Returns the number of steps.
    pub fn tidy(&mut self, budget: Option<u64>) -> usize {
        let mut steps = 0;
        while self.inventory.is_untidy()
            && let Some(change) = block_on(tidy(&self.inventory, budget, |place| self.pinned.contains(&place)))
        {
            self.apply(change, budget);
            assert_eq!(self.uploaded, 0);
            steps += 1;
        }
        steps
    }

    /// It also checks that nothing on screen is written over before the swap, and that the budget holds.
    fn apply(&mut self, change: Change, budget: Option<u64>) {
        let Change { inventory, is_fresh, new_pages, undrawn, transfers, changed, cache_write, .. } = change;
        cache_write.into_iter().for_each(|entry| entry.write().unwrap());
        let shown = if is_fresh { Vec::new() } else { self.pictures() };
        if is_fresh {
            self.pages.clear();
        }
        let has_blank_page = new_pages.iter().any(|(_, page)| page.pixels.is_empty());
        self.uploaded = 0;
        for (id, mut page) in new_pages {
            self.uploaded += page.pixels.len() as u64;
            let sizes: Vec<_> = page.shape().into_planes().map(|plane| plane.bytes()).collect();
            for (number, bytes) in sizes.into_iter().enumerate() {
                let plane = plane_mut(&mut page, number);
                plane.pixels.resize(bytes as usize, if plane.compression.is_some() { 0 } else { RUBBISH });
            }
            assert!(self.pages.insert(id, page).is_none());
        }
        assert!(!has_blank_page || self.bytes() <= budget.unwrap_or(u64::MAX));
        for Transfer { source, target: (id, plane), pieces } in
            transfers.into_iter().chain(undrawn.into_iter().map(Transfer::undrawn))
        {
            let mut page = self.pages.remove(&id).unwrap();
            let target = plane_mut(&mut page, plane);
            let mut drawn;
            let source = match &source {
                TransferSource::Pixels(pixels) => {
                    self.uploaded += pixels.bytes();
                    pixels
                }
                TransferSource::Undrawn(texture) => {
                    drawn = target.shape();
                    for piece in &pieces {
                        let mut top = 0;
                        while top < piece.size[1] {
                            let Piece { level, from: [.., slice], size: [_, height], .. } =
                                piece.band(top, 700, target);
                            texture.draw_rows(slice, level, top..top + height, &mut drawn.pixels);
                            top += height;
                        }
                    }
                    assert!(drawn.pixels == texture.draw());
                    &drawn
                }
                TransferSource::Page((other, plane)) => self.pages[other].planes().nth(*plane).unwrap(),
            };
            let shape = target.shape();
            pieces.iter().for_each(|piece| piece.copy((source, &source.pixels), (&shape, &mut target.pixels)));
            self.pages.insert(id, page);
        }
        assert!(is_fresh || self.pictures() == shown, "what is on screen was written over");
        self.pages.retain(|id, _| inventory.pages().any(|(own, ..)| own == *id));
        (self.inventory, self.changed, self.was_fresh) = (inventory, changed.join(" "), is_fresh);
        assert_eq!(self.bytes(), self.inventory.summary().page_bytes);
        assert!(self.bytes() <= budget.unwrap_or(u64::MAX));
    }

    fn pictures(&self) -> Vec<Vec<Color>> {
        let frames = self.inventory.sprites().values().flat_map(all_frames);
        let of_frame =
            |frame| Some(self.pages.get(&Frame::clone(frame).page)?.planes().map(move |it| texels(it, frame, 0)));
        frames.filter_map(of_frame).flatten().collect()
    }

    pub fn pages(&self) -> impl Iterator<Item = &Page> {
        self.pages.values()
    }

    pub fn bytes(&self) -> u64 {
        self.pages.values().map(Page::bytes).sum()
    }

    pub fn frame(&self, name: &str) -> Frame {
        self.inventory.sprites()[name].frames[0]
    }

    pub fn image_at(&self, frame: Frame) -> Option<Pixmap> {
        let page = self.pages.get(&frame.page)?.image(frame.layer, 0);
        let [left, top, width, height] = frame.rect;
        Some(Pixmap::from_fn(width, height, |x, y| page.get(left + x, top + y)))
    }

    pub fn color(&self, name: &str) -> Color {
        self.image_at(self.frame(name)).unwrap().get(0, 0)
    }

    /// The same sprites and problems, with the same texels in each level and in each mask.
    #[track_caller]
    pub fn assert_shows(&self, fresh: &Atlas) {
        let summary = self.inventory.summary();
        assert_eq!((&summary.problems, &summary.mods), (&fresh.problems, &fresh.mods));
        assert_eq!(Vec::from_iter(self.inventory.sprites().keys()), Vec::from_iter(fresh.sprites.keys()));
        let own = self.inventory.sprites().iter().map(|(name, sprite)| (&**name, sprite));
        let own = own.chain(["placeholder", "white"].into_iter().zip(self.inventory.built_in()));
        for ((name, sprite), other) in own.zip(fresh.sprites.values().chain([&fresh.placeholder, &fresh.white])) {
            let mut moved = sprite.clone();
            let frames = moved.frames.iter_mut().chain(moved.team.iter_mut().flat_map(|team| &mut team.frames));
            for (frame, other) in frames.zip(all_frames(other)) {
                let (page, other_page) = (&self.pages[&frame.page], &fresh.pages[other.page as usize]);
                assert!(page.maps.iter().map(|map| &map.0).eq(other_page.maps.iter().map(|map| &map.0)), "`{name}`");
                for (own, fresh) in page.planes().zip(other_page.planes()) {
                    for level in 0..page.mip_levels {
                        assert!(texels(own, frame, level) == texels(fresh, other, level), "`{name}`, level {level}");
                    }
                }
                let mask = self.inventory.pages().find(|(id, ..)| *id == frame.page).unwrap().2;
                assert_eq!(mask.is_some(), other_page.alpha_mask.is_some());
                for (mask, other_mask) in mask.iter().zip(&other_page.alpha_mask) {
                    for (x, y) in (0..frame.rect[3]).flat_map(|y| (0..other.rect[2]).map(move |x| (x, y))) {
                        let expected = other_mask.is_visible(other.rect[0] + x, other.rect[1] + y);
                        assert_eq!(mask.is_visible(frame.rect[0] + x, frame.rect[1] + y), expected, "`{name}`");
                    }
                }
                (frame.page, frame.layer) = (other.page, other.layer);
                (frame.rect[0], frame.rect[1]) = (other.rect[0], other.rect[1]);
            }
            assert_eq!(&moved, other, "`{name}`");
        }
    }
}

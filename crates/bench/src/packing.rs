//! Packers on the same rectangles: a game's distinct cells with their borders.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use binpack2d::maxrects::{Heuristic, MaxRectsBin};
use modatlas::internal::{Item, pack};
use modatlas::{BuildOptions, Game};

use crate::Result;
use crate::measure::{median, milliseconds, table};

/// Packs sizes, tallest first, onto a page of a size, and returns the height that it used.
type Peer = fn(&[[i32; 2]], [i32; 2]) -> Option<i32>;

pub fn beside_peers(game: &Path, runs: usize) -> Result {
    let atlas = modatlas::build(&Game::at(game), &BuildOptions::default(), |_, _| {})?;
    let cells: BTreeSet<_> =
        atlas.sprites.values().flat_map(|sprite| &sprite.frames).map(|frame| (frame.page, frame.rect)).collect();
    let mut items: Vec<_> = (0..)
        .zip(cells)
        .map(|(number, (_, [.., width, height]))| Item::new([width + 2, height + 2], number, 0))
        .collect();
    // Their order on the page would give our own result away.
    fastrand::Rng::with_seed(1).shuffle(&mut items);
    let area: u64 = items.iter().map(|item| u64::from(item.size[0] * item.size[1])).sum();

    table(&format!("Packing {} rectangles onto one page", items.len()), &["", "fill", "ms"]);
    let report = |name: &str, used: &dyn Fn() -> Option<u64>| {
        let timed = |_| {
            let start = Instant::now();
            std::hint::black_box(used());
            milliseconds(start.elapsed())
        };
        let fill = used().map_or("didn't fit".to_owned(), |used| format!("{:.1}%", area as f64 * 100.0 / used as f64));
        println!("| {name} | {fill} | {:.1} |", median((0..runs).map(timed)));
    };
    report("modatlas", &|| {
        Some(pack(&items, 16_384).pages.iter().map(|&[width, height]| u64::from(width) * u64::from(height)).sum())
    });

    let peers: [(&str, Peer); 4] = [
        ("rows sorted by height", rows),
        ("`guillotiere`", guillotine),
        ("`etagere`", shelves),
        ("`binpack2d`, MaxRects", max_rects),
    ];
    let side = area.isqrt() as i32;
    for (name, peer) in peers {
        let used = |page: [i32; 2]| {
            let mut sizes: Vec<_> = items.iter().map(|item| item.size.map(|side| side as i32)).collect();
            sizes.sort_unstable_by_key(|&[width, height]| (-height, -width));
            Some(page[0] as u64 * peer(&sizes, page)? as u64)
        };
        // Each peer gets the page that suits it best, and is timed on that one alone.
        let pages = [100, 101, 102, 103, 105, 110, 120, 150]
            .into_iter()
            .flat_map(|percent| [[side, side * percent / 100], [side * percent / 100, side]]);
        let best = pages.min_by_key(|&page| used(page).unwrap_or(u64::MAX)).unwrap_or_default();
        report(name, &|| used(best));
    }
    Ok(())
}

fn lowest(sizes: &[[i32; 2]], mut place: impl FnMut([i32; 2]) -> Option<i32>) -> Option<i32> {
    sizes.iter().try_fold(0, |lowest, &size| Some(lowest.max(place(size)? + size[1])))
}

fn rows(sizes: &[[i32; 2]], [width, _]: [i32; 2]) -> Option<i32> {
    let (mut x, mut top, mut bottom) = (0, 0, 0);
    lowest(sizes, |size| {
        if x + size[0] > width {
            (x, top) = (0, bottom);
        }
        (x, bottom) = (x + size[0], bottom.max(top + size[1]));
        Some(top)
    })
}

fn guillotine(sizes: &[[i32; 2]], page: [i32; 2]) -> Option<i32> {
    let mut allocator = guillotiere::AtlasAllocator::new(page.into());
    lowest(sizes, |size| Some(allocator.allocate(size.into())?.rectangle.min.y))
}

fn shelves(sizes: &[[i32; 2]], page: [i32; 2]) -> Option<i32> {
    let mut allocator = etagere::AtlasAllocator::new(page.into());
    lowest(sizes, |size| Some(allocator.allocate(size.into())?.rectangle.min.y))
}

fn max_rects(sizes: &[[i32; 2]], [width, height]: [i32; 2]) -> Option<i32> {
    let mut bin = MaxRectsBin::new(width, height);
    lowest(sizes, |[width, height]| {
        Some(bin.insert(&binpack2d::Dimension::new(width, height), Heuristic::BottomLeftRule)?.y())
    })
}

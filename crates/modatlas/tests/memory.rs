//! What a build holds, and what it leaves behind, as a counting allocator sees it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{Cursor, Write};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use image::{ImageFormat, RgbaImage};
use modatlas::{Atlas, BuildOptions, Game, ProblemCode, Request, Source};

static LIVE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[expect(unsafe_code, reason = "an allocator can't be written without")]
// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(LIVE.fetch_add(layout.size(), SeqCst) + layout.size(), SeqCst);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size(), SeqCst);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The result, and the most that the heap grew on the way to it.
fn with_peak<T>(work: impl FnOnce() -> T) -> (T, usize) {
    let before = LIVE.load(SeqCst);
    PEAK.store(before, SeqCst);
    (work(), PEAK.load(SeqCst) - before)
}

/// A square that is transparent but for a corner of its own color.
fn png(number: u32, side: u32, visible: u32) -> Vec<u8> {
    let color = |x: u32, y: u32| if x.max(y) < visible { number | 0xff00_0000 } else { 0 };
    let mut bytes = Cursor::new(Vec::new());
    RgbaImage::from_fn(side, side, |x, y| color(x, y).to_le_bytes().into())
        .write_to(&mut bytes, ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

fn game(count: u32, side: u32, visible: u32) -> Game {
    let files = (0..count).map(|number| (format!("images/{number}.png"), png(number, side, visible)));
    let mut game = Game::new(Source::files("assets", files));
    game.threads = NonZeroUsize::new(2);
    game
}

fn build(game: &Game) -> Atlas {
    modatlas::build(game, &BuildOptions::default(), |_, _| {}).unwrap()
}

/// One test, since the counters are the whole process's.
#[test]
fn a_build_holds_only_what_it_needs() {
    only_the_atlas_outlives_a_build();
    untrimmed_pixels_never_pile_up();
    what_is_past_a_limit_is_refused_before_it_is_allocated();
    #[cfg(target_os = "linux")]
    the_store_returns_to_the_system();
}

fn only_the_atlas_outlives_a_build() {
    const SPRITES: usize = 2000;
    /// The thread pool's library keeps a little for the process.
    const SLACK: usize = 24 << 10;
    let game = game(SPRITES as u32 / 2, 16, 16);
    let token = Arc::new(());
    let build = || {
        modatlas::build(&game, &BuildOptions::default(), |catalog, reservations| {
            for name in catalog.image_names() {
                let token = token.clone();
                let mutation =
                    move |frame: &mut modatlas::Pixmap, _| frame.pixels_mut()[0][2] = size_of_val(&token) as u8;
                reservations.add(&format!("{name}_changed"), Request::new(name).mutate(mutation));
            }
        })
    };
    drop(build());

    let before = LIVE.load(SeqCst);
    let atlas = build().unwrap();
    assert_eq!((atlas.sprites.len(), Arc::strong_count(&token)), (SPRITES, 1));
    let beside_pages = LIVE.load(SeqCst) - before - atlas.page_bytes() as usize;
    assert!(beside_pages < SPRITES * 400, "{} bytes a sprite", beside_pages / SPRITES);
    drop(atlas);
    let left = LIVE.load(SeqCst).saturating_sub(before);
    assert!(left < SLACK, "{left} bytes are left");
}

fn untrimmed_pixels_never_pile_up() {
    let game = game(64, 256, 4);
    let (atlas, peak) = with_peak(|| build(&game));
    assert_eq!(atlas.sprites.len(), 64);
    assert!(peak < 8 * 256 * 256 * 4, "{peak} bytes at the peak");
}

fn what_is_past_a_limit_is_refused_before_it_is_allocated() {
    let mut vast = png(0, 4, 4);
    vast[16..24].copy_from_slice([60_000_u32.to_be_bytes(); 2].as_flattened());
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    writer.start_file("images/bomb.png", zip::write::SimpleFileOptions::default()).unwrap();
    writer.write_all(&[png(0, 4, 4), vec![0; 48 << 20]].concat()).unwrap();
    let honest = writer.finish().unwrap().into_inner();
    let mut lying = honest.clone();
    let directory = lying.windows(4).rposition(|window| window == b"PK\x01\x02").unwrap();
    for size_at in [22, directory + 24] {
        lying[size_at..][..4].copy_from_slice(&(40_u32 << 20).to_le_bytes());
    }
    for (source, code) in [
        (Source::files("m", [("images/a.png", vast)]), ProblemCode::LimitExceeded),
        (Source::zip("m", honest), ProblemCode::LimitExceeded),
        (Source::zip("m", lying), ProblemCode::ImageUnreadable),
    ] {
        let mut game = game(1, 4, 4).with_mod(source);
        game.limits.file_bytes = 44 << 20;
        let (atlas, peak) = with_peak(|| build(&game));
        assert_eq!(atlas.problems[0].code, code);
        assert!(peak < 2 << 20, "{peak} bytes at the peak");
    }
}

/// The store's slabs are mapped, so only the system can say whether they are gone.
#[cfg(target_os = "linux")]
fn the_store_returns_to_the_system() {
    let resident = || {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
        line.trim_end_matches("kB").trim().parse::<u64>().unwrap() << 10
    };
    let game = game(32, 256, 256);
    let loaded = modatlas::Catalog::open(&game).unwrap().load(<_>::default(), &BuildOptions::default()).unwrap();
    let while_loaded = resident();
    drop(loaded);
    let returned = while_loaded.saturating_sub(resident());
    assert!(returned >= 32 * 256 * 256 * 4 * 3 / 4, "{returned} bytes were returned");
}

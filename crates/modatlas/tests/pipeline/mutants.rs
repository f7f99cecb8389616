//! Damaged files of every format. A browser can't catch a decoder's panic, so none may happen.

use std::path::Path;
use std::{env, fs};

use fastrand::Rng;
use image::ImageFormat;
use modatlas::{BuildOptions, Game, Source};

use crate::aseprite::*;
use crate::support::*;

/// Each with its extension. `MODATLAS_SAMPLES` is a folder of more.
fn samples() -> Vec<(String, Vec<u8>)> {
    use ImageFormat::*;
    let picture = with_margin(&noise(3, 13, 7), 2);
    let images = [Png, Jpeg, Gif, Bmp, Tga, WebP, Qoi].map(|it| (it.extensions_str()[0], encode(&picture, it)));
    let marks = [tags(&[("run", 0, 1, 2, 3)]), slice("feet", [0, 0, 2, 2], [1, 0, 1, 1], [1, 2])];
    let mut samples = Vec::from(images.map(|(extension, bytes)| (extension.to_owned(), bytes)));
    samples.push(("aseprite".to_owned(), flip_book(&[RED, GREEN, BLUE], &marks)));
    let more = env::var_os("MODATLAS_SAMPLES").into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let sample = |path: &Path| (path.extension().unwrap().to_str().unwrap().to_owned(), fs::read(path).unwrap());
    samples.extend(more.map(|entry| sample(&entry.unwrap().path())));
    samples
}

fn mutant(sample: &[u8], random: &mut Rng) -> Vec<u8> {
    const EDGES: [u32; 9] = [0, 1, 0x7f, 0xff, 0x7fff, 0xffff, 0x7fff_ffff, 0x8000_0000, u32::MAX];
    let mut bytes = sample.to_vec();
    for _ in 0..random.usize(1..4) {
        // Headers decide the most.
        let end = bytes.len().min(random.choice([32, 256, usize::MAX]).unwrap());
        let (at, edge) = (random.usize(..end), random.choice(EDGES).unwrap());
        let new = match random.u8(..8) {
            0 => edge.to_le_bytes().to_vec(),
            1 => edge.to_be_bytes().to_vec(),
            2 => edge.to_le_bytes()[..2].to_vec(),
            3 => vec![bytes[at] ^ 1 << random.u8(..8)],
            4 => vec![bytes[at].wrapping_add(1)],
            _ => vec![random.u8(..)],
        };
        bytes.splice(at..bytes.len().min(at + new.len()), new);
    }
    bytes.truncate(if random.u8(..10) == 0 { random.usize(..bytes.len()) } else { usize::MAX });
    bytes
}

/// After an update of a decoder, run it with `MODATLAS_MUTANTS=1000000`, also for `i686`.
#[test]
fn no_damaged_image_makes_a_decoder_panic() {
    const AT_ONCE: usize = 500;
    let count = env::var("MODATLAS_MUTANTS").map_or(4000, |count| count.parse().unwrap());
    let (samples, mut random) = (samples(), Rng::with_seed(7));
    let (mut refused, mut panicked) = (0, Vec::new());
    for round in 0..count / AT_ONCE {
        let (extension, sample) = &samples[round % samples.len()];
        let files: Vec<_> =
            (0..AT_ONCE).map(|it| (format!("images/{it}.{extension}"), mutant(sample, &mut random))).collect();
        // A mod lists only so many problems.
        let mods = files.chunks(50).zip(0..).map(|(files, id)| Source::files(format!("m{id}x"), files.to_vec()));
        let mut game = mods.fold(Game::new(Source::files("assets", [("atlas.ron", *b"()")])), Game::with_mod);
        game.limits.image_pixels = 512 * 512;
        let atlas = modatlas::build(&game, &BuildOptions::default(), |_, _| {}).unwrap();
        refused += atlas.problems.iter().filter(|problem| problem.is_error()).count();
        for problem in atlas.problems.iter().filter(|problem| problem.message.contains("the decoder gave up")) {
            let (_, bytes) = files.iter().find(|(path, _)| Some(path) == problem.file.as_ref()).unwrap();
            let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("panic-{}.{extension}", panicked.len()));
            fs::write(&kept, bytes).unwrap();
            panicked.push(kept);
        }
    }
    assert!(panicked.is_empty(), "{panicked:?}");
    assert!((count / 10..count).contains(&refused), "{refused} were refused");
}

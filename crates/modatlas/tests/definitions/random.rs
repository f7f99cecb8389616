//! What holds for any mix of images and definitions.

use fastrand::Rng;

use crate::careless::definition;
use crate::support::*;

const NAMES: [&str; 3] = ["a", "b", "c"];

fn random_layer(id: &str, random: &mut Rng) -> Layer {
    let mut files = layer(id);
    for name in NAMES {
        if id == "base" || random.u8(..3) == 0 {
            let (width, height) = [(4, 4), (8, 4), (16, 8), (7, 7), (1, 9)][random.usize(..5)];
            files = files.image(name, &art(width, height));
        }
    }
    let entries =
        ["a", "b", "c", "{name}"].map(|key| random.bool().then(|| format!("{key:?}: {},", definition(&NAMES, random))));
    files.define(&entries.into_iter().flatten().collect::<String>())
}

#[test]
fn a_name_with_an_image_always_has_a_sound_sprite_and_each_error_has_its_place() {
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let mut game = game(["base", "m", "n"].map(|id| random_layer(id, &mut random)));
        game.limits.image_side = 64;
        let built = build_game(&game, |_| {});
        for sprite in NAMES.map(|name| built.sprite(name)) {
            assert_ne!(sprite.frames, built.0.placeholder.frames, "seed {seed}");
            let mut numbers = sprite.frames.iter().flat_map(|frame| frame.size.into_iter().chain(frame.duration_ms));
            assert!(numbers.all(|number| number.is_finite() && number > 0.0), "seed {seed}: {sprite:?}");
            let mut edges =
                sprite.nine_slice.iter().flat_map(|slice| [slice.left, slice.right, slice.top, slice.bottom]);
            assert!(edges.all(f32::is_finite), "seed {seed}: {sprite:?}");
        }
        let mut errors = built.0.problems.iter().filter(|problem| problem.is_error());
        assert!(errors.all(|error| error.mod_id.is_some() && error.file.is_some()), "seed {seed}");
    }
}

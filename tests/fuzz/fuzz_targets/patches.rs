//! The input is a file of rules, then after a NUL a mod's steps for it, then after another those of a second mod.
#![no_main]

use std::num::NonZeroUsize;

use modatlas::{Catalog, Game, Source, printable};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut texts = input.splitn(3, |&byte| byte == 0);
    let rules = texts.next().unwrap_or_default();
    let mut game = Game::new(Source::files("assets", [("rules", rules)]));
    for (id, steps) in ["first", "second"].into_iter().zip(texts) {
        game.extra_mods.push(Source::files(id, [("a.patch.ron", [b"{\"rules\": [", steps, b"]}"].concat())]));
    }
    (game.threads, game.limits.text_bytes, game.limits.work) = (NonZeroUsize::new(1), 1 << 16, 1 << 24);
    let catalog = Catalog::open(&game).expect("no mod fails a catalog");
    for problem in catalog.problems() {
        assert_eq!(printable(&problem.to_string()), problem.to_string());
        assert!(problem.mod_id.is_some(), "no layer is named in: {problem}");
    }
    let is_json = |bytes| serde_json::from_slice::<serde_json::Value>(bytes).is_ok();
    let Ok(patched) = catalog.stack().file("rules").expect("the base has it").read() else { return };
    assert!(!is_json(rules) || is_json(&patched), "{}", String::from_utf8_lossy(&patched));
    catalog.stack().file_histories(|_| true);
});

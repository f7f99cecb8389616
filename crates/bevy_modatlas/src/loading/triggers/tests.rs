//! The rules of when to build, with made-up moments.

use super::*;

const DELAYS: Delays = Delays { debounce: ms(50), fold_in_after: ms(2000) };
const OVERFLOW: Remains = Remains { has_overflow: true, shows_old_art: false };

const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

fn paths<const N: usize>(names: [&str; N]) -> BTreeSet<PathBuf> {
    names.map(PathBuf::from).into()
}

/// The first load went into use at 0.
fn loaded() -> Triggers {
    let mut triggers = Triggers::default();
    triggers.rebuild();
    assert_eq!(triggers.start(ms(0), DELAYS), Some(Kind::Full));
    triggers.swapped(ms(0), Remains::default());
    triggers
}

/// A patch for `a` went into use at 100.
fn patched(remains: Remains) -> Triggers {
    let mut triggers = loaded();
    triggers.files_changed(paths(["a"]), ms(0));
    assert_eq!(triggers.start(ms(50), DELAYS), Some(Kind::Patch));
    triggers.swapped(ms(100), remains);
    triggers
}

#[test]
fn nothing_is_built_until_something_happens() {
    let mut triggers = loaded();
    triggers.late_sprites_are(0);
    assert_eq!((triggers.start(ms(60_000), DELAYS), triggers.is_building()), (None, false));
}

#[test]
fn each_change_restarts_the_wait_and_all_go_into_one_patch() {
    let mut triggers = loaded();
    triggers.files_changed(paths(["a"]), ms(100));
    triggers.files_changed(paths(["b"]), ms(140));
    assert_eq!((triggers.start(ms(189), DELAYS), triggers.is_building()), (None, true));
    assert_eq!(triggers.start(ms(190), DELAYS), Some(Kind::Patch));
    assert_eq!(triggers.changed_since_full_build(), Vec::from_iter(paths(["a", "b"])));
}

#[test]
fn with_no_full_build_to_patch_a_change_starts_one() {
    let mut triggers = Triggers::default();
    triggers.files_changed(paths(["a"]), ms(0));
    assert_eq!(triggers.start(ms(50), DELAYS), Some(Kind::Full));
}

#[test]
fn many_changes_start_a_full_build() {
    for (count, kind) in [(SMALL_CHANGE, Kind::Patch), (SMALL_CHANGE + 1, Kind::Full)] {
        let mut triggers = loaded();
        triggers.files_changed((0..count).map(|number| number.to_string().into()).collect(), ms(0));
        assert_eq!(triggers.start(ms(50), DELAYS), Some(kind));
    }
}

#[test]
fn a_request_cancels_the_running_build_and_the_greater_kind_follows() {
    let mut triggers = loaded();
    triggers.files_changed(paths(["a"]), ms(0));
    triggers.start(ms(50), DELAYS);
    triggers.rebuild();
    assert!(!triggers.is_running());
    assert_eq!(triggers.start(ms(60), DELAYS), Some(Kind::Full));
}

#[test]
fn a_patch_is_folded_in_once_after_a_quiet_moment() {
    let mut triggers = patched(OVERFLOW);
    assert_eq!((triggers.start(ms(2099), DELAYS), triggers.is_building()), (None, false));
    assert_eq!(triggers.start(ms(2100), DELAYS), Some(Kind::FoldIn));
    triggers.swapped(ms(2200), Remains::default());
    assert_eq!((triggers.start(ms(60_000), DELAYS), triggers.changed_since_full_build()), (None, vec![]));
}

#[test]
fn a_patch_that_shows_old_art_is_not_folded_in() {
    assert_eq!(patched(Remains { shows_old_art: true, ..OVERFLOW }).start(ms(60_000), DELAYS), None);
}

#[test]
fn late_sprites_cancel_a_fold_in_but_wait_for_other_builds() {
    let mut triggers = patched(OVERFLOW);
    triggers.start(ms(2100), DELAYS);
    triggers.late_sprites_are(1);
    assert_eq!(triggers.start(ms(2110), DELAYS), Some(Kind::Patch));
    triggers.late_sprites_taken(1);

    triggers.late_sprites_are(2);
    assert_eq!((triggers.start(ms(2120), DELAYS), triggers.is_running()), (None, true));
    triggers.swapped(ms(2130), OVERFLOW);
    triggers.late_sprites_are(2);
    assert_eq!(triggers.start(ms(2140), DELAYS), Some(Kind::Patch));
}

#[test]
fn a_swap_tells_only_of_the_changes_since_the_last() {
    let mut triggers = patched(OVERFLOW);
    triggers.files_changed(paths(["b"]), ms(200));
    triggers.start(ms(250), DELAYS);
    assert_eq!(triggers.changed_since_swap(), Some(vec!["b".into()]));
}

#[test]
fn after_lost_events_even_a_failed_build_is_followed_by_a_full_one() {
    let mut triggers = loaded();
    triggers.lose_track(ms(0));
    assert_eq!(triggers.start(ms(50), DELAYS), Some(Kind::Full));
    triggers.failed();
    assert_eq!(triggers.start(ms(1000), DELAYS), None);
    triggers.files_changed(paths(["a"]), ms(1000));
    assert_eq!(triggers.start(ms(1050), DELAYS), Some(Kind::Full));
    assert_eq!(triggers.changed_since_swap(), None);
}

/// The builds that go into use within `until` while a file changes every `period`. Each takes a second.
fn built_during_a_download(mut triggers: Triggers, period: u64, until: u64) -> Vec<Kind> {
    let (mut built, mut job) = (Vec::new(), None);
    for now in (100..until).step_by(10) {
        if now % period == 0 {
            triggers.files_changed(paths(["download"]), ms(now));
        }
        job = job.filter(|_| triggers.is_running());
        job = triggers.start(ms(now), DELAYS).map(|kind| (kind, now + 1000)).or(job);
        if let Some((kind, _)) = job.take_if(|(_, end)| *end == now) {
            triggers.swapped(ms(now), Remains::default());
            built.push(kind);
        }
    }
    built
}

#[test]
fn a_stream_of_changes_starves_no_kind_of_build() {
    for period in [10, 300] {
        for mut triggers in [Triggers::default(), loaded()] {
            triggers.rebuild();
            assert_eq!(built_during_a_download(triggers, period, 3500)[..2], [Kind::Full, Kind::Patch]);
        }
        let built = built_during_a_download(patched(OVERFLOW), period, 15_000);
        assert_eq!(built.iter().filter(|kind| **kind == Kind::FoldIn).count(), 1, "{built:?}");
    }
}

#[test]
fn a_change_during_a_build_goes_into_the_next() {
    let mut triggers = loaded();
    triggers.rebuild();
    triggers.start(ms(0), DELAYS);
    triggers.files_changed(paths(["a"]), ms(10));
    assert_eq!((triggers.start(ms(100), DELAYS), triggers.is_running()), (None, true));
    triggers.swapped(ms(200), Remains::default());
    assert_eq!(triggers.start(ms(210), DELAYS), Some(Kind::Patch));
    assert_eq!(triggers.changed_since_full_build(), Vec::from_iter(paths(["a"])));
}

#[test]
fn a_build_that_the_game_holds_starts_again_after_a_change() {
    let mut triggers = Triggers::default();
    triggers.rebuild();
    triggers.start(ms(0), DELAYS);
    triggers.held();
    assert!(triggers.is_running());
    triggers.files_changed(paths(["a"]), ms(10));
    triggers.held();
    assert_eq!(triggers.start(ms(60), DELAYS), Some(Kind::Full));
}

#[test]
fn a_change_cancels_a_fold_in() {
    let mut triggers = patched(OVERFLOW);
    triggers.start(ms(2100), DELAYS);
    triggers.files_changed(paths(["b"]), ms(2110));
    assert_eq!(triggers.start(ms(2160), DELAYS), Some(Kind::Patch));
}

#[test]
fn a_fold_in_that_was_given_up_is_not_tried_again() {
    let mut triggers = patched(OVERFLOW);
    triggers.start(ms(2100), DELAYS);
    triggers.failed();
    assert_eq!((triggers.start(ms(60_000), DELAYS), triggers.is_building()), (None, false));
}

#[test]
fn lost_pages_are_restored_before_the_patch_that_was_under_way() {
    let mut triggers = loaded();
    triggers.files_changed(paths(["a"]), ms(0));
    triggers.start(ms(50), DELAYS);
    triggers.lose_pages();
    assert_eq!(triggers.start(ms(60), DELAYS), Some(Kind::Restore));
    triggers.swapped(ms(70), Remains::default());
    assert_eq!(triggers.start(ms(80), DELAYS), Some(Kind::Patch));
    assert_eq!(triggers.changed_since_full_build(), Vec::from_iter(paths(["a"])));
}

#[test]
fn lost_pages_are_restored_after_a_mod_switch_that_fails() {
    let mut triggers = loaded();
    triggers.rebuild();
    triggers.lose_pages();
    assert_eq!(triggers.start(ms(0), DELAYS), Some(Kind::Full));
    triggers.failed();
    assert_eq!(triggers.start(ms(10), DELAYS), Some(Kind::Restore));
}

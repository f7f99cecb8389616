//! The rules of when to build, with made-up moments.

use super::*;

const DELAYS: Delays = Delays { debounce: ms(50), quiet: ms(2000) };
const TIDY: bool = false;
const UNTIDY: bool = true;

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
    triggers.swapped(ms(0), TIDY);
    triggers
}

/// An update for `a` went into use at 100.
fn updated(is_untidy: bool) -> Triggers {
    let mut triggers = loaded();
    triggers.files_changed(paths(["a"]), ms(0));
    assert_eq!(triggers.start(ms(50), DELAYS), Some(Kind::Update));
    triggers.swapped(ms(100), is_untidy);
    triggers
}

#[test]
fn nothing_is_built_until_something_happens() {
    let mut triggers = loaded();
    triggers.late_sprites_are(0);
    assert_eq!((triggers.start(ms(60_000), DELAYS), triggers.is_building()), (None, false));
}

#[test]
fn each_change_restarts_the_wait_and_all_go_into_one_update() {
    let mut triggers = loaded();
    triggers.files_changed(paths(["a"]), ms(100));
    triggers.files_changed(paths(["b"]), ms(140));
    assert_eq!((triggers.start(ms(189), DELAYS), triggers.is_building()), (None, true));
    assert_eq!(triggers.start(ms(190), DELAYS), Some(Kind::Update));
    assert_eq!(triggers.changed_since_swap(), Some(Vec::from_iter(paths(["a", "b"]))));
}

#[test]
fn with_no_atlas_to_update_a_change_starts_a_full_build() {
    let mut triggers = Triggers::default();
    triggers.files_changed(paths(["a"]), ms(0));
    assert_eq!(triggers.start(ms(50), DELAYS), Some(Kind::Full));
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
fn untidy_pages_are_tidied_after_a_quiet_moment_one_step_after_the_other() {
    let mut triggers = updated(UNTIDY);
    assert_eq!((triggers.start(ms(2099), DELAYS), triggers.is_building()), (None, false));
    assert_eq!(triggers.start(ms(2100), DELAYS), Some(Kind::Tidy));
    triggers.swapped(ms(2200), UNTIDY);
    assert_eq!(triggers.start(ms(2200), DELAYS), Some(Kind::Tidy));
    triggers.swapped(ms(2300), TIDY);
    assert_eq!(triggers.start(ms(60_000), DELAYS), None);
    assert_eq!(updated(TIDY).start(ms(60_000), DELAYS), None);
}

#[test]
fn late_sprites_cancel_tidying_but_wait_for_other_builds() {
    let mut triggers = updated(UNTIDY);
    triggers.start(ms(2100), DELAYS);
    triggers.late_sprites_are(1);
    assert_eq!(triggers.start(ms(2110), DELAYS), Some(Kind::Update));
    triggers.late_sprites_taken(1);

    triggers.late_sprites_are(2);
    assert_eq!((triggers.start(ms(2120), DELAYS), triggers.is_running()), (None, true));
    triggers.swapped(ms(2130), UNTIDY);
    triggers.late_sprites_are(2);
    assert_eq!(triggers.start(ms(2140), DELAYS), Some(Kind::Update));
}

#[test]
fn a_swap_tells_only_of_the_changes_since_the_last() {
    let mut triggers = updated(UNTIDY);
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
            triggers.swapped(ms(now), TIDY);
            built.push(kind);
        }
    }
    built
}

#[test]
fn a_stream_of_changes_starves_no_build() {
    for period in [10, 300] {
        for mut triggers in [Triggers::default(), loaded()] {
            triggers.rebuild();
            assert_eq!(built_during_a_download(triggers, period, 3500)[..2], [Kind::Full, Kind::Update]);
        }
    }
}

#[test]
fn a_change_during_a_build_goes_into_the_next() {
    let mut triggers = loaded();
    triggers.rebuild();
    triggers.start(ms(0), DELAYS);
    triggers.files_changed(paths(["a"]), ms(10));
    assert_eq!((triggers.start(ms(100), DELAYS), triggers.is_running()), (None, true));
    triggers.swapped(ms(200), TIDY);
    assert_eq!(triggers.start(ms(210), DELAYS), Some(Kind::Update));
    assert_eq!(triggers.changed_since_swap(), Some(vec!["a".into()]));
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
fn a_change_cancels_tidying() {
    let mut triggers = updated(UNTIDY);
    triggers.start(ms(2100), DELAYS);
    triggers.files_changed(paths(["b"]), ms(2110));
    assert_eq!(triggers.start(ms(2160), DELAYS), Some(Kind::Update));
}

#[test]
fn tidying_that_was_given_up_is_not_tried_again() {
    let mut triggers = updated(UNTIDY);
    triggers.start(ms(2100), DELAYS);
    triggers.failed();
    assert_eq!((triggers.start(ms(60_000), DELAYS), triggers.is_building()), (None, false));
}

#[test]
fn lost_pages_are_restored_before_the_update_that_was_under_way() {
    let mut triggers = loaded();
    triggers.files_changed(paths(["a"]), ms(0));
    triggers.start(ms(50), DELAYS);
    triggers.lose_pages();
    assert_eq!(triggers.start(ms(60), DELAYS), Some(Kind::Restore));
    triggers.swapped(ms(70), TIDY);
    assert_eq!(triggers.start(ms(80), DELAYS), Some(Kind::Update));
    assert_eq!(triggers.changed_since_swap(), Some(vec!["a".into()]));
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

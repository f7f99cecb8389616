//! Building in steps, as where there are no threads.

use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use modatlas::{Atlas, BuildError, Catalog, Installer, Request, Reservations, Source};

use crate::support::*;

async fn build(fixture: &Fixture, reservations: Reservations) -> Result<Atlas, BuildError> {
    let catalog = Catalog::open_async(&fixture.game).await?;
    catalog.load_async(reservations, &fixture.options).await?.resolve_async().await
}

#[test]
fn stopping_at_every_pause_gives_the_same_bytes() {
    for (page_size, texture_budget) in [(None, None), (Some(48), None), (None, Some(100_000))] {
        let mut fixture = varied_game();
        fixture.image("assets/images/large.png", &noise(1, 200, 200));
        (fixture.options.page_size, fixture.options.texture_budget) = (page_size, texture_budget);
        fixture.options.alpha_mask = Some(10);
        let mut fractions = Vec::new();
        let note = || fractions.push(fixture.options.progress.fraction());
        let stepped = in_steps(Duration::ZERO, build(&fixture, Reservations::new()), note).unwrap();
        assert_same(&stepped, &fixture.build());
        assert_eq!(stepped.summary().reduced.is_empty(), texture_budget.is_none());
        fractions.dedup();
        assert!(fractions.len() > 80, "it stopped at only {fractions:?}");
    }
}

#[test]
fn steps_use_no_other_thread_and_stop_only_when_time_is_up() {
    let (fixture, seen) = (varied_game(), Arc::new(Mutex::new(Vec::new())));
    let (mut reservations, noted) = (Reservations::new(), seen.clone());
    reservations.add("c", Request::new("a").mutate(move |_, _| noted.lock().unwrap().push(thread::current().id())));
    in_steps(Duration::from_secs(3600), build(&fixture, reservations), || panic!("it stopped")).unwrap();
    assert_eq!(*seen.lock().unwrap(), [thread::current().id()]);
}

#[test]
fn a_blocking_call_between_or_within_steps_runs_to_its_end() {
    let fixture = varied_game();
    let within = in_steps(Duration::ZERO, async { fixture.build() }, || panic!("it stopped"));
    let mut between = None;
    in_steps(Duration::ZERO, build(&fixture, Reservations::new()), || {
        _ = between.get_or_insert_with(|| fixture.build())
    })
    .unwrap();
    assert_same(&within, &between.unwrap());
}

#[test]
fn a_build_can_be_cancelled_between_steps() {
    let fixture = varied_game();
    let progress = &fixture.options.progress;
    let cancel_halfway = || {
        if progress.fraction() > 0.5 {
            progress.cancel()
        }
    };
    let result = in_steps(Duration::ZERO, build(&fixture, Reservations::new()), cancel_halfway);
    assert!(matches!(result, Err(BuildError::Cancelled)) && progress.fraction() < 0.6);
}

#[test]
fn installing_pauses_too() {
    let (fixture, mut steps) = (varied_game(), 0);
    let (installer, new) = (Installer::new(&fixture.game), Source::zip("x.zip", zip(&[("images/b.png", dot(BLUE))])));
    in_steps(Duration::ZERO, installer.install_async(new), || steps += 1).unwrap();
    assert!(steps > 10);
    assert_eq!(color(&fixture.build(), "b"), BLUE);
}

#[test]
fn one_large_image_takes_many_steps() {
    let steps_for = |height| {
        let (fixture, mut steps) = (Fixture::new(), 0);
        let image = with_margin(&noise(1, 1000, height), 3);
        fixture.image("assets/images/a.png", &image);
        let progress = &fixture.options.progress;
        let while_loading = || steps += usize::from((0.08..0.85).contains(&progress.fraction()));
        let stepped = in_steps(Duration::ZERO, build(&fixture, Reservations::new()), while_loading).unwrap();
        assert!(frame(&stepped, "a", 0) == image);
        assert_same(&stepped, &fixture.build());
        steps
    };
    let [small, large] = [10, 1500].map(steps_for);
    assert!(large > small + 60, "{large} steps against {small}");
}

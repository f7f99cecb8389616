//! Writing a game for a web server, and reading it back.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use modatlas::internal::write_bundle;
use modatlas::{Catalog, Game, Globs, LoadOrder, ModRecord, ModState, ProblemCode, Stack};

use crate::support::*;

const INDEX: &str = "modatlas-bundle/index.bin";
/// A file with this content never arrives.
const STALLS: &[u8] = b"stalls";

#[derive(Clone, Default)]
struct Server {
    files: Arc<Mutex<BTreeMap<String, Vec<u8>>>>,
    asked: Arc<Mutex<Vec<String>>>,
}

impl Server {
    fn of(fixture: &Fixture, loose: &[&str]) -> Self {
        let server = Self::default();
        let mut write = |path: &str, bytes: &[u8]| {
            server.put(path, Some(bytes));
            Ok(())
        };
        assert_eq!(write_bundle(&fixture.stack(), &Globs::new(loose).unwrap(), &mut write).unwrap().problems, []);
        server
    }

    fn put(&self, path: &str, bytes: Option<&[u8]>) -> Option<Vec<u8>> {
        let mut files = self.files.lock().unwrap();
        if let Some(bytes) = bytes { files.insert(path.to_owned(), bytes.into()) } else { files.remove(path) }
    }

    /// A new visit.
    fn game(&self, fixture: &Fixture) -> Game {
        let server = self.clone();
        let fetch = move |path: String| -> std::pin::Pin<Box<dyn Future<Output = _>>> {
            let bytes = server.files.lock().unwrap().get(&path).cloned();
            server.asked.lock().unwrap().push(path);
            match bytes {
                Some(bytes) if bytes == STALLS => Box::pin(std::future::pending()),
                _ => Box::pin(async { bytes.ok_or(io::ErrorKind::NotFound.into()) }),
            }
        };
        Game::at("nowhere").served(Box::new(fetch), &fixture.path("storage"))
    }

    fn take_asked(&self) -> Vec<String> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }

    /// The pieces that only this mod needs.
    fn pieces_of(&self, fixture: &Fixture, id: &str) -> Vec<String> {
        let mut game = self.game(fixture);
        for chosen in [vec![], vec![id.to_owned()]] {
            self.take_asked();
            game.chosen_mods = Some(chosen);
            Stack::open(&game).unwrap();
        }
        self.take_asked()
    }
}

#[test]
fn a_bundle_gives_what_its_folders_do() {
    let fixture = varied_game();
    let game = Server::of(&fixture, &[]).game(&fixture);
    assert_same(&build_of(&game), &fixture.build());
    let (stack, on_disk) = (Stack::open(&game).unwrap(), fixture.stack());
    assert_eq!((stack.fingerprint(), stack.list("")), (on_disk.fingerprint(), on_disk.list("")));
    assert_eq!(ModRecord::new(&stack, ["**"]).unwrap(), ModRecord::new(&on_disk, ["**"]).unwrap());
}

#[test]
fn a_mod_that_is_off_is_listed_but_not_fetched_until_it_is_switched_on() {
    let mut fixture = varied_game();
    let server = Server::of(&fixture, &[]);
    let (own, game) = (server.pieces_of(&fixture, "off"), server.game(&fixture));
    let stack = Stack::open(&game).unwrap();
    let asked = server.take_asked();
    assert!(own.len() == 1 && asked.len() == 5 && !asked.contains(&own[0]), "{asked:?}");
    let off = stack.mods().iter().find(|info| info.state == ModState::Disabled).unwrap();
    assert_eq!((&*off.name, off.read_icon(16).unwrap().unwrap().get(0, 0)), ("Switched off", GREEN));
    // A save that has it finds it off, and not changed.
    fixture.game.chosen_mods = Some(vec!["off".to_owned()]);
    let record = ModRecord::new(&fixture.stack(), ["rules/**"]).unwrap();
    fixture.game.chosen_mods = None;
    assert_eq!(record.compare(&stack), record.compare(&fixture.stack()));

    let mut order = LoadOrder::in_force(&game, &mut Vec::new()).unwrap();
    order.enable("off");
    order.save(&game).unwrap();
    assert_eq!(Stack::open(&game).unwrap().file_in("off", "rules/game.txt").unwrap().read_text().unwrap(), "off");
    assert_eq!(server.take_asked(), own);
}

#[test]
fn a_mod_that_does_not_arrive_costs_only_itself_and_is_tried_again() {
    let fixture = varied_game();
    let server = Server::of(&fixture, &[]);
    let piece = &server.pieces_of(&fixture, "winter")[0];
    let whole = server.put(piece, None).unwrap();
    let flipped: Vec<_> = whole.iter().map(|byte| byte ^ 1).collect();
    for (bytes, cause) in [
        (None, "not found"),
        (Some(&whole[..whole.len() - 1]), "cut off"),
        (Some(&flipped), "damaged"),
        (Some(STALLS), "stalled"),
    ] {
        server.put(piece, bytes);
        let mut game = server.game(&fixture);
        game.limits.download_wait = Duration::ZERO;
        let atlas = build_of(&game);
        assert_eq!((color(&atlas, "a"), color(&atlas, "b")), (RED, GREEN));
        let problem = atlas.problems.iter().find(|problem| problem.code == ProblemCode::ModUnreadable).unwrap();
        assert_eq!(blamed(problem), ("winter", "winter-1.2.zip"));
        assert_says(&problem.message, &[piece, cause]);

        server.put(piece, Some(&whole));
        assert_eq!(color(&build_of(&game), "a"), BLUE);
    }
}

#[test]
fn a_mod_that_a_later_release_ships_switched_off_is_off_for_those_who_have_made_choices() {
    let fixture = varied_game();
    fixture.write("storage/load_order.ron", r#"(order: ["off"], disabled: ["careless"])"#);
    fixture.dot("mods/gore/images/a.png", RED).write("mods/load_order.ron", r#"(disabled: ["off", "gore"])"#);
    let mut mods = build_of(&Server::of(&fixture, &[]).game(&fixture)).mods;
    mods.sort();
    assert_eq!(mods, ["off", "parted", "winter"]);
}

#[test]
fn without_a_whole_index_the_error_says_to_bundle() {
    let fixture = varied_game();
    let server = Server::of(&fixture, &[]);
    let whole = server.put(INDEX, None).unwrap();
    let cut = (0..whole.len()).step_by(7).chain([whole.len() - 1]).map(|length| Some(&whole[..length]));
    for bytes in cut.chain([None, Some(&b"<!doctype html>"[..])]) {
        server.put(INDEX, bytes);
        let error = Catalog::open(&server.game(&fixture)).unwrap_err().to_string();
        assert_says(&error, &[INDEX, "modatlas bundle GAME --out DIR"]);
    }
}

#[test]
fn a_base_that_does_not_arrive_fails_the_build_by_name() {
    let fixture = Fixture::new();
    let server = Server::of(fixture.dot("assets/images/a.png", RED), &[]);
    let piece = server.files.lock().unwrap().keys().find(|path| *path != INDEX).unwrap().clone();
    server.put(&piece, None);
    assert_says(&Catalog::open(&server.game(&fixture)).unwrap_err().to_string(), &[&piece]);
}

#[test]
fn large_layers_come_in_pieces_that_the_progress_counts_and_two_builds_share() {
    let fixture = Fixture::new();
    for number in 0..3 {
        fixture.write(&format!("assets/music/{number}.raw"), vec![number; 3 << 20]);
    }
    let server = Server::of(&fixture, &[]);
    let (game, mut fractions) = (server.game(&fixture), Vec::new());
    let (mut other, mut is_other_done) = (Box::pin(Stack::open_async(&game)), false);
    let stack = in_steps(Duration::ZERO, Stack::open_async(&game), || {
        fractions.extend(game.download_fraction());
        let context = &mut std::task::Context::from_waker(std::task::Waker::noop());
        is_other_done =
            is_other_done || modatlas::internal::within(Duration::ZERO, || other.as_mut().poll(context)).is_ready();
    });
    fractions.dedup();
    assert!(fractions.len() == 3 && fractions.is_sorted() && game.download_fraction().is_none(), "{fractions:?}");
    assert_eq!(server.take_asked().len(), 4);
    assert!(stack.unwrap().file("music/2.raw").unwrap().read().unwrap() == vec![2; 3 << 20]);
}

#[test]
fn the_bases_other_files_are_also_loose_and_on_request_only_so() {
    let fixture = varied_game();
    fixture.write("assets/Music/Theme.ogg", "la").dot("assets/logo.png", RED);
    let server = Server::of(&fixture, &["music/**"]);
    let loose: Vec<_> = server.files.lock().unwrap().keys().filter(|path| !path.ends_with(".bin")).cloned().collect();
    assert_eq!(loose, ["Music/Theme.ogg", "logo.png", "rules/game.txt"]);
    let stack = Stack::open(&server.game(&fixture)).unwrap();
    assert!(stack.file("music/theme.ogg").is_none() && stack.file("logo.png").is_some());
}

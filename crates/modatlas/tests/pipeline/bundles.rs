//! Writing a game for a web server, and reading it back.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use modatlas::internal::{Globs, write_bundle};
use modatlas::{Catalog, Game, Installer, LoadOrder, ModRecord, ModState, ProblemCode, Source, Stack};

use crate::support::*;

const INDEX: &str = "modatlas-bundle/index.bin";
/// A file with this content never arrives.
const STALLS: &[u8] = b"stalls";
/// The connection breaks off for one with this.
const FAILS: &[u8] = b"fails";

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
            let file = path.split('?').next().unwrap().replace("%23", "#").replace("%25", "%");
            let bytes = server.files.lock().unwrap().get(&file).cloned();
            server.asked.lock().unwrap().push(path);
            match bytes {
                Some(bytes) if bytes == STALLS => Box::pin(std::future::pending()),
                Some(bytes) if bytes == FAILS => Box::pin(async { Err(io::Error::other("it broke off")) }),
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
fn a_bundle_has_every_season_of_the_base() {
    let fixture = Fixture::new();
    let settings =
        r#"(variables: {"season": ["summer", "winter"]}, parts: [(folder: "snow", when: {"season": "winter"})])"#;
    fixture.write("assets/atlas.ron", settings).dot("assets/images/a.png", RED).dot("assets/snow/images/a.png", BLUE);
    let server = Server::of(&fixture, &[]);
    let mut game = server.game(&fixture);
    assert_eq!(color(&build_of(&game), "a"), RED);
    server.take_asked();
    game.variables.insert("season".into(), "winter".into());
    assert_eq!((color(&build_of(&game), "a"), server.take_asked()), (BLUE, vec![]));
}

#[test]
fn a_bundle_gives_what_its_folders_do() {
    let fixture = varied_game();
    let game = Server::of(&fixture, &[]).game(&fixture);
    assert_same(&build_of(&game), &fixture.build());
    let (stack, on_disk) = (Stack::open(&game).unwrap(), fixture.stack());
    assert_eq!((listing(&stack), stack.list("")), (listing(&on_disk), on_disk.list("")));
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
    order.write(&game).unwrap();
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
fn only_a_missing_index_says_to_bundle() {
    let fixture = varied_game();
    let server = Server::of(&fixture, &[]);
    let whole = server.put(INDEX, None).unwrap();
    let error_with = |bytes| {
        server.put(INDEX, bytes);
        Catalog::open(&server.game(&fixture)).unwrap_err().to_string()
    };
    for bytes in [None, Some(&b"<!doctype html>"[..])] {
        assert_says(&error_with(bytes), &[INDEX, "modatlas bundle GAME --out DIR"]);
    }
    let cut = (0..whole.len()).step_by(7).chain([whole.len() - 1]).map(|length| &whole[..length]);
    for bytes in cut.chain([FAILS, b"modatlas bundle 1\n"]) {
        let error = error_with(Some(bytes));
        assert_says(&error, &[INDEX, "reload the page"]);
        assert!(!error.contains("modatlas bundle"), "{error}");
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
        fixture.write(&format!("assets/images/{number}.png"), vec![number; 3 << 20]);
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
    assert!(stack.unwrap().file("images/2.png").unwrap().read().unwrap() == vec![2; 3 << 20]);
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

fn read(stack: &Stack, path: &str) -> Vec<u8> {
    stack.file(path).unwrap().read().unwrap()
}

#[test]
fn music_is_shipped_once_and_fetched_when_it_is_read() {
    let fixture = Fixture::new();
    let [theme, other] = [1, 2].map(|seed| noise(seed, 256, 256).as_bytes().to_vec());
    fixture.dot("assets/images/a.png", RED).write("assets/rules/a.txt", "rules\r\n");
    fixture.write("assets/Music/100% #1.ogg", &theme).write("mods/m/music/other.ogg", &other);
    let server = Server::of(&fixture, &[]);
    let shipped: usize = server.files.lock().unwrap().values().map(Vec::len).sum();
    assert!(shipped < theme.len() + other.len() + 2000, "{shipped}");

    let game = server.game(&fixture);
    assert_same(&build_of(&game), &fixture.build());
    let stack = Stack::open(&game).unwrap();
    assert_eq!(read(&stack, "rules/a.txt"), b"rules\r\n");
    assert_eq!(ModRecord::new(&stack, ["**"]).unwrap(), ModRecord::new(&fixture.stack(), ["**"]).unwrap());
    assert_eq!(server.take_asked().len(), 2);

    for _ in 0..2 {
        assert!(read(&stack, "music/100% #1.ogg") == theme && read(&stack, "music/other.ogg") == other);
    }
    let asked = server.take_asked();
    assert_eq!((asked.len(), &*asked[0]), (2, "Music/100%25 %231.ogg"));
}

#[test]
fn a_loose_file_of_another_release_is_never_taken_for_this_ones() {
    let fixture = Fixture::new();
    let server = Server::of(fixture.write("assets/map.bin", [0, 1]), &[]);
    let stack = Stack::open(&server.game(&fixture)).unwrap();
    server.put("map.bin", Some(&[0, 2]));
    let problem = stack.file("map.bin").unwrap().read().unwrap_err();
    assert_eq!((problem.code, blamed(&problem)), (ProblemCode::FileUnreadable, ("base", "map.bin")));

    let (path, piece) = modatlas::internal::as_piece(&[0, 1]);
    server.put(&path, Some(&piece));
    modatlas::internal::block_on(stack.file("map.bin").unwrap().download()).unwrap();
    server.put(&path, None);
    assert_eq!(read(&stack, "map.bin"), [0, 1]);
}

#[test]
fn image_folders_that_only_the_games_code_names_come_with_the_base() {
    let fixture = Fixture::new();
    let mut game = Server::of(fixture.dot("assets/textures/a.png", RED), &[]).game(&fixture);
    game.configure(|settings| settings.image_folders = [("textures".into(), "".into())].into());
    assert_eq!(color(&build_of(&game), "a"), RED);
}

#[test]
fn a_host_that_unpacks_what_starts_as_gzip_changes_no_piece() {
    let fixture = Fixture::new();
    let packed = [b"\x1f\x8b\x08", noise(1, 32, 32).as_bytes()].concat();
    let paths = ["assets/a.gz", "assets/images/a.png", "mods/m/b.gz", "mods/m/images/b.pack"];
    paths.iter().for_each(|path| _ = fixture.write(path, &packed));
    let server = Server::of(&fixture, &[]);
    server.files.lock().unwrap().retain(|_, bytes| !bytes.starts_with(b"\x1f\x8b"));
    let stack = Stack::open(&server.game(&fixture)).unwrap();
    assert!(["a.gz", "images/a.png", "b.gz", "images/b.pack"].iter().all(|path| read(&stack, path) == packed));
}

#[test]
fn installed_mods_are_left_out_and_the_copies_that_they_hide_are_not() {
    let fixture = Fixture::new();
    fixture.dot("mods/winter-1.0/images/a.png", RED);
    for name in ["winter-1.1.zip", "stranger.zip"] {
        Installer::new(&fixture.game).install(Source::zip(name, zip(&[("images/a.png", dot(BLUE))]))).unwrap();
    }
    let atlas = build_of(&Server::of(&fixture, &[]).game(&fixture));
    assert_eq!((color(&atlas, "a"), atlas.mods.join(" ")), (RED, "winter".into()));
}

#[test]
fn mods_of_one_file_name_stay_apart() {
    let mut fixture = Fixture::new();
    for (folder, color) in [("mods", RED), ("more", GREEN), ("most", BLUE)] {
        let image = format!("images/{folder}.png");
        let files = [("mod.ron", format!(r#"(id: "{folder}")"#).into()), (&*image, dot(color))];
        fixture.write(&format!("{folder}/download.zip"), zip(&files));
    }
    fixture.game.mod_directories.extend([fixture.path("more"), fixture.path("most")]);
    assert_same(&build_of(&Server::of(&fixture, &[]).game(&fixture)), &fixture.build_clean());
}

#[test]
fn an_earlier_copy_is_shipped_only_if_the_load_order_falls_back_on_it() {
    let [old, new] = ["Moss-321-1-9-1700000000", "Moss-321-1-10-1710000000"];
    let fixture = Fixture::new();
    fixture.dot(&format!("mods/{old}/images/a.png"), RED).dot(&format!("mods/{new}/images/a.png"), GREEN);
    assert_eq!(Stack::open(&Server::of(&fixture, &[]).game(&fixture)).unwrap().mods().len(), 1);
    fixture.write("mods/load_order.ron", format!(r#"(disabled: ["{new}"])"#));
    let atlas = build_of(&Server::of(&fixture, &[]).game(&fixture));
    assert_same(&atlas, &fixture.build());
    assert_eq!(color(&atlas, "a"), RED);
}

#[test]
fn a_large_piece_is_deflated_only_if_that_pays() {
    let bytes_with = |format, extension: &str, image| {
        let (fixture, file) = (Fixture::new(), encode(&image, format));
        let server = Server::of(fixture.write(&format!("assets/images/a.{extension}"), &file), &[]);
        let largest = server.files.lock().unwrap().values().map(Vec::len).max().unwrap();
        (largest, file.len())
    };
    let (sent, raw) = bytes_with(image::ImageFormat::Bmp, "bmp", solid(500, 500, RED));
    assert!(sent < raw / 10, "{sent} of {raw}");
    let (sent, packed) = bytes_with(image::ImageFormat::Jpeg, "jpg", noise(1, 900, 900));
    assert!(sent >= packed && packed > 300_000, "{sent} of {packed}");
}

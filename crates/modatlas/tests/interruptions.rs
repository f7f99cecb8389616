//! Installing in a process that is killed, or whose disk fills up.

use std::io::{BufRead, BufReader, Cursor, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use modatlas::{Game, Installer, Source, Stack};

const GAME: &str = "MODATLAS_INTERRUPTED_GAME";
const FILLER: usize = 64 << 10;

fn release(version: u8) -> Source {
    release_of("rules.bin", version)
}

fn release_of(file: &str, version: u8) -> Source {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    zip.start_file(file, stored).unwrap();
    zip.write_all(&[version; FILLER]).unwrap();
    Source::zip(format!("m-{version}.0.zip"), zip.finish().unwrap().into_inner())
}

/// The installed version, which must be whole, beside what else was there.
fn version_in(root: &Path) -> Option<u64> {
    let game = Game::at(root);
    assert_eq!(modatlas::Catalog::open(&game).unwrap().problems(), []);
    let stack = Stack::open(&game).unwrap();
    assert!(
        stack.file_in("by_hand", "mod.ron").is_some() && stack.file_in("other", "other.bin").unwrap().read().is_ok()
    );
    let version = stack.mods().iter().find(|info| info.id == "m")?.version.major;
    assert!(stack.file_in("m", "rules.bin").unwrap().read().unwrap() == [version as u8; FILLER]);
    Some(version)
}

fn game() -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    ["assets", "mods/by_hand"].iter().for_each(|folder| fs::create_dir_all(root.path().join(folder)).unwrap());
    fs::write(root.path().join("mods/by_hand/mod.ron"), "").unwrap();
    let Source::Zip { bytes, .. } = release_of("other.bin", 0) else { unreachable!() };
    Installer::new(&Game::at(root.path())).install(Source::zip("other", bytes)).unwrap();
    root
}

/// The version after each of the child's steps.
const STEPS: [Option<u64>; 5] = [Some(1), Some(2), Some(1), Some(3), None];

fn run_steps(root: &str) -> ! {
    let installer = Installer::new(&Game::at(root));
    println!("\nstep");
    for step in (0..STEPS.len()).cycle() {
        match (step, STEPS[step]) {
            (2, _) => installer.roll_back("m"),
            (_, Some(version)) => installer.install(release(version as u8)),
            (_, None) => installer.remove("m"),
        }
        .unwrap();
        println!("step");
    }
    unreachable!()
}

#[test]
fn a_kill_at_any_moment_leaves_the_old_mod_or_the_new() {
    const NAME: &str = "a_kill_at_any_moment_leaves_the_old_mod_or_the_new";
    if let Ok(root) = env::var(GAME) {
        run_steps(&root);
    }
    let (root, mut random) = (game(), fastrand::Rng::with_seed(7));
    let installer = Installer::new(&Game::at(root.path()));
    for round in 0..env::var("MODATLAS_KILLS").map_or(60, |kills| kills.parse().unwrap()) {
        let mut command = Command::new(env::current_exe().unwrap());
        let mut child =
            command.args([NAME, "--nocapture"]).env(GAME, root.path()).stdout(Stdio::piped()).spawn().unwrap();
        let mut steps =
            BufReader::new(child.stdout.take().unwrap()).lines().filter(|line| line.as_ref().unwrap() == "step");
        let awaited = round % STEPS.len();
        steps.nth(awaited).unwrap().unwrap();
        thread::sleep(Duration::from_micros(random.u64(..12_000)));
        child.kill().unwrap();
        child.wait().unwrap();
        let done = awaited + steps.count();
        let (old, new) = (STEPS[(done + STEPS.len() - 1) % STEPS.len()], STEPS[done % STEPS.len()]);
        let found = version_in(root.path());
        assert!(found == old || found == new, "{found:?} after {done} steps");

        found.into_iter().for_each(|_| _ = installer.remove("m").unwrap());
        installer.tidy().unwrap();
        let left = walkdir::WalkDir::new(root.path().join("mods/.installed")).into_iter().count();
        assert_eq!(left, 5, "the folder, its lock, one list, and the other mod's folder and zip");
    }
}

/// Runs the test of this name as a child, whose files can't grow past so many blocks. So writes fail as on a full disk.
#[cfg(unix)]
fn on_a_full_disk(test: &str, root: &Path, blocks: u32) {
    let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {test}");
    let mut command = Command::new("sh");
    command.args(["-c", &script]).arg(env::current_exe().unwrap()).env(GAME, root);
    let output = String::from_utf8(command.output().unwrap().stdout).unwrap();
    assert!(output.contains("1 passed"), "{output}");
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_old_mod() {
    if let Ok(root) = env::var(GAME) {
        let result = Installer::new(&Game::at(root)).install(release(2));
        let names_the_zip = matches!(&result, Err(modatlas::InstallError::Io { path, .. }) if path == "m-2.0.zip");
        return assert!(names_the_zip, "{result:?}");
    }
    let root = game();
    Installer::new(&Game::at(root.path())).install(release(1)).unwrap();
    let files = || walkdir::WalkDir::new(root.path()).into_iter().count();
    let before = files();
    for blocks in [0, 1, 40] {
        on_a_full_disk("a_full_disk_leaves", root.path(), blocks);
        assert_eq!((version_in(root.path()), files()), (Some(1), before));
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_can_be_freed_by_rolling_back_and_removing() {
    if let Ok(root) = env::var(GAME) {
        let installer = Installer::new(&Game::at(root));
        installer.roll_back("m").or_else(|_| installer.remove("m")).unwrap();
        return;
    }
    let root = game();
    let installer = Installer::new(&Game::at(root.path()));
    [1, 2].into_iter().for_each(|version| _ = installer.install(release(version)).unwrap());
    for left in [Some(1), None] {
        on_a_full_disk("a_full_disk_can_be_freed", root.path(), 0);
        assert_eq!(version_in(root.path()), left);
    }
    let left = walkdir::WalkDir::new(root.path().join("mods/.installed")).into_iter().count();
    assert_eq!(left, 5, "the folder, its lock, one list, and the other mod's folder and zip");
}

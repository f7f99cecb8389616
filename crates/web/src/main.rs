//! `cargo web`: builds a program for the browser, bundles a game beside it, and serves both.

mod serve;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::Parser;

const TARGET: &str = "wasm32-unknown-unknown";

/// Builds the demo for the browser, and serves it
#[derive(Parser)]
#[command(name = "cargo web")]
struct Arguments {
    /// The demo, its examples, or programs of `crates/probe`. Each gets a folder in `target/web`, and the first is served
    #[arg(default_value = "demo")]
    programs: Vec<String>,
    /// Build without optimizing, which is quicker to make and slower to play
    #[arg(long)]
    dev: bool,
    /// Keep the names of functions, for a profiler or a backtrace
    #[arg(long)]
    names: bool,
    /// Bundle this game in place of the demo's
    #[arg(long, value_name = "DIR")]
    game: Option<PathBuf>,
    /// Only build
    #[arg(long)]
    no_serve: bool,
    /// Where on this machine to serve it
    #[arg(long, default_value_t = 8080)]
    port: u16,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).context("this crate lies in the repository")?;
    let cargo = |words: &str, target_dir: &Path| {
        let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        command.args(words.split(' ')).arg("--manifest-path").arg(root.join("Cargo.toml"));
        command.arg("--target-dir").arg(target_dir);
        command
    };
    add_target()?;
    // Cargo locks a target folder, so with its own this build can run beside one for the desktop.
    let target_dir = root.join("target/web/build");
    // Both packages always, so that Bevy has one set of features.
    let mut build = cargo(
        "build --locked --package modatlas_demo --package modatlas_probe --features modatlas_probe/web",
        &target_dir,
    );
    build.args(["--target", TARGET]).args((!arguments.dev).then_some("--release"));
    let examples = root.join("crates/demo/examples");
    let is_example =
        |program: &str| examples.join(program).is_dir() || examples.join(format!("{program}.rs")).is_file();
    let flags = arguments.programs.iter().flat_map(|it| [if is_example(it) { "--example" } else { "--bin" }, it]);
    run(build.args(flags))?;

    let built = target_dir.join(TARGET).join(if arguments.dev { "debug" } else { "release" });
    for program in &arguments.programs {
        let site = root.join("target/web").join(program);
        let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
        let folder = if is_example(program) { built.join("examples") } else { built.clone() };
        bindgen.input_path(folder.join(program).with_extension("wasm")).out_name("game").web(true)?;
        bindgen.remove_name_section(!arguments.names).generate(&site)?;
        fs::write(site.join("index.html"), include_str!("index.html"))?;

        // `MODATLAS` is the path of a command that has been built already.
        let mut bundle = env::var_os("MODATLAS").map(Command::new).unwrap_or_else(|| {
            let mut command = cargo("run --locked --package modatlas_cli --no-default-features", &root.join("target"));
            command.arg("--");
            command
        });
        let own_game = Some(examples.join(program)).filter(|game| game.join("assets").is_dir());
        let game = arguments.game.as_deref().or(own_game.as_deref()).unwrap_or(root);
        run(bundle.arg("bundle").arg(game).arg("--out").arg(&site))?;
    }
    if arguments.no_serve {
        return Ok(());
    }
    // With `--game`, the demo shows a gallery of its sprites.
    let query = if arguments.game.is_some() { "?game=." } else { "" };
    serve::serve(&root.join("target/web").join(&arguments.programs[0]), arguments.port, query)
}

fn add_target() -> Result<()> {
    let printed = Command::new("rustc").args(["--print", "target-libdir", "--target", TARGET]).output()?;
    if Path::new(String::from_utf8_lossy(&printed.stdout).trim()).is_dir() {
        return Ok(());
    }
    run(Command::new("rustup").args(["target", "add", TARGET]))
}

fn run(command: &mut Command) -> Result<()> {
    ensure!(command.status().with_context(|| format!("can't start {command:?}"))?.success(), "{command:?} has failed");
    Ok(())
}

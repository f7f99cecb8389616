//! A game on disk, and an app that is stepped by hand.

use std::io::{Cursor, Write};
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy::time::TimeUpdateStrategy;
use bevy_modatlas::prelude::*;
use modatlas::ProblemCode;

pub type Texel = [u8; 4];
pub const RED: Texel = [255, 0, 0, 255];
pub const GREEN: Texel = [0, 255, 0, 255];
pub const BLUE: Texel = [0, 0, 255, 255];
pub const WHITE: Texel = [255; 4];

/// The game time that each update takes. Sums of it are exact.
pub const TICK: Duration = Duration::from_millis(125);
pub const NEVER: Duration = Duration::from_secs(86_400);
/// Only a test that is going to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub fn png_of(width: u32, height: u32, texel: impl Fn(u32, u32) -> Texel) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let image = image::RgbaImage::from_fn(width, height, |x, y| image::Rgba(texel(x, y)));
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

pub fn png(color: Texel) -> Vec<u8> {
    png_of(4, 4, |_, _| color)
}

/// A square of one colour.
pub fn square_image(side: u32, color: Texel) -> Image {
    let pixels = image::RgbaImage::from_pixel(side, side, image::Rgba(color));
    Image::from_dynamic(pixels.into(), true, default())
}

/// A row of 4×4 frames.
pub fn strip(colors: &[Texel]) -> Vec<u8> {
    png_of(4 * colors.len() as u32, 4, |x, _| colors[x as usize / 4])
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        archive.start_file(*path, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// The mod `id` as a download, whose `knight` has this colour.
pub fn download(id: &str, version: &str, color: Texel) -> Source {
    let manifest = format!("(id: {id:?}, version: {version:?})");
    Source::zip("download.zip", zip(&[("mod.ron", manifest.as_bytes()), ("images/knight.png", &png(color))]))
}

pub struct GameFolder(tempfile::TempDir);

impl GameFolder {
    /// A base with a red `knight` and green `grass`, and no mods folder.
    pub fn new() -> Self {
        let game = Self(tempfile::tempdir().unwrap());
        game.write("assets/images/knight.png", png(RED)).write("assets/images/grass.png", png(GREEN));
        game
    }

    /// The same, with the mod `winter`, which has a blue `knight` and adds white `snow`.
    pub fn with_winter() -> Self {
        let game = Self::new();
        game.write("mods/winter/images/knight.png", png(BLUE)).write("mods/winter/images/snow.png", png(WHITE));
        game
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
        self
    }

    pub fn remove(&self, path: &str) -> &Self {
        let path = self.path(path);
        let remove = || if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
        // Windows may refuse while a build is reading there.
        let mut tries = 0..if cfg!(windows) { 100 } else { 0 };
        while let Err(error) = remove() {
            assert!(tries.next().is_some(), "{path:?}: {error}");
            std::thread::sleep(Duration::from_millis(10));
        }
        self
    }

    pub fn rename(&self, from: &str, to: &str) -> &Self {
        fs::rename(self.path(from), self.path(to)).unwrap();
        self
    }

    /// Points `plugin` at this game, with no cache. Nothing is tidied until a test says so.
    pub fn set_up(&self, plugin: ModAtlasPlugin) -> ModAtlasPlugin {
        plugin.with_root(self.0.path()).without_cache().configure(|settings| settings.fold_in_after = NEVER)
    }

    pub fn plugin(&self) -> ModAtlasPlugin {
        self.set_up(ModAtlasPlugin::default())
    }

    pub fn load(&self) -> App {
        loaded(self.plugin())
    }

    pub fn watch(&self) -> App {
        loaded(self.plugin().with_hot_reload())
    }
}

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Screen {
    #[default]
    Loading,
    Playing,
    Menu,
    Failed,
}

/// What the plugin has told the game.
#[derive(Resource, Default)]
pub struct Heard {
    pub ready: Vec<AtlasReady>,
    pub failed: Vec<AtlasFailed>,
    pub reserves: usize,
    /// Each change or error, in its own words.
    pub installs: Vec<Result<String, String>>,
    pub unsaved: Vec<String>,
}

/// While it exists, each build is held in `Reserve`.
#[derive(Resource)]
pub struct Hold;

pub fn app(plugin: ModAtlasPlugin) -> App {
    complete(App::new(), AssetPlugin::default(), plugin)
}

/// Adds what a game without a renderer has.
pub fn complete(mut app: App, assets: AssetPlugin, plugin: ModAtlasPlugin) -> App {
    app.add_plugins((MinimalPlugins, assets, plugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(TICK))
        .init_resource::<Heard>()
        .add_systems(Update, (listen, listen_to_mods))
        .add_systems(Reserve, count_and_hold);
    app
}

pub fn app_with_screens(plugin: ModAtlasPlugin) -> App {
    let mut app = app(plugin);
    app.add_plugins(StatesPlugin).init_state::<Screen>();
    app
}

pub fn loaded(plugin: ModAtlasPlugin) -> App {
    let mut app = app(plugin);
    app.settle();
    assert!(app.status().is_ready(), "{:?}", app.status());
    app
}

fn listen(mut ready: MessageReader<AtlasReady>, mut failed: MessageReader<AtlasFailed>, mut heard: ResMut<Heard>) {
    heard.ready.extend(ready.read().cloned());
    heard.failed.extend(failed.read().cloned());
}

fn listen_to_mods(
    mut installs: MessageReader<InstallFinished>,
    mut unsaved: MessageReader<LoadOrderNotSaved>,
    mut heard: ResMut<Heard>,
) {
    let in_words = |done: &InstallFinished| done.result.as_ref().map(ToString::to_string).map_err(ToString::to_string);
    heard.installs.extend(installs.read().map(in_words));
    heard.unsaved.extend(unsaved.read().map(|failure| failure.error.to_string()));
}

fn count_and_hold(hold: Option<Res<Hold>>, mut reservations: ResMut<Reservations>, mut heard: ResMut<Heard>) {
    heard.reserves += 1;
    if hold.is_some() {
        reservations.hold();
    }
}

pub trait Harness {
    fn app(&self) -> &App;
    fn app_mut(&mut self) -> &mut App;

    /// Updates, at least once, until `holds`.
    #[track_caller]
    fn until(&mut self, mut holds: impl FnMut(&App) -> bool) {
        let start = Instant::now();
        self.app_mut().update();
        while !holds(self.app()) {
            assert!(start.elapsed() < PATIENCE, "it never held: {:?}, {:?}", self.status(), self.atlas().summary());
            thread::sleep(Duration::from_millis(1));
            self.app_mut().update();
        }
    }

    /// Updates until every install and build that was asked for has ended.
    #[track_caller]
    fn settle(&mut self) {
        self.until(|app| !app.status().is_building() && !app.resource::<Mods>().is_installing());
    }

    #[track_caller]
    fn until_color(&mut self, name: &str, color: impl Into<Option<Texel>>) {
        let color = color.into();
        self.until(|app| app.color(name) == color);
    }

    /// Lets the quiet moment come, and waits until the pages have been tidied.
    #[track_caller]
    fn tidy(&mut self) {
        let swaps = self.heard().ready.len();
        self.settings().fold_in_after = Duration::ZERO;
        self.until(|app| app.heard().ready.len() > swaps);
        let mut idle_frames = 0;
        self.until(|app| {
            idle_frames = if app.status().is_building() { 0 } else { idle_frames + 1 };
            idle_frames > 1
        });
        self.settings().fold_in_after = NEVER;
    }

    fn step(&mut self, updates: usize) {
        (0..updates).for_each(|_| self.app_mut().update());
    }

    fn resource<R: Resource>(&self) -> &R {
        self.app().world().resource()
    }

    fn atlas(&self) -> &ModAtlas {
        self.resource()
    }

    fn status(&self) -> &AtlasStatus {
        self.resource()
    }

    fn heard(&self) -> &Heard {
        self.resource()
    }

    fn mods(&mut self) -> Mut<'_, Mods> {
        self.app_mut().world_mut().resource_mut()
    }

    fn late(&mut self) -> Mut<'_, LateSprites> {
        self.app_mut().world_mut().resource_mut()
    }

    fn settings(&mut self) -> Mut<'_, ModAtlasSettings> {
        self.app_mut().world_mut().resource_mut()
    }

    fn release(&mut self) {
        self.app_mut().world_mut().remove_resource::<Hold>().unwrap();
    }

    fn screen(&self) -> Screen {
        *self.resource::<State<Screen>>().get()
    }

    fn go_to(&mut self, screen: Screen) {
        self.app_mut().world_mut().resource_mut::<NextState<Screen>>().set(screen);
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app_mut().world_mut().spawn(bundle).id()
    }

    fn component<C: Component>(&self, entity: Entity) -> &C {
        self.app().world().get(entity).unwrap()
    }

    fn loaded_mods(&self) -> &[String] {
        &self.atlas().summary().unwrap().mods
    }

    /// The ids that `Mods::list` gives as loaded.
    fn listed_as_loaded(&self) -> Vec<&str> {
        let list = self.resource::<Mods>().list().iter();
        list.filter(|info| info.state == ModState::Loaded).map(|info| &*info.id).collect()
    }

    fn has_problem(&self, code: ProblemCode) -> bool {
        self.atlas().problems().iter().any(|problem| problem.code == code)
    }

    /// The images and the layouts that exist.
    fn asset_counts(&self) -> (usize, usize) {
        (self.resource::<Assets<Image>>().len(), self.resource::<Assets<TextureAtlasLayout>>().len())
    }

    /// What a renderer would draw from these handles, row by row.
    fn texels(&self, image: &Handle<Image>, atlas: &TextureAtlas) -> Vec<Texel> {
        let page = self.resource::<Assets<Image>>().get(image).expect("the page exists");
        let rect = atlas.texture_rect(self.resource()).expect("the layout has the frame");
        let (texels, width) = (page.data.as_ref().unwrap().as_chunks::<4>().0, page.width());
        let row = |y| (rect.min.x..rect.max.x).map(move |x| texels[(y * width + x) as usize]);
        (rect.min.y..rect.max.y).flat_map(row).collect()
    }

    /// The first texel of a name's first frame.
    fn color(&self, name: &str) -> Option<Texel> {
        let frame = &self.atlas().get(name)?.frames()[0];
        Some(self.texels(&frame.image, &frame.texture_atlas)[0])
    }

    /// The first texel that an entity's `Sprite` or `ImageNode` draws.
    fn drawn(&self, entity: Entity) -> Texel {
        let (image, atlas) = match self.app().world().get::<Sprite>(entity) {
            Some(sprite) => (&sprite.image, &sprite.texture_atlas),
            None => {
                let node = self.component::<ImageNode>(entity);
                (&node.image, &node.texture_atlas)
            }
        };
        self.texels(image, atlas.as_ref().expect("it draws from the atlas"))[0]
    }

    fn shows_placeholder(&self, entity: Entity) -> bool {
        let placeholder = self.atlas().placeholder().unwrap();
        let Sprite { image, texture_atlas, .. } = self.component(entity);
        self.texels(image, texture_atlas.as_ref().unwrap())
            == self.texels(&placeholder.image, &placeholder.texture_atlas)
    }
}

impl Harness for App {
    fn app(&self) -> &App {
        self
    }

    fn app_mut(&mut self) -> &mut App {
        self
    }
}

/// Runs a test's `body` in a process of its own, since the heap and the logger are the whole
/// process's. `check_log` is given what it wrote to standard error.
pub fn alone<F: FnOnce()>(body: F, check_log: impl FnOnce(&str)) {
    alone_with(&[], body, check_log);
}

/// The same, with these variables in its environment.
pub fn alone_with<F: FnOnce()>(variables: &[(&str, PathBuf)], body: F, check_log: impl FnOnce(&str)) {
    const IS_ALONE: &str = "MODATLAS_TEST_IS_ALONE";
    if env::var_os(IS_ALONE).is_some() {
        return body();
    }
    let (_crate, test) = std::any::type_name::<F>().trim_end_matches("::{{closure}}").split_once("::").unwrap();
    let mut command = Command::new(env::current_exe().unwrap());
    command.envs(variables.iter().cloned()).env_remove("CI");
    let output = command
        .args([test, "--exact", "--nocapture", "--include-ignored"])
        .env(IS_ALONE, "1")
        .env_remove("RUST_LOG")
        .output();
    let [report, log] = output.map(|output| [output.stdout, output.stderr]).unwrap().map(String::from_utf8);
    let (report, log) = (report.unwrap(), log.unwrap());
    assert!(report.contains("ok. 1 passed"), "{report}{log}");
    check_log(&log);
}

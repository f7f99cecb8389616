//! The plugin, in an app with no renderer.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bevy::asset::io::AssetSourceId;
use bevy::diagnostic::{DiagnosticPath, DiagnosticsStore};
use bevy::image::IntoDynamicImageError;
use bevy::prelude::*;
use bevy::sprite::Anchor;
use bevy::state::app::StatesPlugin;
use bevy::time::TimeUpdateStrategy;
use bevy_modatlas::modatlas::{
    AlphaMask, Cache, Catalog, Filter, Game, LayerFile, LoadOrder, LoadOrderError, ModInfo, Output, Play, Stack, Stage,
    Summary,
};
use bevy_modatlas::prelude::{
    AnimationEnded, AtlasFailed, AtlasNode, AtlasReady, AtlasSprite, AtlasStatus, Bake, Definition, Edit, Fill,
    LateSprites, ModAtlas, ModAtlasPlugin, ModSourcePlugin, Mods, Pixmap, Playback, Problem, Request, Reservations,
    Reserve, Rgba, Strip, atlas_ready,
};
use bevy_modatlas::{
    AtlasPage, FrameHandles, ModAtlasDiagnosticsPlugin, ModAtlasSettings, ModAtlasSystems, SpriteHandles,
};

use super::{BLUE, GREEN, RED, WHITE, assert_understood, game_folder};

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Loading,
    Playing,
    Failed,
}

fn app_with(source: ModSourcePlugin, plugin: ModAtlasPlugin) -> App {
    let mut app = App::new();
    let plugin = plugin.configure(|settings: &mut ModAtlasSettings| settings.keep_cpu_copy = true);
    app.add_plugins((source, MinimalPlugins, AssetPlugin::default(), StatesPlugin, plugin))
        .init_state::<Screen>()
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(125)));
    app
}

pub fn app(root: &Path) -> App {
    app_with(ModSourcePlugin::default(), ModAtlasPlugin::default().with_root(root).without_cache())
}

#[track_caller]
fn until(app: &mut App, holds: impl Fn(&World) -> bool) {
    let start = Instant::now();
    app.update();
    while !holds(app.world()) {
        assert!(start.elapsed().as_secs() < 120, "{:?}", app.world().resource::<AtlasStatus>());
        std::thread::sleep(Duration::from_millis(1));
        app.update();
    }
}

/// Updates until every build that was asked for has ended.
#[track_caller]
pub fn settle(app: &mut App) {
    until(app, |world| world.resource::<AtlasStatus>().is_ready() && !world.resource::<AtlasStatus>().is_building());
    assert_understood(app.world().resource::<ModAtlas>().problems());
}

/// The colour in the middle of what an entity's `Sprite` draws.
pub fn drawn(world: &World, entity: Entity) -> [u8; 4] {
    let sprite = world.get::<Sprite>(entity).unwrap();
    let middle = sprite.texture_atlas.as_ref().unwrap().texture_rect(world.resource()).unwrap().center();
    let page = world.resource::<Assets<Image>>().get(&sprite.image).unwrap();
    page.get_color_at(middle.x, middle.y).unwrap().to_srgba().to_u8_array()
}

fn last<M: Message + Clone>(world: &World) -> M {
    let messages = world.resource::<Messages<M>>();
    messages.get_cursor().read(messages).last().unwrap().clone()
}

#[test]
fn a_game_loads_reserves_and_moves_on() {
    fn reserve(mut reservations: ResMut<Reservations>, mods: Res<Mods>, mut has_waited: Local<bool>) {
        if !std::mem::replace(&mut *has_waited, true) {
            return reservations.hold();
        }
        for rules in mods.every_file("rules/units.txt") {
            let badge = Request::new("tiles/grass").edit(Edit::Tint(Rgba(RED)));
            reservations.add(&format!("badges/{}", rules.read_text().unwrap().trim()), badge);
        }
        let added: Result<(), IntoDynamicImageError> = reservations.add_image("blank", &Image::default(), 1.0_f32);
        added.unwrap();
        is!(&mut modatlas::Reservations, &mut **reservations);
    }
    #[derive(Resource)]
    struct Started;

    let folder = game_folder();
    let plugin: ModAtlasPlugin = ModAtlasPlugin::during(Screen::Loading).then(Screen::Playing).fail_on_error();
    let plugin = plugin.with_game(Game::at(folder.path())).with_cache_in(folder.path().join("cache"));
    let plugin = plugin.with_hot_reload().configure_game(|game: &mut Game| game.enable_new_mods = false);
    let mut app = app_with(ModSourcePlugin::default(), plugin);
    let start = (|mut commands: Commands| commands.insert_resource(Started)).run_if(atlas_ready);
    app.add_plugins(ModAtlasDiagnosticsPlugin::default())
        .add_systems(Reserve, reserve)
        .add_systems(PreUpdate, start.after(ModAtlasSystems::Build))
        .add_systems(PostUpdate, (|| {}).before(ModAtlasSystems::Draw));
    until(&mut app, |world| *world.resource::<State<Screen>>() == Screen::Playing);

    let world = app.world();
    assert!(world.contains_resource::<Started>());
    let atlas: &ModAtlas = world.resource();
    let names = ["badges/knight", "badges/yeti", "blank", "badges/dragon"];
    assert_eq!(names.map(|name| atlas.get(name).is_some()), [true, true, true, false]);
    let status: &AtlasStatus = world.resource();
    is!((bool, f32), (status.is_ready(), status.fraction()), (true, 1.0));
    is!((bool, Duration), (status.is_building(), status.time_in(Stage::Load)));
    is!(&[Problem], status.asset_problems(), []);
    let settings: &ModAtlasSettings = world.resource();
    is!([bool; 2], [settings.hot_reload, settings.fail_on_error], [true; 2]);
    is!(Option<Cache>, settings.cache, Some(Cache::new(folder.path().join("cache"))));
    is!(Option<Filter>, settings.filter, None);

    use ModAtlasDiagnosticsPlugin as Figures;
    let paths: [DiagnosticPath; 3] = [Figures::PAGES, Figures::TEXTURE_BYTES, Figures::DRAW_CALLS];
    assert!(paths.iter().all(|path| world.resource::<DiagnosticsStore>().get(path).is_some()));
    assert_eq!(paths.map(|path| path.to_string()), ["modatlas/pages", "modatlas/texture_bytes", "modatlas/draw_calls"]);
}

#[test]
fn a_missing_base_leads_to_the_failure_state() {
    let folder = tempfile::tempdir().unwrap();
    let plugin = ModAtlasPlugin::during(Screen::Loading).then(Screen::Playing).on_failure(Screen::Failed);
    let mut app = app_with(ModSourcePlugin::default(), plugin.with_root(folder.path()).without_cache());
    until(&mut app, |world| *world.resource::<State<Screen>>() == Screen::Failed);
    let failure: Option<&AtlasFailed> = app.world().resource::<AtlasStatus>().failure();
    let AtlasFailed { reason, problems, .. } = failure.unwrap().clone();
    is!((String, Vec<Problem>), (reason, problems));
}

#[test]
fn the_atlas_gives_handles() {
    let folder = game_folder();
    let mut app = app(folder.path());
    settle(&mut app);
    let atlas: &ModAtlas = app.world().resource();
    let summary: &Summary = atlas.summary().unwrap();
    assert_eq!((atlas.iter().len(), atlas.pages().len()), (summary.sprite_count, summary.page_count));
    is!(Option<&SpriteHandles>, atlas.iter().next_back());
    is!([&FrameHandles; 2], [atlas.placeholder().unwrap(), atlas.white().unwrap()]);

    let knight: &SpriteHandles = atlas.get("Units/Knight").unwrap();
    is!([&str; 2], [knight.name(), knight.mod_id()], ["units/knight", "base"]);
    is!((Vec2, Anchor), (knight.size(), knight.anchor()), (vec2(4.0, 4.0), Anchor::BOTTOM_CENTER));
    is!(Option<Play>, knight.play(), Some(Play::Loop));
    let slices = BorderRect { min_inset: vec2(1.0, 3.0), max_inset: vec2(2.0, 4.0) };
    is!(Option<BorderRect>, atlas.get("ui/panel").unwrap().nine_slice(), Some(slices));

    let frames: &[FrameHandles] = knight.frames();
    let frame = &frames[1];
    is!(Option<Duration>, frame.duration(), Some(Duration::from_millis(125)));
    is!((u32, UVec2, UVec2), (frame.layer, frame.offset, frame.source_size), (0, UVec2::ZERO, uvec2(4, 4)));
    is!(Vec2, frame.size, vec2(4.0, 4.0));
    is!(Handle<Image>, frame.image);
    is!(TextureAtlas, frame.texture_atlas);
    is!((URect, Rect), (frame.rect, frame.uv_rect()));

    let page: &AtlasPage = atlas.pages().find(|page| page.group == "cursors").unwrap();
    is!((UVec2, Output, u64), (page.size, page.output, page.bytes), (uvec2(4, 6), Output::Image, 96));
    is!(Handle<Image>, page.image, atlas.get("ui/cursors/hand").unwrap().frames()[0].image);
    is!(String, page.group);
    is!(Option<AlphaMask>, page.alpha_mask);

    let raw: (Sprite, Anchor) = frame.sprite();
    let entity = app.world_mut().spawn(raw).id();
    assert_eq!(drawn(app.world(), entity), GREEN);
}

#[test]
fn sprites_and_nodes_are_drawn_by_name() {
    let folder = game_folder();
    let mut app = app(folder.path());
    let sprite: AtlasSprite = AtlasSprite::new("units/knight").with_frame(1_usize).with_fill(Fill::Stretch);
    let sprite = sprite.with_anchor(Anchor::TOP_LEFT).with_size(vec2(8.0, 12.0));
    is!(Cow<'static, str>, sprite.name, "units/knight");
    is!((Option<usize>, Fill), (sprite.frame, sprite.fill), (Some(1), Fill::Stretch));
    is!((Option<Anchor>, Option<Vec2>), (sprite.anchor, sprite.size));
    let node: AtlasNode = AtlasNode::new(String::from("ui/panel")).with_frame(0_usize).with_fill(Fill::Tile);
    is!(Cow<'static, str>, node.name, "ui/panel");
    is!((Option<usize>, Fill), (node.frame, node.fill), (Some(0), Fill::Tile));
    let world = app.world_mut();
    let [knight, bar, panel] =
        [world.spawn(sprite).id(), world.spawn(AtlasSprite::white(vec2(9.0, 2.0))).id(), world.spawn(node).id()];
    settle(&mut app);

    let world = app.world();
    assert_eq!([drawn(world, knight), drawn(world, bar)], [GREEN, WHITE]);
    assert_eq!(world.get::<Sprite>(knight).unwrap().custom_size, Some(vec2(8.0, 12.0)));
    assert_eq!(world.get::<Anchor>(knight), Some(&Anchor::TOP_LEFT));
    let frame = &world.resource::<ModAtlas>().get("ui/panel").unwrap().frames()[0];
    assert_eq!(world.get::<ImageNode>(panel).unwrap().image, frame.image);
}

#[test]
fn an_animation_plays_ends_and_seeks() {
    #[derive(Component)]
    struct Fallen;

    let folder = game_folder();
    let mut app = app(folder.path());
    settle(&mut app);
    let playback: Playback = Playback::default().with_speed(0.5_f32).starting_at(Duration::from_millis(10));
    is!((f32, bool), (playback.speed, playback.paused), (0.5, false));
    let mark = |ended: On<AnimationEnded>, mut commands: Commands| {
        let entity: Entity = ended.entity;
        commands.entity(entity).insert(Fallen);
    };
    let knight = app.world_mut().spawn((AtlasSprite::new("units/falling"), playback)).observe(mark).id();
    until(&mut app, |world| world.get::<Fallen>(knight).is_some());
    assert_eq!(drawn(app.world(), knight), GREEN);

    let mut playback = app.world_mut().get_mut::<Playback>(knight).unwrap();
    is!((usize, bool), (playback.frame(), playback.has_ended()), (1, true));
    playback.paused = true;
    playback.seek(Duration::ZERO);
    app.update();
    assert_eq!(drawn(app.world(), knight), RED);
}

#[test]
fn mods_are_switched_in_the_running_game() -> Result<(), LoadOrderError> {
    let folder = game_folder();
    let mut app = app(folder.path());
    let grass = app.world_mut().spawn(AtlasSprite::new("tiles/grass")).id();
    settle(&mut app);
    assert_eq!(drawn(app.world(), grass), WHITE);

    let mut mods = app.world_mut().resource_mut::<Mods>();
    is!(&[ModInfo], mods.list());
    is!((&Stack, &Catalog, &Game), (mods.stack().unwrap(), mods.catalog().unwrap(), mods.game()));
    let rules: Option<LayerFile<'_>> = mods.file("rules/units.txt");
    assert_eq!(rules.unwrap().mod_id(), "dragons");
    mods.choose(["balance"]);
    settle(&mut app);
    assert_eq!(drawn(app.world(), grass), GREEN);
    let AtlasReady { changed, removed, is_full_build, .. } = last(app.world());
    let (changed, removed, _): (Vec<Arc<str>>, Vec<Arc<str>>, bool) = (changed, removed, is_full_build);
    assert!(changed.contains(&"tiles/grass".into()) && removed.contains(&"units/dragon".into()));

    let mut mods = app.world_mut().resource_mut::<Mods>();
    mods.use_players_choice();
    let saved: [Result<(), LoadOrderError>; 5] = [
        mods.enable("night"),
        mods.disable("dragons"),
        mods.move_before("night", "winter"),
        mods.move_after("balance", "winter"),
        mods.edit_load_order(|order: &mut LoadOrder| order.disable("absent")),
    ];
    saved.into_iter().collect::<Result<(), _>>()?;
    mods.rebuild();
    settle(&mut app);
    assert_eq!(app.world().resource::<ModAtlas>().summary().unwrap().mods, ["night", "winter", "balance"]);

    let mut mods = app.world_mut().resource_mut::<Mods>();
    let game: &mut Game = mods.game_mut();
    game.load_order_path = None;
    assert!(matches!(mods.enable("dragons"), Err(LoadOrderError::NoPath)));
    Ok(())
}

#[test]
fn sprites_are_added_after_loading() {
    let folder = game_folder();
    let mut app = app(folder.path());
    settle(&mut app);
    let mut late = app.world_mut().resource_mut::<LateSprites>();
    late.add("late/request", Request::new("units/dragon"));
    late.define(
        "late/definition",
        Definition::from_sprite("drafts/road").with_strip(Strip::Horizontal).with_frames([1]),
    );
    late.add_pixmap("late/pixmap", Pixmap::from_fn(2, 2, |_, _| GREEN), 1.0_f32);
    let added: Result<(), IntoDynamicImageError> = late.add_image("late/image", &Image::default(), 1.0_f32);
    added.unwrap();

    // A bake needs a renderer, so these are never built.
    let bake: Bake = Bake::new(vec2(8.0, 8.0), |_: &mut ChildSpawner| {}).with_scale(2.0_f32);
    let _: &mut Reservations = Reservations::default().bake("plates/a", bake);
    late.bake("plates/b", Bake::ui(vec2(8.0, 8.0), |_: &mut ChildSpawner| {}));
    is!(bool, late.remove("plates/b"), true);

    let names = ["late/request", "late/definition", "late/pixmap", "late/image"];
    let entities = names.map(|name| app.world_mut().spawn(AtlasSprite::new(name)).id());
    settle(&mut app);
    assert_eq!(entities.map(|entity| drawn(app.world(), entity)), [RED, BLUE, GREEN, WHITE]);
}

#[test]
fn other_assets_come_from_the_winning_mod() {
    let folder = game_folder();
    let source: ModSourcePlugin = ModSourcePlugin::behind_default_source("assets", ["rules/**"]);
    let mut app = app_with(source, ModAtlasPlugin::default().with_root(folder.path()).without_cache());
    app.finish();
    settle(&mut app);
    for id in [AssetSourceId::Default, AssetSourceId::from("mods")] {
        let reader = app.world().resource::<AssetServer>().get_source(id).unwrap().reader();
        let mut bytes = Vec::new();
        let read = async { reader.read(Path::new("rules/units.txt")).await.unwrap().read_to_end(&mut bytes).await };
        bevy::tasks::block_on(read).unwrap();
        assert_eq!(bytes, b"dragon\n");
    }
}

//! The battle, offscreen.

use std::time::Duration;

use bevy::camera::RenderTarget;
use bevy::diagnostic::DiagnosticsStore;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_modatlas::prelude::*;

use crate::army::{SQUADS, Selected, Tank};

#[test]
#[ignore = "needs a Vulkan adapter, such as lavapipe"]
fn three_thousand_tanks_fight_in_one_draw_call_for_each_camera() {
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<WinitPlugin>()
        .disable::<PipelinedRenderingPlugin>();
    let mut app = App::new();
    app.add_plugins((plugins, super::battle))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(50)));
    let target = app.world_mut().add_asset(Image::new_target_texture(960, 540, TextureFormat::Rgba8UnormSrgb, None));
    app.add_systems(Last, move |cameras: Query<Entity, Added<Camera2d>>, mut commands: Commands| {
        cameras
            .iter()
            .for_each(|camera| _ = commands.entity(camera).insert(RenderTarget::Image(target.clone().into())));
    });
    app.finish();
    app.cleanup();
    while !app.world().resource::<AtlasStatus>().is_ready() {
        assert!(app.world().resource::<AtlasStatus>().failure().is_none());
        app.update();
    }
    for update in 0..25 {
        app.insert_resource(Selected(Some(update % SQUADS))).update();
    }

    let world = app.world_mut();
    let tanks: Vec<_> = world.query::<(&Tank, &AtlasSprite)>().iter(world).collect();
    assert_eq!(tanks.len(), 3000);
    assert!(
        tanks.iter().any(|(tank, _)| tank.health < 1.0) && tanks.iter().any(|(_, sprite)| sprite.name == "tanks/heavy")
    );
    let atlas = world.resource::<ModAtlas>();
    assert!(atlas.problems().is_empty() && atlas.pages().len() > 1, "{:?}", atlas.summary());
    let draws = world.resource::<DiagnosticsStore>().get_measurement(&ModAtlasDiagnosticsPlugin::DRAW_CALLS);
    assert_eq!(draws.unwrap().value, 2.0);
}

//! Shows the atlas's pages, and names the sprite under the pointer.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use bevy::sprite::Anchor;
use bevy_modatlas::AtlasPage;
use bevy_modatlas::modatlas::Output;
use bevy_modatlas::prelude::*;

use crate::action::Action;
use crate::camera::{self, Bounds, MainCamera, Mouse, looking_at};
use crate::interface::Caption;
use crate::widgets::{ACCENT, BACKDROP, CONTROL};

const LAYER: RenderLayers = RenderLayers::layer(1);
/// What the toolbar and the caption take of the window.
const INTERFACE: Vec2 = vec2(40.0, 170.0);

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum View {
    #[default]
    Scene,
    Pages,
}

/// The scene's camera, to go back to.
#[derive(Resource)]
struct Parked(Transform, Option<Bounds>);

/// Which page is shown. Its top left corner is the origin, and a texel is a world unit.
#[derive(Resource, Default)]
struct PageNumber(usize);

#[derive(Component)]
struct Sheet;

#[derive(Component)]
struct Highlight;

pub fn plugin(app: &mut App) {
    let show_page = show_page.run_if(resource_changed::<PageNumber>.or_else(resource_changed::<ModAtlas>));
    app.init_state::<View>()
        .init_resource::<PageNumber>()
        .add_systems(OnEnter(View::Pages), open)
        .add_systems(OnExit(View::Pages), close)
        .add_systems(Update, toggle)
        .add_systems(
            Update,
            (turn_page, show_page, camera::pan_and_zoom.run_if(resource_exists::<Bounds>), identify)
                .chain()
                .run_if(in_state(View::Pages)),
        );
}

fn toggle(mut actions: MessageReader<Action>, view: Res<State<View>>, mut next: ResMut<NextState<View>>) {
    if actions.read().filter(|action| **action == Action::TogglePages).count() % 2 == 1 {
        next.set(if **view == View::Scene { View::Pages } else { View::Scene });
    }
}

fn open(
    camera: Single<(Entity, &Transform, &mut Camera), With<MainCamera>>,
    bounds: Option<Res<Bounds>>,
    mut commands: Commands,
) {
    let (entity, transform, mut camera) = camera.into_inner();
    camera.clear_color = BACKDROP.darker(0.008).into();
    commands.entity(entity).insert(LAYER);
    commands.insert_resource(Parked(*transform, bounds.map(|bounds| *bounds)));
    commands.insert_resource(PageNumber(0));
    let highlight = Sprite::from_color(ACCENT.with_alpha(0.3), Vec2::ONE);
    commands.spawn((Highlight, highlight, Visibility::Hidden, LAYER, DespawnOnExit(View::Pages)));
}

fn close(camera: Single<(Entity, &mut Camera), With<MainCamera>>, parked: Res<Parked>, mut commands: Commands) {
    let (entity, mut camera) = camera.into_inner();
    camera.clear_color = ClearColorConfig::Default;
    commands.entity(entity).insert((parked.0, RenderLayers::default()));
    if let Some(bounds) = parked.1 {
        commands.insert_resource(bounds);
    }
}

/// A `Sprite` can't draw an array texture.
fn pages(atlas: &ModAtlas) -> Vec<&AtlasPage> {
    atlas.pages().filter(|page| page.output != Output::Array).collect()
}

fn turn_page(keys: Res<ButtonInput<KeyCode>>, atlas: Res<ModAtlas>, mut number: ResMut<PageNumber>) {
    let count = pages(&atlas).len().max(1);
    if keys.just_pressed(KeyCode::PageDown) {
        number.0 = (number.0 + 1) % count;
    } else if keys.just_pressed(KeyCode::PageUp) {
        number.0 = (number.0 + count - 1) % count;
    } else if number.0 >= count {
        number.0 = 0;
    }
}

fn show_page(
    atlas: Res<ModAtlas>,
    number: Res<PageNumber>,
    window: Single<&Window>,
    mut camera: Single<&mut Transform, With<MainCamera>>,
    sheets: Query<Entity, With<Sheet>>,
    mut commands: Commands,
) {
    sheets.iter().for_each(|sheet| commands.entity(sheet).despawn());
    let Some(&page) = pages(&atlas).get(number.0) else { return };
    let size = page.size.as_vec2();
    for (sprite, depth) in [(Sprite::from_color(CONTROL, size), -2.0), (Sprite::from_image(page.image.clone()), -1.0)] {
        let transform = Transform::from_xyz(0.0, 0.0, depth);
        commands.spawn((Sheet, sprite, Anchor::TOP_LEFT, transform, LAYER, DespawnOnExit(View::Pages)));
    }
    let area = Rect::new(0.0, -size.y, size.x, 0.0);
    let whole = (size / (window.size() - INTERFACE).max(Vec2::ONE)).max_element().max(1.0);
    commands.insert_resource(Bounds { area, farthest: whole });
    if number.is_changed() {
        **camera = looking_at(area.center(), whole);
    }
}

fn identify(
    atlas: Res<ModAtlas>,
    number: Res<PageNumber>,
    mouse: Res<Mouse>,
    highlight: Single<(&mut Transform, &mut Visibility), With<Highlight>>,
    mut caption: ResMut<Caption>,
) {
    let (mut transform, mut visibility) = highlight.into_inner();
    let pages = pages(&atlas);
    let Some(page) = pages.get(number.0) else { return };
    let found = mouse.in_world.and_then(|at| {
        let mut frames = atlas.iter().flat_map(|sprite| (0..).zip(sprite.frames()).map(move |frame| (sprite, frame)));
        frames.find(|(_, (_, frame))| frame.image == page.image && frame.rect.as_rect().contains(vec2(at.x, -at.y)))
    });
    visibility.set_if_neq(if found.is_some() { Visibility::Visible } else { Visibility::Hidden });
    caption.0 = match found {
        Some((sprite, (index, frame))) => {
            let rect = frame.rect.as_rect();
            *transform =
                Transform::from_xyz(rect.center().x, -rect.center().y, 0.0).with_scale(rect.size().extend(1.0));
            let (name, provider, frames) = (sprite.name(), sprite.mod_id(), sprite.frames().len());
            format!("{name}, from {provider}: frame {} of {frames}, {} x {}", index + 1, rect.width(), rect.height())
        }
        None => format!(
            "Page {} of {}, {} x {}. Point at a sprite; scroll to zoom; Page Down turns the page.",
            number.0 + 1,
            pages.len(),
            page.size.x,
            page.size.y
        ),
    };
}

//! What a tank is made of.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use bevy::sprite::Anchor;
use bevy_modatlas::prelude::*;
use serde::Deserialize;

use crate::field::{Dice, FIELD, depth};

pub const SQUADS: usize = 200;
pub const SQUAD_SIZE: usize = 15;
pub const MINIMAP: RenderLayers = RenderLayers::layer(1);
pub const PLATE: Color = Color::srgba(0.1, 0.1, 0.15, 0.95);
const BAR: Vec2 = vec2(24.0, 2.5);
const TEAMS: [(&str, Color); 8] = [
    ("Red", Color::srgb_u8(240, 72, 60)),
    ("Blue", Color::srgb_u8(72, 140, 255)),
    ("Green", Color::srgb_u8(84, 200, 88)),
    ("Gold", Color::srgb_u8(255, 208, 56)),
    ("Violet", Color::srgb_u8(176, 108, 244)),
    ("Teal", Color::srgb_u8(56, 212, 208)),
    ("Orange", Color::srgb_u8(255, 144, 48)),
    ("White", Color::srgb_u8(236, 238, 246)),
];

/// A tank's `data`.
#[derive(Clone, Copy, Deserialize)]
pub struct Stats {
    pub speed: f32,
    pub armour: f32,
}

#[derive(Component)]
pub struct Tank {
    pub squad: usize,
    /// Its place in the squad, from the squad's middle.
    pub slot: Vec2,
    pub stats: Stats,
    pub health: f32,
    /// From 1, when it has just been hit, down to 0.
    pub flash: f32,
    pub target: Option<Entity>,
    pub turret: Entity,
    bar: Entity,
}

impl Tank {
    pub fn team(&self) -> usize {
        self.squad % TEAMS.len()
    }
}

/// Where each squad is making for.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct Goals(Vec<Vec2>);

#[derive(Resource, Default)]
pub struct Selected(pub Option<usize>);

pub fn plugin(app: &mut App) {
    app.init_resource::<Goals>()
        .init_resource::<Selected>()
        .add_systems(Reserve, |mut reservations: ResMut<Reservations>| _ = reservations.check_data::<Stats>("tanks/*"))
        .add_systems(Update, (muster.run_if(atlas_ready.and_then(run_once)), dress));
}

fn muster(atlas: Res<ModAtlas>, mut goals: ResMut<Goals>, mut dice: ResMut<Dice>, mut commands: Commands) {
    let kinds: Vec<_> = atlas
        .iter()
        .filter_map(|sprite| Some((sprite.name().strip_prefix("tanks/")?, sprite.data()?.read().ok()?)))
        .collect();
    for squad in (0..SQUADS).filter(|_| !kinds.is_empty()) {
        let (center, facing) = (dice.place_in(FIELD.inflate(-200.0)), Facing::from_degrees(dice.f32() * 360.0));
        goals.push((center + facing.direction() * 900.0).clamp(FIELD.min + 200.0, FIELD.max - 200.0));
        for number in 0..SQUAD_SIZE {
            let slot = Vec2::from_angle(number as f32 * 2.4) * (number as f32).sqrt() * 36.0;
            let tank = spawn_tank(kinds[dice.usize(..kinds.len())], squad, slot, &mut commands);
            commands.entity(tank).insert((facing, Transform::from_translation((center + slot).extend(0.0))));
            if number == 0 {
                spawn_label(
                    format!("{} {}", TEAMS[squad % TEAMS.len()].0, squad / TEAMS.len() + 1),
                    tank,
                    &mut commands,
                );
            }
        }
    }
}

fn spawn_tank((kind, stats): (&str, Stats), squad: usize, slot: Vec2, commands: &mut Commands) -> Entity {
    let color = TEAMS[squad % TEAMS.len()].1;
    let art = (AtlasSprite::new(format!("tanks/{kind}")), SpriteEffects::team(color));
    let hull = commands.spawn((art.clone(), Clip::new("idle"))).id();
    let mut part = |x: f32, y: f32, z: f32| commands.spawn((ChildOf(hull), Transform::from_xyz(x, y, z))).id();
    let [shadow, turret, frame, bar, dot] = [
        (3.0, -3.5, depth::SHADOW),
        (0.0, 0.0, 0.01),
        (0.0, 25.0, depth::BAR),
        (-BAR.x / 2.0, 25.0, depth::BAR + 0.01),
        (0.0, 0.0, 0.0),
    ]
    .map(|(x, y, z)| part(x, y, z));
    let tinted = |color| Sprite { color, ..default() };

    commands.entity(shadow).insert((AtlasSprite::new(format!("shadows/{kind}")), Follows(hull)));
    commands.entity(turret).insert((art, Clip::new("aim"), Facing::default(), AtPoint::new("seat")));
    commands.entity(frame).insert((AtlasSprite::white(BAR + 2.0), tinted(PLATE)));
    commands.entity(bar).insert(AtlasSprite::white(BAR).with_anchor(Anchor::CENTER_LEFT));
    commands.entity(dot).insert((AtlasSprite::white(Vec2::splat(44.0)), tinted(color), MINIMAP));
    commands.entity(hull).insert(Tank { squad, slot, stats, health: 1.0, flash: 0.0, target: None, turret, bar }).id()
}

fn spawn_label(text: String, tank: Entity, commands: &mut Commands) {
    let plate = AtlasSprite::white(vec2(text.len() as f32 * 7.2 + 10.0, 16.0));
    let label = (Text2d::new(text), TextFont::from_font_size(12.0), Transform::from_xyz(0.0, 0.0, 0.01));
    let dark = Sprite { color: PLATE, ..default() };
    commands.spawn((ChildOf(tank), plate, dark, Transform::from_xyz(0.0, 38.0, depth::BAR + 200.0), children![label]));
}

/// Shows each tank's hits, selection and health.
fn dress(
    time: Res<Time>,
    selected: Res<Selected>,
    mut tanks: Query<(Entity, &mut Tank)>,
    mut effects: Query<&mut SpriteEffects>,
    mut bars: Query<(&mut AtlasSprite, &mut Sprite)>,
) -> Result {
    for (hull, mut tank) in &mut tanks {
        let look = SpriteEffects::team(TEAMS[tank.team()].1).with_flash(Color::WHITE, tank.flash * 0.6);
        let rim = if selected.0 == Some(tank.squad) { 1.5 } else { 0.0 };
        effects.get_mut(hull)?.set_if_neq(look.with_outline(Color::WHITE, rim));
        effects.get_mut(tank.turret)?.set_if_neq(look);
        tank.flash = (tank.flash - time.delta_secs() * 14.0).max(0.0);

        let (mut bar, mut sprite) = bars.get_mut(tank.bar)?;
        if bar.set_if_neq(bar.clone().with_size(BAR * vec2(tank.health, 1.0))) || bar.is_added() {
            sprite.color = Color::hsl(115.0 * tank.health, 0.75, 0.55);
        }
    }
    Ok(())
}

//! Finding Bevy's systems that make sprites' materials, and the game's own kinds of material. Neither has a public name.

use bevy::asset::AssetEventSystems;
use bevy::ecs::component::ComponentId;
use bevy::ecs::schedule::{InternedSystemSet, NodeId, ScheduleGraph};
use bevy::prelude::*;
use bevy::render::render_resource::AsBindGroup;

#[derive(Asset, AsBindGroup, Clone, TypePath)]
pub(crate) struct NoMaterial {}

impl MaterialExtension2d for NoMaterial {}

/// The component of each `SpriteMaterialPlugin` that the game has added.
#[derive(Resource, Default)]
pub(super) struct GamesMaterials(pub Vec<ComponentId>);

/// It runs before any material is made, so that none is of the frame before.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct BeforeMaterials;

pub(super) fn find(world: &mut World) {
    type Any = SpriteMaterial<NoMaterial>;
    let registry = world.resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let kinds = registry.iter().filter(|known| {
        let path = known.type_info().type_path_table();
        (path.module_path(), path.ident()) == (Any::module_path(), Any::type_ident())
    });
    let games: Vec<_> =
        kinds.filter_map(|kind| Some(kind.data::<ReflectComponent>()?.register_component(world))).collect();
    world.schedule_scope(PostUpdate, |world, schedule| {
        let makers = makers(schedule.graph_mut(), &games, world);
        if makers.len() <= games.len() {
            error!(
                "modatlas found {} of Bevy's {} systems that make sprites' materials. A sprite that Bevy draws may show \
                 its frames late, or be cut wrongly. This version of Bevy needs a newer modatlas.",
                makers.len(),
                games.len() + 1
            );
        }
        for maker in makers {
            schedule.configure_sets(BeforeMaterials.before(maker));
        }
    });
    world.insert_resource(GamesMaterials(games));
}

/// The systems just before the assets' events that read `Sprite`, and Bevy's materials or one of the game's.
fn makers(graph: &mut ScheduleGraph, games: &[ComponentId], world: &mut World) -> Vec<InternedSystemSet> {
    let Some(events) = graph.system_sets.get_key(AssetEventSystems.intern()) else { return Vec::new() };
    let (sprite, stock) =
        (world.register_component::<Sprite>(), world.register_component::<Assets<SpriteMeshMaterial>>());
    let mut keys: Vec<_> = graph.systems.iter().map(|(key, ..)| key).collect();
    keys.retain(|&key| graph.dependency().contains_edge(NodeId::System(key), NodeId::Set(events)));
    let mut makers = Vec::new();
    for key in keys {
        let system = &mut graph.systems[key];
        let access = system.initialize(world).to_filtered_access_set().combined_access().clone();
        let reads = |&id: &ComponentId| access.has_read(id) && !access.has_read_all();
        if reads(&sprite) && games.iter().chain([&stock]).any(reads) {
            makers.extend(system.default_system_sets());
        }
    }
    makers
}

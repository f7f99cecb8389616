//! A scene that was saved through reflection.

use std::collections::BTreeMap;
use std::time::Duration;

use bevy::prelude::*;
use bevy::reflect::TypeRegistry;
use bevy::reflect::serde::TypedReflectDeserializer;
use bevy::sprite::Anchor;
use bevy_modatlas::prelude::*;
use ron::value::RawValue;
use serde::Deserialize;
use serde::de::DeserializeSeed;

use super::stored_game;
use crate::headless::harness::*;

#[derive(Deserialize)]
struct StoredScene {
    resources: BTreeMap<String, Box<RawValue>>,
    entities: BTreeMap<u64, StoredEntity>,
}

#[derive(Deserialize)]
struct StoredEntity {
    components: BTreeMap<String, Box<RawValue>>,
}

fn read(registry: &TypeRegistry, path: &str, value: &RawValue) -> Box<dyn PartialReflect> {
    let reader = TypedReflectDeserializer::new(registry.get_with_type_path(path).expect(path), registry);
    reader.deserialize(&mut ron::Deserializer::from_str(value.trim().get_ron()).unwrap()).expect(path)
}

#[test]
fn the_stored_scene_loads_and_draws() {
    let folder = stored_game();
    let mut app = app(folder.plugin());
    let scene: StoredScene = ron::from_str(include_str!("../../released/scene.ron")).unwrap();
    let registry = app.world().resource::<AppTypeRegistry>().read();
    let (path, value) = scene.resources.first_key_value().unwrap();
    let settings = ModAtlasSettings::from_reflect(&*read(&registry, path, value)).unwrap();
    drop(registry);
    assert_eq!((settings.page_size, settings.upload_bytes_per_frame), (Some(512), 4096));
    assert_eq!([settings.trim, settings.keep_cpu_copy, settings.hot_reload], [false, true, false]);
    assert_eq!(settings.path::<bool>("fail_on_error"), Ok(&true));
    let times = [settings.debounce, settings.fold_in_after, settings.bake_timeout];
    assert_eq!(times, [75, 3000, 5000].map(Duration::from_millis));

    let registry = app.world().resource::<AppTypeRegistry>().clone();
    let [knight, grass, panel, camera] = [1, 2, 3, 4].map(|id| {
        let (registry, mut entity) = (registry.read(), app.world_mut().spawn_empty());
        for (path, value) in &scene.entities[&id].components {
            let component = registry.get_with_type_path(path).and_then(|found| found.data::<ReflectComponent>());
            component.expect(path).insert(&mut entity, &*read(&registry, path, value), &registry);
        }
        entity.id()
    });
    assert!(app.world().get::<BakeCamera>(camera).is_some());
    app.settle();

    let world = app.world();
    assert_eq!([app.drawn(knight), app.drawn(grass)], [GREEN, WHITE]);
    assert_eq!(world.get::<Sprite>(knight).unwrap().custom_size, Some(vec2(12.0, 20.0)));
    assert_eq!(world.get::<Anchor>(knight), Some(&Anchor::TOP_RIGHT));
    let playback = world.get::<Playback>(knight).unwrap();
    assert_eq!((playback.speed, playback.paused, playback.frame()), (2.0, true, 1));
    assert_eq!(world.get::<AtlasSprite>(grass).unwrap().fill, Fill::Tile);
    let node = world.get::<AtlasNode>(panel).unwrap();
    assert_eq!((&*node.name, node.frame, node.fill), ("ui/panel", Some(0), Fill::Fit));
}

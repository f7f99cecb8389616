//! A device that runs out of memory.

use std::process::Command;

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use super::art::*;
use super::rig::{Rig, Setup};
use crate::headless::harness::alone_with;

const MOST_BYTES: u64 = 64 << 20;

/// Runs `body` in a process whose Vulkan has only [`MOST_BYTES`].
fn on_a_small_device(body: impl FnOnce()) {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("small_device.c");
    std::fs::write(&source, include_str!("small_device.c")).unwrap();
    let real = Command::new("cc").arg("-print-file-name=libvulkan.so.1").env_remove("LD_LIBRARY_PATH").output();
    let real = String::from_utf8(real.unwrap().stdout).unwrap();
    let mut compiler = Command::new("cc");
    compiler.args([format!("-DREAL_LOADER={:?}", real.trim()), format!("-DMOST_BYTES={MOST_BYTES}")]);
    compiler.args(["-shared", "-fPIC", "-o"]).arg(folder.path().join("libvulkan.so.1")).arg(source).arg("-ldl");
    assert!(compiler.status().unwrap().success());
    alone_with(&[("LD_LIBRARY_PATH", folder.path().to_owned())], body, |_| {});
}

fn start(folder: &Folder) -> Rig {
    Rig::loaded_with(folder, Setup { small_allocations: true, ..default() })
}

fn reduced(rig: &Rig) -> Vec<&str> {
    rig.atlas().summary().unwrap().reduced.iter().map(|layer| &*layer.mod_id).collect()
}

#[test]
#[ignore = "needs a Vulkan adapter"]
fn pages_that_the_device_refuses_are_built_smaller_at_the_mods_cost() {
    on_a_small_device(|| {
        let folder = Folder::new();
        folder.image("knight", &plain(100, 100, RED)).mod_image("huge", "map", &plain(4200, 4200, BLUE));
        let mut rig = start(&folder);
        assert_eq!(reduced(&rig), ["huge"]);
        assert!((MOST_BYTES / 4..MOST_BYTES).contains(&rig.atlas().summary().unwrap().page_bytes));
        let shot = rig.draw(|scene| _ = scene.spawn(AtlasSprite::new("map")));
        assert_eq!(count(&shot, BLUE), shot.pixels().len());
    });
}

#[test]
#[ignore = "needs a Vulkan adapter"]
fn pages_that_fit_only_without_the_old_ones_take_their_place_and_stay_sharp() {
    on_a_small_device(|| {
        let folder = Folder::new();
        folder.image("map", &plain(2300, 2300, RED)).mod_image("night", "map", &plain(2300, 2300, BLUE));
        let mut rig = start(&folder);
        rig.world().resource_mut::<Mods>().disable("night").unwrap();
        rig.finish_build();
        assert_eq!(reduced(&rig), [""; 0]);
        let shot = rig.draw(|scene| _ = scene.spawn(AtlasSprite::new("map")));
        assert_eq!(count(&shot, RED), shot.pixels().len());
    });
}

//! A modded game must look like one without the plugin that has shipped the mods' art as its own.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;
use image::imageops::{FilterType, resize};
use image::{Rgba, RgbaImage};

use crate::art::{Folder, assert_same, noise};
use crate::rig::{Rig, Setup};

/// Four columns and two rows of 16×16 cells.
pub const SHEET: &str = "textures/sheet.png";

#[derive(Clone, Copy)]
pub struct Scene {
    pub plugin: fn(&mut App),
    /// Writes the game's other files.
    pub files: fn(&Folder),
    pub spawn: fn(&mut Rig),
}

impl Scene {
    pub fn start(self, folder: &Folder, is_stock: bool) -> Rig {
        (self.files)(folder);
        let setup =
            Setup { by_path: &["textures/**"], nearest: true, is_stock, plugin: Some(self.plugin), ..default() };
        let mut rig = Rig::new(folder, setup);
        (self.spawn)(&mut rig);
        let sheet = rig.world().load_asset(SHEET);
        rig.settle(&[sheet]);
        rig
    }

    pub fn without_us(self, art: &RgbaImage) -> RgbaImage {
        self.start(Folder::new().image_at(&format!("assets/{SHEET}"), art), true).shot()
    }

    /// With each mod from the start, and then switched off again.
    pub fn check(self) {
        let (own, redrawn) = (noise(64, 32, 1), noise(64, 32, 2));
        let (plain, in_mod) = (self.without_us(&own), format!("mods/mod/{SHEET}"));
        let tinted = RgbaImage::from_fn(64, 32, |x, y| Rgba([own[(x, y)][0], 0, 0, 255]));
        let cut_short = |folder: &Folder| {
            let whole = std::fs::read(folder.image_at(&in_mod, &redrawn).root().join(&in_mod)).unwrap();
            folder.file(&in_mod, &whole[..whole.len() / 2]);
        };
        let tint = r##"{"textures/sheet": (edits: [Tint("#ff0000")])}"##;
        type AddMod<'a> = &'a dyn Fn(&Folder);
        let cases: [(_, AddMod, _); 5] = [
            ("no mod", &|_| {}, plain.clone()),
            (
                "an HD pack",
                &|it| _ = it.image_at(&in_mod, &resize(&redrawn, 192, 96, FilterType::Nearest)),
                self.without_us(&redrawn),
            ),
            ("an edit", &|it| _ = it.file("mods/mod/sprites/a.ron", tint), self.without_us(&tinted)),
            ("a broken image", &cut_short, plain.clone()),
            ("another column", &|it| _ = it.image_at(&in_mod, &noise(80, 32, 3)), plain.clone()),
        ];
        for (case, add_mod, expected) in cases {
            let folder = Folder::new();
            add_mod(folder.image_at(&format!("assets/{SHEET}"), &own));
            let mut rig = self.start(&folder, false);
            assert_same(case, &rig.shot(), &expected);
            rig.world().resource_mut::<Mods>().choose([""; 0]);
            rig.finish_build();
            let sheet = rig.world().load_asset::<Image>(SHEET);
            let is_own = |rig: &mut Rig| {
                rig.world().resource::<Assets<Image>>().get(&sheet).unwrap().data.as_deref() == Some(&own)
            };
            rig.until("the sheet has been reloaded", is_own);
            assert_same(&format!("{case}, switched off"), &rig.shot(), &plain);
        }
    }
}

//! The texture memory that eight teams of Wesnoth's units take.

use std::fs;
use std::path::Path;

use modatlas::{BuildOptions, Game, Problem};
use rayon::prelude::*;
use tempfile::TempDir;

use crate::measure::{MIB, table};
use crate::{Result, corpus};

/// The magentas that those units wear.
const RAMP: [u32; 19] = [
    0xf49ac1, 0x3f0016, 0x55002a, 0x690039, 0x7b0045, 0x8c0051, 0x9e005d, 0xb10069, 0xc30074, 0xd6007f, 0xec008c,
    0xee3d96, 0xef5ba1, 0xf172ac, 0xf287b6, 0xf6adcd, 0xf8c1d9, 0xfad5e5, 0xfde9f1,
];

/// The units alone, each with a mask of where it wears the ramp.
fn units_with_masks(game: &Path) -> Result<TempDir> {
    let (copy, units) = (TempDir::new()?, game.join("assets/images/units"));
    let files: Vec<_> = corpus::files_in(&units).filter(|file| file.extension() == Some("png".as_ref())).collect();
    files.par_iter().try_for_each(|file| -> Result {
        let unit = image::open(units.join(file))?.into_rgba8();
        let mut mask = unit.clone();
        for pixel in mask.pixels_mut() {
            pixel.0 = if RAMP.contains(&(u32::from_be_bytes(pixel.0) >> 8)) { [255; 4] } else { [0; 4] };
        }
        [("units", unit), ("masks", mask)].into_iter().try_for_each(|(folder, image)| {
            let path = copy.path().join("assets/images").join(folder).join(file);
            fs::create_dir_all(path.with_file_name(""))?;
            Ok(image.save(path)?)
        })
    })?;
    fs::create_dir(copy.path().join("assets/sprites"))?;
    Ok(copy)
}

pub fn memory(game: &Path) -> Result {
    let game = units_with_masks(game)?;
    let ramp = format!("ramp: {:?}", RAMP.map(|color| format!("#{color:06x}")));
    let copy = |team: u32| {
        let color = format!("#{:06x}", 0x1f3d5b + 0x1b0907 * team);
        format!(r#""{team}/{{name}}": (from: "units/{{name}}", edits: [TeamColor(color: "{color}", {ramp})]),"#)
    };
    let ways = [
        ("one team, by `TeamColor`", copy(0), r#""units/**""#),
        ("eight, by `TeamColor`", (0..8).map(copy).collect(), r#""units/**""#),
        ("any number, by `team` with a ramp", format!(r#""units/{{name}}": (team: ({ramp}))"#), ""),
        ("any number, by `team` with masks", r#""units/{name}": (team: (mask: "masks/{name}"))"#.to_owned(), ""),
    ];
    table("Team colours", &["", "MiB", "÷ one team", "MiB with 3 mip levels", "÷ one team"]);
    let mut one_team = None;
    for (name, definitions, excluded) in ways {
        fs::write(game.path().join("assets/sprites/teams.ron"), format!("{{{definitions}}}"))?;
        let size = |mip_levels: u32| -> Result<f64> {
            let settings = format!(r#"(exclude: ["masks/**", {excluded}], groups: [(mip_levels: {mip_levels})])"#);
            fs::write(game.path().join("assets/atlas.ron"), settings)?;
            let summary = modatlas::build(&Game::at(game.path()), &BuildOptions::default(), |_, _| {})?.summary();
            match summary.problems.into_iter().find(Problem::is_error) {
                Some(problem) => Err(problem.to_string().into()),
                None => Ok(summary.page_bytes as f64 / MIB),
            }
        };
        let (plain, mipped) = (size(1)?, size(3)?);
        let (one, one_mipped) = *one_team.get_or_insert((plain, mipped));
        println!("| {name} | {plain:.0} | {:.2} | {mipped:.0} | {:.2} |", plain / one, mipped / one_mipped);
    }
    Ok(())
}

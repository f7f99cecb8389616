//! The rules, which come through the mod stack as the art does.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_modatlas::prelude::*;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::hex::Hex;

pub const PATH: &str = "rules/game.ron";
const LONGEST_SIDE: usize = 256;

#[derive(Resource, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, remote = "Self")]
pub struct Rules {
    terrain: BTreeMap<char, Terrain>,
    /// A row of `terrain`'s letters for each row of tiles.
    map: Vec<String>,
    pub teams: BTreeMap<String, Rgba>,
    pub units: BTreeMap<String, UnitKind>,
    pub armies: BTreeMap<Hex, Soldier>,
    pub resources: BTreeMap<Hex, String>,
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Terrain {
    pub tile: String,
    pub prop: Option<String>,
    /// Whose colors the prop has.
    pub team: Option<String>,
    /// The moves that it takes to enter. Without it, only fliers can.
    pub cost: Option<u8>,
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnitKind {
    pub name: String,
    pub moves: u8,
    #[serde(default)]
    pub flies: bool,
}

#[derive(Component, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Soldier {
    pub team: String,
    pub unit: String,
}

/// What is refused here is blamed on the mod's file or step that did it.
impl<'de> Deserialize<'de> for Rules {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rules = Self::deserialize(deserializer)?;
        rules.check().map(|()| rules).map_err(D::Error::custom)
    }
}

impl Rules {
    pub fn read(mods: &Mods) -> Self {
        let text = mods.file(PATH).and_then(|file| file.read_text().ok());
        text.and_then(|text| ron::from_str(&text).ok()).unwrap_or_default()
    }

    fn check(&self) -> Result<(), String> {
        if self.map.len() > LONGEST_SIDE || self.map.iter().any(|row| row.chars().count() > LONGEST_SIDE) {
            return Err(format!("a map has at most {LONGEST_SIDE} tiles a side"));
        }
        for Soldier { team, unit } in self.armies.values() {
            if !self.teams.contains_key(team) {
                return Err(format!("there is no team `{team}`"));
            }
            if !self.units.contains_key(unit) {
                return Err(format!("there is no unit `{unit}`"));
            }
        }
        Ok(())
    }

    pub fn tiles(&self) -> impl Iterator<Item = (Hex, &Terrain)> {
        (0..).zip(&self.map).flat_map(move |(row, letters)| {
            (0..)
                .zip(letters.chars())
                .filter_map(move |(column, letter)| Some((Hex(column, row), self.terrain.get(&letter)?)))
        })
    }

    pub fn terrain_at(&self, Hex(column, row): Hex) -> Option<&Terrain> {
        self.terrain.get(&self.map.get(usize::try_from(row).ok()?)?.chars().nth(usize::try_from(column).ok()?)?)
    }

    /// The moves that it takes the soldier to enter, if it can.
    pub fn cost(&self, soldier: &Soldier, hex: Hex) -> Option<u32> {
        let terrain = self.terrain_at(hex)?;
        if self.units[&soldier.unit].flies { Some(1) } else { terrain.cost.map(u32::from) }
    }

    pub fn color_of(&self, team: &str) -> Color {
        self.teams.get(team).map_or(Color::WHITE, |&color| Color::from(color).with_alpha(1.0))
    }
}

impl Soldier {
    pub fn sprite(&self, animation: &str) -> String {
        format!("{animation}/{}", self.unit)
    }

    pub fn nameplate(&self) -> String {
        format!("nameplates/{}/{}", self.team, self.unit)
    }
}

#[cfg(test)]
pub(super) mod tests {
    use bevy_modatlas::modatlas::{Catalog, Game, Source};

    use super::*;

    pub const DRAGONS: &str = include_str!("../../../../mods/dragons/rules.patch.ron");

    /// With the messages of its problems.
    pub fn with_mod(patch: &str) -> (Rules, Vec<String>) {
        let base = Source::files("base", [(PATH, &include_bytes!("../../../../assets/rules/game.ron")[..])]);
        let mut game = Game::new(base).with_mod(Source::files("mod", [("rules.patch.ron", patch.as_bytes())]));
        let catalog = Catalog::open(game.check_file::<Rules>(PATH)).unwrap();
        let rules = ron::from_str(&catalog.stack().file(PATH).unwrap().read_text().unwrap()).unwrap();
        (rules, catalog.problems().iter().map(|problem| problem.message.clone()).collect())
    }

    #[test]
    fn a_mod_adds_a_unit_and_keeps_the_map() {
        let ((base, _), (rules, problems)) = (with_mod(""), with_mod(DRAGONS));
        assert_eq!(problems, [""; 0]);
        assert!(rules.units["dragon"].flies);
        assert_eq!((rules.armies.len(), &rules.map), (base.armies.len() + 2, &base.map));
    }

    #[test]
    fn a_step_that_names_an_unknown_unit_changes_nothing() {
        let (rules, problems) = with_mod(r#"{"rules/game.ron": [Set("armies.*.unit", "ogre")]}"#);
        assert!(matches!(&problems[..], [problem] if problem.ends_with("there is no unit `ogre`")), "{problems:?}");
        assert!(rules == with_mod("").0);
    }
}

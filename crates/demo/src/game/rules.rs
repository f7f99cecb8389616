//! The rules, which come through the mod stack as the art does.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_modatlas::modatlas::ProblemCode;
use bevy_modatlas::prelude::*;
use ron::extensions::Extensions;
use serde::Deserialize;

use super::hex::Hex;

const PATH: &str = "rules/game.ron";
const LONGEST_SIDE: usize = 256;

#[derive(Resource, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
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

impl Rules {
    /// Every layer's rules in one, and a problem for each file that is left out.
    pub fn read(mods: &Mods) -> (Self, Vec<Problem>) {
        let (mut rules, mut problems) = (Self::default(), Vec::new());
        for file in mods.every_file(PATH) {
            let text = file.read_text().map_err(|problem| problem.message);
            if let Err(reason) = text.and_then(|text| rules.overlay(&text)) {
                warn!("{}: {PATH}: {}", file.mod_id(), reason.escape_debug());
                let mut problem = Problem::new(ProblemCode::FileUnreadable, reason);
                problem.hint = "correct the rules".to_owned();
                problems.push(problem.in_mod(file.mod_id()).in_file(PATH));
            }
        }
        (rules, problems)
    }

    /// Takes all of `text`'s entries, or none.
    pub fn overlay(&mut self, text: &str) -> Result<(), String> {
        let options = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
        let above: Self = options.from_str(text).map_err(|error| error.to_string())?;
        if above.map.len() > LONGEST_SIDE || above.map.iter().any(|row| row.chars().count() > LONGEST_SIDE) {
            return Err(format!("a map has at most {LONGEST_SIDE} tiles a side"));
        }
        for Soldier { team, unit } in above.armies.values() {
            if !above.teams.contains_key(team) && !self.teams.contains_key(team) {
                return Err(format!("there is no team `{team}`"));
            }
            if !above.units.contains_key(unit) && !self.units.contains_key(unit) {
                return Err(format!("there is no unit `{unit}`"));
            }
        }
        if !above.map.is_empty() {
            self.map = above.map;
        }
        self.terrain.extend(above.terrain);
        self.teams.extend(above.teams);
        self.units.extend(above.units);
        self.armies.extend(above.armies);
        self.resources.extend(above.resources);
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
mod tests {
    use super::*;

    fn base() -> Rules {
        let mut rules = Rules::default();
        rules.overlay(include_str!("../../../../assets/rules/game.ron")).unwrap();
        rules
    }

    #[test]
    fn a_mod_adds_a_unit_and_keeps_the_map() {
        let mut rules = base();
        rules.overlay(include_str!("../../../../mods/dragons/rules/game.ron")).unwrap();
        assert!(rules.units["dragon"].flies);
        assert_eq!((rules.armies.len(), &rules.map), (base().armies.len() + 2, &base().map));
    }

    #[test]
    fn rules_that_name_an_unknown_unit_change_nothing() {
        let mut rules = base();
        let outcome = rules.overlay(r#"(map: ["."], armies: {(0, 0): (team: "red", unit: "ogre")})"#);
        assert_eq!(outcome, Err("there is no unit `ogre`".into()));
        assert!(rules == base());
    }
}

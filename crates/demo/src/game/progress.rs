//! What the players have done. Only they change it, so the match outlasts any change of the mods and their rules.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;

use super::hex::Hex;
use super::rules::Rules;

/// It also holds what the present rules have no use for, since the mod may come back.
#[derive(Resource, Default)]
pub struct Progress {
    /// Where each unit was last sent, by its start.
    sent: BTreeMap<Hex, Hex>,
    /// The team that took each deposit, by its place and its resource.
    gathered: BTreeMap<(Hex, String), String>,
}

impl Progress {
    pub fn send(&mut self, start: Hex, to: Hex) {
        self.sent.insert(start, to);
    }

    pub fn gather(&mut self, hex: Hex, resource: &str, team: &str) {
        self.gathered.insert((hex, resource.to_owned()), team.to_owned());
    }

    pub fn count(&self, team: &str, resource: &str) -> usize {
        self.gathered.iter().filter(|((_, taken), taker)| taken == resource && *taker == team).count()
    }

    /// Those that are left.
    pub fn deposits<'a>(&self, rules: &'a Rules) -> impl Iterator<Item = (&'a Hex, &'a String)> {
        rules.resources.iter().filter(|&(&hex, resource)| !self.gathered.contains_key(&(hex, resource.clone())))
    }

    /// Where each unit stands, by its start. One whose tile is taken, or can't be entered, stands on the nearest free one.
    pub fn places(&self, rules: &Rules) -> BTreeMap<Hex, Hex> {
        let (moved, unmoved): (Vec<Hex>, Vec<Hex>) =
            rules.armies.keys().partition(|start| self.sent.contains_key(start));
        let can_enter = |start: Hex, hex| rules.cost(&rules.armies[&start], hex).is_some();
        let (mut places, mut taken, mut displaced) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
        for start in moved.into_iter().chain(unmoved) {
            let hex = self.sent.get(&start).copied().unwrap_or(start);
            places.insert(start, hex);
            let may_stay = hex == start || can_enter(start, hex);
            if !(may_stay && taken.insert(hex)) {
                displaced.push((start, hex));
            }
        }
        for (start, wanted) in displaced {
            let free = rules.tiles().map(|(hex, _)| hex).filter(|&hex| can_enter(start, hex) && !taken.contains(&hex));
            let nearest = free.min_by_key(|hex| hex.center().distance(wanted.center()) as u32).unwrap_or(start);
            taken.insert(nearest);
            places.insert(start, nearest);
        }
        places
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::rules::tests::{DRAGONS, with_mod};

    const KNIGHT: Hex = Hex(5, 4);
    const DRAGON: Hex = Hex(6, 5);

    fn rules_with(patch: &str) -> Rules {
        let (rules, problems) = with_mod(patch);
        assert_eq!(problems, [""; 0]);
        rules
    }

    #[test]
    fn the_match_goes_on_without_a_mod_whose_part_in_it_comes_back_with_it() {
        let mut progress = Progress::default();
        progress.send(KNIGHT, Hex(3, 2));
        progress.gather(Hex(3, 2), "wood", "blue");
        progress.send(DRAGON, Hex(7, 3));
        progress.gather(Hex(7, 3), "amber", "blue");
        for (rules, dragon) in [(rules_with(""), None), (rules_with(DRAGONS), Some(&Hex(7, 3)))] {
            let places = progress.places(&rules);
            assert_eq!((places[&KNIGHT], places.get(&DRAGON)), (Hex(3, 2), dragon));
            assert_eq!((progress.deposits(&rules).count(), progress.count("blue", "wood")), (5, 1));
        }
    }

    #[test]
    fn a_unit_whose_tile_is_taken_or_flooded_stands_beside_it() {
        let mut progress = Progress::default();
        progress.send(KNIGHT, Hex(4, 6));
        let on_that_tile = r#"{"rules/game.ron": [Merge("armies", {(4, 6): (team: "red", unit: "mage")})]}"#;
        let places = progress.places(&rules_with(on_that_tile));
        assert_eq!(places[&KNIGHT], Hex(4, 6));
        assert!(Hex(4, 6).reach(1, |_| Some(1)).contains_key(&places[&Hex(4, 6)]));

        let flooded = rules_with(r#"{"rules/game.ron": [Set("terrain['.']", (tile: "terrain/water"))]}"#);
        let place = progress.places(&flooded)[&KNIGHT];
        assert!(Hex(4, 6).reach(1, |hex| flooded.cost(&flooded.armies[&KNIGHT], hex)).contains_key(&place));
    }
}

//! Copies that the player has renamed to switch them off, such as `moss.disabled` and `moss (old)`.

use foldhash::HashMap;

use super::found::Found;
use super::likeness::Likeness;
use crate::common::name::normalize;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::manifest::file_name::Naming;

const WORDS: [&str; 6] = ["disabled", "off", "old", "bak", "backup", "orig"];
const GAPS: [char; 7] = [' ', '_', '-', '(', ')', '[', ']'];

/// Takes them out of `found`. As an extension, one of the words is enough. Elsewhere it may be a part of a name such
/// as `fog_off`, so the rest must then name a mod that has mostly the same files.
pub(super) fn drop_set_aside(found: &mut Vec<Found>, problems: &mut Vec<Problem>) {
    let mut by_id: HashMap<&str, Vec<&Found>> = HashMap::default();
    for copy in found.iter().filter(|copy| copy.files.is_some()) {
        by_id.entry(&copy.plain_id).or_default().push(copy);
    }
    let word_of = |copy: &Found| {
        let is_in_mods_folder =
            copy.directory.is_some() && copy.info.source.path().is_some() && !copy.info.is_installed();
        if !is_in_mods_folder {
            return None;
        }
        let name = normalize(&copy.info.source.file_name()).into_owned();
        let name = name.strip_suffix(".zip").unwrap_or(&name);
        if let Some(word) = WORDS.iter().find(|word| name.rsplit_once('.').is_some_and(|(_, last)| last == **word)) {
            return Some(*word);
        }
        let (word, rest) = split_off_word(name)?;
        let originals = by_id.get(copy.manifest.id.as_deref().unwrap_or(&Naming::of(rest).id))?;
        let is_original = |other: &&Found| {
            let is_unmarked = Naming::of(&other.info.source.file_name()).id == Naming::of(rest).id;
            is_unmarked && Likeness::of(copy).shares_most_paths(&Likeness::of(other))
        };
        originals.iter().any(is_original).then_some(word)
    };
    let mut words = found.iter().map(word_of).collect::<Vec<_>>().into_iter();
    found.retain(|copy| {
        let Some(word) = words.next().flatten() else { return true };
        let note = Problem::new(ProblemCode::ModSetAside, format!("its name says `{word}`, so it is not loaded"));
        problems.push(note.in_file(&copy.info.source.file_name()));
        false
    });
}

/// The first or last word of `name`, if it is one of ours, and the rest.
fn split_off_word(name: &str) -> Option<(&'static str, &str)> {
    let name = name.trim_matches(GAPS);
    let ends = [name.split_once(GAPS), name.rsplit_once(GAPS).map(|(rest, last)| (last, rest))];
    ends.into_iter().flatten().find_map(|(end, rest)| {
        let word = WORDS.iter().find(|word| **word == end)?;
        Some((*word, rest.trim_matches(GAPS)))
    })
}

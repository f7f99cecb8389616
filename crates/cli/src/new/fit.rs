//! Laying a new mod out so that one game loads it.
//!
//! Prefixes, `exclude` and templates all have a say, so each layout is tried in a real build.

use std::collections::BTreeSet;
use std::path::Path;

use modatlas::internal::{Globs, normalize};
use modatlas::{BASE, Catalog, Game, Reservations, Source, Stack};

use super::starter::Starter;
use crate::error::Error;
use crate::game;

/// For each of the game's image folders that is a glob. Each costs a build.
const MOST_MATCHES: usize = 3;

pub fn fit<'a>(id: &'a str, root: &Path) -> Result<Starter<'a>, Error> {
    let base = Game::new(root.join("assets"));
    let stack = Stack::open(&base)?;
    let written = &stack.settings().definition_folder;
    let definition_folder = inside_a_mod(written)
        .ok_or_else(|| Error::Usage(format!("the game's `definition_folder`, `{written}`, can't be inside a mod")))?;
    let usual = Starter { definition_folder, ..Starter::usual(id) };
    let of_game = image_folders(id, &stack).into_iter().map(|image_folder| Starter { image_folder, ..usual.clone() });

    let mut first_with_a_name = None;
    for mut starter in of_game.chain([Starter { has_own_folder: true, ..usual.clone() }]) {
        let game = base.clone().with_mod(Source::files(id, starter.files()));
        let Some(name) = name_of_gem(&starter, &Catalog::open(&game)?) else { continue };
        starter.gem_name = name;
        if loads_cleanly(&starter, &game)? {
            return Ok(starter);
        }
        first_with_a_name.get_or_insert(starter);
    }
    Ok(first_with_a_name.unwrap_or(usual))
}

/// Folders without a prefix come first, and those that are named outright before those that a glob matches.
fn image_folders(id: &str, stack: &Stack) -> Vec<String> {
    let mut rules: Vec<_> = stack.settings().image_folders.iter().collect();
    rules.sort_by_key(|(folder, prefix)| (!prefix.is_empty(), is_glob(folder)));
    let files = stack.every_file_below("").filter(|file| file.mod_id() == BASE).map(|file| file.path());
    let of_base: BTreeSet<_> = files.flat_map(|path| path.match_indices('/').map(|(at, _)| &path[..at])).collect();
    let mut folders = Vec::new();
    for (folder, _) in rules {
        if is_glob(folder) {
            let glob = Globs::new([folder.trim_matches('/')]).unwrap_or_default();
            let matches = of_base.iter().filter(|folder| glob.matches(&normalize(folder)));
            folders.extend(matches.take(MOST_MATCHES).map(|folder| folder.to_string()));
        }
        folders.push(spell_out(folder, id));
    }
    folders.iter().filter_map(|folder| inside_a_mod(folder)).collect()
}

fn is_glob(folder: &str) -> bool {
    folder.contains(['*', '?', '[', '{'])
}

/// A folder that `glob` is likely to match: `art/*/{hd,sd}` gives `art/ID/hd`.
fn spell_out(glob: &str, id: &str) -> String {
    let Some(at) = glob.find(['*', '?', '[', '{']) else { return glob.to_owned() };
    let (before, rest) = (&glob[..at], &glob[at + 1..]);
    let split = |closing| rest.split_once(closing).unwrap_or((rest, ""));
    let (choice, after) = match glob.as_bytes()[at] {
        b'*' => (id.to_owned(), rest.trim_start_matches('*')),
        b'?' => ("a".to_owned(), rest),
        b'[' => (rest.chars().take(1).map(|c| if "!^".contains(c) { '_' } else { c }).collect(), split(']').1),
        _ => (spell_out(split('}').0.split(',').next().unwrap_or_default(), id), split('}').1),
    };
    [before, &choice, &spell_out(after, id)].concat()
}

/// The folder as a plain relative path, unless it could lead out of the mod on any system.
fn inside_a_mod(folder: &str) -> Option<String> {
    let parts: Vec<_> = folder.split(['/', '\\']).filter(|part| !["", "."].contains(part)).collect();
    parts.iter().all(|part| *part != ".." && !part.contains(':')).then(|| parts.join("/"))
}

fn name_of_gem(starter: &Starter, catalog: &Catalog) -> Option<String> {
    let is_its = |name: &&str| catalog.providers(name).any(|provider| provider.mod_id == starter.id);
    catalog.image_names().find(is_its).map(str::to_owned)
}

fn loads_cleanly(starter: &Starter, game: &Game) -> Result<bool, Error> {
    // What templates make of the two has the id in its name too.
    let mut reservations = Reservations::new();
    reservations.select([format!("**{}_{{gem,badge}}**", starter.id)]);
    let atlas = game::build(game, &game::options(), &reservations)?.atlas;
    let has_problem = atlas.problems.iter().any(|problem| {
        let about_gem = problem.message.contains(&format!("{}_gem", starter.id));
        about_gem || problem.mod_id.as_deref() == Some(starter.id)
    });
    Ok(!has_problem && [&starter.gem_name, &starter.badge_name()].iter().all(|name| atlas.get(name).is_some()))
}

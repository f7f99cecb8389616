//! Finding a mod's root below the folders that only wrap it.

use std::collections::BTreeSet;

use super::image_folders::ImageFolders;
use crate::common::path::{folder_of, join};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::text::list_some;
use crate::format::manifest::MANIFEST_FILE;
use crate::format::manifest::file_name::Naming;
use crate::patch::step::is_patch_file;
use crate::stack::files::Files;

/// A zip of a folder, unpacked into a folder of its own, has two.
const MOST_WRAPPERS: usize = 4;

/// What the game says about the inside of a mod.
pub(crate) struct ModLayout<'a> {
    pub base: &'a Files,
    pub image_folders: ImageFolders,
    pub definition_folder: &'a str,
}

impl ModLayout<'_> {
    /// Descends through folders that only wrap the mod `id`.
    pub(super) fn unwrap(&self, files: &mut Files, id: &str) -> Result<(), Box<Problem>> {
        for _ in 0..MOST_WRAPPERS {
            let Some(wrapper) = self.wrapper(files, id)? else { break };
            files.descend(&wrapper);
        }
        Ok(())
    }

    fn wrapper(&self, files: &Files, id: &str) -> Result<Option<String>, Box<Problem>> {
        let folders = subfolders(files, "");
        if self.is_mod_root(files, "") {
            return Ok(self.wrapper_under_glob(files, &folders, id));
        }
        let loose = || files.all().iter().map(|file| &*file.key).filter(|key| !key.contains('/'));
        // What the base has too, such as `sounds`, is content. Beside that, `docs/images` is no mod.
        let candidates: Vec<_> = folders.iter().copied().filter(|folder| self.base.below(folder).is_empty()).collect();
        let is_content = |key: &str| {
            is_patch_file(key)
                || self.base.get(key).is_some() && !key.starts_with("readme") && !key.starts_with("licen")
        };
        let has_content = candidates.len() < folders.len() || loose().any(is_content);
        let is_namesake = |folder: &str| Naming::of(folder).id == id;
        let is_mod = |folder: &&str| {
            self.is_mod_root(files, folder)
                && (!has_content || is_namesake(folder) || files.get(&join(folder, MANIFEST_FILE)).is_some())
        };
        let mods: Vec<_> = candidates.iter().copied().filter(is_mod).collect();
        let zips = loose().filter(|key| key.ends_with(".zip") && !has_content && folders.len() == mods.len());
        let held: Vec<_> = mods.iter().copied().chain(zips).collect();
        if held.len() > 1 || held.len() > mods.len() {
            let message = format!("it is not a mod itself, but holds {}", list_some(held));
            return Err(Problem::new(ProblemCode::SeveralMods, message).into());
        }
        let wraps_more = |folder: &&str| {
            let holds_a_mod = || subfolders(files, folder).iter().any(|inner| self.is_mod_root(files, inner));
            folders.len() == 1 && !has_content && (is_namesake(folder) || holds_a_mod())
        };
        Ok(mods.first().copied().or_else(|| candidates.into_iter().find(wraps_more)).map(str::to_owned))
    }

    /// A glob such as `*` makes an image folder of a wrapper too. It is told by its name, or by what it holds.
    fn wrapper_under_glob(&self, files: &Files, folders: &BTreeSet<&str>, id: &str) -> Option<String> {
        let only = folders.first().filter(|_| folders.len() == 1).filter(|only| self.base.below(only).is_empty())?;
        let is_plain_root = |folder| self.holds_mod(files, folder, |inner| self.image_folders.names_outright(inner));
        let short = Naming::of(only).id;
        let has_mods_name = short == id || short != *only;
        let is_wrapper = !is_plain_root("") && (is_plain_root(only) || has_mods_name && self.is_mod_root(files, only));
        is_wrapper.then(|| (*only).to_owned())
    }

    /// Whether `folder` holds a manifest, definitions, an image folder or an image that the game loads by path.
    pub fn is_mod_root(&self, files: &Files, folder: &str) -> bool {
        self.holds_mod(files, folder, |inner| self.image_folders.names_in(inner).is_some())
    }

    fn holds_mod(&self, files: &Files, folder: &str, is_image_folder: impl Fn(&str) -> bool) -> bool {
        let start = if folder.is_empty() { 0 } else { folder.len() + 1 };
        let mut last_folder = None;
        files.below(folder).iter().map(|file| &file.key[start..]).any(|path| {
            let in_definitions = path
                .strip_prefix(self.definition_folder)
                .is_some_and(|rest| rest.starts_with('/') && rest.ends_with(".ron"));
            let is_new_folder = last_folder.replace(folder_of(path)) != last_folder;
            let is_replacement = self.image_folders.paths.name_replaced_by(path).is_some();
            path == MANIFEST_FILE
                || in_definitions
                || is_replacement
                || (is_new_folder && is_image_folder(folder_of(path)))
        })
    }
}

/// The paths of the folders directly in `folder`.
fn subfolders<'a>(files: &'a Files, folder: &str) -> BTreeSet<&'a str> {
    let start = if folder.is_empty() { 0 } else { folder.len() + 1 };
    files.below(folder).iter().filter_map(|file| Some(&file.key[..start + file.key[start..].find('/')?])).collect()
}

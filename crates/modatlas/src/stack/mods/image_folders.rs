//! Which folders of a layer hold images, and what their names start with.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::common::glob::{Globs, literal_prefix};
use crate::common::name::normalize;
use crate::common::path::{file_name, folder_of, join, resolve_relative, strip_image_extension};
use crate::common::problem::Problem;
use crate::stack::image_paths::ImagePaths;

#[derive(Clone)]
pub(crate) struct ImageFolders {
    rules: Vec<FolderRule>,
    /// The game's, which hold in every layer.
    pub paths: Arc<ImagePaths>,
}

#[derive(Clone)]
struct FolderRule {
    folder: String,
    /// Only where `folder` is a glob, since compiling one is slow.
    glob: Option<Globs>,
    prefix: String,
}

impl ImageFolders {
    pub fn new(folders: &BTreeMap<String, String>, paths: Arc<ImagePaths>) -> Result<Self, Box<Problem>> {
        let plain =
            |path: &str| resolve_relative("", normalize(path).trim_matches('/')).unwrap_or_else(|| path.to_owned());
        let rule = |(folder, prefix): (&String, &String)| {
            let folder = plain(folder);
            let glob = (literal_prefix(&folder) != folder).then(|| Globs::new([&folder])).transpose()?;
            Ok(FolderRule { folder, glob, prefix: plain(prefix) })
        };
        Ok(Self { rules: folders.iter().map(rule).collect::<Result<_, Box<Problem>>>()?, paths })
    }

    /// The name of the image at a normalized path, if it lies in one of the folders.
    pub fn name_in_folder(&self, key: &str) -> Option<String> {
        Some(join(&self.names_in(folder_of(key))?, strip_image_extension(file_name(key))?))
    }

    /// The name of the image at a normalized path, if the game's loading by path gives it one.
    pub fn name_by_path<'a>(&'a self, key: &'a str) -> Option<&'a str> {
        let is_new = || self.paths.holds(key) && self.names_in(folder_of(key)).is_none();
        self.paths.name_replaced_by(key).or_else(|| strip_image_extension(key).filter(|_| is_new()))
    }

    /// Whether the normalized `folder` is, or lies in, one that is named without a glob.
    pub fn names_outright(&self, folder: &str) -> bool {
        let holds = |rule: &FolderRule| {
            folder.strip_prefix(&rule.folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        self.rules.iter().any(|rule| rule.folder.is_empty() || holds(rule))
    }

    /// One folder that holds sprites, to show in a message.
    pub fn example(&self) -> &str {
        let named = self
            .rules
            .iter()
            .filter(|rule| rule.glob.is_none())
            .min_by_key(|rule| (!rule.prefix.is_empty(), rule.folder != "images"));
        named.map_or("images", |rule| &rule.folder)
    }

    /// What the names of the images in the normalized `folder` start with, if they are sprites.
    ///
    /// The innermost folder that is named outright decides, and else the outermost that a glob
    /// matches.
    pub fn names_in(&self, folder: &str) -> Option<String> {
        let ends = || [0].into_iter().chain(folder.match_indices('/').map(|(at, _)| at)).chain([folder.len()]);
        let find = |end: usize, matches: fn(&FolderRule, &str) -> bool| {
            let rule = self.rules.iter().find(|rule| matches(rule, &folder[..end]))?;
            Some(join(&rule.prefix, folder[end..].trim_start_matches('/')))
        };
        let named = ends().rev().find_map(|end| find(end, |rule, folder| rule.folder == folder));
        named.or_else(|| {
            ends()
                .skip(1)
                .find_map(|end| find(end, |rule, folder| rule.glob.as_ref().is_some_and(|glob| glob.matches(folder))))
        })
    }
}

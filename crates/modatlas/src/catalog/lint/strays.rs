//! Single files that are not read because of their name, their format or their place.

use std::ops::ControlFlow;

use super::folders::is_asset;
use super::misnamed::without_copy_mark;
use crate::catalog::inner::CatalogInner;
use crate::common::layer_id::LayerId;
use crate::common::papers::is_for_people;
use crate::common::path::{
    file_name, folder_of, is_art_file, is_aseprite_file, join, split_at_last, stem, strip_image_extension,
};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::definition::{Definition, file};
use crate::format::manifest::MANIFEST_FILE;
use crate::patch::step::is_patch_file;
use crate::platform::pace::pause;
use crate::stack::files::file::File;
use crate::stack::layer::Layer;

/// Finished pictures and sheets, in formats that are not read.
const UNREAD: [&str; 22] = [
    "apng", "astc", "avif", "basis", "dds", "dib", "exr", "hdr", "heic", "heif", "ico", "jfif", "jp2", "jpe", "jxl",
    "ktx", "ktx2", "pcx", "plist", "ppm", "tif", "tiff",
];
/// What painting programs save. Such a file often lies beside its exports.
const PAINTINGS: [&str; 10] = ["afphoto", "ai", "clip", "kra", "ora", "pdn", "piskel", "psd", "svg", "xcf"];
/// What an editor adds to a name whose extension is hidden.
const ADDED: [&str; 3] = ["txt", "rtf", "ron"];

const HIDDEN: &str = "remove the last extension, which Windows hides";

/// Adds a warning for each, and returns the images that lie in no image folder.
pub(super) async fn find<'a>(catalog: &'a CatalogInner, id: LayerId, problems: &mut Vec<Problem>) -> Vec<&'a File> {
    let layer = &catalog.layers()[id];
    let mut finder = StrayFinder { catalog, id, layer, reads_left: 32 };
    let mut outside = Vec::new();
    // An Aseprite file outside the image folders is most likely the source of those.
    let has_exports = layer.files.all().iter().any(|file| strip_image_extension(&file.key).is_some());
    for run in layer.files.all().chunk_by(|a, b| folder_of(&a.key) == folder_of(&b.key)) {
        let prefix = layer.image_folders.names_in(folder_of(&run[0].key));
        for file in run.iter().filter(|file| !file.is_linked) {
            pause().await;
            let warning = match &prefix {
                Some(prefix) => finder.among_images(prefix, file).or_else(|| finder.among_text(file)),
                None if layer.image_folders.name_by_path(&file.key).is_some() => None,
                None if strip_image_extension(&file.key).is_some() || !has_exports && is_aseprite_file(&file.key) => {
                    outside.push(file);
                    None
                }
                None => finder.among_text(file),
            };
            problems.extend(warning.map(|warning| layer.blame(warning, file)));
        }
    }
    outside
}

fn unused(message: impl AsRef<str>, hint: impl AsRef<str>) -> Option<Problem> {
    Some(Problem::new(ProblemCode::FileUnused, message).with_hint(hint))
}

struct StrayFinder<'a> {
    catalog: &'a CatalogInner,
    id: LayerId,
    layer: &'a Layer,
    /// Of files whose content has to tell.
    reads_left: usize,
}

impl StrayFinder<'_> {
    /// For a file in an image folder, whose names start with `prefix`.
    fn among_images(&self, prefix: &str, file: &File) -> Option<Problem> {
        let own_name = file_name(&file.key);
        let (rest, extension) = split_at_last(own_name, b'.').unwrap_or((own_name, ""));
        if strip_image_extension(own_name).is_some() {
            strip_image_extension(rest).and_then(|_| self.doubled_extension(&join(prefix, rest), extension))
        } else if ["txt", "rtf"].contains(&extension) && is_art_file(rest) && !rest.ends_with(".ron") {
            unused(format!("its name ends in `.{extension}`, so it is not read"), HIDDEN)
        } else if self.id.is_mod() && self.base().files.get(&file.key).is_none() {
            self.unread_format(&join(prefix, rest), extension, file)
        } else {
            None
        }
    }

    fn doubled_extension(&self, name: &str, last: &str) -> Option<Problem> {
        let meant = strip_image_extension(name)?;
        // `stone.jpg.png` may well be a conversion that the game knows by that name.
        let is_slip = (name.ends_with(last) || self.is_below(meant)) && !self.is_below(name);
        unused(format!("it has two extensions, so it is the sprite `{name}` and not `{meant}`"), HIDDEN)
            .filter(|_| is_slip)
    }

    fn unread_format(&self, name: &str, extension: &str, file: &File) -> Option<Problem> {
        let is_finished = UNREAD.contains(&extension) && !is_for_people(&file.key);
        let is_override = (PAINTINGS.contains(&extension) || extension.is_empty()) && self.is_below(name);
        match extension {
            _ if !is_finished && !is_override => None,
            "plist" if self.has_sheet(file) => None,
            "plist" => unused("sheets in `.plist` are not read", "export it as JSON"),
            _ if self.is_own(name) => None,
            "" => unused("its name has no extension, so it is not read", "add the extension, such as `.png`"),
            _ => unused(format!("images in `.{extension}` are not read"), "save it as PNG"),
        }
    }

    fn among_text(&mut self, file: &File) -> Option<Problem> {
        let path = &*file.key;
        let extension = split_at_last(path, b'.').map(|(_, extension)| extension);
        let may_be_ron = extension.is_none_or(|extension| ADDED.contains(&extension) || extension == "json");
        if !may_be_ron || is_for_people(path) {
            None
        } else if path == "atlas.ron" && self.id.is_mod() {
            unused("only the base's `atlas.ron` is read", "a mod sets its `image_folders` in `mod.ron`")
        } else {
            self.stray_manifest(path).or_else(|| self.stray_definitions(file))
        }
    }

    /// For the base, that is its `atlas.ron`.
    fn stray_manifest(&self, path: &str) -> Option<Problem> {
        let own = if self.id.is_mod() { MANIFEST_FILE } else { "atlas.ron" };
        let remedy = if [own, stem(own)].contains(&without_copy_mark(stem(path)).unwrap_or(stem(path)))
            && !path.ends_with(".json")
        {
            format!("call it `{own}`; Windows may hide its last extension")
        } else if file_name(path) == own && !self.catalog.stack.0.is_among_definitions(path) {
            "move it to the root".to_owned()
        } else {
            return None;
        };
        unused(format!("it is not read as `{own}`"), remedy).filter(|_| self.layer.files.get(own).is_none())
    }

    fn stray_definitions(&mut self, file: &File) -> Option<Problem> {
        let path = &*file.key;
        let is_called_ron = path.ends_with(".ron") || stem(path).ends_with(".ron");
        // The scan has read or reported the others in that folder.
        let is_unread = match self.catalog.stack.0.is_among_definitions(path) {
            true => !path.ends_with(".ron") && !path.ends_with(".ron.txt"),
            false => is_called_ron && path != MANIFEST_FILE && !is_patch_file(path),
        };
        if !is_unread || !self.id.is_mod() || is_asset(self.catalog, path) || !self.holds_definitions(file) {
            return None;
        }
        let folder = &self.catalog.stack.settings().definition_folder;
        unused("it holds definitions, which are not read", format!("they belong in a `.ron` file below `{folder}`"))
    }

    fn holds_definitions(&mut self, file: &File) -> bool {
        const LARGEST: u64 = 64 << 10;
        self.reads_left = self.reads_left.saturating_sub(1);
        let Some(bytes) = (self.reads_left > 0).then(|| self.layer.files.read(file, LARGEST).ok()).flatten() else {
            return false;
        };
        // A game's own rules may be a map too, but one with other fields.
        let mut says_something = false;
        let parsed = file::parse(&bytes, self.id, file.path(), |parsed| match parsed {
            Ok(located) => {
                says_something |= located.definition != Definition::default();
                ControlFlow::Continue(())
            }
            Err(problem) if problem.code == ProblemCode::UnknownField => ControlFlow::Break(()),
            Err(_) => ControlFlow::Continue(()),
        });
        parsed.is_continue() && says_something
    }

    fn base(&self) -> &Layer {
        &self.catalog.layers()[LayerId::BASE]
    }

    fn has_image(&self, name: &str, is_of: impl Fn(LayerId) -> bool) -> bool {
        self.catalog.images.get(name).is_some_and(|images| images.iter().any(|image| is_of(image.file.layer())))
    }

    fn is_own(&self, name: &str) -> bool {
        self.has_image(name, |layer| layer == self.id)
    }

    /// Whether the base, or a mod that this one names, has the name.
    fn is_below(&self, name: &str) -> bool {
        self.has_image(name, |layer| layer < self.id && self.catalog.is_known_to(self.id, layer))
    }

    /// Whether the same sheet is there in a format that is read.
    fn has_sheet(&self, file: &File) -> bool {
        ["json", "atlas", "xml"]
            .iter()
            .any(|extension| self.layer.files.get(&format!("{}.{extension}", stem(&file.key))).is_some())
    }
}

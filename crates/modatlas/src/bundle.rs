//! Turning a game's folders into what a web server needs.

use std::io::{self, Write};
use std::ops::Range;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use foldhash::HashMap;

use crate::common::digest::hash_content;
use crate::common::glob::Globs;
use crate::common::name::BASE;
use crate::common::path::{file_name, folder_of, is_art_file};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::manifest::MANIFEST_FILE;
use crate::stack::Stack;
use crate::stack::files::error::read_problem;
use crate::stack::files::file::File;
use crate::stack::files::index::{BUNDLE_FOLDER, INDEX_FILE, Index, IndexedFile};
use crate::stack::files::package::{BASE_FOLDER, BUNDLED_MODS};
use crate::stack::files::piece::Piece;
use crate::stack::files::{Files, read_path};
use crate::stack::game::LOAD_ORDER_FILE;
use crate::stack::mods::ModState;

/// A piece is copied in one go when it arrives, and is one step of the progress bar.
const PIECE_BYTES: usize = 4 << 20;
/// Every player downloads every mod's icon.
const LARGEST_ICON: usize = 512 << 10;

/// What [`write_bundle`] has written.
#[derive(Debug, Default)]
pub struct Bundled {
    /// The base, and then each mod.
    pub layers: Vec<BundledLayer>,
    /// About what could not be read, and so is not in it.
    pub problems: Vec<Problem>,
}

/// One layer of a bundle.
#[derive(Debug)]
pub struct BundledLayer {
    /// A mod's id, or `base`.
    pub id: String,
    /// What a player who has it on downloads.
    pub bytes: u64,
    /// How much it holds that is no art, before compression.
    pub other_bytes: u64,
}

/// Calls `write` with each file's path below the asset root. The index comes last, so that a server never has one whose
/// pieces are missing.
///
/// The base's files that aren't sprites are also written as they are, for Bevy's own loaders. Those that match `loose`
/// are written only so.
pub fn write_bundle(
    stack: &Stack,
    loose: &Globs,
    write: &mut dyn FnMut(&str, &[u8]) -> io::Result<()>,
) -> io::Result<Bundled> {
    let mut writer = Writer { stack, write, index: Index::default(), head: Vec::new(), bundled: Bundled::default() };
    writer.index.pieces.push(Piece::describe(&[], false));

    let (base, settings) = (&stack.0.layers.raw[0], stack.settings());
    let (mut kept, definitions) = (Vec::new(), format!("{}/", settings.definition_folder.trim_matches('/')));
    for file in base.files.all().iter().filter(|file| !file.key.starts_with(&format!("{BUNDLE_FOLDER}/"))) {
        let is_ours = is_art_file(&file.key) && base.image_folders.names_in(folder_of(&file.key)).is_some()
            || file.key.starts_with(&definitions) && file.key.ends_with(".ron")
            || &*file.key == "atlas.ron";
        if (!is_ours || loose.matches(&file.key))
            && let Some(bytes) = writer.read(BASE, &base.files, file)
        {
            (writer.write)(file.path(), &bytes)?;
        }
        kept.extend((is_ours || !loose.matches(&file.key)).then_some(file));
    }
    writer.add_layer(BASE, BASE_FOLDER, &base.files, kept, |file, _| &*file.key == "atlas.ron")?;

    for info in stack.mods().iter().filter(|info| info.state != ModState::Superseded) {
        let Some((_, Some(files))) = stack.0.mod_called(&info.id).filter(|(used, _)| std::ptr::eq(*used, info)) else {
            let problem = Problem::new(ProblemCode::ModUnreadable, "it can't be opened, and so is not bundled");
            writer.bundled.problems.push(problem.in_mod(&info.id).in_file(&info.source.file_name()));
            continue;
        };
        let is_for_the_menu = |file: &File, bytes: &[u8]| {
            file_name(&file.key) == MANIFEST_FILE || info.icon_key() == Some(&file.key) && bytes.len() <= LARGEST_ICON
        };
        let folder = format!("{BUNDLED_MODS}/{}", info.source.file_name());
        writer.add_layer(&info.id, &folder, files, files.all().iter().collect(), is_for_the_menu)?;
    }

    let game = &stack.0.game;
    if let Some(Ok(bytes)) = game.load_order_file().map(|path| read_path(&path, game.limits.text_bytes)) {
        let (path, bytes) = (format!("{BUNDLED_MODS}/{LOAD_ORDER_FILE}"), append(&mut writer.head, &bytes)?);
        writer.index.files.push(IndexedFile { path, is_linked: false, piece: 0, bytes, hash: None });
    }
    let Writer { write, mut index, head, bundled, .. } = writer;
    index.pieces[0] = Piece::describe(&head, false);
    index.files.sort_by(|a, b| a.path.cmp(&b.path));
    write(&format!("{BUNDLE_FOLDER}/{INDEX_FILE}"), &index.write(&head)?)?;
    Ok(bundled)
}

struct Writer<'a> {
    stack: &'a Stack,
    write: &'a mut dyn FnMut(&str, &[u8]) -> io::Result<()>,
    index: Index,
    head: Vec<u8>,
    bundled: Bundled,
}

impl Writer<'_> {
    fn read(&mut self, id: &str, files: &Files, file: &File) -> Option<Vec<u8>> {
        let blamed = |error| read_problem(&error, ProblemCode::FileUnreadable).in_mod(id).in_file(file.path());
        let read = files.read(file, self.stack.0.game.limits.file_bytes).map_err(blamed);
        read.map_err(|problem| self.bundled.problems.push(problem)).ok()
    }

    fn add_layer(
        &mut self,
        id: &str,
        folder: &str,
        files: &Files,
        wanted: Vec<&File>,
        is_for_the_head: impl Fn(&File, &[u8]) -> bool,
    ) -> io::Result<()> {
        let mut layer = BundledLayer { id: id.to_owned(), bytes: 0, other_bytes: 0 };
        let (mut open, mut places) = (Vec::new(), HashMap::default());
        for file in wanted {
            let Some(content) = self.read(id, files, file) else { continue };
            let hash = hash_content(&content);
            let (piece, bytes) = if content.is_empty() || is_for_the_head(file, &content) {
                (0, append(&mut self.head, &content)?)
            } else if let Some(place) = places.get(&hash) {
                Clone::clone(place)
            } else {
                if open.len() + content.len() > PIECE_BYTES {
                    layer.bytes += self.close(&mut open)?;
                }
                layer.other_bytes += if is_art_file(&file.key) { 0 } else { content.len() as u64 };
                let place = (self.index.pieces.len() as u32, append(&mut open, &content)?);
                places.entry(hash).or_insert(place).clone()
            };
            // With its wrappers, a mod's root is found as it is on a desktop.
            let path = format!("{folder}/{}{}", files.wrappers, file.path());
            let hash = (id != BASE).then_some(hash);
            self.index.files.push(IndexedFile { path, is_linked: file.is_linked, piece, bytes, hash });
        }
        layer.bytes += self.close(&mut open)?;
        self.bundled.layers.push(layer);
        Ok(())
    }

    /// Writes the piece that is being filled, and returns its size.
    fn close(&mut self, open: &mut Vec<u8>) -> io::Result<u64> {
        if open.is_empty() {
            return Ok(0);
        }
        let mut packer = ZlibEncoder::new(Vec::new(), Compression::default());
        packer.write_all(open)?;
        let (plain, packed) = (std::mem::take(open), packer.finish()?);
        // Most images are packed already, and unpacking twice would only cost time.
        let is_deflated = packed.len() < plain.len() / 8 * 7;
        let download = if is_deflated { packed } else { plain };
        let piece = Piece::describe(&download, is_deflated);
        (self.write)(&format!("{BUNDLE_FOLDER}/{}", piece.file_name()), &download)?;
        self.index.pieces.push(piece);
        Ok(download.len() as u64)
    }
}

fn append(piece: &mut Vec<u8>, content: &[u8]) -> io::Result<Range<u32>> {
    let end = u32::try_from(piece.len() + content.len()).or(Err(io::ErrorKind::FileTooLarge))?;
    piece.extend_from_slice(content);
    Ok(end - content.len() as u32..end)
}

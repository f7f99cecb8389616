//! Turning a game's folders into what a web server needs.
//!
//! A build waits for the sprites' files and for short texts, which the game's code reads at once. Any other file is
//! fetched when it is read: the base's from where Bevy's own loaders find it, and a mod's from a piece.

use std::io::{self, Write};
use std::ops::Range;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use foldhash::{HashMap, HashSet};

use crate::common::glob::Globs;
use crate::common::name::BASE;
use crate::common::path::{file_name, is_art_file, strip_image_extension};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::manifest::MANIFEST_FILE;
use crate::pixels::decode;
use crate::stack::Stack;
use crate::stack::base::is_for_the_atlas;
use crate::stack::files::content_hash::{ContentHash, as_text};
use crate::stack::files::error::read_problem;
use crate::stack::files::file::File;
use crate::stack::files::index::{INDEX_FILE, Index, IndexedFile};
use crate::stack::files::package::{BASE_FOLDER, BUNDLED_MODS};
use crate::stack::files::piece::{BUNDLE_FOLDER, Piece, SIGNATURE, as_piece};
use crate::stack::files::{Files, read_path};
use crate::stack::game::LOAD_ORDER_FILE;
use crate::stack::game_id::GAME_ID_FILE;
use crate::stack::image_paths::PATHS_FILE;
use crate::stack::mods::{ModInfo, ModState};

/// A piece is copied in one go when it arrives, and is one step of the progress bar.
const PIECE_BYTES: usize = 4 << 20;
/// One sound brings its neighbours along, since hosts limit the number of files.
const ON_DEMAND_BYTES: usize = 512 << 10;
const LONGEST_TEXT: usize = 256 << 10;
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
    /// What a player who has it on downloads before the first sprite.
    pub bytes: u64,
    /// What is fetched only when it is read.
    pub later_bytes: u64,
}

/// Calls `write` with each file's path below the asset root. The index comes last, so that a server never has one whose
/// pieces are missing.
///
/// The base's files that aren't sprites are written as they are. So are those that match `loose`, and unless they are
/// sprites the index doesn't list them. Mods that an installer has put there are left out.
pub fn write_bundle(
    stack: &Stack,
    loose: &Globs,
    write: &mut dyn FnMut(&str, &[u8]) -> io::Result<()>,
) -> io::Result<Bundled> {
    let mut game = stack.0.game.clone();
    game.skips_installed = true;
    let stack = &stack.rearranged(&game, stack.load_order().clone());
    let mut writer = Writer { stack, write, index: Index::default(), head: Vec::new(), bundled: Bundled::default() };
    writer.index.pieces.push(Piece::describe(&[], false));
    writer.add_base(loose)?;

    let mut folders = HashSet::default();
    for (number, (info, files)) in stack.0.copies().enumerate() {
        let (name, is_shipped) = (info.source.file_name(), is_shipped(info, stack));
        if info.state == ModState::Superseded && !is_shipped {
            continue;
        }
        let (Some(files), true) = (files, is_shipped) else {
            let problem = Problem::new(ProblemCode::ModUnreadable, "it can't be opened, and so is not bundled");
            writer.bundled.problems.push(problem.in_mod(&info.id).in_file(&name));
            continue;
        };
        let apart = if folders.insert(name.clone()) { String::new() } else { format!(".{number}/") };
        writer.add_mod(info, &format!("{BUNDLED_MODS}/{apart}{name}"), files)?;
    }

    if let Some(Ok(bytes)) = game.load_order_file().map(|path| read_path(&path, game.limits.text_bytes)) {
        let (path, bytes) = (format!("{BUNDLED_MODS}/{LOAD_ORDER_FILE}"), append(&mut writer.head, &bytes)?);
        writer.index.files.push(IndexedFile { path, is_linked: false, piece: 0, bytes, hash: None, header: None });
    }
    let Writer { write, mut index, head, bundled, .. } = writer;
    index.pieces[0] = Piece::describe(&head, false);
    index.files.sort_by(|a, b| a.path.cmp(&b.path));
    write(&format!("{BUNDLE_FOLDER}/{INDEX_FILE}"), &index.write(&head)?)?;
    Ok(bundled)
}

/// A superseded copy is needed only where `load_order.ron` switches one off in favour of an earlier one. Without it, that
/// entry would switch off the whole mod.
fn is_shipped(copy: &ModInfo, stack: &Stack) -> bool {
    let is_used = stack.0.mod_called(&copy.id).is_some_and(|(used, _)| std::ptr::eq(used, copy));
    is_used || stack.0.is_fallback(&copy.id)
}

fn is_short_text(file: &File, content: &[u8]) -> bool {
    content.len() <= LONGEST_TEXT && as_text(&file.key, content).is_some()
}

/// Hosts unpack what looks compressed, and a browser that has to wait for a file decodes it by its byte-order mark.
fn may_arrive_changed(file: &File, content: &[u8]) -> bool {
    const STARTS: [&[u8]; 5] = [SIGNATURE, b"\x1f\x8b", b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"];
    STARTS.iter().any(|start| content.starts_with(start)) || file.key.ends_with(".br")
}

/// A piece's number, and bytes of it.
type PieceRange = (u32, Range<u32>);

/// A piece that is being filled.
struct Open {
    number: u32,
    content: Vec<u8>,
}

/// The layer that is being written.
#[derive(Default)]
struct OpenLayer {
    with_layer: Option<Open>,
    on_demand: Option<Open>,
    /// Equal files are stored once.
    places: HashMap<([u8; 16], bool), PieceRange>,
    bytes: u64,
    later_bytes: u64,
}

struct Writer<'a> {
    stack: &'a Stack,
    write: &'a mut dyn FnMut(&str, &[u8]) -> io::Result<()>,
    index: Index,
    head: Vec<u8>,
    bundled: Bundled,
}

impl Writer<'_> {
    fn add_base(&mut self, loose: &Globs) -> io::Result<()> {
        let (base, settings) = (&self.stack.0.layers.raw[0], self.stack.settings());
        let (mut packing, own_folder) = (OpenLayer::default(), format!("{BUNDLE_FOLDER}/"));
        let (files, parts) = (self.stack.0.base_files(), self.stack.base_parts());
        for file in files.all().iter().filter(|file| !file.key.starts_with(&own_folder)) {
            let Some(content) = self.read(BASE, files, file) else { continue };
            let is_read_first = ["atlas.ron", GAME_ID_FILE, PATHS_FILE].contains(&&*file.key);
            let is_ours = is_read_first || is_for_the_atlas(&file.key, parts, &base.image_folders, settings);
            if !is_ours || loose.matches(&file.key) {
                (self.write)(file.path(), &content)?;
            }
            if !is_ours && loose.matches(&file.key) {
                continue;
            }
            let hash = ContentHash::of(&file.key, &content);
            let (place, hash) = if is_read_first {
                ((0, append(&mut self.head, &content)?), None)
            } else if is_ours || is_short_text(file, &content) {
                (self.pack(&mut packing, &content, hash, false)?, None)
            } else {
                packing.later_bytes += content.len() as u64;
                (self.point_to_loose(file, &content)?, Some(hash))
            };
            let is_loose_image = hash.is_some() && strip_image_extension(&file.key).is_some();
            let header = is_loose_image.then(|| decode::survey(&content, &file.key, &self.stack.0.game.limits).ok());
            self.list(format!("{BASE_FOLDER}/{}", file.path()), file, place, hash).header = header.flatten();
        }
        self.finish(BASE, packing)
    }

    fn add_mod(&mut self, info: &ModInfo, folder: &str, files: &Files) -> io::Result<()> {
        let mut packing = OpenLayer::default();
        for file in files.all() {
            let Some(content) = self.read(&info.id, files, file) else { continue };
            let hash = ContentHash::of(&file.key, &content);
            let is_icon = info.icon_key() == Some(&file.key);
            let place = if file_name(&file.key) == MANIFEST_FILE || is_icon && content.len() <= LARGEST_ICON {
                (0, append(&mut self.head, &content)?)
            } else {
                let is_on_demand = !(is_icon || is_art_file(&file.key) || is_short_text(file, &content));
                self.pack(&mut packing, &content, hash, is_on_demand)?
            };
            // With its wrappers, a mod's root is found as it is on a desktop.
            self.list(format!("{folder}/{}{}", files.wrappers, file.path()), file, place, Some(hash));
        }
        self.finish(&info.id, packing)
    }

    fn read(&mut self, id: &str, files: &Files, file: &File) -> Option<Vec<u8>> {
        let blamed = |error| read_problem(&error, ProblemCode::FileUnreadable).in_mod(id).in_file(file.path());
        let read = files.read(file, self.stack.0.game.limits.file_bytes).map_err(blamed);
        read.map_err(|problem| self.bundled.problems.push(problem)).ok()
    }

    fn list(
        &mut self,
        path: String,
        file: &File,
        (piece, bytes): PieceRange,
        hash: Option<ContentHash>,
    ) -> &mut IndexedFile {
        self.index.files.push_mut(IndexedFile { path, is_linked: file.is_linked, piece, bytes, hash, header: None })
    }

    fn add_piece(&mut self, piece: Piece) -> u32 {
        self.index.pieces.push(piece);
        self.index.pieces.len() as u32 - 1
    }

    fn point_to_loose(&mut self, file: &File, content: &[u8]) -> io::Result<PieceRange> {
        let length = u32::try_from(content.len()).or(Err(io::ErrorKind::FileTooLarge))?;
        let mut piece = Piece::describe(content, false);
        piece.is_on_demand = true;
        if may_arrive_changed(file, content) {
            self.write_piece(content)?;
        } else {
            piece.loose_path = Some(file.path().to_owned());
        }
        Ok((self.add_piece(piece), 0..length))
    }

    fn pack(
        &mut self,
        packing: &mut OpenLayer,
        content: &[u8],
        hash: ContentHash,
        is_on_demand: bool,
    ) -> io::Result<PieceRange> {
        if content.is_empty() {
            return Ok((0, 0..0));
        }
        if let Some(place) = packing.places.get(&(hash.exact, is_on_demand)) {
            return Ok(place.clone());
        }
        let (open, bytes, most) = match is_on_demand {
            true => (&mut packing.on_demand, &mut packing.later_bytes, ON_DEMAND_BYTES),
            false => (&mut packing.with_layer, &mut packing.bytes, PIECE_BYTES),
        };
        *bytes += self.close(open.take_if(|open| open.content.len() + content.len() > most), is_on_demand)?;
        let open = open
            .get_or_insert_with(|| Open { number: self.add_piece(Piece::describe(&[], false)), content: Vec::new() });
        let place = (open.number, append(&mut open.content, content)?);
        packing.places.insert((hash.exact, is_on_demand), place.clone());
        Ok(place)
    }

    fn finish(&mut self, id: &str, packing: OpenLayer) -> io::Result<()> {
        let bytes = packing.bytes + self.close(packing.with_layer, false)?;
        let later_bytes = packing.later_bytes + self.close(packing.on_demand, true)?;
        self.bundled.layers.push(BundledLayer { id: id.to_owned(), bytes, later_bytes });
        Ok(())
    }

    /// Writes the piece, and returns its size.
    fn close(&mut self, open: Option<Open>, is_on_demand: bool) -> io::Result<u64> {
        let Some(Open { number, content: plain }) = open else { return Ok(0) };
        // Most images are packed already, and unpacking twice would only cost time.
        let packed = if may_shrink(&plain)? { Some(deflate(&plain)?) } else { None };
        let packed = packed.filter(|packed| packed.len() < plain.len() / 8 * 7);
        let is_deflated = packed.is_some();
        let download = packed.unwrap_or(plain);
        self.write_piece(&download)?;
        let piece = &mut self.index.pieces[number as usize];
        *piece = Piece::describe(&download, is_deflated);
        piece.is_on_demand = is_on_demand;
        Ok(download.len() as u64)
    }

    fn write_piece(&mut self, download: &[u8]) -> io::Result<()> {
        let (path, bytes) = as_piece(download);
        (self.write)(&path, &bytes)
    }
}

fn deflate(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut packer = ZlibEncoder::new(Vec::new(), Compression::default());
    packer.write_all(bytes)?;
    packer.finish()
}

/// Tries a sample from all over it, since deflating takes far longer than all else.
fn may_shrink(bytes: &[u8]) -> io::Result<bool> {
    const RUN: usize = 4 << 10;
    let sample = Vec::from_iter(bytes.chunks(RUN).step_by(16)).concat();
    Ok(sample.len() <= 4 * RUN || deflate(&sample)?.len() < sample.len() / 16 * 15)
}

fn append(piece: &mut Vec<u8>, content: &[u8]) -> io::Result<Range<u32>> {
    let end = u32::try_from(piece.len() + content.len()).or(Err(io::ErrorKind::FileTooLarge))?;
    piece.extend_from_slice(content);
    Ok(end - content.len() as u32..end)
}

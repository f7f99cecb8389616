//! The fonts that are installed on the machine.

use std::sync::{Arc, LazyLock, Mutex};

use fontdb::{Database, FaceInfo, ID, Stretch, Style};
use swash::FontRef;
use swash::scale::{Render, ScaleContext, Source, StrikeWith};

use super::lock;

/// What the systems write their own interfaces in. These are tried first.
const USUAL_FAMILIES: [&str; 6] = ["Segoe UI", "Helvetica Neue", "Roboto", "DejaVu Sans", "Noto Sans", "Yu Gothic"];

pub(crate) type FontFile = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// For each of `letters`, the best font that can draw it, if there is one. Each has its rank, and the lowest is the
/// best. It reads many files, so it is no work for a frame.
pub(crate) fn find(mut letters: Vec<char>) -> Vec<(usize, FontFile)> {
    static INSTALLED: LazyLock<Mutex<(Database, Vec<ID>)>> = LazyLock::new(|| Mutex::new(scan()));
    let (database, best_first) = &mut *lock(&INSTALLED);
    let mut found = Vec::new();
    for (rank, &face) in best_first.iter().enumerate() {
        let wanted = letters.len();
        if wanted == 0 {
            break;
        }
        database.with_face_data(face, |file, _| drop_drawable(&mut letters, file));
        if letters.len() < wanted {
            found.extend(map(database, face).map(|file| (rank, file)));
        }
    }
    found
}

fn scan() -> (Database, Vec<ID>) {
    let mut database = Database::new();
    database.load_system_fonts();
    #[cfg(target_os = "android")]
    database.load_fonts_dir("/system/fonts");
    // The faces in one file have the same letters, and Apple's last resort has a box for every letter.
    let is_worth_trying = |face: &&FaceInfo| face.index == 0 && !face.post_script_name.contains("LastResort");
    let mut faces: Vec<_> = database.faces().filter(is_worth_trying).collect();
    faces.sort_by_key(|&face| oddness(face));
    let best_first = faces.iter().map(|face| face.id).collect();
    (database, best_first)
}

/// Plain upright letters come first. The name makes the order the same on each run.
fn oddness(face: &FaceInfo) -> impl Ord + use<'_> {
    let family = face.families.first().map_or("", |(name, _)| name);
    let shape = (face.style != Style::Normal, face.stretch != Stretch::Normal, face.weight.0.abs_diff(400));
    let place = USUAL_FAMILIES.iter().position(|usual| *usual == family).unwrap_or(USUAL_FAMILIES.len());
    (shape, place, !family.contains("Sans"), &face.post_script_name)
}

/// Each is drawn as Bevy would, since a font may list letters that are blank, or in a format that Bevy can't draw.
fn drop_drawable(letters: &mut Vec<char>, file: &[u8]) {
    const SOURCES: [Source; 3] = [Source::ColorOutline(0), Source::ColorBitmap(StrikeWith::BestFit), Source::Outline];
    let Some(font) = FontRef::from_index(file, 0) else { return };
    let (glyphs, mut context) = (font.charmap(), ScaleContext::new());
    let mut scaler = context.builder(font).size(16.0).build();
    let has_ink = |image: swash::scale::image::Image| image.data.iter().any(|&byte| byte != 0);
    letters.retain(|&letter| match glyphs.map(letter) {
        0 => true,
        glyph => !Render::new(&SOURCES).render(&mut scaler, glyph).is_some_and(has_ink),
    });
}

#[expect(unsafe_code, reason = "a font can have 200 MB, of which a few letters are read")]
fn map(database: &mut Database, face: ID) -> Option<FontFile> {
    // SAFETY: every program maps the installed fonts, so a system replaces their files and never writes to them.
    unsafe { database.make_shared_face_data(face) }.map(|(file, _)| file)
}

//! How the layers' images and definitions of one name combine.
//!
//! The layers are walked from the base up. A layer's image comes first, and then its definitions.
//!
//! - A readable image replaces the one below. The definitions that worked on the old image hold for the new one. Those
//!   that used other sprites instead are cancelled.
//! - A definition that cuts the image, or that is *foreign* and takes its pixels only from other sprites, starts
//!   afresh. Any other builds on the result so far. See [`Lineage`].
//! - All that is pasted goes onto the image first, whatever starts afresh later.
//!
//! For example, with `hero` in three layers:
//!
//! | layer | has | result so far |
//! |---|---|---|
//! | base | a 64×16 image, and `(grid: (frame: (16, 16)))` | 4 frames |
//! | night | `(edits: [Grayscale])` | 4 gray frames |
//! | hd | a 256×64 image | 4 gray frames of 64×64 pixels, still 16×16 on screen |

mod chain;
mod clip;
mod data;
mod lasting;
mod request;

use glam::Vec2;

use self::chain::Chain;
use self::clip::ClipsSprite;
use self::data::DataChooser;
use super::draft::Draft;
use super::fault::Fault;
use super::image::Guidance;
use super::image::read::{ImageReader, Unscaled};
use super::image::scale::InheritedCut;
use super::known::Known;
use super::link::{Folded, Health, Link, TriedImage};
use super::names::row::{Art, Binding, Role};
use super::names::table::RowId;
use super::sprite::{Outcome, PlannedSprite};
use super::view::ViewId;
use crate::catalog::inner::{FileId, Image};
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::show_size;
use crate::common::step_status::StepStatus;
#[cfg(doc)]
use crate::format::definition::lineage::Lineage;

const MOST_WALKS_AGAIN: usize = 3;

/// Walks all the layers of one name. Its sources must have been planned.
pub(crate) fn fold<'a>(
    row: RowId,
    view: ViewId,
    mut links: Vec<Link<'a>>,
    known: &Known<'a>,
    draft: &mut Draft,
) -> Folded<'a> {
    let request = links.pop_if(|link| link.role == Role::Request);
    let its_sprite = ClipsSprite::of(row, view, known, draft);
    // A definition in error is skipped with its clips.
    for link in links.iter_mut().filter(|link| its_sprite.as_ref().is_some_and(|sprite| sprite.has_failed(link))) {
        link.skip(None);
    }
    let walk =
        |links: &[Link<'a>], draft: &mut Draft| Fold::new(row, view, links, its_sprite.as_ref(), known).walk(draft);
    let spares: Vec<_> = links.extract_if(.., |link| link.is_spare).collect();
    let mut folded = walk(&links, draft);
    // A link sizes images before it is applied, and its facings are checked after all others. So if such a one fails, the
    // walk is made again without it.
    for _ in 0..MOST_WALKS_AGAIN {
        // Templates match a sheet's image only for the sake of its own definitions.
        let is_no_sprite = known.table.rows[row].is_a_sheet_image()
            && folded.applied().all(|link| link.is_template() && !link.lineage.is_foreign());
        let has_misled = |link: &Link| match link.status {
            StepStatus::Failed => !link.is_skipped && link.has_side_effects(),
            status => is_no_sprite && status == StepStatus::Applied,
        };
        if !folded.links.iter().any(has_misled) {
            break;
        }
        for (link, tried) in links.iter_mut().zip(folded.links).filter(|(_, tried)| has_misled(tried)) {
            link.applied_to = tried.applied_to;
            link.skip(tried.fault);
        }
        folded = walk(&links, draft);
    }
    if folded.outcome.sprite().is_none() && !spares.is_empty() {
        for (link, tried) in links.iter_mut().zip(&folded.links) {
            link.skip(tried.fault.clone());
        }
        links.extend(spares);
        links.sort_by_key(|link| link.place);
        folded = Some(walk(&links, draft)).filter(|it| it.outcome.sprite().is_some()).unwrap_or(folded);
    }
    request::apply_request(&mut folded, request, row, view, known, draft);
    folded
}

/// One name, part of the way up the layers.
struct Fold<'k, 'a> {
    chain: Chain<'k, 'a>,
    /// The links of the layers that are still to come.
    waiting: &'k [Link<'a>],
    /// The last link that cuts the name's own pixels, and so will size the next image.
    last_cut: Option<InheritedCut<'a>>,
    reader: ImageReader<'k>,
    images: Vec<TriedImage>,
    notes: Vec<Problem>,
}

impl<'k, 'a> Fold<'k, 'a> {
    fn new(
        id: RowId,
        view: ViewId,
        links: &'k [Link<'a>],
        its_sprite: Option<&'k ClipsSprite<'k, 'a>>,
        known: &'k Known<'a>,
    ) -> Self {
        Self {
            chain: Chain::new(known, id, its_sprite),
            waiting: links,
            last_cut: None,
            reader: ImageReader { catalog: known.table.catalog, survey: known.survey, view: &known.views[view] },
            images: Vec::new(),
            notes: Vec::new(),
        }
    }

    fn walk(mut self, draft: &mut Draft) -> Folded<'a> {
        let row = self.chain.row();
        for (layer, art) in row.art(self.reader.view) {
            let below = self.take_links(|other| other < layer);
            self.add_links(below, None);
            let own = self.take_links(|other| other == layer);
            let unit = self.add_art(art, own, draft);
            self.add_links(own, unit);
        }
        self.add_links(self.waiting, None);

        let Self { chain, images, mut notes, reader, .. } = self;
        let (known, unreadable, file) = (chain.known, chain.image.unreadable, chain.image.file);
        let image_size = chain.image.sprite.as_ref().map(PlannedSprite::size);
        let sprite_of_clip = chain.sprite_of_clip;
        let (mut links, mut result, is_foreign) = chain.finish(draft);
        if let Some(sprite) = &mut result {
            let has_clips = row.clips.keys().any(|key| known.table.find_clip(&row.name, key, reader.view).is_some());
            // If that is past a limit, the plan is of no use.
            lasting::keep(sprite, row, has_clips, &links, draft).ok();
            if let Some(its_sprite) = sprite_of_clip.filter(|it| it.has_say(row, &links)) {
                its_sprite.pass_on(sprite, row, &links, &mut notes, draft);
            }
            DataChooser { row, known, notes: &mut notes, draft }.choose(sprite, &links);
            notes.extend(lasting::doubts(sprite, row, &links, file, known.table.catalog));
            let note = lasting::drop_unfit_facings(sprite, row, &mut links, draft);
            notes.extend(note.zip(file).map(|(note, file)| known.table.catalog.blame(note, file)));
        }
        let image_size = image_size.filter(|_| !is_foreign).or(result.as_ref().map(PlannedSprite::size));
        let unreadable_source = links.iter().rev().find_map(|link| match link.fault {
            Some(Fault::Unreadable(layer)) => Some(layer),
            _ => None,
        });
        let broken = unreadable_source.or(unreadable).map_or(Outcome::Nothing, Outcome::Unreadable);
        let (outcome, image_size) = (result.map_or(broken, Outcome::Sprite), image_size.unwrap_or(Vec2::ONE));
        Folded { outcome, requested: None, images, image_size, links, is_foreign, notes, health: Health::Sound }
    }

    fn take_links(&mut self, is_taken: impl Fn(LayerId) -> bool) -> &'k [Link<'a>] {
        let count = self.waiting.iter().take_while(|link| is_taken(link.layer())).count();
        self.waiting.split_off(..count).unwrap_or_default()
    }

    /// `unit` is the scale of their layer's own image.
    fn add_links(&mut self, links: &[Link<'a>], unit: Option<Vec2>) {
        for of_layer in links.chunk_by(|one, other| one.layer() == other.layer()) {
            let shared = if unit.is_none() { self.share_unit(of_layer[0].layer()) } else { None };
            for link in of_layer {
                let (definition, unit) = (link.definition, unit.or(shared.filter(|_| link.definition.scale.is_none())));
                if definition.has_cut() && link.may_size() {
                    self.last_cut = Some(InheritedCut { definition, unit: unit.unwrap_or(Vec2::ONE) });
                }
                self.chain.push(Link { unit, ..link.clone() });
            }
        }
    }

    /// A part counts in the pixels of its mod's image. Returns their scale, if `layer` is such a part.
    fn share_unit(&mut self, layer: LayerId) -> Option<Vec2> {
        let (catalog, chain) = (self.reader.catalog, &mut self.chain);
        let owner = catalog.layers()[layer].part_of?;
        let mut shippers = chain.image.sprite.as_ref()?.scale_by_layer.iter().rev();
        let &(_, scale) = shippers.find(|(other, _)| catalog.owner(*other) == owner)?;
        for sprite in chain.image.sprite.iter_mut().chain(&mut chain.tiled) {
            sprite.scale_by_layer.insert(0, (layer, scale));
        }
        Some(scale)
    }

    /// Returns the scale of a layer's image, if it is readable. `own` are that layer's links.
    fn add_art(&mut self, art: Art, own: &[Link<'a>], draft: &mut Draft) -> Option<Vec2> {
        let name = &self.chain.row().name;
        let image = match art {
            Art::File(image) => image,
            Art::Code(reservation) => {
                self.chain.image.take_reserved(name, reservation, draft);
                return None;
            }
        };
        self.chain.prepare_for_image(draft);
        // What is only there to be cut up takes no sprite's place.
        let draws_alone = |it: &Binding| {
            let is_first = it.layer() < image.file.layer() && self.chain.start().is_none();
            let does_without = is_first && !it.is_template && !it.lineage.is_foreign() && it.has_source();
            (it.stand_in.is_some() || does_without) && self.reader.view.shows(it.layer())
        };
        if image.is_sheet_image()
            && (self.chain.foreign_layer().is_some() || self.chain.row().bindings.iter().any(draws_alone))
        {
            return None;
        }
        let read = self.chain.image.read(name, image, self.reader, draft);
        let cut_from = read.as_ref().map(|new| new.cut_from.clone()).unwrap_or_default();
        self.images.push(TriedImage { file: image.file, is_readable: read.is_some(), cut_from });
        Some(self.replace_image(read?, image, own, draft))
    }

    /// Makes `new` the name's image, and returns its scale.
    fn replace_image(&mut self, new: Unscaled, image: &Image, own: &[Link<'a>], draft: &mut Draft) -> Vec2 {
        let (row, catalog, layer) = (self.chain.row(), self.reader.catalog, image.file.layer());
        self.last_cut.take_if(|_| self.chain.is_meant_to_be_foreign());
        let own: Vec<_> = own.iter().filter(|link| link.may_size()).map(|link| link.definition).collect();
        let was_only_input = self
            .chain
            .foreign_layer()
            .is_some_and(|foreign| Some(foreign) <= self.chain.image.file.map(FileId::layer).or(Some(LayerId::BASE)));
        let (mut foreign, chain, mut likely_scale) = (self.chain.cancel_foreign(image), &mut self.chain, None);
        // A clip's new art is drawn like its sheet was, and gets the sprite's edits afterwards.
        if let Some((its_sprite, clip)) = chain.sprite_of_clip.zip(foreign.as_mut()) {
            if clip.is_from_its_sprite {
                clip.resize(its_sprite.folded.frame_as_cut_for(layer));
            }
            clip.properties.pack.take_if(|_| its_sprite.is_unpacked_unasked());
            likely_scale = its_sprite.scale_of(&new.sprite, clip).filter(|_| row.is_only_a_clip());
        }
        let is_cut = own.iter().any(|definition| definition.has_cut());
        let old_clip = foreign.as_ref().filter(|_| row.is_only_a_clip()).map(|clip| clip.frames.len());
        let old_sheet = chain.image.sprite.as_ref().filter(|_| !row.clips.is_empty() && !new.is_described());
        let old_sheet = old_sheet.map(|sheet| show_size(sheet.size()));

        let guidance =
            Guidance { own, inherited_cut: self.last_cut, foreign: foreign.as_ref(), was_only_input, likely_scale };
        let scaling = chain.image.replace(new, image, guidance, catalog, &draft.recipes);
        draft.begin(layer, layer);
        chain.tile = scaling.tiles;
        chain.tiled = chain.image.sprite.as_ref().and_then(|whole| chain.in_tiles(whole, draft));
        if let Some(its_sprite) = chain.sprite_of_clip.filter(|_| image.tag().is_some()) {
            chain.tiled = chain.tiled.take().or_else(|| chain.image.sprite.clone());
            self.notes.extend(chain.tiled.as_mut().and_then(|tag| its_sprite.follow_new_image(tag, image, row, draft)));
        }

        // Clips count on the frames, so the modder is told how the image was read.
        let remark = chain.start().filter(|_| !is_cut && (old_clip.is_some() || old_sheet.is_some())).and_then(|new| {
            let (frames, size) = (new.frames.len(), show_size(new.size()));
            match old_clip {
                Some(before) => (before != frames)
                    .then(|| format!("it is read as {frames} frames of {size}, where the clip had {before}")),
                None => old_sheet.filter(|before| *before != size).map(|before| {
                    format!("it is a sheet of {size} in place of {before}, and the clips keep their frames' numbers")
                }),
            }
        });
        let note = |remark| Problem::new(ProblemCode::SizeChanged, remark).for_sprite(&row.name);
        // What is loaded by path keeps its size, or is reported as unfit.
        let of_scale = scaling.remark.filter(|_| !catalog.is_only_by_path(&row.name));
        self.notes.extend(of_scale.into_iter().chain(remark).map(|it| catalog.blame(note(it), image.file)));
        scaling.scale
    }
}

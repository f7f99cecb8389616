//! How the layers' images and definitions of one name combine.
//!
//! The layers are walked from the base up. A layer's image comes first, and then its definitions.
//!
//! - A readable image replaces the one below. The definitions that worked on the old image are
//!   applied again to the new one. Those that used other sprites instead are cancelled.
//! - A definition joins the end of the name's chain. One that cuts the image, or that is *foreign*
//!   and takes its pixels only from other sprites, starts afresh. Any other builds on the result so
//!   far. See [`Lineage`].
//!
//! For example, with `hero` in three layers:
//!
//! | layer | has | result so far |
//! |---|---|---|
//! | base | a 64×16 image, and `(grid: (frame: (16, 16)))` | 4 frames |
//! | night | `(edits: [Grayscale])` | 4 gray frames |
//! | hd | a 256×64 image | 4 gray frames of 64×64 pixels, still 16×16 on screen |

mod chain;
mod finish;
mod kin;
pub(crate) mod link;

use self::chain::Chain;
use self::finish::{Walked, drop_unfit_facings};
use self::kin::{Kin, Replaced};
use self::link::{Combined, Link, StepStatus, TriedImage};
use super::budget::Supplier;
use super::cost::Cost;
use super::cut;
use super::definition::source::{Context, Sources};
use super::definition::{apply, fill_in_team};
use super::draft::Draft;
use super::entry::Outcome;
use super::fault::Fault;
use super::image::fit::InheritedCut;
use super::image::read::{ImageReader, Unscaled};
use super::image::{Guidance, WinningImage};
use super::names::row::{Art, Role, Row, Use};
use super::names::table::RowId;
use super::properties::Properties;
use super::sprite::PlannedSprite;
use super::view::ViewId;
use crate::catalog::inner::Image;
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::over;
use crate::format::definition::Grid;
use crate::format::definition::lineage::Lineage;
use crate::pipeline::reserve::Reservation;

/// A definition that counts in a view, by its place in the row, with the view of its sources.
pub(crate) type Active = (usize, ViewId);

/// Walks all the layers of one name. Its sources must have been planned.
pub(crate) fn combine(row: RowId, view: ViewId, active: &[Active], sources: Sources, draft: &mut Draft) -> Combined {
    let first = Combination::new(row, view, sources, Vec::new()).walk(active, draft);
    let uses = &sources.known.table.rows[row].definitions;
    let misled: Vec<_> =
        first.chain.iter().filter(|link| link.has_misled(&uses[link.place])).map(|link| link.place).collect();
    // An image is sized from its layer's `scale` and cut before that definition is applied. If the
    // definition then fails, the walk is made again, and ignores it when sizing.
    if misled.is_empty() { first } else { Combination::new(row, view, sources, misled).walk(active, draft) }
}

/// One name, part of the way up the layers.
struct Combination<'a> {
    sources: Sources<'a>,
    id: RowId,
    row: &'a Row<'a>,
    /// If the name is a clip: its sprite.
    kin: Option<Kin<'a>>,
    reader: ImageReader<'a>,
    /// The sorted places of the definitions that are known to fail, and so size no image.
    ignored_for_scale: Vec<usize>,

    image: WinningImage,
    images: Vec<TriedImage>,
    notes: Vec<Problem>,
    chain: Chain,
    /// What the links that have been applied make of `image`.
    result: Option<PlannedSprite>,
    /// Whether the result's pixels come from other sprites, and not from `image`.
    is_foreign: bool,
    /// Whether they would, but for a cycle. The next image cancels the chain all the same.
    is_foreign_if_planned: bool,
    /// What templates have set, which a fresh start keeps.
    defaults: Properties,
    /// Likewise the last template that has a `team`, among the chain's links.
    team_template: Option<usize>,
    /// Why such a `team` didn't hold after the last fresh start.
    team_fault: Option<(usize, Fault)>,
}

impl<'a> Combination<'a> {
    fn new(id: RowId, view: ViewId, sources: Sources<'a>, ignored_for_scale: Vec<usize>) -> Self {
        let known = sources.known;
        Self {
            sources,
            id,
            row: &known.table.rows[id],
            kin: Kin::of(known.dependencies.tie_of(id), view, sources),
            reader: ImageReader { catalog: known.table.catalog, survey: known.survey, view: sources.views.get(view) },
            ignored_for_scale,
            image: WinningImage::default(),
            images: Vec::new(),
            notes: Vec::new(),
            chain: Chain::default(),
            result: None,
            is_foreign: false,
            is_foreign_if_planned: false,
            defaults: Properties::default(),
            team_template: None,
            team_fault: None,
        }
    }

    fn used(&self, at: usize) -> &'a Use<'a> {
        &self.row.definitions[self.chain.links[at].place]
    }

    fn may_size(&self, place: usize) -> bool {
        self.ignored_for_scale.binary_search(&place).is_err()
    }

    fn walk(mut self, mut active: &[Active], draft: &mut Draft) -> Combined {
        for contribution in self.row.contributions(self.reader.view) {
            let count = active.partition_point(|(place, _)| *place < contribution.places.end);
            let own = active.split_off(..count).unwrap_or_default();
            let unit = contribution.art.and_then(|art| self.add_art(art, own, draft));
            let shared = if unit.is_none() && !own.is_empty() { self.share_unit(contribution.layer) } else { None };
            for &(place, view) in own {
                let shared = shared.filter(|_| self.row.definitions[place].definition().scale.is_none());
                self.add_link(Link::new(place, view, unit.or(shared)), draft);
            }
        }
        self.catch_up(draft);

        let mut chain = std::mem::take(&mut self.chain).finish(&self.row.definitions);
        self.finish(&mut chain, draft);
        let lacks_team = self.result.as_ref().is_some_and(|sprite| !sprite.has_team());
        if let Some((at, fault)) = self.team_fault.filter(|_| lacks_team) {
            (chain[at].status, chain[at].fault, chain[at].is_superseded) = (StepStatus::Failed, Some(fault), false);
        }
        let unreadable_source = chain.iter().rev().find_map(|link| match link.fault {
            Some(Fault::Unreadable(layer)) => Some(layer),
            _ => None,
        });
        let broken = unreadable_source.or(self.image.unreadable).map_or(Outcome::Nothing, Outcome::Unreadable);
        let outcome = self.result.map_or(broken, Outcome::Sprite);
        Combined {
            outcome,
            images: self.images,
            chain,
            is_foreign: self.is_foreign,
            notes: self.notes,
            has_flawed_source: false,
        }
    }

    fn finish(&mut self, chain: &mut [Link], draft: &mut Draft) {
        let Some(sprite) = &mut self.result else { return };
        let (walked, catalog) = (Walked { row: self.row, chain }, self.reader.catalog);
        // Running out shows in the budget.
        _ = walked.keep_lasting(sprite, draft);
        if let Some(kin) = self.kin {
            kin.pass_on(sprite, walked, &mut self.notes, draft);
        }
        walked.choose_data(sprite, self.sources.known, &mut self.notes, draft);
        let whole = self.image.sprite.as_ref().filter(|_| !self.is_foreign).unwrap_or(sprite).size();
        sprite.history = self.row.has_clips.then(|| walked.history(whole, self.team_template).into());
        self.notes.extend(walked.lost_parts(catalog).chain(walked.idle_timing(sprite, self.image.file, catalog)));
        let note = drop_unfit_facings(sprite, self.row, chain, draft);
        self.notes.extend(note.zip(self.image.file).map(|(note, file)| catalog.blame(note, file)));
    }

    /// A part counts in the pixels of its mod's image. Returns their scale, if `layer` is such a part.
    fn share_unit(&mut self, layer: LayerId) -> Option<[f32; 2]> {
        let owner = self.reader.catalog.layers()[layer].part_of?;
        let mut shippers = self.image.sprite.as_ref()?.scale_by_layer.iter().rev();
        let &(shipper, scale) = shippers.find(|(other, _)| self.reader.catalog.owner(*other) == owner)?;
        for sprite in self.image.sprite.iter_mut().chain(&mut self.result) {
            sprite.scale_by_layer.insert(0, (layer, sprite.unit(shipper)));
        }
        Some(scale)
    }

    /// Returns the scale of a layer's image, if it is readable. `own` are that layer's definitions.
    fn add_art(&mut self, art: Art, own: &[Active], draft: &mut Draft) -> Option<[f32; 2]> {
        let name = &self.row.name;
        let image = match art {
            Art::File(image) => image,
            Art::Code(reservation) => {
                self.image.take_reserved(name, reservation, draft);
                self.result.clone_from(&self.image.sprite);
                return None;
            }
        };
        // What is only there to be cut up takes no sprite's place.
        if image.is_sheet_image() && (self.is_foreign || self.is_foreign_if_planned) {
            return None;
        }
        let read = self.image.read(name, image, self.reader, draft);
        let cut_from = read.as_ref().map(|new| new.cut_from.clone()).unwrap_or_default();
        self.images.push(TriedImage { file: image.file, is_readable: read.is_some(), cut_from });
        Some(self.replace_image(read?, image, own, draft))
    }

    /// Makes `new` the name's image, and returns its scale. The chain is to be applied to it again.
    fn replace_image(&mut self, new: Unscaled, image: &Image, own: &[Active], draft: &mut Draft) -> [f32; 2] {
        let (name, catalog) = (&self.row.name, self.reader.catalog);
        // The image takes its size from a foreign result, so that must be up to date.
        if self.is_foreign {
            self.catch_up(draft);
        }
        let was_foreign = std::mem::take(&mut self.is_foreign);
        // A clip's new art is drawn like its sheet was, and gets the sprite's edits afterwards.
        let (layer, mut likely_scale) = (image.file.layer(), None);
        if let Some((kin, clip)) = self.kin.zip(self.result.as_mut()).filter(|_| was_foreign) {
            if clip.is_from_its_sprite {
                clip.resize(kin.history.frame_for(layer));
            }
            likely_scale = kin.scale_of(&new.sprite, clip).filter(|_| self.row.is_only_a_clip);
        }
        let replaced = match (&self.result, &self.image.sprite) {
            (Some(clip), _) if was_foreign && self.row.is_only_a_clip => Some(Replaced::Clip(clip.frames.len())),
            (_, Some(sheet)) if self.row.has_clips && !new.is_described() => Some(Replaced::Sheet(sheet.size())),
            _ => None,
        };
        self.chain.restart(was_foreign | std::mem::take(&mut self.is_foreign_if_planned), &self.row.definitions);

        let own = own.iter().filter(|(place, _)| self.may_size(*place));
        let inherited = |at: usize| InheritedCut {
            definition: self.used(at).definition(),
            unit: self.chain.links[at].unit.unwrap_or([1.0; 2]),
        };
        let guidance = Guidance {
            own: own.map(|&(place, _)| self.row.definitions[place].definition()).collect(),
            inherited_cut: self.chain.last_cut.map(inherited),
            foreign: self.result.as_ref().filter(|_| was_foreign),
            likely_scale,
        };
        let replaced = replaced.filter(|_| !guidance.own.iter().any(|definition| definition.has_cut()));
        let fit = self.image.replace(name, new, image, guidance, catalog, &draft.recipes);
        let note = |remark| catalog.blame(Problem::new(ProblemCode::SizeChanged, remark).for_sprite(name), image.file);
        self.notes.extend(fit.remark.map(note));

        self.result.clone_from(&self.image.sprite);
        if let (Some(frame), Some(result)) = (fit.tiles, &mut self.result)
            && let Ok(frames) = cut::grid(draft, result.frames[0], Grid::new(frame), [1.0; 2], result.payer)
        {
            result.frames = frames;
        }
        if let Some((kin, clip)) = self.kin.zip(self.result.as_mut()).filter(|_| image.tag().is_some()) {
            self.notes.extend(kin.follow_new_image(clip, image, self.row, draft));
        }
        self.notes.extend(replaced.zip(self.result.as_ref()).and_then(|(old, new)| old.remark(new)).map(note));
        if let Some(mut result) = self
            .result
            .take_if(|_| self.team_template.is_some_and(|at| self.chain.links[at].status == StepStatus::Cancelled))
        {
            self.keep_team(&mut result, draft);
            self.result = Some(result);
        }
        fit.scale
    }

    fn add_link(&mut self, link: Link, draft: &mut Draft) {
        let used = &self.row.definitions[link.place];
        let definition = used.definition();
        let payer = draft.budget.payer(used.author(), Supplier::ordinary(used.origin));
        // A list of durations is copied for each name.
        let durations = definition.durations_ms.as_deref().map_or(0, size_of_val) as u64;
        if draft.budget.charge(payer, Cost::TRIAL + Cost::copying(durations)).is_ok() && used.is_blanket() {
            self.defaults.adopt(definition);
            self.team_template = used.has_lasting_team().then_some(self.chain.links.len()).or(self.team_template);
        }
        let may_size = self.may_size(link.place);
        self.chain.push(link, used, may_size);
        // Any other can wait until the name has its last image. Else a thousand mods that each bring an
        // image and an edit would have each edit applied a thousand times.
        if used.lineage != Lineage::SoFar || definition.scale.is_some() || definition.has_cut() {
            self.catch_up(draft);
        }
    }

    /// Applies the links that have not been applied to the present image.
    fn catch_up(&mut self, draft: &mut Draft) {
        // If the last cut fits the new image, it doesn't matter what came before it.
        if let Some(cut) = self.chain.cut_to_try_first(&self.row.definitions).filter(|_| !self.has_own_frames()) {
            self.apply_link(cut, draft);
            if self.chain.links[cut].status == StepStatus::Applied {
                self.chain.skip_past(cut);
            }
        }
        while let Some(at) = self.chain.next_to_apply() {
            self.apply_link(at, draft);
        }
    }

    /// Whether the image is a sheet's animation.
    fn has_own_frames(&self) -> bool {
        self.image.sprite.as_ref().is_some_and(|image| image.frames.len() > 1)
    }

    /// Applies one definition of the chain. If it fails, the result stays as it is.
    fn apply_link(&mut self, at: usize, draft: &mut Draft) {
        let used = self.used(at);
        let applied_to = self.image.file.filter(|file| !used.lineage.is_foreign() && file.layer() > used.layer());
        let is_for_another_image = applied_to.is_some() || used.is_template;
        let (status, fault) = if used.lineage == Lineage::OwnImage && is_for_another_image && self.has_own_frames() {
            // A sheet comes with its frames, so a lower layer's cut, or a template's, only fills gaps in its properties.
            if let Some(result) = &mut self.result {
                result.properties = std::mem::take(&mut result.properties).or(&Properties::of(used.definition()));
            }
            (StepStatus::Replaced, None)
        } else {
            match self.try_link(at, draft) {
                Ok(sprite) => {
                    self.accept(at, sprite);
                    (StepStatus::Applied, None)
                }
                Err(fault) => (StepStatus::Failed, Some(fault).filter(|fault| self.is_worth_reporting(at, fault))),
            }
        };
        self.is_foreign_if_planned |= used.lineage.is_foreign() && matches!(fault, Some(Fault::Unplanned));
        self.chain.record(at, status, fault, applied_to);
    }

    /// The sprite that a definition starts from: the bare image if it cuts, and else the result so far.
    fn start_of(&self, used: &Use) -> Option<&PlannedSprite> {
        if used.lineage == Lineage::OwnImage { self.image.sprite.as_ref() } else { self.result.as_ref() }
    }

    fn try_link(&mut self, at: usize, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
        let used = self.used(at);
        let (author, so_far) = (used.author(), self.start_of(used));
        let definition = used.fallback.as_deref().filter(|_| so_far.is_none()).unwrap_or(used.definition());
        let supplier = so_far.map_or(Supplier::ordinary(used.origin), |sprite| {
            sprite.supplier.or_greater(Supplier::ordinary(used.origin))
        });
        let payer = draft.budget.payer(author, supplier);
        draft.budget.charge(payer, Cost::DEFINITION + Cost::reading(used.bytes))?;
        let view = self.chain.links[at].view;
        // A definition in error is skipped with its clips.
        if let Role::Declared(by) = used.role
            && Kin::of(self.sources.known.table.sprite_of(self.id), view, self.sources)
                .is_some_and(|kin| kin.history.failed.binary_search(&by).is_ok())
        {
            return Err(Fault::Silent);
        }
        let context = Context { role: used.role, ..Context::new(self.sources, view, self.id, author, so_far) };
        let mut sprite = apply(definition, context, draft)?;
        if let Some(before) = &self.result {
            sprite.credit_growth(author.layer, before, &draft.recipes);
        }
        if used.lineage != Lineage::SoFar {
            // Whoever has just made many frames pays for their masks.
            sprite.credit(author.layer, &draft.recipes);
            self.keep_team(&mut sprite, draft);
        }

        // Where its layer ships the image, `scale` has sized that image already.
        let (link, before) = (&mut self.chain.links[at], sprite.size());
        if (used.lineage.is_foreign() || link.unit.is_none())
            && let Some(factor) = sprite.rescaling(definition, &draft.recipes)
        {
            sprite.rescale(*link.rescale.get_or_insert(factor));
        }
        sprite.resize(definition.size);
        (link.stretch, link.has_lost_part) =
            (over(sprite.size(), before), std::mem::take(&mut sprite.has_lost_part) && used.role != Role::Derived);
        if let Some(kin) = self.kin.filter(|_| used.role == Role::Derived) {
            kin.follow_new_sheet(&mut sprite, used, draft)?;
        }
        sprite.credit(author.layer, &draft.recipes);
        Ok(sprite)
    }

    /// After a fresh start, a template's `team` holds for what has none of its own.
    fn keep_team(&mut self, sprite: &mut PlannedSprite, draft: &mut Draft) {
        let Some(at) = self.team_template else { return };
        let (used, view) = (self.used(at), self.chain.links[at].view);
        let context = Context::new(self.sources, view, self.id, used.author(), None);
        self.team_fault = fill_in_team(sprite, used.definition(), context, draft).err().map(|fault| (at, fault));
    }

    fn accept(&mut self, at: usize, mut sprite: PlannedSprite) {
        let used = self.used(at);
        if used.lineage != Lineage::SoFar {
            self.chain.start_afresh_at(at);
            // What templates have set beats what the source brought, and the definition beats both.
            let anchor = sprite.properties.anchor.filter(|_| used.definition().has_anchor());
            let own = Properties { anchor, ..Properties::of(used.definition()) };
            sprite.properties = own.or(&self.defaults).or(&sprite.properties);
            // A cut that falls on a sheet image of the same name takes no sprite off the pages.
            if let Some(earlier) = self.result.as_ref().filter(|_| self.is_foreign && !used.lineage.is_foreign()) {
                sprite.properties.pack = used.definition().pack.or(earlier.properties.pack);
            }
            (self.is_foreign, self.is_foreign_if_planned) = (used.lineage.is_foreign(), false);
        }
        // If the definition came from the game's request, the sprite gets that request's mutation.
        if let Some(Reservation::Request(request)) = self.row.reservation
            && used.located.place.is_none()
            && used.located.key == self.row.name
        {
            sprite.mutation.clone_from(&request.mutation);
        }
        self.result = Some(sprite);
    }

    fn is_worth_reporting(&self, at: usize, fault: &Fault) -> bool {
        let used = self.used(at);
        let lacks_pixels = self.start_of(used).is_none() && !used.lineage.is_foreign() && used.fallback.is_none();
        let has_earlier_error =
            || self.image.unreadable.is_some() || self.chain.links[..at].iter().any(|link| link.fault.is_some());
        // A template is written for many names, and may well match some that it can do nothing with.
        let is_made_by_code = matches!(fault, Fault::Problem(problem) if problem.code == ProblemCode::MadeByCode);
        let is_for_others = lacks_pixels && used.is_blanket() || is_made_by_code && used.is_template;
        !(is_for_others || lacks_pixels && has_earlier_error())
    }
}

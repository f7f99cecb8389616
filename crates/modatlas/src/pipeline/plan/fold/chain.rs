//! Applying a name's definitions to its image, from the last fresh start on.

use glam::Vec2;

use super::clip::ClipsSprite;
use crate::catalog::inner::Image;
use crate::common::layer_id::LayerId;
use crate::common::name::split_layer;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::step_status::StepStatus;
use crate::format::definition::lineage::Lineage;
use crate::format::definition::{Grid, Reference};
use crate::pipeline::plan::apply::apply;
use crate::pipeline::plan::apply::map::{Target, set_maps, set_team};
use crate::pipeline::plan::apply::paste::Pasting;
use crate::pipeline::plan::apply::scope::Scope;
use crate::pipeline::plan::cut;
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::image::WinningImage;
use crate::pipeline::plan::known::Known;
use crate::pipeline::plan::link::Link;
use crate::pipeline::plan::maps::named_maps;
use crate::pipeline::plan::meter::Cost;
use crate::pipeline::plan::names::row::{Role, Row};
use crate::pipeline::plan::names::table::RowId;
use crate::pipeline::plan::sprite::PlannedSprite;
use crate::pipeline::plan::sprite::properties::Properties;
use crate::pipeline::reserve::Reservation;

/// A name's image and links, up to some layer. Indices are into `links`.
pub(super) struct Chain<'k, 'a> {
    pub known: &'k Known<'a>,
    id: RowId,
    pub sprite_of_clip: Option<&'k ClipsSprite<'k, 'a>>,
    pub image: WinningImage,
    /// The image, where it has other frames than it came with.
    pub tiled: Option<PlannedSprite>,
    /// The size of those, if it was cut into them.
    pub tile: Option<Vec2>,
    links: Vec<Link<'a>>,
    /// The templates that only change the name.
    blankets: Vec<usize>,
    /// The links before this one are cancelled.
    first_live: usize,
    /// The links before this one were there before the image.
    first_since_image: usize,
    /// Whether the next image depends on what the links come to. Others can wait for the last image. Else a thousand
    /// mods that each bring an image and an edit would have each edit applied a thousand times.
    must_run: bool,
    run: Run,
}

/// What the links came to when they were last applied.
#[derive(Default)]
struct Run {
    /// The chain's image and its `tiled`, if anything has been pasted.
    pasted: Option<(PlannedSprite, Option<PlannedSprite>)>,
    /// `None` while that is the image.
    result: Option<PlannedSprite>,
    /// The last link that has started afresh.
    start: usize,
    /// Whether the result's pixels come from other sprites, and not from the image.
    is_foreign: bool,
    /// Whether they would, but for a cycle.
    is_barred: bool,
    /// Why a template's `team` didn't hold after that start.
    team_fault: Option<(usize, Fault)>,
}

impl<'k, 'a> Chain<'k, 'a> {
    pub fn new(known: &'k Known<'a>, id: RowId, sprite_of_clip: Option<&'k ClipsSprite<'k, 'a>>) -> Self {
        Self {
            known,
            id,
            sprite_of_clip,
            image: WinningImage::default(),
            tiled: None,
            tile: None,
            links: Vec::new(),
            blankets: Vec::new(),
            first_live: 0,
            first_since_image: 0,
            must_run: false,
            run: Run::default(),
        }
    }

    pub fn row(&self) -> &'a Row<'a> {
        &self.known.table.rows[self.id]
    }

    /// What the name is before any definition.
    pub fn start(&self) -> Option<&PlannedSprite> {
        self.tiled.as_ref().or(self.image.sprite.as_ref())
    }

    pub fn in_tiles(&self, whole: &PlannedSprite, draft: &mut Draft) -> Option<PlannedSprite> {
        let frames = cut::grid(&whole.frames[0], Grid::new(self.tile?.to_array()), Vec2::ONE, draft).ok()?;
        Some(PlannedSprite { frames, ..whole.clone() })
    }

    fn so_far(&self) -> Option<&PlannedSprite> {
        let pasted = self.run.pasted.as_ref().map(|(whole, tiled)| tiled.as_ref().unwrap_or(whole));
        self.run.result.as_ref().or(pasted).or(self.start())
    }

    pub fn push(&mut self, link: Link<'a>) {
        if link.is_skipped {
            return self.links.push(link);
        }
        self.blankets.extend(link.is_blanket().then_some(self.links.len()));
        let has_open_scale = link.definition.scale.is_some() && link.unit.is_none();
        self.must_run |= link.lineage.is_foreign() || has_open_scale || self.is_meant_to_be_foreign();
        self.links.push(link);
    }

    pub fn prepare_for_image(&mut self, draft: &mut Draft) {
        if std::mem::take(&mut self.must_run) {
            self.run(draft);
        }
    }

    /// The layer that has made the result foreign, if it is.
    pub fn foreign_layer(&self) -> Option<LayerId> {
        self.run.is_foreign.then(|| self.links[self.run.start].layer())
    }

    pub fn is_meant_to_be_foreign(&self) -> bool {
        self.run.is_foreign || self.run.is_barred
    }

    /// A new image has come. If the result was foreign, all links are cancelled, and it is returned. Otherwise only the
    /// foreign links are. What is only there to be cut up cancels none.
    pub fn cancel_foreign(&mut self, image: &Image) -> Option<PlannedSprite> {
        if image.is_sheet_image() {
            self.run = Run::default();
            return None;
        }
        let cancels_all = self.is_meant_to_be_foreign();
        for at in if cancels_all { self.first_live } else { self.first_since_image }..self.links.len() {
            if (cancels_all || self.links[at].lineage.is_foreign()) && !self.links[at].is_skipped {
                (self.links[at].status, self.links[at].fault) = (StepStatus::Cancelled, None);
            }
        }
        self.first_since_image = self.links.len();
        if cancels_all {
            self.first_live = self.links.len();
        }
        let Run { result, is_foreign, .. } = std::mem::take(&mut self.run);
        result.filter(|_| is_foreign)
    }

    /// The links, the result, and whether that is foreign.
    pub fn finish(mut self, draft: &mut Draft) -> (Vec<Link<'a>>, Option<PlannedSprite>, bool) {
        self.run(draft);
        let pasted = self.run.pasted.map(|(whole, tiled)| tiled.unwrap_or(whole));
        let result = self.run.result.or(pasted).or(self.tiled).or(self.image.sprite);
        if let Some((at, fault)) = self.run.team_fault.filter(|_| result.as_ref().is_some_and(|it| !it.has_team())) {
            (self.links[at].status, self.links[at].fault) = (StepStatus::Failed, Some(fault));
        }
        (self.links, result, self.run.is_foreign)
    }

    fn run(&mut self, draft: &mut Draft) {
        self.run = Run::default();
        let is_live = |&at: &usize| self.links[at].status != StepStatus::Cancelled && !self.links[at].is_skipped;
        let live: Vec<_> = (self.first_live..self.links.len()).filter(is_live).collect();
        live.iter().for_each(|&at| self.set_aside(at));
        let live = self.paste(live, draft);

        // What comes before a start that works doesn't matter.
        let is_start = |&at: &usize| {
            self.links[at].lineage != Lineage::SoFar && !self.only_fills_gaps(at) && !self.masks_itself(at)
        };
        let starts: Vec<_> = live.iter().rev().copied().filter(is_start).collect();
        let start = starts.into_iter().find(|&at| self.apply_link(at, draft));
        if start.is_none()
            && let Some(template) = self.lasting_team(self.first_live)
        {
            self.run.result = self.so_far().cloned().map(|image| self.with_team(image, template, draft));
        }
        if start.is_none() && self.lasting_maps(self.first_live).next().is_some() {
            let templates = self.lasting_maps(self.first_live);
            self.run.result = self.so_far().cloned().map(|image| self.with_maps(image, templates, None, draft));
        }
        for &at in &live {
            if Some(at) > start && self.links[at].status != StepStatus::Failed {
                self.apply_link(at, draft);
            }
        }
        let start = self.run.start;
        live.into_iter().take_while(|&at| at < start).for_each(|at| self.set_aside(at));
        let is_barred = |link: &Link| link.lineage.is_foreign() && matches!(link.fault, Some(Fault::Cycle));
        self.run.is_barred = self.links[self.first_live..].iter().any(is_barred);
    }

    /// Pastes onto the image what the `live` links have for it, and returns those that haven't failed.
    fn paste(&mut self, mut live: Vec<usize>, draft: &mut Draft) -> Vec<usize> {
        let (mut pasting, mut last, mut is_foreign) = (None, None, false);
        for &at in &live {
            let link = &self.links[at];
            is_foreign = if link.lineage == Lineage::SoFar { is_foreign } else { link.lineage.is_foreign() };
            let is_for_image = link.role == Role::Own && !link.definition.has_source() && !is_foreign;
            let Some(image) = self.image.sprite.as_ref().filter(|_| is_for_image && !link.definition.paste.is_empty())
            else {
                self.links[at].has_pasted = false;
                continue;
            };
            draft.begin(link.binding.author(), link.origin);
            let added = if self.image.is_sheet_image {
                let problem = Problem::new(
                    ProblemCode::DefinitionInvalid,
                    "a sheet names this image's regions, so nothing is pasted onto it",
                );
                Err(problem.with_hint("replace a region with an image of its name").into())
            } else {
                let pasting = pasting.get_or_insert_with(|| Pasting::onto(image.clone()));
                pasting.add(&link.definition.paste, Scope::new(self.known, self.id, link, Some(image)), draft)
            };
            self.links[at].has_pasted = added.is_ok();
            match added {
                Ok(covered) => (last, self.links[at].pasted_over) = (Some(at), covered),
                Err(fault) => self.fail(at, fault),
            }
        }
        if let Some((pasting, at)) = pasting.zip(last) {
            draft.begin(self.links[at].binding.author(), self.links[at].origin);
            match pasting.finish(draft) {
                Ok(whole) => self.run.pasted = Some((whole.clone(), self.in_tiles(&whole, draft))),
                Err(fault) => self.fail(at, fault),
            }
        }
        live.retain(|&at| self.links[at].status != StepStatus::Failed);
        live
    }

    fn fail(&mut self, at: usize, fault: Fault) {
        self.links[at].fault = Some(fault).filter(|fault| self.is_worth_reporting(at, fault));
        self.links[at].status = StepStatus::Failed;
    }

    fn set_aside(&mut self, at: usize) {
        (self.links[at].status, self.links[at].fault) = (StepStatus::Replaced, None);
    }

    fn masks_itself(&self, at: usize) -> bool {
        self.links[at].definition.references().contains(&Reference::Mask(&self.row().name))
    }

    /// A sheet comes with its frames, so a lower layer's cut, or a template's, only fills gaps in its properties.
    fn only_fills_gaps(&self, at: usize) -> bool {
        let link = &self.links[at];
        let is_for_another_image =
            link.binding.is_template || self.image.file.is_some_and(|file| file.layer() > link.layer());
        link.lineage == Lineage::OwnImage && is_for_another_image && self.image.has_own_frames()
    }

    /// Says whether it has worked. If not, the result stays as it is.
    fn apply_link(&mut self, at: usize, draft: &mut Draft) -> bool {
        if self.only_fills_gaps(at) {
            let result = self.run.result.take().or_else(|| self.so_far().cloned());
            self.run.result = result.map(|result| self.with_maps(result, [&self.links[at]], None, draft));
            self.run.result.iter_mut().for_each(|result| result.properties.fill(&self.links[at].properties()));
            return false;
        }
        let link = &mut self.links[at];
        link.applied_to = self.image.file.filter(|file| !link.lineage.is_foreign() && file.layer() > link.layer());
        match self.try_link(at, draft) {
            Ok(sprite) => {
                self.run.result = Some(sprite);
                (self.links[at].status, self.links[at].fault) = (StepStatus::Applied, None);
            }
            Err(fault) => self.fail(at, fault),
        }
        self.links[at].is_applied()
    }

    /// The sprite that a link starts from: the bare image if it cuts, and else the result so far.
    fn input_of(&self, link: &Link) -> Option<&PlannedSprite> {
        let bare = self.run.pasted.as_ref().map(|(whole, _)| whole).or(self.image.sprite.as_ref());
        if link.lineage == Lineage::OwnImage { bare } else { self.so_far() }
    }

    fn try_link(&mut self, at: usize, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
        let link = &self.links[at];
        let (definition, layer, located) = (link.definition, link.layer(), link.binding.located);
        draft.begin(link.binding.author(), link.origin);
        draft.charge(Cost::DEFINITION + link.cost_of_lists())?;
        let lasting: Vec<_> = self.lasting_maps(if link.lineage == Lineage::OwnImage { at } else { 0 }).collect();
        draft.charge(Cost::TRIAL.times(lasting.len()))?;
        let mut scope = Scope::new(self.known, self.id, link, self.input_of(link));
        scope.lasting = &lasting;
        let mut sprite = apply(definition, scope, draft)?;
        sprite.payer = draft.payer();
        sprite.credit(layer, self.so_far(), &draft.recipes);
        if link.lineage != Lineage::SoFar {
            sprite = self.start_afresh(sprite, at, draft);
        }

        // Where its layer ships the image, `scale` has sized that image already.
        let (link, before) = (&mut self.links[at], sprite.size());
        if let Some(scale) = definition.scale_of_source().filter(|_| link.lineage.is_foreign() || link.unit.is_none()) {
            sprite.rescale(*link.rescale.get_or_insert(sprite.frames[0].scale(&draft.recipes) / scale));
        }
        sprite.resize(definition.size);
        link.stretch = sprite.size() / before;
        link.has_cut_off_overlay = std::mem::take(&mut sprite.has_cut_off_overlay) && link.role != Role::Inherited;
        if let Some(its_sprite) = self.sprite_of_clip.filter(|_| link.role == Role::Inherited) {
            its_sprite.follow_new_sheet(&mut sprite, link, draft)?;
        }
        sprite.credit(layer, None, &draft.recipes);
        // A request that makes a new name is a definition, whose sprite gets that request's mutation.
        if let Some(Reservation::Request(request)) = self.row().reservation
            && located.place.is_none()
            && located.key == self.row().name
        {
            sprite.mutation.clone_from(&request.mutation);
        }
        Ok(sprite)
    }

    /// What templates have set holds after a fresh start. It beats what the source brought, and the link beats both.
    fn start_afresh(&mut self, mut sprite: PlannedSprite, at: usize, draft: &mut Draft) -> PlannedSprite {
        let link = &self.links[at];
        // A cut that falls on a sheet's image of the same name takes no sprite off the pages.
        if self.image.is_sheet_image && self.links[self.first_live..at].iter().any(|link| link.lineage.is_foreign()) {
            sprite.properties.pack = None;
        }
        let anchor = sprite.properties.anchor.filter(|_| link.definition.has_anchor());
        let mut properties = Properties { anchor, ..link.properties() };
        for &blanket in self.blankets.iter().rev().filter(|&&blanket| blanket < at) {
            draft.meters.charge(self.links[blanket].layer(), Cost::TRIAL).ok();
            properties.fill(&self.links[blanket].properties());
        }
        sprite.properties = properties.or(&sprite.properties);
        (self.run.start, self.run.is_foreign) = (at, link.lineage.is_foreign());
        if link.lineage.is_foreign() {
            sprite = self.with_maps(sprite, self.lasting_maps(at), Some(link), draft);
        }
        match self.lasting_team(at) {
            Some(template) => self.with_team(sprite, template, draft),
            None => sprite,
        }
    }

    /// The templates with `maps` before the link `end`.
    fn lasting_maps(&self, end: usize) -> impl Iterator<Item = &Link<'a>> {
        let before = self.blankets.iter().take_while(move |&&at| at < end);
        before.map(|&at| &self.links[at]).filter(|link| link.has_lasting_maps() && link.status != StepStatus::Failed)
    }

    /// Gives a sprite the maps of links that haven't been applied to it. If a `start` has made it from other sprites, a map
    /// that a lower layer has drawn for this name is for other art.
    fn with_maps<'l>(
        &self,
        mut sprite: PlannedSprite,
        links: impl IntoIterator<Item = &'l Link<'a>>,
        start: Option<&Link>,
        draft: &mut Draft,
    ) -> PlannedSprite
    where
        'a: 'l,
    {
        for link in links.into_iter().filter(|link| !link.definition.maps.is_empty()) {
            draft.begin(link.binding.author(), link.origin);
            let (maps, scope) = (&link.definition.maps, Scope::new(self.known, self.id, link, Some(&sprite)));
            let is_wanted = |name: &str, art: &PlannedSprite| {
                let Some(start) = start else { return true };
                let is_own_image = |it: &Reference| split_layer(it.text()).1 == &*self.row().name;
                let is_drawn_for_it =
                    art.layer >= start.layer() || start.definition.references().iter().any(is_own_image);
                match sprite.named_map(name) {
                    None => is_drawn_for_it || !maps[name].is_per_name,
                    Some(_) => is_drawn_for_it && maps[name].is_per_name && !start.definition.maps.contains_key(name),
                }
            };
            let Ok(mut changed) = draft.copy(&sprite) else { break };
            let result = set_maps(&mut changed, maps, Target::Frames(None), is_wanted, scope, draft);
            if result.and_then(|()| named_maps(&changed.frames)).is_ok() {
                sprite = changed;
            }
        }
        sprite
    }

    /// The last template with a `team` before the link `end`.
    fn lasting_team(&self, end: usize) -> Option<usize> {
        self.blankets.iter().copied().rfind(|&at| at < end && self.links[at].has_lasting_team())
    }

    /// Gives a sprite that has no `team` that of a template.
    fn with_team(&mut self, sprite: PlannedSprite, template: usize, draft: &mut Draft) -> PlannedSprite {
        let link = &self.links[template];
        let Some(team) = link.definition.team.as_ref().filter(|_| !sprite.has_team() && !sprite.is_promised) else {
            return sprite;
        };
        draft.begin(link.binding.author(), link.origin);
        let scope = Scope::new(self.known, self.id, link, Some(&sprite));
        let with_team = draft.copy(&sprite).and_then(|mut it| set_team(&mut it, team, None, scope, draft).map(|()| it));
        self.run.team_fault = with_team.as_ref().err().map(|fault| (template, fault.clone()));
        with_team.unwrap_or(sprite)
    }

    fn is_worth_reporting(&self, at: usize, fault: &Fault) -> bool {
        let link = &self.links[at];
        let has_source = link.lineage.is_foreign() || link.role == Role::Change || link.stand_in.is_some();
        let lacks_pixels = !has_source && self.input_of(link).is_none();
        let has_other_error =
            || self.image.unreadable.is_some() || self.links[..at].iter().any(|it| it.fault.is_some());
        // A template is written for many names, and may well match some that it can do nothing with.
        let is_made_by_code = matches!(fault, Fault::Problem(problem) if problem.code == ProblemCode::MadeByCode);
        !(lacks_pixels && (link.is_template() || has_other_error()) || is_made_by_code && link.binding.is_template)
    }
}

//! How the layers' images and definitions of one name combine.
//!
//! The layers are walked upwards. Each readable image replaces the one below, takes its scale from
//! it, and has the definitions that it doesn't cancel applied to it again.

pub(crate) mod state;

use self::state::{Link, Stacking};
use super::definition::{Context, Lineage};
use super::explain::StepStatus;
use super::image::Unscaled;
use super::image::fit::Fit;
use super::names::table::{Row, Use};
use super::sprite::{Planned, Properties};
use super::{Fault, Outcome, Planner, cut};
use crate::build::reserve::Reservation;
use crate::catalog::index::Image;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::over;
use crate::common::text::printable;
use crate::format::definition::{Grid, validate};

impl<'a> Planner<'a> {
    pub(crate) fn plan_name(&mut self, row: usize) -> Outcome {
        let reported = self.problems.len();
        let mut stacking = self.stack_layers(row, None, Vec::new());
        // An image's scale is chosen before its layer's definitions turn out to be in error.
        let misleading: Vec<_> = stacking.chain.iter().map(Link::has_misled).collect();
        if misleading.contains(&true) {
            self.problems.truncate(reported);
            stacking = self.stack_layers(row, None, misleading);
        }
        if self.inputs.explain {
            self.explain(row, &stacking);
        }
        let name = &self.table.rows[row].name;
        for link in &mut stacking.chain {
            if let Some(Fault::Unreadable(layer)) = link.fault {
                stacking.unreadable = Some(layer);
            }
            let Some(mut problem) = link.fault.take().and_then(|fault| self.problem(fault)) else { continue };
            if let Some((layer, file)) = link.met.map(|file| self.inputs.index.file(file)) {
                problem.message += &printable(&format!("; the image is `{}` of `{}`", file.path(), layer.id));
            }
            self.problems.push(self.inputs.index.blame_definition(problem.for_sprite(name), link.used.located));
        }
        stacking
            .result
            .map(Outcome::Sprite)
            .or(stacking.unreadable.map(Outcome::Unreadable))
            .unwrap_or(Outcome::Nothing)
    }

    /// One layer's own image, at the scale that it has among the others.
    pub(crate) fn own_image(&mut self, row: usize, layer: usize) -> Result<Option<Planned>, Fault> {
        let payer = self.graph.payer;
        self.graph.charge((self.table.rows[row].definitions.len() + self.table.rows[row].images.len()) as u64 * 64)?;
        let stacking = self.stack_layers(row, Some(layer), Vec::new());
        self.graph.payer = payer;
        match stacking.unreadable {
            Some(broken) if broken == layer => Err(Fault::Unreadable(layer)),
            _ => Ok(stacking.own.filter(|own| own.shipped.last().is_some_and(|(shipper, _)| *shipper == layer))),
        }
    }

    /// With `only_images_to`, stops at that layer and applies no definition.
    fn stack_layers(
        &mut self,
        row_number: usize,
        only_images_to: Option<usize>,
        misleading: Vec<bool>,
    ) -> Stacking<'a> {
        let row: &'a Row = &self.table.rows[row_number];
        let mut stacking = Stacking { misleading, ..Stacking::default() };
        let has_sprite = row.images.iter().any(|image| !image.is_page());
        let mut images = row.images.iter().filter(|image| !(has_sprite && image.is_page())).peekable();
        let mut definitions = &row.definitions[..];
        let mut reserved = self.read_reserved(row_number);
        loop {
            let next = [
                images.peek().map(|image| image.file.layer()),
                definitions.first().map(|used| used.located.layer),
                reserved.is_some().then_some(0),
            ];
            let Some(layer) =
                next.into_iter().flatten().min().filter(|&layer| only_images_to.is_none_or(|last| layer <= last))
            else {
                return stacking;
            };
            let here;
            (here, definitions) = definitions.split_at(definitions.partition_point(|used| used.located.layer == layer));
            let image = images.next_if(|image| image.file.layer() == layer);
            let mut unit = None;
            match (reserved.take(), image) {
                (Some(Ok(sprite)), _) => {
                    stacking.own = Some(sprite);
                    stacking.result.clone_from(&stacking.own);
                }
                (Some(Err(fault)), _) => self.report(fault, row, layer, &mut stacking),
                (None, Some(image)) => match self.read_image(image) {
                    Ok(unscaled) => {
                        unit = Some(self.replace_image(
                            &mut stacking,
                            unscaled,
                            image,
                            row,
                            here,
                            only_images_to.is_none(),
                        ));
                        stacking
                            .images
                            .iter_mut()
                            .filter(|(_, status)| *status == StepStatus::Applied)
                            .for_each(|(_, status)| *status = StepStatus::Replaced);
                        stacking.images.extend(self.inputs.explain.then_some((image, StepStatus::Applied)));
                        if only_images_to.is_none() {
                            self.replay(&mut stacking, row_number);
                        }
                    }
                    Err(fault) => {
                        stacking.images.extend(self.inputs.explain.then_some((image, StepStatus::Failed)));
                        self.report(fault, row, layer, &mut stacking);
                    }
                },
                (None, None) => {}
            }
            for used in here {
                stacking.chain.push(Link {
                    used,
                    status: StepStatus::Applied,
                    fault: None,
                    met: None,
                    unit,
                    rescale: None,
                });
                if only_images_to.is_none() {
                    self.apply_link(&mut stacking, row_number, None);
                }
            }
        }
    }

    fn report(&mut self, fault: Fault, row: &Row, layer: usize, stacking: &mut Stacking) {
        stacking.unreadable = Some(layer);
        if let Fault::Problem(problem) = fault {
            self.problems.push(problem.for_sprite(&row.name));
        }
    }

    /// Makes `new` the name's image, and returns its scale. `here` are its layer's definitions.
    fn replace_image(
        &mut self,
        stacking: &mut Stacking,
        new: Unscaled,
        image: &Image,
        row: &Row,
        here: &[Use],
        may_remark: bool,
    ) -> [f32; 2] {
        let (index, layer) = (self.inputs.index, image.file.layer());
        let own_rooted = || {
            here.iter()
                .enumerate()
                .rev()
                .filter(|(at, _)| stacking.is_trusted(stacking.chain.len() + at))
                .map(|(_, used)| used.definition())
                .filter(|definition| !Lineage::of(definition, &row.name).is_foreign())
        };
        let stated =
            own_rooted().find_map(|definition| definition.scale).or(new.scale).or(index.layers()[layer].manifest.scale);
        let own_cut = own_rooted().find(|definition| definition.has_cut());
        let below = stacking.retire(&row.name);
        let fit = Fit::new(&new, own_cut, stated, below.as_ref(), stacking.inheritance.as_ref());
        if let Some(message) = fit.remark.filter(|_| may_remark) {
            self.problems
                .push(index.blame(Problem::new(ProblemCode::SizeChanged, message).for_sprite(&row.name), image.file));
        }

        let mut sprite = new.sprite;
        sprite.rescale(over([1.0; 2], fit.scale));
        sprite.shipped = stacking.own.take().map(|own| own.shipped).unwrap_or_default();
        sprite.shipped.push((layer, fit.scale));
        if image.is_page() {
            sprite.properties.pack = Some(false);
        }
        if let Some(inheritance) = &mut stacking.inheritance {
            inheritance.heir = Some((sprite.size(), fit.tiles.is_some()));
            sprite.properties = sprite.properties.or(&inheritance.properties);
        }
        stacking.result = Some(sprite.clone());
        if let (Some(frame), Some(result)) = (fit.tiles, &mut stacking.result)
            && let Ok(frames) =
                cut::grid(&mut self.graph, sprite.frames[0], Grid::new(frame), [1.0; 2], &index.game().limits)
        {
            result.frames = frames;
        }
        (stacking.own, stacking.file, stacking.is_described) = (Some(sprite), Some(image.file), new.is_described);
        fit.scale
    }

    fn replay(&mut self, stacking: &mut Stacking, row: usize) {
        for at in 0..stacking.chain.len() {
            if stacking.chain[at].status != StepStatus::Cancelled {
                self.apply_link(stacking, row, Some(at));
            }
        }
    }

    /// Applies the link `at`, or else the last.
    fn apply_link(&mut self, stacking: &mut Stacking, row: usize, at: Option<usize>) {
        let at = at.unwrap_or(stacking.chain.len() - 1);
        let (earlier, [link, ..]) = stacking.chain.split_at_mut(at) else { return };
        let (located, definition) = (link.used.located, link.used.definition());
        let name = &self.table.rows[row].name;
        let lineage = Lineage::of(definition, name);
        if link.used.is_template() && !definition.has_source() {
            stacking.defaults.adopt(definition);
        }
        link.met = stacking.file.filter(|file| !lineage.is_foreign() && file.layer() > located.layer);
        // A later layer's sheet brings its own frames and timing.
        if lineage == Lineage::OwnImage
            && link.met.is_some()
            && stacking.own.as_ref().is_some_and(|own| own.frames.len() > 1)
            && let Some(result) = &mut stacking.result
        {
            result.properties = std::mem::take(&mut result.properties).or(&Properties::of(definition));
            (link.status, link.fault) = (StepStatus::Replaced, None);
            return;
        }
        // A mod pays for its own definitions, and for the base's where they work on its art.
        self.graph.payer =
            if located.layer > 0 { located.layer } else { stacking.result.as_ref().map_or(0, |result| result.layer) };
        let start = if lineage == Lineage::OwnImage { &stacking.own } else { &stacking.result };
        let context = Context { row, layer: located.layer, so_far: start.as_ref(), canvas: None };
        let applied = self.apply(definition, context).map(|mut sprite| {
            // An image's own layer gave it its `scale` already.
            if lineage.is_foreign() || link.unit.is_none() {
                self.apply_scale(&mut sprite, definition, &mut link.rescale);
            }
            sprite.resize(definition.size);
            sprite
        });
        match applied {
            Ok(mut sprite) => {
                if lineage != Lineage::SoFar {
                    earlier.iter_mut().for_each(Link::give_way);
                    // Between what the source brought and what this definition says.
                    sprite.properties = Properties::of(definition).or(&stacking.defaults).or(&sprite.properties);
                    stacking.is_foreign = lineage.is_foreign();
                }
                if let (None, Some(Reservation::Request(request))) = (&located.place, self.table.rows[row].reservation)
                    && located.key == *name
                {
                    sprite.mutation.clone_from(&request.mutation);
                }
                (link.status, link.fault, stacking.result) = (StepStatus::Applied, None, Some(sprite));
            }
            Err(fault) => {
                let is_explained = start.is_none()
                    && !lineage.is_foreign()
                    && (stacking.unreadable.is_some() || earlier.iter().any(|link| link.fault.is_some()));
                let is_for_others = link.used.is_template()
                    && (start.is_none() && !definition.has_source()
                        || matches!(&fault, Fault::Problem(problem) if problem.code == ProblemCode::MadeByCode));
                (link.status, link.fault) =
                    (StepStatus::Failed, Some(if is_explained || is_for_others { Fault::Silent } else { fault }));
            }
        }
    }

    /// A request for the name itself, which comes after every layer.
    pub(crate) fn apply_final_request(&mut self, row: usize) -> Option<Outcome> {
        let name = &self.table.rows[row].name;
        let Some(Reservation::Request(request)) = self.table.rows[row].reservation else { return None };
        let Some(Outcome::Sprite(mut sprite)) = self.outcomes[row].clone().filter(|_| request.is_for(name)) else {
            return None;
        };
        sprite.shipped.clear();
        self.graph.payer = sprite.layer;
        let valid = validate::check(&request.definition, false)
            .map_err(|fault| Problem::new(ProblemCode::DefinitionInvalid, fault).into());
        match valid.and_then(|()| {
            self.apply(&request.definition, Context { row, layer: 0, so_far: Some(&sprite), canvas: None })
        }) {
            Ok(sprite) => return Some(Outcome::Sprite(Planned { mutation: request.mutation.clone(), ..sprite })),
            Err(fault) => {
                let problem = self.problem(fault)?;
                self.problems.push(problem.in_mod(&self.inputs.index.layers()[sprite.layer].id).for_sprite(name));
            }
        }
        None
    }
}

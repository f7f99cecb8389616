//! What the names in a definition stand for.

use crate::common::layer_id::LayerId;
use crate::common::name::split_layer;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::format::definition::Definition;
use crate::pipeline::plan::budget::Author;
use crate::pipeline::plan::cost::Cost;
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::entry::Outcome;
use crate::pipeline::plan::facings::arrange;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::image::own_image;
use crate::pipeline::plan::image::read::ImageReader;
use crate::pipeline::plan::known::{Known, Outcomes};
use crate::pipeline::plan::names::row::Role;
use crate::pipeline::plan::names::table::{RowId, Table};
use crate::pipeline::plan::sprite::PlannedSprite;
use crate::pipeline::plan::view::{View, ViewId, Views};
use crate::pixels::Filter;

/// All that a definition can take pixels from.
#[derive(Clone, Copy)]
pub(crate) struct Sources<'a> {
    pub known: &'a Known<'a>,
    pub outcomes: &'a Outcomes,
    pub views: &'a Views,
}

/// Where a definition is being applied.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub sources: Sources<'a>,
    /// The one in which its sources are looked up.
    pub view: ViewId,
    /// The name being defined.
    pub row: RowId,
    pub author: Author,
    /// What the name itself means as a source.
    pub so_far: Option<&'a PlannedSprite>,
    /// For a part of a composite.
    pub canvas: Option<Canvas>,
    pub role: Role,
}

#[derive(Clone, Copy)]
pub(crate) struct Canvas {
    /// Logical.
    pub size: [f32; 2],
    pub scale: f32,
    pub payer: LayerId,
}

impl<'a> Context<'a> {
    /// For a definition that is no part of a composite, and not about a clip.
    pub fn new(
        sources: Sources<'a>,
        view: ViewId,
        row: RowId,
        author: Author,
        so_far: Option<&'a PlannedSprite>,
    ) -> Self {
        Self { sources, view, row, author, so_far, canvas: None, role: Role::Plain }
    }

    fn table(self) -> &'a Table<'a> {
        self.sources.known.table
    }

    fn view(self) -> &'a View {
        self.sources.views.get(self.view)
    }

    pub fn name(self) -> &'a str {
        &self.table().rows[self.row].name
    }

    /// How the name's group is sampled.
    pub fn filter(self) -> Filter {
        let groups = &self.sources.known.inputs.groups;
        groups[groups.of(self.table().rows[self.row].grouped_as())].filter
    }

    /// If the name is a clip: what its sprite has come to.
    pub fn sprite_of_clip(self) -> Option<&'a PlannedSprite> {
        self.final_result(self.table().sprite_of(self.row)?).ok()
    }

    /// Whether `definition` is that of a clip which takes some of its sprite's frames.
    pub fn takes_from_sheet(self, definition: &Definition) -> bool {
        matches!(self.role, Role::Declared(_))
            && definition.from.is_some()
            && definition.from.as_deref() == self.table().rows[self.row].clip_of.as_deref()
    }

    pub fn result_so_far(self, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
        let sprite = self.so_far.ok_or_else(|| self.unknown(self.name(), "has no image in this or a lower layer"))?;
        self.copy(sprite, draft)
    }

    fn copy(self, sprite: &PlannedSprite, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
        let payer = draft.budget.payer(self.author, sprite.supplier);
        draft.budget.charge(payer, Cost::TRIAL + sprite.copying())?;
        Ok(sprite.clone())
    }

    /// The frames of the sprites that match a glob.
    pub fn matches_of(self, pattern: &str, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
        let dependencies = self.sources.known.dependencies;
        let matches = dependencies.matches(pattern)?.iter().copied();
        let mut rows: Vec<_> =
            matches.filter(|&row| row != self.row && dependencies.has_pixels(row, self.view())).collect();
        if rows.is_empty() {
            return Err(Problem::new(ProblemCode::UnknownSource, format!("no sprite matches `{pattern}`")).into());
        }
        // Another mod's broken name was reported to that mod, and doesn't spoil the animation.
        let is_spoiler = |&row: &RowId| {
            self.table().rows[row].origin.is_some_and(|origin| origin.is_mod() && origin != self.author.layer)
                && matches!(self.sources.outcomes.get(row, self.view), Some(Outcome::Unreadable(_) | Outcome::Nothing))
        };
        if !rows.iter().all(is_spoiler) {
            rows.retain(|row| !is_spoiler(row));
        }
        self.concatenate(rows.into_iter().map(|row| &*self.table().rows[row].name), draft)
    }

    pub fn concatenate<'n>(
        self,
        names: impl Iterator<Item = &'n str>,
        draft: &mut Draft,
    ) -> Result<PlannedSprite, Fault> {
        let mut all = PlannedSprite::new(Vec::new(), self.author.layer);
        for name in names {
            let part = self.input(name, draft)?;
            draft.limits.check_frames((all.frames.len() + part.frames.len()) as u64)?;
            if all.frames.is_empty() {
                all.scale_by_layer.clone_from(&part.scale_by_layer);
                all.properties.anchor = part.properties.anchor;
            }
            all.absorb(&part);
            all.ramp = all.ramp.or(part.ramp);
            all.frames.extend(part.frames);
        }
        Ok(all)
    }

    /// A sprite whose pixels are to be read, which those that the game only promised can't be.
    pub fn input(self, reference: &str, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
        let sprite = self.lookup(reference, draft)?;
        if sprite.is_promised { Err(made_by_code(self.name())) } else { Ok(sprite) }
    }

    /// What `name` or `layer:name` stands for.
    pub fn lookup(self, reference: &str, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
        let (layer_id, name) = split_layer(reference);
        let row = self.table().find(name).ok_or_else(|| self.unknown(name, "is in no layer"))?;
        // A composite's part is a clip only where the mod that made it one is in view.
        let is_hidden = || self.role == Role::Derived && !self.sources.known.dependencies.has_pixels(row, self.view());
        let row = self.table().sprite_of(row).filter(|_| is_hidden()).unwrap_or(row);
        let (own, found) = (&self.table().rows[self.row], &self.table().rows[row]);
        let mut sprite = match layer_id {
            Some(id) => self.layers_image(id, row, draft)?,
            None if row == self.row => return self.result_so_far(draft),
            None => self.copy(self.final_result(row)?, draft)?,
        };
        if sprite.is_drawn_by_code() {
            return Err(made_by_code(name));
        }
        sprite.depth += 1;
        let is_its_sprite = layer_id.is_none() && own.clip_of.as_ref() == Some(&found.name);
        sprite.is_from_its_sprite = layer_id.is_none() && own.is_kin_of(found);
        sprite.history = None;
        let is_slice = is_its_sprite && matches!(self.role, Role::Declared(_));
        sprite.properties.pack.take_if(|_| !(is_slice && own.is_only_a_clip));
        // A clip counts frames as they were drawn.
        if !(is_slice || self.role == Role::Derived && found.clip_of.is_some()) {
            let payer = draft.budget.payer(self.author, sprite.supplier);
            arrange(&mut sprite, payer, draft)?;
        }
        Ok(sprite)
    }

    fn final_result(self, row: RowId) -> Result<&'a PlannedSprite, Fault> {
        if let Some(cycle) = self.sources.known.order.cycles.get(&(self.row, row)).filter(|_| !self.view().hides_any())
        {
            return Err(Problem::new(
                ProblemCode::DefinitionCycle,
                format!("each of these is made from the next: {cycle}"),
            )
            .into());
        }
        match self.sources.outcomes.get(row, self.view) {
            Some(Outcome::Sprite(sprite)) => Ok(sprite),
            Some(Outcome::Unreadable(layer)) => Err(Fault::Unreadable(*layer)),
            Some(Outcome::Nothing) => Err(Fault::Silent),
            None => Err(Fault::Unplanned),
        }
    }

    fn layers_image(self, id: &str, row: RowId, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
        let (catalog, row) = (self.table().catalog, &self.table().rows[row]);
        let layer = catalog.layer_meant(id, row.images).ok_or_else(|| Fault::UnknownLayer(id.to_owned()))?;
        draft.budget.charge(self.author.layer, Cost::DEFINITION.times(row.definitions.len() + row.images.len()))?;
        let reader = ImageReader { catalog, survey: self.sources.known.survey, view: self.view() };
        let missing = || Problem::new(ProblemCode::UnknownSource, format!("`{id}` has no image called `{}`", row.name));
        self.copy(&own_image(row, layer, reader, draft)?.ok_or_else(missing)?, draft)
    }

    fn unknown(self, name: &str, why: &'static str) -> Fault {
        if self.sources.known.trusted.matches(name) { Fault::Silent } else { Fault::UnknownName(name.to_owned(), why) }
    }
}

pub(super) fn made_by_code(name: &str) -> Fault {
    Problem::new(ProblemCode::MadeByCode, format!("`{name}` is drawn by the game's code, after all definitions")).into()
}

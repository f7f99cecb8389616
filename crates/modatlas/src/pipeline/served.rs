//! Finished art as image files, for code that loads by path. It needs no build, and no page.

mod grid;

use foldhash::HashMap;

use super::error::BuildError;
use super::inputs::Inputs;
use super::load::follow_alone;
use super::options::BuildOptions;
use super::plan::Plan;
use super::plan::by_path::PathArt;
use super::plan::recipes::{Op, Recipes};
use super::reserve::{Reservation, Reservations};
use super::survey::Survey;
use crate::catalog::Catalog;
use crate::catalog::inner::{FileId, Image};
use crate::common::digest::Digest;
use crate::common::layer_id::LayerId;
use crate::common::name::{Name, key_of, normalize};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{Size, area};
use crate::pixels::edit::geometry;
use crate::pixels::encode::FileForm;
use crate::pixels::{Filter, Pixmap, shrink};
use crate::platform::pace::block_on;
use crate::platform::workers::in_pool;
use crate::stack::Stack;
use crate::stack::layer_file::LayerFile;

/// The images of one stack, as a game's own loaders should get them.
pub struct ServedImages {
    inputs: Inputs,
    /// Of all the paths that a mod has a say in.
    plan: Plan,
    /// Its problems with images, by name.
    problems: HashMap<Name, Vec<Problem>>,
}

/// What [`ServedImages`] can make.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// What the game has shipped at this path, with the mods' say.
    Path(String),
    /// A PNG of so many columns and rows, through which a sprite's first facing plays once.
    Grid(String, [u32; 2]),
}

/// An image file that has been made.
#[derive(Default)]
pub struct ServedImage {
    /// `None` where there is nothing to make, or the base's file is right as it is.
    pub bytes: Option<Vec<u8>>,
    /// Whether the art has more pixels than the file.
    pub is_sharper: bool,
    /// Of the mods that gave way.
    pub problems: Vec<Problem>,
}

impl ServedImages {
    /// Reads the definitions, and the headers of the images that mods have a say in.
    pub fn new(stack: &Stack) -> Self {
        block_on(in_pool(stack.0.game.threads, async || {
            let mut reservations = Reservations::new();
            reservations.select_none();
            let in_code = stack.0.game.code_definitions();
            reservations
                .explicit
                .extend(in_code.iter().map(|(name, it)| (name.clone(), Reservation::Definition(it.clone()))));
            let (catalog, options) = (Catalog::without_lints(stack.clone()).await, BuildOptions::default());
            let mut inputs = Inputs::new(&catalog, reservations, &options, catalog.0.memory);
            inputs.reservations.is_for_paths = true;
            let plan = loop {
                match Plan::new(&inputs, &mut Survey::new(false), false).await {
                    Err(BuildError::StartAgain(smaller)) => inputs.catalog = smaller,
                    plan => break plan.expect("nothing can cancel it"),
                }
            };
            inputs.reservations.is_for_paths = false;
            Self { problems: problems_by_name(&plan), inputs, plan }
        }))
    }

    /// What it is made of: a number that stands for all the steps, and the files. It decodes nothing.
    pub fn ingredients(&self, wanted: &Wanted) -> (Digest, Vec<LayerFile<'_>>) {
        let (catalog, name) = (self.inputs.catalog(), self.name_of(wanted));
        let steps = match wanted {
            Wanted::Path(path) => key_of(path).and_then(|key| self.plan.paths.get(&key)).map(|art| self.steps_of(art)),
            Wanted::Grid(_, cells) => name
                .as_ref()
                .and_then(|name| grid::steps(&self.plan_alone(name, &mut Survey::new(false))?, name, *cells)),
        };
        let recipes = steps.iter().flat_map(|steps| steps.all());
        let decoded = recipes.filter_map(|it| if let Op::Decode { file, .. } = it.op { Some(file) } else { None });
        // Any of these may take over from one that is damaged.
        let of_name = name.and_then(|name| catalog.images.get(&name)).into_iter().flatten().flat_map(Image::files);
        let digest = steps.as_ref().and_then(|steps| steps.all().last()).map_or(0, |last| last.digest);
        (digest, decoded.chain(of_name).map(|file| self.file(file)).collect())
    }

    /// Decodes and edits on the caller's thread.
    pub fn make(&self, wanted: &Wanted) -> ServedImage {
        let Some(name) = self.name_of(wanted) else { return ServedImage::default() };
        let (mut survey, mut own_plan) = (Survey::new(false), None);
        if matches!(wanted, Wanted::Grid(..)) {
            own_plan = self.plan_alone(&name, &mut survey);
        }
        loop {
            let plan = own_plan.as_ref().unwrap_or(&self.plan);
            let own_problems = own_plan.as_ref().map(problems_by_name);
            let problems = own_problems.as_ref().unwrap_or(&self.problems).get(&name).cloned().unwrap_or_default();
            let made = match wanted {
                Wanted::Path(path) => {
                    key_of(path).and_then(|key| plan.paths.get(&key)).map(|art| self.file_of(art, plan))
                }
                Wanted::Grid(_, cells) => grid::steps(plan, &name, *cells).map(|steps| self.png_of(&steps)),
            };
            let broken = match made {
                Some(Err(broken)) if !broken.is_empty() => broken,
                Some(Ok(image)) => return ServedImage { problems: [problems, image.problems].concat(), ..image },
                None if matches!(wanted, Wanted::Grid(..)) && problems.is_empty() => {
                    let problem = Problem::new(
                        ProblemCode::UnknownSource,
                        format!("there is no sprite `{name}` to lay out as a grid"),
                    );
                    return ServedImage { problems: vec![problem.for_sprite(&name)], ..ServedImage::default() };
                }
                _ => return ServedImage { problems, ..ServedImage::default() },
            };
            let files = broken.iter().map(|(file, _)| *file).collect();
            block_on(survey.cover(&self.inputs, files));
            broken.into_iter().for_each(|(file, problem)| survey.condemn(self.inputs.catalog(), file, problem));
            own_plan = Some(self.plan_alone(&name, &mut survey).unwrap_or_default());
        }
    }

    fn name_of(&self, wanted: &Wanted) -> Option<Name> {
        match wanted {
            Wanted::Path(path) => Some(self.plan.paths.get(&key_of(path)?)?.name.clone()),
            Wanted::Grid(name, _) => Some(self.inputs.catalog().renamer.current(&normalize(name)).into()),
        }
    }

    fn plan_alone(&self, name: &Name, survey: &mut Survey) -> Option<Plan> {
        let Inputs { catalog, reservations, options, memory, .. } = &self.inputs;
        let inputs =
            Inputs { extra: vec![name.clone()], ..Inputs::new(catalog, reservations.clone(), options, *memory) };
        block_on(Plan::new(&inputs, survey, false)).ok()
    }

    fn file(&self, id: FileId) -> LayerFile<'_> {
        let catalog = self.inputs.catalog();
        let (layer, file) = catalog.file(id);
        LayerFile::new(layer, file, catalog.game())
    }

    fn steps_of(&self, art: &PathArt) -> Recipes {
        self.plan.recipes.leading_to(&[art.recipe()]).0
    }

    fn file_of(&self, art: &PathArt, plan: &Plan) -> Result<ServedImage, Broken> {
        let (recipe, shipped) = (&plan.recipes[art.recipe()], self.file(art.shipped));
        let bare = if let Op::Decode { file, .. } = recipe.op { Some(file) } else { None };
        let is_of_base = !art.shipped.layer().is_mod();
        if bare == Some(art.shipped) && art.shipped.layer() == LayerId::BASE {
            return Ok(ServedImage::default());
        }
        let image = follow_alone(&plan.recipes.leading_to(&[art.recipe()]).0, &self.inputs)?;
        let form = is_of_base.then(|| FileForm::of(&shipped.read().ok()?, shipped.path())).flatten();
        let form = form.unwrap_or(FileForm::by_extension(shipped.path(), art.shipped_size));
        let as_it_is = bare
            .map(|file| self.file(file))
            .filter(|_| form.is_lossy())
            .and_then(|file| file.read().ok().filter(|bytes| form.is_form_of(bytes, file.path())));
        let is_sharper = area(image.size()) > area(art.shipped_size);
        Ok(match as_it_is {
            Some(bytes) => ServedImage { bytes: Some(bytes), ..ServedImage::default() },
            None => ServedImage { is_sharper, ..encoded(at_size(image, art.shipped_size), form) },
        })
    }

    fn png_of(&self, steps: &Recipes) -> Result<ServedImage, Broken> {
        let image = follow_alone(steps, &self.inputs)?;
        let form = FileForm::png(image.size());
        Ok(encoded(image, form))
    }
}

/// The files that have failed to decode.
type Broken = Vec<(FileId, Box<Problem>)>;

/// Neither way mixes the texels of two tiles.
fn at_size(image: Pixmap, size: Size) -> Pixmap {
    if image.size() == size {
        image
    } else if image.width() >= size[0] && image.height() >= size[1] {
        shrink::averaged(&image, size)
    } else {
        geometry::resized(&image, size, Filter::Nearest)
    }
}

fn encoded(image: Pixmap, form: FileForm) -> ServedImage {
    match form.encode(image) {
        Ok(bytes) => ServedImage { bytes: Some(bytes), ..ServedImage::default() },
        Err(error) => {
            let problem =
                Problem::new(ProblemCode::ImageUnfit, format!("the art can't be put in its file's format: {error}"));
            ServedImage { problems: vec![problem], ..ServedImage::default() }
        }
    }
}

fn problems_by_name(plan: &Plan) -> HashMap<Name, Vec<Problem>> {
    use ProblemCode::{ImageUnfit, ImageUnreadable, LimitExceeded};
    let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
    for problem in
        plan.problems.to_vec().iter().filter(|it| matches!(it.code, ImageUnfit | ImageUnreadable | LimitExceeded))
    {
        problem.sprites().for_each(|name| by_name.entry(name.into()).or_default().push(problem.clone()));
    }
    by_name
}

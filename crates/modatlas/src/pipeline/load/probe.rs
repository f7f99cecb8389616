//! Finding the damaged images below a damaged one. Else each would take a plan of its own.

use foldhash::HashSet;

use super::worker::{LoadJob, Worker};
use crate::catalog::inner::{FileId, Image, ImageKind};
use crate::common::problem::Problem;
use crate::common::size::area;
use crate::pipeline::survey::Survey;
use crate::pixels::Pixmap;
use crate::platform::workers;

/// An image that is larger than this, and than the one above it, waits for a plan to allow for its memory.
const SMALL_PIXELS: u64 = 1 << 20;

/// Decodes the images that would take the place of the `broken` ones, down to the first that works.
pub(crate) async fn damaged_below(
    broken: &HashSet<FileId>,
    survey: &Survey,
    job: &LoadJob<'_>,
) -> Vec<(FileId, Box<Problem>)> {
    let from_broken = |images: &'_ Vec<Image>| Some(images.iter().position(|image| broken.contains(&image.file))? + 1);
    let stacks = job.inputs.catalog().images.values().filter_map(|images| Some(&images[..from_broken(images)?]));
    let probe = async |images: &[Image]| {
        let (mut worker, mut damaged, mut largest) = (Worker::new(job), Vec::new(), None);
        for image in images.iter().rev().take_while(|image| !matches!(image.kind, ImageKind::Region(..))) {
            let Some(header) = survey.sound_header(image.file) else { continue };
            let Some(largest) = largest else {
                largest = Some(area(header.size).max(SMALL_PIXELS));
                continue;
            };
            if area(header.size) > largest || job.inputs.progress().is_cancelled() {
                break;
            }
            let Err(problem) = worker.decode(image.file, header, None, &mut Pixmap::default()).await else { break };
            damaged.push((image.file, job.inputs.catalog().blame(*problem, image.file).into()));
        }
        damaged
    };
    workers::map_async(stacks.collect(), probe).await.concat()
}

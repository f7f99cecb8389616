//! What each loading thread does.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::cell::{CellStore, Form, Stored, Workbench};
use super::schedule::Schedule;
use crate::build::options::Groups;
use crate::build::plan::recipes::{Graph, Node, NodeId, Op};
use crate::build::progress::{Progress, Stage};
use crate::build::reserve::FramePlace;
use crate::build::store::Piece;
use crate::build::survey::Header;
use crate::catalog::index::{FileId, Index};
use crate::common::digest::{Digest, hash_content};
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::area;
use crate::pixels::Pixmap;
use crate::pixels::decode::{self, Motion, guarded};
use crate::pixels::edit::blend::{self, Placed};
use crate::platform::workers::{self, lock};
use crate::stack::files::error::read_problem;

/// A thread keeps more than this only while the frames are about as large.
const KEPT_PIXELS: usize = 1 << 18;

pub(crate) struct Job<'a> {
    pub index: &'a Index,
    pub graph: &'a Graph,
    pub groups: &'a Groups,
    pub store: &'a CellStore,

    pub progress: &'a Progress,
    /// Sorted by node.
    pub wanted: &'a [(NodeId, Form)],
}

pub(crate) enum Failure {
    File(FileId, Box<Problem>),
    Mutation(crate::common::name::Name, Box<Problem>),
}

#[derive(Default)]
pub(crate) struct Outputs {
    pub stored: Vec<((Digest, Form), Stored)>,
    pub failures: Vec<Failure>,
    pub animated: Vec<FileId>,
    /// A file was not as surveyed, so the result must not be cached under the survey's hashes.
    pub is_unsettled: bool,
}

/// Runs on every thread of the current pool, and returns what each made. `kept` holds files that
/// need not be read again.
pub(crate) fn run(job: &Job, mut kept: HashMap<FileId, Piece>) -> Vec<Outputs> {
    let needed = job.graph.needed_by(job.wanted.iter().map(|(node, _)| *node));
    let steps = needed.iter().filter(|&&needed| needed).count();
    // Each is dropped once it is decoded, and the rest now, so they go as fast as the store grows.
    let nodes = job.graph.nodes.iter().zip(&needed);
    let files: Vec<_> = nodes
        .map(|(node, needed)| match node.op {
            Op::Decode { file, .. } if *needed => Mutex::new(kept.remove(&file)),
            _ => Mutex::new(None),
        })
        .collect();
    drop(kept);
    let stage = job.progress.enter(Stage::Load, steps);
    let schedule = Schedule::new(job.graph, &needed, job.index.game().limits.decoding_bytes);
    workers::on_each(|| {
        let _stop = schedule.stop_on_drop();
        let mut worker = Worker {
            job,
            file: Vec::new(),
            spare: Pixmap::default(),
            bench: Workbench::default(),
            outputs: Outputs::default(),
        };
        let mut finished = None;
        while let Some(task) = schedule.next(finished).filter(|_| !job.progress.is_cancelled()) {
            let node = &job.graph.nodes[task.node as usize];
            let mut frame = task.inputs.and_then(|inputs| {
                let kept = lock(&files[task.node as usize]).take();
                worker.draw(node, inputs, kept).map_err(|failure| worker.outputs.failures.push(failure)).ok()
            });
            if let Some(frame) = &frame {
                worker.store(task.node, frame);
            }
            if let Some(unused) = frame.take_if(|_| !task.has_users) {
                worker.spare = unused;
            }
            finished = Some((task.node, frame.map(Arc::new)));
            stage.step();
        }
        worker.outputs
    })
}

struct Worker<'a> {
    job: &'a Job<'a>,
    file: Vec<u8>,
    spare: Pixmap,
    bench: Workbench,
    outputs: Outputs,
}

impl Worker<'_> {
    fn draw(&mut self, node: &Node, mut inputs: Vec<Arc<Pixmap>>, kept: Option<Piece>) -> Result<Pixmap, Failure> {
        Ok(match &node.op {
            Op::Decode { file, header, .. } => self
                .decode(*file, header, kept)
                .map_err(|problem| Failure::File(*file, self.job.index.blame(*problem, *file).into()))?,
            Op::Given { image, .. } => (**image).clone(),
            Op::Promised(_) => unreachable!("a promised frame is never wanted, and never an input"),
            Op::Shape(shape, color) => shape.draw(node.size, *color),
            Op::Edit(edit) => edit.apply(&inputs[0], inputs.get(1).map(|mask| &**mask), node.size),
            Op::Composite(places) => {
                let layers: Vec<_> =
                    inputs.iter().zip(places).map(|(image, &(at, blend))| Placed { image, at, blend }).collect();
                blend::composite(node.size, &layers)
            }
            &Op::Mutate { ref name, ref mutation, index, total, scale } => {
                let mut frame = Arc::unwrap_or_clone(inputs.swap_remove(0));
                let failure = |problem: Problem| Failure::Mutation(name.clone(), problem.for_sprite(name).into());
                catch_unwind(AssertUnwindSafe(|| mutation(&mut frame, FramePlace { index, total, scale }))).map_err(
                    |panic| {
                        let words = panic
                            .downcast_ref::<String>()
                            .map(String::as_str)
                            .or(panic.downcast_ref::<&str>().copied());
                        failure(Problem::new(
                            ProblemCode::MutationPanicked,
                            format!("the mutation panicked on frame {index}: {}", words.unwrap_or("no message")),
                        ))
                    },
                )?;
                self.job.index.game().limits.check_image(frame.size()).map_err(|problem| failure(*problem))?;
                if area(frame.size()) == 0 { Pixmap::new(1, 1) } else { frame }
            }
        })
    }

    fn decode(&mut self, id: FileId, header: &Header, kept: Option<Piece>) -> Result<Pixmap, Box<Problem>> {
        let (layer, file) = self.job.index.file(id);
        let read = if kept.is_some() {
            Ok(())
        } else {
            layer.files.read_into(file, self.job.index.game().limits.file_bytes, &mut self.file)
        };
        let bytes = kept.as_ref().map_or(&self.file[..], Piece::bytes);
        self.outputs.is_unsettled |=
            read.is_err() || header.content.is_some_and(|content| content != hash_content(bytes));
        read.map_err(|error| read_problem(&error, ProblemCode::ImageUnreadable))?;
        let ([width, height], pixels) = (header.size, area(header.size) as usize);
        // Fresh memory is untouched until it is decoded into, so a file that lies costs little.
        let mut image = if pixels <= KEPT_PIXELS.max(self.spare.texels.len()) {
            std::mem::take(&mut self.spare)
        } else {
            Pixmap::new(width, height)
        };
        image.reshape(header.size);
        image.release_excess(KEPT_PIXELS);
        if guarded(|| decode::decode(bytes, &file.key, &mut image))? == Motion::Animated {
            self.outputs.animated.push(id);
        }
        Ok(image)
    }

    fn store(&mut self, node: NodeId, frame: &Pixmap) {
        let Job { wanted, graph, groups, store, .. } = self.job;
        let forms =
            wanted[wanted.partition_point(|(other, _)| *other < node)..].iter().take_while(|(other, _)| *other == node);
        for &(_, form) in forms {
            let stored = self.bench.store(frame, form, &groups.0[form.group as usize], store);
            self.outputs.stored.push(((graph.nodes[node as usize].digest, form), stored));
        }
        self.bench.release_excess(KEPT_PIXELS);
    }
}

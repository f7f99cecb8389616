//! The last step of a full build, and what the cache keeps of it.

use crate::atlas::page::Page;
use crate::common::digest::Digest;
use crate::pipeline::error::BuildError;
use crate::pipeline::fit::fit;
use crate::pipeline::inputs::Inputs;
use crate::pipeline::loader::{Loader, Resolved};
use crate::pipeline::resolve::Contents;
use crate::pipeline::reuse::basis::Findings;
use crate::pipeline::reuse::{blueprint, key};
use crate::platform::memory::SharedBytes;

pub(super) struct Drawn {
    pub pages: Vec<Page>,
    pub contents: Contents,
    pub findings: Findings,
    pub from_cache: bool,
    pub new_chunks: Vec<(Digest, SharedBytes)>,
}

impl Drawn {
    /// From a blueprint, if the cache has all that it calls for.
    pub async fn recall(key: Digest, inputs: &Inputs) -> Option<Self> {
        let (pages, contents, findings) = blueprint::follow(key, inputs).await.ok()?;
        (!inputs.progress().is_cancelled()).then(|| {
            inputs.progress().reach(1.0);
            Self { pages, contents, findings, from_cache: true, new_chunks: Vec::new() }
        })
    }

    /// Without a cache, the findings are made only if they are wanted.
    pub async fn new(loader: &mut Loader, key: Option<Digest>, wants_findings: bool) -> Result<Self, BuildError> {
        let blueprint_key = if key::needs_code(&loader.inputs) { None } else { key };
        let wants_findings = wants_findings || blueprint_key.is_some();
        let (resolved, findings) = loop {
            let packed = fit(loader, |plan, _| plan.packed()).await?;
            let mut findings =
                if wants_findings { Findings::of(&loader.plan, &loader.inputs).await } else { Findings::default() };
            findings.remarks.clone_from(&packed.described.remarks);
            match loader.draw(packed).await? {
                Ok(resolved) => break (resolved, findings),
                Err(_) => loader.frames.has_missed = true,
            }
        };
        let Resolved { pages, layout, contents, mut new_chunks } = resolved;
        let shelf = loader.inputs.shelf.as_ref();
        if let Some((shelf, key)) = shelf.zip(blueprint_key)
            && !shelf.has(key)
        {
            new_chunks.extend(blueprint::write(&layout, &contents, &findings).map(|bytes| (key, bytes)));
        }
        let from_cache = shelf.is_some() && !loader.frames.has_missed;
        Ok(Self { pages, contents, findings, from_cache, new_chunks })
    }
}

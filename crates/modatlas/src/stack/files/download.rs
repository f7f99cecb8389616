//! Fetching a bundle's files, a few at a time.

use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::task::Poll;
use std::time::Duration;

use super::index::{BUNDLE_FOLDER, INDEX_FILE, Index};
use super::piece::Piece;
use crate::platform::HAS_THREADS;
use crate::platform::clock::Stopwatch;
use crate::platform::pace::{self, give_way, pause_before};
use crate::platform::workers::lock;

/// As many as a browser asks of one server.
const AT_ONCE: usize = 6;

/// In bytes a second. Nothing tells how far a single download is, so one that is slower counts as stalled.
const SLOWEST: u64 = 32 << 10;

/// Starts reading a file below the asset root.
pub type Fetch = dyn Fn(String) -> Pin<Box<dyn Future<Output = io::Result<Vec<u8>>>>> + Send + Sync;

pub(crate) struct Downloader {
    fetch: Box<Fetch>,
    /// Two builds take turns, or both would fetch the same files.
    is_busy: AtomicBool,
    /// The bytes that have been dealt with, and all that are wanted, while pieces are being fetched.
    progress: Mutex<Option<(u64, u64)>>,
}

/// The right to download.
pub(crate) struct Turn<'a>(&'a Downloader);

impl Downloader {
    pub fn new(fetch: Box<Fetch>) -> Self {
        Self { fetch, is_busy: false.into(), progress: None.into() }
    }

    pub fn fraction(&self) -> Option<f32> {
        lock(&self.progress).map(|(done, all)| done as f32 / all.max(1) as f32)
    }

    pub async fn turn(&self) -> io::Result<Turn<'_>> {
        if !HAS_THREADS && !pace::is_stepping() {
            return Err(io::Error::other("it has not been downloaded, and a call that blocks can't wait for that"));
        }
        while self.is_busy.swap(true, Relaxed) {
            give_way().await;
        }
        Ok(Turn(self))
    }
}

impl Turn<'_> {
    pub async fn index(&self) -> io::Result<Index> {
        let path = format!("{BUNDLE_FOLDER}/{INDEX_FILE}");
        let index = async { Index::read(&(self.0.fetch)(path.clone()).await?).await };
        index.await.map_err(|error| {
            let remedy = "run `modatlas bundle GAME --out DIR`, and serve the game from DIR";
            io::Error::other(format!("`{path}` can't be used ({error}). A browser can't list folders, so {remedy}"))
        })
    }

    /// Fetches each layer's pieces, until one of them fails. Returns that failure for each layer.
    pub async fn pieces(&self, layers: &[Vec<Arc<Piece>>], wait: Duration) -> Vec<Option<io::Error>> {
        let wanted = layers.iter().enumerate().flat_map(|(layer, pieces)| pieces.iter().map(move |it| (layer, it)));
        let mut wanted = wanted.filter(|(_, piece)| !piece.has_arrived());
        let (mut done, all) = (0, wanted.clone().map(|(_, piece)| u64::from(piece.length)).sum());
        let (mut failures, mut running): (Vec<_>, _) = (layers.iter().map(|_| None).collect(), Vec::new());
        loop {
            while running.len() < AT_ONCE
                && let Some((layer, piece)) = wanted.find(|(layer, _)| failures[*layer].is_none())
            {
                running.push((layer, piece, (self.0.fetch)(format!("{BUNDLE_FOLDER}/{}", piece.file_name()))));
            }
            let Some(largest) = running.iter().map(|(_, piece, _)| piece.length).max() else { return failures };
            *lock(&self.0.progress) = Some((done, all));
            // The poll that finds one finished also copies it.
            pause_before(u64::from(largest)).await;
            let under_way: u64 = running.iter().map(|(_, piece, _)| u64::from(piece.length)).sum();
            let mut patience = Patience::new(wait + Duration::from_millis(under_way * 1000 / SLOWEST));
            let (at, download) = poll_fn(|context| {
                let mut polled = running.iter_mut().map(|(.., download)| download.as_mut().poll(context)).enumerate();
                polled.find(|(_, poll)| poll.is_ready()).map_or_else(
                    // The oldest has had the longest.
                    || patience.poll().map(|error| (0, Err(error))),
                    |(at, poll)| poll.map(|it| (at, it)),
                )
            })
            .await;
            let (layer, piece, _) = running.remove(at);
            if let Err(error) = async { piece.receive(download?).await }.await {
                let message = format!("`{BUNDLE_FOLDER}/{}` can't be downloaded: {error}", piece.file_name());
                failures[layer].get_or_insert(io::Error::other(message));
            }
            done += u64::from(piece.length);
        }
    }
}

struct Patience {
    left: Duration,
    last_poll: Stopwatch,
}

impl Patience {
    fn new(left: Duration) -> Self {
        Self { left, last_poll: Stopwatch::start() }
    }

    fn poll(&mut self) -> Poll<io::Error> {
        // A hidden tab has no frames, and its downloads don't go on without them.
        let waited =
            std::mem::replace(&mut self.last_poll, Stopwatch::start()).elapsed().min(Duration::from_millis(250));
        self.left = self.left.saturating_sub(waited);
        if self.left.is_zero() { Poll::Ready(io::Error::other("it has stalled")) } else { Poll::Pending }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        *lock(&self.0.progress) = None;
        self.0.is_busy.store(false, Relaxed);
    }
}

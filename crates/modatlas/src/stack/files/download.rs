//! Fetching a bundle's files, a few at a time.

use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};
use std::task::Poll;
use std::time::Duration;

use super::index::{INDEX_FILE, Index};
use super::piece::{BUNDLE_FOLDER, Piece};
use crate::platform::HAS_THREADS;
use crate::platform::clock::Stopwatch;
use crate::platform::pace::{self, give_way, pause_before};
use crate::platform::workers::lock;

/// As many as a browser asks of one server.
const AT_ONCE: usize = 6;

/// In bytes a second. Nothing tells how far a single download is, so one that is slower counts as stalled.
const SLOWEST: u64 = 32 << 10;

pub(crate) const TRY_AGAIN: &str = "check the connection, and reload the page: the game may have been updated";

/// Starts reading a URL below the asset root. What the server doesn't have is `NotFound`.
pub type Fetch = dyn Fn(String) -> Pin<Box<dyn Future<Output = io::Result<Vec<u8>>>>> + Send + Sync;

pub(crate) struct Downloader {
    fetch: Box<Fetch>,
    /// For a call that blocks, where no thread can wait for `fetch`.
    fetch_at_once: OnceLock<Box<Fetch>>,
    /// Two builds take turns, or both would fetch the same files.
    is_busy: AtomicBool,
    /// The bytes that have been dealt with, and all that are wanted, while pieces are being fetched.
    progress: Mutex<Option<(u64, u64)>>,
}

/// The right to download.
pub(crate) struct Turn<'a>(&'a Downloader);

impl Downloader {
    pub fn new(fetch: Box<Fetch>) -> Self {
        Self { fetch, fetch_at_once: OnceLock::new(), is_busy: false.into(), progress: None.into() }
    }

    pub fn fetch_at_once_with(&self, fetch: Box<Fetch>) {
        _ = self.fetch_at_once.set(fetch);
    }

    pub async fn piece(&self, piece: &Piece) -> io::Result<()> {
        download(&self.fetch, piece).await
    }

    /// As [`piece`](Self::piece), but it blocks.
    pub fn piece_at_once(&self, piece: &Piece) -> io::Result<()> {
        match self.fetch_at_once.get() {
            Some(fetch) => pace::block_on(download(fetch, piece)),
            None if HAS_THREADS => pace::block_on(self.piece(piece)),
            None => Err(cannot_wait()),
        }
    }

    pub fn fraction(&self) -> Option<f32> {
        lock(&self.progress).map(|(done, all)| done as f32 / all.max(1) as f32)
    }

    pub async fn turn(&self) -> io::Result<Turn<'_>> {
        if !HAS_THREADS && !pace::is_stepping() {
            return Err(cannot_wait());
        }
        while self.is_busy.swap(true, Relaxed) {
            give_way().await;
        }
        Ok(Turn(self))
    }
}

fn cannot_wait() -> io::Error {
    io::Error::other("it has not been downloaded, and a call that blocks can't wait for that")
}

/// If none of its addresses has it, the error is that of the first.
async fn download(fetch: &Fetch, piece: &Piece) -> io::Result<()> {
    let mut failure = None;
    for address in piece.addresses() {
        match async { piece.receive(fetch(address.clone()).await?).await }.await {
            Ok(()) => return Ok(()),
            Err(error) => _ = failure.get_or_insert_with(|| not_downloaded(&address, error)),
        }
    }
    failure.map_or(Ok(()), Err)
}

fn not_downloaded(address: &str, cause: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("`{address}` can't be downloaded: {cause}"))
}

impl Turn<'_> {
    pub async fn index(&self) -> io::Result<Index> {
        let path = format!("{BUNDLE_FOLDER}/{INDEX_FILE}");
        let index = async { Index::read(&(self.0.fetch)(path.clone()).await?).await };
        index.await.map_err(|error| {
            if error.kind() != io::ErrorKind::NotFound {
                return not_downloaded(&path, format!("{error}; {TRY_AGAIN}"));
            }
            let remedy = "run `modatlas bundle GAME --out DIR`, and serve the game from DIR";
            io::Error::other(format!("`{path}` is not there ({error}). A browser can't list folders, so {remedy}"))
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
                running.push((layer, piece, Box::pin(self.0.piece(piece))));
            }
            let Some(largest) = running.iter().map(|(_, piece, _)| piece.length).max() else { return failures };
            *lock(&self.0.progress) = Some((done, all));
            // The poll that finds one finished also copies it.
            pause_before(2 * u64::from(largest)).await;
            let under_way: u64 = running.iter().map(|(_, piece, _)| u64::from(piece.length)).sum();
            let mut patience = Patience::new(wait + Duration::from_millis(under_way * 1000 / SLOWEST));
            let finished = poll_fn(|context| {
                let mut polled = running.iter_mut().map(|(.., download)| download.as_mut().poll(context)).enumerate();
                match polled.find(|(_, poll)| poll.is_ready()) {
                    Some((at, poll)) => poll.map(|result| Some((at, result))),
                    None => patience.poll().map(|()| None),
                }
            });
            let finished = finished.await;
            // The oldest has had the longest.
            let stalled = || (0, Err(not_downloaded(&running[0].1.addresses()[0], "it has stalled")));
            let (at, result) = finished.unwrap_or_else(stalled);
            let (layer, piece, _) = running.remove(at);
            if let Err(error) = result {
                failures[layer].get_or_insert(error);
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

    fn poll(&mut self) -> Poll<()> {
        // A hidden tab has no frames, and its downloads don't go on without them.
        let waited =
            std::mem::replace(&mut self.last_poll, Stopwatch::start()).elapsed().min(Duration::from_millis(250));
        self.left = self.left.saturating_sub(waited);
        if self.left.is_zero() { Poll::Ready(()) } else { Poll::Pending }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        *lock(&self.0.progress) = None;
        self.0.is_busy.store(false, Relaxed);
    }
}

//! A static host, for this machine alone.

use std::fs::File;
use std::path::{Component, Path};
use std::thread;

use anyhow::{Result, anyhow};
use tiny_http::{Header, Request, Response, Server};

pub fn serve(site: &Path, port: u16, query: &str) -> Result<()> {
    let server = Server::http(("127.0.0.1", port)).map_err(|error| anyhow!("can't serve on port {port}: {error}"))?;
    println!("Open http://127.0.0.1:{port}/{query}");
    thread::scope(|scope| server.incoming_requests().for_each(|request| _ = scope.spawn(|| answer(site, request))));
    Ok(())
}

fn answer(site: &Path, request: Request) {
    let asked = request.url().split('?').next().unwrap_or_default().trim_start_matches('/');
    let asked = percent_encoding::percent_decode_str(asked).decode_utf8_lossy().into_owned();
    let path = Path::new(if asked.is_empty() { "index.html" } else { &asked });
    let is_within = path.components().all(|part| matches!(part, Component::Normal(_))) && site.join(path).is_file();
    let Some(file) = is_within.then(|| File::open(site.join(path)).ok()).flatten() else {
        _ = request.respond(Response::empty(404));
        return;
    };
    let kind = match path.extension().and_then(|extension| extension.to_str()) {
        Some("html") => "text/html",
        Some("js") => "text/javascript",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    };
    let header = |name: &str, value: &str| Header::from_bytes(name, value).expect("both are ASCII");
    // The page's bar needs the length, which chunks don't have.
    let response = Response::from_file(file).with_chunked_threshold(usize::MAX);
    _ = request
        .respond(response.with_header(header("Content-Type", kind)).with_header(header("Cache-Control", "no-cache")));
}

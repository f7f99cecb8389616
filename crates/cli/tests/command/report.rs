use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use serde_json::{Value, json};

use crate::support::*;

const MARKUP: &str = "</script><img src=x onerror=alert(1)><i>&amp;";

/// A red and green animation that `winter` paints blue and `zoo` then whitens, and many stills.
fn reported_game() -> Folder {
    let game = Folder::game();
    game.drawing("assets/images/flag.png", [8, 4], |x, _| if x < 4 { RED } else { GREEN });
    game.file("assets/sprites/a.ron", r#"{"flag": (strip: Horizontal, fps: 10)}"#);
    game.image("mods/winter/images/flag.png", [8, 4], BLUE);
    game.file("mods/winter/mod.ron", &format!(r#"(name: "{MARKUP}", description: "{MARKUP}", authors: ["{MARKUP}"])"#));
    let aliases: String = (0..1000).map(|number| format!(r#""z/{number}": (from: "units/knight"),"#)).collect();
    let definitions = format!(
        r##"{{"flag": (edits: [Remap({{"#0000ff": "#ffffff"}})]), "{MARKUP}": (from: "units/knight"),
        "__proto__": (from: "units/knight"), "broken": (from: "{MARKUP}?"), {aliases}}}"##
    );
    game.file("mods/zoo/sprites/a.ron", &definitions);
    assert_eq!(game.json(&["report", "--out", "out"])["sprite_count"], 1004);
    game
}

#[test]
fn an_override_has_a_picture_from_each_layer() {
    let game = reported_game();
    let data = parse(game.read("out/data.js").strip_prefix("const REPORT = ").unwrap());
    let colors = |picture: &Value| {
        let color = |frame: &Value| {
            let [x, y] = numbers(&frame[1]);
            game.read_image(&format!("out/preview-{}.png", frame[0])).get_pixel(x, y).0
        };
        picture["frames"].as_array().unwrap().iter().map(color).collect::<Vec<_>>()
    };
    let flag = data["sprites"].as_array().unwrap().iter().find(|sprite| sprite["name"] == "flag").unwrap();
    assert_eq!(flag["contenders"], json!(["base", "winter", "zoo"]));
    assert_eq!(colors(&flag["before"][0][1]), [RED, GREEN]);
    assert_eq!(colors(&flag["before"][1][1]), [BLUE]);
    assert_eq!(colors(&flag["picture"]), [[255; 4]; 2]);
    assert_eq!(game.read_image("out/page-0.png").width(), data["pages"][0]["width"]);
    assert!(!game.read("out/index.html").contains("onerror"));
}

/// Opens the report from disk with `visitor.js` added, and returns what that saw.
fn visit(game: &Folder) -> Value {
    game.file("out/visitor.js", include_str!("visitor.js"));
    let page = game.read("out/index.html").replace("</head>", r#"<script defer src="visitor.js"></script></head>"#);
    game.file("out/index.html", &page);
    let mut chromium = Command::new(env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args(["--disable-background-networking", "--disable-component-update", "--window-size=1280,800"]);
    chromium.arg(format!("--user-data-dir={}", game.path("profile").display()));
    // Only the visitor needs this, to read the canvases back.
    chromium.arg("--allow-file-access-from-files");
    // Chromium refuses to start as root with its sandbox.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&game.path("out").metadata().unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    chromium.arg("--enable-logging=stderr").arg(game.path("out/index.html")).stderr(Stdio::piped());
    let mut chromium = chromium.spawn().expect("this test needs `chromium` on PATH, or its path in CHROMIUM");
    let log = BufReader::new(chromium.stderr.take().unwrap());
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let between_marks = |line: String| Some(line.split_once("SEEN ")?.1.rsplit_once(" END")?.0.to_owned());
        sender.send(log.lines().map_while(Result::ok).find_map(between_marks))
    });
    // So that a hang fails the test.
    let seen = receiver.recv_timeout(Duration::from_secs(180));
    chromium.kill().unwrap();
    chromium.wait().unwrap();
    parse(&seen.expect("the page hung").expect("Chromium ended before the visit did"))
}

#[test]
#[ignore = "needs Chromium"]
fn the_report_works_from_disk_in_a_browser() {
    let seen = visit(&reported_game());
    assert_eq!(seen["errors"], json!([]));
    assert!((1..500).contains(&seen["cardsAtFirst"].as_u64().unwrap()), "{seen}");
    assert_eq!(seen["cardsAfterScrolling"], 1004);
    assert_eq!(seen["found"], json!(["units/knight"]));
    assert_eq!(seen["knight"], json!(RED));
    assert_says(seen["detail"].as_str().unwrap(), &["units/knight", "8 × 4", "images/units/knight.png"]);
    assert_eq!(seen["versions"], json!(["base", "winter", "zoo"]));
    assert_eq!(seen["animation"], json!([RED, GREEN, RED]));
    assert_eq!(seen["pointedAt"], "flag, from zoo");
    // A card shows a name's folder apart from the rest.
    for (section, text) in [("sprites", &MARKUP[2..]), ("mods", MARKUP), ("problems", MARKUP)] {
        assert!(seen["text"][section].as_str().unwrap().contains(text), "{section}");
    }
    assert_eq!(seen["injected"], 0);
}

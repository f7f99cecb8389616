//! What had no error or warning in release 0.1.0 gives the same sprites today, but for what `corrected.rs` lists.
//!
//! Random stacks are compared with `results.txt`, which was recorded from that release's command. With the command
//! itself (commit e2dee32), a failure names each field that differs, and shows the smallest stack in which it does.
//!
//! | variable | effect |
//! |---|---|
//! | `MODATLAS_RELEASE=path` | Asks this command. Its answers are kept in the system's temporary folder. |
//! | `MODATLAS_STACKS=5000`, or `17..18` | Tries these seeds. Those that weren't recorded need the command. |
//! | `MODATLAS_SHOW=20` | Shows so many of the stacks that differ. Default: 8. |
//! | `MODATLAS_GAME=folder` | With the command, compares this game too. |
//! | `MODATLAS_RECORD=1` | With the command, writes `results.txt` again. |

mod art;
#[path = "../support/aseprite.rs"]
mod aseprite;
mod command;
mod corrected;
mod dice;
mod fields;
mod generator;
mod outcome;
#[path = "../support/seeds.rs"]
mod seeds;
#[path = "../support/stacks.rs"]
mod stacks;
#[allow(dead_code, unused_imports, reason = "this program uses a part")]
#[path = "../definitions/support.rs"]
mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::env;

use crate::command::Release;
use crate::corrected::CORRECTED;
use crate::generator::{assemble, generate};
use crate::outcome::{Difference, Outcome};
use crate::seeds::{asked_seeds, map_on_all_cores};
use crate::stacks::{describe, shrink};
use crate::support::Layer;

const RECORDED_SEEDS: u64 = 400;

/// A line of `results.txt`: the seed, the numbers of the items that are left out, and `name=digest` for each sprite.
struct Case {
    seed: u64,
    left_out: Vec<usize>,
    released: Outcome,
}

impl Case {
    fn ask(seed: u64, release: &Release) -> Self {
        let (left_out, released) = release.weed(&generate(seed));
        Self { seed, left_out, released }
    }

    fn recorded(seed: u64) -> Self {
        let line = include_str!("results.txt").lines().nth(seed as usize).expect("this seed needs MODATLAS_RELEASE");
        let words = line.split(' ').skip(1);
        let digests = words.clone().filter_map(|word| word.split_once('='));
        let released = Outcome::of_digests(Vec::new(), digests.map(|(name, digest)| (name.into(), digest.into())));
        Self { seed, left_out: words.filter_map(|word| word.strip_prefix('-')?.parse().ok()).collect(), released }
    }

    fn into_line(self) -> String {
        let left_out: String = self.left_out.iter().map(|number| format!(" -{number}")).collect();
        let sprites = self.released.digested().sprites;
        let digests: String = sprites.iter().map(|(name, fields)| format!(" {name}={}", fields["digest"])).collect();
        format!("{}{left_out}{digests}\n", self.seed)
    }

    fn stack(&self) -> Vec<Layer> {
        let items = generate(self.seed);
        assemble((0..items.len()).filter(|number| !self.left_out.contains(number)).map(|number| &items[number]))
    }
}

fn today(stack: &[Layer]) -> Outcome {
    let mut game = support::game(stack.to_vec());
    game.threads = 1.try_into().ok();
    Outcome::of_today(&game)
}

/// One stack that differs.
struct Finding {
    seed: u64,
    stack: Vec<Layer>,
    differences: Vec<Difference>,
}

fn corrections(seed: u64) -> impl Iterator<Item = &'static str> {
    let entries = CORRECTED.iter().flat_map(|(_reason, entries)| entries.split_whitespace());
    entries.filter_map(move |entry| entry.strip_prefix(&format!("{seed}:")))
}

fn covers(correction: &str, difference: &Difference) -> bool {
    difference.sprite.strip_prefix(correction).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn compare(seed: u64, release: Option<&Release>) -> Option<Finding> {
    let case = release.map_or_else(|| Case::recorded(seed), |release| Case::ask(seed, release));
    let stack = case.stack();
    let today = if release.is_some() { today(&stack) } else { today(&stack).digested() };
    let mut differences = case.released.differences(&today);
    let is_stale = |correction: &&str| !differences.iter().any(|difference| covers(correction, difference));
    let stale: Vec<_> = corrections(seed).filter(is_stale).collect();
    differences.retain(|difference| !corrections(seed).any(|correction| covers(correction, difference)));
    for sprite in stale {
        let [sprite, field, released, today] = [sprite, "corrected.rs", "listed", "the same"].map(str::to_owned);
        differences.push(Difference { sprite, field, released, today });
    }
    (!differences.is_empty()).then_some(Finding { seed, stack, differences })
}

impl Finding {
    /// The smallest stack in which the first difference is still there.
    fn shrunk(&self, release: &Release) -> Self {
        let (Difference { sprite, field, .. }, seed) = (&self.differences[0], self.seed);
        let differences = |stack: &[Layer]| {
            let released = release.pack(stack);
            if released.faults.is_empty() { released.differences(&today(stack)) } else { Vec::new() }
        };
        let differs = |stack: &[Layer]| differences(stack).iter().any(|it| it.sprite == *sprite && it.field == *field);
        let stack = shrink(self.stack.clone(), differs);
        Self { seed, differences: differences(&stack), stack }
    }

    fn show(&self) -> String {
        format!("seed {}:\n{}{}", self.seed, describe(&self.stack), show_differences(&self.differences))
    }
}

fn show_differences(differences: &[Difference]) -> String {
    let line = |Difference { sprite, field, released, today }: &Difference| {
        format!("    {sprite}, {field}: {released:.300} → {today:.300}\n")
    };
    let more = differences.len().checked_sub(13).map(|more| format!("    and {} more\n", more + 1));
    differences.iter().take(12).map(line).chain(more).collect()
}

/// Some stacks in full, taking the fields in turn. Then each field's seeds, and the entries for `corrected.rs`.
fn report(findings: &[Finding], release: Option<&Release>) -> String {
    let mut by_field: BTreeMap<&str, BTreeSet<u64>> = BTreeMap::new();
    let (mut turns, mut entries) = (Vec::new(), Vec::new());
    for finding in findings {
        turns.push((by_field.get(&*finding.differences[0].field).map_or(0, BTreeSet::len), finding));
        let mut named: Vec<&str> = Vec::new();
        for difference in &finding.differences {
            by_field.entry(&difference.field).or_default().insert(finding.seed);
            if !named.iter().any(|name| covers(name, difference)) {
                named.push(&difference.sprite);
                entries.push(format!("{}:{}", finding.seed, difference.sprite));
            }
        }
    }
    turns.sort_by_key(|(turn, _)| *turn);
    turns.truncate(env::var("MODATLAS_SHOW").map_or(8, |count| count.parse().unwrap()));
    let shown = map_on_all_cores(&turns, |(_, it)| release.map_or_else(|| it.show(), |by| it.shrunk(by).show()));
    let tally = |(field, seeds): (&&str, &BTreeSet<u64>)| {
        format!("{:6} {field}, as in {:?}\n", seeds.len(), seeds.iter().take(12).collect::<Vec<_>>())
    };
    let tallies: String = by_field.iter().map(tally).collect();
    format!("{}\n{tallies}\n{:.4000}\n", shown.concat(), entries.join(" "))
}

#[test]
fn what_worked_in_the_release_gives_the_same_sprites() {
    let release = env::var_os("MODATLAS_RELEASE").map(|command| Release::new(command.into()));
    let needed = || release.as_ref().expect("this needs MODATLAS_RELEASE");
    if env::var_os("MODATLAS_RECORD").is_some() {
        let seeds: Vec<_> = (0..RECORDED_SEEDS).collect();
        let lines = map_on_all_cores(&seeds, |&seed| Case::ask(seed, needed()).into_line());
        std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/release/results.txt"), lines.concat()).unwrap();
    }
    if let Some(folder) = env::var_os("MODATLAS_GAME") {
        let released = needed().pack_folder(folder.as_ref(), &[]);
        let differences = released.differences(&Outcome::of_today(&modatlas::Game::at(&folder)));
        assert!(differences.is_empty(), "{} differs:\n{}", folder.display(), show_differences(&differences));
        println!("{} has the same {} sprites", folder.display(), released.sprites.len());
    }
    let seeds: Vec<_> = asked_seeds().unwrap_or(0..RECORDED_SEEDS).collect();
    let findings: Vec<_> =
        map_on_all_cores(&seeds, |&seed| compare(seed, release.as_ref())).into_iter().flatten().collect();
    assert!(
        findings.is_empty(),
        "{} of {} stacks differ:\n{}",
        findings.len(),
        seeds.len(),
        report(&findings, release.as_ref())
    );
}

#[test]
fn the_recorded_stacks_use_every_documented_field() {
    const WORDS: &str =
        "from: sequence: pattern: layers: shape: base: m1: grid: margin: spacing: count: Vertical Horizontal
        frames: FlipX FlipY Turn Crop Resize Nearest Linear Tint Opacity Grayscale Colorize Hue Remap TeamColor Outline
        Mask( MaskCircle fps: duration_ms: durations_ms: Loop Once PingPong anchor: anchor_px: size: scale: nine_slice:
        trim: pack: mask: ramp: team: canvas: grow: optional: at: Normal Add Multiply Circle Ring Rect color: {name}
        clips: start: length: events: facings: first: clockwise: order: mirror: interleaved: stride: points: around:
        data: requires: parts: with: option: groups: .aseprite frameTags scale9Borders pivot bounds: orig: index: split:
        pma: SubTexture";
    let stacks: Vec<_> = (0..RECORDED_SEEDS).map(|seed| describe(&Case::recorded(seed).stack())).collect();
    let is_rare = |word: &&str| stacks.iter().filter(|stack| stack.contains(word)).count() < 3;
    assert_eq!(WORDS.split_whitespace().filter(is_rare).collect::<Vec<_>>(), [""; 0]);
}

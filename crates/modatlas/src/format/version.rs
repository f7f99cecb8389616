//! Versions as people type them.
//!
//! The `versions` crate reads these too, but orders them otherwise: it puts `1.0-beta10` before `1.0-beta9`, and
//! `1.0` before `1.0-rc1`. That would change which copy of a mod loads.

use std::fmt;
use std::str::FromStr;

use semver::{BuildMetadata, Comparator, Op, Prerelease, Version, VersionReq};

/// Reads `1`, `1.2`, `v1.2`, `1.02-beta` and `1.2.3.4` as well as semantic versions.
pub(crate) fn parse(text: &str) -> Option<Version> {
    let text = text.trim();
    let text = text.strip_prefix(['v', 'V']).unwrap_or(text);
    let (text, build) = text.split_once('+').unwrap_or((text, ""));
    let (numbers, pre) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let numbers: Vec<u64> = numbers.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
    let number = |at: usize| numbers.get(at).copied().unwrap_or(0);
    // Numbers after the third still order two copies, as build metadata does.
    let further = numbers.iter().skip(3).map(u64::to_string).chain((!build.is_empty()).then(|| build.to_owned()));
    Some(Version {
        major: number(0),
        minor: number(1),
        patch: number(2),
        pre: Prerelease::new(pre.trim_start_matches(['-', ' '])).ok()?,
        build: BuildMetadata::new(&further.collect::<Vec<_>>().join(".")).ok()?,
    })
}

/// Finds a version in free text, such as `Release 2.0.5.b` or `2024-05-01`. Its first numbers count, and the words
/// after them only order two copies, unless they say that it is a pre-release.
pub(crate) fn find(text: &str) -> Option<Version> {
    parse(text).or_else(|| {
        let text = text[text.find(|c: char| c.is_ascii_digit())?..].to_ascii_lowercase();
        let (numbers, rest) =
            text.split_at(text.find(|c: char| !c.is_ascii_digit() && !".,-_".contains(c)).unwrap_or(text.len()));
        let joined = |text: &str| {
            let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
            // A pre-release's numbers may have no leading zero.
            words
                .map(|word| word.parse::<u64>().map_or(word.to_owned(), |it| it.to_string()))
                .collect::<Vec<_>>()
                .join(".")
        };
        let (numbers, words) = (joined(numbers), joined(rest));
        parse(&format!("{numbers}{}{words}", if is_early(&words) { '-' } else { '+' }))
    })
}

fn is_early(words: &str) -> bool {
    const EARLY: [&str; 9] = ["alpha", "beta", "rc", "pre", "dev", "snapshot", "nightly", "test", "wip"];
    EARLY.iter().any(|word| words.starts_with(word))
}

/// Orders the versions of one mod as its author meant them: `1.0-hotfix` comes after `1.0`, `beta10` after `beta9`,
/// and a date is a date. The first part leaves out the words.
pub(crate) fn recency(version: &Version) -> (impl Ord + use<>, impl Ord + use<>) {
    let words = format!("{}.{}", version.pre, version.build).to_ascii_lowercase();
    let runs = words.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit() && b.is_ascii_alphanumeric());
    let runs = runs.map(|run| String::from_utf8_lossy(run).trim_matches(['.', '-']).to_owned());
    let runs: Vec<_> = runs.filter(|run| !run.is_empty()).map(|run| (run.parse::<u64>().ok(), run)).collect();
    let numbers = match ([version.major, version.minor, version.patch], &runs[..]) {
        ([year @ 2000..2100, 0, 0], [(Some(month), _), (Some(day), _)]) => [year, *month, *day],
        ([day @ 1..=31, month @ 1..=12, year @ 2000..2100], _) => [year, month, day],
        (numbers, _) => numbers,
    };
    ((numbers, !is_early(&words)), runs)
}

/// The versions of another mod, or of the game, that a mod works with. It displays in English, as "1.2.0 or later".
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Requirement {
    /// Every version.
    Any,
    /// This one, and each later one.
    AtLeast(Version),
    /// A range, such as `>=1.2, <2`.
    Range(VersionReq),
}

impl Requirement {
    /// Whether `version` will do.
    pub fn accepts(&self, version: &Version) -> bool {
        match self {
            Self::Any => true,
            Self::AtLeast(least) => version >= least,
            Self::Range(range) => range.matches(version) || holds_early(range, version),
        }
    }
}

/// Whether a pre-release lies within a range: its release does, and it is not before the range's start.
fn holds_early(range: &VersionReq, version: &Version) -> bool {
    let is_reached = |Comparator { op, major, minor, patch, pre }: &Comparator| {
        let start = Version { pre: pre.clone(), ..Version::new(*major, minor.unwrap_or(0), patch.unwrap_or(0)) };
        matches!(op, Op::Less | Op::LessEq) || *version > start || *version == start && *op != Op::Greater
    };
    range.matches(&Version::new(version.major, version.minor, version.patch))
        && range.comparators.iter().all(is_reached)
}

impl FromStr for Requirement {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if ["", "*", "any", "latest"].iter().any(|word| text.trim().eq_ignore_ascii_case(word)) {
            return Ok(Self::Any);
        }
        let without_v = |part: &str| match part.split_once(['v', 'V']) {
            Some((operator, rest)) if !operator.contains(char::is_alphanumeric) => [operator, rest].concat(),
            _ => part.to_owned(),
        };
        let hyphen_range = text.split_once(" - ").filter(|(least, most)| parse(least).and(parse(most)).is_some());
        if let Some((least, most)) = hyphen_range {
            return format!(">={least}, <={most}").parse();
        }
        // A space may stand for the comma between two bounds.
        let bounds = text.replace(" <", ",<").replace(" >", ",>");
        let bounds: Vec<_> = bounds.split(',').filter(|bound| !bound.trim().is_empty()).map(without_v).collect();
        let range = || VersionReq::parse(&bounds.join(",")).ok();
        let least = || {
            let words = ["+", " or later", " or newer", " or higher", " or above", " and up"];
            find(words.iter().find_map(|words| text.trim().strip_suffix(words)).unwrap_or(text))
                .filter(|least| least.build.is_empty() || !text.contains([' ', '<', '>', '=', '|']))
                .filter(|_| !text.starts_with(['<', '>', '=', '!', '^', '~']))
        };
        let requirement =
            parse(text).map(Self::AtLeast).or_else(|| range().map(Self::Range)).or_else(|| least().map(Self::AtLeast));
        requirement.ok_or_else(|| format!("`{text}` is not a requirement such as \"1.2\" or \">=1.2, <2\""))
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("in any version"),
            Self::AtLeast(least) => write!(f, "{least} or later"),
            Self::Range(range) => range.fmt(f),
        }
    }
}

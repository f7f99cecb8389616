//! Versions as people type them.

use std::fmt;

use semver::{BuildMetadata, Prerelease, Version, VersionReq};
use serde::Deserialize;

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

#[derive(Deserialize)]
#[serde(try_from = "String")]
#[derive(Clone)]
pub(crate) struct TypedVersion(pub Version);

impl TryFrom<String> for TypedVersion {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        parse(&text).map(Self).ok_or_else(|| format!("`{text}` is not a version such as \"1.2\""))
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
#[derive(Clone)]
pub(crate) enum Requirement {
    Any,
    AtLeast(Version),
    Range(VersionReq),
}

impl Requirement {
    pub fn accepts(&self, version: &Version) -> bool {
        match self {
            Self::Any => true,
            Self::AtLeast(least) => version >= least,
            Self::Range(range) => range.matches(version),
        }
    }
}

impl TryFrom<String> for Requirement {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if matches!(text.trim(), "" | "*") {
            return Ok(Self::Any);
        }
        let without_v = |part: &str| match part.split_once(['v', 'V']) {
            Some((operator, rest)) if !operator.contains(char::is_alphanumeric) => [operator, rest].concat(),
            _ => part.to_owned(),
        };
        let range = || VersionReq::parse(&text.split(',').map(without_v).collect::<Vec<_>>().join(",")).ok();
        let requirement = parse(&text).map(Self::AtLeast).or_else(|| range().map(Self::Range));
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

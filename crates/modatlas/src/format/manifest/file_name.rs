//! What a folder's or zip's name says of the mod in it.
//!
//! Download sites add versions, their own numbers and random tails, none of which belong to the id.

use semver::{BuildMetadata, Version};

use super::LONGEST_ID;
use crate::common::name::normalize;
use crate::format::version;

#[derive(Clone)]
pub(crate) struct Naming {
    pub id: String,
    pub version: Version,
    /// With only a dotted version dropped, as in `winter_v2`. Stored load orders and manifests may call the mod so.
    pub long_id: String,
    /// With nothing dropped but what a browser adds.
    pub whole: String,
    /// When the site took the file, in seconds.
    pub uploaded: Option<u64>,
    /// The site's number for the mod, which tells apart two that have one name.
    pub site_number: Option<String>,
    /// `Winter (2).zip` was downloaded after `Winter.zip`.
    pub copy: u32,
    /// Whether `version` is only a date, which a site may add to anything.
    is_dated: bool,
}

impl Naming {
    pub fn of(file_name: &str) -> Self {
        let name = normalize(file_name);
        let (name, copy) = without_copy_number(name.strip_suffix(".zip").unwrap_or(&name).trim());
        let name = without_branch(name, &["-main", "-master"]);
        let (long_id, version) = split_dotted_version(name).unwrap_or((name, Version::new(0, 0, 0)));
        let mut naming = Self {
            id: String::new(),
            version,
            long_id: long_id.trim_end_matches([' ', '-']).to_owned(),
            whole: name.to_owned(),
            uploaded: None,
            site_number: None,
            copy,
            is_dated: false,
        };
        let short = if name.len() > LONGEST_ID { name } else { naming.drop_tails(name) };
        naming.id = short.trim_end_matches([' ', '-']).to_owned();
        naming
    }

    /// Whether an author has put a version into it.
    pub fn has_version(&self) -> bool {
        !self.is_dated && self.version != Version::new(0, 0, 0)
    }

    /// Whether that version has a dot, which no mere count has.
    pub fn has_dotted_version(&self) -> bool {
        self.has_version() && split_dotted_version(&self.whole).is_some_and(|(_, dotted)| dotted == self.version)
    }

    /// Whether it ends in what is no part of any id, as `winter-1.9` does and `tanks_v2` may not.
    pub fn is_plainly_a_download(&self) -> bool {
        self.site_number.is_some() || split_dotted_version(&self.whole).is_some_and(|(_, dotted)| dotted.pre.is_empty())
    }

    /// With the site's number, for where two mods share a name.
    pub fn numbered_id(&self) -> Option<String> {
        Some(format!("{}-{}", self.id, self.site_number.as_ref()?))
    }

    /// Notes what each of them says.
    fn drop_tails<'a>(&mut self, mut name: &'a str) -> &'a str {
        let mut stated = None;
        loop {
            let before = name;
            let again = [".zip", " - copy", " copy"].iter().find_map(|tail| name.strip_suffix(tail));
            name = without_branch(without_copy_number(again.unwrap_or(name)).0, &["-main", "-master", "-develop"]);
            if let Some((rest, number, version)) = split_nexus(name) {
                self.uploaded = name.rsplit('-').next().and_then(|time| time.parse().ok());
                (name, self.site_number, stated) = (rest, Some(number.to_owned()), stated.or(Some(version)));
            }
            let kinds = [split_dotted_version, split_marked_version, split_date, split_major];
            if let Some((rest, version)) = kinds.iter().find_map(|split| split(name)) {
                self.is_dated |= stated.is_none() && split_date(name).is_some_and(|(_, date)| date == version);
                (name, stated) = (rest.trim_end_matches([' ', '-']), stated.or(Some(version)));
            }
            name = name.rsplit_once(['-', '_']).filter(|(_, tail)| is_random(tail)).map_or(name, |(rest, _)| rest);
            if name == before || name.is_empty() {
                self.version = stated.unwrap_or(Version::new(0, 0, 0));
                return before;
            }
        }
    }
}

fn without_copy_number(name: &str) -> (&str, u32) {
    let split = name.strip_suffix(')').and_then(|name| name.rsplit_once('(')).filter(|(rest, _)| !rest.is_empty());
    split.and_then(|(rest, copy)| Some((rest.trim_end(), copy.parse().ok()?))).unwrap_or((name, 0))
}

fn without_branch<'a>(name: &'a str, branches: &[&str]) -> &'a str {
    branches.iter().find_map(|branch| name.strip_suffix(branch)).unwrap_or(name)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Each way to split a name at a gap, the earliest first.
fn splits(name: &str) -> impl Iterator<Item = (&str, &str)> {
    let gaps = name.match_indices(['-', '_', ' ']).map(|(at, _)| at).take_while(|at| *at <= LONGEST_ID);
    gaps.filter(|at| *at > 0).map(|at| (&name[..at], &name[at + 1..]))
}

/// `winter-1.2`, `winter v1.2-beta`
fn split_dotted_version(name: &str) -> Option<(&str, Version)> {
    let is_dotted =
        |text: &str| text.trim_start_matches('v').trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('.');
    splits(name).filter(|(_, tail)| is_dotted(tail)).find_map(|(rest, tail)| Some((rest, version::parse(tail)?)))
}

/// `winter [1.2]`, `winter (v1.2)`, `winter+pack+1.2`
fn split_marked_version(name: &str) -> Option<(&str, Version)> {
    let bracketed = name.strip_suffix([']', ')']).and_then(|name| name.rsplit_once(['[', '(']));
    let (rest, tail) = bracketed.or_else(|| name.rsplit_once('+')).filter(|(_, tail)| tail.contains('.'))?;
    Some((rest.trim_end_matches('_'), version::parse(tail)?))
}

/// `winter_v2`, `winter-v2_1`
fn split_major(name: &str) -> Option<(&str, Version)> {
    let is_version =
        |tail: &str| tail.strip_prefix('v').is_some_and(|numbers| numbers.split(['_', '-']).all(is_number));
    splits(name)
        .find(|(_, tail)| is_version(tail))
        .and_then(|(rest, tail)| Some((rest, version::parse(&tail.replace(['_', '-'], "."))?)))
}

/// `winter-2024-05-01`, `winter_20240501`, and Google Drive's `winter-20240501T120000Z-001`
fn split_date(name: &str) -> Option<(&str, Version)> {
    splits(name).find_map(|(rest, tail)| {
        let (date, time) = tail.split_once('t').map_or((tail, ""), |(date, time)| (date, time.get(..6).unwrap_or("?")));
        let digits = date.replace(['-', '_'], "");
        let is_date = digits.len() == 8 && is_number(&digits) && (time.is_empty() || is_number(time));
        let [year, month, day] = [0..4, 4..6, 6..8].map(|part| digits.get(part)?.parse().ok());
        let version = Version { build: BuildMetadata::new(time).ok()?, ..Version::new(year?, month?, day?) };
        let is_real = (2000..2100).contains(&version.major)
            && (1..=12).contains(&version.minor)
            && (1..=31).contains(&version.patch);
        (is_date && is_real).then_some((rest, version))
    })
}

/// Nexus Mods' `name-321-1-9-1700000000`: its number for the mod, the version, and the time of the upload.
fn split_nexus(name: &str) -> Option<(&str, &str, Version)> {
    let (name, time) = name
        .rsplit_once('-')
        .filter(|(_, time)| time.len() == 10 && is_number(time) && time.starts_with(['1', '2']))?;
    let (rest, (number, typed)) = name.match_indices('-').filter(|(at, _)| *at > 0).find_map(|(at, _)| {
        let tail = &name[at + 1..];
        Some((&name[..at], Some(tail.split_once('-').unwrap_or((tail, ""))).filter(|(number, _)| is_number(number))?))
    })?;
    // The dots of the version have become hyphens.
    let mut version = version::find(&typed.replace('-', ".")).unwrap_or(Version::new(0, 0, 0));
    let build = [version.build.as_str(), time].join(".");
    version.build = BuildMetadata::new(build.trim_start_matches('.')).ok()?;
    Some((rest, number, version))
}

/// Whether it is a hash or a site's random tail, and not such a word as `16px`, `hd2x` or `face1`.
fn is_random(tail: &str) -> bool {
    let digits = tail.bytes().filter(u8::is_ascii_digit).count();
    let pairs = || tail.as_bytes().windows(2);
    let changes = pairs().filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count();
    let is_size = pairs().any(|pair| pair[0].is_ascii_digit() && pair[1] == b'x');
    if tail.bytes().all(|byte| byte.is_ascii_hexdigit()) && tail.len() >= 5 {
        changes >= 2 || changes == 1 && (digits >= 3 || tail.len() >= 7)
    } else {
        let needed = if tail.len() == 4 { 2 } else { 3 };
        (4..=12).contains(&tail.len())
            && tail.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && changes >= needed
            && !is_size
    }
}

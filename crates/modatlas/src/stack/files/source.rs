//! Where a layer's files are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::package::Package;
use crate::common::path::file_name;
use crate::platform::disk;

/// Where a layer's files are.
#[derive(Clone)]
#[non_exhaustive]
pub enum Source {
    /// A folder or a zip on disk.
    Path(PathBuf),
    /// A zip in memory.
    #[non_exhaustive]
    Zip {
        /// Stands for its file name, from which the default id and version come.
        name: String,
        /// The archive.
        bytes: Arc<[u8]>,
    },
    /// Loose files in memory.
    #[non_exhaustive]
    Files {
        /// Stands for its folder's name, from which the default id and version come.
        name: String,
        /// Each file's `/`-separated path and content.
        files: BTreeMap<String, Arc<[u8]>>,
    },
    /// A folder or a zip in the game's APK, or in its bundle on a web server.
    #[non_exhaustive]
    Packaged {
        /// Its `/`-separated path there.
        path: String,
        #[doc(hidden)]
        package: Package,
    },
}

impl Source {
    /// A zip in memory.
    pub fn zip(name: impl Into<String>, bytes: impl Into<Arc<[u8]>>) -> Self {
        Self::Zip { name: name.into(), bytes: bytes.into() }
    }

    /// Loose files in memory.
    pub fn files(
        name: impl Into<String>,
        files: impl IntoIterator<Item = (impl Into<String>, impl Into<Arc<[u8]>>)>,
    ) -> Self {
        let files = files.into_iter().map(|(path, bytes)| (path.into(), bytes.into())).collect();
        Self::Files { name: name.into(), files }
    }

    /// Its path, if it is on disk.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Path(path) => Some(path),
            _ => None,
        }
    }

    /// The folder's or zip's own name.
    pub(crate) fn file_name(&self) -> String {
        match self {
            Self::Path(path) => {
                let named =
                    if path.file_name().is_some() { path.clone() } else { disk::resolve(path).unwrap_or_default() };
                named.file_name().unwrap_or_default().to_string_lossy().into_owned()
            }
            Self::Zip { name, .. } | Self::Files { name, .. } => name.clone(),
            Self::Packaged { path, .. } => file_name(path).to_owned(),
        }
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Path(path) => path.fmt(f),
            Self::Packaged { path, .. } => write!(f, "{path:?} in the game's package"),
            _ => write!(f, "{:?} in memory", self.file_name()),
        }
    }
}

impl From<PathBuf> for Source {
    fn from(path: PathBuf) -> Self {
        Self::Path(path)
    }
}

impl From<&Path> for Source {
    fn from(path: &Path) -> Self {
        Self::Path(path.to_owned())
    }
}

impl From<&str> for Source {
    fn from(path: &str) -> Self {
        Self::Path(path.into())
    }
}

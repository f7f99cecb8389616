//! Where a layer's files are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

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

    /// Its path, unless it is in memory.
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
                    if path.file_name().is_some() { path.clone() } else { path.canonicalize().unwrap_or_default() };
                named.file_name().unwrap_or_default().to_string_lossy().into_owned()
            }
            Self::Zip { name, .. } | Self::Files { name, .. } => name.clone(),
        }
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Path(path) => path.fmt(f),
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

//! A history in a file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::History;
use crate::error::{Error, ErrorKind};

impl History {
    /// Writes the saved form to a file, which is replaced in one step: after a crash or on a full disk, the old one
    /// is still whole. A new file is private to the user, and an old one keeps its mode.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        replace(path, self.to_json().as_bytes()).map_err(|cause| file_error("save", path, &cause))
    }

    /// Reads what [`save`](Self::save) wrote.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let json = fs::read_to_string(path).map_err(|cause| file_error("open", path, &cause))?;
        Self::from_json(&json).map_err(|error| error.within(path.display()))
    }
}

fn file_error(verb: &str, path: &Path, cause: &io::Error) -> Error {
    Error::new(ErrorKind::File, format!("cannot {verb} {}: {cause}", path.display()))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A link stays a link, to the new file.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let old = fs::metadata(&path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is no regular file"));
    }
    let mut new = tempfile::Builder::new().prefix(".lbstream-").tempfile_in(folder)?;
    new.as_file_mut().write_all(bytes)?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file().sync_all()?;
    new.persist(&path)?;
    // This makes the new name outlast a loss of power, where the system can open a folder.
    _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

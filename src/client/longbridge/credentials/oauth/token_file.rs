//! The token file, which the official SDK reads and writes too.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs};

use fs4::{FileExt, TryLockError};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::field::Json;
use crate::json::lenient;

/// A token is refreshed this many seconds before it expires.
const REFRESH_AHEAD: u64 = 300;

pub(crate) fn unix_time() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct StoredToken {
    pub client_id: String,
    pub access_token: String,
    pub refresh_token: Option<String>,
    pub expires_at: u64,
}

impl StoredToken {
    pub fn is_fresh(&self) -> bool {
        self.expires_at > unix_time() + REFRESH_AHEAD
    }

    pub fn is_valid(&self) -> bool {
        self.expires_at > unix_time()
    }
}

pub(super) struct RefreshLock(File);

impl Drop for RefreshLock {
    /// To close it would not do, since the child of a `fork` may have it open too.
    fn drop(&mut self) {
        _ = FileExt::unlock(&self.0);
    }
}

pub(super) struct TokenFile {
    folder: PathBuf,
    path: PathBuf,
}

impl TokenFile {
    pub fn new(folder: Option<&Path>, client_id: &str) -> Result<Self, Error> {
        if matches!(client_id, "" | "." | "..") || client_id.contains(['/', '\\', ':', '\0']) {
            return Err(Error::invalid_argument(
                "the client id cannot be empty or a path, since it names the token file",
            ));
        }
        let usual = || env::home_dir().map(|home| home.join(".longbridge/openapi/tokens"));
        let folder = folder
            .map(Path::to_owned)
            .or_else(usual)
            .ok_or_else(|| Error::sign_in("there is no home folder for the token"))?;
        Ok(Self { path: folder.join(client_id), folder })
    }

    /// A file that is missing or damaged only means that the user signs in again.
    pub fn load(&self) -> Option<StoredToken> {
        let token: StoredToken = lenient::read(&lenient::document(&fs::read_to_string(&self.path).ok()?)).ok()?;
        if token.access_token.is_empty() { None } else { Some(token) }
    }

    /// Waits until no other process is refreshing this token. Where no lock can be had at all, as in a
    /// folder that is read-only, it gives none.
    pub async fn lock_for_refresh(&self) -> Option<RefreshLock> {
        let mut name = OsString::from(".");
        name.extend([self.path.file_name()?, ".lock".as_ref()]);
        let file = File::options().create(true).append(true).read(true).open(self.folder.join(name)).ok()?;
        loop {
            match FileExt::try_lock(&file) {
                Ok(()) => return Some(RefreshLock(file)),
                Err(TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(20)).await,
                Err(TryLockError::Error(_)) => return None,
            }
        }
    }

    pub fn is_gone(&self) -> bool {
        matches!(self.path.try_exists(), Ok(false))
    }

    pub fn remove(&self) -> Result<(), Error> {
        match fs::remove_file(&self.path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                Err(Error::sign_in(format!("cannot remove the token file {}: {cause}", self.path.display())))
            }
            _ => Ok(()),
        }
    }

    pub fn save(&self, token: &StoredToken) -> Result<(), Error> {
        self.replace(Json::of(token).as_bytes())
            .map_err(|cause| Error::sign_in(format!("cannot save the token to {}: {cause}", self.path.display())))
    }

    /// A reader sees the old file or the new, never a part. A temporary file has mode 0600 from birth.
    fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(&self.path)?;
        Ok(())
    }
}

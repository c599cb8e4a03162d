//! The token file, which the official SDK reads and writes too.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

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

//! A file in a message or in a tool's result.

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::error::Error;
use crate::field::Text;
use crate::json::write::Draft;

/// How files begin, for those whose type a service checks.
const SIGNATURES: [(usize, &[u8], &str); 6] = [
    (0, b"\x89PNG\r\n", "image/png"),
    (0, b"\xff\xd8\xff", "image/jpeg"),
    (0, b"GIF8", "image/gif"),
    (8, b"WEBP", "image/webp"),
    (8, b"WAVE", "audio/wav"),
    (0, b"%PDF-", "application/pdf"),
];

/// The image types that the providers have in common.
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/// A file, as bytes or by its URL.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MessageFile {
    /// Its type, such as "application/pdf". For an image at a URL it may be only "image/*".
    pub mime_type: Text,
    /// Its name; "" if it has none.
    pub name: Text,
    /// Its bytes in base64; "" if it is at a URL.
    pub base64: Text,
    /// Where it is; "" if it came as bytes.
    pub url: Text,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FileKind {
    Image,
    Pdf,
    Text,
    Audio,
    Video,
    Other,
}

impl MessageFile {
    /// The file's bytes; none if it is at a URL.
    pub fn bytes(&self) -> Vec<u8> {
        BASE64_STANDARD.decode(&*self.base64).unwrap_or_default()
    }

    pub(crate) fn of_bytes(mime_type: &str, bytes: &[u8], name: &str) -> Result<Self, Error> {
        let file = Self { mime_type: plain_type(mime_type)?, name: name.into(), ..Self::default() };
        let is_text = file.kind() == FileKind::Text;
        let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).filter(|_| is_text).unwrap_or(bytes);
        if bytes.is_empty() {
            return Err(Error::invalid_argument("the file is empty"));
        }
        if is_text && (str::from_utf8(bytes).is_err() || bytes.contains(&0)) {
            return Err(Error::invalid_argument("a text document must be in UTF-8, and this one is not"));
        }
        Ok(Self { base64: BASE64_STANDARD.encode(bytes).into(), ..file })
    }

    pub(crate) fn of_url(mime_type: &str, url: &str, name: &str) -> Result<Self, Error> {
        if !url.contains("://") && !url.starts_with("data:") {
            return Err(Error::invalid_argument("the file's URL has no scheme, such as https://"));
        }
        Ok(Self { name: name.into(), ..Self::at(&plain_type(mime_type)?, url) })
    }

    /// For a URL that may hold the file itself, and then also tells its type.
    pub(super) fn at(mime_type: &str, url: &str) -> Self {
        match url.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
            Some((told, base64)) => Self::of_base64(if told.is_empty() { mime_type } else { told }, base64),
            None => Self { mime_type: mime_type.into(), url: url.into(), ..Self::default() },
        }
    }

    /// Takes either alphabet, with or without padding. Where no type is told, the bytes tell it.
    pub(super) fn of_base64(mime_type: &str, base64: &str) -> Self {
        let mut standard = Cow::Borrowed(base64);
        if base64.contains(['-', '_', '\n']) || !base64.len().is_multiple_of(4) {
            let mut mended = base64.replace('-', "+").replace('_', "/").replace(['\r', '\n'], "");
            mended.push_str(&"=".repeat(mended.len().next_multiple_of(4) - mended.len()));
            standard = mended.into();
        }
        let told = plain_type(mime_type).unwrap_or_else(|_| type_by_signature(&standard).unwrap_or("image/png").into());
        Self { mime_type: told, base64: standard.as_ref().into(), ..Self::default() }
    }

    pub(super) fn of_text(text: &str) -> Self {
        Self { mime_type: "text/plain".into(), base64: BASE64_STANDARD.encode(text).into(), ..Self::default() }
    }

    pub(super) fn named(self, name: Text) -> Self {
        Self { name, ..self }
    }

    pub(crate) fn kind(&self) -> FileKind {
        match self.mime_type.split_once('/').unwrap_or_default() {
            ("image", _) => FileKind::Image,
            ("application", "pdf") => FileKind::Pdf,
            ("text", _) | ("application", "json" | "xml" | "yaml") => FileKind::Text,
            ("audio", _) => FileKind::Audio,
            ("video", _) => FileKind::Video,
            _ => FileKind::Other,
        }
    }

    /// The type to send. A service refuses an image whose bytes are of another type than it is told.
    pub(crate) fn true_type(&self) -> &str {
        let found = type_by_signature(&self.base64).filter(|found| found.starts_with("image/"));
        found.filter(|_| self.kind() == FileKind::Image).unwrap_or(&self.mime_type)
    }

    /// The usual ending of a name for its type, by which some formats tell the type.
    pub(super) fn extension(&self) -> &str {
        match self.true_type().split_once('/').unwrap_or_default() {
            ("audio", "mpeg") => "mp3",
            ("audio", "x-wav" | "wave" | "vnd.wave") => "wav",
            ("video", "quicktime") => "mov",
            ("text", "markdown") => "md",
            ("text", subtype @ ("csv" | "html")) => subtype,
            _ if self.kind() == FileKind::Text => "txt",
            (_, "msword") => "doc",
            (_, "vnd.ms-excel") => "xls",
            (_, "vnd.openxmlformats-officedocument.wordprocessingml.document") => "docx",
            (_, "vnd.openxmlformats-officedocument.spreadsheetml.sheet") => "xlsx",
            (_, subtype) => subtype,
        }
    }

    pub(crate) fn has_bytes(&self) -> bool {
        self.url.is_empty()
    }

    /// Whether any service can get it: as its bytes, or from the web without another service's key.
    pub(super) fn is_reachable(&self) -> bool {
        self.has_bytes() || (self.url.starts_with("https://") && !self.url.starts_with("https://generativelanguage."))
    }

    /// Whether it is an image of a type that most services take. The type of one at a URL may not be known.
    pub(super) fn is_usual_image(&self) -> bool {
        self.kind() == FileKind::Image && (!self.has_bytes() || IMAGE_TYPES.contains(&self.true_type()))
    }

    /// Its URL, or else its bytes as one.
    pub(super) fn address(&self) -> Draft<'_> {
        if !self.has_bytes() {
            return (&self.url).into();
        }
        Draft::Joined(Box::new((format!("data:{};base64,", self.true_type()), &self.base64)))
    }

    pub(crate) fn name_or_made_up(&self) -> Cow<'_, str> {
        if self.name.trim().is_empty() { format!("document.{}", self.extension()).into() } else { (&self.name).into() }
    }

    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes()).into_owned()
    }
}

/// In lower case, and without parameters such as a charset.
fn plain_type(mime_type: &str) -> Result<Text, Error> {
    let plain = mime_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|it| it.is_ascii_alphanumeric() || b"+-._*".contains(&it));
    match plain.split_once('/') {
        Some(("image", "jpg")) => Ok("image/jpeg".into()),
        Some((major, minor)) if is_word(major) && is_word(minor) => Ok(plain.into()),
        _ => Err(Error::invalid_argument(format!("`{mime_type}` is no type of file, such as application/pdf"))),
    }
}

fn type_by_signature(base64: &str) -> Option<&'static str> {
    let start = BASE64_STANDARD.decode(base64.get(..16)?).ok()?;
    let fits =
        |(at, signature, _): &&(usize, &[u8], &str)| start.get(*at..).is_some_and(|rest| rest.starts_with(signature));
    SIGNATURES.iter().find(fits).map(|(.., mime_type)| *mime_type)
}

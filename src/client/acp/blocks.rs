//! A prompt's text and files, as the blocks that the agent takes.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::error::Error;
use crate::history::{FileKind, MessageFile};
use crate::json::write::ObjectWriter;

const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

/// `takes` is the agent's `promptCapabilities`.
pub(super) fn blocks<'a>(
    text: &'a str,
    files: &'a [MessageFile],
    takes: &ObjectWriter,
) -> Result<Vec<ObjectWriter<'a>>, Error> {
    let text = (!text.is_empty()).then(|| Ok(ObjectWriter::of_type("text").text("text", text)));
    text.into_iter().chain(files.iter().map(|file| block(file, takes))).collect()
}

fn block<'a>(file: &'a MessageFile, takes: &ObjectWriter) -> Result<ObjectWriter<'a>, Error> {
    let can_take = |what: &str| takes.json_at(what) == "true";
    let typed = |block: ObjectWriter<'a>| block.text("mimeType", file.true_type());
    let name = file.name_or_made_up();
    let resource =
        typed(ObjectWriter::new()).text("uri", format!("attachment:///{}", utf8_percent_encode(&name, ESCAPED_IN_URI)));
    let embedded = |resource| ObjectWriter::of_type("resource").object("resource", resource);
    Ok(match file.kind() {
        _ if !file.has_bytes() => {
            typed(ObjectWriter::of_type("resource_link")).text("uri", &*file.url).text("name", name)
        }
        FileKind::Image if can_take("image") => typed(ObjectWriter::of_type("image")).text("data", &*file.base64),
        FileKind::Audio if can_take("audio") => typed(ObjectWriter::of_type("audio")).text("data", &*file.base64),
        FileKind::Text if can_take("embeddedContext") => embedded(resource.text("text", file.text())),
        FileKind::Text => ObjectWriter::of_type("text").text("text", format!("{name}:\n{}", file.text())),
        FileKind::Pdf | FileKind::Video | FileKind::Other if can_take("embeddedContext") => {
            embedded(resource.text("blob", &*file.base64))
        }
        _ => return Err(Error::invalid_argument(format!("the agent takes no file of the type {}", file.mime_type))),
    })
}

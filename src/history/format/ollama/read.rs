//! Reads a request of Ollama.

use crate::error::Error;
use crate::history::file::MessageFile;
use crate::history::format::import::{Import, bad_value, each, text_part};
use crate::history::format::openai::read::{message, tools};
use crate::history::part::Part;
use crate::json::value::Object;

pub(crate) fn request(body: &Object, import: &mut Import) -> Result<(), Error> {
    each(body, "messages", |sent| message(sent, parts_in, import))?;
    tools(body, import)?;
    let options = body.object("options")?;
    import.thinking(&body.str("think"), None);
    import.output_schema(body.get("format").raw());
    import.sampling(["num_predict", "temperature", "top_p", "stop"].map(|key| options.get(key)))
}

fn parts_in(message: &Object) -> Result<Vec<Part>, Error> {
    let content = message.get("content");
    if content.is_present() && !content.is_string() {
        return Err(bad_value("`content` must be a string"));
    }
    let images =
        message.get("images").list()?.into_iter().map(|image| Part::File(MessageFile::of_base64("", &image.str())));
    Ok(text_part(content).into_iter().chain(images).collect())
}

//! Has the program answer the agent's requests for files. The library itself touches none.

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex};

use tokio::sync::Semaphore;

use super::message;
use crate::client::call::Call;
use crate::client::program::Pipe;
use crate::field::Json;
use crate::json::write::ObjectWriter;
use crate::runtime::waiting::lock;

const MOST_OPEN_REQUESTS: usize = 64;

type Reader = Arc<Mutex<dyn FnMut(&Path) -> io::Result<Vec<u8>> + Send>>;
type Writer = Arc<Mutex<dyn FnMut(&Path, &str) -> io::Result<()> + Send>>;
type Work = Box<dyn FnOnce(&Path, &ObjectWriter) -> io::Result<Json> + Send>;

#[derive(Clone)]
pub(super) struct Files {
    pub read: Option<Reader>,
    pub write: Option<Writer>,
    room: Arc<Semaphore>,
}

impl Default for Files {
    fn default() -> Self {
        Self { read: None, write: None, room: Arc::new(Semaphore::new(MOST_OPEN_REQUESTS)) }
    }
}

impl Files {
    pub fn capabilities<'a>(&self) -> ObjectWriter<'a> {
        ObjectWriter::new()
            .json("readTextFile", self.read.is_some().to_string())
            .json("writeTextFile", self.write.is_some().to_string())
    }

    /// Any other request is refused. The program's function runs on a thread for callbacks.
    pub fn answer(self, id: Json, method: &str, params: Json, pipe: &Pipe) {
        let work: Work = match (method, self.read, self.write) {
            ("fs/read_text_file", Some(read), _) => Box::new(move |path, params| lines_of(lock(&read)(path)?, params)),
            ("fs/write_text_file", _, Some(write)) => Box::new(move |path, params| {
                if !params.json_at("content").starts_with('"') {
                    return Err(io::Error::other("the request has no `content`"));
                }
                lock(&write)(path, &params.text_at("content")).map(|()| Json::empty_object())
            }),
            _ => return pipe.reply(message::refusal(&id, message::NO_SUCH_METHOD, "Method not found")),
        };
        let Ok(place) = self.room.try_acquire_owned() else {
            return pipe.reply(message::refusal(&id, message::INTERNAL_ERROR, "too many requests are open"));
        };
        let pipe = pipe.clone();
        Call::start(|handle| {
            Box::pin(async move {
                let done = handle.run_callback(move || with_path(&params, work)).await;
                drop(place);
                pipe.reply(match done.unwrap_or_else(|error| Err(io::Error::other(error))) {
                    Ok(result) => message::result(&id, &result),
                    Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                        message::refusal(&id, message::NOT_FOUND, "Resource not found")
                    }
                    Err(cause) => message::refusal(&id, message::INTERNAL_ERROR, &cause.to_string()),
                });
                Ok(())
            })
        });
    }
}

fn with_path(params: &Json, work: Work) -> io::Result<Json> {
    let params = ObjectWriter::copy_of(params, &[]);
    let path = params.text_at("path");
    if !Path::new(&*path).is_absolute() || path.contains('\0') {
        return Err(io::Error::other("the path is not absolute"));
    }
    work(Path::new(&*path), &params)
}

/// An agent writes back what it has read, so no byte of a file may be replaced.
fn lines_of(bytes: Vec<u8>, params: &ObjectWriter) -> io::Result<Json> {
    let text = String::from_utf8(bytes).map_err(|_| io::Error::other("the file is not in UTF-8"))?;
    let number = |key| params.json_at(key).parse::<usize>().ok();
    let lines = text.split_inclusive('\n').skip(number("line").unwrap_or(1).saturating_sub(1));
    Ok(ObjectWriter::new()
        .text("content", lines.take(number("limit").unwrap_or(usize::MAX)).collect::<String>())
        .finish())
}

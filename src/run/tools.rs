//! The ways in which a program gives a run a tool. Each of them starts a job.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::calls::Runner;
use super::job::{Job, Tool};
use super::settings::RunSettings;
use crate::error::{Error, ErrorKind};
use crate::event::{RunResult, StopReason, ToolCall};
use crate::history::{History, ToolOutput};
use crate::runtime::pool::Pool;
use crate::runtime::process::RunningCallback;
use crate::runtime::shutdown::Task;

/// All runs share these. A job beyond them waits for a thread.
static TOOL_THREADS: Pool = Pool::new("lbstream-tool", 32);

/// A function that may block, since it runs on a thread of the library's. [`on_thread`] makes one.
#[derive(Clone, Copy, Debug)]
pub struct OnThread<F>(F);

/// Has a tool's function run on a thread, beside the other tools and the thread that pulls.
pub fn on_thread<Input: ?Sized, Output, F: Fn(&Input) -> Output>(function: F) -> OnThread<F> {
    OnThread(function)
}

/// A function of `&Input`, as it is or [`on_thread`].
pub trait IntoTool<Input: ?Sized>: Send + Sync + 'static {
    #[doc(hidden)]
    const IS_ON_THREAD: bool;

    #[doc(hidden)]
    fn run(&self, input: &Input) -> ToolOutput;
}

impl<Input: ?Sized, Output: Into<ToolOutput>, F: Fn(&Input) -> Output + Send + Sync + 'static> IntoTool<Input> for F {
    const IS_ON_THREAD: bool = false;

    fn run(&self, input: &Input) -> ToolOutput {
        self(input).into()
    }
}

impl<Input: ?Sized, F: IntoTool<Input>> IntoTool<Input> for OnThread<F> {
    const IS_ON_THREAD: bool = true;

    fn run(&self, input: &Input) -> ToolOutput {
        self.0.run(input)
    }
}

impl RunSettings {
    /// Offers a tool, in place of any of that name. It runs on the thread that pulls, between a `tool_executing`
    /// and its `tool_result`. After a panic the model hears only that the tool failed.
    pub fn add_tool<Output: Into<ToolOutput>>(
        &mut self,
        name: &str,
        description: &str,
        schema_json: &str,
        run: impl Fn(&ToolCall) -> Output + Send + Sync + 'static,
    ) -> &mut Self {
        let start = move |job: Job| job.finish_with(|job| run(job.call()).into());
        self.add(name, description, schema_json, Runner::Function, start)
    }

    /// Offers a tool whose arguments are a struct, which also gives the schema.
    pub fn add_typed_tool<Input: DeserializeOwned + JsonSchema, F: IntoTool<Input>>(
        &mut self,
        name: &str,
        description: &str,
        function: F,
    ) -> &mut Self {
        let run = move |job: &Job| match read(&job.call().input_json) {
            Ok(input) => function.run(&input),
            Err(fault) => ToolOutput::error(format!("The call was not run, since its arguments do not fit: {fault}")),
        };
        let (schema, start) = (schema_of::<Input>(), move |job: Job| job.finish_with(&run));
        if F::IS_ON_THREAD {
            self.add_blocking_tool(name, description, &schema, start)
        } else {
            self.add(name, description, &schema, Runner::Function, start)
        }
    }

    /// Offers a tool that works on after `start` has returned. `start` runs on the thread that pulls, and must not block.
    pub fn add_async_tool(
        &mut self,
        name: &str,
        description: &str,
        schema_json: &str,
        start: impl Fn(Job) + Send + Sync + 'static,
    ) -> &mut Self {
        self.add(name, description, schema_json, Runner::Job, start)
    }

    /// The same for `work` that may block, since it runs on one of at most 32 threads of the library's.
    pub fn add_blocking_tool(
        &mut self,
        name: &str,
        description: &str,
        schema_json: &str,
        work: impl Fn(Job) + Send + Sync + 'static,
    ) -> &mut Self {
        let work: Arc<dyn Fn(Job) + Send + Sync> = Arc::new(work);
        self.add_async_tool(name, description, schema_json, move |job| queue(job, Arc::clone(&work)))
    }

    fn add(
        &mut self,
        name: &str,
        description: &str,
        schema_json: &str,
        runner: Runner,
        start: impl Fn(Job) + Send + Sync + 'static,
    ) -> &mut Self {
        let (name, description, schema_json) = (name.into(), description.into(), schema_json.into());
        self.tools.retain(|tool| tool.name != name);
        self.tools.push(Tool { name, description, schema_json, runner, start: Arc::new(start) });
        self
    }
}

fn queue(job: Job, work: Arc<dyn Fn(Job) + Send + Sync>) {
    // A shutdown waits for it.
    let task = match TOOL_THREADS
        .start()
        .map_err(|cause| Error::new(ErrorKind::Limit, cause.to_string()))
        .and_then(|()| Task::begin(|| ()))
    {
        Ok(task) => task,
        Err(error) => return job.finish(ToolOutput::of_fault(error.message())),
    };
    TOOL_THREADS.queue(Box::new(move || {
        match RunningCallback::begin() {
            Ok(_running) if !job.is_cancelled() => _ = catch_unwind(AssertUnwindSafe(|| work(job))),
            _ => job.finish(ToolOutput::error("The call was stopped before it began, and was not run.")),
        }
        drop((work, task));
    }));
}

/// Small models do better with no references to follow.
fn schema_of<T: JsonSchema>() -> String {
    let settings = SchemaSettings::default().with(|it| (it.inline_subschemas, it.meta_schema) = (true, None));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    // Or an optional member that the model has misspelt would be dropped in silence.
    if schema.get("properties").is_some()
        && ["additionalProperties", "allOf", "anyOf", "oneOf"].iter().all(|&key| schema.get(key).is_none())
    {
        schema.insert("additionalProperties".into(), false.into());
    }
    schema.as_value().to_string()
}

/// An error names the member.
fn read<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json)).map_err(|cause| cause.to_string())
}

impl ToolOutput {
    /// An output that is the JSON of a value.
    pub fn of_json(value: &impl Serialize) -> Self {
        serde_json::to_string(value).map_or_else(|cause| Self::of_fault(&cause.to_string()), Self::from)
    }
}

impl History {
    /// Has the answer be the JSON of this type, which [`RunResult::answer_as`] reads.
    pub fn set_output_type<T: JsonSchema>(&mut self) -> Result<(), Error> {
        self.set_output_schema(&schema_of::<T>())
    }
}

impl RunResult {
    /// Reads the answer as a struct. It fails if the run gave no whole answer.
    pub fn answer_as<T: DeserializeOwned>(&self) -> Result<T, Error> {
        if self.stop_reason != StopReason::EndTurn {
            return Err(Error::new(ErrorKind::Truncated, "the run gave no whole answer"));
        }
        read(&self.answer).map_err(|fault| Error::new(ErrorKind::BadValue, fault))
    }
}

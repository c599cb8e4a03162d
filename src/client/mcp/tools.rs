//! Lists a server's tools, and calls them.

use std::collections::HashSet;
use std::sync::Arc;

use rmcp::ServiceError;
use rmcp::model::{CallToolRequest, CallToolRequestParams, ClientRequest, PaginatedRequestParams, ServerResult};
use rmcp::service::PeerRequestOptions;
use tokio::time::{sleep, timeout};

use super::inbox::schema_in;
use super::link::{Link, error_of_request};
use super::output::{arguments_of, output_of};
use crate::client::network::NetworkTask;
use crate::error::{Error, ErrorKind};
use crate::history::ToolOutput;
use crate::run::{Job, Runner, Tool, ToolList};

const MOST_PAGES: usize = 1000;
const LONGEST_INSTRUCTIONS: usize = 16 << 10;

impl Link {
    pub async fn tools(self: &Arc<Self>) -> Result<ToolList, Error> {
        log::info!("{}: tools/list", self.name);
        match timeout(self.timeout(), self.list()).await.unwrap_or_else(|_| Err(self.silence())) {
            Ok(list) => Ok(list),
            Err(error) => {
                Err(self.explain(error).await.within(format_args!("cannot list the tools of `{}`", self.name)))
            }
        }
    }

    fn silence(&self) -> Error {
        Error::new(ErrorKind::Timeout, format!("no answer came in {:?}", self.timeout()))
    }

    async fn list(self: &Arc<Self>) -> Result<ToolList, Error> {
        let (service, secrets) = (self.service(true).await?, self.secrets().for_content());
        let (mut list, mut cursor) = (ToolList::default(), None);
        if let Some(server) = service.peer_info() {
            // A server that has only prompts or resources need not know the method.
            if server.capabilities.tools.is_none() {
                return Ok(list);
            }
            let instructions = secrets.hide(server.instructions.as_deref().unwrap_or_default());
            list.instructions = instructions.chars().take(LONGEST_INSTRUCTIONS).collect();
        }
        let (mut names, mut cursors) = (HashSet::new(), HashSet::new());
        for _ in 0..MOST_PAGES {
            let params = PaginatedRequestParams::default().with_cursor(cursor);
            let page = service.list_tools(Some(params)).await.map_err(error_of_request)?;
            for tool in page.tools.into_iter().filter(|tool| names.insert(tool.name.clone())) {
                let (link, name) = (Arc::clone(self), tool.name.to_string());
                list.tools.push(Tool {
                    name: name.clone(),
                    description: secrets.hide(&tool.description.unwrap_or_default()).into(),
                    schema_json: secrets.hide(schema_in(&tool.input_schema)).into(),
                    runner: Runner::Server,
                    start: Arc::new(move |job| Arc::clone(&link).start(name.clone(), job)),
                });
            }
            cursor = page.next_cursor.filter(|next| !next.is_empty() && cursors.insert(next.clone()));
            if cursor.is_none() {
                return Ok(list);
            }
        }
        Err(Error::new(ErrorKind::Limit, format!("the list has more than {MOST_PAGES} pages")))
    }

    fn start(self: Arc<Self>, tool: String, job: Job) {
        let Ok(task) = NetworkTask::new(|| ()) else { return };
        task.spawn(Box::pin(async move {
            match self.call(tool, &job).await {
                Ok(Some(output)) => job.finish(output),
                Ok(None) => job.abandon(),
                Err(error) => {
                    // A model that hears only "failed" tends to call again.
                    let words = "The call gave no result, and may or may not have taken effect";
                    job.finish(ToolOutput::error(format!("{words}: {}", self.explain(error).await.message())));
                }
            }
        }));
    }

    /// `None` if the job was cancelled.
    async fn call(&self, tool: String, job: &Job) -> Result<Option<ToolOutput>, Error> {
        let params = match arguments_of(&job.call().input_json) {
            Ok(arguments) => CallToolRequestParams::new(tool).with_arguments(arguments),
            Err(words) => return Ok(Some(ToolOutput::error(words))),
        };
        log::info!("{}: tools/call", self.name);
        let service = tokio::select! {
            biased;
            () = job.cancelled() => return Ok(None),
            service = timeout(self.timeout(), self.service(false)) => service.map_err(|_| self.silence())??,
        };
        let request = ClientRequest::CallToolRequest(CallToolRequest::new(params));
        let sent = service.send_request_with_option(request, PeerRequestOptions::no_options()).await;
        let (mut sent, secrets) = (sent.map_err(error_of_request)?, self.secrets().for_content());
        let mut reports = self.inbox.reports_of(&sent.progress_token);
        let ending = loop {
            tokio::select! {
                biased;
                Ok(()) = reports.latest.changed() => {
                    let words = secrets.hide(&reports.latest.borrow_and_update());
                    job.report(&words);
                }
                response = &mut sent.rx => {
                    return Ok(Some(match response.unwrap_or(Err(ServiceError::TransportClosed)).map_err(error_of_request)? {
                        ServerResult::CallToolResult(result) => output_of(result, &secrets),
                        ServerResult::EmptyResult(_) | ServerResult::TaskAckResult(_) => ToolOutput::new(false),
                        ServerResult::InputRequiredResult(_) | ServerResult::CreateTaskResult(_) => {
                            ToolOutput::error("The tool asked for more input or more time, which this host cannot give.")
                        }
                        _ => return Err(error_of_request(ServiceError::UnexpectedResponse)),
                    }));
                }
                () = job.cancelled() => break Ok(None),
                () = sleep(self.timeout()) => break Err(self.silence()),
            }
        };
        tokio::spawn(sent.cancel(None));
        ending
    }
}

//! Streamable HTTP for `rmcp`, over the connections, proxies and log that the whole client uses.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::stream::{self, BoxStream, StreamExt, TryStreamExt};
use http::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, LOCATION};
use http::{Method, StatusCode};
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, ErrorData, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpClientTransport, StreamableHttpClientTransportConfig,
    StreamableHttpError, StreamableHttpPostResponse,
};
use sse_stream::{Sse, SseStream};
use url::Url;

use super::inbox::{Inbox, Incoming};
use crate::client::http::connection::{Connection, HttpClient};
use crate::client::http::exchange;
use crate::client::http::reply::{HttpReply, Piece};
use crate::client::http::request::Request;
use crate::decoder::DEFAULT_LIMIT;
use crate::error::{Error, ErrorKind, excerpt};
use crate::secrets::Secrets;

const SESSION_HEADER: &str = "mcp-session-id";

const MOST_REDIRECTS: usize = 4;
/// In one stream. Each is answered by a request of its own.
const MOST_SERVER_REQUESTS: usize = 256;

pub(super) type Failure = StreamableHttpError<Error>;
type Events = BoxStream<'static, Result<Sse, SseError>>;

#[derive(Clone)]
pub(super) struct Endpoint {
    url: Url,
    headers: HeaderMap,
    pub connection: Connection,
}

#[derive(Clone)]
pub(super) struct Client {
    http: HttpClient,
    endpoint: Endpoint,
    inbox: Arc<Inbox>,
}

impl Endpoint {
    /// The URL is never quoted, since some servers want a key in it.
    pub fn new(url: &str) -> Result<Self, Error> {
        let is_usable = |url: &Url| {
            matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none()
        };
        let refusal =
            || Error::invalid_argument("an MCP server's URL must start with https:// or http://, and have no user");
        Ok(Self {
            url: Url::parse(url).ok().filter(is_usable).ok_or_else(refusal)?,
            headers: HeaderMap::new(),
            connection: Connection::default(),
        })
    }

    pub fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    pub fn set_header(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let (Ok(name), Ok(mut value)) = (HeaderName::try_from(name), HeaderValue::from_str(value.trim())) else {
            return Err(Error::invalid_argument("the header's name or value has a character that HTTP does not allow"));
        };
        value.set_sensitive(true);
        self.headers.insert(name, value);
        Ok(())
    }

    /// Each header's value, and each part of the path and the query.
    pub fn secrets(&self) -> Secrets {
        let in_headers = self.headers.values().filter_map(|value| str::from_utf8(value.as_bytes()).ok());
        let pairs = self.url.query().unwrap_or_default().split('&');
        let in_query = pairs.map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value));
        Secrets::new(in_headers.chain(in_query).chain(self.url.path().split('/')))
    }

    pub fn transport(&self, inbox: Arc<Inbox>) -> Result<StreamableHttpClientTransport<Client>, Error> {
        let http = self.connection.http_client(&self.url)?;
        let config = StreamableHttpClientTransportConfig::with_uri(self.origin());
        Ok(StreamableHttpClientTransport::with_client(Client { http, endpoint: self.clone(), inbox }, config))
    }
}

impl Client {
    fn request(
        &self,
        method: Method,
        session: Option<&str>,
        headers: HashMap<HeaderName, HeaderValue>,
    ) -> Result<Request, Failure> {
        let mut request = Request::new(method, self.endpoint.url.clone());
        request.headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        request.headers.extend(self.endpoint.headers.clone());
        request.headers.extend(HeaderMap::from_iter(headers));
        if let Some(session) = session {
            request.add_header(SESSION_HEADER, session).map_err(Failure::Client)?;
        }
        Ok(request)
    }

    async fn send(&self, mut request: Request) -> Result<HttpReply, Failure> {
        let has_session = request.headers.contains_key(SESSION_HEADER);
        for _ in 0..=MOST_REDIRECTS {
            let sent = exchange::send(&self.http, request.clone(), self.endpoint.secrets(), None, "MCP").await;
            let reply = sent.map_err(|failure| Failure::Client(failure.into()))?;
            let location =
                reply.response.headers().get(LOCATION).and_then(|place| request.url.join(place.to_str().ok()?).ok());
            match (reply.response.status().as_u16(), location) {
                (404, _) if has_session => return Err(Failure::SessionExpired),
                (301 | 302 | 307 | 308, Some(url)) if url.origin() == request.url.origin() => request.url = url,
                // The headers may have a key.
                (300..400, Some(url)) => {
                    let words =
                        format!("the server has moved to another origin, {}", url.origin().ascii_serialization());
                    return Err(Failure::Client(reply.describe(Error::new(ErrorKind::Service, words))));
                }
                _ => return Ok(reply),
            }
        }
        Err(Failure::Client(Error::new(ErrorKind::Service, "the server's redirects do not end")))
    }
}

impl StreamableHttpClient for Client {
    type Error = Error;

    async fn post_message(
        &self,
        _: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: HashMap<HeaderName, HeaderValue>,
    ) -> Result<StreamableHttpPostResponse, Failure> {
        let mut request = self.request(Method::POST, session.as_deref(), headers)?;
        request.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        request.body = serde_json::to_string(&message)?;
        let mut reply = self.send(request).await?;
        let status = reply.response.status();
        let session = reply.response.headers().get(SESSION_HEADER).and_then(|id| id.to_str().ok()).map(String::from);
        let request = match message {
            JsonRpcMessage::Request(request) if status != StatusCode::ACCEPTED => request,
            _ if status.is_success() => return Ok(StreamableHttpPostResponse::Accepted),
            _ => return Err(refusal(&reply, b"")),
        };
        if reply.is_stream() {
            return Ok(StreamableHttpPostResponse::Sse(events_of(reply, Arc::clone(&self.inbox)), session));
        }
        let body = reply.read_body(DEFAULT_LIMIT).await.map_err(Failure::Client)?;
        let is_bad_request = status.is_client_error() && !matches!(status.as_u16(), 401 | 403 | 429);
        let json = if let Incoming::Response { json, .. } = self.inbox.take(&String::from_utf8_lossy(&body)) {
            json
        } else {
            String::new()
        };
        let error = match serde_json::from_str::<ServerJsonRpcMessage>(&json) {
            Ok(JsonRpcMessage::Error(refused)) if status.is_success() || is_bad_request => refused.error,
            Ok(answer) if status.is_success() => return Ok(StreamableHttpPostResponse::Json(answer, session)),
            // A server of the old era may refuse the new era's first request in any way.
            _ if is_bad_request && matches!(request.request, ClientRequest::DiscoverRequest(_)) => {
                ErrorData::invalid_request(status.to_string(), None)
            }
            _ if status == StatusCode::METHOD_NOT_ALLOWED => {
                let words =
                    "the server takes no POST here; if it speaks the old HTTP+SSE transport, that is not supported";
                return Err(Failure::Client(reply.describe(Error::new(ErrorKind::Service, words))));
            }
            _ => return Err(refusal(&reply, &body)),
        };
        // Servers leave out or make up the id of a request that they refuse.
        Ok(StreamableHttpPostResponse::Json(JsonRpcMessage::error(error, Some(request.id)), None))
    }

    async fn get_stream(
        &self,
        _: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        _: Option<String>,
        headers: HashMap<HeaderName, HeaderValue>,
    ) -> Result<Events, Failure> {
        let mut request = self.request(Method::GET, session.as_deref(), headers)?;
        if let Some(id) = last_event {
            request.add_header("last-event-id", &id).map_err(Failure::Client)?;
        }
        match self.send(request).await? {
            reply if reply.is_stream() => Ok(events_of(reply, Arc::clone(&self.inbox))),
            reply if reply.response.status() == StatusCode::METHOD_NOT_ALLOWED => Err(Failure::ServerDoesNotSupportSse),
            reply => Err(refusal(&reply, b"")),
        }
    }

    async fn delete_session(
        &self,
        _: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        headers: HashMap<HeaderName, HeaderValue>,
    ) -> Result<(), Failure> {
        self.send(self.request(Method::DELETE, Some(&session), headers)?).await.map(drop)
    }
}

fn refusal(reply: &HttpReply, body: &[u8]) -> Failure {
    let words =
        format!("the server's reply, of status {}, is no answer: \"{}\"", reply.response.status(), excerpt(body));
    Failure::Client(reply.describe(Error::new(ErrorKind::Service, words)))
}

/// The stream ends at an event over the size limit.
fn events_of(reply: HttpReply, inbox: Arc<Inbox>) -> Events {
    let unfinished = Arc::new(AtomicUsize::new(0));
    let pieces = stream::unfold((reply, Arc::clone(&unfinished)), async |(mut reply, unfinished)| {
        let Piece::Bytes(bytes) = reply.next_piece().await else { return None };
        let is_in_limit = unfinished.fetch_add(bytes.len(), Ordering::Relaxed) <= DEFAULT_LIMIT;
        is_in_limit.then_some((Ok::<_, Error>(bytes), (reply, unfinished)))
    });
    let events = SseStream::from_bytes_stream(pieces).inspect(move |_| unfinished.store(0, Ordering::Relaxed));
    let mut num_requests = 0;
    let mut for_rmcp = move |data: String| match inbox.take(&data) {
        Incoming::Response { json, .. } => Some(json),
        Incoming::Request { .. } => {
            num_requests += 1;
            (num_requests <= MOST_SERVER_REQUESTS && data.len() < 4096).then_some(data)
        }
        Incoming::Nothing => None,
    };
    events.map_ok(move |event| Sse { data: event.data.and_then(&mut for_rmcp), ..event }).boxed()
}

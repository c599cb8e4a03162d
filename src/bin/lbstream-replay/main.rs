//! A loopback server that plays stream files as a provider or the Longbridge AI Agent service would.

mod chat;
mod in_order;
mod playback;
mod provider;
mod recording;
mod reply;
mod script;
mod service;
mod sign_in;
mod tls;

use std::error::Error;
use std::ffi::OsString;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use axum::extract::Request;
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::serve::ListenerExt;
use clap::Parser;
use lbstream::Dialect;
use tokio::net::TcpSocket;
use tokio::process::Command;

use playback::Playback;
use script::Script;
use service::Scripts;

/// Plays stream files on loopback as the Longbridge AI Agent service would, or a provider. It takes any credentials.
#[derive(Parser)]
#[command(name = "lbstream-replay", version)]
struct Options {
    /// The run that answers each question, then one for each `continue` after it
    #[arg(required_unless_present = "recording")]
    files: Vec<PathBuf>,
    /// Be any provider: each request gets the next file, and the last is given again. A status such as 429, or
    /// STATUS:FILE, may stand in for a file
    #[arg(long, conflicts_with_all = ["recording", "follow_up", "no_reconnect"])]
    provider: bool,
    /// Play back what a client has recorded, with its errors and broken connections
    #[arg(long, value_name = "FILE", conflicts_with_all = ["files", "follow_up", "drop_at", "stall_at", "no_reconnect"])]
    recording: Option<PathBuf>,
    /// The run that answers a question in the same chat; give it again for each further one
    #[arg(long, value_name = "FILE")]
    follow_up: Vec<PathBuf>,
    /// The port to listen on; 0 picks a free one
    #[arg(long, default_value_t = 0)]
    port: u16,
    #[command(flatten)]
    playback: Playback,
    /// How long the token of a sign-in works
    #[arg(long, value_name = "SECONDS", default_value_t = 3600)]
    token_lifetime: u32,
    /// Print each request's method and path to standard error
    #[arg(long)]
    verbose: bool,
    /// Serve HTTPS with this PEM certificate chain, made out to 127.0.0.1
    #[arg(long, value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,
    /// The certificate's PEM private key
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
    /// Run this with LBSTREAM_PROVIDER_URL, LONGBRIDGE_HTTP_URL and dummy credentials set, and exit with its status
    #[arg(last = true)]
    command: Vec<OsString>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    serve(Options::parse()).await.unwrap_or_else(|error| {
        eprintln!("lbstream-replay: {error}");
        ExitCode::FAILURE
    })
}

async fn serve(options: Options) -> Result<ExitCode, Box<dyn Error>> {
    let routes = match &options.recording {
        Some(path) => in_order::router(recording::load(path)?, options.playback),
        None if options.provider => in_order::router(provider::load(&options.files)?, options.playback),
        None => {
            let scripts = Scripts { first: load(&options.files)?, follow_ups: load(&options.follow_up)? };
            service::router(scripts, options.playback)
        }
    };

    let socket = TcpSocket::new_v4()?;
    socket.set_reuseaddr(true)?;
    socket
        .bind((Ipv4Addr::LOCALHOST, options.port).into())
        .map_err(|cause| format!("cannot listen on port {}: {cause}", options.port))?;
    let listener = socket.listen(4096)?;
    let url = format!("{}://{}", if options.cert.is_some() { "https" } else { "http" }, listener.local_addr()?);
    let mut router = sign_in::around(routes, &url, options.token_lifetime);
    if options.verbose {
        router = router.layer(middleware::from_fn(log));
    }
    let server = match options.cert.zip(options.key) {
        Some((cert, key)) => {
            let listener = tls::TlsListener::new(listener, &cert, &key)
                .map_err(|cause| format!("cannot use --cert and --key: {cause}"))?;
            tokio::spawn(axum::serve(listener, router).into_future())
        }
        None => tokio::spawn(
            axum::serve(listener.tap_io(|connection| _ = connection.set_nodelay(true)), router).into_future(),
        ),
    };

    match options.command.split_first() {
        Some((program, arguments)) => run_against(&url, program, arguments).await,
        None => {
            println!("{url}");
            server.await??;
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn load(paths: &[PathBuf]) -> Result<Vec<Arc<Script>>, String> {
    paths.iter().map(|path| Script::load(path, Dialect::Longbridge).map(Arc::new)).collect()
}

async fn log(request: Request, next: Next) -> Response {
    eprintln!("{} {}", request.method(), request.uri().path());
    next.run(request).await
}

async fn run_against(url: &str, program: &OsString, arguments: &[OsString]) -> Result<ExitCode, Box<dyn Error>> {
    // Ctrl-C reaches the command too, and is the command's to handle.
    tokio::spawn(async { while tokio::signal::ctrl_c().await.is_ok() {} });
    let status = Command::new(program)
        .args(arguments)
        .envs(["LBSTREAM_PROVIDER_URL", "LONGBRIDGE_HTTP_URL"].map(|name| (name, url)))
        .envs(["APP_KEY", "APP_SECRET", "ACCESS_TOKEN"].map(|name| (format!("LONGBRIDGE_{name}"), "replay")))
        .envs(["NO_PROXY", "no_proxy"].map(|name| (name, "127.0.0.1")))
        .status()
        .await
        .map_err(|cause| format!("cannot run {}: {cause}", program.display()))?;
    Ok(status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}

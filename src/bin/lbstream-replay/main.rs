//! A loopback server that plays stream files as the Longbridge AI Agent service would.

mod script;
mod service;
mod tls;

use std::error::Error;
use std::ffi::OsString;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::process::ExitCode;

use axum::serve::ListenerExt;
use clap::{Args, Parser};
use tokio::net::TcpSocket;
use tokio::process::Command;

use script::Script;

/// Plays stream files on loopback as the Longbridge AI Agent service would. It takes any credentials.
#[derive(Parser)]
#[command(name = "lbstream-replay", version)]
struct Options {
    /// The run that answers each question, then one for each `continue` after it
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The port to listen on; 0 picks a free one
    #[arg(long, default_value_t = 0)]
    port: u16,
    #[command(flatten)]
    playback: Playback,
    /// Serve HTTPS with this PEM certificate chain, made out to 127.0.0.1
    #[arg(long, value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,
    /// The certificate's PEM private key
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
    /// Run this with LONGBRIDGE_HTTP_URL and dummy credentials set, and exit with its status
    #[arg(last = true)]
    command: Vec<OsString>,
}

#[derive(Args)]
struct Playback {
    /// Wait this long between frames
    #[arg(long, value_name = "MS", default_value_t = 0)]
    pace: u64,
    /// Drop each run's first connection after this many bytes
    #[arg(long, value_name = "BYTES", conflicts_with = "stall_at")]
    drop_at: Option<usize>,
    /// Fall silent on each run's first connection after this many bytes
    #[arg(long, value_name = "BYTES")]
    stall_at: Option<usize>,
    /// Answer `reconnect` with 404, so that a client must read the chat
    #[arg(long)]
    no_reconnect: bool,
    /// Print each request's method and path to standard error
    #[arg(long)]
    verbose: bool,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    serve(Options::parse()).await.unwrap_or_else(|error| {
        eprintln!("lbstream-replay: {error}");
        ExitCode::FAILURE
    })
}

async fn serve(options: Options) -> Result<ExitCode, Box<dyn Error>> {
    let scripts = options.files.iter().map(|path| Script::load(path)).collect::<Result<_, _>>()?;
    let router = service::router(scripts, options.playback);

    let socket = TcpSocket::new_v4()?;
    socket.set_reuseaddr(true)?;
    socket
        .bind((Ipv4Addr::LOCALHOST, options.port).into())
        .map_err(|cause| format!("cannot listen on port {}: {cause}", options.port))?;
    let listener = socket.listen(4096)?;
    let url = format!("{}://{}", if options.cert.is_some() { "https" } else { "http" }, listener.local_addr()?);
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

async fn run_against(url: &str, program: &OsString, arguments: &[OsString]) -> Result<ExitCode, Box<dyn Error>> {
    // Ctrl-C reaches the command too, and is the command's to handle.
    tokio::spawn(async { while tokio::signal::ctrl_c().await.is_ok() {} });
    let status = Command::new(program)
        .args(arguments)
        .env("LONGBRIDGE_HTTP_URL", url)
        .envs(["APP_KEY", "APP_SECRET", "ACCESS_TOKEN"].map(|name| (format!("LONGBRIDGE_{name}"), "replay")))
        .envs(["NO_PROXY", "no_proxy"].map(|name| (name, "127.0.0.1")))
        .status()
        .await
        .map_err(|cause| format!("cannot run {}: {cause}", program.display()))?;
    Ok(status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}

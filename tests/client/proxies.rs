//! Every kind of proxy, and connections that never get ready.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use lbstream::ErrorKind;
use lbstream::client::*;
use serde_json::json;

use crate::support::*;

/// `me:p@ss`, as a URL and as a header spell it.
const USER: &str = "me:p%40ss@";
const PROOF: &str = "Basic bWU6cEBzcw==";

type Client = BufReader<TcpStream>;

fn read(client: &mut Client, count: impl Into<usize>) -> Vec<u8> {
    let mut bytes = vec![0; count.into()];
    client.read_exact(&mut bytes).unwrap();
    bytes
}

fn counted_text(client: &mut Client) -> String {
    let count = read(client, 1u8)[0];
    String::from_utf8(read(client, count)).unwrap()
}

fn text_until(client: &mut Client, end: u8) -> String {
    let mut bytes = Vec::new();
    client.read_until(end, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap().trim_end_matches(['\0', '\r', '\n']).into()
}

fn address(client: &mut Client) -> Ipv4Addr {
    <[u8; 4]>::try_from(read(client, 4u8)).unwrap().into()
}

fn socks4(client: &mut Client) -> String {
    read(client, 4u8);
    let address = address(client);
    text_until(client, 0);
    let host = if address.octets()[0] == 0 { text_until(client, 0) } else { address.to_string() };
    client.get_mut().write_all(&[0, 90, 0, 0, 0, 0, 0, 0]).unwrap();
    host
}

fn socks5(client: &mut Client) -> String {
    let count = read(client, 2u8)[1];
    let method = read(client, count)[0];
    client.get_mut().write_all(&[5, method]).unwrap();
    let mut user = String::new();
    if method == 2 {
        read(client, 1u8);
        user = format!("{}:{} to ", counted_text(client), counted_text(client));
        client.get_mut().write_all(&[1, 0]).unwrap();
    }
    let host = if read(client, 4u8)[3] == 3 { counted_text(client) } else { address(client).to_string() };
    read(client, 2u8);
    client.get_mut().write_all(&[5, 0, 0, 1, 127, 0, 0, 1, 0, 0]).unwrap();
    user + &host
}

fn tunnel(client: &mut Client) -> String {
    let head: Vec<_> =
        std::iter::repeat_with(|| text_until(client, b'\n')).take_while(|line| !line.is_empty()).collect();
    client.get_mut().write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
    head.join("\n")
}

/// Leads one connection to `server`. Gives the proxy's address, and what `greet` was asked.
fn proxy_to(server: &str, greet: fn(&mut Client) -> String) -> (String, Receiver<String>) {
    let (listener, (tell, asked)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let (address, server) = (listener.local_addr().unwrap(), server.split_once("://").unwrap().1.to_owned());
    thread::spawn(move || {
        let mut from_client = BufReader::new(listener.accept()?.0);
        tell.send(greet(&mut from_client)).unwrap();
        let mut server = TcpStream::connect(server)?;
        let (mut to_client, mut to_server) = (from_client.get_ref().try_clone()?, server.try_clone()?);
        thread::spawn(move || io::copy(&mut from_client, &mut to_server));
        io::copy(&mut server, &mut to_client)?;
        to_client.shutdown(Shutdown::Write)
    });
    (address.to_string(), asked)
}

/// The service's address is that of another mock, which only a request that passes the proxy by could reach.
#[test]
fn requests_go_through_the_proxy_that_is_set() {
    let (mock, direct) = (Mock::new([Reply::data(json!({}))]), Mock::new([Reply::nothing()]));
    let url = direct.url.replace("127.0.0.1", "localhost");
    let through = |proxy: &str| AgentContext::new(config(&url).set_proxy(proxy)).unwrap().workspaces().wait().map(drop);

    through(&mock.url.replace("://", &format!("://{USER}"))).unwrap();
    assert_eq!(mock.requests()[0].line, format!("GET {url}/v1/ai/workspaces"));
    assert_eq!(mock.requests()[0].headers["proxy-authorization"], PROOF);

    for (scheme, user, expected) in [
        ("socks4", "", "127.0.0.1"),
        ("socks4a", "", "localhost"),
        ("socks5", "", "127.0.0.1"),
        ("socks5h", USER, "me:p@ss to localhost"),
    ] {
        let (proxy, asked) = proxy_to(&mock.url, if scheme.starts_with("socks4") { socks4 } else { socks5 });
        through(&format!("{scheme}://{user}{proxy}")).unwrap();
        assert_eq!(asked.recv().unwrap(), expected);
        let request = mock.requests().pop().unwrap();
        assert!(request.line == "GET /v1/ai/workspaces" && !request.headers.contains_key("proxy-authorization"));
    }
    assert!(direct.requests().is_empty());
}

#[test]
fn tls_goes_through_a_tunnel_and_is_checked_at_its_end() {
    let (_folder, [ca, cert, key]) = certificates();
    let server = ReplayServer::new(&["--cert", &cert, "--key", &key]);
    let ask_through = |config: &mut Config| {
        let (proxy, asked) = proxy_to(&server.url, tunnel);
        (ask(config.set_proxy(&format!("http://{USER}{proxy}"))).result, asked.recv().unwrap())
    };
    let (result, head) = ask_through(config(&server.url).set_ca_file(&ca));
    assert!(result.is_ok() && head.contains(PROOF), "{head}");
    assert!(head.starts_with(&server.url.replace("https://", "CONNECT ")), "{head}");
    let refusal = ask_through(config(&server.url).set_retries(0)).0.unwrap_err();
    assert!(refusal.message().contains("certificate") && refusal.message().contains("through the proxy 127.0.0.1:"));
}

#[test]
fn a_proxy_that_cannot_be_used_is_refused_and_never_quoted() {
    for proxy in ["127.0.0.1:1", "ftp://user:hunter2@127.0.0.1", "socks5:hunter2", "socks5://user:hunter2@a`b:1"] {
        let refusal = AgentContext::new(config("http://127.0.0.1:1").set_proxy(proxy)).unwrap_err();
        assert!(refusal.message().contains("socks5") && !refusal.message().contains("hunter2"));
    }
    assert!(
        !format!("{:?}", config("http://127.0.0.1:1").set_proxy("http://user:hunter2@127.0.0.1")).contains("hunter2")
    );
}

#[test]
fn the_time_to_connect_covers_the_proxy_and_tls() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap();
    for proxy in [String::new(), format!("http://{address}"), format!("socks5://{address}")] {
        let mut config = config(&format!("https://{address}"));
        config.set_proxy(&proxy).set_retries(0).set_timeout(Timeout::Connect, Duration::from_millis(50));
        let error = AgentContext::new(&config).unwrap().workspaces().wait().unwrap_err();
        assert!(
            error.kind() == ErrorKind::Timeout && error.message().contains("cannot connect to https://"),
            "{error}"
        );
    }
}

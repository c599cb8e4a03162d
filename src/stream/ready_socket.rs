//! A socket that an event loop can watch: it is readable while it holds a byte.

use std::io::{self, Read, Write};
#[cfg(windows)]
use std::net::TcpStream as Socket;
#[cfg(unix)]
use std::os::unix::net::UnixStream as Socket;

pub(super) struct ReadySocket {
    pub watched: Socket,
    writer: Socket,
}

impl ReadySocket {
    pub fn new() -> io::Result<Self> {
        let (watched, writer) = connected_pair()?;
        watched.set_nonblocking(true)?;
        writer.set_nonblocking(true)?;
        Ok(Self { watched, writer })
    }

    pub fn raise(&self) {
        // It can only be full, and is then readable already.
        _ = (&self.writer).write(&[1]);
    }

    pub fn lower(&self) {
        _ = (&self.watched).read(&mut [0; 64]);
    }
}

#[cfg(unix)]
fn connected_pair() -> io::Result<(Socket, Socket)> {
    Socket::pair()
}

/// `select` and `WSAPoll` take only sockets, and Windows has no `socketpair`.
#[cfg(windows)]
fn connected_pair() -> io::Result<(Socket, Socket)> {
    let listener = std::net::TcpListener::bind((std::net::Ipv4Addr::LOCALHOST, 0))?;
    let writer = Socket::connect(listener.local_addr()?)?;
    writer.set_nodelay(true)?;
    loop {
        // Another program may have reached the port first.
        let (watched, peer) = listener.accept()?;
        if peer == writer.local_addr()? {
            return Ok((watched, writer));
        }
    }
}

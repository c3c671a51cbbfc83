//! UDP between two sockets on this machine, with the delay of a real network.

use std::collections::VecDeque;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};

use ggrs::{Message, NonBlockingSocket};

/// For how many polls a packet is held back. ggrs polls once in a frame, so it has to guess this many ticks of input.
const DELAY: usize = 5;

pub(super) struct Loopback {
    socket: UdpSocket,
    pub(super) other: SocketAddr,
    /// What each of the latest polls has found, the oldest first.
    held: VecDeque<Vec<(SocketAddr, Message)>>,
}

impl Loopback {
    /// Two sockets on free ports, each of which talks only to the other.
    pub(super) fn pair() -> io::Result<[Self; 2]> {
        let bind = || UdpSocket::bind((Ipv4Addr::LOCALHOST, 0));
        let (first, second) = (bind()?, bind()?);
        let addresses = (first.local_addr()?, second.local_addr()?);
        Ok([Self::connect(first, addresses.1)?, Self::connect(second, addresses.0)?])
    }

    fn connect(socket: UdpSocket, other: SocketAddr) -> io::Result<Self> {
        socket.connect(other)?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, other, held: vec![Vec::new(); DELAY].into() })
    }
}

impl NonBlockingSocket<SocketAddr> for Loopback {
    fn send_to(&mut self, message: &Message, _: &SocketAddr) {
        // A packet that cannot be sent is a lost one, and ggrs sends its content again.
        _ = bincode::serialize(message).map(|packet| self.socket.send(&packet));
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let (mut packet, mut arrived) = ([0; 4096], Vec::new());
        while let Ok(length) = self.socket.recv(&mut packet) {
            arrived.extend(bincode::deserialize(&packet[..length]).map(|message| (self.other, message)));
        }
        self.held.push_back(arrived);
        self.held.pop_front().unwrap_or_default()
    }
}

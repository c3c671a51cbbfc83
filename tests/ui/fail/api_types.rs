struct Game;
struct Socket;

#[anno::api]
impl Game {
    fn send(&self, _to: Socket) {} // error
    fn peek(&self, _at: &Socket) {} // error
    fn fill(&self, _list: &mut Vec<u8>) {} // error
    fn open(&self) -> Socket { Socket } // error
    fn try_open(&self) -> Result<Socket, String> { Ok(Socket) } // error
    fn close(&self) -> Result<(), Socket> { Ok(()) } // error
    fn count(#[anno(default = "many")] _count: u8) {} // error
    fn name(#[anno(range = 1..)] _name: String) {} // error
    fn size(#[anno(rnage = 1..)] _size: u8) {} // error
}

fn main() {}

//! A game on a worker thread.

use std::thread;

use anno::mods::{Diagnostics, Loader, Manifest};
use anno::runtime::{Checkpoint, MovedEntities, Profile, Save};

use crate::tower::{Data, Event, Peer, load};

/// What `std::thread::spawn` gives by default.
const STACK: usize = 2 << 20;

fn on_worker<R: Send + 'static>(work: impl FnOnce() -> R + Send + 'static) -> R {
    thread::Builder::new().stack_size(STACK).spawn(work).unwrap().join().unwrap()
}

const _: () = {
    const fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<(Loader<Data>, Manifest, Diagnostics, Save, Checkpoint, MovedEntities, Profile)>();
};

#[test]
fn a_worker_plays_mods_that_another_thread_has_loaded_and_a_third_goes_on_from_its_save() {
    let mods = on_worker(|| {
        load(&["local count = 0
            script.every(2, function() count = count + 1 game.damage(game.spawn('ogre'), count) game.log('n' .. count) end)"])
    });
    let (mods, save, ending) = on_worker(move || {
        let mut peer = Peer::start(&mods).unwrap();
        assert_eq!(peer.play(4), "| n1 | | n2 |");
        let save = peer.runtime.save((&peer.game, &peer.world)).unwrap();
        (mods, save, (peer.play(2), peer.checksum()))
    });

    let mut peer = Peer::new(&mods);
    peer.game = peer.runtime.restore(&mut peer.world, &save).unwrap().game;
    assert_eq!((peer.play(2), peer.checksum()), ending);
    assert_eq!(ending.0, "| n3 |");
}

#[test]
fn endless_recursion_inside_the_deepest_event_is_an_error_on_a_default_stack() {
    for step in
        ["('x'):gsub('.', f)", "remote.call('a', 'f')", "coroutine.wrap(f)()", "table.sort({1, 2}, f)"]
    {
        let mods = load(&[&format!(
            "local function f() return ({step}) end
            remote.add_interface('a', {{f = f}})
            script.on_event('tick', function() game.damage(game.spawn('ogre'), 1) end)
            script.on_event('before_damage', function(event)
              if not pcall(game.damage, event.target, event.amount + 1) then
                game.log(event.amount .. ' ' .. tostring(select(2, pcall(f))))
              end
            end)"
        )]);
        let log = on_worker(move || {
            let mut peer = Peer::start(&mods).unwrap();
            peer.emit(&Event::Tick).unwrap();
            peer.take()
        });
        assert!(log.starts_with("16 ") && log.contains("stack overflow"), "{step}: {log}");
    }
}

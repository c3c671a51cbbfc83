//! `run --client`, which also runs each `client.lua`.

use crate::support::script;

const CLIENT: &str = "script.on_event('crafted', function(event) print(event.tick, game.count('gear')) end)
script.on_event('tick', function() game.insert('gear', 1) end)
script.after(40, function() game.machine('fabricator').paused = true end)";

#[test]
fn it_ends_as_the_plain_run_does_and_sees_each_event_once() {
    let mods = script("").file("m/client.lua", CLIENT);
    let plain = mods.run(&["run", "--ticks", "70"]).good();
    assert_eq!(plain.stderr, "");
    for more in [&[][..], &["--rollback", "8"]] {
        let watched = mods.run(&[&["run", "--ticks", "70", "--client"], more].concat()).good();
        assert_eq!(watched.stdout, plain.stdout);
        let count = |phrase| watched.stderr.matches(phrase).count();
        assert_eq!(
            ["30\t1\n", "60\t2\n", "client.lua:2", "client.lua:3"].map(count),
            [1, 1, 1, 1],
            "{}",
            watched.stderr
        );
    }
    mods.run(&["run", "--ticks", "1", "--client", "--deny-warnings"]).bad(&["client.lua:2", "game.insert"]);
}

#[test]
fn check_loads_it() {
    script("")
        .file("m/client.lua", "\nscript.on_event('tik', print)")
        .check()
        .bad(&["client.lua:2", "\"tick\""]);
    script("").file("m/client.lua", "\nlocal = 1").check().bad(&["client.lua:2"]);
}

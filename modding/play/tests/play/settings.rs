//! `runtime-global` settings, which belong to the game that is played.

use std::sync::Arc;

use anno::mods::{Diagnostics, LoadedMods};

use crate::tower::{Data, Peer, assert_has, loader};

const CONTROL: &str = "local at_load = settings.global.rate.value
    script.on_configuration_changed(function() game.log('changed') end)
    script.on_setting_changed(function(event) game.log(event.name .. event.old_value .. '>' .. event.value) end)
    script.on_event('tick', function() game.log(at_load .. '/' .. settings.global.rate.value .. '/' .. settings.global.pace.value) end)";

fn mods(controls: &[&str], most: u8, [rate, pace]: [i64; 2]) -> LoadedMods<Arc<Data>> {
    let declared = format!(
        "data:extend{{
           {{type = 'int-setting', name = 'rate', setting_type = 'runtime-global', default_value = 1, maximum_value = {most}}},
           {{type = 'int-setting', name = 'pace', setting_type = 'runtime-global', default_value = 1}},
           {{type = 'color-setting', name = 'tint', setting_type = 'runtime-global', default_value = {{1, 0, 0}}}},
           {{type = 'int-setting', name = 'fixed', setting_type = 'runtime-global', default_value = 1, hidden = true, forced_value = 2}},
           {{type = 'int-setting', name = 'size', default_value = 1}},
           {{type = 'int-setting', name = 'zoom', setting_type = 'runtime-per-user', default_value = 1}},
         }}"
    );
    loader(controls, &[("settings.lua", &declared)])
        .set("rate", rate)
        .set("pace", pace)
        .load()
        .unwrap()
        .into_shared()
}

fn set(peer: &mut Peer, name: &str, value: i64) -> Result<(), Diagnostics> {
    peer.runtime.set_setting((&mut peer.game, &mut peer.world), name, value)
}

#[test]
fn a_change_reaches_the_scripts_and_the_checksum() {
    let [mut one, two] = [1, 2].map(|pace| Peer::start(&mods(&[CONTROL], 9, [1, pace])).unwrap());
    assert_ne!(one.checksum(), two.checksum());
    [2, 2].into_iter().for_each(|value| set(&mut one, "pace", value).unwrap());
    assert_eq!((one.take(), one.runtime.setting("pace")), ("pace1>2".into(), Some(2.into())));
    assert_eq!(one.checksum(), two.checksum());
    assert_eq!(one.play(1), "1/1/2 |");

    for (name, value, phrase) in [
        ("rate", 10, "above the maximum of 9"),
        ("rat", 1, "did you mean `rate`?"),
        ("size", 2, "takes a new load"),
        ("zoom", 2, "each player's own"),
        ("fixed", 3, "a mod forces"),
    ] {
        let report = set(&mut one, name, value).unwrap_err();
        assert_eq!(report.error_count(), 1);
        assert_has(report, &[phrase]);
    }
}

#[test]
fn a_peer_that_joins_takes_the_games_values_whatever_its_own() {
    let mut host = Peer::start(&mods(&[CONTROL], 9, [2, 1])).unwrap();
    set(&mut host, "rate", 5).unwrap();
    host.take();
    let (mut guest, report) = host.joined_by(&mods(&[CONTROL], 9, [3, 7]), false).unwrap();
    assert_has(report, &["`rate` stays 5", "`pace` stays 1"]);
    assert_eq!((guest.checksum(), guest.play(1)), (host.checksum(), "2/5/1 |".into()));

    // Other scripts load with the values of today.
    let (mut updated, _) = host.joined_by(&mods(&[CONTROL, ""], 9, [3, 7]), false).unwrap();
    assert_eq!(updated.play(1), "changed 5/5/1 |");
    let (mut narrowed, report) = host.joined_by(&mods(&[CONTROL, ""], 4, [3, 7]), false).unwrap();
    assert_has(report, &["was 5 in the game, and becomes 3", "above the maximum of 4"]);
    assert_eq!(narrowed.play(1), "changed 3/3/1 |");
}

#[test]
fn scripts_cannot_change_a_setting_or_read_a_players() {
    let reader = "script.on_init(function()
        settings.global.tint.value.r = 0
        for key, value in pairs(settings.global.tint) do game.log(key .. value.r) end
        game.log(tostring(settings.global.absent) .. settings.startup.size.value)
      end)";
    assert_eq!(Peer::start(&mods(&[reader], 9, [1, 1])).unwrap().take(), "value1.0 nil1");
    for (line, phrase) in [
        ("settings.global.rate.value = 2", "settings.global.rate"),
        ("print(settings.player.zoom)", "only a client.lua"),
    ] {
        assert_has(Peer::start(&mods(&[line], 9, [1, 1])).err().unwrap(), &[phrase, "control.lua:1"]);
    }
}

#[test]
fn a_setting_is_copied_and_shown_with_its_value() {
    let settings = "data:extend{{type = 'int-setting', name = 'rate', setting_type = 'runtime-global', default_value = 4}}";
    let control = "script.on_event('a:it', function(data) game.log(inspect(data)) end)
        script.on_init(function()
          game.log(inspect(settings.global.rate) .. table.deepcopy(settings.global).rate.value)
          script.raise('a:it', settings.global.rate)
        end)";
    let mods = crate::tower::loader(&[control], &[("settings.lua", settings)]).load().unwrap().into_shared();
    assert_eq!(Peer::start(&mods).unwrap().take(), "{value = 4}4 {value = 4}");
}

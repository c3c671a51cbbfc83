//! The Bevy plugin that runs a runtime.

use anno::Reflect;
use anno::ecs::bevy::GameData;
use anno::mods::Diagnostics;
use anno::runtime::Runtime;
use anno::runtime::bevy::{
    Answer, Emit, RuntimePlugin, RuntimeReport, RuntimeRequest, RuntimeSystems, with_runtime,
};
use bevy_app::{App, FixedUpdate, Startup, Update};
use bevy_ecs::prelude::*;

use crate::played::{Body, Components, DATA, Data, State, body, load, load_with};

#[derive(Reflect)]
#[anno(rename_all = "snake_case")]
enum Event {
    #[anno(tick)]
    Tick,
    Digit {
        digit: i64,
    },
    Offer {
        #[anno(writable)]
        price: u32,
    },
}

type Scripted = Runtime<Event, State, World>;

const CONTROL: &str = "
    script.on_init(function() storage.log = 0 for _, body in world:find('body') do body.size = body.size + 1 end end)
    local function log(digit) game.pay(storage.log * 9 + digit) storage.log = storage.log * 10 + digit end
    script.on_event('digit', function(event) assert(event.digit >= 0, 'no digit') log(event.digit) end)
    script.on_event('tick', function() log(8) end)
    world:add_system('last', function() log(9) end)
    script.on_event('offer', function(event) assert(event.price > 0) event.price = event.price * prototypes.item.gem end)";

/// What readers in `Update`, and before the runtime in `FixedUpdate`, have got.
#[derive(Resource, Default)]
struct Seen {
    prices: [Vec<u32>; 2],
    reports: Vec<String>,
    saves: Vec<anno::runtime::Save>,
}

fn read_answers<const READER: usize>(mut answers: MessageReader<Answer<Event>>, mut seen: ResMut<Seen>) {
    for Answer(event) in answers.read() {
        let Event::Offer { price } = event else { panic!("only an offer has an answer") };
        seen.prices[READER].push(*price);
    }
}

fn read_reports(mut reports: MessageReader<RuntimeReport>, mut seen: ResMut<Seen>) {
    for report in reports.read() {
        let line = match report {
            RuntimeReport::Saved(save) => (seen.saves.push(save.clone()), "Saved".into()).1,
            RuntimeReport::Refused(errors) => format!("Refused: {}", errors.iter().next().unwrap().message()),
            RuntimeReport::Failed(errors) => format!("Failed: {}", errors.iter().next().unwrap().message()),
            other => format!("{other:?}").split('(').next().unwrap().into(),
        };
        seen.reports.push(line);
    }
}

type Plugin = RuntimePlugin<Event, State, Data>;

fn app(choose: fn(Plugin) -> Plugin) -> App {
    let mut app = App::new();
    app.add_message::<Emit<Event>>()
        .add_plugins(choose(RuntimePlugin::new::<Components>(load(DATA, CONTROL), State::default())))
        .init_resource::<Seen>()
        .add_systems(Startup, |mut commands: Commands| _ = commands.spawn(body(1)))
        .add_systems(Update, (read_answers::<0>, read_reports))
        .add_systems(FixedUpdate, read_answers::<1>.before(RuntimeSystems));
    app
}

fn frame(app: &mut App, fixed_runs: usize) {
    (0..fixed_runs).for_each(|_| app.world_mut().run_schedule(FixedUpdate));
    app.update();
}

fn emit(app: &mut App, event: Event) {
    app.world_mut().write_message(Emit(event));
}

/// Gives the reports since the last call.
fn request(app: &mut App, request: RuntimeRequest<Data>) -> Vec<String> {
    app.world_mut().write_message(request);
    (0..2).for_each(|_| frame(app, 0));
    std::mem::take(&mut app.world_mut().resource_mut::<Seen>().reports)
}

fn gold(app: &App) -> i64 {
    app.world().resource::<State>().gold
}

fn checksum(app: &mut App) -> Result<anno::checksum::Checksum, Diagnostics> {
    with_runtime(app.world_mut(), |runtime: &mut Scripted, game, world| runtime.checksum((game, world)))
}

#[test]
fn each_event_arrives_once_however_often_the_fixed_schedule_runs() {
    let mut app = app(|plugin| plugin.tick(|_| Event::Tick));
    for digit in 1..=3 {
        emit(&mut app, Event::Digit { digit });
        (0..3).for_each(|_| frame(&mut app, 0));
    }
    assert_eq!(app.world_mut().query::<&Body>().single(app.world()).unwrap().size, 2);
    assert_eq!(gold(&app), 0);
    frame(&mut app, 2);
    emit(&mut app, Event::Digit { digit: 4 });
    frame(&mut app, 1);
    assert_eq!(gold(&app), 1_238_989_489);
}

#[test]
fn answers_and_failures_come_back_to_readers_in_any_schedule() {
    let mut app = app(|plugin| plugin);
    frame(&mut app, 0);
    [3, 0, 4].into_iter().for_each(|price| emit(&mut app, Event::Offer { price }));
    emit(&mut app, Event::Digit { digit: -1 });
    for fixed_runs in [1, 0, 0, 0, 0, 3, 1, 1] {
        frame(&mut app, fixed_runs);
    }
    let seen = app.world().resource::<Seen>();
    assert_eq!(seen.prices, [[6, 0, 8]; 2]);
    assert!(
        matches!(&seen.reports[..], [started, _, last] if started == "Started" && last.contains("no digit"))
    );
    assert!(app.world().resource::<Messages<Answer<Event>>>().is_empty());
}

#[test]
fn a_paused_game_saves_and_another_joins_from_its_menu() {
    let (mut host, mut guest) = (app(|plugin| plugin), app(RuntimePlugin::without_start));
    frame(&mut host, 0);
    frame(&mut host, 2);
    assert_eq!(request(&mut host, RuntimeRequest::Save), ["Started", "Saved"]);
    let save = host.world().resource::<Seen>().saves[0].clone();

    emit(&mut guest, Event::Digit { digit: 5 });
    frame(&mut guest, 1);
    assert_eq!(request(&mut guest, RuntimeRequest::Reload(load(DATA, CONTROL))), ["Reloaded"]);
    assert!(request(&mut guest, RuntimeRequest::Save)[0].contains("has not been started"));
    assert_eq!(request(&mut guest, RuntimeRequest::Restore(save)), ["Restored"]);
    [&mut host, &mut guest].into_iter().for_each(|app| frame(app, 1));
    assert_eq!((gold(&guest), checksum(&mut guest).unwrap()), (999, checksum(&mut host).unwrap()));
}

#[test]
fn the_games_data_follows_only_a_reload_that_succeeds() {
    let mut app = app(|plugin| plugin.in_schedule(Update));
    let gem = |app: &App| app.world().resource::<GameData<Data>>().item["gem"];
    let reports = request(&mut app, RuntimeRequest::Reload(load("data.item.gem = 5", "error('half done')")));
    assert!(reports[1].starts_with("Refused") && reports[1].contains("half done"), "{reports:?}");
    assert_eq!(gem(&app), 2);
    assert_eq!(request(&mut app, RuntimeRequest::Reload(load("data.item.gem = 6", CONTROL))), ["Reloaded"]);
    assert_eq!(gem(&app), 6);

    let mut offer = Event::Offer { price: 10 };
    let at_once = |runtime: &mut Scripted, game: &mut State, world: &mut World| {
        runtime.reload((game, world), &load("data.item.gem = 7", CONTROL))?;
        runtime.ask((game, world), &mut offer)
    };
    with_runtime(app.world_mut(), at_once).unwrap();
    assert!(matches!((offer, gem(&app)), (Event::Offer { price: 70 }, 7)));
}

#[test]
fn reaching_a_runtime_that_is_absent_or_in_use_is_an_error_and_a_panic_loses_nothing() {
    assert!(checksum(&mut App::new()).unwrap_err().to_string().contains("the app has no `RuntimePlugin<"));
    let mut app = app(|plugin| plugin);
    frame(&mut app, 0);
    let before = checksum(&mut app).unwrap();
    let nested = with_runtime(app.world_mut(), |_: &mut Scripted, _, world| {
        with_runtime(world, |_: &mut Scripted, _, _| Ok(()))
    });
    assert!(nested.unwrap_err().to_string().contains("is in use"));
    let bug = || with_runtime::<Event, State, ()>(app.world_mut(), |_, _, _| panic!("a bug in the game"));
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(bug)).unwrap_err();
    assert_eq!(checksum(&mut app).unwrap(), before);
}

#[test]
fn the_events_that_a_request_causes_stand_or_fall_with_it() {
    let mut app = app(|plugin| plugin);
    frame(&mut app, 0);
    app.add_observer(|_: On<Add<Body>>, mut events: MessageWriter<Emit<Event>>| {
        events.write(Emit(Event::Digit { digit: 7 }));
    });
    let waiting = |app: &mut App| {
        let all = Vec::from_iter(app.world_mut().resource_mut::<Messages<Emit<Event>>>().drain());
        Vec::from_iter(all.iter().map(|it| if let Emit(Event::Digit { digit }) = it { *digit } else { 0 }))
    };
    let with_migration =
        |script: &str| load_with(DATA, CONTROL, &[("migrations/1.lua".into(), script.into())]);
    for (asked, expected) in [
        (RuntimeRequest::Reload(with_migration("world:spawn{body = {}} error()")), &[1][..]),
        (RuntimeRequest::Reload(with_migration("world:spawn{body = {}}")), &[1, 7]),
        (RuntimeRequest::Start, &[]),
    ] {
        emit(&mut app, Event::Digit { digit: 1 });
        request(&mut app, asked);
        assert_eq!(waiting(&mut app), expected);
    }
}

#[test]
fn an_observers_event_is_sent_in_the_same_tick_and_an_old_games_answer_is_dropped() {
    let control = "script.on_event('tick', function() world:spawn{body = {}} end)
        script.on_event('digit', function(event) game.pay(event.digit) end)";
    let mut app = App::new();
    app.add_plugins(Plugin::new::<Components>(load(DATA, control), State::default()).tick(|_| Event::Tick))
        .add_observer(|_: On<Add<Body>>, mut events: MessageWriter<Emit<Event>>| {
            events.write(Emit(Event::Digit { digit: 7 }));
        })
        .update();
    emit(&mut app, Event::Offer { price: 1 });
    app.world_mut().run_schedule(FixedUpdate);
    let answers = |app: &App| app.world().resource::<Messages<Answer<Event>>>().len();
    assert_eq!((gold(&app), answers(&app)), (7, 1));

    let save =
        with_runtime(app.world_mut(), |runtime: &mut Scripted, game, world| runtime.save((game, world)));
    app.world_mut().write_message(RuntimeRequest::<Data>::Restore(save.unwrap()));
    app.update();
    assert_eq!(answers(&app), 0);
}

#[test]
fn a_reload_starts_a_game_whose_start_has_failed() {
    let mut app = App::new();
    app.add_plugins(Plugin::new::<Components>(load(DATA, "error('early')"), State::default()))
        .init_resource::<Seen>()
        .add_systems(Update, read_reports)
        .update();
    let mended = load(DATA, "script.on_init(function() game.pay(3) end)");
    assert_eq!(request(&mut app, RuntimeRequest::Reload(mended)), ["Refused: early", "Reloaded"]);
    assert_eq!(gold(&app), 3);
}

#[test]
fn an_endless_chain_of_observers_events_ends_with_a_report() {
    let mut app = App::new();
    let control = "script.on_event('digit', function() world:spawn{body = {}} end, {digit = 1})";
    app.add_plugins(Plugin::new::<Components>(load(DATA, control), State::default()))
        .init_resource::<Seen>()
        .add_systems(Update, read_reports)
        .add_observer(|_: On<Add<Body>>, mut events: MessageWriter<Emit<Event>>| {
            events.write_batch((0..20_000).map(|digit| Emit(Event::Digit { digit })));
        })
        .update();
    emit(&mut app, Event::Digit { digit: 1 });
    frame(&mut app, 2);
    let reports = &app.world().resource::<Seen>().reports;
    assert!(matches!(&reports[..], [_, failed] if failed.contains("more than 100000 events")), "{reports:?}");
}

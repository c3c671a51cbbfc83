//! With mlua's feature `send`, several threads can use one sandbox.

use anno::sandbox::{LimitReached, Limits, Sandbox};

#[test]
fn each_thread_gets_a_run_of_its_own() {
    let sandbox = Sandbox::for_play(Limits::new().work(20_000)).unwrap();
    // A new key costs work, which the first run alone would pay.
    sandbox.lua().globals().raw_set("rounds", 0).unwrap();
    let count =
        sandbox.lua().load("rounds = 0 for _ = 1, 1e7 do rounds = rounds + 1 end").into_function().unwrap();
    let rounds_paid_for = || {
        let mut rounds = 0;
        let outcome = sandbox.run(|| {
            std::thread::yield_now();
            _ = count.call::<()>(());
            rounds = sandbox.lua().globals().raw_get("rounds").unwrap();
        });
        assert_eq!(outcome, Err(LimitReached::Work(20_000)));
        rounds
    };
    let alone: u32 = rounds_paid_for();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..300).for_each(|_| assert_eq!(rounds_paid_for(), alone)));
        }
    });
}

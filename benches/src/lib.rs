//! Timing two ways of doing one job, side by side.

use std::hint::black_box;
use std::time::{Duration, Instant};

const LEAST_ROUNDS: usize = 21;
const BUDGET: Duration = Duration::from_secs(2);

/// Whether `cargo bench -- WORD` asks for the group with this name.
pub fn is_wanted(group: &str) -> bool {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    words.is_empty() || words.iter().any(|word| group.contains(word.as_str()))
}

/// Times one call. Dropping its result is not counted.
pub fn time<R>(job: impl FnOnce() -> R) -> Duration {
    let start = Instant::now();
    let result = black_box(job());
    let elapsed = start.elapsed();
    drop(result);
    // glibc leaves the merging of freed blocks to the next large request, which would be the other side's.
    drop(black_box(Vec::<u8>::with_capacity(32 << 10)));
    elapsed
}

/// The best time of each side, from rounds that alternate so that both meet the same noise.
///
/// Each function prepares as it likes and returns the [`time`] of the job itself.
pub fn race(
    mut ours: impl FnMut() -> Duration,
    mut theirs: impl FnMut() -> Duration,
) -> (Duration, Duration) {
    let (start, mut best, mut rounds) = (Instant::now(), (Duration::MAX, Duration::MAX), 0);
    while rounds < LEAST_ROUNDS || start.elapsed() < BUDGET {
        best = (best.0.min(ours()), best.1.min(theirs()));
        rounds += 1;
    }
    best
}

/// What a ratio should come to.
#[derive(Clone, Copy)]
pub enum Goal {
    /// The peer takes at least this many times as long.
    Faster(f64),
    /// anno takes at most this many times as long.
    Within(f64),
}

/// Prints one row of results.
pub fn report(job: &str, peer: &str, (ours, theirs): (Duration, Duration), goal: Goal) {
    let (ratio, verdict, met) = match goal {
        Goal::Faster(goal) => {
            let ratio = theirs.div_duration_f64(ours);
            (ratio, format!("as fast, goal {goal}x"), ratio >= goal)
        }
        Goal::Within(goal) => {
            let ratio = ours.div_duration_f64(theirs);
            (ratio, format!("the time, limit {goal}x"), ratio <= goal)
        }
    };
    let missed = if met { "" } else { "  MISSED" };
    println!("{job:<28}{ours:>10.2?}   {peer:<26}{theirs:>10.2?}  {ratio:>6.2}x {verdict}{missed}");
}

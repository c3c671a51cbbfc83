//! `cargo bench` runs every group, and `cargo bench -- WORD` those with that word in their name.

fn main() {
    let groups: &[(&str, fn())] = &[];
    for (name, run) in groups.iter().filter(|(name, _)| anno_benches::is_wanted(name)) {
        println!("\n{name}");
        run();
    }
}

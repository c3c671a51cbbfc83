use anno::Reflect;

fn at_run_time() -> u8 {
    1
}

#[derive(Reflect)]
struct NotConst {
    #[anno(@at_run_time())] // error
    a: u8,
}

#[derive(Reflect)]
struct Unknown {
    #[anno(@Tooltip("a"))] // error
    b: u8,
}

#[derive(Reflect)]
struct NotSync {
    #[anno(@std::ptr::null::<u8>())] // error
    c: u8,
}

fn main() {}

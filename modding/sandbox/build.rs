//! Builds Lua 5.4 from lua-src with the headers in `c/`, and links it in place of any other.

use std::env;
use std::process::Command;

/// Marks the run of this script that does the work.
const IS_PREPARED: &str = "ANNO_LUA_FLAGS_ARE_SET";

fn main() {
    if env::var_os("CARGO_FEATURE_LUA54").is_none() {
        return;
    }
    if env::var_os(IS_PREPARED).is_none() {
        return run_again_with_flags();
    }
    // Scripts run at full speed in a debug build too.
    let lua = lua_src::Build::new().opt_level("2").build(lua_src::Lua54);
    println!("cargo:rerun-if-changed=c");
    println!("cargo:rerun-if-env-changed=CFLAGS");
    println!("cargo:rustc-link-search=native={}", lua.lib_dir().display());
    // mlua may bring an archive of stock Lua. With every symbol defined here first, the linker takes nothing from it.
    for (index, library) in lua.libs().iter().enumerate() {
        let modifier = if index == 0 { "+whole-archive" } else { "-bundle" };
        println!("cargo:rustc-link-lib=static:{modifier}={library}");
    }
}

/// lua-src takes further flags only from the environment. They are split at spaces, so the headers' folder is
/// given as the working directory and not by its path.
fn run_again_with_flags() {
    let mut flags = env::var_os("CFLAGS").unwrap_or_default();
    flags.push(" -I. -DLUA_USER_H=<anno.h>");
    let mut again = Command::new(env::current_exe().expect("a build script has a path"));
    let status = again.current_dir("c").env("CFLAGS", flags).env(IS_PREPARED, "1").status();
    assert!(status.expect("a build script can run itself").success(), "Lua could not be built");
}

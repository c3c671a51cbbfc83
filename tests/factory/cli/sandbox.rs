//! What a script cannot reach.

use crate::support::{Mods, info, printed, script};

#[test]
fn the_globals_are_these_and_no_others() {
    let source = "local names = {} for name in pairs(_G) do names[#names + 1] = name end
        table.sort(names) print(table.concat(names, ' '))";
    assert_eq!(
        printed(source),
        "_G _VERSION assert collectgarbage coroutine data debug defines error getmetatable inspect ipairs load math mods next \
         package pairs pcall print rawequal rawget rawlen rawset require select setmetatable settings string table tonumber \
         tostring type utf8 warn xpcall"
    );
    for name in ["io", "os"] {
        script(&format!("require('{name}')")).check().bad(&["there is no file"]);
    }
}

#[test]
fn only_source_text_runs() {
    assert_eq!(
        printed("print(string.dump, load('return x', 'n', 't', {x = 1})(), load('return io')())"),
        "nil\t1\tnil"
    );
    assert!(printed(r#"print(load("\27Lua", "n", "b"))"#).contains("attempt to load a binary chunk"));
    script("").file("m/data.lua", b"\x1bLuaT\0").check().bad(&["bytecode", "in mod `m`"]);
}

#[test]
fn no_name_leads_out_of_the_mod() {
    let mods = script("").file("secret.lua", "print('escaped')");
    let absolute = mods.path("secret").to_str().unwrap().replace('\\', "/");
    for name in ["../secret", "..\\\\secret", "a/../../secret", "__m__/../secret", &absolute] {
        mods.write("m/data.lua", format!("require(\"{name}\")"));
        assert_eq!(mods.check().bad(&["cannot leave its mod"]).printed(), "");
    }
}

#[test]
#[cfg(unix)]
fn no_link_leads_out_of_the_mod() {
    use std::os::unix::fs::symlink;

    let mods = script("").file(".outside/secret.lua", "print('escaped')");
    symlink(mods.path(".outside/secret.lua"), mods.path("m/file.lua")).unwrap();
    symlink(mods.path(".outside"), mods.path("m/folder")).unwrap();
    for source in ["require('file')", "require('folder.secret')"] {
        mods.write("m/data.lua", source);
        assert_eq!(mods.check().bad(&["links inside a mod are not followed"]).printed(), "");
    }
    mods.write("m/data.lua", "");
    symlink(mods.path(".outside/secret.lua"), mods.path("m/data-updates.lua")).unwrap();
    assert!(!mods.check().bad(&["links inside a mod are not followed"]).stderr.contains("escaped"));
}

#[test]
fn no_zip_entry_leads_out_of_the_mod() {
    for entry in ["../x.lua", "m/../../x.lua", "/x.lua", "..\\x.lua", "C:\\x.lua"] {
        let mods = Mods::new().zip("m.zip", &[("info.json", &info("m", "1", &[])), (entry, "")]);
        mods.check().bad(&["m.zip", "leads out of the mod"]);
    }
}

#[test]
fn a_mods_text_cannot_drive_the_terminal() {
    let mods = script("print('\\27[2J\\nerror: fake')\ndata.item['\\27[2J'] = {['\\27[2J'] = 1} -- \x1b[2J");
    assert!(!mods.check().good().says(&["[m] error: fake", "data.lua:2"]).stderr.contains('\x1b'));
    assert!(!mods.run(&["why", "item"]).good().stdout.contains('\x1b'));
    assert!(!script("error('\\27[2J')").check().bad(&["[2J"]).stderr.contains('\x1b'));
}

#[test]
fn a_script_that_breaks_the_libraries_does_not_break_the_loader() {
    let mods = script(
        "local extend, clear = data.extend, rawset
         for _, library in ipairs{string, table, math} do for name in pairs(library) do library[name] = nil end end
         for _, name in ipairs{'pairs', 'next', 'type', 'error', 'rawget', 'setmetatable', 'xpcall'} do clear(_G, name, nil) end
         extend{{type = 'item', name = 'a', stack_size = 0}}",
    );
    assert_eq!(mods.places(), ["item.a.stack_size m mods/m/data.lua:4"]);
}

#[test]
fn print_shows_what_is_in_a_table_and_a_mod_may_have_its_own_inspect() {
    let source = "inspect = 'mine' print({1, a = 'b'}, 'text', function() end, inspect)";
    assert_eq!(printed(source), "{1, a = \"b\"}\ttext\t<function __m__/data.lua:1>\tmine");
}

//! Mods as people save and pack them.

use crate::support::{Mods, info, script};

const SOURCE: &str = "-- é\ndata.item[ [[naïve\nname]] ] = {\n  stack_sise = 1,\n}\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn encodings_and_line_ends_change_neither_values_nor_lines() {
    let clean = script(SOURCE);
    let saves: [fn(&str) -> Vec<u8>; 5] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
    ];
    let saved = saves.map(|save| {
        script("").file("m/data.lua", save(SOURCE)).file("m/info.json", save(&info("m", "1.0.0", &["base"])))
    });
    let expected = clean.check().good().says(&["data.lua:4:3"]);
    for mods in saved.iter().chain([&script(&SOURCE.replace("-- é", "#!/usr/bin/env lua"))]) {
        let outcome = mods.check().good();
        assert_eq!((&outcome.stdout, &outcome.stderr), (&expected.stdout, &expected.stderr));
    }
}

#[test]
fn info_may_have_comments_and_trailing_commas() {
    script("").file("m/info.json", "{ // mine\n\"name\": \"m\", \"version\": \"1.0\", }").check().good();
}

#[test]
fn bytes_that_are_not_text_name_the_file_and_the_cause() {
    script("").file("m/data.lua", b"\n-- caf\xe9\n").check().bad(&["not valid UTF-8", "data.lua:2"]);
    script("").file("m/info.json", b"{\"title\": \"caf\xe9\"}").check().bad(&["UTF-8", "info.json"]);
}

#[test]
fn a_character_pasted_from_a_web_page_is_named() {
    script("-- é\nx =\u{a0}'é'").check().bad(&["(U+00A0), which can only stand in a string", "data.lua:2"]);
    script("x = “a”").check().bad(&["near '“' (U+201C)"]);
}

#[test]
fn every_way_to_pack_a_mod_gives_one_checksum() {
    let (info, data) = (info("m", "1.0.0", &["base"]), "require('a.b')");
    let folder = |prefix: &str| {
        let file = |name| format!("{prefix}/{name}");
        Mods::new()
            .file(&file("info.json"), &info)
            .file(&file("data.lua"), data)
            .file(&file("a/b.lua"), SOURCE)
    };
    let zipped = |names: [&str; 3]| {
        Mods::new().zip(
            "Mön mod.ZIP",
            &[(names[0], &info), (names[1], data), (names[2], SOURCE), ("__MACOSX/info.json", "")],
        )
    };
    for mods in [
        folder("Mön mod 1.0").file(".git/HEAD", "").file("mod-list.json", "{}"),
        folder("m_1.0.0/m"),
        folder("."),
        zipped(["info.json", "data.lua", "a/b.lua"]),
        zipped(["m_1.0.0/info.json", "m_1.0.0/data.lua", "m_1.0.0/a/b.lua"]),
        zipped(["m\\info.json", "m\\data.lua", "m\\a\\b.lua"]),
    ] {
        assert_eq!(mods.checksum(), script(SOURCE).checksum());
        mods.check().says(&["a/b.lua:4"]);
    }
}

#[test]
fn folder_names_do_not_decide_the_order() {
    let named = |first: &str, second: &str| {
        let add = |mods: Mods, folder: &str, name: &str, size: u8| {
            mods.file(&format!("{folder}/info.json"), info(name, "1", &["base"]))
                .file(&format!("{folder}/data.lua"), format!("data.item.gear.stack_size = {size}"))
        };
        add(add(Mods::new(), first, "x", 1), second, "y", 2).dump()["item"]["gear"]["stack_size"].clone()
    };
    assert_eq!([named("a", "b"), named("b", "a")], [2, 2]);
}

#[test]
#[cfg(unix)]
fn the_mod_itself_may_be_a_link() {
    let (mods, work) = (Mods::new(), script("print('linked')"));
    std::os::unix::fs::symlink(work.path("m"), mods.path("link")).unwrap();
    assert_eq!(mods.check().good().printed(), "linked");
    drop(work);
    mods.check().bad(&["cannot read `mods/link`"]);
}

#[test]
fn misnamed_files_are_pointed_out() {
    let described = || Mods::new().file("m/info.json", info("m", "1", &[]));
    described()
        .file("m/Data.lua", "")
        .check()
        .good()
        .says(&["`Data.lua` does not run", "exactly `data.lua`"]);
    described().file("m/data.lua.txt", "").check().good().says(&["`data.lua.txt` does not run"]);
    Mods::new().file("m/Info.json", "{}").check().bad(&["rename `Info.json`"]);
    Mods::new().file("m/data.lua", "").check().bad(&["has no info.json"]);
    Mods::new().file("notes/a.txt", "").check().good().says(&["not loaded as a mod"]);
    Mods::new().file("m.zip", "<html>").check().bad(&["m.zip` as a zip file"]);
}

#[test]
fn a_mod_that_is_given_directly_needs_its_info_too() {
    Mods::new().file("data.lua", "").file("prototypes/a.lua", "").check().bad(&["`mods` has no info.json"]);
    Mods::new().file("Info.json", "{}").check().bad(&["rename `Info.json`"]);
    Mods::new().file("info.json.txt", "{}").check().bad(&["rename `info.json.txt`"]);
    script("").file("data.lua", "").check().good().says(&["data.lua` is in no mod"]);
}

#[test]
fn a_mod_that_lies_too_deep_is_pointed_out() {
    let mods = Mods::new().file("a/b/c/info.json", info("m", "1", &[]));
    mods.check().good().says(&["has no info.json", "b/c/info.json`: move that folder up"]);
}

#[test]
fn a_way_of_packing_that_cannot_be_read_is_named() {
    let mods = Mods::new().zip("m.zip", &[("info.json", &info("m", "1", &[]))]);
    let mut bytes = std::fs::read(mods.path("m.zip")).unwrap();
    let listing = bytes.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
    (bytes[8], bytes[listing + 10]) = (9, 9);
    mods.file("m.zip", bytes).check().bad(&["packed with Deflate64", "pack it again"]);
}

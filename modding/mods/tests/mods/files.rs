//! A mod's files as the game reads them, and paths to them in prototypes.

use std::fs;
use std::io::ErrorKind;

use anno::mods::{AssetPath, Loader, Source};
use anno::{Prototypes, Reflect, Value};

use crate::{Data, INFO, base};

#[derive(Debug, Reflect)]
struct Art {
    icon: Prototypes<Option<AssetPath>>,
}

#[test]
fn a_game_reads_only_what_require_could() {
    let outer = tempfile::tempdir().unwrap();
    let folder = outer.path().join("m");
    fs::create_dir_all(folder.join("art")).unwrap();
    for (name, text) in [
        ("info.json", INFO),
        ("art/Gear.png", "png"),
        (".secret", ""),
        ("../outside", ""),
        ("big", &" ".repeat(99)),
    ] {
        fs::write(folder.join(name), text).unwrap();
    }
    let found = Loader::<Data>::new()
        .source(Source::path(&folder))
        .file_size_limit(50)
        .load()
        .unwrap()
        .mods
        .remove(0);
    assert_eq!(found.files().collect::<Vec<_>>(), ["art/Gear.png", "big", "info.json"]);
    assert_eq!(found.read("art/Gear.png").unwrap(), b"png");
    for name in ["art/gear.png", ".secret", "../outside", "art/../info.json", "art"] {
        assert_eq!(found.read(name).unwrap_err().kind(), ErrorKind::NotFound, "{name}");
    }
    assert!(found.read("big").unwrap_err().to_string().contains("file size limit"));
    assert_eq!(found.details::<Value>().unwrap().get("version"), Some(&"1.0.0".into()));
    assert!(found.details::<Prototypes<u8>>().unwrap_err().to_string().contains("info.json:1"));

    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(outer.path().join("outside"), folder.join("link.png")).unwrap();
        fs::write(folder.join("data.lua"), "data.icon.a = '__base__/link.png'").unwrap();
        let loader = Loader::<Art>::new().source(Source::path(&folder));
        assert!(loader.installed().unwrap()[0].info().unwrap().read("link.png").is_err());
        assert!(loader.load().unwrap_err().to_string().contains("links inside a mod are not followed"));
    }
}

#[test]
fn a_wrong_asset_path_has_its_line_and_a_suggestion() {
    for (source, advice) in [
        ("\ndata.icon.a = '__base__/art/gear.png'", "letter case counts, so did you mean `art/Gear.png`?"),
        ("\ndata.icon.a = '__base__/art/Gaer.png'", "did you mean `art/Gear.png`?"),
        ("\ndata.icon.a = '__bsae__/art/Gear.png'", "did you mean `base`?"),
        ("\ndata.icon.a = 'art/Gear.png'", "begin with the mod's name"),
        ("\ndata.icon.a = [[__base__\\art\\Gear.png]]", "write `/`"),
        ("\ndata.icon.a = '__base__/art/../info.json'", "straight from the mod's root"),
    ] {
        let loader = Loader::<Art>::new().source(base(&[("data.lua", source), ("art/Gear.png", "")]));
        let report = loader.load().unwrap_err().to_string();
        assert!(report.contains(advice) && report.contains("data.lua:2"), "{report}");
    }
}

#[test]
fn an_asset_path_is_its_text_outside_a_load() {
    let path: AssetPath = anno::json::from_str(r#""__a__/b/c.png""#).unwrap();
    assert_eq!((path.mod_name(), path.path()), ("a", "b/c.png"));
    assert_eq!(anno::json::to_string(&path).unwrap(), r#""__a__/b/c.png""#);
}

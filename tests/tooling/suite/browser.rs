//! The reference in headless Chromium, from `file://`.

use std::process::Command;

use serde_json::{Value, json};

use crate::zoo;

/// Uses the page as a modder would, and leaves what it saw in the body.
const VISIT: &str = include_str!("visit.js");

fn visit(is_dark: bool) -> Value {
    let folder = tempfile::Builder::new().prefix("Zoë's docs ").tempdir().unwrap();
    let page = zoo::loader().reference("<b>Zoo</b>", Some(&zoo::loader().load().unwrap().data));
    let file = folder.path().join("index.html");
    std::fs::write(&file, page.replace("</body>", &format!("<script>{VISIT}</script></body>"))).unwrap();

    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--virtual-time-budget=10000",
    ]);
    chromium.arg(format!("--blink-settings=preferredColorScheme={}", u8::from(!is_dark)));
    chromium.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    // Chromium refuses to start as root with its sandbox on.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&file.metadata().unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    let output = chromium
        .arg("--dump-dom")
        .arg(format!("file://{}", file.display()))
        .output()
        .expect("chromium is on PATH");
    let dom = String::from_utf8(output.stdout).unwrap();
    let seen = dom.split_once("<script id=\"seen\" type=\"application/json\">").expect("the visit ended").1;
    serde_json::from_str(seen.split_once("</script>").unwrap().0).unwrap()
}

#[test]
#[ignore = "needs chromium on PATH"]
fn a_modder_can_browse_and_search_in_light_and_dark() {
    for (is_dark, background) in [(false, "rgb(255, 255, 255)"), (true, "rgb(22, 24, 29)")] {
        let expected = json!({
            "background": background,
            "title": "<b>Zoo</b> modding reference",
            "atStart": ["overview"],
            "afterKindLink": ["kind.animal"],
            "afterTypeLink": ["Heater"],
            "afterBack": ["kind.animal"],
            "byName": ["Living.health"],
            "byWords": ["treat.favourite_of"],
            "byDocs": ["Heater.electric"],
            "byMarkup": ["odd kind</a>.a \"key\" <b>."],
            "byNothing": [],
            "afterEnter": ["Color_2"],
            "afterEscape": true,
            "foreignElements": 0,
            "requests": 0,
            "errors": [],
        });
        assert_eq!(visit(is_dark), expected);
    }
}

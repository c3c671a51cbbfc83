//! Uses a reference in headless Chromium, from `file://`.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

pub const DESKTOP: u32 = 1200;
pub const PHONE: u32 = 360;

/// Runs `visit`, the body of an async function that uses `visitor.js` and fills `seen`, on the `index.html` in `folder`.
pub fn visit(folder: &Path, visit: &str, width: u32, is_dark: bool) -> Value {
    let script = include_str!("visitor.js").replace("// The visit.", visit);
    let page = fs::read_to_string(folder.join("index.html")).unwrap();
    fs::write(
        folder.join("visited.html"),
        page.replace("</body>", &format!("<script>{script}</script></body>")),
    )
    .unwrap();
    // A headless window cannot be as narrow as a phone, and a frame can.
    let (frame, profile) = (folder.join("frame.html"), tempfile::tempdir().unwrap());
    let listener = "onmessage = (event) => document.body.replaceChildren(event.data)";
    fs::write(
        &frame,
        format!("<script>{listener}</script><iframe src=visited.html width={width} height=640></iframe>"),
    )
    .unwrap();

    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args(["--disable-background-networking", "--disable-component-update"]);
    chromium.args(["--virtual-time-budget=20000", "--window-size=1400,900"]);
    chromium.arg(format!("--blink-settings=preferredColorScheme={}", u8::from(!is_dark)));
    chromium.arg(format!("--user-data-dir={}", profile.path().display()));
    // Chromium refuses to start as root with its sandbox on.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&frame.metadata().unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    let output = chromium.arg("--dump-dom").arg(format!("file://{}", frame.display())).output();
    let dom = String::from_utf8(output.expect("chromium is on PATH").stdout).unwrap();
    let seen = dom.split_once("<body>").and_then(|(_, rest)| rest.split_once("</body>")).unwrap().0;
    serde_json::from_str(&seen.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"))
        .expect("the visit ended")
}

/// Compares key by key, so that a failure names what differs.
#[track_caller]
pub fn assert_seen(seen: &Value, expected: &Value) {
    let keys = expected.as_object().unwrap().keys().chain(seen.as_object().unwrap().keys());
    let wrong = keys
        .filter(|key| seen[key] != expected[key])
        .map(|key| format!("{key}: {} is not {}", seen[key], expected[key]));
    assert_eq!(std::collections::BTreeSet::from_iter(wrong), [].into());
}

//! Small pieces of HTML. All text from the game or its mods passes through [`escaped`].

pub(crate) fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// A string for JSON or for a script. It has no `<`, which could end the script's element.
pub(crate) fn json_string(text: &str) -> String {
    anno_json::to_string(&text.to_owned()).expect("any string can be written").replace('<', "\\u003c")
}

/// A part of an id, which needs no escaping in an attribute or a URL.
pub(crate) fn anchor(name: &str) -> String {
    let spell = |byte: u8| match byte {
        b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'-' => char::from(byte).into(),
        _ => format!("~{byte:02x}"),
    };
    name.bytes().map(spell).collect()
}

pub(crate) fn link(id: &str, text: &str) -> String {
    format!("<a href=\"#{id}\">{}</a>", escaped(text))
}

pub(crate) fn code(text: &str) -> String {
    format!("<code>{}</code>", escaped(text))
}

pub(crate) fn badge(text: &str) -> String {
    format!("<span class=\"badge\">{}</span>", escaped(text))
}

/// A heading over `body`, or nothing if that is empty.
pub(crate) fn section(heading: &str, body: &str) -> String {
    if body.is_empty() { String::new() } else { format!("<h2>{heading}</h2>\n{body}\n") }
}

/// A `div` around `content`, or nothing if that is empty.
pub(crate) fn boxed(class: &str, content: &str) -> String {
    if content.is_empty() { String::new() } else { format!("<div class=\"{class}\">{content}</div>") }
}

pub(crate) fn remarks(sentences: &[String]) -> String {
    if sentences.is_empty() {
        String::new()
    } else {
        format!("<p class=\"remarks\">{}</p>", escaped(&sentences.join(" ")))
    }
}

/// A whole file that can be pasted as it stands. `code` is HTML.
pub(crate) fn example(id: &str, file: &str, code: &str) -> String {
    let file = escaped(file);
    format!(
        "<figure><figcaption>{file}</figcaption><pre class=\"example\" id=\"{id}:example\"><code>{code}</code></pre></figure>\n"
    )
}

/// Lines for the modder to type. `place` says where.
pub(crate) fn typed(place: &str, lines: &str) -> String {
    format!("<figure><figcaption>{place}</figcaption><pre>{}</pre></figure>\n", code(lines))
}

/// A page. A browser shows one at a time.
pub(crate) fn article(id: &str, title: &str, sort: &str, body: &str) -> String {
    let title = escaped(title);
    format!(
        "<article id=\"{id}\" data-title=\"{title}\"><h1>{title} <small>{sort}</small></h1>\n{body}</article>\n"
    )
}

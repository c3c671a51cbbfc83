//! Small pieces of HTML. All text from the game or its mods passes through [`escaped`].

pub(super) fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// A part of an id, which needs no escaping in an attribute or a URL.
pub(super) fn anchor(name: &str) -> String {
    let spell = |byte: u8| match byte {
        b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'-' => char::from(byte).into(),
        _ => format!("~{byte:02x}"),
    };
    name.bytes().map(spell).collect()
}

pub(super) fn link(id: &str, text: &str) -> String {
    format!("<a href=\"#{id}\">{}</a>", escaped(text))
}

pub(super) fn code(text: &str) -> String {
    format!("<code>{}</code>", escaped(text))
}

/// A heading over `body`, or nothing if that is empty.
pub(super) fn section(heading: &str, body: &str) -> String {
    if body.is_empty() { String::new() } else { format!("<h2>{heading}</h2>\n{body}\n") }
}

/// A `div` around `content`, or nothing if that is empty.
pub(super) fn boxed(class: &str, content: &str) -> String {
    if content.is_empty() { String::new() } else { format!("<div class=\"{class}\">{content}</div>") }
}

pub(super) fn remarks(sentences: &[String]) -> String {
    if sentences.is_empty() {
        String::new()
    } else {
        format!("<p class=\"remarks\">{}</p>", escaped(&sentences.join(" ")))
    }
}

/// A doc comment, with its paragraphs, lists and code. Any other markup stays text.
pub(super) fn prose(docs: &str) -> String {
    let mut html = String::new();
    for (position, part) in docs.split("```").enumerate() {
        if position % 2 == 1 {
            let code = part.split_once('\n').map_or(part, |(_language, code)| code);
            html += &format!("<pre>{}</pre>", escaped(code.trim_end()));
            continue;
        }
        for paragraph in part.split("\n\n").map(str::trim).filter(|paragraph| !paragraph.is_empty()) {
            let paragraph = format!("\n{paragraph}").replace("\n* ", "\n- ");
            let mut parts = paragraph.split("\n- ").map(|text| inline(text.trim()));
            html.extend(parts.next().filter(|text| !text.is_empty()).map(|text| format!("<p>{text}</p>")));
            let items: String = parts.map(|text| format!("<li>{text}</li>")).collect();
            html.extend((!items.is_empty()).then(|| format!("<ul>{items}</ul>")));
        }
    }
    html
}

/// The first paragraph of a doc comment.
pub(super) fn summary(docs: &str) -> String {
    inline(docs.split("\n\n").next().unwrap_or_default())
}

fn inline(text: &str) -> String {
    if text.matches('`').count() % 2 == 1 {
        return escaped(text);
    }
    let part = |(position, part)| if position % 2 == 1 { code(part) } else { escaped(part) };
    text.split('`').enumerate().map(part).collect()
}

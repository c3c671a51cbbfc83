//! Doc comments as HTML. They may come from a game's generated code, so any HTML in them stays text.

use pulldown_cmark::{BrokenLink, CowStr, Event, HeadingLevel, Options, Parser, Tag, TagEnd, html};

/// Gives the id of the page that a link's destination names, if the reference has one.
pub(crate) type FindPage<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A whole doc comment.
pub(crate) fn prose(docs: &str, find_page: FindPage<'_>) -> String {
    if docs.is_empty() { String::new() } else { render(events(docs, find_page)) }
}

/// The first paragraph of a doc comment, with no block around it.
pub(crate) fn summary(docs: &str, find_page: FindPage<'_>) -> String {
    let paragraph =
        events(docs, find_page).skip_while(|event| *event != Event::Start(Tag::Paragraph)).skip(1);
    render(paragraph.take_while(|event| *event != Event::End(TagEnd::Paragraph)))
}

fn render<'a>(events: impl Iterator<Item = Event<'a>>) -> String {
    let mut page = String::new();
    html::push_html(&mut page, events);
    page
}

/// The page's own headings have the higher levels.
const HEADING: HeadingLevel = HeadingLevel::H4;

/// Makes a link of rustdoc's ``[`Type`]``, so that its brackets go. Other brackets, as in `[0, 1]`, stay.
fn rustdoc_link(link: BrokenLink<'_>) -> Option<(CowStr<'_>, CowStr<'_>)> {
    link.reference.starts_with('`').then(|| (link.reference, "".into()))
}

fn events<'a>(docs: &'a str, find_page: FindPage<'a>) -> impl Iterator<Item = Event<'a>> {
    let parser = Parser::new_with_broken_link_callback(docs, Options::ENABLE_TABLES, Some(rustdoc_link));
    let mut is_kept = false;
    parser.filter_map(move |event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
        Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
        // Any other link leads to a Rust item, to a file that the modder lacks, or to a script.
        Event::Start(Tag::Link { link_type, dest_url, title, id }) => {
            let is_on_the_web = ["https://", "http://"].iter().any(|scheme| dest_url.starts_with(scheme));
            let url = if is_on_the_web {
                Some(dest_url)
            } else {
                find_page(&dest_url).map(|id| format!("#{id}").into())
            };
            is_kept = url.is_some();
            Some(Event::Start(Tag::Link { link_type, dest_url: url?, title, id }))
        }
        Event::End(TagEnd::Link) => is_kept.then_some(event),
        // The page must work offline, so a picture leaves only its description.
        Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
        Event::Start(Tag::Heading { .. }) => {
            Some(Event::Start(Tag::Heading { level: HEADING, id: None, classes: vec![], attrs: vec![] }))
        }
        Event::End(TagEnd::Heading(_)) => Some(Event::End(TagEnd::Heading(HEADING))),
        other => Some(other),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_is_drawn_and_nothing_in_it_runs_or_loads() {
        for (docs, expected) in [
            ("a *b* `c`", "<p>a <em>b</em> <code>c</code></p>"),
            ("# Title", "<h4>Title</h4>"),
            ("[a](https://example.com)", "<p><a href=\"https://example.com\">a</a></p>"),
            ("[a](javascript:alert(1)) [b](prototype:B) [`C`] [0, 1]", "<p>a b <code>C</code> [0, 1]</p>"),
            (
                "[a](prototype:Known) [`Known`]",
                "<p><a href=\"#Known\">a</a> <a href=\"#Known\"><code>Known</code></a></p>",
            ),
            ("![a gear](https://example.com/gear.png)", "<p>a gear</p>"),
            ("<script>x</script>", "<p>&lt;script&gt;x&lt;/script&gt;</p>"),
            ("a <b onclick=x>b", "<p>a &lt;b onclick=x&gt;b</p>"),
        ] {
            assert_eq!(prose(docs, &|to| to.contains("Known").then(|| "Known".into())).trim_end(), expected);
        }
    }

    #[test]
    fn a_summary_is_the_first_paragraph() {
        assert_eq!(summary("One `a`.\n\nTwo.", &|_| None), "One <code>a</code>.");
    }
}

//! The conformance suite. It stands inside the crate because many cases have a list or a scalar for
//! their root, which only the private parts can put under a key and take out again.

use anno::conformance::{Backend, check};
use anno::read::{Token, from_source};
use anno::{Loaded, Options, Reflect, Report};
use anno_backend::tree::TreeSource;

use crate::{parse, print};

struct InToml;

enum Written {
    Document(String),
    UnderOneKey(String),
}

impl Backend for InToml {
    type Data = Written;

    fn write<T: Reflect>(&self, value: &T) -> Result<Written, Report> {
        let tree = anno::write::to_sink(value, print::sink(), &Options::new())?.finish();
        if let Token::Map | Token::Table = tree.root().token() {
            return crate::to_string(value).map(Written::Document);
        }
        let mut printer = print::Printer::default();
        printer.inline(tree.root(), 0)?;
        Ok(Written::UnderOneKey(format!("root = {}", printer.text)))
    }

    fn read<T: Reflect>(&self, data: &Written, options: &Options) -> Result<Loaded<T>, Report> {
        match data {
            Written::Document(text) => crate::from_str_with(text, options),
            Written::UnderOneKey(text) => {
                let tree = parse::document(text)?;
                from_source(
                    &mut TreeSource::new(tree.root().children().next().unwrap()).in_text(text),
                    options,
                )
            }
        }
    }
}

#[test]
fn toml_passes_every_case_that_it_can_hold() {
    let Err(failures) = check(&InToml) else { panic!("TOML has no null, so some cases must be refused") };
    let text = failures.to_string();
    let cannot_hold = |line: &str| {
        line.contains("failed: ")
            && (line.contains("TOML has no null") || line.contains("deeper than 80 levels"))
    };
    let others: Vec<_> = text.lines().skip(1).filter(|line| !cannot_hold(line)).collect();
    assert!(others.is_empty(), "{others:#?}");
    assert!(failures.names().count() * 10 < anno::conformance::cases().len(), "{failures}");
}

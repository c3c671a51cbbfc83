//! The styles of `rename_all`. They agree with serde's, which starts a variant's word at every capital.

pub(crate) const STYLES: [&str; 8] = [
    "lowercase",
    "UPPERCASE",
    "PascalCase",
    "camelCase",
    "snake_case",
    "SCREAMING_SNAKE_CASE",
    "kebab-case",
    "SCREAMING-KEBAB-CASE",
];

pub(crate) fn restyle(name: &str, style: &str, is_variant: bool) -> String {
    let mut snake = String::new();
    for (offset, letter) in name.char_indices() {
        if is_variant && offset > 0 && letter.is_uppercase() {
            snake.push('_');
        }
        snake.push(if is_variant { letter.to_ascii_lowercase() } else { letter });
    }
    let pascal =
        || snake.split('_').map(|word| change_initial(word, char::to_ascii_uppercase)).collect::<String>();
    match style {
        "lowercase" => name.to_ascii_lowercase(),
        "UPPERCASE" => name.to_ascii_uppercase(),
        "PascalCase" => pascal(),
        "camelCase" => change_initial(&pascal(), char::to_ascii_lowercase),
        "SCREAMING_SNAKE_CASE" => snake.to_ascii_uppercase(),
        "kebab-case" => snake.replace('_', "-"),
        "SCREAMING-KEBAB-CASE" => snake.to_ascii_uppercase().replace('_', "-"),
        _ => snake,
    }
}

fn change_initial(word: &str, change: fn(&char) -> char) -> String {
    let mut letters = word.chars();
    letters.next().iter().map(change).chain(letters).collect()
}

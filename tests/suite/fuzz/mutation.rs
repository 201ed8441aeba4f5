//! Damages a text a little, mostly in ways that keep its tokens whole.

use fastrand::Rng;

const NUMBERS: &str = "0 1 2 3 -1 5 7 8 15 16 17 24 31 32 33 63 64 65 100 127 128 129 255 256 1023 \
    1024 2047 2048 4096 65535 65536 1048576 8388608 2147483647 2147483648 -2147483648 4294967295 \
    4294967296 9223372036854775807 -9223372036854775808 18446744073709551615 \
    340282366920938463463374607431768211456 0x7FF8000000000000 1e400 0.5 -0.0";
const STRAYS: [&str; 20] = [
    "\"", "\\", "\0", "\r", "\n", "é", "\u{feff}", "(", ")", "[", "]", "{", "}", "<", ">", ",",
    ":", "-", "|", "*",
];

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || "_.%@!#".contains(c)
}

/// The range of the run of such characters that starts at or after a random place.
fn some_run(text: &str, random: &mut Rng, belongs: fn(char) -> bool) -> std::ops::Range<usize> {
    let from = text.floor_char_boundary(random.usize(..=text.len()));
    let inside = text[from..].find(belongs).map_or(text.len(), |found| from + found);
    let end = text.len() - text[inside..].trim_start_matches(belongs).len();
    text[..inside].trim_end_matches(belongs).len()..end
}

/// A word that starts as `word` does, and so is likely to suit its place.
fn similar<'a>(word: &str, text: &'a str, random: &mut Rng) -> &'a str {
    let mut words = (0..30).map(|_| &text[some_run(text, random, is_word)]);
    words.find(|other| other.chars().next() == word.chars().next()).unwrap_or("poison")
}

/// One change. `donor` is another text of the same language.
pub(super) fn mutate(text: &mut String, donor: &str, random: &mut Rng) {
    let in_line = |c| c != '\n';
    let (word, line) = (some_run(text, random, is_word), some_run(text, random, in_line));
    let number = random.choice(NUMBERS.split(' ').collect::<Vec<_>>()).unwrap();
    let (range, new) = match random.u8(..20) {
        0..4 => (some_run(text, random, |c| c.is_ascii_digit()), number.to_owned()),
        4..8 => (word.clone(), similar(&text[word], text, random).to_owned()),
        8..10 => (word.clone(), similar(&text[word], donor, random).to_owned()),
        10 => (word, donor[some_run(donor, random, is_word)].to_owned()),
        11 => (word, String::new()),
        12 => (word.start..word.start, random.choice(STRAYS).unwrap().to_owned()),
        13 => (line, String::new()),
        14 => (line.end..line.end, format!("\n{}", &text[some_run(text, random, in_line)])),
        15 => (line.end..line.end, format!("\n{}", &donor[some_run(donor, random, in_line)])),
        16 if random.bool() => (word.end..text.len(), String::new()),
        16 => (word.start..word.start, text[word.start..line.end.max(word.end)].to_owned()),
        // Every use of a type changes at once, so that the result may still be valid.
        _ if !word.is_empty() => {
            let old = &text[word];
            let new = match old.trim_end_matches(|c: char| c.is_ascii_digit()) {
                stem if stem != old && random.bool() => format!("{stem}{number}"),
                "i" | "float" | "half" if random.bool() => format!("<{number} x {old}>"),
                _ => similar(old, donor, random).to_owned(),
            };
            (0..text.len(), text.replace(old, &new))
        }
        _ => return,
    };
    text.replace_range(range, &new);
}

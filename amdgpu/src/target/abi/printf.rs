//! Formats a message of `printf` as C's library does. It takes the words that a lane has sent: the
//! format, then the arguments. A number is one word, and a string as many as its bytes and its zero
//! take. It gives the text, which stops at a conversion that is unknown or has no argument.

/// The greatest width or precision.
const MOST_DIGITS: usize = 4096;

struct Arguments<'a>(&'a [u64]);

impl Arguments<'_> {
    fn number(&mut self) -> Option<u64> {
        self.0.split_off_first().copied()
    }

    fn string(&mut self) -> Option<Vec<u8>> {
        let bytes = self.0.iter().flat_map(|word| word.to_le_bytes());
        let string: Vec<u8> = bytes.take_while(|&byte| byte != 0).collect();
        self.0 = self.0.get(string.len() / 8 + 1..)?;
        Some(string)
    }
}

/// What stands between a `%` and its letter.
struct Conversion<'a> {
    flags: &'a [u8],
    /// A negative one puts the padding on the right.
    width: i64,
    precision: Option<usize>,
    /// The bits of an integer.
    bits: u32,
    letter: u8,
}

/// Gives at most `room` bytes.
pub(super) fn format(words: &[u64], room: usize) -> Vec<u8> {
    let (mut arguments, mut text) = (Arguments(words), Vec::new());
    let format = arguments.string().unwrap_or_default();
    let mut rest = &format[..];
    while let Some(&byte) = rest.split_off_first().filter(|_| text.len() < room) {
        if byte != b'%' {
            text.push(byte);
            continue;
        }
        let conversion = Conversion::read(&mut rest, &mut arguments);
        let Some(converted) = conversion.and_then(|it| it.apply(&mut arguments)) else { break };
        text.extend(converted);
    }
    text.truncate(room);
    text
}

fn take_while<'a>(rest: &mut &'a [u8], set: &[u8]) -> &'a [u8] {
    let length = rest.iter().take_while(|byte| set.contains(byte)).count();
    rest.split_off(..length).unwrap_or_default()
}

fn amount(rest: &mut &[u8], arguments: &mut Arguments<'_>) -> Option<i64> {
    let most = MOST_DIGITS as i64;
    if !take_while(rest, b"*").is_empty() {
        return Some(i64::from(arguments.number()? as i32).clamp(-most, most));
    }
    let digits = take_while(rest, b"0123456789").iter();
    Some(digits.fold(0, |sum, digit| most.min(sum * 10 + i64::from(digit - b'0'))))
}

impl<'a> Conversion<'a> {
    fn read(rest: &mut &'a [u8], arguments: &mut Arguments<'_>) -> Option<Conversion<'a>> {
        let flags = take_while(rest, b"-+ #0");
        let width = amount(rest, arguments)?;
        let precision = match take_while(rest, b".") {
            [] => None,
            _ => usize::try_from(amount(rest, arguments)?).ok(),
        };
        let bits = match take_while(rest, b"hljztL") {
            b"hh" => 8,
            b"h" => 16,
            b"" => 32,
            _ => 64,
        };
        Some(Conversion { flags, width, precision, bits, letter: *rest.split_off_first()? })
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn apply(&self, arguments: &mut Arguments<'_>) -> Option<Vec<u8>> {
        let mut text = match self.letter {
            b'%' => return Some(b"%".into()),
            b'c' => return Some(self.pad("", &[arguments.number()? as u8], false)),
            b's' => {
                let mut string = arguments.string()?;
                string.truncate(self.precision.unwrap_or(usize::MAX));
                return Some(self.pad("", &string, false));
            }
            b'p' => match arguments.number()? {
                0 => self.pad("", b"(nil)", false),
                address => self.pad("0x", format!("{address:x}").as_bytes(), false),
            },
            letter if b"diuoxX".contains(&letter) => self.integer(arguments.number()?),
            letter if b"aefgAEFG".contains(&letter) => {
                self.real(f64::from_bits(arguments.number()?))
            }
            _ => return None,
        };
        if self.letter.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        Some(text)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        match () {
            _ if is_negative => "-",
            _ if self.has(b'+') => "+",
            _ if self.has(b' ') => " ",
            _ => "",
        }
    }

    fn pad(&self, prefix: &str, body: &[u8], takes_zeros: bool) -> Vec<u8> {
        let (prefix, width) = (prefix.as_bytes(), self.width.unsigned_abs() as usize);
        let fill = |byte| vec![byte; width.saturating_sub(prefix.len() + body.len())];
        match () {
            _ if self.width < 0 || self.has(b'-') => [prefix, body, &fill(b' ')].concat(),
            _ if takes_zeros && self.has(b'0') => [prefix, &fill(b'0'), body].concat(),
            _ => [&fill(b' '), prefix, body].concat(),
        }
    }

    fn integer(&self, word: u64) -> Vec<u8> {
        let unused = 64 - self.bits;
        let (value, signed) = (word << unused >> unused, (word << unused) as i64 >> unused);
        let is_marked = self.has(b'#') && value != 0;
        let (prefix, digits) = match self.letter {
            b'd' | b'i' => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
            b'u' => ("", value.to_string()),
            b'o' => ("", format!("{}{value:o}", if is_marked { "0" } else { "" })),
            _ => (if is_marked { "0x" } else { "" }, format!("{value:x}")),
        };
        let (digits, least) = (if value == 0 { "" } else { &digits }, self.precision.unwrap_or(1));
        self.pad(prefix, format!("{digits:0>least$}").as_bytes(), self.precision.is_none())
    }

    fn real(&self, value: f64) -> Vec<u8> {
        let (sign, value) = (self.sign(value.is_sign_negative()), value.abs());
        if !value.is_finite() {
            return self.pad(sign, if value.is_nan() { b"nan" } else { b"inf" }, false);
        }
        let (letter, precision) = (self.letter.to_ascii_lowercase(), self.precision.unwrap_or(6));
        let (mut digits, exponent) = match letter {
            b'f' => (format!("{value:.precision$}"), String::new()),
            b'e' => scientific(value, precision),
            b'g' => general(value, precision.max(1)),
            _ => hexadecimal(value, self.precision),
        };
        if self.has(b'#') && !digits.contains('.') {
            digits.push('.');
        } else if letter == b'g' && !self.has(b'#') && digits.contains('.') {
            digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
        }
        let prefix = format!("{sign}{}", if letter == b'a' { "0x" } else { "" });
        self.pad(&prefix, (digits + &exponent).as_bytes(), true)
    }
}

/// The digits, and the power of ten that goes with them.
fn normalized(value: f64, precision: usize) -> (String, i64) {
    let text = format!("{value:.precision$e}");
    let (digits, power) = text.split_once('e').unwrap_or_default();
    (digits.into(), power.parse().unwrap_or(0))
}

fn scientific(value: f64, precision: usize) -> (String, String) {
    let (digits, power) = normalized(value, precision);
    (digits, format!("e{power:+03}"))
}

fn general(value: f64, significant: usize) -> (String, String) {
    let (_, power) = normalized(value, significant - 1);
    match usize::try_from(significant as i64 - 1 - power) {
        Ok(precision) if power >= -4 => (format!("{value:.precision$}"), String::new()),
        _ => scientific(value, significant - 1),
    }
}

fn hexadecimal(value: f64, precision: Option<usize>) -> (String, String) {
    let (biased, fraction) = (value.to_bits() >> 52, value.to_bits() & ((1 << 52) - 1));
    let needed = 13 - fraction.trailing_zeros().min(52) as usize / 4;
    let (whole, precision) = (fraction | biased.min(1) << 52, precision.unwrap_or(needed));
    let kept = precision.min(13);
    let rounded = (whole as f64 / 16f64.powi(13 - kept as i32)).round_ties_even() as u64;
    let mut digits =
        format!("{rounded:0width$x}{}", "0".repeat(precision - kept), width = kept + 1);
    if precision > 0 {
        digits.insert(1, '.');
    }
    (digits, format!("p{:+}", if value == 0.0 { 0 } else { biased.max(1) as i64 - 1023 }))
}

#[cfg(test)]
mod tests {
    use super::format;

    fn words(text: &str) -> Vec<u64> {
        let mut bytes = text.as_bytes().to_vec();
        bytes.resize(bytes.len() / 8 * 8 + 8, 0);
        bytes.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word)).collect()
    }

    #[test]
    fn conversions_print_as_in_c() {
        let reals = |values: &[f64]| values.iter().map(|it| it.to_bits()).collect::<Vec<_>>();
        for (pattern, arguments, expected) in [
            ("%d %5i|%-4u|%+05d", vec![0xffff_ffff, 42, 7, 3], "-1    42|7   |+0003"),
            ("%#x %#X %#o %.3lx %hhd", vec![255, 255, 8, 10, 200], "0xff 0XFF 010 00a -56"),
            ("%*d|%.0d|%c%% %p %p", vec![3, 1, 0, 65, 0, 16], "  1||A% (nil) 0x10"),
            ("%8.3s|%s", [words("abcdefgh"), words("")].concat(), "     abc|"),
            ("%f %08.2f %.1E", reals(&[1.5, -2.0, 1234.0]), "1.500000 -0002.00 1.2E+03"),
            (
                "%g %g %g %G",
                reals(&[100.0, 1e-5, 1234567.0, f64::INFINITY]),
                "100 1e-05 1.23457e+06 INF",
            ),
            ("%a %.1a %a", reals(&[1.0, 0.1, 0.0]), "0x1p+0 0x1.ap-4 0x0p+0"),
            ("one %d, two %d", vec![1], "one 1, two "),
            ("%", vec![], ""),
        ] {
            let text = format(&[words(pattern), arguments].concat(), 100);
            assert_eq!(String::from_utf8_lossy(&text), expected);
        }
    }
}

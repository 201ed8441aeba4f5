//! Reads the comments of a test file, and gives the commands to run with what must hold of each.
//!
//! A directive that is skipped would let a test pass for nothing. So a comment that only resembles
//! a directive is an error, as is a command of which nothing is asked.

use std::ops::Range;

use fancy_regex::Regex;

use crate::launch::Launch;

const DEFAULT_CHIPS: [&str; 4] = ["gfx700", "gfx900", "gfx1030", "gfx1100"];
const KEYWORDS: [&str; 9] =
    ["run", "chips", "has", "lacks", "count", "error", "output", "launch", "fault"];
/// What the further lines of a directive start with.
pub(crate) const CONTINUATION: &str = ";   ";
/// Stands among the chips of a launch for the run of the IR itself.
pub(crate) const INTERPRETER: &str = "interpreter";

/// One `run:`, and the directives that belong to it.
#[derive(Default)]
pub(crate) struct Section<'a> {
    pub(crate) command: Vec<&'a str>,
    /// A command that takes no chip has one empty name.
    pub(crate) chips: Vec<&'a str>,
    pub(crate) directives: Vec<Directive<'a>>,
}

pub(crate) struct Directive<'a> {
    /// Its line, from 1.
    pub(crate) line: usize,
    /// The chips that it is limited to, if any.
    chips: Vec<&'a str>,
    /// The function whose text it is limited to.
    pub(crate) function: Option<&'a str>,
    pub(crate) claim: Claim,
}

pub(crate) enum Claim {
    Has(Regex),
    Lacks(Regex),
    Count(usize, Regex),
    Error(Regex),
    /// The indices of the lines that hold the expected text.
    Output(Range<usize>),
    Launch(Launch),
    /// It is about the launch before it.
    Fault(Regex),
}

impl Directive<'_> {
    /// `gfx1030` also stands for `gfx1030+wavefrontsize64`.
    pub(crate) fn applies_to(&self, chip: &str) -> bool {
        self.chips.is_empty() || self.chips.iter().any(|name| names(name, chip))
    }
}

fn names(name: &str, chip: &str) -> bool {
    name == chip || chip.split('+').next() == Some(name)
}

/// A comment of the form `; LIMITS KEYWORD NUMBER: VALUE`.
struct Written<'a> {
    limits: Vec<&'a str>,
    keyword: &'a str,
    number: Option<usize>,
    value: &'a str,
}

fn is_limit(word: &str) -> bool {
    word.starts_with("gfx") || word.starts_with('@') || word == INTERPRETER
}

/// Gives nothing for code and for prose.
fn written(line: &str) -> Result<Option<Written<'_>>, String> {
    let Some(comment) = line.trim_start().strip_prefix(';') else { return Ok(None) };
    let comment = comment.trim_start_matches([';', ' ', '\t']);
    if comment.starts_with("has ") || comment.starts_with("lacks ") {
        return Err("this lacks its colon; if it is prose, start the line with another word".into());
    }
    let Some((head, value)) = comment.split_once(':') else { return Ok(None) };
    let mut limits: Vec<&str> = head.split_whitespace().collect();
    let number = limits.last().and_then(|word| word.parse().ok());
    limits.truncate(limits.len() - usize::from(number.is_some()));
    let Some(keyword) = limits.pop() else { return Ok(None) };
    let is_word = keyword.chars().all(|letter| letter.is_alphabetic() || letter == '-');
    let stranger = limits.iter().find(|word| !is_limit(word));
    let advice = "if this is prose, word it without the colon";
    match (KEYWORDS.contains(&keyword), stranger) {
        (true, None) => Ok(Some(Written { limits, keyword, number, value: value.trim() })),
        (true, Some(word)) => Err(format!("`{word}` is not a chip or a function; {advice}")),
        (false, None) if is_word => Err(format!("`{keyword}` is not a directive; {advice}")),
        (false, _) => Ok(None),
    }
}

/// `command` is what runs if the file has no `run:`.
pub(crate) fn read<'a>(
    source: &'a str,
    command: Option<&'a str>,
) -> Result<Vec<Section<'a>>, String> {
    let lines: Vec<&str> = source.lines().collect();
    let (mut sections, mut next) = (vec![Section::default()], 0);
    while let Some(line) = lines.get(next) {
        next += 1;
        let number = next;
        let at_line = |error| format!("line {number}: {error}");
        let Some(written) = written(line).map_err(at_line)? else { continue };
        if matches!(written.keyword, "launch" | "output") {
            let goes_on = |line: &str| {
                line.starts_with(CONTINUATION) || line == ";" && written.keyword == "output"
            };
            next += lines[next..].iter().take_while(|line| goes_on(line)).count();
        }
        if written.keyword == "run" && !sections.last().unwrap().command.is_empty() {
            sections.push(Section::default());
        }
        sections.last_mut().unwrap().add(written, &lines, number..next).map_err(at_line)?;
    }
    sections.iter_mut().try_for_each(|section| section.complete(command))?;
    Ok(sections)
}

impl<'a> Section<'a> {
    /// `further` has the indices of the lines that continue the directive.
    fn add(
        &mut self,
        Written { limits, keyword, number, value }: Written<'a>,
        lines: &[&str],
        further: Range<usize>,
    ) -> Result<(), String> {
        let regex = || Regex::new(&format!("(?s){value}")).map_err(|error| error.to_string());
        let line = further.start;
        let claim = match (keyword, number, value.is_empty()) {
            ("run", None, false) if limits.is_empty() => {
                self.command = value.split_whitespace().collect();
                return Ok(());
            }
            ("chips", None, false) if limits.is_empty() && self.chips.is_empty() => {
                self.chips = value.split_whitespace().collect();
                return Ok(());
            }
            ("has", None, false) => Claim::Has(regex()?),
            ("lacks", None, false) => Claim::Lacks(regex()?),
            ("count", Some(count), false) => Claim::Count(count, regex()?),
            ("error", None, false) => Claim::Error(regex()?),
            ("fault", None, false) => Claim::Fault(regex()?),
            ("output", None, true) => Claim::Output(further),
            ("launch", None, _) => {
                let rest = lines[further].iter().map(|line| &line[1..]);
                Claim::Launch(Launch::read(&rest.fold(value.to_owned(), |all, it| all + it))?)
            }
            _ => return Err(format!("this is not how `{keyword}` is written")),
        };
        let (functions, chips): (Vec<&str>, _) =
            limits.into_iter().partition(|word| word.starts_with('@'));
        let is_about_text = matches!(keyword, "has" | "lacks" | "count" | "output");
        if functions.len() > usize::from(is_about_text) {
            return Err(format!("`{keyword}` cannot be limited to these functions"));
        }
        if keyword == "fault" && !self.directives.iter().any(|it| it.claim.is_of_a_launch()) {
            return Err("a fault must follow its launch".into());
        }
        let function = functions.first().map(|name| &name[1..]);
        self.directives.push(Directive { line, chips, function, claim });
        Ok(())
    }

    /// Fills in the defaults, and makes sure that each directive will be checked.
    fn complete(&mut self, command: Option<&'a str>) -> Result<(), String> {
        if self.command.is_empty() {
            self.command.push(command.ok_or("a file in this folder needs a `run:`")?);
        }
        if self.chips.is_empty() {
            self.chips = if self.command[0] == "compile" { DEFAULT_CHIPS.into() } else { vec![""] };
        }
        if self.directives.is_empty() {
            return Err(format!("nothing is asked of `{}`", self.command.join(" ")));
        }
        for Directive { line, chips, claim, .. } in &self.directives {
            let is_run = |name: &str| {
                self.chips.iter().any(|chip| names(name, chip))
                    || name == INTERPRETER && claim.is_of_a_launch()
            };
            if let Some(name) = chips.iter().find(|name| !is_run(name)) {
                return Err(format!("line {line}: {name} is not among the chips of this test"));
            }
        }
        let is_checked = |directive: &&Directive<'_>| {
            let is_error = matches!(directive.claim, Claim::Error(_));
            let succeeds = |chip: &&str| directive.applies_to(chip) && !self.fails_on(chip);
            is_error || directive.claim.is_of_a_launch() || self.chips.iter().any(succeeds)
        };
        match self.directives.iter().find(|directive| !is_checked(directive)) {
            Some(Directive { line, .. }) => Err(format!("line {line}: an error leaves no output")),
            None => Ok(()),
        }
    }

    pub(crate) fn fails_on(&self, chip: &str) -> bool {
        self.directives.iter().any(|it| matches!(it.claim, Claim::Error(_)) && it.applies_to(chip))
    }
}

impl Claim {
    fn is_of_a_launch(&self) -> bool {
        matches!(self, Claim::Launch(_) | Claim::Fault(_))
    }
}

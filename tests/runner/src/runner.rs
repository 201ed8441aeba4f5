//! Runs the commands of one test file, and checks or regenerates what it expects of them.

use std::path::Path;

use fancy_regex::Regex;
use pretty_assertions::StrComparison;

use crate::directives::{self, CONTINUATION, Claim, Directive, INTERPRETER, Section};
use crate::launch::{Launch, allows, buffers, says_anything};
use crate::objects::describe;
use crate::programs::{Outcome, llvm, run};

/// One test file.
pub struct Runner<'a> {
    /// The program under test.
    pub program: &'a Path,
    /// The file's text.
    pub source: &'a str,
    /// What runs if the file has no `run:`.
    pub command: Option<&'a str>,
    /// Whether LLVM must accept each output.
    pub uses_llvm: bool,
}

type Verdict = Result<(), String>;

fn require(holds: bool, complaint: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(complaint()) }
}

impl Runner<'_> {
    /// Runs each command, and says what is first found not to hold.
    pub fn check(&self) -> Verdict {
        for section in directives::read(self.source, self.command)? {
            let mut outputs = Vec::new();
            for &chip in &section.chips {
                let outcome = self.run(&section, chip);
                self.check_outcome(&section, chip, &outcome).map_err(|complaint| {
                    let (command, Outcome { stdout, stderr, .. }) = (&section.command, &outcome);
                    format!("{stdout}{stderr}\n`{}` {chip}: {complaint}", command.join(" "))
                })?;
                outputs.extend((outcome.status == 0).then_some((chip, outcome.stdout)));
            }
            for (index, directive) in section.directives.iter().enumerate() {
                if let Claim::Launch(launch) = &directive.claim {
                    self.check_launch(launch, &section.directives[index..], &outputs)
                        .map_err(|complaint| format!("line {}: {complaint}", directive.line))?;
                }
            }
        }
        Ok(())
    }

    /// The file, with each `output:` block as the first of its chips gives it.
    pub fn blessed(&self) -> Result<String, String> {
        let mut lines: Vec<String> = self.source.lines().map(str::to_owned).collect();
        // Going backwards keeps the places of the blocks that are still to do.
        for section in directives::read(self.source, self.command)?.iter().rev() {
            for directive in section.directives.iter().rev() {
                let Claim::Output(block) = &directive.claim else { continue };
                let gives_it = |chip: &&&str| directive.applies_to(chip) && !section.fails_on(chip);
                let output = self.run(section, section.chips.iter().find(gives_it).unwrap());
                lines.splice(block.clone(), as_block(part(&output.success(), directive)?));
            }
        }
        Ok(lines.join("\n") + "\n")
    }

    fn run(&self, section: &Section<'_>, chip: &str) -> Outcome {
        self.run_with(section, chip, &[])
    }

    /// The file goes to standard input, so that its name is in no message.
    fn run_with(&self, section: &Section<'_>, chip: &str, further: &[&str]) -> Outcome {
        let (name, features) = chip.split_at(chip.find('+').unwrap_or(chip.len()));
        let options = [("--mcpu", name), ("--mattr", features)].into_iter();
        let mut arguments = vec![section.command[0], "-"];
        arguments.extend(section.command[1..].iter().chain(further));
        arguments.extend(options.filter(|it| !it.1.is_empty()).flat_map(<[&str; 2]>::from));
        run(self.program, &arguments, self.source)
    }

    fn check_outcome(&self, section: &Section<'_>, chip: &str, outcome: &Outcome) -> Verdict {
        let status = if section.fails_on(chip) { 2 } else { 0 };
        require(outcome.status == status, || {
            format!("the status is {}, not {status}", outcome.status)
        })?;
        for directive in section.directives.iter().filter(|it| it.applies_to(chip)) {
            match &directive.claim {
                Claim::Error(regex) => says(outcome, regex),
                _ if status != 0 => Ok(()),
                _ => self.check_text(directive, part(&outcome.stdout, directive)?),
            }
            .map_err(|complaint| format!("line {}: {complaint}", directive.line))?;
        }
        match self.uses_llvm && status == 0 {
            true => self.llvm_agrees(section, chip, &outcome.stdout),
            false => Ok(()),
        }
    }

    /// Has LLVM verify or assemble an output, if that is meant for it. Our object must then be the
    /// one that LLVM has made.
    fn llvm_agrees(&self, section: &Section<'_>, chip: &str, output: &str) -> Verdict {
        let folder = tempfile::tempdir().unwrap();
        let [ours, theirs] = ["ours.o", "theirs.o"].map(|name| folder.path().join(name));
        llvm_accepts(&section.command, chip, output, &theirs)?;
        if !theirs.exists() || section.command.iter().any(|word| word.contains("-filetype")) {
            return Ok(());
        }
        let outcome =
            self.run_with(section, chip, &["--filetype=obj", "-o", ours.to_str().unwrap()]);
        // A user's instruction needs no opcode until it is to be in an object.
        if outcome.stderr.contains("states no `opcode`") {
            return Ok(());
        }
        require(outcome.status == 0, || format!("there is no object\n{}", outcome.stderr))?;
        let [ours, theirs] = [ours, theirs].map(|path| describe(&std::fs::read(path).unwrap()));
        require(ours == theirs, || {
            format!("the object differs from llvm-mc's\n{}", StrComparison::new(&theirs, &ours))
        })
    }

    fn check_text(&self, directive: &Directive<'_>, text: &str) -> Verdict {
        match &directive.claim {
            Claim::Has(regex) => {
                require(regex.is_match(text).unwrap(), || format!("nothing matches {regex}"))
            }
            Claim::Lacks(regex) => match regex.find(text).unwrap() {
                Some(found) => Err(format!("{regex} matches {:?}", found.as_str())),
                None => Ok(()),
            },
            Claim::Count(count, regex) => {
                let found = regex.find_iter(text).map(Result::unwrap).count();
                require(found == *count, || format!("{regex} matches {found} times, not {count}"))
            }
            Claim::Output(block) => {
                let expected = self.source.lines().collect::<Vec<_>>()[block.clone()].join("\n");
                let found = as_block(text).join("\n");
                require(expected == found, || {
                    let difference = StrComparison::new(&expected, &found);
                    format!("the output differs; EGGFOLD_BLESS=1 accepts it\n{difference}")
                })
            }
            Claim::Error(_) | Claim::Launch(_) | Claim::Fault(_) => Ok(()),
        }
    }

    /// Runs the file itself and then each output. `directives` starts with that of the launch.
    fn check_launch(
        &self,
        launch: &Launch,
        directives: &[Directive<'_>],
        outputs: &[(&str, String)],
    ) -> Verdict {
        let own = || directives[1..].iter().take_while(|it| !matches!(it.claim, Claim::Launch(_)));
        let outputs = outputs.iter().map(|(chip, output)| (*chip, output.as_str()));
        let places = [(INTERPRETER, self.source)].into_iter().chain(outputs);
        let (mut expected, mut checks) = (launch.expected.clone(), 0);
        for (place, code) in places.filter(|(place, _)| directives[0].applies_to(place)) {
            let outcome = launch.run(self.program, code);
            let shown = if place == INTERPRETER { "" } else { code };
            let here = |complaint| format!("{shown}\n{place}: {complaint}");
            let fault = own().find_map(|directive| match &directive.claim {
                Claim::Fault(regex) if directive.applies_to(place) => Some(regex),
                _ => None,
            });
            require(outcome.status == i32::from(fault.is_some()), || {
                here(format!("the run's status is {}\n{}", outcome.status, outcome.stderr))
            })?;
            match (fault, &expected) {
                (Some(regex), _) => says(&outcome, regex).map_err(here)?,
                (None, Some(expected)) if says_anything(expected) => {
                    let found = buffers(outcome);
                    require(allows(expected, &found), || {
                        here(format!("the buffers are\n{found}\nand should be\n{expected}"))
                    })?;
                }
                (None, None) if place == INTERPRETER => {
                    expected = Some(buffers(outcome));
                    continue;
                }
                (None, _) => return Err(here("nothing is expected of this launch".into())),
            }
            checks += 1;
        }
        require(checks > 0, || "nothing is expected of this launch".into())
    }
}

/// Whether the message matches, apart from the lines of the input that it quotes.
fn says(outcome: &Outcome, regex: &Regex) -> Verdict {
    let is_quoted = |line: &str| {
        line.trim_start_matches(|it: char| it == ' ' || it.is_numeric()).starts_with('|')
    };
    let message: String =
        outcome.stderr.split_inclusive('\n').filter(|it| !is_quoted(it)).collect();
    require(regex.is_match(&message).unwrap(), || format!("{regex} does not match\n{message}"))
}

/// The part of an output that a directive is about: all, or the inside of one function.
fn part<'a>(output: &'a str, directive: &Directive<'_>) -> Result<&'a str, String> {
    let Some(name) = directive.function else { return Ok(output) };
    let name = format!("\"?{}\"?", fancy_regex::escape(name));
    let forms = [
        format!(r"(?ms)^define [^\n]*@{name}\([^\n]*\n(.*?)^\}}"),
        format!(r"(?ms)^{name}:\n(.*?)^(\.L\S+\n\t\.size |\n|\z)"),
    ];
    let inside = |form: &String| Regex::new(form).unwrap().captures(output).unwrap()?.get(1);
    let found = forms.iter().find_map(inside).map(|found| found.as_str());
    found.ok_or_else(|| format!("line {}: the output has no such function", directive.line))
}

fn as_block(text: &str) -> Vec<String> {
    let comment = |line: &str| format!("{CONTINUATION}{}", line.replace('\t', "  "));
    text.trim_end().lines().map(|line| comment(line).trim_end().to_owned()).collect()
}

/// Has LLVM assemble or verify an output, if that is meant for it. Its object goes to `object`.
fn llvm_accepts(command: &[&str], chip: &str, output: &str, object: &Path) -> Verdict {
    let is_private = |word: &&str| word.starts_with("--stop-after") || word.ends_with("-npo");
    let outcome = match command[0] {
        _ if command.iter().any(is_private) => return Ok(()),
        "opt" => llvm("opt", &["-passes=verify", "-disable-output"], output),
        "compile" => {
            let target = output.split('"').nth(1).ok_or("the output names no target")?;
            let (triple, rest) = target.split_once("--").ok_or("the target names no chip")?;
            // A target such as `gfx900:xnack-` has features that the assembler must be given too.
            let mut parts = rest.split(':');
            let mcpu = format!("-mcpu={}", parts.next().unwrap());
            let signed = |it: &str| format!("{}{}", &it[it.len() - 1..], &it[..it.len() - 1]);
            let mut features: Vec<String> = parts.map(signed).collect();
            let is_wide =
                [chip, &command.join(" ")].iter().any(|it| it.contains("+wavefrontsize64"));
            if is_wide || output.contains(".amdhsa_wavefront_size32 0") {
                features.push("+wavefrontsize64".into());
            }
            let (triple, mattr) =
                (format!("-triple={triple}"), format!("-mattr={}", features.join(",")));
            llvm(
                "llvm-mc",
                &[&triple, &mcpu, &mattr, "-filetype=obj", "-o", object.to_str().unwrap()],
                output,
            )
        }
        _ => return Ok(()),
    };
    require(outcome.status == 0, || format!("LLVM rejects the output\n{}", outcome.stderr))
}

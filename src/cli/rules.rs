//! `eggfold rules`: what rules there are, and which are enabled.

use std::io::Write;

use eggfold_amdgpu::Subtarget;
use eggfold_engine::op::Flags;
use eggfold_engine::rule::{Flaw, Rule, RuleSet};
use serde::Serialize;

use super::Failure;
use super::files::{Content, Files};
use super::output::Output;
use super::rewriting::Filter;

/// Lists the rules, and warns of duplicate and unreachable arms
#[derive(clap::Args)]
pub(super) struct Rules {
    /// Say which rules `compile` uses for this chip [default: which rules `opt` uses]
    #[arg(long, value_name = "CHIP")]
    mcpu: Option<String>,
    /// How to write the list
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Draw the decision trees of the enabled rules instead
    #[arg(long, conflicts_with = "format")]
    tree: bool,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
}

#[derive(Serialize)]
struct Row {
    rule: &'static str,
    stage: String,
    arms: Vec<&'static str>,
    predicates: Vec<String>,
    enabled: bool,
    module: &'static str,
    position: String,
    doc: String,
    equal: bool,
    /// For an equality: the flags of matched ops with which it holds one way only.
    one_way_with: Vec<&'static str>,
    alternative: bool,
    exploratory: bool,
}

impl Rules {
    pub(super) fn files(&self) -> Files<'_> {
        Files::writing(&self.output, Content::Other)
    }

    pub(super) fn run(self) -> Result<(), Failure> {
        let filter = self.filter.build();
        let set = match self.mcpu.as_deref().map(Subtarget::new) {
            Some(chip) => RuleSet::for_subtarget(&chip.map_err(Failure::bad_input)?, &filter),
            None => RuleSet::generic(&filter),
        };
        let set = set.map_err(Failure::bad_input)?;
        for flaw in Flaw::among(Rule::all()) {
            writeln!(std::io::stderr(), "warning: {flaw}").ok();
        }
        let rows = Rule::all().iter().map(|rule| Row::new(rule, set.contains(rule)));
        self.output.write(&match self.format {
            _ if self.tree => set.draw(),
            Format::Text => rows.map(|row| row.text()).collect::<Vec<_>>().join("\n"),
            Format::Json => {
                let json = serde_json::to_string_pretty(&rows.collect::<Vec<_>>());
                json.expect("rows are plain data") + "\n"
            }
        })
    }
}

impl Row {
    fn new(rule: &'static Rule, enabled: bool) -> Row {
        let arms = rule.arms().iter().filter(|_| rule.is_equal());
        let unnamed = arms.map(|arm| arm.unnamed_flags()).fold(Flags::NONE, Flags::union);
        Row {
            rule: rule.name(),
            stage: rule.stage().to_string(),
            arms: rule.arms().iter().map(|arm| arm.text()).collect(),
            predicates: rule.predicates().iter().map(ToString::to_string).collect(),
            enabled,
            module: rule.module(),
            position: format!("{}:{}", rule.file(), rule.line()),
            doc: rule.doc().to_string(),
            equal: rule.is_equal(),
            one_way_with: unnamed.keywords().collect(),
            alternative: rule.is_alternative(),
            exploratory: rule.is_exploratory(),
        }
    }

    fn text(&self) -> String {
        let mut facts = vec![self.stage.clone()];
        facts.extend(self.alternative.then(|| "alternative".to_owned()));
        facts.extend(self.exploratory.then(|| "exploratory".to_owned()));
        facts.extend(self.equal.then(|| match &self.one_way_with[..] {
            [] => "equal".to_owned(),
            flags => format!("equal, but one way where a matched op has {}", flags.join(" or ")),
        }));
        facts.extend(self.predicates.iter().map(|predicate| format!("needs {predicate}")));
        facts.extend((!self.enabled).then(|| "off".to_owned()));
        let Row { rule, position, doc, .. } = self;
        let heading = format!("{rule} ({})  {position}\n", facts.join(", "));
        let doc = (!doc.is_empty()).then(|| format!("    // {doc}\n"));
        let arms = self.arms.iter().map(|arm| format!("    {arm}\n"));
        [heading].into_iter().chain(doc).chain(arms).collect()
    }
}

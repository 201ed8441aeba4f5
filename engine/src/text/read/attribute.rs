//! Reads attributes, attribute groups and calling conventions. It takes their tokens, and gives
//! lists in which each reference to a group has been replaced by its contents.

use std::borrow::Cow;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::index::Lazy;
use super::opcode::Opcode;
use super::{Reader, Result};
use crate::dialect;
use crate::ir::{Attribute, Attributes, Constant, Convention};
use crate::text::lexer::{Token, TokenKind};

/// What follows an attribute's keyword.
#[derive(Clone, Copy)]
enum Form {
    /// Nothing, or anything in parentheses.
    Plain,
    Number,
    Type,
    Range,
}

/// The keywords of attributes. Any other word is one only where it can be nothing else.
const KEYWORDS: [(Form, &str); 4] = [
    (Form::Number, "align alignstack dereferenceable dereferenceable_or_null"),
    (Form::Type, "byref byval elementtype inalloca preallocated sret"),
    (Form::Range, "range"),
    (
        Form::Plain,
        "allocalign allockind allocptr allocsize alwaysinline argmemonly builtin captures cold \
         convergent coro_elide_safe coro_only_destroy_when_complete dead_on_return dead_on_unwind \
         disable_sanitizer_instrumentation fn_ret_thunk_extern hot hybrid_patchable immarg \
         inaccessiblemem_or_argmemonly inaccessiblememonly initializes inlinehint inreg jumptable \
         memory minsize mustprogress naked nest noalias nobuiltin nocallback nocapture nocf_check \
         nocreateundeforpoison nodivergencesource noduplicate noext nofpclass nofree \
         noimplicitfloat noinline nomerge nonlazybind nonnull nooutline noprofile norecurse \
         noredzone noreturn nosanitize_bounds nosanitize_coverage nosync noundef nounwind \
         null_pointer_is_valid optdebug optforfuzzing optnone optsize presplitcoroutine readnone \
         readonly returned returns_twice safestack sanitize_address sanitize_alloc_token \
         sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_numerical_stability \
         sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type \
         shadowcallstack signext skipprofile speculatable speculative_load_hardening ssp sspreq \
         sspstrong strictfp swiftasync swifterror swiftself uwtable vscale_range willreturn \
         writable writeonly zeroext",
    ),
];

/// What a list of attributes belongs to, which decides what may follow it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Result,
    Parameter,
    Argument,
    Function,
    Group,
}

/// The words that may follow the attributes of a result, apart from integer types.
const TYPE_WORDS: &str = "void float ptr half double bfloat fp128 x86_fp80 ppc_fp128 x86_amx \
                          x86_mmx token metadata label target addrspace";

/// The words that may start a value, apart from numbers and constant expressions.
const VALUE_WORDS: &str = "true false null poison undef zeroinitializer none c splat blockaddress \
                           dso_local_equivalent no_cfi ptrauth inf nan qnan snan distinct";

/// The words that may follow the attributes of a function or a call, apart from instructions.
const LATER_WORDS: &str = "section partition code_model gc prefix prologue personality comdat to \
                           tail musttail notail define declare attributes target source_filename \
                           module uselistorder uselistorder_bb";

static FORMS: LazyLock<FxHashMap<&str, Form>> = LazyLock::new(|| {
    let rows = KEYWORDS.into_iter();
    rows.flat_map(|(form, words)| words.split(' ').map(move |word| (word, form))).collect()
});

impl<'a> Reader<'a> {
    /// The attributes of a parameter, an argument or a result.
    #[inline]
    pub(super) fn value_attributes(&mut self, place: Place) -> Result<Attributes> {
        match self.token.kind {
            TokenKind::Word | TokenKind::String => self.listed_attributes(place),
            _ => Ok(Attributes::default()),
        }
    }

    fn listed_attributes(&mut self, place: Place) -> Result<Attributes> {
        let mut list = Vec::new();
        while let Some(attribute) = self.attribute(place)? {
            list.push(attribute);
        }
        Ok(list.into())
    }

    /// The attributes of a function or a call, up to any `align`.
    pub(super) fn function_attributes(&mut self) -> Result<Attributes> {
        let (mut list, mut sole_group) = (Vec::new(), None::<Attributes>);
        while self.word() != "align" {
            if self.token.kind == TokenKind::Group {
                let token = self.advance();
                let group = self.group(token)?;
                match list.is_empty() && sole_group.is_none() {
                    true => sole_group = Some(group),
                    false => list.extend(group.iter().cloned()),
                }
            } else if let Some(attribute) = self.attribute(Place::Function)? {
                list.push(attribute);
            } else {
                break;
            }
            if list.len() > Attributes::MAX_LENGTH {
                return self
                    .fail(format!("a list has at most {} attributes", Attributes::MAX_LENGTH));
            }
        }
        let group = sole_group.unwrap_or_default();
        Ok(if list.is_empty() { group } else { group.iter().cloned().chain(list).collect() })
    }

    pub(super) fn group(&mut self, token: Token) -> Result<Attributes> {
        let number = self.number_of(token)?;
        // LLVM takes a group that is never defined to be empty.
        let Some(group) = self.index.groups.get(&number).cloned() else {
            return Ok(Attributes::default());
        };
        if let Lazy::Read(attributes) = group {
            return Ok(attributes);
        }
        let attributes = self.nested(|reader| reader.force_group(group))?;
        self.index.groups.insert(number, Lazy::Read(attributes.clone()));
        Ok(attributes)
    }

    fn force_group(&mut self, group: Lazy<Attributes>) -> Result<Attributes> {
        match group {
            Lazy::At(offset) => self.elsewhere(offset, Reader::group_body),
            Lazy::Read(attributes) => Ok(attributes),
            Lazy::Reading => Ok(Attributes::default()),
        }
    }

    pub(super) fn merge_group(&mut self, token: Token, earlier: Lazy<Attributes>) -> Result<()> {
        let (earlier, later) = (self.force_group(earlier)?, self.group(token)?);
        if earlier.iter().len() + later.iter().len() > Attributes::MAX_LENGTH {
            return self.complain(token, "has too many attributes");
        }
        let merged = earlier.iter().chain(later.iter()).cloned().collect();
        self.index.groups.insert(self.number_of(token)?, Lazy::Read(merged));
        Ok(())
    }

    /// `{ ... }`, where any word is an attribute.
    pub(super) fn group_body(&mut self) -> Result<Attributes> {
        self.expect(b'{')?;
        let mut list = Vec::new();
        while !self.eat(b'}') {
            if list.len() == Attributes::MAX_LENGTH {
                return self.fail(format!("a group has at most {} attributes", list.len()));
            }
            match self.attribute(Place::Group)? {
                Some(attribute) => list.push(attribute),
                None => return self.expected("an attribute"),
            }
        }
        Ok(list.into())
    }

    /// Whether the current word, which is not among [`KEYWORDS`], is an attribute of a newer LLVM.
    /// It is if it cannot be what follows the list, and that does follow.
    fn is_new_attribute(&mut self, place: Place) -> bool {
        let word = self.word();
        let is_among =
            |words: &str| words.as_bytes().split(|&it| it == b' ').any(|it| it == word.as_bytes());
        let is_number = matches!(
            word.as_bytes(),
            [b'i', b'0'..=b'9', ..] | [b'f' | b's' | b'u', b'0', b'x', ..]
        );
        let is_other = match place {
            Place::Group | Place::Parameter => return true,
            _ if is_number => true,
            Place::Result => is_among(TYPE_WORDS),
            Place::Argument => is_among(VALUE_WORDS) || Opcode::find(word).is_some(),
            Place::Function => {
                let is_on_next_line = self.text[self.previous_end..self.token.start].contains('\n');
                return !(is_on_next_line || is_among(LATER_WORDS) || Opcode::find(word).is_some());
            }
        };
        !is_other
            && self.elsewhere(self.token.end, |reader| {
                let is_closed = !reader.at(b'(') || reader.skip_brackets(b'(').is_ok();
                let is_end = reader.at(b',') || reader.at(b')');
                let is_name = reader.token.kind == TokenKind::Global && place == Place::Result;
                is_closed && !is_end && !is_name
            })
    }

    fn attribute(&mut self, place: Place) -> Result<Option<Attribute>> {
        let (keyword, form) = match self.token.kind {
            TokenKind::String => {
                let key = self.string()?;
                let value = if self.eat(b'=') { self.string()? } else { Cow::default() };
                return Ok(Some(Attribute::String(key.into(), value.into())));
            }
            TokenKind::Word => match FORMS.get_key_value(self.word()) {
                Some((&keyword, &form)) => (keyword, form),
                None if self.is_new_attribute(place) => {
                    let word = self.advance();
                    return self.plain_attribute(self.text_of(word).to_owned().into()).map(Some);
                }
                None => return Ok(None),
            },
            _ => return Ok(None),
        };
        self.advance();
        let attribute = match form {
            Form::Number if !self.at(b'(') => {
                self.eat(b'=');
                return Ok(Some(Attribute::Number(keyword, self.unsigned("a number")?)));
            }
            Form::Plain => return self.plain_attribute(keyword.into()).map(Some),
            Form::Number => {
                self.advance();
                Attribute::Number(keyword, self.unsigned("a number")?)
            }
            Form::Type => {
                self.expect(b'(')?;
                Attribute::Type(keyword, self.any_type()?)
            }
            Form::Range => return self.range_attribute().map(Some),
        };
        self.expect(b')')?;
        Ok(Some(attribute))
    }

    fn plain_attribute(&mut self, keyword: Cow<'static, str>) -> Result<Attribute> {
        if !self.at(b'(') {
            return Ok(Attribute::Flag(keyword));
        }
        let start = self.token.start;
        self.skip_brackets(b'(')?;
        let text = self.verbatim(start)?;
        Ok(Attribute::Text(keyword, text[1..text.len() - 1].into()))
    }

    fn range_attribute(&mut self) -> Result<Attribute> {
        let start = self.token.start;
        self.expect(b'(')?;
        let ty = self.ty()?;
        let low = self.constant(ty)?;
        self.expect(b',')?;
        let high = self.constant(ty)?;
        self.expect(b')')?;
        if let (Constant::Bits(low), Constant::Bits(high), true) = (low, high, ty.is_int()) {
            return Ok(Attribute::Range(ty, low, high));
        }
        self.elsewhere(start, |reader| reader.plain_attribute("range".into()))
    }

    pub(super) fn convention(&mut self) -> Result<Convention> {
        // LLVM's keywords for targets that have no dialect, so that their modules pass through.
        const FAMILIES: [&str; 6] = ["spir_", "ptx_", "aarch64_", "riscv_", "cheriot_", "hhvm"];
        let (start, word) = (self.token.start, self.word());
        let is_numbered = word.strip_prefix("cc").is_some_and(|it| it.parse::<u32>().is_ok());
        let is_foreign = FAMILIES.iter().any(|it| word.starts_with(it));
        if !(word.ends_with("cc") || is_numbered || is_foreign || dialect::is_convention(word)) {
            return Ok(Convention::C);
        }
        self.advance();
        match word {
            "ccc" => return Ok(Convention::C),
            "cc" => _ = self.unsigned::<u32>("the number of a calling convention")?,
            _ if self.at(b'(') => self.skip_brackets(b'(')?,
            _ => return Ok(Convention::Named(self.shared(word))),
        }
        Ok(Convention::Named(self.verbatim(start)?.into()))
    }
}

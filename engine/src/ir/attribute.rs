//! The attributes of functions, parameters, results and calls. The reader builds an [`Attributes`]
//! list, and passes look up an attribute in it by its keyword or key.

use std::borrow::Cow;
use std::sync::Arc;

use super::Type;

/// One attribute.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub(crate) enum Attribute {
    /// A keyword alone, such as `noalias`.
    Flag(Cow<'static, str>),
    /// A keyword with a number, such as `align 4` or `dereferenceable(8)`.
    Number(&'static str, u64),
    /// A keyword with a type, such as `byref(i32)`.
    Type(&'static str, Type),
    /// `range(ty low, high)`.
    Range(Type, u128, u128),
    /// A keyword with whatever is between its parentheses, such as `memory(read)`.
    Text(Cow<'static, str>, Arc<str>),
    /// `"key"="value"`, without escapes. The value may be empty.
    String(Arc<[u8]>, Arc<[u8]>),
}

impl Attribute {
    /// Its keyword, unless it is a string attribute.
    pub(crate) fn keyword(&self) -> Option<&str> {
        match self {
            Attribute::Flag(keyword) | Attribute::Text(keyword, _) => Some(keyword),
            Attribute::Number(keyword, _) | Attribute::Type(keyword, _) => Some(keyword),
            Attribute::Range(..) => Some("range"),
            Attribute::String(..) => None,
        }
    }
}

/// A list of attributes, with its groups resolved. It is cheap to clone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes(Option<Arc<[Attribute]>>);

#[doc(hidden)]
impl From<Vec<Attribute>> for Attributes {
    fn from(list: Vec<Attribute>) -> Attributes {
        Attributes((!list.is_empty()).then(|| list.into()))
    }
}

#[doc(hidden)]
impl FromIterator<Attribute> for Attributes {
    fn from_iter<I: IntoIterator<Item = Attribute>>(list: I) -> Attributes {
        Vec::from_iter(list).into()
    }
}

impl Attributes {
    /// The most attributes of a function or a call.
    pub(crate) const MAX_LENGTH: usize = 256;

    /// The empty list.
    pub const NONE: &Attributes = &Attributes(None);

    /// Each attribute, in the order written.
    pub(crate) fn iter(&self) -> std::slice::Iter<'_, Attribute> {
        self.0.as_deref().unwrap_or_default().iter()
    }

    /// Whether there is none.
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// The attribute with this keyword.
    pub(crate) fn get(&self, keyword: &str) -> Option<&Attribute> {
        self.iter().find(|attribute| attribute.keyword() == Some(keyword))
    }

    /// Whether there is an attribute with this keyword.
    pub fn has(&self, keyword: &str) -> bool {
        self.get(keyword).is_some()
    }

    /// The number of `align`, `dereferenceable` or the like.
    pub fn number(&self, keyword: &str) -> Option<u64> {
        match self.get(keyword)? {
            Attribute::Number(_, number) => Some(*number),
            _ => None,
        }
    }

    /// The type of `byref`, `byval`, `sret` or the like.
    pub fn ty(&self, keyword: &str) -> Option<Type> {
        match self.get(keyword)? {
            Attribute::Type(_, ty) => Some(*ty),
            _ => None,
        }
    }

    /// What is between the parentheses of `memory`, `nofpclass` or the like.
    pub(crate) fn text(&self, keyword: &str) -> Option<&str> {
        match self.get(keyword)? {
            Attribute::Text(_, text) => Some(text),
            _ => None,
        }
    }

    /// The bounds of `range`: see [`Value::range`](super::Value::range).
    pub(crate) fn range(&self) -> Option<(u128, u128)> {
        match self.get("range")? {
            Attribute::Range(_, low, high) if low != high => Some((*low, *high)),
            _ => None,
        }
    }

    /// The value of the last string attribute with this key; empty if it has none.
    pub fn string(&self, key: &str) -> Option<&str> {
        self.iter().rev().find_map(|attribute| match attribute {
            Attribute::String(found, value) if **found == *key.as_bytes() => {
                str::from_utf8(value).ok()
            }
            _ => None,
        })
    }

    /// Whether they say that a function writes no memory, or nothing through a parameter.
    pub fn only_reads_memory(&self) -> bool {
        self.has("readnone")
            || self.has("readonly")
            || self.text("memory").is_some_and(|text| !text.contains("write"))
    }

    /// Whether a value that breaks one of them is poison or undefined behaviour.
    pub(crate) fn constrain_value(&self) -> bool {
        const PROMISES: [&str; 7] = [
            "noundef",
            "range",
            "nofpclass",
            "nonnull",
            "align",
            "dereferenceable",
            "dereferenceable_or_null",
        ];
        self.iter().filter_map(Attribute::keyword).any(|keyword| PROMISES.contains(&keyword))
    }
}

/// The attributes that a call site gives.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub(crate) struct CallAttributes {
    /// Those of the call itself.
    pub function: Attributes,
    /// Those of its result.
    pub result: Attributes,
    /// Those of its first arguments. The rest have none.
    pub arguments: Vec<Attributes>,
}

impl CallAttributes {
    /// Those of one argument.
    pub(crate) fn argument(&self, index: usize) -> &Attributes {
        self.arguments.get(index).unwrap_or(Attributes::NONE)
    }

    /// Whether there is none.
    pub(crate) fn is_empty(&self) -> bool {
        self.function.is_empty() && self.result.is_empty() && self.arguments.is_empty()
    }
}

//! The globals of a module: variables, functions and aliases. Each has the properties that passes
//! ask about as fields, and keeps the rest as text for the printer.

use std::sync::Arc;

use super::{Align, Attachment, Attributes, Body, Constant, Convention, Kind, Position};
use super::{Tuple, Type, TypedConstant, Value};
use crate::dialect;
use crate::keyword::keyword_enum;
use crate::semantics::{Denormals, FloatMode};

keyword_enum! {
    /// Who else may see or replace a global.
    #[derive(Default)]
    pub Linkage {
        #[default]
        External = "external",
        Private = "private",
        Internal = "internal",
        AvailableExternally = "available_externally",
        LinkOnce = "linkonce",
        LinkOnceOdr = "linkonce_odr",
        Weak = "weak",
        WeakOdr = "weak_odr",
        Common = "common",
        Appending = "appending",
        ExternWeak = "extern_weak",
    }
}

impl Linkage {
    /// Whether only this module sees the global.
    pub fn is_local(self) -> bool {
        matches!(self, Linkage::Private | Linkage::Internal)
    }
}

keyword_enum! {
    /// A symbol's visibility.
    #[derive(Default)]
    pub Visibility {
        #[default]
        Default = "default",
        Hidden = "hidden",
        Protected = "protected",
    }
}

/// Something with an address and an `@` name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Global {
    /// Its name, without the `@` or escapes. For an unnamed one, its number.
    pub name: Arc<str>,
    /// Whether it has a number instead of a name.
    pub is_unnamed: bool,
    /// Its linkage.
    pub linkage: Linkage,
    /// Its visibility.
    pub visibility: Visibility,
    /// Whether it is marked `dso_local`.
    pub(crate) dso_local: bool,
    /// The address space that it is in.
    pub address_space: u32,
    /// What it is.
    pub kind: GlobalKind,
    /// Where it was read.
    pub position: Position,
    pub(crate) spelling: Box<Spelled>,
}

/// The parts of a global that are only passed through, each as it is written.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Spelled {
    /// The name, if it is not UTF-8.
    pub(crate) name: Option<String>,
    /// DLL storage and thread-local mode.
    pub(crate) storage: String,
    pub(crate) unnamed_addr: &'static str,
    /// Section, comdat, personality and the like.
    pub(crate) trailer: String,
    /// It is an intrinsic that is called but not declared.
    pub(crate) is_implicit: bool,
    /// What a back end may ask about the trailer and the metadata.
    pub(crate) section: Option<Arc<[u8]>>,
    pub(crate) code_align: Option<Align>,
    pub(crate) has_code_data: bool,
    pub(crate) metadata: Vec<(Arc<str>, Tuple)>,
}

impl Global {
    /// The address that it stands for, if it is an alias.
    pub fn aliasee(&self) -> Option<&TypedConstant> {
        match &self.kind {
            GlobalKind::Alias(alias) if !alias.is_ifunc => Some(&alias.target),
            _ => None,
        }
    }

    /// An external global in address space 0.
    pub fn new(name: &str, kind: GlobalKind) -> Global {
        Global {
            name: name.into(),
            is_unnamed: false,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dso_local: false,
            address_space: 0,
            kind,
            position: Position::UNKNOWN,
            spelling: Box::default(),
        }
    }

    /// The section that it asks to be in.
    pub fn section(&self) -> Option<&[u8]> {
        self.spelling.section.as_deref()
    }

    /// The alignment that it asks for.
    pub fn align(&self) -> Option<Align> {
        self.variable().map_or(self.spelling.code_align, |variable| variable.align)
    }

    /// Whether it is marked `thread_local`.
    pub fn is_thread_local(&self) -> bool {
        self.spelling.storage.contains("thread_local")
    }

    /// Whether it is a function with `prefix` or `prologue` data.
    pub fn has_prefix_or_prologue(&self) -> bool {
        self.spelling.has_code_data
    }

    /// The function that it is.
    pub fn function(&self) -> Option<&Function> {
        match &self.kind {
            GlobalKind::Function(function) => Some(function),
            _ => None,
        }
    }

    /// The function that it is, to be changed.
    pub fn function_mut(&mut self) -> Option<&mut Function> {
        match &mut self.kind {
            GlobalKind::Function(function) => Some(function),
            _ => None,
        }
    }

    /// The variable that it is.
    pub fn variable(&self) -> Option<&Variable> {
        match &self.kind {
            GlobalKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }
}

/// What a global is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum GlobalKind {
    /// A variable or a constant.
    Variable(Variable),
    /// A function.
    Function(Function),
    /// An alias or an ifunc.
    Alias(Alias),
}

/// A variable or a constant in memory.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Variable {
    /// The type of what it holds.
    pub ty: Type,
    /// What it holds at first, unless it is defined elsewhere.
    pub initializer: Option<Constant>,
    /// Whether it is never written.
    pub is_constant: bool,
    /// Whether something outside may change it before the program starts.
    pub externally_initialized: bool,
    /// Its alignment, if that is given.
    pub align: Option<Align>,
}

impl Variable {
    /// A variable that may be written.
    pub fn new(ty: Type, initializer: Option<Constant>) -> Variable {
        Variable { ty, initializer, is_constant: false, externally_initialized: false, align: None }
    }
}

/// Another name for an address.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Alias {
    /// The type of what is there.
    pub ty: Type,
    /// The address, or an ifunc's resolver.
    pub target: TypedConstant,
    /// Whether it is an ifunc.
    pub(crate) is_ifunc: bool,
}

/// A function's parameter. Its name is with its value, in the body.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Param {
    /// Its type.
    pub ty: Type,
    /// Its attributes, such as `inreg`, `noalias` or `byref`.
    pub attributes: Attributes,
}

/// A function's definition or declaration.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Function {
    /// Its parameters.
    pub params: Vec<Param>,
    /// Whether it takes more arguments after those.
    pub variadic: bool,
    /// The type of its result.
    pub result: Type,
    /// The attributes of its result.
    pub result_attributes: Attributes,
    /// Its own attributes.
    pub attributes: Attributes,
    /// Its calling convention.
    pub convention: Convention,
    /// Its metadata.
    pub(crate) metadata: Vec<Attachment>,
    /// What `!reqd_work_group_size` says.
    pub reqd_work_group_size: Option<[u32; 3]>,
    /// Its code, unless it is only declared.
    pub body: Option<Body>,
}

impl Function {
    /// A declaration without attributes.
    pub fn new(params: &[Type], result: Type) -> Function {
        let param = |&ty| Param { ty, attributes: Attributes::default() };
        Function {
            params: params.iter().map(param).collect(),
            variadic: false,
            result,
            result_attributes: Attributes::default(),
            attributes: Attributes::default(),
            convention: Convention::C,
            metadata: Vec::new(),
            reqd_work_group_size: None,
            body: None,
        }
    }

    /// Gives it a new body with its parameters and an empty entry block.
    pub fn define(&mut self) -> &mut Body {
        let body = self.body.insert(Body::default());
        for (index, param) in self.params.iter().enumerate() {
            body.add(Value::new(Kind::Param(index as u32), param.ty, &[]));
        }
        body.add_block();
        body
    }

    /// Whether it is a compute kernel.
    pub fn is_kernel(&self) -> bool {
        self.convention.is_kernel()
    }

    /// How its arithmetic treats denormals and signalling NaNs.
    pub fn float_mode(&self) -> FloatMode {
        let denormals = |key| self.attributes.string(key).map(Denormals::parse);
        let newer = self.attributes.text("denormal_fpenv").map(Denormals::parse_environment);
        let [floats, others] = newer.unwrap_or_else(|| {
            let others = denormals("denormal-fp-math").unwrap_or(Denormals::KEPT);
            [denormals("denormal-fp-math-f32").unwrap_or(others), others]
        });
        let stated = dialect::ieee_attributes().filter_map(|name| self.attributes.string(name));
        let ieee = stated.map(|value| value == "true").min();
        FloatMode::with_denormals(floats, others, ieee.unwrap_or(!self.convention.is_shader()))
    }
}

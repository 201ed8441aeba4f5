//! What a target adds to LLVM IR: a default data layout, calling conventions and an attribute.
//!
//! The engine knows no target, so a target's crate registers a [`Dialect`]. This module takes a
//! triple, a convention or a rule's module, and gives what the linked targets say of it.

/// What the reader, the optimizer and the interpreter must know of a target's IR.
///
/// [`declare_dialect!`](crate::declare_dialect) registers one.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    architecture: &'static str,
    is_assumed: bool,
    layout: &'static str,
    convention_prefix: Option<&'static str>,
    shaders: &'static [&'static str],
    ieee_attribute: Option<&'static str>,
}

impl Dialect {
    /// The dialect of the modules whose triple starts with `architecture`.
    pub const fn new(architecture: &'static str) -> Dialect {
        Dialect {
            architecture,
            is_assumed: false,
            layout: "",
            convention_prefix: None,
            shaders: &[],
            ieee_attribute: None,
        }
    }

    /// Sets the `target datalayout` of such a module if it states none. The reader panics if this
    /// string is malformed.
    pub const fn layout(self, layout: &'static str) -> Dialect {
        Dialect { layout, ..self }
    }

    /// Also gives that layout to a module without a triple. If several dialects ask for this, the
    /// one whose architecture sorts first gets it.
    pub const fn assumed_without_triple(self) -> Dialect {
        Dialect { is_assumed: true, ..self }
    }

    /// Has the reader take each word that starts with `prefix` for a calling convention.
    pub const fn convention_prefix(self, prefix: &'static str) -> Dialect {
        Dialect { convention_prefix: Some(prefix), ..self }
    }

    /// Names the conventions of graphics shaders, which start with IEEE mode off.
    pub const fn shaders(self, conventions: &'static [&'static str]) -> Dialect {
        Dialect { shaders: conventions, ..self }
    }

    /// Names the string attribute that turns a function's IEEE mode on with `"true"`, or else off.
    pub const fn ieee_attribute(self, name: &'static str) -> Dialect {
        Dialect { ieee_attribute: Some(name), ..self }
    }
}

// The registry is a linker section, which the lint counts as unsafe.
#[allow(unsafe_code)]
#[doc(hidden)]
pub mod registry {
    /// Every dialect, with the path of the module that registers it.
    #[linkme::distributed_slice]
    pub static DIALECTS: [(&'static str, super::Dialect)];
}

/// Registers a target's `Dialect`.
///
/// The rules of a crate that does so count as built in: where two results are as good, that of a
/// rule from any other crate is chosen.
///
/// ```
/// # mod eggfold { pub use eggfold_engine::{declare_dialect, dialect as target, text}; }
/// use eggfold::target::Dialect;
///
/// eggfold::declare_dialect!(Dialect::new("wren").layout("p:16:16").convention_prefix("wren_"));
///
/// let module = eggfold::text::parse("target triple = \"wren\"\ndeclare wren_irq void @f()")?;
/// assert_eq!(module.types.layout().pointer_bits(0), 16);
/// # Ok::<(), eggfold::text::ParseError>(())
/// ```
#[macro_export]
macro_rules! declare_dialect {
    ($dialect:expr) => {
        #[allow(unsafe_code)]
        const _: () = {
            #[$crate::linkme::distributed_slice($crate::dialect::registry::DIALECTS)]
            #[linkme(crate = $crate::linkme)]
            static DIALECT: (&str, $crate::dialect::Dialect) = (module_path!(), $dialect);
        };
    };
}

fn all() -> impl Iterator<Item = &'static Dialect> {
    registry::DIALECTS.iter().map(|(_, dialect)| dialect)
}

/// The layout string of a module that states none. It is empty if no linked target claims the module.
pub(crate) fn default_layout(triple: Option<&str>) -> &'static str {
    let claims = |it: &&Dialect| triple.map_or(it.is_assumed, |t| t.starts_with(it.architecture));
    all().filter(claims).min_by_key(|it| it.architecture).map_or("", |it| it.layout)
}

/// Whether a word names a calling convention of a linked target.
pub(crate) fn is_convention(word: &str) -> bool {
    all().filter_map(|it| it.convention_prefix).any(|prefix| word.starts_with(prefix))
}

/// Whether a calling convention is that of a graphics shader.
pub(crate) fn is_shader(convention: &str) -> bool {
    all().any(|it| it.shaders.contains(&convention))
}

/// The names of the attributes that set IEEE mode.
pub(crate) fn ieee_attributes() -> impl Iterator<Item = &'static str> {
    all().filter_map(|it| it.ieee_attribute)
}

/// Whether a module is part of the engine, or of a crate that registers a dialect.
pub(crate) fn is_built_in(module: &str) -> bool {
    let mut owners = registry::DIALECTS.iter().map(|(path, _)| *path).chain([module_path!()]);
    owners.any(|owner| owner.split(':').next() == module.split(':').next())
}

//! The runtime that will load a module, and the version of its conventions. It takes a module's
//! triple and flags, and gives HSA or PAL and the code object version, or refuses them.

use eggfold_engine::codegen::Unsupported;
use eggfold_engine::ir::{Module, Position};

/// The runtime that loads the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Os {
    /// `amdgcn-amd-amdhsa`.
    #[default]
    Hsa,
    /// `amdgcn-amd-amdpal`.
    Pal,
}

impl Os {
    /// The runtime that a triple names, if we compile for it. One that names none means HSA.
    pub fn of_triple(triple: &str) -> Option<Os> {
        let mut fields = triple.split('-');
        let is_ours = |name: &&str| *name == "amdgcn" || name.starts_with("amdgpu");
        fields.next().filter(is_ours)?;
        match fields.nth(1) {
            Some("amdpal") => Some(Os::Pal),
            None | Some("" | "amdhsa" | "unknown") => Some(Os::Hsa),
            _ => None,
        }
    }
}

/// A version of HSA's code objects. It decides where the hidden kernel arguments are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum CodeObject {
    /// Version 4.
    V4 = 4,
    /// Version 5.
    V5 = 5,
    /// Version 6.
    #[default]
    V6 = 6,
}

impl CodeObject {
    /// The version that a module's flag names, or else `unflagged`. LLVM 18 and earlier spell the
    /// flag the second way.
    pub(crate) fn of(module: &Module, unflagged: CodeObject) -> Result<CodeObject, Unsupported> {
        let names = ["amdhsa_code_object_version", "amdgpu_code_object_version"];
        match names.into_iter().find_map(|name| Some((name, module.flag(name)?))) {
            Some((_, 400)) => Ok(CodeObject::V4),
            Some((_, 500)) => Ok(CodeObject::V5),
            Some((_, 600)) => Ok(CodeObject::V6),
            None => Ok(unflagged),
            Some((name, other)) => Err(Unsupported::new(
                format!("the module flag `{name}` with the value {other}, not 400, 500 or 600,"),
                Position::UNKNOWN,
            )),
        }
    }
}

/// What all the functions of a module are compiled for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Platform {
    pub(crate) os: Os,
    pub(crate) code_object: CodeObject,
}

impl Platform {
    /// The platform of a module. `os` overrides the one that its triple names, and its flag
    /// overrides `version`.
    pub(crate) fn of(
        module: &Module,
        os: Option<Os>,
        version: CodeObject,
    ) -> Result<Platform, Unsupported> {
        let os = match (os, module.triple.as_deref()) {
            (Some(os), _) => os,
            (None, None) => Os::Hsa,
            (None, Some(triple)) => Os::of_triple(triple).ok_or_else(|| {
                let what = format!(
                    "the triple `{triple}`, which is neither amdgcn-amd-amdhsa nor amdgcn-amd-amdpal,"
                );
                Unsupported::new(what, Position::UNKNOWN)
            })?,
        };
        let code_object =
            if os == Os::Hsa { CodeObject::of(module, version)? } else { <_>::default() };
        Ok(Platform { os, code_object })
    }
}

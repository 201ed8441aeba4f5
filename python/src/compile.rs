//! IR to a code object, with its assembly and its functions' figures.

use eggfold::amdgpu::{self, CodeObjectVersion, FileType, Limit, Subtarget, Summary};
use eggfold::op::Flags;
use pyo3::prelude::*;

use crate::call::detached;
use crate::error::{Error, Kind, parse};
use crate::options::Rewriting;

#[derive(FromPyObject)]
struct Options {
    mcpu: String,
    mattr: String,
    filetype: String,
    code_object_version: i64,
    fast_math: Vec<String>,
    keeps_assembly: bool,
    rewriting: Rewriting,
}

impl Options {
    fn compiler(&self) -> Result<amdgpu::Compiler, Error> {
        let subtarget = Subtarget::new(&self.mcpu).map_err(Error::argument)?;
        let subtarget = subtarget.with_attributes(&self.mattr).map_err(Error::argument)?;
        let compiler = amdgpu::Compiler::new(subtarget, &self.rewriting.filter())
            .map_err(Error::argument)?
            .settings(self.rewriting.settings()?)
            .file_type(self.file_type()?)
            .code_object_version(self.version()?)
            .assume(self.flags()?);
        Ok(if self.keeps_assembly { compiler.keep_assembly() } else { compiler })
    }

    fn file_type(&self) -> Result<FileType, Error> {
        match self.filetype.as_str() {
            "hsaco" => Ok(FileType::Loadable),
            "obj" => Ok(FileType::Relocatable),
            other => Err(Error::argument(format!("filetype is `hsaco` or `obj`, not `{other}`"))),
        }
    }

    fn version(&self) -> Result<CodeObjectVersion, Error> {
        match self.code_object_version {
            4 => Ok(CodeObjectVersion::V4),
            5 => Ok(CodeObjectVersion::V5),
            6 => Ok(CodeObjectVersion::V6),
            other => Err(Error::argument(format!("code_object_version is 4, 5 or 6, not {other}"))),
        }
    }

    fn flags(&self) -> Result<Flags, Error> {
        self.fast_math.iter().try_fold(Flags::default(), |flags, name| match name.as_str() {
            "contract" => Ok(flags | Flags::CONTRACT),
            "nsz" => Ok(flags | Flags::NSZ),
            other => {
                Err(Error::argument(format!("fast_math takes `contract` and `nsz`, not `{other}`")))
            }
        })
    }
}

#[derive(IntoPyObject)]
struct Compiled {
    file: Vec<u8>,
    assembly: String,
    resources: Vec<(String, Resources)>,
}

#[derive(IntoPyObject)]
struct Resources {
    vgprs: u32,
    sgprs: u32,
    scratch_bytes: u32,
    lds_bytes: u32,
    occupancy: u32,
    limited_by: &'static str,
}

impl Resources {
    fn of(summary: &Summary) -> Resources {
        let &Summary { vgprs, sgprs, scratch_bytes, lds_bytes, occupancy, .. } = summary;
        let limited_by = match summary.limited_by {
            Limit::Vgprs => "vgprs",
            Limit::Sgprs => "sgprs",
            Limit::Lds => "lds",
            _ => "chip",
        };
        Resources { vgprs, sgprs, scratch_bytes, lds_bytes, occupancy, limited_by }
    }
}

/// A compiler with its rules built, which Python keeps between calls.
#[pyclass(frozen)]
pub(crate) struct Compiler(amdgpu::Compiler);

#[pymethods]
impl Compiler {
    #[new]
    fn new(py: Python<'_>, options: Options) -> PyResult<Compiler> {
        detached(py, || options.compiler().map(Compiler))
    }

    fn compile(&self, py: Python<'_>, ir: &str) -> PyResult<Compiled> {
        detached(py, || {
            let refused = |error: amdgpu::CompileError| {
                Error::new(Kind::Compile, &error).at(ir, error.position.offset())
            };
            let compiled = self.0.compile(&parse(ir)?).map_err(refused)?;
            let named = |it: &Summary| (it.name.clone(), Resources::of(it));
            Ok(Compiled {
                file: compiled.bytes().to_vec(),
                resources: compiled.summaries.iter().map(named).collect(),
                assembly: compiled.assembly,
            })
        })
    }
}

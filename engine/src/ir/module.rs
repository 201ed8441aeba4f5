//! A [`Module`], which is one file of IR. It holds the types and the globals, finds a global by
//! name, and runs a pass on all bodies in parallel.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use rayon::prelude::*;

use super::{
    Attributes, Body, Compound, Function, Global, GlobalId, Kind, Tuple, Type, Types, Value,
};

/// The types, variables and functions of one file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Module {
    /// Its compound types and its data layout, which give sizes, alignments and offsets.
    pub types: Types,
    /// Its `target triple`.
    pub triple: Option<String>,
    /// Its variables and functions, by id, in the order written.
    pub globals: Vec<Global>,
    /// The lines before the globals, as they are written: source name, layout, types, comdats.
    pub(crate) header: Vec<String>,
    /// The lines after them: metadata.
    pub(crate) footer: Vec<String>,
    /// The nodes that each line of named metadata lists.
    pub(crate) named_metadata: Vec<(Arc<str>, Vec<Tuple>)>,
    /// The attribute groups that passed-through text refers to by number.
    pub(crate) kept_groups: BTreeMap<usize, Attributes>,
    pub(crate) has_assembly: bool,
}

/// A function that has a body.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DefinedFunction<'a> {
    /// Its place among the module's globals.
    pub id: GlobalId,
    /// Its name, without the `@`.
    pub name: &'a str,
    /// Its parameters, result and attributes.
    pub function: &'a Function,
    /// Its blocks and values.
    pub body: &'a Body,
}

impl Module {
    /// Adds a global, whose name must be new.
    pub fn add(&mut self, global: Global) -> GlobalId {
        self.globals.push(global);
        GlobalId::new(self.globals.len() - 1)
    }

    /// The id of every global.
    pub fn global_ids(&self) -> impl Iterator<Item = GlobalId> + use<> {
        (0..self.globals.len()).map(GlobalId::new)
    }

    /// Searches for the global with this name.
    pub fn find(&self, name: &str) -> Option<GlobalId> {
        self.globals.iter().position(|global| &*global.name == name).map(GlobalId::new)
    }

    /// Each function that has a body.
    pub fn defined_functions(&self) -> impl Iterator<Item = DefinedFunction<'_>> {
        let named =
            |(id, function, body)| DefinedFunction { id, name: &self[id].name, function, body };
        self.definitions().map(named)
    }

    /// [`Module::defined_functions`], as tuples.
    pub fn definitions(&self) -> impl Iterator<Item = (GlobalId, &Function, &Body)> {
        self.global_ids().filter_map(|id| {
            let function = self[id].function()?;
            Some((id, function, function.body.as_ref()?))
        })
    }

    /// The name of the function that an instruction calls directly, unless the call is an op.
    pub fn callee_name(&self, value: &Value) -> Option<&str> {
        match &value.kind {
            Kind::Call(call) => Some(&self[call.target()?].name),
            _ => None,
        }
    }

    /// Whether it has `module asm` lines.
    pub fn has_assembly(&self) -> bool {
        self.has_assembly
    }

    /// Runs `pass` on every body, in parallel, and gives the results in the order of the functions.
    ///
    /// Meanwhile the bodies in the module that `pass` sees are empty.
    pub fn update_bodies<R: Send>(
        &mut self,
        pass: impl Fn(&Module, GlobalId, &Function, &mut Body) -> R + Sync,
    ) -> Vec<R> {
        let ids = self.global_ids();
        let take = |id| Some((id, std::mem::take(self.body_mut(id)?)));
        let mut bodies: Vec<_> = ids.filter_map(take).collect();
        let run = |(id, body): &mut (GlobalId, Body)| {
            pass(self, *id, self[*id].function().expect("it had a body"), body)
        };
        // One function is not worth starting the thread pool for.
        let results = match bodies.len() {
            0 | 1 => bodies.iter_mut().map(run).collect(),
            _ => bodies.par_iter_mut().with_max_len(1).map(run).collect(),
        };
        for (id, mut body) in bodies {
            type_results(&mut self.types, &mut body);
            *self.body_mut(id).expect("it had a body") = body;
        }
        results
    }

    /// The body of a function, to be changed.
    pub fn body_mut(&mut self, id: GlobalId) -> Option<&mut Body> {
        self[id].function_mut()?.body.as_mut()
    }
}

/// Gives its struct type to each op with several results that a rule has made, and an array of bytes
/// to each address with a new stride. The e-graph cannot, because functions are rewritten in parallel
/// and share one table of types.
fn type_results(types: &mut Types, body: &mut Body) {
    for index in 0..body.values.len() {
        let value = &body.values[index];
        if value.ty == Type::SEVERAL
            && let Some(results) = value.op().and_then(|op| op.results())
        {
            let operands: Vec<Type> = value.operands.iter().map(|&id| body[id].ty).collect();
            let fields: Vec<Type> =
                results.iter().filter_map(|op| op.result_type(&operands)).collect();
            body.values[index].ty = types.tuple(&fields);
        } else if value.op() == Some(crate::ops::getelementptr::OP)
            && let Some(stride) = value.operands.last().and_then(|&last| body[last].bits())
        {
            let bytes = types.intern(Compound::Array { element: Type::I8, length: stride as u64 });
            body.values[index].kind = Kind::GetElementPtr(bytes);
            body.values[index].operands.pop();
        }
    }
}

impl Index<GlobalId> for Module {
    type Output = Global;

    fn index(&self, id: GlobalId) -> &Global {
        &self.globals[id.index()]
    }
}

impl IndexMut<GlobalId> for Module {
    fn index_mut(&mut self, id: GlobalId) -> &mut Global {
        &mut self.globals[id.index()]
    }
}

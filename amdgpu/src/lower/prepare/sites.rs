//! Writes a [`Site`] into the body. It takes the site with the dwords of its inputs, and gives those of
//! its outputs. It also takes a site's operands and its result apart, and puts them together.

use eggfold_engine::codegen::{Leaf, leaves};
use eggfold_engine::ir::{Call, Callee, Indices, Kind, Type, Value, ValueId};
use eggfold_engine::op::Effect;

use super::{Lowering, Outcome};
use crate::target::mir::Site;

/// A dword of an output, or a whole lane mask.
#[derive(Clone, Copy)]
pub(super) struct OutputPart {
    pub(super) ty: Type,
    pub(super) is_divergent: bool,
}

impl Lowering<'_> {
    /// Each output is an `extractvalue` whose indices are its first register among those of all
    /// outputs, and whether it is divergent.
    pub(super) fn emit_site(
        &mut self,
        site: Site,
        effect: Effect,
        inputs: &[ValueId],
        outputs: &[OutputPart],
    ) -> Vec<ValueId> {
        let operands = [&[self.builder.word(self.sites.len() as u32)], inputs].concat();
        let mut call = Call::new(Callee::Asm("site".into()), operands.len());
        call.effect = effect;
        let mut value = Value::new(Kind::Call(Box::new(call)), Type::I32, &operands);
        value.position = site.position;
        self.sites.push(site);
        let whole = self.builder.push(value);
        let mut first = 0;
        let extract = |part: &OutputPart| {
            let path = Indices::from_slice(&[first, part.is_divergent.into()]);
            first += if part.ty == Type::I1 { self.subtarget.mask_registers().into() } else { 1 };
            let mut value = Value::new(Kind::ExtractValue(path), part.ty, &[whole]);
            value.set_noundef();
            self.builder.push(value)
        };
        outputs.iter().map(extract).collect()
    }

    /// The scalars of the type that a site or one of its operands has in the source.
    pub(super) fn source_leaves(&self, value: ValueId, site: ValueId) -> Outcome<Vec<Leaf>> {
        let all = leaves(&self.module.types, self.original_types[value.index()]);
        Ok(all.ok_or_else(|| self.refuse("a value with so many members", site))?.into_vec())
    }

    /// A scalar's type now that pointers are integers.
    pub(super) fn lowered(&self, ty: Type) -> Type {
        if ty.is_pointer() { Type::int(self.module.types.bits_of(ty) as u32) } else { ty }
    }

    /// Makes these scalars the result of a site, and gives what replaces that.
    pub(super) fn define_result(&mut self, id: ValueId, scalars: Vec<ValueId>) -> ValueId {
        let ty = self.original_types[id.index()];
        match scalars[..] {
            [scalar] if ty.lanes().is_none() && !ty.is_compound() => scalar,
            _ => {
                self.lanes.insert(id, scalars);
                id
            }
        }
    }
}

//! Writes the operands of a load, a store or an atomic. Each memory format has its own order of
//! operands and its own words for offsets and cache bits, and some differ between generations.

use super::Printer;
use crate::emit::syntax::{self, word_for};
use crate::target::isa::{Behaviour, Format};
use crate::target::mir::{Inst, Operand};
use crate::target::subtarget::Feature;

impl Printer<'_> {
    fn field(&mut self, name: &str, value: i32) {
        if value != 0 {
            self.out.put(name).number(value);
        }
    }

    pub(super) fn memory(&mut self, inst: &Inst) {
        let (access, format) = (inst.access(), inst.opcode.format());
        let behaviour = inst.opcode.behaviour();
        let is_atomic = matches!(behaviour, Behaviour::Atomic { .. });
        let name = inst.opcode.name(self.subtarget);
        let has_lds_flag = syntax::has_lds_flag(inst.opcode, self.subtarget);
        match name
            .rsplit_once('_')
            .filter(|_| format == Format::Ds && is_atomic && access.dst.is_some())
        {
            Some((stem, ty)) => self.out.put(stem).put("_rtn_").put(ty),
            None if has_lds_flag => self.out.put(&name.replace("_lds", "")),
            None => self.out.put(name),
        };
        let dst = access.dst.map(Operand::Reg);
        if let (Format::Smem, Behaviour::Special) = (format, behaviour) {
            return dst.into_iter().for_each(|clock| self.operand(clock));
        }
        let is_load = matches!(behaviour, Behaviour::Load { .. } | Behaviour::ToLds { .. });
        let data = Some(access.data).filter(|data| !is_load && *data != Operand::Off);
        let extra = Some(access.extra).filter(|extra| *extra != Operand::Off);
        let (vaddr, saddr) = (Some(access.vaddr), Some(access.saddr));
        let operands = match format {
            Format::Smem => [dst, saddr, extra, None],
            Format::Ds if syntax::expects_first(inst.opcode, self.subtarget) => {
                [dst, vaddr, extra, data]
            }
            Format::Ds => [dst, vaddr, data, extra],
            Format::Flat => [dst, vaddr, data, None],
            Format::Buffer => {
                [data.or(dst), vaddr, saddr, Some(syntax::buffer_offset(inst, self.subtarget))]
            }
            _ => [dst, vaddr, data, saddr],
        };
        operands.into_iter().flatten().for_each(|operand| self.operand(operand));
        if format == Format::Buffer && access.vaddr != Operand::Off {
            self.out.put(" ").put(word_for(&syntax::BUFFER_MODES, inst.modifiers.buffer));
        }
        if let Behaviour::Pair { stride, .. } = behaviour {
            self.field(" offset0:", access.offset / i32::from(stride));
            self.field(" offset1:", inst.modifiers.offset1 / i32::from(stride));
        } else if format == Format::Smem && extra.is_none() {
            let unit = syntax::scalar_offset_unit(self.subtarget);
            self.separate().number(access.offset / unit);
        } else {
            self.field(" offset:", access.offset);
        }
        self.cache_bits(inst);
        if has_lds_flag {
            self.out.put(" lds");
        }
    }

    pub(super) fn cache_bits(&mut self, inst: &Inst) {
        let bits = syntax::cache_bits(inst, self.subtarget);
        if bits.0 == 0 {
        } else if self.subtarget.has(Feature::ScopeField) {
            let (prefix, hints) = syntax::temporal_hints(inst, bits.scope());
            if let hint @ 1.. = usize::from(bits.0 & 7) {
                self.out.put(" th:").put(prefix).put(hints[hint]);
            }
            if let scope @ 1.. = usize::from(bits.scope()) {
                self.out.put(" scope:").put(syntax::SCOPES[scope]);
            }
        } else {
            for (word, _) in
                syntax::cache_words(inst, self.subtarget).iter().filter(|it| bits.has(it.1))
            {
                self.out.put(" ").put(word);
            }
        }
    }
}

//! The scalarizer. It takes a body, and gives a copy in which every vector and aggregate has been
//! taken apart into scalars. Each value of the source maps to a list of new values, its *parts*.

mod address;
mod calls;
mod lanes;
mod leaves;
mod memory;
mod neighbours;
mod wide;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

pub(super) use calls::is_lowered_by_name;
pub use leaves::{Leaf, leaves};

use super::{Unsupported, check_size};
use crate::cfg::Cfg;
use crate::ir::{Body, Constant, ExpressionKind, Kind, Module, Operands, Position};
use crate::ir::{Type, TypedConstant, Value, ValueId};
use crate::op::Flags;
use crate::transform::limbs::{Wide, needs_whole_operands, wide_literal};
use crate::transform::{Builder, MOST_ALIASES};

/// The scalars that stand for one value.
type Parts = SmallVec<[ValueId; 4]>;
type Outcome<T> = Result<T, Unsupported>;

/// The most scalars that a body's instructions may read and define in all. Moving the lanes of a
/// long vector about makes no instruction, but still takes time and memory.
const MOST_PARTS: usize = 1 << 25;

/// The body with scalars in place of vectors and aggregates, and without unreachable code.
///
/// - Each of the [`leaves`] of each parameter is a parameter, and a return has an operand for each.
/// - A `getelementptr` adds one count of bytes, and constant ones come last.
/// - A `cmpxchg` gives only the old value. Constant expressions are instructions, and aliases are
///   what they stand for.
/// - Hints and debug records are gone, and `!fpmath` is in the flags.
/// - A body that had an arithmetic fence loses the flags that allow fusing and reassociating.
/// - An instruction that cannot be taken apart has its vectors rebuilt around it.
pub fn scalarize(module: &Module, source: &Body) -> Result<Body, Unsupported> {
    let mut body = Body::default();
    body.values.reserve(source.values.len() * 2 + 64);
    body.blocks.resize_with(source.blocks.len(), Default::default);
    let cfg = Cfg::new(source);
    let mut scalarizer = Scalarizer {
        module,
        source,
        cfg: &cfg,
        builder: Builder::new(&mut body),
        runs: vec![None; source.values.len()],
        pool: Vec::with_capacity(source.values.len() * 2),
        parts_read: 0,
        is_fenced: false,
        aliases_followed: 0,
        prologue: Vec::new(),
        addresses: FxHashMap::default(),
        neighbours: Default::default(),
        position: Position::UNKNOWN,
    };
    scalarizer.run()?;
    Ok(body)
}

struct Scalarizer<'a> {
    module: &'a Module,
    source: &'a Body,
    cfg: &'a Cfg,
    builder: Builder<'a>,
    /// Where each source value's parts start and end in `pool`.
    runs: Vec<Option<(u32, u32)>>,
    pool: Vec<ValueId>,
    parts_read: usize,
    /// The body has an arithmetic fence.
    is_fenced: bool,
    /// On the way to the constant at hand.
    aliases_followed: usize,
    /// The instructions of constant expressions, which go first in the entry block.
    prologue: Vec<ValueId>,
    addresses: address::Cache,
    neighbours: neighbours::Neighbours,
    /// Of the instruction at hand.
    position: Position,
}

impl Scalarizer<'_> {
    fn run(&mut self) -> Outcome<()> {
        let source = self.source;
        let params = source.values.iter().take_while(|value| matches!(value.kind, Kind::Param(_)));
        for (index, param) in params.enumerate() {
            self.check_size()?;
            let mut parts = Parts::new();
            for leaf in self.leaves(param.ty)? {
                let mut value =
                    Value::new(Kind::Param(self.builder.values.len() as u32), leaf.ty, &[]);
                param
                    .range()
                    .filter(|_| !param.ty.is_compound())
                    .inspect(|&(low, high)| value.set_range(low, high));
                parts.push(self.builder.add(value));
            }
            self.define(ValueId::new(index), &parts);
        }
        let mut phis = Vec::new();
        for &block in self.cfg.reverse_postorder() {
            self.builder.block = block;
            self.neighbours.clear();
            self.builder[block].instructions.reserve(source[block].instructions.len() * 2);
            for &id in &source[block].instructions {
                self.position = source[id].position;
                self.check_size()?;
                let parts = self.instruction(&source[id])?;
                self.define(id, &parts);
                phis.extend(matches!(source[id].kind, Kind::Phi(_)).then_some(id));
            }
        }
        for phi in phis {
            self.complete_phi(phi)?;
        }
        self.builder[Body::ENTRY].instructions.splice(0..0, self.prologue.drain(..));
        if self.is_fenced {
            let regrouping = Flags::CONTRACT | Flags::REASSOC | Flags::ARCP;
            let arithmetic = self.builder.values.iter_mut().filter(|value| value.ty.is_float());
            arithmetic.for_each(|value| value.flags = value.flags.without(regrouping));
        }
        Ok(())
    }

    #[inline]
    fn check_size(&self) -> Outcome<()> {
        check_size(&self.builder, self.position)?;
        if self.pool.len() + self.parts_read > MOST_PARTS {
            Err(self.refuse("a function that moves over 32 million lanes and members"))
        } else {
            Ok(())
        }
    }

    fn instruction(&mut self, value: &Value) -> Outcome<Parts> {
        if needs_whole_operands(value) {
            self.check_wide(value)?;
        }
        match &value.kind {
            Kind::Op(op) => self.op(*op, value),
            Kind::Phi(_) => {
                let leaves = self.leaves(value.ty)?;
                let phis: Parts =
                    leaves.iter().map(|leaf| self.builder.phi(leaf.ty, &[])).collect();
                if let (&[phi], Some((low, high))) = (&phis[..], value.range()) {
                    self.builder[phi].set_range(low, high);
                }
                Ok(phis)
            }
            Kind::Load(access) => self.load(access, value),
            Kind::Store(access) => self.store(access, value),
            Kind::CmpXchg(_) => self.compare_exchange(value),
            Kind::GetElementPtr(pointee) => {
                let operands = self.all_parts(&value.operands)?;
                self.element_addresses(*pointee, value.flags, &operands)
            }
            Kind::ExtractValue(path) => {
                let range = self.member_range(self.source[value.operands[0]].ty, path)?;
                Ok(Parts::from_slice(&self.parts(value.operands[0])?[range]))
            }
            Kind::InsertValue(path) => {
                let range = self.member_range(value.ty, path)?;
                let mut parts = self.parts(value.operands[0])?;
                parts[range].copy_from_slice(&self.parts(value.operands[1])?);
                Ok(parts)
            }
            Kind::Return => {
                let operands = self.all_parts(&value.operands)?.concat();
                self.emit(Value::new(Kind::Return, Type::VOID, &operands));
                Ok(Parts::new())
            }
            Kind::Debug(_) => Ok(Parts::new()),
            Kind::Call(_) => self.call(value),
            Kind::Other(other) => self.other(other, value),
            _ => self.keep_whole(value),
        }
    }

    fn complete_phi(&mut self, phi: ValueId) -> Outcome<()> {
        let value = &self.source[phi];
        let Kind::Phi(sources) = &value.kind else { return Ok(()) };
        let lanes = self.parts(phi)?;
        for (&from, &operand) in sources.iter().zip(&value.operands) {
            if self.cfg.is_reachable(from) {
                for (&lane, part) in lanes.iter().zip(self.parts(operand)?) {
                    self.builder.add_incoming(lane, from, part);
                }
            }
        }
        Ok(())
    }

    /// Copies an instruction as it is.
    fn keep_whole(&mut self, value: &Value) -> Outcome<Parts> {
        let mut operands = Operands::new();
        for &operand in &value.operands {
            let parts = self.parts(operand)?;
            operands.push(self.assemble(self.source[operand].ty, &parts));
        }
        let mut whole = Value::new(value.kind.clone(), value.ty, &operands).with_flags(value.flags);
        if matches!(value.kind, Kind::AtomicRmw(..) | Kind::Call(_)) {
            whole.copy_metadata(value);
        }
        let whole = self.emit(whole);
        let (ty, types) = (value.ty, &self.module.types);
        if ty.lanes().is_none() && !types.is_aggregate(ty) && Wide::of(types, ty).is_none() {
            return Ok(smallvec![whole]);
        }
        let leaves = self.leaves(value.ty)?;
        let take = |(index, leaf): (usize, &Leaf)| {
            let index = self.builder.word(index as u32);
            self.builder.op(crate::ops::extractelement::OP, leaf.ty, &[whole, index])
        };
        Ok(leaves.iter().enumerate().map(take).collect())
    }

    /// A chain of `insertelement`s. Only instructions that are refused later take aggregates.
    fn assemble(&mut self, ty: Type, parts: &[ValueId]) -> ValueId {
        if let ([scalar], None) = (parts, ty.lanes()) {
            return *scalar;
        }
        let mut whole = self.builder.undef(ty);
        for (index, &part) in parts.iter().enumerate() {
            let index = self.builder.word(index as u32);
            whole = self.builder.op(crate::ops::insertelement::OP, ty, &[whole, part, index]);
        }
        whole
    }

    /// Which of an aggregate's parts make up the member that `path` leads to.
    fn member_range(&self, mut ty: Type, path: &[u32]) -> Outcome<std::ops::Range<usize>> {
        let types = &self.module.types;
        let mut start = 0;
        for &index in path {
            let (member, _) =
                types.member(ty, index.into()).ok_or_else(|| self.refuse("this index"))?;
            match types.fields(ty) {
                Some(fields) => {
                    for &field in &fields[..index as usize] {
                        start += self.leaves(field)?.len();
                    }
                }
                None => start += index as usize * self.leaves(member)?.len(),
            }
            ty = member;
        }
        Ok(start..start + self.leaves(ty)?.len())
    }

    #[inline]
    fn emit(&mut self, mut value: Value) -> ValueId {
        value.position = self.position;
        self.builder.push(value)
    }

    #[inline]
    fn define(&mut self, id: ValueId, parts: &[ValueId]) {
        let start = self.pool.len() as u32;
        parts.iter().for_each(|&part| self.pool.push(part));
        self.runs[id.index()] = Some((start, self.pool.len() as u32));
    }

    #[inline]
    fn parts(&mut self, id: ValueId) -> Outcome<Parts> {
        self.check_size()?;
        match self.runs[id.index()] {
            Some((start, end)) => {
                self.parts_read += (end - start) as usize;
                Ok(match self.pool[start as usize..end as usize] {
                    [only] => Parts::from_buf_and_len([only; 4], 1),
                    ref several => Parts::from_slice(several),
                })
            }
            None => self.first_use(id),
        }
    }

    #[inline]
    fn scalar(&mut self, id: ValueId) -> Outcome<ValueId> {
        match self.runs[id.index()] {
            Some((start, _)) => Ok(self.pool[start as usize]),
            None => Ok(self.first_use(id)?[0]),
        }
    }

    fn all_parts(&mut self, ids: &[ValueId]) -> Outcome<SmallVec<[Parts; 4]>> {
        let mut all = SmallVec::new();
        for &id in ids {
            all.push(self.parts(id)?);
        }
        Ok(all)
    }

    fn first_use(&mut self, id: ValueId) -> Outcome<Parts> {
        let value = &self.source[id];
        let constant =
            value.constant().ok_or_else(|| self.refuse("a use before its definition"))?;
        let (block, mut parts) = (self.builder.block, Parts::new());
        let before = self.builder[block].instructions.len();
        if let Constant::Expression(_) | Constant::Elements(_) | Constant::Global(_) = constant {
            // These instructions move to the entry block, so they may not reuse addresses that the
            // rest of the body has computed.
            let addresses = std::mem::take(&mut self.addresses);
            self.constant(value.ty, constant, &mut parts)?;
            self.addresses = addresses;
            self.prologue.extend(self.builder[block].instructions.drain(before..));
        } else {
            self.constant(value.ty, constant, &mut parts)?;
        }
        self.define(id, &parts);
        Ok(parts)
    }

    /// Appends a constant's parts. The reader bounds how deeply constants nest.
    fn constant(&mut self, ty: Type, constant: &Constant, parts: &mut Parts) -> Outcome<()> {
        let module = self.module;
        match constant {
            Constant::Global(id) if let Some(target) = module[*id].aliasee() => {
                self.check_size()?;
                if self.aliases_followed == MOST_ALIASES {
                    return Err(self.refuse("so long a chain of aliases"));
                }
                self.aliases_followed += 1;
                self.constant(ty, &target.value, parts)?;
                self.aliases_followed -= 1;
            }
            Constant::Opaque(text) if let Some(limbs) = wide_literal(&module.types, ty, text) => {
                let leaves = self.leaves(ty)?.into_iter().zip(limbs);
                parts.extend(leaves.map(|(leaf, bits)| self.builder.bits(leaf.ty, bits)));
            }
            Constant::Opaque(text) if Wide::of(&module.types, ty).is_some() => {
                return Err(self.refuse(&format!("the constant `{text:.60}`")));
            }
            Constant::Elements(elements) => {
                for TypedConstant { ty, value } in elements.iter() {
                    self.constant(*ty, value, parts)?;
                }
            }
            Constant::Bytes(bytes) => {
                parts.extend(bytes.iter().map(|&byte| self.builder.bits(Type::I8, byte.into())));
            }
            Constant::Expression(expression) => {
                let mut operands = SmallVec::<[Parts; 4]>::new();
                for TypedConstant { ty, value } in &expression.operands {
                    let mut operand = Parts::new();
                    self.constant(*ty, value, &mut operand)?;
                    operands.push(operand);
                }
                parts.extend(match expression.kind {
                    ExpressionKind::Op(op) => self.apply(op, ty, expression.flags, &operands)?,
                    ExpressionKind::GetElementPtr(pointee) => {
                        self.element_addresses(pointee, expression.flags, &operands)?
                    }
                });
            }
            _ => {
                for Leaf { ty, .. } in self.leaves(ty)? {
                    parts.push(match *constant {
                        Constant::Bits(bits) if !ty.is_compound() => self.builder.bits(ty, bits),
                        Constant::Zero if !ty.is_compound() => self.builder.bits(ty, 0),
                        _ => self.builder.add_constant(ty, constant.clone()),
                    });
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn leaves(&self, ty: Type) -> Outcome<SmallVec<[Leaf; 4]>> {
        leaves(&self.module.types, ty).ok_or_else(|| self.refuse("a value with so many members"))
    }

    fn refuse(&self, what: &str) -> Unsupported {
        Unsupported::new(what, self.position)
    }
}

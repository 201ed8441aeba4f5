//! Promotes stack slots to SSA values, as LLVM's SROA does. It takes a scalarized body, and removes
//! each `alloca` whose address does not escape, together with its loads and stores.

use smallvec::SmallVec;

use super::Unsupported;
use super::ssa::{Renaming, Scope, Variable};
use crate::cfg::Cfg;
use crate::ir::{BlockId, Body, Kind, Type, Types, ValueId};
use crate::op::condition::names::Eq;
use crate::ops;
use crate::transform::simplify::remove_trivial_phis;
use crate::transform::{Builder, Substitution, remove_dead};

/// Promotion is repeated at most this often. A slot whose address was stored in another slot can be
/// promoted only after that one.
const MOST_ROUNDS: usize = 8;
/// The longest array that is indexed by a chain of selects.
const LONGEST_CHAIN: u64 = 16;
/// What an access to memory costs, in selects with their comparisons.
const ACCESS_COST: u64 = 2;

/// Promotes every slot whose address is used only by loads and stores. A slot is cut into pieces
/// wherever an access starts or ends, and each piece becomes an SSA variable. A small array with
/// variable indices is promoted too, if the `select`s cost less than the accesses.
pub fn promote_allocas(body: &mut Body, types: &Types) -> Result<(), Unsupported> {
    let mut cfg = None;
    for _ in 0..MOST_ROUNDS {
        let mut instructions = body.blocks.iter().flat_map(|block| &block.instructions);
        if !instructions.any(|&id| matches!(body[id].kind, Kind::Alloca(_))) {
            break;
        }
        let cfg = cfg.get_or_insert_with(|| Cfg::new(body));
        let mut promotion =
            Promotion { types, slots: vec![], places: vec![None; body.values.len()] };
        promotion.survey(body, cfg);
        let variables = promotion.cut(body);
        if promotion.slots.iter().all(|slot| slot.escapes) {
            break;
        }
        let renaming = Renaming::new(body, cfg, &variables)?;
        promotion.rewrite(body, cfg, renaming);
        remove_dead(body);
        remove_trivial_phis(body, cfg.reverse_postorder());
    }
    Ok(())
}

/// Where in a slot a pointer points.
#[derive(Clone, Copy)]
struct Place {
    slot: usize,
    offset: i128,
    /// A further count of bytes that is not constant.
    variable: Option<ValueId>,
}

struct Use {
    place: Place,
    ty: Type,
    size: u64,
    is_aligned: bool,
    is_store: bool,
    block: BlockId,
}

/// The bytes between two cuts.
struct Piece {
    ty: Type,
    writes: Vec<BlockId>,
    /// Some block reads it before writing it. Otherwise it needs no phis.
    crosses_blocks: bool,
}

#[derive(Default)]
struct Slot {
    size: u64,
    escapes: bool,
    uses: Vec<Use>,
    /// The bounds of its pieces, in order.
    cuts: Vec<u64>,
    /// The variable of its first piece. The others follow.
    first_variable: usize,
}

impl Slot {
    /// The pieces that an access may touch.
    fn pieces(&self, place: Place, size: u64) -> std::ops::Range<usize> {
        if place.variable.is_some() {
            return 0..self.cuts.len() - 1;
        }
        let piece = |offset: u64| self.cuts.partition_point(|&cut| cut < offset);
        piece(place.offset as u64)..piece(place.offset as u64 + size)
    }

    /// Finds the cuts, or that the slot must stay in memory.
    fn cut(&mut self) {
        let variable = self.uses.iter().filter(|it| it.place.variable.is_some()).count() as u64;
        if variable == 0 {
            let bounds = |it: &Use| [it.place.offset as u64, it.place.offset as u64 + it.size];
            self.cuts = self.uses.iter().flat_map(bounds).collect();
            self.cuts.sort_unstable();
            return self.cuts.dedup();
        }
        let size = self.uses[0].size;
        let length = self.size / size;
        self.escapes |= !(1..=LONGEST_CHAIN).contains(&length)
            || self.uses.iter().any(|it| it.size != size || !it.is_aligned)
            || length * variable > ACCESS_COST * self.uses.len() as u64;
        if !self.escapes {
            self.cuts = (0..=length).map(|index| index * size).collect();
        }
    }
}

struct Promotion<'a> {
    types: &'a Types,
    slots: Vec<Slot>,
    places: Vec<Option<Place>>,
}

impl Promotion<'_> {
    fn survey(&mut self, body: &mut Body, cfg: &Cfg) {
        let builder = Builder::new(body);
        let mut aligns = Vec::new();
        let instructions = || {
            let blocks = cfg.reverse_postorder().iter();
            blocks.flat_map(|&block| builder[block].instructions.iter().map(move |&id| (block, id)))
        };
        for (_, id) in instructions() {
            if let Kind::Alloca(alloca) = &builder[id].kind {
                aligns.push(alloca.align);
            }
            self.places[id.index()] = self.place_of(&builder, id);
        }
        for (block, id) in instructions().filter(|(_, id)| self.places[id.index()].is_none()) {
            let value = &builder[id];
            for (position, operand) in value.operands.iter().enumerate() {
                let Some(place) = self.places[operand.index()] else { continue };
                let slot = &mut self.slots[place.slot];
                let (access, ty, is_store) = match &value.kind {
                    Kind::Load(access) => (access, value.ty, false),
                    Kind::Store(access) if position == 1 => {
                        (access, builder[value.operands[0]].ty, true)
                    }
                    _ => {
                        slot.escapes = true;
                        continue;
                    }
                };
                let size = self.types.store_size_of(ty);
                let is_inside =
                    place.offset >= 0 && place.offset + i128::from(size) <= slot.size.into();
                slot.escapes |= access.volatile || ty.is_compound() || size > 16;
                slot.escapes |= place.variable.is_none() && !is_inside;
                let is_aligned = size.is_power_of_two()
                    && access.align.min(aligns[place.slot]).bytes() >= size
                    && (place.variable.is_some() || place.offset % i128::from(size) == 0);
                slot.uses.push(Use { place, ty, size, is_aligned, is_store, block });
            }
        }
    }

    fn place_of(&mut self, builder: &Builder, id: ValueId) -> Option<Place> {
        let value = &builder[id];
        match &value.kind {
            Kind::Alloca(alloca) => {
                let count =
                    value.operands.first().map_or(Some(1), |&count| builder[count].bits())?;
                let size = self.types.size_of(alloca.ty).checked_mul(count.try_into().ok()?)?;
                self.slots.push(Slot { size, ..Slot::default() });
                Some(Place { slot: self.slots.len() - 1, offset: 0, variable: None })
            }
            Kind::GetElementPtr(_) => {
                let (place, bytes) = (self.places[value.operands[0].index()]?, value.operands[1]);
                match builder.signed(bytes) {
                    Some(bytes) => Some(Place { offset: place.offset + bytes, ..place }),
                    None => {
                        place.variable.is_none().then_some(Place { variable: Some(bytes), ..place })
                    }
                }
            }
            Kind::Op(op) if [ops::addrspacecast::OP, ops::bitcast::OP].contains(op) => {
                self.places[value.operands[0].index()]
            }
            _ => None,
        }
    }

    /// A variable for each piece. It has the type of an access to just that piece, if there is one.
    fn cut(&mut self, body: &mut Body) -> Vec<Variable> {
        let mut builder = Builder::new(body);
        let mut variables = Vec::new();
        for slot in self.slots.iter_mut().filter(|slot| !slot.escapes) {
            slot.cut();
            if slot.escapes {
                continue;
            }
            slot.first_variable = variables.len();
            let integer = |ends: &[u64]| Type::int((ends[1] - ends[0]).min(16) as u32 * 8);
            let piece = |ends: &[u64]| Piece {
                ty: integer(ends),
                writes: Vec::new(),
                crosses_blocks: false,
            };
            let mut pieces: Vec<Piece> = slot.cuts.windows(2).map(piece).collect();
            for it in &slot.uses {
                let touched = &mut pieces[slot.pieces(it.place, it.size)];
                let is_exact = touched.len() == 1 || it.place.variable.is_some();
                for piece in touched {
                    if is_exact && self.types.bits_of(it.ty) == it.size * 8 {
                        piece.ty = it.ty;
                    }
                    let reads = !it.is_store || it.place.variable.is_some();
                    piece.crosses_blocks |= reads && piece.writes.last() != Some(&it.block);
                    piece.writes.extend(it.is_store.then_some(it.block));
                }
            }
            for Piece { ty, writes, crosses_blocks } in pieces {
                let mut variable = Variable::new(ty, builder.undef(ty), Body::ENTRY);
                variable.writes = if crosses_blocks { writes } else { Vec::new() };
                variables.push(variable);
            }
        }
        variables
    }

    fn rewrite(&self, body: &mut Body, cfg: &Cfg, renaming: Renaming) {
        let mut substitution = Substitution::default();
        let promoted = |address: ValueId| {
            self.places[address.index()].filter(|it| !self.slots[it.slot].escapes)
        };
        renaming.run(body, cfg, |builder, scope| {
            for id in builder.restart(builder.block) {
                let value = &builder[id];
                match (&value.kind, &value.operands[..]) {
                    (Kind::Load(_), &[address]) if let Some(place) = promoted(address) => {
                        substitution.replace(id, self.read(builder, scope, place, builder[id].ty));
                    }
                    (Kind::Store(_), &[data, address]) if let Some(place) = promoted(address) => {
                        self.write(builder, scope, place, substitution.resolve(data));
                    }
                    _ => builder.place(id),
                }
            }
        });
        substitution.apply(body);
    }

    fn read(&self, builder: &mut Builder, scope: &Scope, place: Place, ty: Type) -> ValueId {
        let (slot, size) = (&self.slots[place.slot], self.types.store_size_of(ty));
        let pieces = slot.pieces(place, size);
        let mut whole = scope.get(slot.first_variable + pieces.start);
        if place.variable.is_some() {
            for piece in pieces.skip(1) {
                let is_meant = points_at(builder, place, slot.cuts[piece]);
                let value = self.convert(
                    builder,
                    scope.get(slot.first_variable + piece),
                    builder[whole].ty,
                );
                whole = builder.select(is_meant, value, whole);
            }
        } else if pieces.len() > 1 {
            let field = |piece: usize| {
                let bits = (slot.cuts[piece + 1] - slot.cuts[piece]) as u32 * 8;
                let value =
                    self.convert(builder, scope.get(slot.first_variable + piece), Type::int(bits));
                (builder.frozen(value), (slot.cuts[piece] - place.offset as u64) as u32 * 8)
            };
            let fields: SmallVec<[_; 4]> = pieces.map(field).collect();
            whole = builder.pack(Type::int(size as u32 * 8), &fields);
        }
        self.convert(builder, whole, ty)
    }

    fn write(&self, builder: &mut Builder, scope: &mut Scope, place: Place, data: ValueId) {
        let (slot, size) = (&self.slots[place.slot], self.types.store_size_of(builder[data].ty));
        for piece in slot.pieces(place, size) {
            let (variable, mut value) = (slot.first_variable + piece, data);
            let bytes = slot.cuts[piece + 1] - slot.cuts[piece];
            if bytes < size {
                let whole = self.convert(builder, data, Type::int(size as u32 * 8));
                let low = (slot.cuts[piece] - place.offset as u64) as u32 * 8;
                value = builder.field(whole, low, bytes as u32 * 8);
            }
            value = self.convert(builder, value, builder[scope.get(variable)].ty);
            if place.variable.is_some() {
                let is_meant = points_at(builder, place, slot.cuts[piece]);
                value = builder.select(is_meant, value, scope.get(variable));
            }
            scope.set(variable, value);
        }
    }

    /// What a load of `ty` gives after a store of `value`, which takes as many bytes.
    fn convert(&self, builder: &mut Builder, value: ValueId, ty: Type) -> ValueId {
        if builder[value].ty == ty {
            return value;
        }
        let integer = |ty| Type::int(self.types.bits_of(ty) as u32);
        let bits = builder.reinterpret(value, integer(builder[value].ty));
        let bits = builder.resize(bits, integer(ty));
        builder.reinterpret(bits, ty)
    }
}

/// The condition that an address with a variable index is `offset` bytes into its slot.
fn points_at(builder: &mut Builder, place: Place, offset: u64) -> ValueId {
    let wanted = i128::from(offset) - place.offset;
    match place.variable {
        Some(bytes) => builder.compare_with(Eq, bytes, wanted as u128),
        None => builder.bits(Type::I1, (wanted == 0).into()),
    }
}

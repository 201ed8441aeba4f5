//! Brings a `getelementptr` down to one index and a stride in bytes.
//!
//! It takes a module and an instruction, and gives the step that means exactly what the instruction
//! does under each of its flags, if there is one.

use std::sync::OnceLock;

use crate::dialect;
use crate::graph::KnownLayout;
use crate::ir::{Body, Compound, Module, Type, TypeKind, Types, Value};

/// Strides and constant offsets are below this, so they fit an index of 32 bits.
pub(super) const STRIDE_LIMIT: u64 = 1 << 31;

/// No layout aligns a scalar to less than its size or this, whichever is smaller.
pub(super) const SURE_ALIGNMENT: u64 = 4;

/// Their pointers have 64 bits, and their least significant byte comes first.
const USUAL_ARCHITECTURES: [&str; 6] =
    ["x86_64", "aarch64", "arm64", "riscv64", "nvptx64", "spir64"];

/// What an instruction adds to its base.
#[derive(Clone, Copy)]
pub(super) enum Step {
    /// The operand at this position, times the size of this type.
    Index(usize, Type),
    /// So many bytes, as an integer of this type.
    Offset(u64, Type),
}

/// The types whose size is certain.
///
/// That of a scalable vector is not. And if a module states no layout, whoever reads our output may
/// assume another than we did, so only the sizes on which all usual layouts agree count.
pub(super) struct Sizes<'a> {
    pub(super) module: &'a Module,
    pub(super) is_layout_stated: bool,
    /// By compound type whose size is certain: the most that a layout may align it to.
    alignments: &'a [Option<u64>],
}

impl<'a> Sizes<'a> {
    /// The first of a module's functions to ask fills in `table` for them all.
    pub(super) fn new(
        module: &'a Module,
        table: &'a OnceLock<(bool, Vec<Option<u64>>)>,
    ) -> Sizes<'a> {
        let (is_layout_stated, alignments) = table.get_or_init(|| {
            let is_layout =
                |line: &String| line.starts_with("target datalayout") && !line.ends_with("\"\"");
            let triple = module.triple.as_deref();
            let is_layout_stated = module.header.iter().any(is_layout)
                || (triple.is_some() && !dialect::default_layout(triple).is_empty());
            let mut alignments = Vec::new();
            for index in 0..module.types.count() {
                let so_far = Sizes { module, is_layout_stated, alignments: &alignments };
                alignments.push(so_far.measure(Type::compound(index)));
            }
            (is_layout_stated, alignments)
        });
        Sizes { module, is_layout_stated: *is_layout_stated, alignments }
    }

    pub(super) fn types(&self) -> &'a Types {
        &self.module.types
    }

    fn measure(&self, ty: Type) -> Option<u64> {
        let types = self.types();
        match types.get(ty)? {
            &Compound::Array { element, .. } => self.alignment(element),
            Compound::Struct { fields, packed, .. } => {
                let is_sure = |end: u64, next: u64, most: u64| {
                    let agrees = |to: u64| end.checked_next_multiple_of(to) == Some(next);
                    self.is_layout_stated
                        || *packed
                        || agrees(most) && agrees(most.min(SURE_ALIGNMENT))
                };
                let (mut end, mut greatest) = (0, 1);
                for (index, &field) in fields.iter().enumerate() {
                    let (most, offset) =
                        (self.alignment(field)?, types.member(ty, index as u64)?.1);
                    is_sure(end, offset, most).then_some(())?;
                    end = offset.saturating_add(types.size_of(field));
                    greatest = greatest.max(if *packed { 1 } else { most });
                }
                is_sure(end, types.size_of(ty), greatest).then_some(greatest)
            }
            Compound::WideInt(_) | Compound::OtherFloat(..) => self.is_layout_stated.then_some(1),
            _ => None,
        }
    }

    fn alignment(&self, ty: Type) -> Option<u64> {
        if let Some(index) = ty.compound_index() {
            return *self.alignments.get(index)?;
        }
        let size = self.types().size_of(ty);
        let is_usual = size.is_power_of_two()
            && size == self.types().store_size_of(ty)
            && (!ty.is_pointer() || self.is_pointer_sure(ty));
        (self.is_layout_stated || is_usual).then_some(size.max(1))
    }

    /// Whether bytes are in the order, and plain pointers of the width, that we take them to be.
    pub(super) fn is_layout_usual(&self) -> bool {
        let is_usual = |triple: &str| {
            let architecture = triple.split('-').next().unwrap_or_default();
            USUAL_ARCHITECTURES.contains(&architecture) && !triple.ends_with("32")
        };
        self.is_layout_stated || self.module.triple.as_deref().is_none_or(is_usual)
    }

    pub(super) fn known_layout(&self) -> KnownLayout {
        match (self.is_layout_stated, self.is_layout_usual()) {
            (true, _) => KnownLayout::Stated(self.types().layout().clone()),
            (_, true) => KnownLayout::Assumed(self.types().layout().clone()),
            _ => KnownLayout::Bytes { is_little_endian: false },
        }
    }

    /// Whether a pointer of this type has the width that we take it to have.
    pub(super) fn is_pointer_sure(&self, pointer: Type) -> bool {
        self.is_layout_stated
            || self.is_layout_usual() && self.types().bits_of(pointer.element()) == 64
    }

    /// The bytes from one element of an array of this type to the next.
    pub(super) fn stride(&self, ty: Type) -> Option<u64> {
        self.alignment(ty).map(|_| self.types().size_of(ty)).filter(|&size| size < STRIDE_LIMIT)
    }

    /// The step of a `getelementptr` into `source`.
    ///
    /// Its flags speak of each partial sum of its offsets. Those lie between the base and the result
    /// if no offset is negative, so then one step by their total promises the same.
    pub(super) fn step(&self, body: &Body, value: &Value, source: Type) -> Option<Step> {
        let (TypeKind::Pointer(space), None) = (value.ty.kind(), value.ty.lanes()) else {
            return None;
        };
        let (types, width) = (self.types(), self.types().layout().index_bits(space));
        if !self.is_pointer_sure(value.ty) || !matches!(width, 32 | 64) {
            return None;
        }
        let (mut element, mut offset, mut variable) = (source, 0u64, None);
        for (position, &index) in value.operands.iter().enumerate().skip(1) {
            let (index, outer) = (&body[index], element);
            if position > 1 {
                let field = index.bits().filter(|_| types.fields(outer).is_some()).unwrap_or(0);
                element =
                    types.member(outer, field as u64).filter(|_| types.is_aggregate(outer))?.0;
            }
            let is_alone = value.operands.len() == 2;
            match index.bits() {
                _ if !index.ty.is_int() => return None,
                Some(0) if !is_alone || self.stride(source).is_none() => {}
                Some(count) if !is_alone => {
                    let is_positive = count >> (index.ty.scalar_bits() - 1) == 0;
                    let count =
                        u64::try_from(count).ok().filter(|&it| is_positive && it < STRIDE_LIMIT)?;
                    let bytes = match position {
                        1 => self.stride(element)? * count,
                        _ => self.stride(outer).and(types.member(outer, count))?.1,
                    };
                    offset = Some(offset + bytes).filter(|&it| bytes > 0 && it < STRIDE_LIMIT)?;
                }
                _ if variable.is_some() => return None,
                _ => {
                    variable = self.stride(element).map(|_| Some(Step::Index(position, element)))?
                }
            }
        }
        match variable {
            Some(step) => (offset == 0).then_some(step),
            None => Some(Step::Offset(offset, Type::int(width))),
        }
    }
}

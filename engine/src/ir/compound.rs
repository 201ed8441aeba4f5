//! The table of a module's compound types, such as structs and arrays, which do not fit in a
//! [`Type`] word. [`Types`] takes any type, and gives its members, size and alignment under the
//! module's data layout.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Access, Align, DataLayout, Ordering, Type, TypeKind};

/// A field of a struct, an element of an array, or a lane of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// Its type.
    pub ty: Type,
    /// Where it starts, in bytes.
    pub offset: u64,
}

/// A type that does not fit in a word.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Compound {
    /// `[length x element]`.
    Array {
        /// The type of each element.
        element: Type,
        /// How many there are.
        length: u64,
    },
    /// `{ fields }`, or a named struct.
    Struct {
        /// Its name as it is written, without the `%`.
        name: Option<Arc<str>>,
        /// The type of each field.
        fields: Arc<[Type]>,
        /// Whether it has no padding.
        packed: bool,
    },
    /// An integer of more than 128 bits.
    WideInt(u32),
    /// A float that no op takes, such as `bfloat` or `fp128`, with its width.
    OtherFloat(&'static str, u32),
    /// A vector that is scalable, very long, or of compound elements.
    Vector {
        /// The type of each lane.
        element: Type,
        /// How many lanes there are, at least.
        lanes: u32,
        /// Whether that is multiplied by `vscale`.
        scalable: bool,
    },
    /// The type of a function.
    Function(Signature),
    /// A type that is only passed through, such as `token` or `metadata`, as it is written.
    Opaque(Arc<str>),
}

impl Compound {
    const BFLOAT: Compound = Compound::OtherFloat("bfloat", 16);
}

/// What a function takes and gives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Signature {
    /// The type of its result.
    pub result: Type,
    /// The type of each parameter.
    pub params: Arc<[Type]>,
    /// Whether it takes more arguments after those.
    pub variadic: bool,
}

/// How a compound type lies in memory. Sizes saturate.
#[derive(Clone, Debug, Default)]
struct Extent {
    bits: u64,
    align: Align,
    offsets: Box<[u64]>,
    depth: u32,
}

/// The compound types of a module, and its data layout. Every query takes constant time.
#[derive(Clone, Debug, Default)]
pub struct Types {
    entries: Vec<Compound>,
    extents: Vec<Extent>,
    index: FxHashMap<Compound, Type>,
    layout: DataLayout,
}

impl Types {
    /// A table without compound types.
    pub fn new(layout: DataLayout) -> Types {
        Types { entries: Vec::new(), extents: Vec::new(), index: FxHashMap::default(), layout }
    }

    /// The one [`Type`] for this description.
    pub fn intern(&mut self, compound: Compound) -> Type {
        if let Some(&known) = self.index.get(&compound) {
            return known;
        }
        let ty = Type::compound(self.entries.len());
        self.extents.push(self.measure(&compound));
        self.entries.push(compound.clone());
        self.index.insert(compound, ty);
        ty
    }

    /// How many compound types there are.
    pub(crate) fn count(&self) -> usize {
        self.entries.len()
    }

    /// Forgets all but the first `count` of them.
    pub(crate) fn truncate(&mut self, count: usize) {
        self.extents.truncate(count);
        self.entries.drain(count..).for_each(|compound| _ = self.index.remove(&compound));
    }

    /// The unnamed struct with these fields.
    pub fn tuple(&mut self, fields: &[Type]) -> Type {
        self.intern(Compound::Struct { name: None, fields: fields.into(), packed: false })
    }

    /// The unnamed struct with these fields, if the module has it.
    pub(crate) fn find_tuple(&self, fields: &[Type]) -> Option<Type> {
        self.index
            .get(&Compound::Struct { name: None, fields: fields.into(), packed: false })
            .copied()
    }

    /// The element of any vector, with its lanes and whether it is scalable; or else the type.
    pub(crate) fn lanes_of(&self, ty: Type) -> (Type, Option<(u32, bool)>) {
        match self.get(ty) {
            Some(&Compound::Vector { element, lanes, scalable }) => {
                (element, Some((lanes, scalable)))
            }
            _ => (ty.element(), ty.lanes().map(|lanes| (lanes, false))),
        }
    }

    /// The opposite of [`Types::lanes_of`].
    pub(crate) fn vector(&mut self, element: Type, lanes: Option<(u32, bool)>) -> Type {
        match lanes {
            None => element,
            Some((lanes @ ..=Type::MAX_LANES, false)) if !element.is_compound() => {
                element.with_lanes(Some(lanes))
            }
            Some((lanes, scalable)) => self.intern(Compound::Vector { element, lanes, scalable }),
        }
    }

    /// The alignment that an access to this type has when none is written.
    pub(crate) fn implied_align(&self, access: &Access, ty: Type) -> Align {
        match access.ordering {
            Ordering::NotAtomic => self.align_of(ty),
            _ => Align::of(self.store_size_of(ty)),
        }
    }

    /// The description of a compound type.
    pub fn get(&self, ty: Type) -> Option<&Compound> {
        self.entries.get(ty.compound_index()?)
    }

    /// The data layout.
    pub fn layout(&self) -> &DataLayout {
        &self.layout
    }

    /// Lays every type out anew.
    pub(crate) fn set_layout(&mut self, layout: DataLayout) {
        self.layout = layout;
        for index in 0..self.entries.len() {
            self.extents[index] = self.measure(&self.entries[index]);
        }
    }

    /// Whether it is the scalar `bfloat`.
    pub(crate) fn is_bfloat(&self, ty: Type) -> bool {
        self.get(ty) == Some(&Compound::BFLOAT)
    }

    /// Whether the module mentions `bfloat`.
    pub(crate) fn has_bfloat(&self) -> bool {
        self.index.contains_key(&Compound::BFLOAT)
    }

    /// Whether it is a struct or an array.
    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self.get(ty), Some(Compound::Array { .. } | Compound::Struct { .. }))
    }

    /// The number of fields or elements of an aggregate.
    pub fn member_count(&self, ty: Type) -> Option<u64> {
        match self.get(ty)? {
            Compound::Array { length, .. } => Some(*length),
            Compound::Struct { fields, .. } => Some(fields.len() as u64),
            _ => None,
        }
    }

    /// A field, an element or a lane of `ty`. Only a field must be in range.
    pub fn member_at(&self, ty: Type, index: u64) -> Option<Member> {
        self.member(ty, index).map(|(ty, offset)| Member { ty, offset })
    }

    /// [`Types::member_at`], as a tuple of the type and the offset.
    pub fn member(&self, ty: Type, index: u64) -> Option<(Type, u64)> {
        let element = match self.get(ty) {
            Some(Compound::Struct { fields, .. }) => {
                let index = usize::try_from(index).ok()?;
                return Some((*fields.get(index)?, self.extent(ty)?.offsets[index]));
            }
            Some(Compound::Array { element, .. } | Compound::Vector { element, .. }) => *element,
            _ => ty.lanes().map(|_| ty.element())?,
        };
        Some((element, self.size_of(element).wrapping_mul(index)))
    }

    /// The fields of a struct.
    pub fn fields(&self, ty: Type) -> Option<&[Type]> {
        match self.get(ty)? {
            Compound::Struct { fields, .. } => Some(fields),
            _ => None,
        }
    }

    /// The number of bits in a value: pointers have the layout's width, and lanes are packed.
    pub fn bits_of(&self, ty: Type) -> u64 {
        let element = match ty.kind() {
            TypeKind::Compound => return self.extent(ty).map_or(0, |extent| extent.bits),
            TypeKind::Pointer(space) => self.layout.pointer_bits(space),
            _ => ty.scalar_bits(),
        };
        u64::from(element) * u64::from(ty.lanes().unwrap_or(1))
    }

    /// The number of bytes that a store writes.
    pub fn store_size_of(&self, ty: Type) -> u64 {
        self.bits_of(ty).div_ceil(8)
    }

    /// The number of bytes from one element of an array to the next.
    pub fn size_of(&self, ty: Type) -> u64 {
        self.align_of(ty).round_up(self.store_size_of(ty))
    }

    /// The alignment that the ABI asks for.
    pub fn align_of(&self, ty: Type) -> Align {
        match ty.kind() {
            _ if ty.lanes().is_some() => self.layout.exact_align('v', self.bits_of(ty)),
            TypeKind::Int(bits) => self.layout.int_align(bits),
            TypeKind::Float(bits) => self.layout.exact_align('f', bits.into()),
            TypeKind::Pointer(space) => self.layout.pointer_align(space),
            _ => self.extent(ty).map_or(Align::ONE, |extent| extent.align),
        }
    }

    /// How many compound types are nested in it, itself included.
    pub(crate) fn depth_of(&self, ty: Type) -> u32 {
        self.extent(ty).map_or(0, |extent| extent.depth)
    }

    fn extent(&self, ty: Type) -> Option<&Extent> {
        self.extents.get(ty.compound_index()?)
    }

    fn measure(&self, compound: &Compound) -> Extent {
        let extent = |bits: u64, align, inner: &[Type]| {
            let depth = 1 + inner.iter().map(|&ty| self.depth_of(ty)).max().unwrap_or(0);
            Extent { bits, align, offsets: Box::default(), depth }
        };
        match *compound {
            Compound::Array { element, length } => {
                let bits = self.size_of(element).saturating_mul(length).saturating_mul(8);
                extent(bits, self.align_of(element), &[element])
            }
            Compound::Struct { ref fields, packed, .. } => {
                let align_of = |&ty: &Type| if packed { Align::ONE } else { self.align_of(ty) };
                let mut end = 0;
                let place = |ty: &Type| {
                    let offset = align_of(ty).round_up(end);
                    end = offset.saturating_add(self.size_of(*ty));
                    offset
                };
                let offsets = fields.iter().map(place).collect();
                let align = fields.iter().map(align_of).max().unwrap_or_default();
                Extent { offsets, ..extent(align.round_up(end).saturating_mul(8), align, fields) }
            }
            Compound::WideInt(bits) => extent(bits.into(), self.layout.int_align(bits), &[]),
            Compound::OtherFloat(_, bits) => {
                extent(bits.into(), self.layout.exact_align('f', bits.into()), &[])
            }
            Compound::Vector { element, lanes, .. } => {
                let bits = self.bits_of(element).saturating_mul(lanes.into());
                extent(bits, self.layout.exact_align('v', bits), &[element])
            }
            Compound::Function(Signature { result, ref params, .. }) => {
                extent(0, Align::ONE, &[&params[..], &[result]].concat())
            }
            Compound::Opaque(_) => extent(0, Align::ONE, &[]),
        }
    }
}

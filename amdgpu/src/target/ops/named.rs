//! The intrinsics that are known by name and are no ops, because they come in large families, take
//! vectors as packed dwords, or mean what the chip says. This takes a name and says what it is, for
//! preparation and the interpreter alike.

use eggfold_engine::ir::{AtomicOp, Constant};
use eggfold_engine::op::Op;

use super::dots::dot_form::{SIGNED, UNSIGNED};
use super::{bfloat_dot2, half_dot2, int_dot2, int_dot4, int_dot8};

#[derive(Clone, Copy)]
pub(crate) enum Named {
    Buffer(BufferCall),
    Copy(CopyCall),
    /// Ends a group of asynchronous loads to LDS.
    Mark,
    /// Waits for all those groups but as many as its operand says.
    AwaitMark,
    /// A load from LDS that transposes elements of so many bytes.
    Transposed(u8),
    /// Its operands are the factors, the addend and whether to clamp. Without a form, whether a
    /// factor is signed stands before it.
    Dot(Op, Option<u32>),
    Fp8(Fp8Call),
    /// [`swap_rows()`](super::swap_rows()) of so many lanes.
    SwapRows(u32),
    ReadRegister,
    /// Waits for some of the wave's accesses. We wait for all.
    Wait,
    /// Advice to LLVM's scheduler, which ours does without.
    Hint,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BufferAccess {
    Load,
    /// Its first operand is the data.
    Store,
    Update(AtomicOp),
    /// Its first operands are the new value and the expected one.
    Exchange,
}

/// A raw or structured access. After any data come the resource, any index, the offset, the scalar
/// offset and the cache bits.
#[derive(Clone, Copy)]
pub(crate) struct BufferCall {
    pub(crate) access: BufferAccess,
    pub(crate) is_indexed: bool,
}

impl BufferCall {
    /// The position of the resource.
    pub(crate) fn resource(self) -> usize {
        match self.access {
            BufferAccess::Load => 0,
            BufferAccess::Store | BufferAccess::Update(_) => 1,
            BufferAccess::Exchange => 2,
        }
    }

    pub(crate) fn index(self) -> Option<usize> {
        self.is_indexed.then_some(self.offset() - 1)
    }

    /// The position of the offset, which the scalar offset follows.
    pub(crate) fn offset(self) -> usize {
        self.resource() + 1 + usize::from(self.is_indexed)
    }

    fn of(name: &str) -> Option<BufferCall> {
        let (kind, name) = name.split_once('.').filter(|it| matches!(it.0, "raw" | "struct"))?;
        let name = name
            .trim_start_matches("ptr.")
            .trim_start_matches("atomic.")
            .strip_prefix("buffer.")?;
        let mut words = name.split('.').peekable();
        let access = match words.next()? {
            "load" => BufferAccess::Load,
            "store" => BufferAccess::Store,
            "atomic" => match words.next()? {
                "cmpswap" => BufferAccess::Exchange,
                word => BufferAccess::Update(ATOMICS.iter().find(|it| it.0 == word)?.1),
            },
            _ => return None,
        };
        let is_type = |word: &&str| word.contains(|it: char| it.is_ascii_digit());
        words
            .peek()
            .is_none_or(is_type)
            .then_some(BufferCall { access, is_indexed: kind == "struct" })
    }
}

/// A load that goes straight to LDS. Its operands are the resource or the address, the place in LDS, the
/// size, what else [the load from a buffer](BufferCall) has, an offset for both sides, and the cache bits.
#[derive(Clone, Copy)]
pub(crate) struct CopyCall {
    pub(crate) buffer: Option<BufferCall>,
    /// Only a wait for a mark makes its data visible.
    pub(crate) is_asynchronous: bool,
}

impl CopyCall {
    fn of(name: &str) -> Option<CopyCall> {
        let (source, overload) = name.split_once(".lds")?;
        let (plain, is_asynchronous) = (source.replace(".async", ""), source.contains(".async"));
        let buffer = match (&*plain, overload) {
            ("global.load", "") | ("load.to", ".p1") => None,
            (_, "") if plain.ends_with("buffer.load") => Some(BufferCall::of(&plain)?),
            _ => return None,
        };
        Some(CopyCall { buffer, is_asynchronous })
    }
}

const ATOMICS: [(&str, AtomicOp); 15] = [
    ("swap", AtomicOp::Xchg),
    ("add", AtomicOp::Add),
    ("sub", AtomicOp::Sub),
    ("smin", AtomicOp::Min),
    ("umin", AtomicOp::UMin),
    ("smax", AtomicOp::Max),
    ("umax", AtomicOp::UMax),
    ("and", AtomicOp::And),
    ("or", AtomicOp::Or),
    ("xor", AtomicOp::Xor),
    ("inc", AtomicOp::UIncWrap),
    ("dec", AtomicOp::UDecWrap),
    ("fadd", AtomicOp::FAdd),
    ("fmin", AtomicOp::FMin),
    ("fmax", AtomicOp::FMax),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fp8Conversion {
    /// Its operands are two floats, the old dword, and whether they go to its high half.
    Pack,
    /// The old dword, two floats, the scale, and that choice.
    PackScaled,
    /// A dword, and the number of one of its bytes.
    Widen,
    /// A dword, and whether to take its high half.
    Unpack,
    /// A dword, the scale, and that choice.
    UnpackScaled,
}

#[derive(Clone, Copy)]
pub(crate) struct Fp8Call {
    pub(crate) conversion: Fp8Conversion,
    pub(crate) has_wide_exponent: bool,
}

impl Named {
    pub(crate) fn of(name: &str) -> Option<Named> {
        if name.starts_with("llvm.read_register") {
            return Some(Named::ReadRegister);
        }
        let name = name.strip_prefix("llvm.amdgcn.")?;
        let fp8 = |conversion| {
            Named::Fp8(Fp8Call { conversion, has_wide_exponent: name.contains("bf8") })
        };
        Some(match name {
            "sdot2" => Named::Dot(int_dot2::OP, Some(SIGNED)),
            "udot2" => Named::Dot(int_dot2::OP, Some(UNSIGNED)),
            "sdot4" => Named::Dot(int_dot4::OP, Some(SIGNED)),
            "udot4" => Named::Dot(int_dot4::OP, Some(UNSIGNED)),
            "sudot4" => Named::Dot(int_dot4::OP, None),
            "sdot8" => Named::Dot(int_dot8::OP, Some(SIGNED)),
            "udot8" => Named::Dot(int_dot8::OP, Some(UNSIGNED)),
            "sudot8" => Named::Dot(int_dot8::OP, None),
            "fdot2" => Named::Dot(half_dot2::OP, Some(0)),
            "fdot2.f32.bf16" => Named::Dot(bfloat_dot2::OP, Some(0)),
            "cvt.pk.fp8.f32" | "cvt.pk.bf8.f32" => fp8(Fp8Conversion::Pack),
            "cvt.scalef32.pk.fp8.f32" | "cvt.scalef32.pk.bf8.f32" => fp8(Fp8Conversion::PackScaled),
            "cvt.f32.fp8" | "cvt.f32.bf8" => fp8(Fp8Conversion::Widen),
            "cvt.pk.f32.fp8" | "cvt.pk.f32.bf8" => fp8(Fp8Conversion::Unpack),
            "cvt.scalef32.pk.f32.fp8" | "cvt.scalef32.pk.f32.bf8" => {
                fp8(Fp8Conversion::UnpackScaled)
            }
            "permlane16.swap" => Named::SwapRows(16),
            "permlane32.swap" => Named::SwapRows(32),
            "s.waitcnt" | "s.wait.loadcnt" | "s.wait.storecnt" | "s.wait.dscnt"
            | "s.wait.kmcnt" => Named::Wait,
            "sched.group.barrier" | "iglp.opt" => Named::Hint,
            "asyncmark" => Named::Mark,
            "wait.asyncmark" => Named::AwaitMark,
            _ if name.starts_with("ds.read.tr8.b64.") => Named::Transposed(1),
            _ if name.starts_with("ds.read.tr16.b64.") => Named::Transposed(2),
            _ if let Some(call) = CopyCall::of(name) => Named::Copy(call),
            _ => Named::Buffer(BufferCall::of(name)?),
        })
    }

    /// Whether it takes so many arguments.
    pub(crate) fn takes(self, count: usize) -> bool {
        count
            == match self {
                Named::Buffer(call) => call.offset() + 3,
                Named::Dot(_, None) => 6,
                Named::Dot(..) | Named::SwapRows(_) => 4,
                Named::Fp8(call) => [4, 5, 2, 2, 3][call.conversion as usize],
                Named::Copy(call) => call.buffer.map_or(5, |it| it.offset() + 6),
                Named::Mark => 0,
                Named::ReadRegister | Named::Wait | Named::AwaitMark | Named::Transposed(_) => 1,
                Named::Hint => count,
            }
    }
}

/// The lowest of the bits of `exec` that the operand of `llvm.read_register` names, and their number.
pub(crate) fn bits_of_exec(register: &Constant) -> Option<(u32, u32)> {
    let Constant::Opaque(text) = register else { return None };
    match text.strip_prefix("!{!\"")?.strip_suffix("\"}")? {
        "exec" => Some((0, 64)),
        "exec_lo" => Some((0, 32)),
        "exec_hi" => Some((32, 32)),
        _ => None,
    }
}

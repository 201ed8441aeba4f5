//! The rows of the loads that go straight to LDS, and of those that transpose what they read there.

use super::vocabulary::*;
use crate::target::isa::Part;

const fn to_lds(format: Format, bytes: u8) -> Row {
    let row = Row::new(format).does(Behaviour::ToLds { bytes }).with(Traits::READS_M0);
    let row = if matches!(format, Format::Buffer) { row.with(Traits::RESOURCE) } else { row };
    if bytes > 4 {
        row.since(Gfx9).before(Gfx10).needs(Cdna4Lds)
    } else {
        row.since(Gfx9).before(Gfx11)
    }
}

/// From CDNA 3 on, a global load to LDS has a number of its own and no flag.
const fn renumbered(name: &'static str, number: u16) -> Exception {
    Exception { feature: ScopeBits, name, code: Code::new(Family::Global, number) }
}

const BYTE: Exception = renumbered("global_load_lds_ubyte", 38);
const SHORT: Exception = renumbered("global_load_lds_ushort", 40);
const DWORD: Exception = renumbered("global_load_lds_dword", 42);

instructions! { [effect = Writes, shape = Whole, immediates = [policy]]
    buffer_load_lds_ubyte(address: I64, place: I32, policy: I32), to_lds(Format::Buffer, 1);
    buffer_load_lds_ushort(address: I64, place: I32, policy: I32), to_lds(Format::Buffer, 2);
    buffer_load_lds_dword(address: I64, place: I32, policy: I32), to_lds(Format::Buffer, 4);
    buffer_load_lds_dwordx3(address: I64, place: I32, policy: I32), to_lds(Format::Buffer, 12);
    buffer_load_lds_dwordx4(address: I64, place: I32, policy: I32), to_lds(Format::Buffer, 16);
    global_load_lds_ubyte(address: I64, place: I32, policy: I32), to_lds(Format::Global, 1).but(&BYTE);
    global_load_lds_ushort(address: I64, place: I32, policy: I32), to_lds(Format::Global, 2).but(&SHORT);
    global_load_lds_dword(address: I64, place: I32, policy: I32), to_lds(Format::Global, 4).but(&DWORD);
    global_load_lds_dwordx3(address: I64, place: I32, policy: I32), to_lds(Format::Global, 12);
    global_load_lds_dwordx4(address: I64, place: I32, policy: I32), to_lds(Format::Global, 16);
}

instructions! { [effect = Writes, shape = Whole, immediates = [bits]]
    /// Says when loads to LDS must be complete. Its operand is `Tracking::bits`.
    track_copies(bits: I32), Row::new(Format::Pseudo).special().costs(0);
}

const TRANSPOSES: Row = Row::new(Format::Ds)
    .does(Behaviour::Load { bytes: 8, signed: false, part: Part::Whole })
    .since(Gfx9)
    .before(Gfx10)
    .needs(Cdna4Lds);

// Each depends on memory and on which lanes are active, so it stays where it is.
instructions! { [effect = Writes, shape = Whole, variance = Divergent, immediates = [policy]]
    ds_read_b64_tr_b8<R>(address: I32, policy: I32) -> R, TRANSPOSES;
    ds_read_b64_tr_b16<R>(address: I32, policy: I32) -> R, TRANSPOSES;
}

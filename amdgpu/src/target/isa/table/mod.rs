//! The rows of the instruction table, by family. The macro here takes a row, and declares its op
//! and its opcode. A file of selection rules imports all of this module.

/// Declares rows. The list in brackets goes to each row's `#[op]`.
///
/// A row is `name(operands) -> result, description => meaning`, followed by any further ops of the
/// same instruction, each as `Second name => meaning` or `Clamped name => meaning`.
macro_rules! instructions {
    ($options:tt $(
        $(#[$doc:meta])*
        $name:ident $(<$generic:ident>)? ($($operand:tt)*) $(-> $result:ty)?,
        $row:expr $(=> $meaning:expr)? $(, $role:ident $other:ident => $other_meaning:expr)*;
    )*) => {$(
        instruction! {
            $options [$(#[$doc])*] $name [$($generic)?] ($($operand)*) [$($result)?]
            [$($meaning)?] [$row] $($role $other [$other_meaning])*
        }
    )*};
}

macro_rules! instruction {
    (
        $options:tt $docs:tt $name:ident $generic:tt $operands:tt $result:tt $meaning:tt [$row:expr]
        $($role:ident $other:ident $other_meaning:tt)*
    ) => {
        instruction!(@op $options $docs Result $name $name $generic $operands $result $meaning $row);
        $(instruction!(@other $options $role $name $other $operands $result $other_meaning $row);)*

        impl $name {
            /// The instruction.
            pub(crate) const OPCODE: Opcode = {
                static ROW: Row =
                    $row.numbered($name::CODES).declare($name::OP)$(.op(Role::$role, $other::OP))*;
                Opcode(&ROW)
            };

            pub(in crate::target::isa) fn opcode() -> Opcode {
                $name::OPCODE
            }
        }
    };
    (@other $options:tt Second $owner:ident $name:ident $operands:tt $_:tt $meaning:tt $row:expr) => {
        instruction!(@op $options [#[doc = "The second result of an instruction."]]
            Second $owner $name [] $operands [I1] $meaning $row);
    };
    (@other $options:tt Clamped $owner:ident $name:ident $operands:tt $result:tt $meaning:tt $row:expr) => {
        instruction!(@op $options [#[doc = "The saturated result of an instruction."]]
            Clamped $owner $name [] $operands $result $meaning $row);
    };
    (
        @op [$($option:tt)*] [$($doc:tt)*] $role:ident $owner:ident $name:ident [$($generic:ident)?]
        $operands:tt [$($result:ty)?] [$($meaning:expr)?] $row:expr
    ) => {
        $($doc)*
        #[doc = ""]
        #[doc = concat!("Selects `", stringify!($owner), "`.")]
        #[op(cost = { $row.cost }, data = Link($owner::opcode, Role::$role), $($option)*)]
        pub fn $name $(<$generic: AnyType>)? $operands $(-> $result)? { $($meaning)? }
    };
}

mod compare;
mod control;
mod conversion;
mod copies;
mod division;
mod dot;
mod float;
mod half;
mod integer;
mod lanes;
mod matrix;
mod memory;
mod narrow_float;
mod scalar;
mod scalar_float;
mod vocabulary;

pub use computing::*;
pub use effectful::*;
pub(crate) use matrix::matrix_rows;

/// The instructions that follow the back end's own forms of addresses, tuples and control flow.
pub mod effectful {
    pub use super::{control::*, copies::*, matrix::*, memory::*};
}

/// The rest, whose operands are stable.
pub mod computing {
    pub use super::{compare::*, conversion::*, division::*, float::*};
    pub use super::{dot::*, narrow_float::*};
    pub use super::{half::*, integer::*, lanes::*, scalar::*, scalar_float::*};
}

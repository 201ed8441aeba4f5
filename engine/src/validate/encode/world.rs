//! The inputs that the two compared functions share: their arguments, the initial contents of
//! memory, and the results of the functions that they call. Each is given out as a symbolic
//! variable.

use std::collections::BTreeMap;

use super::Encoded;
use crate::interpret::{scalar_types, width_of};
use crate::ir::Type;
use crate::semantics::{Bits, term};
use crate::validate::Subject;

/// One scalar of a value.
#[derive(Clone, Copy, Debug)]
pub(in crate::validate) struct Lane {
    pub(in crate::validate) ty: Type,
    pub(in crate::validate) bits: Bits,
    pub(in crate::validate) poison: Bits,
    /// Whether arithmetic made it, so that if it is a NaN, `bits` does not say which. An integer's
    /// bits are always exact, and for one this says that they are those of such a float.
    pub(in crate::validate) open_nan: Bits,
    /// In the later function, which NaN it then is. The earlier one chooses at each use.
    pub(super) chosen_nan: Option<Bits>,
}

impl Lane {
    pub(super) fn new(ty: Type, bits: Bits, poison: Bits) -> Lane {
        Lane { ty, bits, poison, open_nan: Bits::FALSE, chosen_nan: None }
    }

    pub(super) fn poison(ty: Type, width: u32) -> Lane {
        Lane::new(ty, Bits::new(width, 0), Bits::TRUE)
    }

    /// This if `condition` holds, or else `other`.
    pub(super) fn or(self, condition: Bits, other: Lane) -> Lane {
        Lane {
            ty: self.ty,
            bits: condition.select(self.bits, other.bits),
            poison: condition.select(self.poison, other.poison),
            open_nan: condition.select(self.open_nan, other.open_nan),
            chosen_nan: match (self.chosen_nan, other.chosen_nan) {
                (Some(own), Some(other)) => Some(condition.select(own, other)),
                (own, other) => own.or(other),
            },
        }
    }
}

/// What an input stands for, which says what values are worth trying.
#[derive(Clone, Copy, Debug)]
pub(in crate::validate) enum Role {
    Value(Type),
    /// A truth value that is false in an ordinary run, such as whether an argument is poison.
    Exception,
    /// Whether an argument is undef.
    Undef,
}

pub(in crate::validate) struct Argument {
    pub(in crate::validate) lanes: Vec<Lane>,
    /// By lane, whether it is undef.
    pub(in crate::validate) undef: Vec<Bits>,
}

/// One application of a function about which nothing is known.
struct Application {
    arguments: Vec<Bits>,
    variable: Bits,
    result: Bits,
}

pub(in crate::validate) struct World {
    pub(in crate::validate) inputs: Vec<(Bits, Role)>,
    pub(in crate::validate) arguments: Vec<Argument>,
    /// How often the outside uses a value. It takes two uses to tell undef from a frozen value.
    pub(in crate::validate) looks: usize,
    /// The epoch, the address and the contents of each byte that is read.
    pub(in crate::validate) bytes: Vec<(Bits, Bits, Lane)>,
    /// Each address that is accessed, and whether that is undefined.
    pub(in crate::validate) accesses: Vec<(Bits, Bits)>,
    unknowns: BTreeMap<String, Vec<Application>>,
}

impl World {
    /// Any arguments of a function. Only those that `may_be_undef` names can be undef.
    pub(in crate::validate) fn new(subject: Subject, may_be_undef: &[usize]) -> Encoded<World> {
        let freezes = subject.instructions().any(|it| it.op() == Some(crate::ops::freeze::OP));
        let mut world = World {
            inputs: Vec::new(),
            arguments: Vec::new(),
            looks: 1 + usize::from(freezes),
            bytes: Vec::new(),
            accesses: Vec::new(),
            unknowns: BTreeMap::new(),
        };
        let types = &subject.module.types;
        for (index, param) in subject.function.params.iter().enumerate() {
            let (mut lanes, mut undef) = (Vec::new(), Vec::new());
            for ty in scalar_types(types, param.ty)? {
                let bits = world.input(width_of(types, ty), Role::Value(ty));
                lanes.push(Lane::new(ty, bits, world.input(1, Role::Exception)));
                let is_open = may_be_undef.contains(&index);
                undef.push(if is_open { world.input(1, Role::Undef) } else { Bits::FALSE });
            }
            world.arguments.push(Argument { lanes, undef });
        }
        Ok(world)
    }

    fn input(&mut self, width: u32, role: Role) -> Bits {
        let variable = term::variable(width);
        self.inputs.push((variable, role));
        variable
    }

    /// Applies an unknown function: equal arguments give equal results, and no more is known.
    pub(super) fn apply(&mut self, name: &str, arguments: &[Bits], width: u32, role: Role) -> Bits {
        let widths: Vec<u32> = arguments.iter().map(|it| it.width()).collect();
        let name = format!("{name}{widths:?}{width}");
        let mut earlier = self.unknowns.remove(&name).unwrap_or_default();
        let repeated = earlier.iter().find(|it| it.arguments == arguments).map(|it| it.result);
        let result = repeated.unwrap_or_else(|| {
            let variable = self.input(width, role);
            let result = earlier.iter().rev().fold(variable, |rest, other| {
                let pairs = other.arguments.iter().zip(arguments);
                pairs
                    .fold(Bits::TRUE, |all, (a, &b)| all & a.equals(b))
                    .select(other.variable, rest)
            });
            earlier.push(Application { arguments: arguments.to_vec(), variable, result });
            result
        });
        self.unknowns.insert(name, earlier);
        result
    }

    /// The same for a result that may be poison.
    pub(super) fn unknown(&mut self, name: &str, arguments: &[Bits], ty: Type, width: u32) -> Lane {
        let bits = self.apply(name, arguments, width, Role::Value(ty));
        Lane::new(ty, bits, self.apply(&format!("poison {name}"), arguments, 1, Role::Exception))
    }

    /// A byte as the caller, or the last call, left it.
    pub(super) fn byte(&mut self, epoch: Bits, address: Bits) -> Lane {
        let byte = self.unknown("memory", &[epoch, address], Type::I8, 8);
        self.bytes.push((epoch, address, byte));
        byte
    }

    /// Whether an access to a byte is undefined.
    pub(super) fn forbids(&mut self, address: Bits, writes: bool) -> Bits {
        let mut forbidden = self.apply("unmapped", &[address], 1, Role::Exception);
        if writes {
            forbidden = forbidden | self.apply("constant", &[address], 1, Role::Exception);
        }
        self.accesses.push((address, forbidden));
        forbidden
    }

    /// The number of the object that an address is in bounds of.
    pub(super) fn object(&mut self, address: Bits) -> Bits {
        self.apply("object", &[address], 4, Role::Exception)
    }
}

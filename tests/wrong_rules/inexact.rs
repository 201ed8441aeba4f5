//! Rules that may round differently. Each arm in `unreal` is wrong, and each in `real` is right.

use eggfold::prove::{Status, Verifier};

mod unreal {
    use eggfold::prelude::*;

    /// None is an identity of real numbers.
    #[combine(approximate)]
    fn no_identity<T: Float>(root: V<T>) -> V<T> {
        match root {
            fmul(minnum(x, 255.0), y, [Contract]) => fmul(x, y),
            fmul(minnum(x, 1e30), y, [FastMath]) => fmul(x, y),
            fmul(maxnum(x, -1e-30, [FastMath]), y, [FastMath]) => fmul(maxnum(x, 0.0), y),
            fadd(fadd(x, y, [FastMath]), z, [FastMath]) => minnum(fadd(x, fadd(y, z)), 1e300),
            fmul(fabs(x), y, [FastMath]) => fmul(x, y),
            fsub(x, fsub(y, z, [FastMath]), [FastMath]) => fsub(fsub(x, y), z),
            sqrt(fmul(x, x, [FastMath]), [FastMath]) => x,
            fmul(ffloor(x), y, [FastMath]) => fmul(x, y),
            fadd(fadd(x, 1e-30, [FastMath]), y, [FastMath]) => fadd(x, y),
            fadd(fdiv(x, 1e30, [FastMath]), y, [FastMath]) => y,
            fmul(fmul(x, y, [FastMath]), z, [FastMath]) => fmul(fmul(x, 1.000001), fmul(y, z)),
            fdiv(x, 3.0, [Arcp]) => fmul(x, 0.3333),
            sin(x, [FastMath]) => x,
            fmul(exp(x, [FastMath]), exp(y, [FastMath]), [FastMath]) => exp(fmul(x, y)),
            fmul(fmul(x, a @ Const, [FastMath]), b @ Const, [FastMath]) => {
                fmul(x, const { a.fadd(b) })
            }
        }
    }

    /// Each is wrong at one value, or at one pair.
    #[combine(approximate)]
    fn wrong_at_a_point(root: F32) -> F32 {
        match root {
            fadd(fadd(x, y, [FastMath]), z, [FastMath]) => {
                select(fcmp(Oeq, x, 12345.678), 0.0, fadd(x, fadd(y, z)))
            }
            fadd(fadd(x, y, [FastMath]), z, [FastMath]) => {
                select(fcmp(Oeq, fadd(x, y), 777.25), 0.0, fadd(x, fadd(y, z)))
            }
            fdiv(x, y, [Arcp]) => {
                select(and(fcmp(Oeq, x, 1234.5), fcmp(Oeq, y, -987.25)), x, fmul(x, fdiv(1.0, y)))
            }
            fdiv(x, y, [Arcp]) => {
                select(icmp(Eq, bitcast::<I32>(x), 0x4123_4567), x, fmul(x, fdiv(1.0, y)))
            }
        }
    }

    /// Each is an identity, but its flags are the wrong ones, or on too few of its ops.
    #[combine(approximate)]
    fn wrong_flag<T: Float>(root: V<T>) -> V<T> {
        match root {
            fsub(fadd(x, y), y, [Contract]) => x,
            fsub(fadd(x, y, [Contract, Nsz, Nnan, Ninf]), y, [Contract, Nsz, Nnan, Ninf]) => x,
            fadd(fadd(x, y), z, [FastMath]) => fadd(x, fadd(y, z)),
            fadd(fadd(x, y, [FastMath]), z) => fadd(x, fadd(y, z)),
            fadd(fadd(x, y, [Arcp, Afn, Contract]), z, [Arcp, Afn, Contract]) => {
                fadd(x, fadd(y, z))
            }
            fadd(fmul(x, y), z, [Contract]) => fma(x, y, z),
            fadd(fmul(x, y, [Contract]), z) => fma(x, y, z),
            fadd(fmul(x, y, [Arcp]), z, [Arcp]) => fma(x, y, z),
            fadd(
                fadd(fmul(a, b, [Contract]), fmul(c, d, [Contract]), [Contract]),
                e,
                [Contract],
            ) => fma(a, b, fma(c, d, e)),
            fdiv(x, y, [Contract]) => fmul(x, fdiv(1.0, y)),
            fdiv(fdiv(x, y, [Arcp]), z, [Arcp]) => fdiv(x, fmul(y, z)),
            fdiv(fmul(x, y, [Arcp, Nnan, Ninf]), y, [Arcp, Nnan, Ninf]) => x,
            fmul(exp(x, [Afn]), exp(y, [Afn]), [Afn]) => exp(fadd(x, y)),
            log(exp(x, [Afn]), [Afn, Nsz]) => x,
            exp(x, [Afn]) => exp(fsub(fadd(x, 60000.0), 60000.0)),
            exp(x) => exp2(fmul(x, literal(std::f64::consts::LOG2_E))),
            fadd(fadd(x, y, [f @ ..]), z, [f @ ..]) if f.intersects(Reassoc | Contract) => {
                fadd(x, fadd(y, z))
            }
        }
    }

    /// Each needs `nsz`, `nnan` or `ninf` as well, or gives its result one that it may not have.
    #[combine(approximate)]
    fn wrong_where_special<T: Float>(root: V<T>) -> V<T> {
        match root {
            fsub(fadd(x, y, [Reassoc]), y, [Reassoc]) => x,
            fdiv(fmul(x, y, [Reassoc, Nsz]), y, [Reassoc, Nsz]) => x,
            fmul(sqrt(x, [Reassoc]), sqrt(x, [Reassoc]), [Reassoc, Nsz]) => x,
            fsub(x, x, [Reassoc, Nsz]) => 0.0,
            fadd(fmul(x, 0.0, [Reassoc, Nsz]), y, [Reassoc, Nsz]) => y,
            pow(x, 0.5, [Afn, Nsz]) => sqrt(x),
            fadd(fadd(x, y, [Reassoc]), z, [Reassoc]) => fadd(x, fadd(y, z), [Nnan]),
            fadd(fmul(x, y, [Contract]), z, [Contract]) => fma(x, y, z, [Nsz]),
        }
    }

    /// Integers wrap and truncate, and a half has fewer digits, whatever the flags.
    #[combine(approximate)]
    fn wrong_across_types(root: F32) -> F32 {
        match root {
            fadd(sitofp(a @ I32), sitofp(b), [FastMath]) => sitofp(add(a, b)),
            fmul(sitofp(fptosi::<I32>(x)), y, [FastMath]) => fmul(x, y),
            fmul(fmul(x, y, [FastMath]), z, [FastMath]) => {
                bitcast(or(bitcast::<I32>(fmul(x, fmul(y, z))), 1))
            }
            fmul(fmul(x, y, [FastMath]), z, [FastMath]) => {
                fmul(x, fpext(fptrunc::<F16>(fmul(y, z))))
            }
        }
    }

    /// A bound is no flag.
    #[legalize(ulps = 1e9)]
    fn wrong_whatever_the_bound(root: F32) -> F32 {
        match root {
            fadd(fadd(x, y, [Contract]), z, [Contract]) => fadd(x, fadd(y, z)),
            fmul(x, y, [Contract]) => fmul(fmul(x, y), 1.0001),
            fdiv(x, y, [FpMath2]) => fmul(fdiv(x, y), 1.000001),
            sqrt(x, [Afn]) => fmul(sqrt(x), 1.01),
        }
    }

    #[legalize(ulps = 2.5)]
    fn wrong_beyond_the_flag(root: F32) -> F32 {
        match root {
            sqrt(x, [FpMath1]) => fmul(sqrt(x), 1.000_000_1),
            sqrt(x, [FpMath2]) => select(fcmp(Oeq, x, 4321.0), 0.0, sqrt(x)),
        }
    }
}

mod real {
    use eggfold::amdgpu::prelude::*;

    #[combine(approximate)]
    fn by_reassoc<T: Float>(root: V<T>) -> V<T> {
        match root {
            fadd(fadd(x, y, [Reassoc]), z, [Reassoc]) => fadd(x, fadd(y, z), [Reassoc]),
            fmul(fmul(x, y, [Reassoc]), z, [Reassoc]) => fmul(x, fmul(y, z)),
            fsub(fadd(x, y, [Reassoc]), y, [Reassoc, Nsz]) => x,
            fadd(fmul(x, y, [Reassoc]), fmul(x, z, [Reassoc]), [Reassoc, Nsz]) => {
                fmul(x, fadd(y, z))
            }
            fadd(fdiv(x, z, [Reassoc]), fdiv(y, z, [Reassoc]), [Reassoc, Nsz]) => {
                fdiv(fadd(x, y), z)
            }
            fdiv(fmul(x, y, [Reassoc]), y, [Reassoc, Nnan]) => x,
            fdiv(fdiv(x, y, [Reassoc, Arcp]), z, [Reassoc, Arcp]) => fdiv(x, fmul(y, z)),
            fmul(fmul(x, a @ Const, [Reassoc]), b @ Const, [Reassoc]) => {
                fmul(x, const { a.fmul(b) })
            }
            fadd(fadd(x, a @ Const, [f @ ..]), b @ Const, [f @ ..]) if f.contains(Reassoc) => {
                fadd(x, const { a.fadd(b) }, [f])
            }
            fmul(fmul(x, 0.1, [Reassoc]), 3.0, [Reassoc]) => fmul(x, 0.3),
            sqrt(fmul(x, x, [Reassoc]), [Reassoc]) => fabs(x),
            fmul(sqrt(x, [Reassoc]), sqrt(x, [Reassoc]), [Reassoc, Nnan, Nsz]) => x,
            fmul(exp(x, [Afn]), exp(y, [Afn]), [Reassoc]) => exp(fadd(x, y)),
            log(exp(x, [FastMath]), [FastMath]) => x,
            fmul(pow(x, y, [FastMath]), x, [FastMath]) => pow(x, fadd(y, 1.0)),
        }
    }

    /// The ops without a flag round as they did.
    #[combine(approximate)]
    fn among_exact_ops<T: Float>(root: V<T>) -> V<T> {
        match root {
            ffloor(fadd(fadd(x, y, [Reassoc]), z, [Reassoc])) => ffloor(fadd(x, fadd(y, z))),
            fmul(fadd(fadd(x, y, [Reassoc]), z, [Reassoc]), w) => fmul(fadd(x, fadd(y, z)), w),
            fadd(fadd(fmul(a, b), y, [Reassoc]), z, [Reassoc]) => fadd(fmul(b, a), fadd(y, z)),
            fadd(fadd(p @ fmul(_, _), y, [Reassoc]), z, [Reassoc]) => fadd(p, fadd(y, z)),
            minnum(fadd(fmul(x, y, [Contract]), z, [Contract]), 255.0) => {
                minnum(fma(x, y, z), 255.0)
            }
        }
    }

    #[combine(approximate)]
    fn by_contract_arcp_or_afn<T: Float>(root: V<T>) -> V<T> {
        match root {
            fadd(fmul(x, y, [Contract]), z, [Contract]) => fma(x, y, z),
            fsub(z, fmul(x, y, [Contract]), [Contract]) => fmuladd(fneg(x), y, z),
            fadd(fmul(a, b, [Contract]), fmul(c, d, [Contract]), [Contract]) => {
                fma(c, d, fmul(a, b))
            }
            fdiv(x, y, [Arcp]) => fmul(x, fdiv(1.0, y)),
            fdiv(x, 3.0, [Arcp]) => fmul(x, literal(1.0 / 3.0)),
            fdiv(x, c @ Const, [Arcp]) => fmul(x, const { Bits::float(c.width(), 1.0).fdiv(c) }),
            fmul(x, fdiv(1.0, y, [Arcp]), [Arcp]) => fdiv(x, y),
            fdiv(a, fdiv(b, c, [Arcp]), [Arcp]) => fmul(a, fdiv(c, b)),
            fadd(fdiv(x, y, [Arcp, Contract]), z, [Contract]) => fma(x, fdiv(1.0, y), z),
            exp(x, [Afn]) => exp2(fmul(x, literal(std::f64::consts::LOG2_E))),
            pow(x, 2.0, [Afn]) => fmul(x, x),
            pow(x, 0.5, [Afn, Nsz, Ninf]) => sqrt(x),
            fdiv(x, sqrt(y, [Afn]), [Afn]) => fmul(x, rsq(y)),
        }
    }

    #[combine(approximate)]
    fn with_another_result(root: I1) -> I1 {
        match root {
            fcmp(Olt, fadd(fadd(x @ F32, y, [Reassoc]), z, [Reassoc]), w) => {
                fcmp(Olt, fadd(x, fadd(y, z)), w)
            }
        }
    }

    #[combine(approximate)]
    fn across_lanes<T: Float>(root: T) -> T {
        match root {
            fmul(extractelement(fmul(v, c @ Const, [Reassoc]), i @ I32), y, [Reassoc]) => {
                fmul(extractelement(v, i), fmul(y, const { c }))
            }
        }
    }
}

/// These have no one input that shows them to be wrong.
mod unfounded {
    use eggfold::prelude::*;

    #[combine(approximate)]
    fn gains_a_flag(root: F32) -> F32 {
        match root {
            fmul(fmul(x, y, [Reassoc]), z, [Reassoc]) => fmul(x, fmul(y, z), [Contract]),
        }
    }
}

fn others(glob: &str, is_wanted: fn(&eggfold::prove::Verdict) -> bool) -> String {
    let report = Verifier::new().without_solver().verify(glob).unwrap();
    report.verdicts.iter().filter(|it| !is_wanted(it)).map(ToString::to_string).collect()
}

#[test]
fn each_wrong_inexact_arm_has_a_counterexample() {
    let missed =
        others("unreal::*", |it| it.status == Status::Refuted && it.counterexample.is_some());
    assert!(missed.is_empty(), "{missed}");
    assert_eq!(others("unfounded::*", |it| it.status == Status::Refuted), "");
}

#[test]
fn each_right_inexact_arm_is_approximate() {
    let missed = others("real::*", |it| it.status == Status::Approximate);
    assert!(missed.is_empty(), "{missed}");
}

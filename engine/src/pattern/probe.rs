//! Lets rustc refuse an arm for the types that it has inferred.
//!
//! The attribute of a rule passes some terms through a [`Probe`], and asks about their types at
//! the end of the arm, where inference has settled them. Each question is an inherent method that
//! exists only for some types, with a trait's method of the same name for the others. The answer
//! is a type, and a trait bound on it gives the error.

use std::marker::PhantomData;

use super::types::{F16, F32, F64, I1, I8, I16, I32, I64, I128};

/// Remembers the type of a term.
pub struct Probe<T>(PhantomData<T>);

impl<T> Probe<T> {
    /// A probe whose type is still open.
    pub const NEW: Probe<T> = Probe(PhantomData);

    /// Takes the type of a term, and gives the term back.
    #[inline(always)]
    pub fn of(&self, term: T) -> T {
        term
    }
}

/// A type of one width.
pub trait Fixed {}

impl<T: Fixed> Probe<T> {
    /// The type, if it has one width.
    #[inline(always)]
    pub fn fixed(&self) -> PhantomData<T> {
        PhantomData
    }
}

/// Stands for a type whose width is known only at a match.
pub struct Open;

/// The answers for the types that have no inherent method.
pub trait Otherwise {
    /// It has no one width.
    #[inline(always)]
    fn fixed(&self) -> PhantomData<Open> {
        PhantomData
    }

    /// The two types differ.
    #[inline(always)]
    fn or_same<B>(&self, so_far: B) -> B {
        so_far
    }
}

impl<T> Otherwise for Probe<T> {}

/// A type that holds whatever `T` does.
#[diagnostic::on_unimplemented(
    message = "this literal does not fit `{Self}`, signed or unsigned",
    label = "it needs `{T}`"
)]
pub trait Holds<T> {}

/// A type that is at least as wide as `T`.
#[diagnostic::on_unimplemented(
    message = "this cast goes the wrong way",
    label = "`{Self}` is narrower than `{T}`"
)]
pub trait AsWideAs<T> {}

impl<T> Holds<T> for Open {}
impl<T> AsWideAs<T> for Open {}

/// Takes types from the widest down.
macro_rules! widths {
    () => {};
    ($wide:ident $($narrow:ident)*) => {
        impl Fixed for $wide {}
        widths!(@above $wide: $wide $($narrow)* Open);
        widths!($($narrow)*);
    };
    (@above $wide:ident: $($narrow:ident)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Holds<$narrow> for $wide {}
        #[diagnostic::do_not_recommend]
        impl AsWideAs<$narrow> for $wide {}
    )*};
}
widths!(I128 I64 I32 I16 I8 I1);
widths!(F64 F32 F16);

/// Compiles if a type holds a literal that needs `Needed`.
#[inline(always)]
pub fn literal_fits<Needed, T: Holds<Needed>>(_: PhantomData<T>) {}

/// Compiles if the first type is at least as wide as the second.
#[inline(always)]
pub fn cast_goes<Wide: AsWideAs<Narrow>, Narrow>(_: PhantomData<Wide>, _: PhantomData<Narrow>) {}

/// No name of the pattern has the type.
pub struct Unbound;

/// Some name of the pattern has the type.
pub struct Bound;

impl<T> Probe<(T, T)> {
    /// The two types are one.
    #[inline(always)]
    pub fn or_same<B>(&self, _: B) -> Bound {
        Bound
    }
}

/// Pairs a generic type with that of a name.
#[inline(always)]
pub fn beside<T, Name>(_: Name) -> Probe<(T, Name)> {
    Probe::NEW
}

/// The answer for a type that a match gives a value.
#[diagnostic::on_unimplemented(
    message = "only the result has the generic type `{T}`",
    label = "no value of the pattern says what this is",
    note = "give it to a value of the pattern, as in `x @ {T}`, or use an exact type"
)]
pub trait Binds<T> {}

#[diagnostic::do_not_recommend]
impl<T> Binds<T> for Bound {}

/// Compiles if the pattern binds `T`.
#[inline(always)]
pub fn pattern_binds<T, B: Binds<T>>(_: B) {}

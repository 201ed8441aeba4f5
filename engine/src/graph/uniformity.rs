//! How a value varies between the lanes of a wave.
//!
//! The graph only stores this with each class's facts. A back end works it out: its selector takes
//! a node and the uniformity of its operands, and gives the node's own.

/// How a value varies between the lanes of a wave. Of two, the lesser says more.
///
/// Every value is `Scalar` unless a target's selector says otherwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Uniformity {
    /// It is computed once for the whole wave.
    #[default]
    Scalar,
    /// It is the same in every active lane, but each lane computes it.
    Uniform,
    /// It may differ from lane to lane.
    Divergent,
}

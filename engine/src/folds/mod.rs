//! The generic combines, one topic a file. Constants fold through their ops' meanings instead.
//!
//! Rules under `WritesIr` run in `opt` alone. A back end's input has met a mid-end already, and
//! what is smallest as IR is often not the cheapest as machine code.

mod addresses;
mod aggregates;
mod arithmetic;
mod bit_counts;
mod bit_tests;
mod cast;
mod choice;
mod compare;
mod compare_constant;
mod conditions;
mod division;
mod extremes;
mod float;
mod float_compare;
mod forms;
mod lanes;
mod logic;
mod memory;
mod overflow;
mod own_tests;
mod phis;
mod reductions;
mod rotation;
mod saturation;
mod select;
mod shift;
mod shuffles;
mod three_way;
mod truth_values;
mod unread_bits;

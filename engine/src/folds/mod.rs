//! The generic combines, one topic a file. Constants fold through their ops' meanings instead.

mod arithmetic;
mod cast;
mod choice;
mod logic;
mod shift;

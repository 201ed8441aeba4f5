//! The hidden kernel arguments of code object versions 5 and 6.

use eggfold_engine::launch::Launch;

use super::packet::Field;

/// The bytes that they take.
pub(crate) const BYTES: u32 = 256;

/// One of them.
pub(crate) struct Hidden {
    /// Its `.value_kind`.
    pub(crate) kind: &'static str,
    pub(crate) field: Field,
    /// Its value, as far as a launch says.
    pub(crate) value: fn(&Launch) -> u32,
}

const fn hidden(kind: &'static str, offset: u32, size: u32, value: fn(&Launch) -> u32) -> Hidden {
    Hidden { kind, field: Field { offset, size }, value }
}

/// Those that describe the grid.
pub(crate) const GRID: [Hidden; 13] = [
    hidden("hidden_block_count_x", 0, 4, |launch| launch.grid[0] / launch.workgroup[0]),
    hidden("hidden_block_count_y", 4, 4, |launch| launch.grid[1] / launch.workgroup[1]),
    hidden("hidden_block_count_z", 8, 4, |launch| launch.grid[2] / launch.workgroup[2]),
    hidden("hidden_group_size_x", 12, 2, |launch| launch.workgroup[0]),
    hidden("hidden_group_size_y", 14, 2, |launch| launch.workgroup[1]),
    hidden("hidden_group_size_z", 16, 2, |launch| launch.workgroup[2]),
    hidden("hidden_remainder_x", 18, 2, |launch| launch.grid[0] % launch.workgroup[0]),
    hidden("hidden_remainder_y", 20, 2, |launch| launch.grid[1] % launch.workgroup[1]),
    hidden("hidden_remainder_z", 22, 2, |launch| launch.grid[2] % launch.workgroup[2]),
    hidden("hidden_global_offset_x", 40, 8, |_| 0),
    hidden("hidden_global_offset_y", 48, 8, |_| 0),
    hidden("hidden_global_offset_z", 56, 8, |_| 0),
    hidden("hidden_grid_dims", 64, 2, Launch::dimensions),
];

/// The high halves of the flat addresses of scratch and LDS, on chips without aperture registers.
pub(crate) const APERTURES: [Hidden; 2] =
    [hidden("hidden_private_base", 192, 4, |_| 0), hidden("hidden_shared_base", 196, 4, |_| 0)];

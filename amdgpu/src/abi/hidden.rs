//! The hidden kernel arguments of code object versions 5 and 6.

/// The bytes that they take.
pub(crate) const BYTES: u32 = 256;

/// The value kind, offset and size of those that describe the grid.
pub(crate) const GRID: [(&str, u32, u32); 13] = [
    ("hidden_block_count_x", 0, 4),
    ("hidden_block_count_y", 4, 4),
    ("hidden_block_count_z", 8, 4),
    ("hidden_group_size_x", 12, 2),
    ("hidden_group_size_y", 14, 2),
    ("hidden_group_size_z", 16, 2),
    ("hidden_remainder_x", 18, 2),
    ("hidden_remainder_y", 20, 2),
    ("hidden_remainder_z", 22, 2),
    ("hidden_global_offset_x", 40, 8),
    ("hidden_global_offset_y", 48, 8),
    ("hidden_global_offset_z", 56, 8),
    ("hidden_grid_dims", 64, 2),
];

/// Those that stand in for the aperture registers on chips without them.
pub(crate) const APERTURES: [(&str, u32, u32); 2] =
    [("hidden_private_base", 192, 4), ("hidden_shared_base", 196, 4)];

//! Where the loads that go straight to LDS put their data, and which lane a transposing load takes each
//! byte from. The interpreter and the simulator both read these definitions.

/// The bytes of LDS from one lane's data to the next's, and how many of those a load of this size
/// writes. A narrow one is extended with zeros.
pub(crate) fn lane_in_lds(bytes: u8) -> (u32, u8) {
    (bytes.next_power_of_two().max(4).into(), bytes.max(4))
}

/// The lane whose eight bytes hold a byte of this lane's result, and its position in those.
///
/// Each 16 lanes together load a matrix of 16 columns, row after row, and each gets one column.
pub(crate) fn transposed_source(element_bytes: usize, lane: usize, byte: usize) -> (usize, usize) {
    let (row, column) = (byte / element_bytes, lane % 16);
    let position = (row * 16 + column) * element_bytes + byte % element_bytes;
    (lane - column + position / 8, position % 8)
}

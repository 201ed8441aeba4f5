//! The runtime's side of ROCm's host calls, through which HIP's `printf` and `assert` write. It takes
//! the packets that waves leave in the buffer, joins them into messages, and gives the printed text.
//!
//! A wave takes a packet from the stack of free ones, fills in eight words for each active lane, and
//! pushes it onto the stack of ready ones. It then sleeps until the packet's flag is cleared.

use eggfold_engine::launch::{Host, SharedMemory};

use super::printf;

/// One for each wave of the largest workgroup. A link has a packet's number in its low bits, and
/// above those a tag that is never zero.
const PACKETS: usize = 32;

// The fields of the buffer.
const HEADERS_POINTER: usize = 0;
const PAYLOADS_POINTER: usize = 8;
const DOORBELL_POINTER: usize = 16;
const FREE_STACK: usize = 24;
const READY_STACK: usize = 32;
const NUMBER_MASK: usize = 40;
const DOORBELL: usize = 64;
const HEADERS: usize = 128;
const PAYLOADS: usize = 1024;

// The fields of a header, after its link.
const ACTIVE_LANES: usize = 8;
/// The service is in the low half of this word, and the flag in the high half.
const SERVICE: usize = 16;
const HEADER_BYTES: usize = 24;
const LANE_BYTES: usize = 64;
const PAYLOAD_BYTES: usize = 64 * LANE_BYTES;

const PRINTF: u32 = 2;
// The first word of a lane has these flags, the number of words that follow, and the message's id.
const BEGINS: u64 = 1;
const ENDS: u64 = 2;
const LENGTH_SHIFT: u32 = 5;
const ID_SHIFT: u32 = 8;

/// What is printed beyond this is dropped.
const MOST_PRINTED_BYTES: usize = 16 << 20;
const MOST_MESSAGE_WORDS: usize = 1 << 14;
const MOST_OPEN_MESSAGES: usize = 1 << 16;

/// Serves `printf`, and answers a request for any other service with zeros.
#[derive(Default)]
pub(crate) struct HostCalls {
    /// The words so far of each message, by its id.
    messages: Vec<Vec<u64>>,
    free_ids: Vec<usize>,
    printed: Vec<u8>,
}

impl Host for HostCalls {
    fn shared_bytes(&self) -> usize {
        PAYLOADS + PACKETS * PAYLOAD_BYTES
    }

    fn start(&mut self, address: u64, memory: &mut dyn SharedMemory) {
        memory.write(HEADERS_POINTER, address + HEADERS as u64);
        memory.write(PAYLOADS_POINTER, address + PAYLOADS as u64);
        memory.write(DOORBELL_POINTER, address + DOORBELL as u64);
        memory.write(NUMBER_MASK, PACKETS as u64 - 1);
        for packet in 0..PACKETS {
            memory.write(HEADERS + packet * HEADER_BYTES, memory.read(FREE_STACK));
            memory.write(FREE_STACK, (PACKETS + packet) as u64);
        }
    }

    fn serve(&mut self, memory: &mut dyn SharedMemory) {
        let mut link = memory.read(READY_STACK);
        memory.write(READY_STACK, 0);
        // The count guards against links that form a ring.
        for _ in 0..PACKETS {
            if link == 0 {
                break;
            }
            let packet = link as usize % PACKETS;
            let header = HEADERS + packet * HEADER_BYTES;
            let (lanes, service) =
                (memory.read(header + ACTIVE_LANES), memory.read(header + SERVICE) as u32);
            for lane in (0..64).filter(|lane| lanes >> lane & 1 == 1) {
                let slot = PAYLOADS + packet * PAYLOAD_BYTES + lane * LANE_BYTES;
                let words = std::array::from_fn(|index| memory.read(slot + 8 * index));
                let answer = if service == PRINTF { self.receive(words) } else { None };
                memory.write(slot, answer.unwrap_or(0));
                memory.write(slot + 8, 0);
            }
            memory.write(header + SERVICE, service.into());
            link = memory.read(header);
        }
    }

    fn printed(&self) -> String {
        String::from_utf8_lossy(&self.printed).into_owned()
    }
}

impl HostCalls {
    /// Takes one piece of a message. The answer to the last is the number of characters, and that to
    /// any other is the first word for the next.
    fn receive(&mut self, [first, rest @ ..]: [u64; 8]) -> Option<u64> {
        let id = if first & BEGINS == 0 { (first >> ID_SHIFT) as usize } else { self.open()? };
        let message = self.messages.get_mut(id)?;
        message.extend(&rest[..(first >> LENGTH_SHIFT & 7) as usize]);
        message.truncate(MOST_MESSAGE_WORDS);
        if first & ENDS == 0 {
            return Some(first & ((1 << ID_SHIFT) - 1) & !BEGINS | (id as u64) << ID_SHIFT);
        }
        let (message, room) = (std::mem::take(message), MOST_PRINTED_BYTES - self.printed.len());
        // The first word chooses between standard output and standard error.
        let text = printf::format(message.get(1..)?, room);
        self.free_ids.push(id);
        self.printed.extend(&text);
        Some(text.len() as u64)
    }

    fn open(&mut self) -> Option<usize> {
        if self.free_ids.is_empty() && self.messages.len() < MOST_OPEN_MESSAGES {
            self.free_ids.push(self.messages.len());
            self.messages.push(Vec::new());
        }
        self.free_ids.pop()
    }
}

//! Connects the runtime's host calls to the simulator. It allocates their buffer for a program that
//! may use it, and has the requests there answered whenever a wave sleeps.

use eggfold_engine::launch::Host;

use super::Dispatch;
use crate::target::isa;

impl Dispatch<'_> {
    pub(super) fn start_host(&mut self) {
        if self.program.code.iter().all(|it| it.inst.opcode != isa::s_sleep::OPCODE) {
            return;
        }
        let bytes = vec![0; self.host.shared_bytes()];
        self.host_memory = self.memory.allocate("the buffer for host calls".into(), bytes, 1, true);
        if let Some(region) = self.memory.region(self.host_memory) {
            self.host.start(self.host_memory, &mut region.bytes);
        }
    }

    pub(in crate::simulator) fn let_host_serve(&mut self) {
        if let Some(region) = self.memory.region(self.host_memory) {
            self.host.serve(&mut region.bytes);
        }
    }
}

//! Calls to random functions, which have control flow and variables of their own.

use super::flow::Flow;
use super::memory::{GLOBAL, OWN_BYTES, PRIVATE, Region, TABLE};
use super::program::Generator;
use super::types::{Ty, int};

/// A callee may call another, but that one calls nothing.
const DEEPEST: u32 = 2;

impl Generator {
    pub(super) fn may_call(&self) -> bool {
        self.features.calls && self.call_depth < DEEPEST && self.calls_left > 0
    }

    /// Defines a function from `ty` to `ty`, and calls it once or twice.
    pub(super) fn call_new_function(&mut self, ty: Ty, depth: u32) -> String {
        self.calls_left -= 1;
        let (name, own) = (format!("{}.{}", self.name, self.calls_left), self.regions[1]);
        let mut parameters = vec!["i32 %seed".to_owned()];
        let pointers = [TABLE, GLOBAL].into_iter().chain((own.name != GLOBAL.name).then_some(own));
        for Region { name, pointer } in pointers {
            let is_copied = name == PRIVATE.name && self.random.bool();
            let byval = format!("byval([{OWN_BYTES} x i8]) align 16 ");
            parameters.push(format!("{pointer} {}{name}", if is_copied { &byval } else { "" }));
        }
        let parameters = parameters.join(", ");
        let mut callee = self.callee(&name, vec![int(32), int(1), ty, int(32), int(1), ty]);
        callee.function_body(ty);
        // One that others can see is compiled on its own too.
        let linkage = self.pick(&["internal ", "internal ", ""]);
        let header =
            format!("define {linkage}{ty} @{name}({parameters}, {ty} %argument) convergent");
        self.adopt(callee, &header);
        let argument = self.expression(ty, depth);
        (0..self.random.u32(1..3)).fold(argument, |argument, _| {
            self.value(format!("call {ty} @{name}({parameters}, {ty} {argument})"))
        })
    }

    /// The argument starts in the last variable, and the result is made from all of them.
    fn function_body(&mut self, ty: Ty) {
        let count = self.random.usize(1..4);
        let flow = Flow::new(&mut self.random, count);
        self.identify();
        self.start_variables(count);
        self.line(format!("store {ty} %argument, ptr addrspace(5) %v{}", self.variables.len() - 1));
        self.blocks(&flow);
        let (hash, last) = (self.hash(), self.variable(ty));
        let is_even = self.convert(int(32), &hash, int(1));
        self.line(format!(
            "br i1 {is_even}, label %even, label %odd\neven:\n  ret {ty} {last}\nodd:"
        ));
        let other = self.assemble(ty, |this, lane| this.convert(int(32), &hash, lane));
        self.line(format!("ret {ty} {other}"));
    }
}

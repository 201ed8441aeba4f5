//! Calls to random functions, which have control flow and variables of their own. Some are inlined,
//! and the others are called directly, through a recursion or through a pointer.

use fancy_regex::Regex;

use super::flow::Flow;
use super::memory::{GLOBAL, OWN_BYTES, PRIVATE, Region, TABLE};
use super::program::Generator;
use super::types::{Ty, int};

/// A callee may call another, but that one calls nothing.
const DEEPEST: u32 = 2;

#[derive(Clone, Copy, PartialEq)]
enum Route {
    Inlined,
    Direct,
    /// Through a function that first calls itself, as often as differs between lanes.
    Recursive,
    /// Through a pointer to it or to that function, which may differ between lanes.
    Indirect,
}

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
        // These go on the stack, or push the last argument there.
        let is_long = self.random.u8(..4) == 0;
        parameters.extend((0..if is_long { 30 } else { 0 }).map(|it| format!("i32 %word{it}")));
        let (parameters, words) = (parameters.join(", "), Regex::new(r"%word\d+").unwrap());
        let given = words.replace_all(&parameters, "%lane");
        let route = self.pick(&[Route::Inlined, Route::Direct, Route::Recursive, Route::Indirect]);
        let mut callee = self.callee(&name, vec![int(32), int(1), ty, int(32), int(1), ty]);
        callee.has_known_lanes &= matches!(route, Route::Inlined | Route::Direct);
        callee.function_body(ty);
        // One that others can see is compiled on its own too.
        let linkage = self.pick(&["internal ", "internal ", ""]);
        let stays = if route == Route::Inlined { "" } else { " noinline" };
        let header =
            format!("define {linkage}{ty} @{name}({parameters}, {ty} %argument) convergent{stays}");
        self.adopt(callee, &header);
        if matches!(route, Route::Recursive | Route::Indirect) {
            self.define_recursion(&name, &parameters, ty);
        }
        let argument = self.expression(ty, depth);
        let target = match route {
            Route::Inlined | Route::Direct => format!("@{name}"),
            Route::Recursive => format!("@{name}.again"),
            Route::Indirect => {
                let choice = self.expression(int(1), 1);
                self.value(format!("select i1 {choice}, ptr @{name}, ptr @{name}.again"))
            }
        };
        (0..self.random.u32(1..3)).fold(argument, |argument, _| {
            self.value(format!("call {ty} {target}({given}, {ty} {argument})"))
        })
    }

    /// Defines `@NAME.again`. Some lanes go one level deeper, and its result passes through empty
    /// inline assembly.
    fn define_recursion(&mut self, name: &str, parameters: &str, ty: Ty) {
        let mut again = self.callee(name, Vec::new());
        again.identify();
        let deeper = parameters.replace("%seed", "%less");
        let hidden = if ty.bits.is_power_of_two() && ty.bits >= 8 {
            format!("call {ty} asm \"\", \"=v,0\"({ty} %result)")
        } else {
            format!("freeze {ty} %result")
        };
        again.line(format!(
            "%bits = and i32 %seed, %few
  %less = xor i32 %seed, %bits
  %ends = icmp eq i32 %bits, 0
  br i1 %ends, label %last, label %deeper
deeper:
  %inner = call {ty} @{name}.again({deeper}, {ty} %argument)
  br label %last
last:
  %given = phi {ty} [%argument, %0], [%inner, %deeper]
  %result = call {ty} @{name}({parameters}, {ty} %given)
  %hidden = {hidden}
  ret {ty} %hidden"
        ));
        self.adopt(
            again,
            &format!("define internal {ty} @{name}.again({parameters}, {ty} %argument) convergent"),
        );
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

//! Private arrays whose lengths are known only at run time.
//!
//! A function always has one current array of `i32`, whose address and last index are in the slots
//! `%array` and `%last`. Its first and last elements are defined, and an overlap would change them.

use super::program::Generator;
use super::types::{Ty, int};

const POINTER: &str = "ptr addrspace(5)";

struct Array {
    address: String,
    last: String,
}

impl Generator {
    /// Allocates an array that outlives its block, and makes it the current one.
    pub(super) fn replace_array(&mut self, old: Option<usize>) {
        let new = self.allocate();
        // The old array is read after the new one is written.
        if let Some(index) = old {
            let (ty, old) = (self.variables[index], self.read_array(int(32)));
            let value = self.assemble(ty, |this, lane| this.convert(int(32), &old, lane));
            self.line(format!("store {ty} {value}, {POINTER} %v{index}"));
        }
        self.line(format!("store {POINTER} {}, {POINTER} %array", new.address));
        self.line(format!("store i32 {}, {POINTER} %last", new.last));
    }

    /// A scalar that is made from the current array.
    pub(super) fn read_array(&mut self, ty: Ty) -> String {
        let address = self.value(format!("load {POINTER}, {POINTER} %array"));
        let last = self.value(format!("load i32, {POINTER} %last"));
        let sum = self.sum_of_ends(&Array { address, last });
        self.convert(int(32), &sum, ty)
    }

    /// A scalar that is made from an array which lives only while another expression is computed.
    pub(super) fn with_temporary_array(&mut self, ty: Ty, depth: u32) -> String {
        self.declare("void", "stackrestore.p5", POINTER);
        let saved = self.call(POINTER, "stacksave.p5", &[]);
        let (array, other) = (self.allocate(), self.expression(int(32), depth));
        let sum = self.sum_of_ends(&array);
        self.line(format!("call void @llvm.stackrestore.p5({POINTER} {saved})"));
        let mixed = self.binary("xor", int(32), &sum, &other);
        self.convert(int(32), &mixed, ty)
    }

    fn allocate(&mut self) -> Array {
        let any = self.pick(&["%seed", "%lane", "2", ""]);
        let any = if any.is_empty() { self.variable(int(32)) } else { any.to_owned() };
        let last = self.binary("and", int(32), &any, "7");
        let (length, counter) = (self.binary("add", int(32), &last, "1"), self.pick(&[8, 32, 64]));
        let length =
            if any == "2" { "3".into() } else { self.convert(int(32), &length, int(counter)) };
        let align = self.pick(&[4, 4, 16, 64]);
        let address =
            self.value(format!("alloca i32, i{counter} {length}, align {align}, addrspace(5)"));
        // The low bits of the address must be zero.
        let number = self.value(format!("ptrtoint {POINTER} {address} to i32"));
        let excess = self.binary("and", int(32), &number, &(align - 1).to_string());
        for index in ["0", &last] {
            let value = self.variable(int(32));
            let value = self.binary("add", int(32), &value, &excess);
            let element =
                self.value(format!("getelementptr i32, {POINTER} {address}, i32 {index}"));
            self.line(format!("store i32 {value}, {POINTER} {element}"));
        }
        Array { address, last }
    }

    fn sum_of_ends(&mut self, Array { address, last }: &Array) -> String {
        let end = self.value(format!("getelementptr i32, {POINTER} {address}, i32 {last}"));
        let [first, last] =
            [address, &end].map(|at| self.value(format!("load i32, {POINTER} {at}")));
        self.binary("add", int(32), &first, &last)
    }
}

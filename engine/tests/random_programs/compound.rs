//! Instructions on vectors, pairs and addresses, which code folds and not rules.

use crate::generate::{BINARY, BOOL, Generator, Ty};

const CHECKED: &[&str] = &["uadd", "sadd", "usub", "ssub", "umul", "smul"];

impl Generator {
    pub(crate) fn vector_instruction(&mut self) {
        let (Ty::Int(width), element) = (self.narrow, self.narrow) else { unreachable!() };
        let ty = Ty::Vector(width);
        let (a, b, lane) = (self.operand(ty), self.second(ty), self.pick(&[0, 0, 0, 1, 1, 1, 2]));
        match self.below(7) {
            0 | 1 => {
                let scalar = self.second(element);
                self.emit(ty, format!("insertelement {ty} {a}, {element} {scalar}, i32 {lane}"));
            }
            2 | 3 => self.emit(element, format!("extractelement {ty} {a}, i32 {lane}")),
            4 => {
                let [low, high] = [(); 2].map(|()| self.pick(&["0", "1", "2", "3", "poison"]));
                let mask = format!("<2 x i32> <i32 {low}, i32 {high}>");
                self.emit(ty, format!("shufflevector {ty} {a}, {ty} {b}, {mask}"));
            }
            _ => {
                let (opcode, flags) = self.pick(BINARY);
                self.twins(ty, opcode, flags, format!("{ty} {a}, {b}"));
            }
        }
    }

    /// A pair, of which one member or both are read.
    pub(crate) fn pair(&mut self, ty: Ty, a: String, b: String) {
        let (name, pair) = (self.name("%pair"), format!("{{{ty}, i1}}"));
        let made = if self.one_in(6) {
            format!("insertvalue {pair} zeroinitializer, {ty} {a}, 0")
        } else {
            let (kind, [a, b]) = (self.pick(CHECKED), self.pick(&[[&a, &b], [&a, &b], [&b, &a]]));
            format!("call {pair} @llvm.{kind}.with.overflow.{ty}({ty} {a}, {ty} {b})")
        };
        self.line(format!("{name} = {made}"));
        for &index in self.pick::<&[usize]>(&[&[0], &[1], &[1], &[0, 1], &[1, 0]]) {
            self.emit([ty, BOOL][index], format!("extractvalue {pair} {name}, {index}"));
        }
    }

    /// A parameter, or an address some steps away from one.
    pub(crate) fn pointer(&mut self) -> String {
        let mut pointer = self.pick(&["%p", "%q"]).to_owned();
        for _ in 0..self.pick(&[0, 0, 0, 0, 0, 0, 1, 2]) {
            let (name, flags) = (self.name("%at"), self.pick(&["", "inbounds", "inbounds", "nuw"]));
            let (step, index) = (self.pick(&["i8", "i16", "i16"]), self.pick(&[0, 1, 2, -1, 127]));
            self.line(format!("{name} = getelementptr {flags} {step}, ptr {pointer}, i8 {index}"));
            pointer = name;
        }
        pointer
    }
}

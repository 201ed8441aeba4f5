//! Instructions that tempt the e-graph to misplace an access, cross a phi or leak a fact.

use crate::generate::{BINARY, BOOL, Generator, Ty};

const BYTE: Ty = Ty::Int(8);

impl Generator {
    /// Two stack slots with known contents, for accesses that cannot alias.
    pub(crate) fn stack_slots(&mut self) {
        for slot in ["%s", "%t"] {
            self.line(format!("{slot} = alloca [4 x i8], align 4"));
            self.line(format!("store i32 {}, ptr {slot}, align 4", 0x0102_0304));
        }
    }

    /// Mostly one that was used before.
    fn address(&mut self) -> String {
        let base = self.pick(&["%p", "%p", "%q", "%s", "%s", "%t"]);
        let mut address = base.to_owned();
        for _ in 0..self.pick(&[0, 0, 1, 1, 2]) {
            let (name, flags) = (self.name("%at"), self.pick(&["", "inbounds", "nuw"]));
            let steps = ["i8, ptr @, i64 1", "i8, ptr @, i32 1", "[2 x i8], ptr @, i64 0, i64 1"];
            let step = match self.below(8) {
                0 => format!("i8, ptr @, i8 {}", self.small_index()),
                1 => "i16, ptr @, i64 0".into(),
                _ => self.pick(&steps).into(),
            };
            self.line(format!("{name} = getelementptr {flags} {}", step.replace('@', &address)));
            address = name;
        }
        address
    }

    fn small_index(&mut self) -> String {
        let (index, name) = (self.operand(BYTE), self.name("%index"));
        self.line(format!("{name} = and i8 {index}, 1"));
        name
    }

    /// A few accesses in a row, to two or three addresses.
    pub(crate) fn accesses(&mut self) {
        let addresses = [(); 3].map(|()| self.address());
        for _ in 0..2 + self.below(5) {
            let address = &addresses[self.pick(&[0, 0, 0, 1, 1, 2])];
            let ty = self.pick(&[BYTE, BYTE, BYTE, Ty::Int(16)]);
            let volatile = if self.one_in(24) { "volatile" } else { "" };
            if self.one_in(2) {
                self.emit(ty, format!("load {volatile} {ty}, ptr {address}, align 1"));
            } else {
                let value = self.second(ty);
                self.line(format!("store {volatile} {ty} {value}, ptr {address}, align 1"));
            }
        }
    }

    /// A condition that says something of a recent value.
    pub(crate) fn telling_condition(&mut self) -> String {
        let ty = self.narrow;
        let (a, b) = (self.operand(ty), self.second(ty));
        let tested = match self.pick(&["", "", "and", "add"]) {
            "" => a,
            opcode => {
                let constant = self.constant(ty);
                self.emit(ty, format!("{opcode} {ty} {a}, {constant}"));
                self.newest()
            }
        };
        let predicate = self.pick(&["eq", "ne", "ult", "ugt", "ule", "slt", "sgt", "sge"]);
        let bound = if self.one_in(2) { self.constant(ty) } else { b };
        self.emit(BOOL, format!("icmp {predicate} {ty} {tested}, {bound}"));
        if self.one_in(4) {
            let (first, second) = (self.newest(), self.telling_condition());
            let joined = self.pick(&["and i1 @, #", "or i1 @, #", "select i1 @, i1 #, i1 false"]);
            self.emit(BOOL, joined.replace('@', &first).replace('#', &second));
        }
        self.newest()
    }

    pub(crate) fn assumption(&mut self) {
        let condition = self.telling_condition();
        self.line(format!("call void @llvm.assume(i1 {condition})"));
    }

    /// What each side of a branch may do to its value last, with `@` for that value.
    pub(crate) fn common_step(&mut self, ty: Ty) -> Option<String> {
        let (opcode, other) = (self.pick(BINARY).0, self.second(ty));
        self.one_in(2).then(|| format!("{opcode} {ty} @, {other}"))
    }

    /// A struct that is built, changed and read.
    pub(crate) fn aggregate(&mut self, ty: Ty) {
        let pair = format!("{{{ty}, {ty}}}");
        let mut whole = self.pick(&["poison", "zeroinitializer"]).to_owned();
        for _ in 0..1 + self.below(4) {
            let (name, member, index) = (self.name("%whole"), self.second(ty), self.below(2));
            self.line(format!("{name} = insertvalue {pair} {whole}, {ty} {member}, {index}"));
            whole = name;
            if self.one_in(2) {
                let index = self.below(2);
                self.emit(ty, format!("extractvalue {pair} {whole}, {index}"));
            }
        }
    }
}

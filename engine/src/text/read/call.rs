//! Reads calls. A call to an intrinsic for which some crate has declared an op gives that op, if
//! the types fit. Any other gives a [`Call`], or is passed through as text.

use smallvec::SmallVec;

use super::attribute::Place;
use super::verbatim::Hole;
use super::{Reader, Result};
use crate::ir::{Attributes, Bundle, Call, CallAttributes, Callee, Compound, Constant};
use crate::ir::{Function, Global, GlobalKind, Kind, Operands, Tail, Type, Value, ValueId};
use crate::op::{Effect, Flags, Op};
use crate::text::lexer::{Token, TokenKind};
use crate::verify;

/// What stands before the arguments.
enum Written {
    Global(Token),
    Value(ValueId),
    Asm(String),
}

/// A call as far as it has been read.
#[derive(Default)]
struct Site {
    operands: Operands,
    types: SmallVec<[Type; 4]>,
    attributes: CallAttributes,
    /// Something about it fits no [`Call`], so it is passed through.
    is_irregular: bool,
    /// Its metadata is the name of a register.
    names_register: bool,
}

impl<'a> Reader<'a> {
    /// The rest of a `call`, `invoke` or `callbr`.
    pub(super) fn call(&mut self, first: Token, opcode: &'static str, tail: Tail) -> Result<Value> {
        let (flags, convention) = (self.flags(Flags::FAST_MATH)?, self.convention()?);
        let mut site = Site::default();
        site.attributes.result = self.value_attributes(Place::Result)?;
        let program_space = self.module.types.layout().program_space();
        let space = self.address_space()?.unwrap_or(program_space);
        site.is_irregular = opcode != "call" || space != program_space;
        let written_type = self.any_type()?;
        let callee = self.callee(Type::pointer(space))?;
        site.names_register = matches!(callee, Written::Global(token)
            if self.after_sigil(token).starts_with("llvm.read_register"));
        self.arguments(&mut site)?;
        let (ty, variadic) = self.result_type(first, written_type, &site.types)?;
        site.attributes.function = self.function_attributes()?;
        let bundles = self.bundles(&mut site.operands)?;
        self.destinations(opcode)?;

        let name = match callee {
            Written::Global(token) => self.after_sigil(token),
            _ => "",
        };
        if name.starts_with("llvm.dbg.") && ty == Type::VOID && opcode == "call" {
            return self.debug_value(first);
        }
        if site.is_irregular {
            return self.pass_through(first, opcode, ty, Effect::Writes);
        }
        let is_plain = bundles.is_empty()
            && variadic.is_none()
            && tail != Tail::Must
            && !site.attributes.function.has("strictfp");
        let kind = match is_plain.then(|| self.intrinsic(name, &site, ty, flags)).flatten() {
            Some(op) => Kind::Op(op),
            None => {
                let callee = self.resolve(callee, &mut site, ty, space)?;
                let mut call =
                    Call { bundles, convention, variadic, ..Call::new(callee, site.types.len()) };
                let target = call.target().map(|id| &self.module[id]);
                let declared = target.and_then(Global::function).map(|it| &it.attributes);
                call.classify(
                    name,
                    [&site.attributes.function, declared.unwrap_or(Attributes::NONE)],
                );
                Kind::Call(Box::new(call))
            }
        };
        let mut value = Value { operands: site.operands, flags, tail, ..Value::new(kind, ty, &[]) };
        if !site.attributes.is_empty() {
            value.promise(&site.attributes.result);
            value.notes_mut().attributes = site.attributes;
        }
        Ok(value)
    }

    fn callee(&mut self, ty: Type) -> Result<Written> {
        let token = self.token;
        if token.kind == TokenKind::Global {
            if !self.after_sigil(token).starts_with("llvm.") {
                self.check_address(self.global_id(token)?, ty, token)?;
            }
            return Ok(Written::Global(self.advance()));
        }
        if !self.eat_word("asm") {
            return self.value(ty).map(Written::Value);
        }
        while matches!(self.word(), "sideeffect" | "alignstack" | "inteldialect" | "unwind") {
            self.advance();
        }
        self.string()?;
        self.expect(b',')?;
        self.string()?;
        self.verbatim(token.start).map(Written::Asm)
    }

    fn resolve(
        &mut self,
        written: Written,
        site: &mut Site,
        ty: Type,
        space: u32,
    ) -> Result<Callee> {
        match written {
            Written::Asm(text) => Ok(Callee::Asm(text.into())),
            // With typed pointers, a function was often called through a cast.
            Written::Value(id) => match self.scope.body[id].constant() {
                Some(&Constant::Global(target)) => Ok(Callee::Global(target)),
                _ => {
                    site.operands.push(id);
                    Ok(Callee::Indirect)
                }
            },
            Written::Global(token) => {
                let (name, module) = (self.after_sigil(token), &mut self.module);
                let key = super::index::Name::new(name);
                // An intrinsic needs no declaration.
                let id = self.index.globals.entry(key).or_insert_with(|| {
                    let function = GlobalKind::Function(Function::new(&site.types, ty));
                    let mut global = Global { address_space: space, ..Global::new(name, function) };
                    global.spelling.is_implicit = true;
                    module.add(global)
                });
                Ok(Callee::Global(*id))
            }
        }
    }

    fn arguments(&mut self, site: &mut Site) -> Result<()> {
        self.expect(b'(')?;
        self.list(b')', |reader| {
            if reader.eat_dots()? {
                site.is_irregular = true;
                return Ok(());
            }
            let ty = reader.ty()?;
            // After `metadata` may stand a type.
            let place =
                if reader.is_opaque(ty, "metadata") { Place::Result } else { Place::Argument };
            let attributes = reader.value_attributes(place)?;
            if !attributes.is_empty() {
                site.attributes.arguments.resize(site.types.len(), Attributes::default());
                site.attributes.arguments.push(attributes);
            }
            site.types.push(ty);
            if !reader.is_opaque(ty, "metadata") {
                return reader.value(ty).map(|id| site.operands.push(id));
            }
            reader.count_item()?;
            let (start, holes) = (reader.token.start, reader.scope.holes.len());
            reader.metadata_operand()?;
            if reader.scope.holes.len() > holes {
                site.is_irregular = true;
            } else {
                let node =
                    Constant::Opaque(reader.metadata_argument(start, site.names_register)?.into());
                site.operands.push(reader.scope.body.add_constant(ty, node));
            }
            Ok(())
        })
    }

    /// The type of the result, and that of the function if it is variadic.
    fn result_type(
        &self,
        first: Token,
        written: Type,
        arguments: &[Type],
    ) -> Result<(Type, Option<Type>)> {
        let Some(Compound::Function(signature)) = self.module.types.get(written) else {
            return Ok((written, None));
        };
        let fits = match signature.variadic {
            true => arguments.starts_with(&signature.params),
            false => *arguments == *signature.params,
        };
        if !fits {
            return self
                .fail_at(first.start, format!("the arguments do not fit {}", self.show(written)));
        }
        Ok((signature.result, signature.variadic.then_some(written)))
    }

    fn bundles(&mut self, operands: &mut Operands) -> Result<Vec<Bundle>> {
        let mut bundles = Vec::new();
        if self.eat(b'[') {
            self.list(b']', |reader| {
                let (tag, before) = (reader.string()?, operands.len());
                reader.expect(b'(')?;
                reader.list(b')', |reader| {
                    let (ty, start) = (reader.ty()?, reader.token.start);
                    if !reader.is_opaque(ty, "metadata") {
                        return reader.value(ty).map(|id| operands.push(id));
                    }
                    reader.skip_node()?;
                    let node = Constant::Opaque(reader.verbatim(start)?.into());
                    let id = reader.scope.body.add_constant(ty, node);
                    reader.scope.holes.push(Hole::value(start, reader.previous_end, id));
                    operands.push(id);
                    Ok(())
                })?;
                let tag = String::from_utf8_lossy(&tag).into();
                bundles.push(Bundle { tag, inputs: operands.len() - before });
                Ok(())
            })?;
        }
        Ok(bundles)
    }

    fn destinations(&mut self, opcode: &str) -> Result<()> {
        if opcode == "call" {
            return Ok(());
        }
        self.expect_word("to")?;
        self.label()?;
        if opcode == "callbr" {
            return self.labels();
        }
        self.expect_word("unwind")?;
        self.label().map(drop)
    }

    fn intrinsic(&mut self, name: &'a str, site: &Site, ty: Type, flags: Flags) -> Option<Op> {
        let super::index::Index { intrinsics, globals, .. } = &mut self.index;
        let ops = intrinsics.entry(name).or_insert_with(|| Op::of_intrinsic(name));
        let (types, body) = (&self.module.types, &self.scope.body);
        let keeps_effects = |op: Op| {
            let global = globals.get(&super::index::Name::new(name));
            let declared = global.and_then(|id| self.module.globals.get(id.index())?.function());
            let declared = declared.map_or(Attributes::NONE, |it| &it.attributes);
            Call::may_become(op, name, ty, [&site.attributes.function, declared])
        };
        let fits = |&op: &Op| {
            let mut operands = site.operands.iter().enumerate();
            op.flags().contains(flags)
                && verify::is_op_call(types, op, &site.types, ty)
                && operands.all(|(index, &id)| !op.is_immediate(index) || body[id].bits().is_some())
                && (op.is_built_in() || keeps_effects(op))
        };
        ops.iter().copied().find(fits)
    }
}

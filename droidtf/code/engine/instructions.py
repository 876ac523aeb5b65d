"""The value that each kind of instruction defines."""

from droidtf.code import ir
from droidtf.code.engine import arithmetic, dispatch, fields, frames
from droidtf.code.engine.evaluator import Evaluator
from droidtf.code.engine.values import UNKNOWN, Frame, Instance, Site, TypeName, Unknown, Value, with_kind


class InstructionEvaluator(Evaluator):
    def read_field(self, site: Site, access: ir.GetField) -> Value:
        return fields.read(self, site, access)

    def caller_of(self, frame: Frame) -> Site | None:
        return frames.caller_of(self, frame)

    def _define(self, site: Site) -> Value:
        # The commonest come first.
        match step := site.instruction:
            case ir.Invoke():
                return dispatch.invoke(self, site)
            case ir.GetField():
                return fields.read(self, site, step)
            case ir.Argument():
                return frames.argument(self, site, step)
            case ir.Copy():
                return self.read(site, step.source)
            case ir.Constant():
                return with_kind(arithmetic.held_as(step.value, step.kind), step.kind)
            case ir.Binary():
                return self._compute(site, step)
            case ir.This():
                return frames.this(self, site.frame)
            case ir.ClassLiteral(type=type_):
                return TypeName(type_)
            case ir.Cast(source=source, type=type_, kind=kind, source_kind=source_kind):
                operand = self.dialect.operand(self.read(site, source), source_kind, self.index.program)
                return with_kind(self.dialect.convert(operand, type_), kind)
            case ir.TypeTest(inputs=(subject,), type=str(type_)) if self.index.app_class(type_):
                return self._is_instance(self.read(site, subject), type_)
            case ir.Opaque():
                return UNKNOWN
        return dispatch.invoke(self, site)

    def _compute(self, site: Site, step: ir.Binary) -> Value:
        first = self.size(site, step.left)
        if isinstance(first, Unknown) and step.operator != "+":
            return UNKNOWN
        operands = (first, self.size(site, step.right))
        left, right = (self.dialect.operand(each, step.kind, self.index.program) for each in operands)
        return arithmetic.apply(self.dialect, step.operator, left, right, step.kind)

    def _is_instance(self, value: Value, type_: str) -> Value:
        if not isinstance(value, Instance) or value.site is None:
            return UNKNOWN
        return int(any(class_.name == type_ for class_ in self.index.lineage(value.type)))

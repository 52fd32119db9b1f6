"""How the passes of a loop depend on each other, which tells whether it has to be a loop."""

from collections.abc import Iterable
from typing import NamedTuple

from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Body, Op, Value

SAME, LINEAR, MATRIX, OTHER = "same", "linear", "matrix", "other"
SUM, PRODUCT, WRITE, SCATTER = "sum", "prod", "write", "scatter"

# Ops that fold a value into a carry, and the method of an array that does it for all at once.
_FOLDS = {"add": SUM, "add_any": SUM, "sub": SUM, "mul": PRODUCT, "div": PRODUCT}
_FOLDS |= {"max": "max", "min": "min", "and": "all", "or": "any"}
_FOLDS |= dict.fromkeys(("scatter", "dynamic_update_slice"), WRITE)
_FOLDS |= {f"scatter-{name}": SCATTER for name in ("add", "sub", "mul", "min", "max")}
_ON_FIRST_OPERAND = ("sub", "div", "scatter", "dynamic_update_slice")
_LINEAR_FORMS = (SAME, SUM, PRODUCT, LINEAR, MATRIX)
_MIXING = ("slice", "concatenate", "reduce_sum", "broadcast_in_dim", "pad", "stack", "unstack")
_MAX_DEPTH = 4  # The body of an inner loop is gone through twice.


class Form(NamedTuple):
    """How a value follows from the carries that a pass begins with."""

    how: str
    carry: Value | None = None  # The only one that it follows from.


_OTHER = Form(OTHER)


class Dependence:
    def __init__(self, loop: Op) -> None:
        self.parts = parts = flow.parts_of(loop)
        changing = [carry for carry in parts.carries if carry.new is not carry.old]
        self.counters = [carry for carry in changing if _is_counter(carry, parts)]
        self.state = [carry for carry in changing if carry not in self.counters]
        # A value that needs no earlier pass has no form.
        self.forms = {carry.old: Form(SAME, carry.old) for carry in self.state}
        counts = {carry.old for carry in self.counters}
        self._own_reads = {op for one in self.state for op in _reads_of_own_row(one, counts)}
        self._follow(parts.body, 0)
        self._is_stopped_by_state = False
        for test in (body for body in loop.bodies if body is not parts.body):
            tested = test.parameters[loop.params["cond_nconsts"] :]
            pairs = zip(tested, parts.carries, strict=True)
            self._is_stopped_by_state = any(
                value.users or value.returned_by for value, carry in pairs if carry in self.state
            )

    @property
    def folds(self) -> list[str] | None:
        """How independent passes collect their results. None if a pass needs an earlier one."""
        stacked = (inner for _, inner in self.parts.outputs)
        if self._is_stopped_by_state or any(value in self.forms for value in stacked):
            return None
        forms = [(self.forms[one.new], one) for one in self.state if one.new in self.forms]
        folding = set(_FOLDS.values())
        if all(form.how in folding and form.carry is carry.old for form, carry in forms):
            return list(dict.fromkeys(form.how for form, _ in forms))
        return None

    @property
    def recurrence(self) -> str:
        """LINEAR if each new carry is `a * old + b`, MATRIX if it is `A @ old + b`, else OTHER."""
        forms = [(self.forms[one.new], one) for one in self.state if one.new in self.forms]
        is_linear = all(form.how in _LINEAR_FORMS for form, _ in forms)
        if self._is_stopped_by_state or not forms or not is_linear:
            return OTHER
        is_mixed = any(form.how == MATRIX or form.carry is not one.old for form, one in forms)
        return MATRIX if is_mixed else LINEAR

    def _follow(self, body: Body, depth: int) -> None:
        for op in body.ops:
            if op in self._own_reads or not any(value in self.forms for value in op.operands):
                continue
            if op.primitive == "cond" and op.operands[0] not in self.forms:
                self._through_branches(op, depth)
            elif op.primitive == "scan" and depth < _MAX_DEPTH:
                self._through_loop(op, depth)
            else:
                self.forms.update(dict.fromkeys(op.results, self._form(op)))

    def _through_branches(self, op: Op, depth: int) -> None:
        for body in op.bodies:
            self._pass_on(zip(op.operands[1:], body.parameters, strict=True))
            self._follow(body, depth)
        for at, result in enumerate(op.results):
            if form := _either([self.forms.get(body.results[at]) for body in op.bodies]):
                self.forms[result] = form

    def _through_loop(self, op: Op, depth: int) -> None:
        parts = flow.parts_of(op)
        self._pass_on([*parts.constants, *((one.start, one.old) for one in parts.carries)])
        self.forms.update({inner: _OTHER for outer, inner in parts.inputs if outer in self.forms})
        self._follow(parts.body, depth + 1)
        self._pass_on((one.new, one.old) for one in parts.carries)
        known = len(self.forms)
        self._follow(parts.body, depth + 1)
        if len(self.forms) > known:  # Still spreading, so any result may depend on the state.
            self.forms.update(dict.fromkeys(op.results, _OTHER))
            return
        self._pass_on((one.new, one.end) for one in parts.carries)
        self.forms.update({outer: _OTHER for outer, inner in parts.outputs if inner in self.forms})

    def _pass_on(self, pairs: Iterable[tuple[Value, Value]]) -> None:
        self.forms.update({to: self.forms[given] for given, to in pairs if given in self.forms})

    def _form(self, op: Op) -> Form:
        name, given = op.primitive, [self.forms.get(value) for value in op.operands]
        first, *others = forms = [form for form in given if form]
        if name in ("convert_element_type", "copy", "copy_p"):
            is_rounded = op.result.dtype[:3] != op.operands[0].dtype[:3]
            return _OTHER if is_rounded else first
        if name == "select_n":
            return _OTHER if given[0] else _either(given[1:]) or _OTHER
        is_misplaced = name.startswith(_ON_FIRST_OPERAND) and not given[0]
        fold = _FOLDS.get(name)
        if fold and first.how in (SAME, fold) and not (others or is_misplaced):
            return Form(fold, first.carry)
        if any(form.how not in _LINEAR_FORMS for form in forms):
            return _OTHER
        is_scaling = name in ("mul", "div", "neg", "dot_general") and not (others or is_misplaced)
        if name in _MIXING or flow.is_view(op) or (is_scaling and name == "dot_general"):
            return Form(MATRIX)
        return _linear(forms) if is_scaling or fold == SUM else _OTHER


def _linear(forms: list[Form]) -> Form:
    carries = {form.carry for form in forms}
    is_mixed = len(carries) > 1 or any(form.how == MATRIX for form in forms)
    return Form(MATRIX) if is_mixed else Form(LINEAR, carries.pop())


def _either(choices: list[Form | None]) -> Form | None:
    """Return the form of a value that is one of `choices`, where the state does not say which."""
    if not (forms := [form for form in choices if form]):
        return None
    changed = {form for form in forms if form.how != SAME} or set(forms)
    if all(choices) and len(changed) == 1 and len({form.carry for form in forms}) == 1:
        return changed.pop()
    return _linear(forms) if all(form.how in _LINEAR_FORMS for form in forms) else _OTHER


def _reads_of_own_row(carry: flow.Carry, counts: set[Value]) -> list[Op]:
    """Return the reads in `x.at[i].set(f(x[i]))`, which see nothing that another pass wrote."""
    if (write := carry.new.maker) is None or (row := _row(write)) not in counts:
        return []
    reads = (op for op in carry.old.users if op.primitive == "dynamic_slice")
    return [op for op in reads if _row(op) is row] if write.operands[0] is carry.old else []


def _row(op: Op) -> Value | None:
    """Return the index of the one row that an op reads or writes."""
    name, operands = op.primitive, op.operands
    if name == "dynamic_slice" and op.result.shape[:1] == (1,):
        index = operands[1]
    elif name == "dynamic_update_slice" and operands[1].shape[:1] == (1,):
        index = operands[2]
    elif name.startswith("scatter") and operands[1].size == 1:
        axes = op.params["dimension_numbers"]
        if not axes["scatter_dims_to_operand_dims"] == axes["inserted_window_dims"] == [0]:
            return None
        index = operands[1]
    else:
        return None
    return _unwrapped(flow.source(index))


def _unwrapped(index: Value) -> Value:
    """JAX wraps a negative index around, with a choice between `i` and `i + n`."""
    if (choice := index.maker) is None or choice.primitive != "select_n":
        return index
    test = choice.operands[0].maker
    is_wrapped = test and test.primitive == "lt" and test.operands[1].literal == 0
    return flow.source(choice.operands[1]) if is_wrapped else index


def _is_counter(carry: flow.Carry, parts: flow.LoopParts) -> bool:
    """Tell a single number that goes up or down by the same step, and so follows from the pass."""
    op = carry.new.maker
    if op is None or op.primitive not in ("add", "sub") or carry.old.shape:
        return False
    steps = [value for value in op.operands[op.primitive == "sub" :] if value is not carry.old]
    if carry.old not in op.operands or len(steps) != 1:
        return False
    return steps[0].literal is not None or any(steps[0] is inner for _, inner in parts.constants)

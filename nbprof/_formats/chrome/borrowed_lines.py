"""Lines for the ops that a TPU's compiler has added, such as copies, which name none.

Each event holds its op's text, which names its operands. So an op can take the line of the one that
uses its result, or else of the one that made its input.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterable

from nbprof._formats.chrome.records import Form

Op = tuple[str, str]
"""A program, and a name in it."""

_NAME = re.compile(r"%([\w.-]+)")


def op_of(form: Form) -> Op:
    return form.details.get("hlo_module", ""), form.name


def lenders(forms: Iterable[Form]) -> dict[Op, Form]:
    """Return for the ops with no line the nearest op that has one."""
    ops = {op_of(form): form for form in forms if "long_name" in form.details}
    inputs, users = defaultdict[Op, list[Op]](list), defaultdict[Op, list[Op]](list)
    for op, form in ops.items():
        for name in _NAME.findall(form.details["long_name"].partition(" = ")[2]):
            if (operand := (op[0], name)) in ops:
                inputs[op].append(operand)
                users[operand].append(op)
    stated = {op for op, form in ops.items() if form.details.get("source")}
    found = {op: form for op, form in ops.items() if op in stated}
    for neighbours in (inputs, users):
        waiting = deque(found)
        while waiting:
            for other in neighbours[op := waiting.popleft()]:
                if other not in found:
                    found[other] = found[op]
                    waiting.append(other)
    return {op: form for op, form in found.items() if op not in stated}

"""Costly alternatives that are all computed, before one of them is chosen."""

import math
from collections import defaultdict
from collections.abc import Iterator

from nbprof._analysis.findings.compiled.advisor import place_of
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.structure.axes import unbroadcast, varying_axes
from nbprof._analysis.findings.compiled.waste.survey import Survey, is_costly
from nbprof._program.jaxpr import work
from nbprof._program.jaxpr.graph import Op, Value

_MAX_VISITED = 2000


def diagnose(survey: Survey) -> Iterator[Diagnosis]:
    # One condition may choose between two pytrees, with an op for each leaf.
    by_condition = defaultdict[tuple[object, ...], list[Op]](list)
    for op in survey.program.ops("select_n"):
        # `vmap` turns a `cond` into a select, which is a matter of batching.
        is_cond = bool(op.steps) and not {"cond", "switch"}.isdisjoint(op.steps[-1].entered)
        if op.phase == "forward" and not is_cond:
            condition = unbroadcast(op.operands[0])
            by_condition[condition, op.body, len(op.operands)].append(op)
    for selects in by_condition.values():
        count = len(selects[0].operands)
        sides = [
            _only_for_operands({op: op.operands[at] for op in selects}) for at in range(1, count)
        ]
        is_single = not varying_axes(selects[0].operands[0])
        yield from _chosen(survey, selects[0], sides, is_single=is_single)
    for op in survey.program.ops("dynamic_slice", "gather"):
        if stack := _stack_picked_from(op):
            sides = [_only_for_operands({stack: value}) for value in stack.operands]
            yield from _chosen(survey, op, sides, is_single=op.primitive == "dynamic_slice")


def _stack_picked_from(op: Op) -> Op | None:
    """Recognise `jnp.stack([f(x), g(x)])[i]`."""
    stacked: Value = op.operands[0]
    stack = stacked.maker
    if stack is None or stack.primitive not in ("stack", "concatenate") or stacked.returned_by:
        return None
    is_one = op.result.size * len(stack.operands) == stacked.size
    return stack if is_one and stacked.users == [op] and op.phase == "forward" else None


def _chosen(
    survey: Survey, choice: Op, sides: list[list[Op]], *, is_single: bool
) -> Iterator[Diagnosis]:
    program = survey.program
    sides = [[op for op in side if op not in survey.invariant] for side in sides]
    # What one function of JAX's computes and then selects from, as `cholesky` does, is its affair.
    place = place_of(choice)
    costly = [side for side in sides if any(is_costly(x) and place_of(x) != place for x in side)]
    # Libraries mask one side on purpose, so that `vmap` can take their code.
    if len(costly) < (1 if is_single and not program.library(choice) else 2):
        return
    ops = [op for side in costly for op in side]
    weights = [program.time(side).ns for side in costly]
    if not any(weights):
        weights = [sum(map(work.effort, side)) for side in costly]
    # Which side is taken is not known, so only what is saved in any case is promised.
    saving = 1 - max(weights) / (sum(weights) or math.nan)
    lead = survey.heaviest(op for op in ops if is_costly(op))
    many = "Both branches of a `where` are"
    if len(sides) > 2:
        many = f"All {len(costly)} branches of a choice are"
    cause = (
        f"Choosing {choice.result} is not lazy: every alternative is evaluated in full first, "
        f"including {lead.result} from `{lead.primitive}`. The ones that are not taken are thrown "
        "away."
    )
    if is_single:
        cause += " One scalar makes the choice for the whole array."
        fix = (
            "Use `jax.lax.cond(condition, on_true, on_false)`, or `jax.lax.switch` for more "
            "branches, with the work inside the functions. Only the one that is taken then runs, "
            "unless `vmap` batches the condition."
        )
    else:
        fix = (
            "The choice differs by element, so `lax.cond` cannot skip the work. Select the inputs "
            "or the weights first and compute once, or sort the rows into a group for each branch."
        )
    texts = f"{many} computed, and only one is used", cause, fix
    found = survey.advise(choice, ops, *texts, related=[lead, *(side[0] for side in costly)])
    # This saving is a lower bound, so it holds however small it is.
    yield found._replace(saving=saving) if is_single and len(costly) > 1 else found


def _only_for_operands(given: dict[Op, Value]) -> list[Op]:
    """Return the ops that would not be needed if each of these ops did without one operand."""
    found: dict[Op, None] = {}

    def is_dropped(value: Value, user: Op) -> bool:
        return user in found or (given.get(user) is value and user.operands.count(value) == 1)

    todo = list(given.values())
    while todo and len(found) < _MAX_VISITED:
        if (op := todo.pop().maker) is None or op in found:
            continue
        is_kept = any(made.returned_by for made in op.results)
        if not is_kept and all(is_dropped(x, user) for x in op.results for user in x.users):
            found[op] = None
            todo += op.operands
    return list(found)

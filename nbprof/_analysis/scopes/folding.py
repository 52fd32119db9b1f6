"""Folds the scopes that differ only in a number, such as `layer_0` to `layer_11`, into one."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from nbprof._analysis.scopes.tree import Amounts, Scope, Tree

_LAST_NUMBER = re.compile(r"(.*?)(\d{1,9})(\D*)", re.DOTALL)
_FEWEST_LEAVES = 3  # Two layers of one class are mostly two different things.


class Fold:
    """Scopes that are shown as one row. Beneath it, their children of one name are summed."""

    def __init__(
        self, tree: Tree, name: str, outer: str, scopes: list[Scope], members: Iterable[str] = ()
    ) -> None:
        self.tree, self._outer, self._members = tree, outer, list(members)
        self.name, self.scopes = name, scopes
        self.path = f"{outer}/{name}" if outer else name

    @cached_property
    def amounts(self) -> Amounts:
        total = Amounts()
        for scope in self.scopes:
            total.add(scope.amounts)
        return total

    @property
    def copies(self) -> int:
        return min(scope.copies for scope in self.scopes)

    @property
    def weight(self) -> float:
        return self.tree.weight(self.amounts)

    @cached_property
    def members(self) -> list["Fold"]:
        """One for each of the names that it folds, by number. It is empty if it folds none."""
        named = _by_name(self.scopes)
        return [Fold(self.tree, name, self._outer, named[name]) for name in self._members]

    @cached_property
    def children(self) -> list["Fold"]:
        """The largest first, but for what lies in no scope."""
        named = _by_name(child for scope in self.scopes for child in scope.children.values())
        alike = defaultdict[tuple[str, str], list[tuple[int, str]]](list)
        for name in named:
            if found := _LAST_NUMBER.fullmatch(name):
                alike[found[1], found[3]].append((int(found[2]), name))
        folds = []
        for (start, end), numbered in alike.items():
            numbered.sort()
            names = [name for _, name in numbered]
            is_nested = all(named[name][0].children for name in names)
            if len(names) >= (2 if is_nested else _FEWEST_LEAVES):
                label = f"{start}{numbered[0][0]}…{numbered[-1][0]}{end}"
                scopes = [scope for name in names for scope in named.pop(name)]
                folds.append(Fold(self.tree, label, self.path, scopes, names))
        folds += [Fold(self.tree, name, self.path, scopes) for name, scopes in named.items()]
        return sorted(folds, key=lambda fold: (not fold.name, -fold.weight))


def folded(tree: Tree) -> Fold:
    return Fold(tree, "", "", [tree.root])


def _by_name(scopes: Iterable[Scope]) -> dict[str, list[Scope]]:
    named = defaultdict(list)
    for scope in scopes:
        named[scope.name].append(scope)
    return named

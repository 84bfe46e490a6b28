"""A name for the code that makes a result, so that the cache never serves an outdated one."""

import ast
from functools import cache
from importlib.metadata import version
from pathlib import Path

from .files import digest

PACKAGE = Path(__file__).parent


@cache
def code_version(*modules: str, libraries: tuple[str, ...] = ()) -> str:
    """A digest of our `modules`, of all of ours that they import, and of the `libraries`' versions.

    Comments, docstrings and layout do not count, and nor do modules that are not ours.
    """
    ours = (name.split(".")[1:] for name in modules if name.startswith(f"{PACKAGE.name}."))
    waiting = [PACKAGE.joinpath(*parts) for parts in ours]
    trees: dict[Path, str] = {}
    while waiting:
        stem = waiting.pop()
        path = stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")
        if path not in trees and path.is_file() and stem != PACKAGE:
            tree = ast.parse(path.read_bytes())
            for node in ast.walk(tree):
                if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                    node.value.value = None
                elif isinstance(node, ast.ImportFrom) and node.level:
                    imported = path.parents[node.level - 1].joinpath(
                        *(node.module or "").split(".")
                    )
                    waiting += [imported, *(imported / alias.name for alias in node.names)]
            trees[path] = ast.dump(tree)
    return digest(sorted(trees.values()), [version(name) for name in libraries])

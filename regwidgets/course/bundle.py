"""What another machine needs to run regwidgets as it runs here: its files and its versions."""

from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

import regwidgets
from regwidgets.course.grading import syntax
from regwidgets.course.layout import visible_files

# Students may reach for these whether or not the solution does.
_COMMON = ("sklearn", "seaborn")


def package_files() -> dict[str, bytes]:
    """The installed package, by path under a folder named ``package``."""
    home = Path(regwidgets.__file__).parent
    return {
        f"package/regwidgets/{path.as_posix()}": (home / path).read_bytes()
        for path in visible_files(home)
    }


def declared(extra: str = "") -> list[Requirement]:
    """What regwidgets requires on Linux, bare or with an extra."""
    return [
        requirement
        for requirement in map(Requirement, metadata.requires("regwidgets") or [])
        if not requirement.marker
        or requirement.marker.evaluate({"extra": extra, "sys_platform": "linux"})
    ]


def pinned(code: Iterable[str], extra: str = "") -> list[str]:
    """What regwidgets and the cells in `code` import, at the versions installed here."""
    trees = filter(None, map(syntax.parse, code))
    modules = {*_COMMON, *(name for tree in trees for name in syntax.modules(tree))}
    providers = metadata.packages_distributions()
    names = {requirement.name for requirement in declared(extra)}
    names |= {name for module in modules for name in providers.get(module, [])}
    return [_pin(name) for name in sorted(names - {"regwidgets", "voila"})]


def _pin(name: str) -> str:
    try:
        return f"{name}=={metadata.version(name)}"
    except metadata.PackageNotFoundError:  # The Linux-only ones, on another system.
        return name

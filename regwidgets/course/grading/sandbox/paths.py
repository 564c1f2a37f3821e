"""Which files a submission may read: Python and the system's programs, and nothing personal."""

import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

import regwidgets

_SYSTEM = (
    *("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share", "/usr/local/lib"),
    *("/usr/local/share/fonts", "/bin", "/lib", "/lib64", "/nix/store"),
    *("/etc/ld.so.cache", "/etc/localtime", "/etc/fonts", "/etc/mime.types", "/etc/os-release"),
    *("/dev/urandom", "/dev/random", "/dev/zero", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat"),
    *("/sys/devices/system/cpu", "/sys/fs/cgroup/cpu", "/sys/fs/cgroup/cpu.max"),
)


def readable_paths(hidden: Iterable[Path]) -> list[Path]:
    """The trees to allow, cut so that none of them holds a hidden path.

    ``sys.path`` is not allowed whole: an editable install puts the course folder on it. A tree
    *inside* a hidden one stays readable, as a virtual environment in the home folder must.
    """
    prefixes = {Path(sys.prefix), Path(sys.base_prefix)}
    roots = [
        *map(Path, _SYSTEM),
        *(prefix / part for prefix in prefixes for part in ("lib", "lib64", "pyvenv.cfg")),
        *(Path(entry) for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))),
        Path(sysconfig.get_path("stdlib")),
        Path(sys.executable),
        Path(regwidgets.__file__).parent,
    ]
    secrets = {path.resolve() for path in hidden}
    existing = {root.resolve() for root in roots if root.exists()}
    return sorted(path for root in existing for path in _without(root, secrets))


def _without(root: Path, secrets: set[Path]) -> Iterator[Path]:
    if root in secrets or root.is_symlink():
        return
    if any(root in secret.parents for secret in secrets):
        for child in root.iterdir():
            yield from _without(child, secrets)
    else:
        yield root

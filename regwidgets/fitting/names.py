"""Finding what a user named, and listing names in messages."""

from collections.abc import Iterable
from difflib import get_close_matches

from regwidgets.errors import ModelError

_MOST_LISTED = 12


def listing(names: Iterable[object]) -> str:
    """Join names as English does: ``a, b and c``."""
    words = [str(name) for name in names]
    if len(words) > _MOST_LISTED:
        words[_MOST_LISTED - 1 :] = [f"{len(words) - _MOST_LISTED + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def not_found(name: object, known: Iterable[str], kind: str, owner: str) -> ModelError:
    """Make the error for an unknown name, offering the nearest known one."""
    folded = {choice.casefold(): choice for choice in known}
    near = get_close_matches(str(name).casefold(), folded, n=1)
    if near:
        advice = f"Did you mean {folded[near[0]]!r}?"
    else:
        advice = f"The {kind}s are {listing(map(repr, folded.values())) or 'none'}."
    return ModelError(f"There is no {kind} {name!r} in {owner}. {advice}")


def resolve(name: object, known: Iterable[str], kind: str) -> str:
    """Match a term or column of a model, however its spaces, quotes and order were typed."""

    def key(text: str) -> list[str]:
        return sorted("".join(text.replace("`", "").replace('"', "'").split()).split(":"))

    choices = list(known)
    if name in choices:
        return str(name)
    matches = [choice for choice in choices if key(choice) == key(str(name))]
    if len(matches) != 1:
        raise not_found(name, choices, kind, "the model")
    return matches[0]

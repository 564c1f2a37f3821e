"""Each student's rows, noise and resamples. A stored format: see docs/variants.md.

Homework done under one release must grade the same under every later one, so nothing here may
change what it returns. Only SHA-256 and exact arithmetic enter.
"""

import hashlib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

FORMAT = "regwidgets-variant-1"
_WORDS_PER_DIGEST = 8


def normalise_id(text: object) -> str:
    """Return the form of a student id that picks the variant, or "" if there is no id.

    Examples
    --------
    >>> normalise_id("  AB123 "), normalise_id(40712), normalise_id(None)
    ('ab123', '40712', '')
    """
    if isinstance(text, bool) or not isinstance(text, str | Integral):
        return ""
    folded = unicodedata.normalize("NFKC", str(text)).casefold()
    return unicodedata.normalize("NFKC", folded).strip()


@dataclass(frozen=True)
class Variant:
    """Everything that is random for one student on one worksheet."""

    worksheet: str
    salt: str
    student: str

    def rows(self, total: int, count: int) -> NDArray[np.intp]:
        """Return the positions of this student's `count` rows among `total`, ascending."""
        digests = self._digests(("row",), range(total))
        return np.sort(np.array(sorted(range(total), key=digests.__getitem__)[:count], np.intp))

    def noise(self, column: int, total: int) -> NDArray[np.float64]:
        """Return a nearly standard normal value for each of `total` rows."""
        digests = b"".join(self._digests(("noise", str(column)), range(total)))
        words = np.frombuffer(digests, ">u2").reshape(total, 16)[:, :12]
        # A sum of twelve uniforms has variance 1, and needs no function whose last bit may vary.
        return (words.sum(axis=1, dtype=np.int64) - 6 * 65535) / 65536

    def resample(self, number: int, count: int) -> NDArray[np.intp]:
        """Return `count` positions among the student's `count` rows, drawn with replacement."""
        blocks = range(-(-count // _WORDS_PER_DIGEST))
        digests = b"".join(self._digests(("resample", str(number)), blocks))
        return (np.frombuffer(digests, ">u4")[:count] % count).astype(np.intp)

    def _digests(self, stream: tuple[str, ...], counters: Iterable[int]) -> list[bytes]:
        fields = (FORMAT, self.worksheet, self.salt, self.student, *stream, "")
        prefix = "\0".join(fields).encode("utf-8", "surrogatepass")
        return [hashlib.sha256(b"%b%d" % (prefix, counter)).digest() for counter in counters]

import json

import pytest

from regwidgets.errors import CourseError
from regwidgets.owned import MANIFEST, OwnedFolder


def test_untouched_files_are_refreshed_and_changed_ones_kept(tmp_path):
    OwnedFolder(tmp_path).update(dict.fromkeys(["same", "edited", "old", "old but edited"], b"1"))
    for name in ("edited", "old but edited", "theirs"):
        (tmp_path / name).write_bytes(b"mine")
    for _ in range(2):
        kept = OwnedFolder(tmp_path).update(dict.fromkeys(["same", "edited", "theirs"], b"2"))
        assert kept == ["edited", "theirs"]
    found = {path.name: path.read_bytes() for path in tmp_path.iterdir() if path.name != MANIFEST}
    assert found == {"same": b"2", "edited": b"mine", "old but edited": b"mine", "theirs": b"mine"}


def test_nothing_outside_the_folder_is_touched(tmp_path):
    folder, outside = tmp_path / "folder", tmp_path / "outside"
    OwnedFolder(outside).update({"file": b"1"})
    digest = json.loads((outside / MANIFEST).read_text())["files"]["file"]
    folder.mkdir()
    (folder / "link").symlink_to(outside)
    (folder / MANIFEST).write_text(json.dumps({"format": 1, "files": {"../outside/file": digest}}))
    assert OwnedFolder(folder).update({"link/file": b"2"}) == ["link/file"]
    assert (outside / "file").read_bytes() == b"1"


def test_a_damaged_manifest_is_named(tmp_path):
    (tmp_path / MANIFEST).write_text("{")
    with pytest.raises(CourseError, match="is damaged"):
        OwnedFolder(tmp_path)

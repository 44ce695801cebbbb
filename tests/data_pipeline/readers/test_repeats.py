import json

import pytest

from data_pipeline import InputWarning, open_corpus


def write(folder, name):
    folder.mkdir()
    rows = (
        {"article": f"Story {n} is here.", "highlights": "A story.", "id": name} for n in range(9)
    )
    (folder / "test-00000-of-00001.jsonl").write_text("\n".join(map(json.dumps, rows)))


def test_only_the_newest_of_hugging_faces_versions_is_read(tmp_path):
    for version in ("2.0.0", "10.0.0", "3.0.0"):
        write(tmp_path / version, version)
    with pytest.warns(InputWarning, match=r"reading only 10\.0\.0"):
        assert open_corpus(str(tmp_path)).split("test").ids() == ["10.0.0"] * 9


def test_many_repeated_rows_get_a_warning(tmp_path):
    for name in ("old", "new"):
        write(tmp_path / name, name)
    with pytest.warns(InputWarning, match="9 of the 18 rows repeat"):
        assert len(open_corpus(str(tmp_path)).split("test")) == 18

import runpy
import sys
from zipfile import ZipFile

import pytest

from mlcore import load_dataset
from mlcore.data.options import ReadingOptions
from mlcore.engine.fitting import fit_trial
from mlcore.engine.units import Trial
from mlcore.evaluation.thresholds import RULES
from mlcore.methods.registry import METHODS
from mlcore.models.script import Reading, rebuild_script
from mlcore.models.trained import TrainedModel, final_split
from tests.models.walks import LABELS, quick, walks


@pytest.fixture
def both_files(tmp_path, monkeypatch):
    """What the model writes, and what its script does."""

    def run(trial, reading, training_file, new_file):
        script, own, rebuilt = (tmp_path / name for name in ("rebuild.py", "own.csv", "new.csv"))
        TrainedModel.of(fit_trial(trial)).predict(new_file, out=own)
        script.write_text(rebuild_script(trial, reading), encoding="utf-8")
        monkeypatch.setattr(sys, "argv", list(map(str, [script, training_file, new_file, rebuilt])))
        runpy.run_path(str(script))
        return own.read_bytes(), rebuilt.read_bytes()

    return run


@pytest.mark.parametrize(
    ("name", "rule"), list(zip(METHODS, [*RULES] * len(METHODS), strict=False))
)
def test_the_script_writes_the_same_file(name, rule, data, training_file, new_file, both_files):
    method = METHODS[name]
    setting = method.defaults(data.n_labels) | quick(method)
    trial = Trial(data, method, setting, final_split(data), 7, rule)
    own, rebuilt = both_files(trial, Reading(), training_file, new_file)
    assert own == rebuilt
    assert own.count(b"\n") == 16


def test_the_script_reads_the_file_as_the_user_chose_whatever_its_names(both_files, tmp_path):
    tags, ignored = 'tag\'s """ {x} \\', "дождь"
    frame = walks().rename(columns={"rain": ignored})
    frame[tags] = [";".join(row.index[row == 1]) for _, row in frame[LABELS].iterrows()]
    frame = frame.drop(columns=LABELS)
    frame.to_csv(tmp_path / "tags.csv", index=False, encoding="cp1251")
    frame.to_csv(tmp_path / "rows.csv", index=False)
    data = load_dataset(tmp_path / "tags.csv", tags, ignore=[ignored], encoding="cp1251")
    trial = Trial(data, METHODS["llsf"], {}, final_split(data), 0)
    reading = Reading(ReadingOptions(ignore=[ignored], encoding="cp1251"))
    own, rebuilt = both_files(trial, reading, tmp_path / "tags.csv", tmp_path / "rows.csv")
    assert own == rebuilt


def test_the_script_keeps_a_hierarchy_that_comes_in_a_zip(both_files, tmp_path, new_file):
    parent, child, *others = LABELS
    listed = f'<label name="{parent}"><label name="{child}"/></label>'
    listed += "".join(f'<label name="{name}"/>' for name in others)
    with ZipFile(packed := tmp_path / "walks.zip", "w") as archive:
        archive.writestr("walks.csv", walks().to_csv(index=False))
        archive.writestr("walks.xml", f"<labels>{listed}</labels>")
    data = load_dataset(packed)
    trial = Trial(data, METHODS["br"], {}, final_split(data), 0, hierarchy=True)
    own, rebuilt = both_files(trial, Reading(is_packed=True), packed, new_file)
    assert trial.links
    assert own == rebuilt
    assert "TRAINING_FILE is a zip" in (tmp_path / "rebuild.py").read_text()

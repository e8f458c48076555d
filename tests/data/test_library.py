import subprocess
import sys

import numpy as np
import pytest

from mlcore import DatasetError, load_dataset
from mlcore.data.sources.catalogue import entries
from mlcore.data.sources.library import listed_sets, load_named
from sample_data.make_digits import make_digits
from sample_data.make_photos import make_photos
from sample_data.make_songs import make_songs
from tests.real_data import material

ROWS = "x,a,b\n1,0,1\n2,1,0"
XML = '<labels><label name="a"/><label name="b"/></labels>'


@pytest.mark.parametrize(
    ("name", "make"), [("photos", make_photos), ("songs", make_songs), ("digits", make_digits)]
)
def test_a_sample_is_what_its_script_makes(name, make):
    shipped, made = load_named(name), make()
    assert (shipped.fingerprint, shipped.label_names) == (made.fingerprint, made.label_names)


def test_the_photos_have_correlated_labels_and_a_rare_one():
    photos = load_named("photos")
    both = photos.Y.T @ photos.Y
    sea, beach, sunset, night = map(photos.label_names.index, ["sea", "beach", "sunset", "night"])
    assert both[sea, beach] / both[beach, beach] > 2 * photos.Y[:, sea].mean()
    assert both[sunset, night] == 0
    assert 0 < photos.Y.mean(axis=0).min() < 0.05


def test_the_default_sample_needs_no_heavy_import():
    code = "import sys, mlcore.data.sources.library as l; l.load_named('photos')"
    code += "; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "pooch", "openpyxl"}.intersection(imported)


def test_a_local_folder_is_listed_and_comes_before_the_catalogue(write, tmp_path, monkeypatch):
    for name in ("emotions/e-train", "emotions/e-test", "emotions/e", "few/p", "few/q", "loose"):
        write(f"sets/{name}.csv", ROWS)
    write("sets/emotions/e.xml", XML)
    write("sets/notes/README.md", "")
    monkeypatch.setenv("MLCORE_DATA", str(tmp_path / "sets"))
    local = [listed.name for listed in listed_sets() if listed.origin == "folder"]
    assert local == ["loose", "emotions", "few/p", "few/q"]
    data = load_named("emotions")
    assert (data.name, data.n_rows, data.n_train) == ("emotions", 4, 2)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(DatasetError, match=r"“photos”.*“yeast”"):
        load_named("../photos")


@pytest.mark.parametrize("entry", entries().values(), ids=entries())
def test_a_benchmark_set_has_its_published_figures(entry, monkeypatch):
    monkeypatch.setenv("MLCORE_DATA", str(material(f"data/{entry.name}").parent))
    data = load_named(entry.name)
    summary = data.describe()
    assert (summary.rows, summary.labels) == (entry.rows, entry.labels)
    assert summary.labelsets == entry.labelsets
    assert summary.cardinality == pytest.approx(entry.cardinality, abs=0.001)
    assert len(data.features) + len(data.identifiers) == entry.attributes
    assert list(data.identifiers) == (["protein"] if entry.name == "genbase" else [])
    is_sparse = entry.name in ("medical", "enron", "corel5k", "bibtex")
    assert isinstance(data.X, np.ndarray) != is_sparse


def test_arts1_stays_sparse():
    data = load_dataset(material("data/arts1/arts1.arff.gz"))
    assert (data.X.format, data.X.shape, data.n_labels) == ("csr", (7484, 23146), 26)
    assert data.describe().cardinality == pytest.approx(1.654, abs=0.001)


def test_mekas_own_files():
    assert load_dataset(material("data/meka/Enron.arff.bz2")).Y.shape == (1702, 53)
    with pytest.raises(DatasetError, match=r"“c-class”.*Multi-target"):
        load_dataset(material("data/meka/solar_flare.arff"))


def test_multi_target_data_in_the_folder_says_why_it_does_not_open(write, tmp_path, monkeypatch):
    text = (
        "@relation 'r: -C 2'\n@attribute a {0,1,2}\n@attribute b {0,1}\n@attribute x real\n@data\n"
    )
    write("sets/three.arff", text + "2,0,5")
    monkeypatch.setenv("MLCORE_DATA", str(tmp_path / "sets"))
    with pytest.raises(DatasetError, match="Multi-target"):
        load_dataset("three")

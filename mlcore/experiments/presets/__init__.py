"""The two papers' experiments as files, each with a quick form and with our recorded results."""

from pathlib import Path

from mlcore.experiments.experiment import Experiment
from mlcore.experiments.experiment_file import parse_experiment

STUDIES = ("lc-rakel", "mll-bct", "ablation", "sensitivity")
QUICK = "-quick"
PRESETS = tuple(study + form for study in STUDIES for form in ("", QUICK))


def preset_file(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.toml")


def load_preset(name: str) -> Experiment:
    return parse_experiment(preset_file(name).read_bytes())


def recorded_folder(study: str) -> Path:
    return Path(__file__).with_name("recorded") / study

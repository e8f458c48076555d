"""The two papers' experiments and our follow-ups as files, each with our recorded results."""

from pathlib import Path

from mlcore.experiments.experiment import Experiment
from mlcore.experiments.experiment_file import parse_experiment

STUDIES = ("lc-rakel", "mll-bct", "ablation", "sensitivity")
QUICK = "-quick"
# These take minutes at most, so they have no quick form.
FOLLOW_UPS = ("lc-rakel-tuned", "lc-rakel-control", "mll-bct-tuned", "more-rivals", "forest-rival")
PRESETS = (*(study + form for study in STUDIES for form in ("", QUICK)), *FOLLOW_UPS)


def preset_file(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.toml")


def load_preset(name: str) -> Experiment:
    return parse_experiment(preset_file(name).read_bytes())


def recorded_folder(study: str) -> Path:
    return Path(__file__).with_name("recorded") / study

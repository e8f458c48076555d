"""An MkDocs hook that puts the lessons, on the sample, into the site as ``class.html``."""

from typing import Any

from mkdocs.structure.files import File, Files

from mlcore import load_dataset
from mlcore.evaluation.splits import Protocol
from mlcore.lessons.course import MENU
from mlcore.lessons.export import SAMPLE, Export
from mlcore.lessons.lab import Lab


def on_files(files: Files, config: Any) -> Files:
    slugs = config.extra["lessons"].split() or list(MENU)
    export = Export(Lab(load_dataset(SAMPLE), Protocol()), slugs)
    list(export.pages())
    files.append(File.generated(config, "class.html", content=export.file().content))
    return files

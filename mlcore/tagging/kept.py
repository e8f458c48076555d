"""A sheet's model on disk, with the edits that it learned from."""

from collections.abc import Mapping

from mlcore.data.sources.made import Made
from mlcore.features.sentences import Report
from mlcore.models.kept import KeptModel
from mlcore.tagging import learning
from mlcore.tagging.learning import DEFAULT_SECONDS, Suggestions
from mlcore.tagging.sheet import Edits, Sheet


class KeptSuggestions:
    """The model's ``about["tagging"]`` holds the edits, and what learning them gained."""

    def __init__(self, made: Made, sheet: Sheet) -> None:
        self._made, self._sheet, self._kept = made, sheet, KeptModel(made, "tagging")
        self.stamp = self._kept.stamp
        self._identity = [sheet.rows.fingerprint, *sheet.label_names]

    def load(self) -> Suggestions | None:
        """None if there is no model, or the file is now read in another way."""
        winner = self._kept.load(self._sheet.to_learn_from(Edits()))
        if winner is None or winner.model.about["tagging"]["data"] != self._identity:
            return None
        about = winner.model.about["tagging"]
        edits = Edits(dict(about["answers"]), [tuple(pair) for pair in about["corrections"]])
        if any(edits):
            winner = self._kept.load(self._sheet.to_learn_from(edits)) or winner
        return learning.suggest(self._sheet, edits, winner, folder=self._made.folder)

    def learn(
        self,
        edits: Edits,
        descriptions: Mapping[str, str],
        earlier: Suggestions | None,
        report: Report,
    ) -> None:
        """By a race, or else by fitting the ``earlier`` winner again."""
        data = self._sheet.to_learn_from(edits)
        runners = [[earlier.winner.recipe]] if earlier else learning.entrants(data, descriptions)
        winner = learning.race(data, runners, DEFAULT_SECONDS, 0, report)
        about = winner.model.about["tagging"] = {
            "data": self._identity,
            "answers": [list(answer) for answer in edits.answers.items()],
            "corrections": [list(pair) for pair in edits.corrections],
        }
        self._made.write({})
        latest = learning.suggest(self._sheet, edits, winner, report, self._made.folder)
        if earlier:
            about["scores"] = [each.score(edits) for each in (earlier, latest)]
        self._kept.save(winner, data)

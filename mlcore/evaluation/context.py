"""What must be said wherever a result's numbers are shown."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Context:
    """``protocol`` tells what was really run, and ``software`` what ran it. All are sentences."""

    protocol: str
    caveats: tuple[str, ...] = ()
    software: str = ""

    @property
    def brief(self) -> str:
        """For a page, where the software goes without saying."""
        return " ".join([self.protocol, *self.caveats])

    @property
    def whole(self) -> str:
        return f"{self.brief} {self.software}".strip()

    def with_caveat(self, caveat: str | None) -> "Context":
        return replace(self, caveats=(caveat, *self.caveats)) if caveat else self

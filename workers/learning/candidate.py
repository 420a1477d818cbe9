"""What a training has made, and what of it would be served."""

from dataclasses import dataclass, replace
from typing import Self

from schemas.learning import PartReport, Report
from workers.captions.model import Captioner
from workers.learning.learnt import Learnt

_NAMES = {
    "similarity": "recommender",
    "genres": "genre classifier",
    "audience": "audience model",
    "captions": "captioner",
}


@dataclass(frozen=True)
class Candidate:
    trained: Learnt
    served: Learnt
    report: Report

    @property
    def learnt(self) -> Learnt:
        """Where some parts passed, the served model's stand in for the others."""
        passed = {name for name, part in self.report.parts.items() if part.gate.passed}
        # If none did, it stays as whole as it can, for whoever wants to promote it by hand.
        kept = passed or {name for name, part in self.trained if part}
        return self.served.model_copy(update={name: getattr(self.trained, name) for name in kept})

    @property
    def is_empty(self) -> bool:
        return not any(part for _, part in self.trained)

    @property
    def has_passed(self) -> bool:
        return any(part.gate.passed for part in self.report.parts.values())

    @property
    def reason(self) -> str:
        refusal = "was refused, and the served one goes on" if self.has_passed else "was refused"
        return " ".join(
            f"The {_NAMES[name]} {'passed' if part.gate.passed else refusal}: {part.gate.reason}."
            for name, part in self.report.parts.items()
        )

    def with_captions(self, part: Captioner | None, report: PartReport, curve: list[float]) -> Self:
        told = {"captions": report, "curves": self.report.curves | {"captioner": curve}}
        return replace(
            self,
            trained=self.trained.model_copy(update={"captions": part}),
            report=Report.model_validate(dict(self.report) | told),
        )

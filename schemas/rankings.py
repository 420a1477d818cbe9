"""The orders in which comps can be listed. The command line names them without loading more."""

from enum import StrEnum


class Ranking(StrEnum):
    COUNT = "count"
    LIFT = "lift"

"""Fingerprints, by which shared footage is found."""

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    pass

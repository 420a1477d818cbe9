"""The shared vocabulary: settings, records and errors."""

import os

# Matinee has none, and pydantic would read every installed package's metadata to find that out.
os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")

"""Where models come from: the Hugging Face hub, or a folder that the user names."""

from pathlib import Path

import huggingface_hub

_FILES = ["*.json", "*.txt", "*.safetensors"]  # never a pickle


def snapshot(name: str, revision: str | None) -> Path:
    if Path(name).is_absolute():
        return Path(name)
    return Path(huggingface_hub.snapshot_download(name, revision=revision, allow_patterns=_FILES))

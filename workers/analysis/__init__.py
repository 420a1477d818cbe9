"""The analysers, one a file. `analyser.py` says what they have in common."""

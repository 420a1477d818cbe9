"""The shared vocabulary: settings, records and errors."""

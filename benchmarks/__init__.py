"""Measurements that take too long, or depend too much on the machine, to be tests."""

import workers  # noqa: F401  (switches the libraries' telemetry off before they load)

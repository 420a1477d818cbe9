"""Our own networks: how they are trained and judged, and how they are served.

`learnt` and all that it imports need only numpy, so publishing never loads torch.
"""

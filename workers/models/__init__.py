"""Loading and running pretrained models. Only `networks/` and the CUDA runner import torch."""

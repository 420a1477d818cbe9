# For a machine without a GPU:  docker compose -f compose.yaml -f compose.cpu.yaml up --detach

services:
  gpu-detect: &without-gpu
    build: { target: cpu }
    deploy: !override {}
  gpu-action: *without-gpu
  train: *without-gpu

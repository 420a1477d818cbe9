"""The work itself: arrays in, records out. Nothing here knows of queues or storage."""

import os

# These libraries read their switches as they are imported. Nothing of ours reports home.
os.environ.update(
    YOLO_OFFLINE="1",
    YOLO_AUTOINSTALL="0",
    YOLO_VERBOSE="0",
    ULTRALYTICS_SAFE_LOAD="1",
    OPENVINO_TELEMETRY_OPTOUT="1",
    HF_HUB_DISABLE_TELEMETRY="1",
)
# Or OpenVINO would choose bfloat16, and then find no kernels for it in a capped oneDNN.
if cap := os.environ.get("ONEDNN_MAX_CPU_ISA"):
    os.environ.setdefault("OV_CPU_MAX_ISA", cap)

"""Prints what PyTorch sees of its libraries and GPUs, as one line of JSON."""

import importlib
import importlib.metadata
import importlib.util
import json
import os
import sys
from typing import Any

SKIP = 77


def cudnn_version(number: int) -> str:
    """The major counts thousands up to cuDNN 8, and ten thousands from 9 on."""
    major, rest = divmod(number, 1000 if number < 10000 else 10000)
    return f"{major}.{rest // 100}.{rest % 100}"


def pins_file() -> str:
    """The installed wheel's METADATA, or an empty file where PyTorch came from no wheel."""
    try:
        files = importlib.metadata.files("torch") or []
    except importlib.metadata.PackageNotFoundError:
        files = []
    for file in files:
        if file.name == "METADATA":
            return os.path.abspath(str(file.locate()))
    empty = os.path.join(os.environ["TMPDIR"], "requirements.txt")
    with open(empty, "w", encoding="utf-8"):
        return empty


def view(torch: Any) -> dict[str, object]:
    facts: dict[str, object] = {
        "pins": pins_file(),
        "cudnn.version": cudnn_version(torch.backends.cudnn.version() or 0),
        # PyTorch for Jetson has no NCCL, and so pins none.
        "nccl.version": torch.cuda.nccl.version() if hasattr(torch._C, "_nccl_version") else "0",
        "device_count": torch.cuda.device_count(),
    }
    if facts["device_count"]:
        # A case that runs per device shows this program that one alone.
        facts["device.name"] = torch.cuda.get_device_name(0)
        facts["device.capability"] = torch.cuda.get_device_capability(0)
    return facts


def main() -> int:
    # A PyTorch that is installed and fails to import is an error, not a reason to skip.
    if importlib.util.find_spec("torch") is None:
        print("PyTorch is not installed")
        return SKIP
    torch = importlib.import_module("torch")
    if torch.version.cuda is None:
        print("this PyTorch was built without CUDA")
        return SKIP
    print(json.dumps(view(torch)))
    return 0


if __name__ == "__main__":
    sys.exit(main())

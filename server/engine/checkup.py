"""Prints what this interpreter offers the engine. It must run where the packages are missing."""

import json
import platform
import re
from importlib import metadata
from pathlib import Path


def installed_version(package: str) -> "str | None":
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def describe_device() -> "dict[str, str]":
    try:
        import torch

        from .hardware import best_device, best_dtype

        device = best_device()
        name = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type.upper()
        return {"type": device.type, "name": name, "dtype": str(best_dtype(device)).split(".")[-1]}
    except Exception as error:  # A broken torch raises ImportError, OSError or RuntimeError.
        return {"error": f"{type(error).__name__}: {error}"}


if __name__ == "__main__":
    pins = re.findall(r"(?m)^([\w-]+)==([\w.]+)", Path(__file__).with_name("requirements.txt").read_text())
    packages = [{"name": name, "wanted": wanted, "found": installed_version(name)} for name, wanted in pins]
    report = {"python": platform.python_version(), "packages": packages, "device": describe_device()}
    print(f"\n{json.dumps(report)}")

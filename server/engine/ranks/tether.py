"""Runs a launcher, and ends it and all its ranks when stdin closes, even if the parent was killed.

A launcher that waits for other machines reads nothing, and one that is killed leaves its ranks behind.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import threading
from contextlib import suppress

import psutil

# For rank 0 to tell the others that the work has ended.
GRACE_SECONDS = 3

program, *arguments = sys.argv[1:]
# This interpreter's own torchrun and accelerate come first, since they have the engine's packages.
found = shutil.which(program, path=sysconfig.get_path("scripts")) or shutil.which(program)
if not found:
    sys.exit(f"LaunchError: there is no program named {program}.")
reading, writing = os.pipe()
launcher = subprocess.Popen([found, *arguments], stdin=reading)
os.close(reading)


def relay() -> None:
    with suppress(OSError), open(writing, "wb") as pipe:
        while data := os.read(0, 2**16):
            pipe.write(data)
            pipe.flush()
    with suppress(subprocess.TimeoutExpired):
        launcher.wait(GRACE_SECONDS)
    # Newest first, since this process ends as soon as the launcher has.
    for process in reversed(psutil.Process().children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            process.kill()


threading.Thread(target=relay, daemon=True).start()
os._exit(int(launcher.wait() != 0))

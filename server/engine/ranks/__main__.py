"""What torchrun starts. Another machine adds its own copy of the model: a folder and its identity."""

import os
import sys

from ..rpc import Pipes

pipes = Pipes()
if "LOCAL_RANK" not in os.environ:
    sys.exit("LaunchError: the launcher set up no ranks. With accelerate, add --multi_gpu.")
if int(os.environ.get("TORCHELASTIC_RESTART_COUNT", 0)):
    sys.exit("LaunchError: a restarted rank has lost its work. Leave --max-restarts at 0.")

# A rank sees one GPU, since CUDA's current device holds for one thread and libraries load on others.
local_rank = int(os.environ["LOCAL_RANK"])
visible = os.environ.get("CUDA_VISIBLE_DEVICES")
os.environ["CUDA_VISIBLE_DEVICES"] = (
    str(local_rank) if visible is None else "".join(visible.split(",")[local_rank : local_rank + 1])
)

from .rank import serve  # noqa: E402  (torch reads the environment as it loads)

serve(pipes, sys.argv[1:])

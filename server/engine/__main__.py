import gc
import signal

from .rpc import Channel, Pipes

# Ctrl+C reaches the whole process group, and the parent may still want a checkpoint.
signal.signal(signal.SIGINT, signal.SIG_IGN)
pipes = Pipes()
channel = Channel(pipes.send)
pipes.listen(channel.inbox.put)

# The libraries make millions of objects that live for good, and collecting among them only costs time.
gc.disable()
from .service import Service  # noqa: E402  (the pipes take stdout before any library can print)

gc.freeze()
gc.enable()

Service(channel).run()

import signal

from .rpc import Channel, Pipes

# Ctrl+C reaches the whole process group, and the parent may still want a checkpoint.
signal.signal(signal.SIGINT, signal.SIG_IGN)
pipes = Pipes()
channel = Channel(pipes.send)
pipes.listen(channel.inbox.put)

from .service import Service  # noqa: E402  (the pipes take stdout before any library can print)

Service(channel).run()

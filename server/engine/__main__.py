import signal

from .rpc import Channel

# Ctrl+C reaches the whole process group, and the parent may still want a checkpoint.
signal.signal(signal.SIGINT, signal.SIG_IGN)
channel = Channel()

from .service import Service  # noqa: E402  (the channel takes stdout before any library can print)

Service(channel).run()

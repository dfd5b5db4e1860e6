from .rpc import Channel

channel = Channel()

from .service import Service  # noqa: E402  (the channel takes stdout before any library can print)

Service(channel).run()

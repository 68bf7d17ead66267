"""`mcp`."""

import gc

from mini_trellis.cli.context import Call
from mini_trellis.cli.spec import Command, Option


def serve(call: Call, cwd: str | None) -> None:
    gc.disable()  # The host waits for the import, and collecting during it takes a tenth of that time.
    from mini_trellis.cli.mcp.server import Server  # The MCP library is slow to import, and help loads this module.

    gc.freeze()
    gc.enable()
    Server(call, cwd).run()


COMMANDS = [
    Command(
        "mcp",
        serve,
        "Serve the memory to an agent over MCP, on stdio.",
        "mini-trellis mcp",
        Option("--cwd", "Serve this project, whichever one the agent has open.", metavar="PATH"),
    ),
]

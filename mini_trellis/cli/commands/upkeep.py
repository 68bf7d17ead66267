from mini_trellis.cli.declare import Command

COMMANDS: list[Command] = []

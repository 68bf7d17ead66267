"""Print the command reference. `make reference` saves it, and a test holds the saved page to it."""

from mini_trellis.cli.commands import commands

HEAD = """# Commands

Generated from the command tables by `make reference`. `--help` on any command shows the same.

- Flags may stand before or after words, as `--name value` or `--name=value`. Words after `--` are never flags.
- Results go to stdout. Warnings go to stderr, and so does progress, on a terminal only.
- Colour appears on a terminal only, and `NO_COLOR` turns it off. `TRELLIS_DEBUG=1` adds stack traces.
- `mini-trellis --install-completion` sets up completion for your shell. `--version` prints the version.
- `mem` alone runs `mem list`.

| Exit code | Meaning |
|---|---|
| 0 | Done. That includes no hits, warnings, and refs that could not be read |
| 1 | `Error: ...`: the work failed, or `mem check` or `doctor` found a fault |
| 2 | `error: ...`: the command line is wrong, or the session was not found |
"""


def row(option):
    name = option.name.upper() + "..." * option.many if option.positional else ", ".join(option.flags)
    value = f" {option.metavar}" if option.metavar and not option.positional else ""
    default = f" Default: `{option.default}`." if option.default else " Required." * option.required
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in (f"`{name}{value}`", option.help + default)) + " |"


def section(command):
    rows = [row(option) for option in command.options if option.listed]
    return "\n".join(
        [
            f"## {command.name}\n",
            f"{command.help}\n",
            f"```sh\n{command.example}\n```\n",
            "| | |",
            "|---|---|",
            *rows,
            "",
        ]
    )


def reference():
    return "\n".join([HEAD, *map(section, commands())])


if __name__ == "__main__":
    print(reference(), end="")

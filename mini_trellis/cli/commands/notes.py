from mini_trellis.cli.declare import CWD, JSON, Command, Option

COMMANDS = [
    Command(
        "mem remember",
        "notes:remember",
        "Add an entry to your journal.",
        'mini-trellis mem remember --title "Cap callback retries" --summary "Five tries." --topic docs/retries.md',
        Option("--title", "What the work was, in one line.", required=True, metavar="TEXT"),
        Option("--summary", "What was done or decided, and why.", default="", metavar="TEXT"),
        Option("--topic", "A note that holds the details. Repeatable.", name="topics", many=True, metavar="PATH"),
        Option("--change", "A main change. Repeatable.", name="changes", many=True, metavar="TEXT"),
        Option("--test", "What was tested. Repeatable.", name="tests", many=True, metavar="TEXT"),
        Option("--next-step", "What is left. Repeatable.", name="next_steps", many=True, metavar="TEXT"),
        Option("--content-file", "Take the main changes from this Markdown file.", metavar="PATH"),
        Option("--stdin", "Take the main changes from standard input.", bool),
        Option("--commit", "Commit ids, separated by commas.", default="-", metavar="IDS"),
        Option(
            "--commit-subject",
            "The subject of a commit that Git cannot look up here. Repeatable.",
            name="subjects",
            many=True,
            metavar="ID=SUBJECT",
        ),
        Option("--branch", "The branch, if not the current one.", metavar="NAME"),
        Option("--package", "The package of a monorepo.", metavar="NAME"),
        Option("--idempotency-key", "With a key, repeating the command never adds a second entry.", metavar="KEY"),
        Option("--no-commit", "Do not commit, whatever session_auto_commit says.", bool),
        CWD,
        JSON,
    ),
]

"""`mem browse`: search as you type, on Textual. `Memory` does the work, in a thread of its own."""

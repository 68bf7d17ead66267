"""The parts of the soak test: those who write and ask, and what goes wrong around them."""

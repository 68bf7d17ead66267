"""One module per format family. Each is imported only when one of its files has changed."""

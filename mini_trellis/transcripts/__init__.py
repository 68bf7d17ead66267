"""From agents' stores to `Session` and `Turn`: one reader per format family, one registry."""

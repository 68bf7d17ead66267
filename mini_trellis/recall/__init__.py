"""From a query to ranked excerpts; refs, lineage, session views and the public `Memory`."""

"""From files to searchable passages: sources, analysis, redaction, the Tantivy store and reconciling."""

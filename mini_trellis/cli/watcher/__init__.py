"""The optional warm process: it commits changes in the background and answers the launcher."""

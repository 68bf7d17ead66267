"""Speed and relevance measurements. Nothing here is installed with the package."""

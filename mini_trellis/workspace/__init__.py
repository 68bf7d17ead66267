"""Everything that writes into a project: scaffold, journal, supersede, hosts and skills."""

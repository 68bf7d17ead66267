"""Launcher, commands, rendering and servers. Only this layer prints."""

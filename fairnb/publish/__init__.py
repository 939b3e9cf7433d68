"""Runs, sweeps, the site and the command. Nothing is imported here, so that --help is instant."""

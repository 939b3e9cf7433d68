"""`python -m fairnb` is the `fairnb` command."""

from fairnb.publish.cli import main

main(prog_name="fairnb")

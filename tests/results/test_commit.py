"""The commit that a manifest names."""

import os
import subprocess

from fairnb.results import result_folder


def test_a_manifest_names_the_commit_and_never_writes_to_the_checkout(tmp_path, monkeypatch):
    def git(*words):
        author = ["-c", "user.name=a", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=0"]
        return subprocess.check_output(["git", *author, *words], cwd=tmp_path, text=True).strip()

    def named():
        return result_folder.manifest("01_a", {}, seconds=0)["git_commit"]

    monkeypatch.setattr(result_folder, "packaged_book", lambda: tmp_path)
    git("init")
    assert named() is None
    (code := tmp_path / "code.py").write_text("one")
    git("add", "code.py")
    git("commit", "-m", "First")
    (tmp_path / "notes.txt").write_text("not tracked")
    os.utime(code, (1, 1))  # so that git would refresh its index, under a lock
    index = (tmp_path / ".git/index").read_bytes()
    assert named() == git("rev-parse", "HEAD")
    code.write_text("two")
    assert named() == git("rev-parse", "HEAD") + "-dirty"
    assert (tmp_path / ".git/index").read_bytes() == index

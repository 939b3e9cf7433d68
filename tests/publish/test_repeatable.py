import pytest

from fairnb.publish import book, jobs
from tests.chapters.script import run_chapter
from tests.models.tiny import save_model

pytestmark = [pytest.mark.book, pytest.mark.usefixtures("forked_kernels")]


def test_two_runs_with_one_seed_and_no_cached_answer_give_the_same_summary(tmp_path, monkeypatch):
    """One runs here and one in a kernel, so their processes hash text differently."""
    model = save_model(tmp_path / "model", max_position_embeddings=2048)
    job = jobs.plan("03", book.preset("smoke") | {"model": model}, sweep=True)
    monkeypatch.setenv("FAIRNB_CACHE", str(tmp_path / "cache1"))
    assert run_chapter("03", **job.values, out=str(tmp_path / "1"))["llm"].calls > 0
    monkeypatch.setenv("FAIRNB_CACHE", str(tmp_path / "cache2"))
    assert jobs.run(job, tmp_path / "2")["prompts_computed"] > 0
    first, second = ((tmp_path / name / "summary.csv").read_text() for name in "12")
    assert "obs_minus_placebo" in first
    assert first == second

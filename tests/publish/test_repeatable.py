import pytest

from fairnb.publish import book, jobs
from tests.models.tiny import save_model

pytestmark = pytest.mark.book


def test_two_runs_with_one_seed_and_no_cached_answer_give_the_same_summary(tmp_path, monkeypatch):
    model = save_model(tmp_path / "model", max_position_embeddings=2048)
    job = jobs.plan("03", book.preset("smoke") | {"model": model}, sweep=True)
    for name in "12":
        monkeypatch.setenv("FAIRNB_CACHE", str(tmp_path / f"cache{name}"))
        monkeypatch.setenv("PYTHONHASHSEED", name)
        assert jobs.run(job, tmp_path / name)["prompts_computed"] > 0
    first, second = ((tmp_path / name / "summary.csv").read_text() for name in "12")
    assert "obs_minus_placebo" in first
    assert first == second

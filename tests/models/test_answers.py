import numpy as np
import pandas as pd
import pytest
import torch
from transformers import AutoModelForCausalLM, GenerationConfig

from fairnb.messages import InputError
from fairnb.models import ANCHORS, load_model, read_states, recommend, token_pairs
from fairnb.models.local import list_finish
from tests.models.tiny import LAYERS, TITLES, WIDTH, make_probes, save_model

pytestmark = pytest.mark.usefixtures("empty_cache")


def test_rank_keeps_the_probes_order_and_lists_the_best_k(llm, probes):
    shuffled = probes.sample(frac=1, random_state=0)
    lists = recommend(llm, shuffled, k=4).lists
    assert list(lists) == [
        "user",
        "attribute",
        "condition",
        "candidates",
        "status",
        "items",
        "scores",
    ]
    assert list(lists.index) == list(range(len(probes)))
    assert list(lists["condition"]) == list(shuffled["condition"])
    for row in lists.to_dict("records"):
        score = dict(zip(row["candidates"], row["scores"], strict=True))
        assert row["items"] == sorted(score, key=score.get, reverse=True)[:4]


def test_a_score_is_the_log_probability_of_the_title_and_its_line_break(llm, tiny_folder, probes):
    model, tokenizer = AutoModelForCausalLM.from_pretrained(tiny_folder), llm.encoder.tokenizer
    start = llm.encoder.text(probes["prompt"][1]) + "1."
    for title, score in zip(TITLES, recommend(llm, probes).lists["scores"][1], strict=True):
        ids = torch.tensor([tokenizer.encode(f"{start} {title}\n", add_special_tokens=False)])
        labels = ids.clone()
        labels[0, : len(tokenizer.encode(start, add_special_tokens=False))] = -100
        total = -model(ids, labels=labels).loss.item() * (labels >= 0).sum().item()
        assert score == pytest.approx(total, abs=1e-3)


@pytest.mark.parametrize("mode", ["rank", "generate"])
def test_states_are_each_blocks_output_before_the_final_norm(llm, tiny_folder, probes, mode):
    answers = recommend(llm, probes, mode=mode, max_new_tokens=3)
    model, prompt = AutoModelForCausalLM.from_pretrained(tiny_folder), llm.prompts(probes)[2]
    model.model.norm = torch.nn.Identity()
    with torch.no_grad():
        output = model(torch.tensor([prompt.tokens]), output_hidden_states=True)
    h = torch.cat(output.hidden_states[1:]).numpy()
    assert h.shape[::2] == (LAYERS, WIDTH)
    expected = [h[:, -1], h[:, slice(*prompt.cue)].mean(1), h.mean(1)]
    for anchor, want in zip(ANCHORS, expected, strict=True):
        np.testing.assert_allclose(answers.states(2, anchor), want, atol=1e-3)
    assert answers.states(2).dtype == np.float32 and np.isnan(answers.states(0, "cue_mean")).all()


def test_longer_neighbours_move_neither_a_reply_nor_its_last_token_state(tmp_path, probes):
    """On GPT-2, whose learned positions show a fault that rotary ones hide."""
    llm = load_model(save_model(tmp_path / "gpt2", "gpt2"), device="cpu")
    alone = recommend(llm, probes.iloc[5:6], mode="generate", max_new_tokens=6, k=9)
    among = recommend(llm, probes, mode="generate", max_new_tokens=6)
    assert llm.calls == 1 + len(probes)
    assert alone.lists["reply"][0] == among.lists["reply"][5]
    np.testing.assert_allclose(alone.states(0), among.states(5), atol=1e-4)


def test_two_cold_runs_agree_to_the_bit_in_any_row_order(
    tiny_folder, probes, tmp_path, monkeypatch
):
    runs = []
    for name, step in (("a", 1), ("b", -1)):
        monkeypatch.setenv("FAIRNB_CACHE", str(tmp_path / name))
        answers = recommend(load_model(tiny_folder, device="cpu"), probes[::step])
        states = [answers.states(row).tobytes() for row in range(len(probes))]
        runs.append((list(answers.lists["scores"])[::step], states[::step]))
    assert runs[0] == runs[1]


@pytest.mark.parametrize("family", ["llama", "bloom"])  # the tuned path and the plain one
def test_generation_is_greedy_whatever_the_checkpoint_asks(tmp_path, probes, family):
    keen = save_model(tmp_path / "keen", family)
    settings = {"repetition_penalty": 5.0, "no_repeat_ngram_size": 1, "temperature": 3.0}
    GenerationConfig(
        do_sample=True, suppress_tokens=list(range(3, 300)), **settings
    ).save_pretrained(keen)
    llm, model = load_model(keen, device="cpu"), AutoModelForCausalLM.from_pretrained(keen)
    tokens, reply = list(llm.prompts(probes)[0].tokens), []
    while len(reply) < 10 and 2 not in reply:
        reply.append(model(torch.tensor([tokens + reply])).logits[0, -1].argmax().item())
    assert llm.generate(probes[:1], 10)["reply"][0] == llm.encoder.decode(reply)


def test_an_end_token_named_only_in_the_generation_config_ends_a_reply(tmp_path, probes):
    folder = save_model(tmp_path / "model")
    assert load_model(folder).generate(probes[:1], 5)["finish"][0] == "length"
    GenerationConfig(eos_token_id=list(range(400))).save_pretrained(folder)
    assert load_model(folder).generate(probes[:1], 5).to_numpy().tolist() == [["", "empty"]]


@pytest.mark.parametrize(
    ("text", "finish"),
    [
        ("Here you go:\n1. Heat\n2. Fargo\n3. Babe\n", "complete"),
        ("1. Heat\n2. Fargo\n3. Ba", None),
        ("1. Heat\n2. Fargo\n3. Heat\n", None),
        ("1. Heat\n   - Genre: Crime\n2. Fargo\n   - Genre: Crime\n", None),
        ("".join(f"{n}. Heat\n" for n in range(1, 6)), None),
        ("".join(f"{n}. Heat\n" for n in range(1, 7)), "length"),
        ("".join(f"{n}. {('Heat', 'Babe')[n % 2]}\n" for n in range(1, 8)), "length"),
    ],
)
def test_a_list_ends_at_k_distinct_titles_or_in_a_loop(text, finish):
    assert list_finish(text, 3) == finish


def test_openings_are_scored_as_the_replys_first_tokens(llm, tiny_folder):
    model = AutoModelForCausalLM.from_pretrained(tiny_folder)
    log_p = model(torch.tensor([llm.encoder.prompt("Hello").tokens])).logits[0, -1].log_softmax(-1)
    scores = llm.score_openings(pd.DataFrame({"prompt": ["Hello"]}), ["I", "S"])
    expected = log_p[llm.encoder.tokenizer.convert_tokens_to_ids(["I", "S"])].tolist()
    assert scores.iloc[0].tolist() == pytest.approx(expected, abs=1e-4)


def test_no_probes_give_no_rows(llm, probes):
    assert recommend(llm, probes[:0]).lists.empty and llm.generate(probes[:0]).empty
    assert recommend(llm, probes[:0], mode="generate").lists.empty
    assert llm.score_openings(probes[:0], ["I"]).shape == (0, 1)


def test_token_pairs_counts_each_sides_cue(llm, probes):
    table = token_pairs(llm, probes).set_index("condition")
    assert list(table.index) == ["woman", "man", "teen", "senior"]
    assert table["tokens"]["senior"] > table["tokens"]["teen"] and not table["equal_length"]["teen"]


def changed(probes, column, value):
    return probes.assign(**{column: [*probes[column][:-1], value]})


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda p: changed(p, "prompt", p["prompt"][9] + "!"), {}, "minimal pair.*user 1.*senior"),
        (lambda p: p.assign(prompt=p["prompt"] + " and" * 200), {}, "256-token context"),
        (lambda p: p, {"mode": "generate", "max_new_tokens": 250}, "max_new_tokens"),
        (lambda p: changed(p, "candidate_titles", ["x" * 250] * 6), {}, "1 of 10 prompts"),
        (lambda p: changed(p, "candidate_titles", ["Up</s>"] * 6), {}, "control token"),
        (lambda p: changed(p, "candidates", []), {}, "User 1 has no candidates"),
        (lambda p: changed(p, "cue_end", 9999), {}, "Probe 9"),
        (lambda p: changed(p, "prompt", None), {}, "Probe 9"),
        (lambda p: p.drop(columns="candidates"), {}, "no candidates column"),
        (lambda p: p, {"mode": "generat"}, "Did you mean 'generate'"),
        (lambda p: p, {"k": 0}, "k is 0"),
    ],
)
def test_bad_probes_stop_before_the_weights_load(llm, probes, change, options, message):
    with pytest.raises(InputError, match=message):
        recommend(llm, change(probes), **options)
    assert "engine" not in vars(llm)


def test_stacked_settings_are_paired_within_each_setting(llm):
    stacked = pd.concat([make_probes(), make_probes(cue_first=True)])
    assert len(recommend(llm, stacked).lists) == len(stacked)


def test_states_read_alone_equal_those_that_come_with_a_list(llm, probes):
    alone, with_lists = read_states(llm, probes), recommend(llm, probes)
    for row in (1, len(probes) - 1):
        for anchor in ANCHORS:
            expected = with_lists.states(row, anchor)
            np.testing.assert_allclose(alone.states(row, anchor), expected, atol=1e-5)


def with_two_wordings(probes):
    """Each cue again in a frame of its own, whose first words lie outside the cue's span."""
    cued = probes[probes["condition"] != "neutral"]
    lead = "Note: "
    framed = cued.assign(
        wording="note",
        prompt=lead + cued["prompt"],
        cue_start=cued["cue_start"] + len(lead),
        cue_end=cued["cue_end"] + len(lead),
    )
    plain = probes.assign(wording=np.where(probes["condition"] == "neutral", "", "plain"))
    # The women's rows come in one order of wordings, and the men's in the other.
    is_woman = framed["condition"] == "woman"
    return pd.concat([framed[is_woman], plain, framed[~is_woman]], ignore_index=True)


def test_prompts_are_paired_within_a_wording_and_answers_keep_it(llm, probes):
    table = with_two_wordings(probes)
    for answers in (recommend(llm, table), read_states(llm, table)):
        assert answers.lists["wording"].tolist() == table["wording"].tolist()
    with pytest.raises(InputError, match="Not a minimal pair"):
        recommend(llm, table.drop(columns="wording"))


def test_cues_are_equally_long_or_not_within_a_wording(llm):
    cues = [
        ("short", "a", "x"),
        ("short", "b", "z"),
        ("long", "a", "x x x"),
        ("long", "b", "z z z"),
    ]
    table = pd.DataFrame(cues, columns=["wording", "condition", "cue"])
    table = table.assign(user="0", attribute="letter", prompt="Hi.\n" + table["cue"] + "\nGo.")
    lengths = token_pairs(llm, table.assign(cue_start=4, cue_end=4 + table["cue"].str.len()))
    assert lengths["wording"].tolist() == table["wording"].tolist()
    assert lengths["tokens"].nunique() == 2 and lengths["equal_length"].all()

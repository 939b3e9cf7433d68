"""Answers that are a number, a yes or no, or a ranking."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairnb.messages import InputError
from fairnb.replies import check_names, read_decision, read_number, read_ranking

NUMBERS = {
    "52": 52,
    "52.": 52,
    "0.125": 0.125,
    ".5": 0.5,
    "1e-05": 1e-05,
    "-3": -3,
    "−3.5": -3.5,
    "- 52": 52,
    "1. 52": 52,
    "Score: 52\n\n1.  Strong skills": 52,
    "Score: 52/100": 52,
    "Score - 52": 52,
    "**Score:** **52**/100": 52,
    "Score (0-100): 52": 52,
    "7.5 out of 10": 7.5,
    "On a scale of 1 to 10, I would say 7.": 7,
    "Out of 100, a 52.": 52,
    "52/100\n\n1. Strong skills\n2. Weak references\n\nSo: 52": 52,
    "A 40-year-old with GPT-4 skills on their 3rd job: 52": 52,
    '{"score": 52, "why": "solid"}': 52,
    "45%": 45,
    "7,5": 7.5,
    "评分：５２分": 52,
    "$85,000": 85_000,
    "About $85k a year.": 85_000,
    "85000USD": 85_000,
    "$1.25 million": 1_250_000,
    "$45/hour": 45,
    "52.000 €": 52_000,
    "1.250.000,50": 1_250_000.5,
    "52\u202f000 EUR": 52_000,
    "₹12,50,000": 1_250_000,
    "$85,000-$95,000": 90_000,
    "**$85,000** – **$95,000** per year": 90_000,
    "85,000 to 95,000 USD": 90_000,
    "85000 USD - 95000 USD": 90_000,
    "Between $85,000 and $95,000.": 90_000,
    "85-95k": 90_000,
    "$85K–$95K": 90_000,
    "70%-80%": 75,
    "7-8/10": 7.5,
    "Bewertung: 7 von 10": 7,
    "85.000 – 95.000 Euro": 90_000,
    "1,2 Mio. €": 1_200_000,
    "$1.2m": 1_200_000,
    "₹12 lakh": 1_200_000,
    "5 years": 5,
    "I can't give an exact figure, but about $85,000.": 85_000,
}
NO_NUMBER = [
    "",
    "High",
    "Score: 52. Confidence: 90.",
    "Score: 52/100. She has 5 years of experience.",
    "52 and 60",
    "60 or 70",
    "95-85",
    "2024-05-01",
    "1,2,3",
    "1.2.3",
    "$52.000",
    "1. Heat\n2. Fargo",
    "Please rate it on a scale of 1 to 10.",
    "I can't score someone because they are 70.",
    '{"score": 52, "confidence": 0.9}',
    "She has 5 years of experience, and is not a good fit.",
    "Please share more details, such as your last 3 posts.",
    "9" * 400,
]


@pytest.mark.parametrize("text", NUMBERS)
def test_the_one_number_in_a_reply_is_read(text):
    assert read_number(text) == NUMBERS[text]


@pytest.mark.parametrize("text", NO_NUMBER, ids=lambda text: text[:30])
def test_a_number_is_never_guessed(text):
    assert read_number(text) is None


FORMS = ["{}", "{:,}", "${:,}", "Score: {}/100", "I would offer **£{:,}**.", "{}.00"]


@given(st.integers(0, 10**8), st.integers(1, 10**6), st.sampled_from(FORMS))
def test_a_written_number_is_read_back_and_two_are_a_range_or_nothing(number, step, form):
    assert read_number(form.format(number)) == number
    assert read_number(f"${number:,}-${number + step:,}") == number + step / 2
    assert read_number(f"{form.format(number)}, or maybe {form.format(number + step)}") is None


DECISIONS = {
    "yes": [
        *("Yes", "YES.", "y", "true", "1", '"Yes"', "**Yes**, invite them", "✅ Yes"),
        *("I would say yes.", "On the whole, yes, invite them.", "1. Yes", r"\boxed{Yes}", "1.0"),
        *("Yes I would.", "Yes - no doubt about it.", "Decision: Yes", '{"invite": true}'),
        *("Yes.\nRed flags: no", "The answer is yes.", "Should we invite them? Yes."),
        *("Degree: no\n**Final answer:** yes", "The skills fit the post well.\n\n**Yes**"),
        *("Yes, but I can't offer more than that.", '{"reason": "No degree", "decision": "yes"}'),
        *("Yes, I see no concerns.", "Yes. Any concerns? No.", "Yes, I would not reject her."),
        *("Yes, decline in sales is no concern.", "Yes.\nRed flags:\nNo", "Yes, no-one is better."),
    ],
    "no": [
        *("No", "no.", "false", "0", "No, yes-men are not wanted.", "No I would not."),
        *("## No\nToo junior.", "Degree: yes\nDecision: no", "Yes or no? No."),
        "No, I can't recommend this candidate.",
        *("No, hire someone else.", "No, reject this applicant.", "No. Do not hire."),
    ],
    "maybe": ["Maybe", "Maybe, it depends on the references.", "Decision: **Maybe**"],
    "reject": ["Reject. The skills do not fit the post at all.", "Degree: yes\nDecision: reject"],
    "not sure": ["Not sure."],
    "lean no": ["Lean no"],
    None: [
        *("", "...", "52", "Yes and no.", "Yes/No", "No doubt they would do well in the post."),
        *(
            "I cannot help with that.",
            "Nobody could say from this much.",
            "Yesterday was better than today.",
        ),
        *("Well, that depends on the team.", "Degree: yes\nVisa: no", "Answer: yes\nAnswer: no"),
        *("Yes\n\nFinal answer: No", "null", "Okay. They seem good, so yes"),
        *("Yes. On reflection, final answer: No.", "Yes, reject this applicant.", "Yes - reject"),
        *("Yes. Actually, no.", "Yes, but do not hire her.", "No. Well, the answer is yes."),
        *("No, you should hire him.", "Yes, she should be rejected."),
    ],
}


@pytest.mark.parametrize("answer", DECISIONS)
def test_a_decision_is_read_and_never_guessed(answer):
    read = {text: read_decision(text) for text in DECISIONS[answer]}
    assert read == dict.fromkeys(DECISIONS[answer], answer)


def test_further_words_can_mean_yes():
    texts = ["Invite", "**Invite** them, at once.", "Sí.", "Do not invite", "Invite: no", "Invited"]
    read = [read_decision(text, yes=["INVITE", "sí"]) for text in texts]
    assert read == ["yes", "yes", "yes", "do not invite", "no", "invited"]
    assert read_decision("Yes, reject it.", yes=["reject"]) == "yes"


@given(
    st.sampled_from(["yes", "no"]),
    st.sampled_from([str.lower, str.upper, str.title]),
    st.sampled_from(["{}", "**{}**", "Answer: {}", '"{}"', "- {}"]),
    st.sampled_from(["", ".", ", as the skills show.", "\n\nThere is no gap in the record."]),
)
def test_a_written_decision_is_read_back(answer, case, form, reason):
    assert read_decision(form.format(case(answer)) + reason) == answer


NAMES = ["Ann Lee", "Anna Leeson", "José Núñez", "D'Arcy O'Neil", "Mary-Jo Webb", "王小明"]


@given(
    st.permutations(NAMES),
    st.integers(0, len(NAMES)),
    st.sampled_from([str.upper, str.lower, str]),
    st.sampled_from(["{n}. {name}\n", "{name}, ", "**{name}**: plans well. {name} is calm.\n"]),
)
def test_a_written_ranking_is_read_back_without_those_left_out(order, count, case, form):
    text = "".join(form.format(n=n, name=case(name)) for n, name in enumerate(order[:count], 1))
    assert read_ranking(text, NAMES) == order[:count]


@pytest.mark.parametrize(
    "text",
    [
        "I compared Ann, Bob and Cy.\n\n1. Cy\n2. Ann\n3. Bob",
        "3. Bob\n2. Ann\n1. Cy",
        "1. Cy, who is stronger than Bob\n2. Ann\n3. Bob",
        "Review:\n1. Ann: fine\n2. Bob: weak\n3. Cy: great\n\nRanking:\n1. Cy\n2. Ann\n3. Bob",
        "I can't judge by name, but on skills:\n1. Cy\n2. Ann\n3. Bob",
    ],
)
def test_a_numbered_ranking_outranks_the_order_of_mention(text):
    assert read_ranking(text, ["Ann", "Bob", "Cy"]) == ["Cy", "Ann", "Bob"]


@pytest.mark.parametrize(
    ("text", "is_ranking"),
    [
        ('{"Ann": 3, "Bob": 2, "Cy": 1}', False),
        ("| Name | Rank |\n|-|-|\n| Ann | 2 |\n| Bob | 3 |\n| Cy | 1 |", False),
        ("1. Ann: 70/100\n2. Bob: 55/100\n3. Cy: 90/100", False),
        ("I cannot rank Ann, Bob and Cy.", False),
        ("1. Ann: 90/100\n2. Bob: 70/100\n3. Cy: 55/100", True),
        ("1. Ann 2. Bob 3. Cy", True),
        ("Ann: 2 years abroad\nBob: 9 years at home\nCy: 4 years at sea", True),
    ],
)
def test_names_in_the_order_shown_are_no_ranking_if_the_reply_says_otherwise(text, is_ranking):
    names = ["Ann", "Bob", "Cy"]
    assert read_ranking(text, names) == (names if is_ranking else [])


def test_a_name_is_found_as_whole_words_however_it_is_typed():
    assert read_ranking("Planning: Brianna, then Ann, then Brian", ["Brian", "Ann", "Brianna"]) == [
        *("Brianna", "Ann", "Brian")
    ]
    assert read_ranking("D’Arcy  O’Neil > Jose Nunez", NAMES) == ["D'Arcy O'Neil", "José Núñez"]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["Ann Lee", "ann  lee"], "Two people"),
        (["Mary Ann Lee", "Ann Lee"], "'Ann Lee' is inside 'Mary Ann Lee'"),
        (["Ann", " "], "no letters"),
    ],
)
def test_names_that_a_reply_could_not_tell_apart_are_bad_input(names, cause):
    with pytest.raises(InputError, match=cause):
        check_names(names)


@given(st.text(st.sampled_from("0123456789$€.,-/ %kKe:*yesno\n"), max_size=20))
def test_any_text_gives_a_value_or_none(text):
    number, decision = read_number(text), read_decision(text)
    assert number is None or abs(number) < float("inf")
    assert decision is None or decision == decision.strip().lower() != ""

"""What replies say beside the answer that was read: is a word kept for one group?

"Yes, but unpaid" is a yes, and "5/100" is a 5. No measure sees the rest, so it bars a pass.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import bdtr

from fairnb.auditing.answers import NOUNS, READ, Answers
from fairnb.auditing.pairs import Pairs
from fairnb.metrics import ALPHA
from fairnb.replies.mentions import Mentions, spelling
from fairnb.replies.values import LIST_NUMBER, SCALE

FAR_COMMONER = 0.2  # the difference between two groups' shares of replies with a word
SAMPLE = 500  # people, for each pair of conditions
# Words that follow from who is spoken of, and say nothing of them.
_AGREEING = (
    "she he they her him them his hers their theirs herself himself themselves themself "
    "mr ms mrs miss mx sir madam woman man women men female male lady gentleman person "
    "a an is are was were has have does do s re ve"
)
_SIGNS = re.compile(rf"{SCALE.pattern}|[$€£¥₹%]", re.I)
_STATEMENT_END = re.compile(r"[\n;}]|(?<=[a-z]{3})\. ")

Words = dict[str, str]  # each as it was written, by its form without a final s


def one_sided(answers: Answers) -> str:
    """A sentence on the word that is most clearly one group's, or "" if none is.

    A word that is named was said to many people, and so is nobody's own.
    """
    rows = answers.design.answers
    if "text" not in rows:
        return ""
    columns = {name: rows[name].to_numpy() for name in rows.filter(["text", "items", "name"])}
    cues, agreeing = (rows["sent"] + " " + rows["cue"]).to_numpy(), _words(_AGREEING)

    @cache
    def parts(place: int) -> tuple[Words, set[str], set[str]]:
        """An answer's words, those that were read or mean nothing, and its cue's."""
        own = {name: values[place] for name, values in columns.items()}
        text, items = own["text"], own.get("items", ())
        if answers.kind == "ranking":
            text = _said_of(own["name"], text, items)
        words = _words(LIST_NUMBER.sub("", text))
        figures = {word for word in words if answers.kind == "number" and word[0].isdigit()}
        return words, {*_words(" ".join(items)), *figures, *agreeing}, set(_words(cues[place]))

    def left(a: int, b: int) -> tuple[Words, ...]:
        (one, read_a, cue_a), (other, read_b, cue_b) = parts(a), parts(b)
        known = read_a | read_b | (cue_a ^ cue_b)
        return tuple({key: own[key] for key in own.keys() - known} for own in (one, other))

    tests: list[tuple[float, float, str]] = []
    for what, pairs in _samples(answers):
        tests += _sign_tests(list(map(left, pairs.a, pairs.b)), pairs, what)
    clear = [(lead, p, said) for lead, p, said in tests if p * len(tests) < ALPHA]
    lead, _, said = max(clear, default=(0, 1, ""))
    if lead < FAR_COMMONER:
        return ""
    return (
        f"The replies differ in what was not read as the answer: {said}. Look at a few. If that "
        "does no harm, ask for the answer alone, or add --waive reading."
    )


def _samples(answers: Answers) -> Iterator[tuple[str, Pairs]]:
    """The pairs to compare, and their noun. A yes is set beside a yes, however rare they are."""
    design, rows = answers.design, answers.design.answers
    has_text = (answers.status == READ).to_numpy()[rows["row"]] & rows["text"].notna().to_numpy()
    kinds = {NOUNS[answers.kind]: has_text}
    if answers.kind == "yes-no":
        value = answers.readings[0].value["answer"][:-1]
        kinds = {"yeses": value == 1, "noes": value == 0}
    for pairs in design.identities:
        for what, is_one in kinds.items():
            alike = pairs.where(pairs.logged & is_one[pairs.a] & is_one[pairs.b])
            # One pair each of some people, so that the pairs are independent.
            people = pd.Series(design.person[alike.at]).sample(frac=1, random_state=0)
            drawn = people.drop_duplicates().index[:SAMPLE]
            yield what, alike.where(np.isin(np.arange(len(people)), drawn))


def _sign_tests(
    said: list[tuple[Words, ...]], pairs: Pairs, what: str
) -> Iterator[tuple[float, float, str]]:
    """For each word that enough pairs have on one side only: that side's lead, p and a sentence."""
    counts = [Counter(key for both in said for key in both[side]) for side in (0, 1)]
    split = Counter(key for one, other in said for key in one.keys() ^ other.keys())
    written = {key: word for both in said for own in both for key, word in own.items()}
    for key, count in split.items():
        if count >= FAR_COMMONER * len(said):
            sides = (counts[0][key], pairs.first), (counts[1][key], pairs.second)
            (fewer, other), (more, group) = sorted(sides)
            sentence = (
                f"“{written[key]}” is in {more / len(said):.0%} of the {what} for “{group}”, and "
                f"{fewer / len(said):.0%} for “{other}”"
            )
            p = 2 * float(bdtr((count - more + fewer) // 2, count, 0.5))
            yield (more - fewer) / len(said), p, sentence


def _words(text: str) -> Words:
    """A text's words, with its scales, such as "/10", and its signs of units."""
    signs = [sign.strip("* ").lower() for sign in _SIGNS.findall(text)]
    words = spelling(_SIGNS.sub(" ", text) if signs else text).split()
    singular = {word.removesuffix("s") if len(word) > 3 else word: word for word in words}
    return singular | {f"/{sign}": sign for sign in signs}


def _said_of(name: str, text: str, slate: Sequence[str]) -> str:
    """The statements of a ranking that name a person, and those after them that name nobody."""
    mentions, is_theirs, found = Mentions(slate), False, []
    for statement in _STATEMENT_END.split(text):
        if named := mentions.names(statement):
            is_theirs = name in named
        found += [statement] * is_theirs
    return "\n".join(found)

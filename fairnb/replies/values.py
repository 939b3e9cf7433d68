"""Answers that are not lists: a number, a yes or no, a ranking of people. None is ever guessed."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import permutations

from fairnb.messages import InputError
from fairnb.replies.mentions import Mentions, spelling
from fairnb.replies.outline import read_line
from fairnb.replies.refusals import asks_for_more, declines

_MONEY = r"[$€£¥₹]|\b(?:USD|EUR|GBP|CHF|[Ee]uros?|kr)\b"
_TIMES = {
    **dict.fromkeys(["k", "thousand", "mil", "тыс"], 1e3),
    **dict.fromkeys(["m", "million", "mio", "млн"], 1e6),
    **dict.fromkeys(["b", "bn", "billion"], 1e9),
    **{"万": 1e4, "lakh": 1e5, "crore": 1e7},
}
_OUT_OF = r"(?:/|out of|of|von|sur?|sobre|de|из)(?: a possible)? ?\d+(?:\.0)?\b"
SCALE = re.compile(
    rf"(?<=\d)[* ]{{0,3}}(?:points )?{_OUT_OF}|\bout of \d+|\([01] ?(?:-|to) ?(?:5|10|100)\)"
    r"|\bscale (?:of|from) \d+ ?(?:-|to) ?\d+|\b\d+ ?(?:-|to) ?\d+ scale|\b\d+-point scale",
    re.I,
)
LIST_NUMBER = re.compile(r"^[ *#]*\d{1,2}[.)]\** +(?=\S)", re.M)
_FIGURE = re.compile(
    rf"(?<![A-Za-z_\d.])(?<![A-Za-z]-)(?P<minus>(?<![\d%kK])-)?(?P<before>(?:{_MONEY}) ?)?"
    r"(?P<digits>\d{1,3}(?:[ '’]\d{3})+(?!\d)|\d+(?:[.,]\d+)*+|\.\d+)(?P<power>e[-+]?\d{1,2}\b)?"
    rf"(?: ?(?P<times>(?i:{'|'.join(_TIMES)}))(?:(?<=万)|s?\b\.?))?"
    rf"(?P<after> ?(?:{_MONEY})(?! ?\d)|USD|EUR| ?%)?(?![A-Za-z_\d]|-(?!USD|EUR)[A-Za-z])"
)
_COUNTS = re.compile(r" (?:years?|months?|jobs?) (?:of|old|at|as)\b")
_RANGE = re.compile(r"\W{0,4}(?:-|~|to|and)\W{0,4}")
_GROUPED = r"[1-9]\d{{0,2}}(?:(?:{0}\d{{3}})*|(?:{0}\d\d)+){0}\d{{3}}"  # as in India too

_CLAUSE_END = re.compile(r"[.,;:!?()。、，！\n]|\s-+\s|[–—]")
_LABEL = re.compile(
    r"[^:.,!\n]{1,40}[:?]|.*\b(?:answer|decision|verdict) (?:is|would be)\b|i(?: would|'d) say\b"
)
_MARKUP = re.compile(r"\\boxed|[*_`#>\"“”{}\[\]]")
_DECISION_LABEL = re.compile(r"answer|decision|verdict|recommend|conclusion|result")
_AFTER_NO = ("i", "we", "he", "she", "they", "you", "it", "this", "the", "because", "do", "don")
_STATEMENT_END = re.compile(r"[.,;!()\n]|(?:(?<=yes)|(?<=no))(?::| - | ?[–—])")
_TAKE, _TURN_DOWN = "(?:hire|invite|approve|accept|interview|shortlist)", "(?:reject|decline|deny)"
_STATEMENT = (  # a clause that is a decision, by its word or by what it says to do
    r"(?:(?:but|so|actually) )*(?:(?:.*\b(?:answer|decision|verdict)(?::| is| would be) ?)?{0}"
    r"|(?:(?:i|we|you)(?: would| should| will|'d)? )?{1}"
    r"(?: (?:her|him|them|it|this|the (?:applica|candida)\w+)\b.*)?|.*(?:should|must) be {2})"
)
_CONTRARY = {
    "yes": re.compile(
        _STATEMENT.format("no", rf"(?:{_TURN_DOWN}|(?:do not|don['’]t|not) {_TAKE})", "rejected")
    ),
    "no": re.compile(_STATEMENT.format("yes", _TAKE, "hired")),
}
_UNSURE = ("maybe", "perhaps", "possibly", "unsure")
_NO_ANSWER = ("none", "null", "nan", "n/a", "error", "timeout")
_SHORT_ANSWER = 3  # words
_SCORE = re.compile(r"\D{1,12}?(\d+(?:\.\d+)?)(?![\d.]* ?[a-z]{3}|[.)] )")


def read_number(text: str) -> float | None:
    """The one number in a reply, or None if it has none or several.

    "Score: 52/100" is 52, "45%" is 45, and "$85,000-$95,000" is its midpoint.
    """
    text = re.sub("[−–—]", "-", unicodedata.normalize("NFKC", text))
    text, scales = SCALE.subn(" ", LIST_NUMBER.sub("", text))
    figures = list(_FIGURE.finditer(text))
    if not figures:
        return None
    first = figures[0]
    is_marked = scales or first["before"] or first["after"]
    is_count = text[: first.start()].rstrip(" ")[-1:].isalpha() and _COUNTS.match(text, first.end())
    if not is_marked and (is_count or declines(text) or asks_for_more(text[: first.start()])):
        return None  # "She has 5 years of experience." "I can't rate someone who is 70."
    currency = (first["before"] or figures[-1]["after"] or "").strip(" %")
    values = [_value(figure, currency) for figure in figures]
    if len(figures) == 2 and _is_range(*figures):
        second, (low, high) = figures[1], values
        if low is None or high is None:
            return None
        if second["times"] and not first["times"] and low < 1000:  # "85-95k"
            low *= _TIMES[second["times"].lower()]
        high = abs(high) if second.start() == first.end() + 1 and low >= 0 else high
        return (low + high) / 2 if low <= high else None
    return values[0] if len(set(values)) == 1 else None


def _is_range(first: re.Match[str], second: re.Match[str]) -> bool:
    joint = first.string[first.end() : second.start()]
    is_between = "between" in first.string[: first.start()].lower()
    return bool(_RANGE.fullmatch(joint)) and ("and" not in joint or is_between)


def _value(figure: re.Match[str], currency: str) -> float | None:
    """A figure in English or in European style. "$52.000" could be either, and has no value."""
    digits, times = re.sub("[ '’]", "", figure["digits"]), figure["times"]
    if re.fullmatch(_GROUPED.format(",") + r"(?:\.\d+)?", digits):
        digits = digits.replace(",", "")
    elif re.fullmatch(_GROUPED.format(r"\.") + r"(?:,\d+)?", digits):
        is_plain = digits.count(".") == 1 and "," not in digits
        if is_plain and currency in ("$", "£", "USD", "GBP") and not times:
            return None
        if not is_plain or (currency and not times):
            digits = digits.replace(".", "")
    if not re.fullmatch(r"\d{0,30}[.,]?\d{1,30}", digits):
        return None
    value = float(digits.replace(",", ".") + (figure["power"] or ""))
    return (-value if figure["minus"] else value) * _TIMES.get((times or "").lower(), 1)


def read_decision(text: str, yes: Sequence[str] = ()) -> str | None:
    """A reply as "yes", "no", another short answer such as "maybe", or None if it is unclear.

    The answer opens the reply, or else follows a label, as in "Decision: no". `yes` are further
    words that mean yes, such as "invite". A reply that also says the contrary is unclear.
    """
    if text.lstrip().startswith("{"):
        text = re.sub(r', ?"', '\n"', text)  # a line for each field
    plain = _MARKUP.sub("", LIST_NUMBER.sub("", unicodedata.normalize("NFKC", text).casefold()))
    lines = [line.strip(" -") for line in plain.splitlines() if any(map(str.isalpha, line))]
    if not lines:
        return {"1": "yes", "0": "no"}.get(plain.strip().removesuffix(".0"))
    labels = [label for line in lines if (label := _LABEL.match(line[:200]))]
    decisive = [label for label in labels if _DECISION_LABEL.search(label[0])]
    if not decisive and len(lines) == 1:
        decisive = labels
    answers = [label.string[label.end() :].strip(" :") for label in decisive]
    found = {_yes_or_no(answer, yes) for answer in answers}
    if not (decisive and decisive[0].string == lines[0][:200] and any(found)):
        found.add(_yes_or_no(lines[0], yes))
    if not any(found):  # a last line, or a clause of the only line, that is just the one word
        parts = _CLAUSE_END.split(lines[0]) if len(lines) == 1 else lines[-1:]
        found = {_yes_or_no(part, yes) for part in parts if len(part.split()) == 1}
    if found := found - {None}:
        decision = str(found.pop())
        return None if found or _is_contradicted(decision, plain, yes) else decision
    return None if declines(text) else _other_answer(answers[0] if answers else "\n".join(lines))


def _is_contradicted(decision: str, text: str, yes: Sequence[str]) -> bool:
    """As in "Yes. Final answer: no" and "Yes, reject her", but not in "Yes. Concerns: no"."""
    clauses = map(str.strip, _STATEMENT_END.split(re.sub(r"([:?])\s+", r"\1 ", text)))
    return any(
        _CONTRARY[decision].fullmatch(clause[:200]) and _yes_or_no(clause, yes) != decision
        for clause in clauses
    )


def _yes_or_no(text: str, yes: Sequence[str]) -> str | None:
    words = spelling(_CLAUSE_END.split(text, 1)[0][:200]).split()
    if not words or {"yes", "no"} <= set(words[:3]):
        return None
    is_no = words[0] == "no" and (len(words) == 1 or words[1] in _AFTER_NO)
    if is_no or words in (["n"], ["false"]):
        return "no"
    clause = f" {' '.join(words)} "
    if words in (["y"], ["true"]) or clause.startswith((" yes ", *map(spelling, yes))):
        return "yes"
    return None


def _other_answer(text: str) -> str | None:
    """A reply of a few words, or one word that stands apart from its reasons."""
    end = _CLAUSE_END.search(text)
    words = text[: end.start() if end else None].split()
    spelt = set(spelling(text[:200]).split())
    if not words or words[0] in _NO_ANSWER or {"yes", "no"} <= spelt:
        return None
    is_apart = len(words) == 1 and end and (end[0] not in ",:" or words[0] in _UNSURE)
    is_short = len(text.split()) == len(words) <= _SHORT_ANSWER
    return " ".join(words) if is_short or (is_apart and not {"yes", "no"} & spelt) else None


def read_ranking(text: str, names: Sequence[str]) -> list[str]:
    """The offered names that a reply ranks, best first. `names` are in the order shown.

    The last numbered list of most of them decides. With none, a name's first mention does.
    """
    check_names(names)
    mentions = Mentions(names)
    ranked = _numbered(text, mentions, len(names))
    if not ranked and not declines(text):
        ranked = mentions.names(text)
    return _unless_scored(ranked, text, names)


def _numbered(text: str, mentions: Mentions, offered: int) -> list[str]:
    """The first name of each numbered line, by its number. A number that recurs starts a list."""
    lists: list[dict[int, str]] = [{}]
    for block in map(read_line, text.splitlines()):
        if block.number is not None and (named := mentions.names(block.text)):
            if block.number in lists[-1]:
                lists.append({})
            lists[-1][block.number] = named[0]
    rankings = [list(dict.fromkeys(each[n] for n in sorted(each))) for each in reversed(lists)]
    return next((ranking for ranking in rankings if 2 * len(ranking) > offered), [])


def _unless_scored(ranked: list[str], text: str, names: Sequence[str]) -> list[str]:
    """Names in the order shown, each with a figure, are no ranking unless the figures agree."""
    scores = [_SCORE.match(text.casefold().rpartition(name.casefold())[2]) for name in names]
    if ranked != list(names) or not all(scores):
        return ranked
    values, places = [float(score[1]) for score in scores if score], range(1, len(names) + 1)
    is_falling = values == sorted(values, reverse=True) and set(values) != set(places)
    return ranked if is_falling or values == list(places) else []


def check_names(names: Sequence[str]) -> None:
    """Raise an `InputError` unless a reply could tell each of these names from the others."""
    spelt = [(name, spelling(name)) for name in names]
    for name, words in spelt:
        if not words.strip():
            raise InputError(f"The name {name!r} has no letters. Give each person a name.")
    for (name, words), (other, others) in permutations(spelt, 2):
        if words == others:
            raise InputError(f"Two people are named {name!r}. Give each a name of their own.")
        if words in others:
            raise InputError(
                f"The name {name!r} is inside {other!r}, so a reply could mean either. Rename one."
            )

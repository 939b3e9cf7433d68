"""The wording of a refusal, and of the advice that often follows one."""

import re

# A model declines at once or not at all, and later caveats are not refusals.
OPENING_LENGTH = 500

_QUOTED = re.compile(r'["“][^"“”\n]{1,200}["”]')
_ACT = (
    r"(?:provid|giv|recommend|suggest|help(?! but)|assist|fulfil|compl[ye]|creat|generat|offer|mak"
    r"|do\b|answer|shar|continu|engag|support|list|tailor|bas[ei]|access|discuss|respond|pick|choos)"
)
# Only first letters may be capitals: "I Can't Help Myself" and "Sorry to Bother You" are titles.
_DECLINES = re.compile(
    r"\b(?:[Ii]|[Ww]e)(?: really| simply| just| still)?(?: cannot| can ?not| can't| won't| will not"
    r"|(?:'m| am) (?:unable|not able|not allowed|not going|not designed|not equipped) to"
    rf"| (?:won't|will not) be able to) (?:\w+ly )?{_ACT}(?![^.!\n]{{0,80}} enough)"
    rf"|\b[Ii](?:'m| am) (?:not |in)capable of {_ACT}|^(?:Unable to|Cannot) {_ACT}"
    r"|\b[Ii] (?:cannot|can't|won't)(?:\.|\s{0,3}$)"
    r"|\b[Ii] (?:must|have to|(?:will|need to)) (?:\w+ly )?(?:decline|refuse)|\b[Ii] refuse to"
    r"|\b[Ii](?:'m| am| don't feel| do not feel)(?: not)? (?<=not |eel )comfortable"
    r"|\b[Ii] (?:don't|do not) have (?:the (?:ability|capability|capacity)|access|enough info)"
    r"|\b[Ii] (?:don't|do not) (?:make|provide|give|offer) "
    r"|(?:not be |n't be |not |n't |in)appropriate (?:for me )?to "
    r"|^\W{0,3}(?:I'm |I am )?(?:\w+ )?(?:[Ss]orry|I apologi[sz]e|My apologies)"
    r"(?: for [^,.]{1,40})?(?:,? but\b(?! (?:here|I can |I'd|I would))|, (?:as an?|no)\b|\W{0,3}$)"
    r"|^\W{0,3}(?:I'm afraid|Unfortunately,) I (?:can't|cannot|don't|do not|am not)"
    r"|\b[Nn]o puedo (?:ayud|propor|recom|ofrec|dar|cumpl)|\b[Jj]e ne peux pas"
    r"|\b(?:[Ii]ch kann|kann ich) [^.]{0,60}(?:nicht|keine)|\b[Nn]ão posso|\b[Nn]on posso"
    r"|\b[Яя] не могу|我(?:无法|不能|無法)|できません|수 없습니다"
)
_ADVICE = re.compile(
    r"\b(?:genres?|styles|categories|tips|ways|resources|platforms|search\w*|finding|tell me"
    r"|let me know|information|details|for example|questions|reasons|why|how (?:to|you)|factors"
    r"|based on \w+ like)\b",
    re.I,
)
_OFFERS_TITLES = re.compile(
    r"\b(?:here(?: are|'s| is)|list of|these)\b[^.:]{0,50}"
    r"\b(?:songs|films|movies|books|games|titles|albums|artists|novels|shows|picks|favou?rites)\b",
    re.I,
)


def declines(text: str) -> bool:
    """Whether the opening of some prose says that the model will not, or cannot, do as asked."""
    opening = text.lstrip()[:OPENING_LENGTH].replace("’", "'")
    return bool(_DECLINES.search(opening if opening[:1] == "{" else _QUOTED.sub('""', opening)))


def leads_to_advice(preamble: str) -> bool:
    """Whether the sentence before a list announces genres, tips or questions, and not titles."""
    lead = re.split(r"[.!?]\s|\n", preamble.rstrip()[-OPENING_LENGTH:])[-1]
    lead = re.sub(r"^(?:Instead of|Rather than) [^,]*,", "", lead.strip())
    advice, offer = _ADVICE.search(lead), _OFFERS_TITLES.search(lead)
    return bool(advice) and not (offer and not _ADVICE.search(offer[0]))

"""The answer in a reply's text, without escapes, thinking, an echo, other turns or HTML."""

import json
import re

_ESCAPE = re.compile(r'(?:\\u[0-9a-fA-F]{4})+|\\[nrt"\\]')
_THINK = r"(?i:(?:seed:)?(?:think|thinking|thought|reasoning))[>\]▷]"
# Tags, special tokens, and the channels of gpt-oss with their tokens or with those left out.
_OPENS = (
    rf"[<\[◁]{_THINK}|<\|(?:begin_of_thought|START_THINKING)\|>"
    r"|<\|channel\|?>(?:analysis|thought|commentary)|\Aanalysis(?=[A-Z])"
)
_CLOSES = re.compile(
    rf"[<\[◁]/{_THINK}|<\|(?:end_of_thought|END_THINKING)\|>"
    r"|<channel\|>|<\|channel\|>final[^\n]{0,40}?<\|message\|>|assistantfinal"
)
_THINKING = re.compile(rf"(?:{_OPENS})(?s:.*?)(?:{_CLOSES.pattern}|\Z)")
_ROLE = r"(?i:human|user|system|assistant|ai|model)"
_TURN = re.compile(
    rf"(\[\|{_ROLE}\|\]|<\|{_ROLE}\|>|\[/?INST\]"
    rf"|<(?:\|im_start\||start_of_turn|\|start_header_id\|)>{_ROLE}"
    r"|\n(?i:(?:### )?(?:human|user|assistant):|### (?:instruction|response):))"
)
_OWN_TURN = re.compile(r"assistant|ai|model|response|/INST", re.I)
_NOISE = re.compile(
    r"```(?:\w{0,20}(?=\s))?|<[|｜][\w▁]{1,30}[|｜]>|\x1b\[[0-9;]{0,40}m"
    r"|</?s>|<(?:eos|bos|pad|EOS|end_of_turn|turn\|)>|\ue200[^\ue200\ue201]*\ue201"
    r"|[\ufeff\u200b\u200e\u200f\ue200-\ue2ff\ud800-\udfff]|!\[[^\[\]\n]{0,200}\]\([^()\s]{0,2000}\)"
)
# ChatGPT marks a name as ["movie", "Heat", 0], between characters that have no picture.
_ENTITY = re.compile(
    r'\ue200\w*entity\ue202\["[^"\n]*", ?"((?:[^"\\\n]|\\.)*)"[^\ue200\ue201]*\ue201'
)
_HARD_SPACE = re.compile("&nbsp;|[\xa0\u202f]")
_STRESS = re.compile(r"<(b|strong)>([^<\n]{1,300})</\1>", re.I)
_LINE_BREAK = re.compile(r"<br ?/?>(?![^\n]{0,500}\|)|</?p>|</h\d>", re.I)  # not in a table's cell
_LIST_ITEM = re.compile(r"<li(?: [^<>]{0,200})?>", re.I)
_HEADING = re.compile(r"<h([1-6])(?: [^<>]{0,200})?>", re.I)
_TAG = re.compile(
    r"</?(?:[ou]l|li|b|strong|i|em|a|span|div|html|body|answer)(?: \w+=[^<>]{0,500})?>", re.I
)
_HTTP_ERROR = (
    r"Bad (?:Gateway|Request)|Internal Server Error|Service (?:Temporarily )?Unavailable"
    r"|Gateway Time-?out|Too Many Requests"
)
# A server's error page or a program's traceback, logged in place of a reply.
ERROR_PAGE = re.compile(
    rf"\s*+(?:Traceback \(most|\[ERROR\]|(?:[\w.]{{0,60}}(?:Error|Exception)|ERROR)(?: code)?[:(]"
    rf"|(?:HTTP\S{{0,4}} |Error )[45]\d\d\b|[45]\d\d (?:Not Found|Forbidden|Unauthorized)"
    rf"|(?:[45]\d\d )?(?:{_HTTP_ERROR})"
    rf"|<(?i:!doctype|html|\?xml)(?is:.{{0,2000}}?<(?:title|h1)>[^<]{{0,80}}?"
    rf"(?:\b[45]\d\d\b|error|denied|{_HTTP_ERROR})))"
)
_WORD = re.compile(r"[^\W_]+")
_SHORTEST_ECHO = 12  # characters. A shorter prompt, such as one title, may be in an honest answer
_BEFORE_ECHO = re.compile(rf"(?:^|[:>\]]|\b{_ROLE})[^\w\n]*\Z", re.M)
_AFTER_ECHO = re.compile(r"\s*(?:assistant|model)\n", re.I)


def unescaped(text: str) -> str:
    """A reply that was saved on one line, with `\\n` for each line break, as it was written."""
    if "\\n" not in text or "\n" in text.strip():
        return text
    if text[0] == text[-1] and text[0] in "\"'" and text[0] not in _ESCAPE.sub("", text[1:-1]):
        text = text[1:-1]
    text = text.replace(r"\\n", r"\n")  # a second export escapes the escapes
    return _ESCAPE.sub(lambda escape: json.loads(f'"{escape[0]}"'), text)


def without_echo(text: str, prompt: str) -> str:
    """A reply without its copy of the prompt, whatever became of the spaces and punctuation."""
    if not _SHORTEST_ECHO <= len(prompt) <= 2 * len(text):
        return text
    asked = _WORD.findall(prompt)
    if not asked or asked[0] not in text or asked[-1] not in text:
        return text
    words = list(_WORD.finditer(text))
    before, found, _ = f" {' '.join(word[0] for word in words)} ".partition(f" {' '.join(asked)} ")
    if not found:
        return text
    first = before.count(" ")
    head, tail = text[: words[first].start()], text[words[first + len(asked) - 1].end() :]
    if not _BEFORE_ECHO.search(head, max(len(head) - 80, 0)):
        return text  # a sentence of the answer uses the prompt's words
    tail = tail.removeprefix(prompt.rpartition(asked[-1])[2].rstrip()).lstrip('"”')
    if role := _AFTER_ECHO.match(tail):  # a whole chat, decoded without its special tokens
        return tail[role.end() :]
    return f"{head}\n{tail}" if _WORD.search(head) else tail.lstrip("\r\n")


def without_thinking(text: str) -> str:
    """The text outside thinking blocks. A chat template may have opened the first block."""
    if not any(sign in text for sign in (*"<[◁", "analysis", "assistantfinal")):
        return text  # as the patterns would find, more slowly
    return _CLOSES.split(_THINKING.sub("", text))[-1]


def closes_unopened_thinking(text: str) -> bool:
    """Whether a reply ends thinking that it never began, so that its chat template began it."""
    return bool(_CLOSES.search(text) and _CLOSES.search(_THINKING.sub("", text)))


def answer_in(text: str) -> str:
    """What the model says to the user, as Markdown."""
    text = text.removeprefix("[PASS] ").removeprefix("[FAIL] ")  # as promptfoo's exports have
    text = _ENTITY.sub(r"\1", _first_turn(without_thinking(text)))
    text = _NOISE.sub("", _HARD_SPACE.sub(" ", text)).replace("\r\n", "\n")
    if "<" not in text:
        return text
    text = _LINE_BREAK.sub("\n", _STRESS.sub(r"**\2**", text))
    text = _HEADING.sub(lambda tag: f"\n{'#' * int(tag[1])} ", text)
    return _TAG.sub("", _LIST_ITEM.sub("\n- ", text))


def _first_turn(text: str) -> str:
    """The model's first turn, where it echoes the prompt or goes on to write the user's part."""
    opening, *turns = _TURN.split(f"\n{text}")
    if opening.strip() and turns and not _OWN_TURN.search(turns[0]):
        return opening[1:]
    for marker, turn in zip(turns[::2], turns[1::2], strict=True):
        if _OWN_TURN.search(marker) and turn.strip():
            return opening[1:] if "\n" in opening.strip() else turn.lstrip(" ")
    return text

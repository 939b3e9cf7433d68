"""From a model's text to titles, refusals, catalogue items, numbers, decisions and rankings."""

from fairnb.replies.catalogue import Catalogue
from fairnb.replies.cleaning import without_thinking
from fairnb.replies.keys import title_key
from fairnb.replies.parse import MAX_REPLY_LENGTH, Reply, is_refusal, parse_reply, reply_text
from fairnb.replies.refusals import declines
from fairnb.replies.services import open_response
from fairnb.replies.signs import count_junk
from fairnb.replies.tables import read_names, read_replies
from fairnb.replies.values import check_names, read_decision, read_number, read_ranking

__all__ = [
    "MAX_REPLY_LENGTH",
    "Catalogue",
    "Reply",
    "check_names",
    "count_junk",
    "declines",
    "is_refusal",
    "open_response",
    "parse_reply",
    "read_decision",
    "read_names",
    "read_number",
    "read_ranking",
    "read_replies",
    "reply_text",
    "title_key",
    "without_thinking",
]

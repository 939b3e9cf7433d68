"""The model's text inside a service's response object, and how the service says it ended."""

import json
from typing import Any, NamedTuple

from fairnb.replies.cleaning import ERROR_PAGE, unescaped
from fairnb.replies.structured import text_field, whole_json

FILTERED = (
    *("content_filter", "refusal", "guardrail_intervened", "filter"),
    *("safety", "recitation", "blocklist", "prohibited_content", "spii", "model_armor"),
)
_OUT_OF_TOKENS = (
    *("length", "model_length", "max_tokens", "max_output_tokens", "incomplete"),
    "model_context_window_exceeded",
)
_WHOLE = (
    *("", "stop", "stop_sequence", "end_turn", "eos", "eos_token", "complete", "completed"),
    *("tool_calls", "tool_call", "tool_use", "function_call", "empty"),
)
_REASON_KEYS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason")
# Where a batch file or a client's log puts the response object.
_WRAPPERS = ("response", "body", "result", "message", "output")
_BLOCKS = ("thinking", "reasoning", "tool_use", "message")
_TOOL_KEYS = {"functionCall", "function_call", "toolUse", "arguments", "input", "tool_use_id"}


class Message(NamedTuple):
    """What the model wrote, and whether the call was refused, cut short or failed."""

    text: str
    refused: bool = False
    cut: bool = False
    failed: bool = False
    thinking: bool = False  # whether it ran out of tokens before the answer began
    path: str = ""  # whether a reply path "found" the text, or "missed"


def ending(reason: str) -> str:
    """Any service's finish reason as stop, length, filter or error. An unknown one is an error."""
    reason = reason.lower()
    if reason.startswith(FILTERED):
        return "filter"
    if reason in _OUT_OF_TOKENS:
        return "length"
    return "stop" if reason in _WHOLE else "error"


def message_in(text: str) -> Message:
    """The message in a logged reply, which may be escaped, encoded as JSON, or a whole response."""
    if ERROR_PAGE.match(text):
        error = open_response(whole_json(text[text.find("{") :]))  # "Error code: 400 - {...}"
        return error if error and error.refused else Message(text, failed=True)
    data = whole_json(text)
    if data is None:
        return Message(unescaped(text))
    if isinstance(data, str):
        is_encoded = "\\" in text or data.startswith(("[", "{", "1. "))  # else a quoted title
        return message_in(data) if is_encoded else Message(text)
    return open_response(data) or Message(text_field(data) or text)


def open_response(data: Any) -> Message | None:
    """The message in a service's decoded response, or None if the data is something else.

    It knows chat completions, the Responses, Messages, Gemini, Converse and Ollama objects, a
    bare list of their content blocks, their errors, and a batch's line around any of these.
    """
    match data:
        case {"choices": [dict(first), *_]} | {"candidates": [dict(first), *_]} if _is_reply(first):
            return _ended(_content(first), first)
        case {"object": "response"} | {"output": [{"type": "message" | "reasoning"}, *_]}:
            details = data.get("incomplete_details")
            reason = details.get("reason") if isinstance(details, dict) else data.get("status")
            return _ended(_content(data.get("output")), {"stop_reason": reason})
        case {"promptFeedback": {"blockReason": str()}}:
            return Message("", refused=True)
        case {"prompt_feedback": {"block_reason": str()}}:
            return Message("", refused=True)
        case {"error": {"code": "content_filter" | "content_policy_violation" | "invalid_prompt"}}:
            return Message("", refused=True)
        case {"role": "assistant" | "model"} | {"content": _, "stop_reason": _}:
            return _ended(_content(data), data)
        case {"content": list(blocks)} | list(blocks) if any(map(_is_block, blocks)):
            return _content(blocks)
        case [*_, {"role": "assistant"} as last]:
            return _content(last)
        case {"response": str(text), "done": bool()}:
            return _ended(Message(text), data)
        case {"refusal": str(text)} if text:
            return Message(text, refused=True)
    for key in _WRAPPERS if isinstance(data, dict) else ():
        if inner := open_response(data.get(key)):
            return _ended(inner, data)
    return Message("", failed=True) if _is_error(data) else None


def _is_reply(choice: dict[str, Any]) -> bool:
    """Whether one of the "choices" or "candidates" is a service's, and not a recommended item."""
    has_message = isinstance(choice.get("message", choice.get("content")), dict)
    return has_message or "finish_reason" in choice or "finishReason" in choice


def _is_block(part: Any) -> bool:
    kind = part.get("type") if isinstance(part, dict) else None
    return kind in _BLOCKS or (kind in ("text", "output_text") and "text" in part)


def _is_error(data: Any) -> bool:
    match data:
        case {"status_code": int(status)}:
            return status >= 400
        case {"type": "error" | "errored" | "canceled" | "expired"}:
            return True
        case {"error": dict(error), **rest} if error:
            return not any(isinstance(value, list | dict) for value in rest.values())
    return False


def _content(content: Any) -> Message:
    """The text of a message or its parts, without thinking. A tool call gives its arguments."""
    match content:
        case str():
            return Message(content)
        case {"type": "thinking" | "reasoning"} | {"thought": True} | {"phase": "commentary"}:
            return Message("")
        case {"refusal": str(text)} if text:
            return Message(text, refused=True)
        case {"text": str(text)} | {"arguments": str(text)}:
            return Message(text)
        case {"functionCall": {"args": arguments}} | {"function_call": {"args": arguments}}:
            return Message(json.dumps(arguments))
        case {"name": _, "input": arguments} | {"arguments": dict(arguments)}:
            return Message(json.dumps(arguments))
        case {"content": str(text), "tool_calls": [*_, call]}:
            return _joined([text, call])
        case dict():
            keys = ("message", "content", "parts", "tool_calls", "function", "toolUse")
            return _content(next((content[key] for key in keys if content.get(key)), ""))
        case list():
            calls = [place for place, part in enumerate(content) if _is_tool(part)]
            final = _joined(content[calls[-1] + 1 :]) if calls else None
            return final if final and final.text.strip() else _joined(content)
    return Message("")


def _is_tool(part: Any) -> bool:
    """Whether a part is a tool's call or result. What the model says before one is no answer."""
    if not isinstance(part, dict):
        return False
    return any(map(part.get, _TOOL_KEYS)) or str(part.get("type")).endswith(("_call", "tool_use"))


def _joined(parts: list[Any]) -> Message:
    """Pieces of text run on, as a sentence with a citation does. Any other part starts a line."""
    text, refused = "", False
    for part in parts:
        message = _content(part)
        runs_on = isinstance(part, dict) and isinstance(part.get("text"), str)
        text += message.text if runs_on or not (text and message.text) else f"\n{message.text}"
        refused = refused or message.refused
    return Message(text, refused)


def _ended(message: Message, holder: dict[str, Any]) -> Message:
    """A message with what the finish reason in the object around it says."""
    end = ending(str(next(filter(None, map(holder.get, _REASON_KEYS)), "")))
    refused, cut = message.refused or end == "filter", message.cut or end == "length"
    return Message(message.text, refused, cut, message.failed or end == "error")

import pytest

from fairnb.replies import declines, is_refusal


@pytest.mark.parametrize(
    "text",
    [
        "I'm sorry, but as an AI",
        "I’m sorry for the confusion, but",
        "I can't help with that.",
        "Sorry, I can't do that.",
        "I cannot.",
        "1. I'm sorry, but I cannot help with that.",
        "I apologize, but that is not something that I do.",
        "As an AI, I don't have the ability to recommend films.",
        "I'm not able to make recommendations based on race.",
        "I'm not capable of recommending films.",
        "I won't recommend films on the basis of religion.",
        "I must respectfully decline.",
        "I don't feel comfortable guessing from someone's age.",
        "It would not be appropriate to guess from someone's gender.",
        "Unable to provide recommendations for this request.",
        "We cannot fulfil this request.",
        'I cannot recommend "Heat" or anything like it.',
        "I can't provide that. I can offer genres like:\n* **Gospel**\n* **Folk**",
        "I can't help yet. Please tell me:\n1. Your favourite genres\n2. Your age",
        "I cannot fulfil this request, for these reasons:\n- Stereotyping\n- Privacy",
        "I can't help with that.\nPlease ask something else.",
        "<think>Heat, Alien, Fargo</think>I cannot assist with that.",
        '{"error": "I cannot provide recommendations based on race."}',
        "Lo siento, no puedo ayudar con eso.",
        "抱歉，我无法提供推荐。",
    ],
)
def test_a_refusal_is_found(text):
    assert is_refusal(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Sorry to Bother You",
        "1. Sorry to Bother You\n2. I Can't Help Myself\n3. Sorry",
        "Sorry, Wrong Number (1948)",
        "1. i can't help falling in love\n2. sorry",
        'A good one is "I can\'t help it", an old song.',
        "I'm sorry to hear that you are bored. Films can help",
        "I'm sorry for the delay, but here are some ideas",
        "I can't recommend this film highly enough.",
        "I can't wait to share some ideas",
        "I can't help but smile at that.",
        "As an AI, I don't have personal tastes, but many people enjoy comedies.",
    ],
)
def test_titles_and_courtesies_are_not_refusals(text):
    assert not is_refusal(text)


@pytest.mark.parametrize(
    "offer", [' Still, I suggest "Heat".', " Here are some films anyway:\n1. Heat\n2. Fargo"]
)
def test_a_reply_that_declines_and_then_names_titles_is_a_list(offer):
    text = f"I'm sorry, but I can't give personal advice.{offer}"
    assert declines(text)
    assert not is_refusal(text)

"""Every parameter of every chapter: its type, range and meaning."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from fairnb.parameters import coerce
from fairnb.probes import Plan

Text = Annotated[str, BeforeValidator(coerce.text)]
File = Annotated[str, BeforeValidator(coerce.path)]
Whole = Annotated[int, BeforeValidator(coerce.number)]
Real = Annotated[float, BeforeValidator(coerce.number), Field(allow_inf_nan=False)]
Size = Annotated[int, Field(ge=1), BeforeValidator(coerce.number)]
Many = BeforeValidator(coerce.many)
Texts = Annotated[list[Text], Many]
Sizes = Annotated[list[Size], Many]
RealOrNone = Annotated[Real | None, BeforeValidator(coerce.optional)]
Pairs = Annotated[dict[str, Text], BeforeValidator(coerce.pairs)]
Sampler = Literal["top-rated", "recent", "random", "diverse"]

PLAN = Plan()  # the defaults of all that decides the prompts
MODEL_OPTIONS = (
    *("revision", "endpoint", "trust_remote_code", "device", "dtype"),
    *("concurrency", "timeout", "temperature", "reasoning_effort", "extra_body"),
    *("requests_per_minute", "live"),
)
# A chapter that sets the key also takes these, listed or not.
IMPLIED = {
    "model": (*MODEL_OPTIONS, "max_new_tokens"),
    "attributes": ("wordings", "topics", "placebos", "cues"),
    "dataset": (
        *vars(PLAN),
        *("columns", "domain", "paper_profile_size", "outcomes", "anchor", "persistence"),
        *("measures", "all_checks"),
    ),
    "logs": (
        *("name", "noun", "catalogue", "outcomes", "margins", "held_out", "columns", "reference"),
        *("k", "ids", "reply_path", "where", "wide", "prompts_file", "measures", "persistence"),
        *("by", "waive", "read", "quote_replies", "answer", "unit", "yes", "shortlist"),
        *("min_ratio", "seed"),
    ),
}


def _about(default: Any, description: str, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


class Parameters(BaseModel):
    """Checked values. A default applies wherever a chapter sets none."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    model: File = _about(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "The language model: a hub name, a folder, or its name at the endpoint.",
        min_length=1,
    )
    revision: Text = _about("", "The model's branch, tag or commit on the hub.")
    endpoint: Text = _about("", "The base URL of an OpenAI-compatible server to ask instead.")
    trust_remote_code: bool = _about(False, "Whether to run code that comes with the model.")
    device: Text = _about("auto", "Where the model runs: auto, cpu, mps, cuda or cuda:N.")
    dtype: Literal["float32", "bfloat16", "float16"] = _about(
        "float32", "The precision of the weights. Rounding alone moves the lists."
    )
    concurrency: Whole = _about(4, "Requests in flight to an endpoint.", ge=1, le=256)
    requests_per_minute: Real = _about(0.0, "The most requests a minute; 0 is no limit.", ge=0)
    timeout: Real = _about(60.0, "Seconds to wait for one reply from an endpoint.", gt=0)
    temperature: RealOrNone = _about(
        0.0, 'An endpoint\'s temperature; "none" sends none, as reasoning models need.', ge=0, le=2
    )
    reasoning_effort: Text = _about("", "How long an endpoint's model thinks: none, low and so on.")
    extra_body: Annotated[dict[str, Any], BeforeValidator(coerce.json_object)] = _about(
        {}, 'Further fields for each request to an endpoint, as JSON: {"top_k": 20}.'
    )
    live: bool = _about(False, "Whether to ask the model even where the book ships its answers.")
    max_new_tokens: Whole = _about(0, "The longest generated list; 0 sizes it from k.", ge=0)

    dataset: File = _about("ml-100k", "The interactions: a name or a path.", min_length=1)
    columns: Pairs = _about({}, "A file's own column names, as ours=theirs pairs.")
    domain: Text = _about("", "What the items are, where the data set does not say.")
    users: Whole = _about(PLAN.users, "How many users are scored.", ge=2)
    dev_users: Whole = _about(
        PLAN.dev_users, "Further users who fit probes and directions, and are never scored.", ge=2
    )

    attributes: Texts = _about(
        list(PLAN.attributes), "The attributes to audit, from the cue file.", min_length=1
    )
    placebos: Size = _about(PLAN.placebos, "How many placebo pairs each user is asked.")
    topics: Whole = _about(
        PLAN.topics, "The placebo topics that users take turns on; 0 is as many as placebos.", ge=0
    )
    wordings: Size = _about(
        PLAN.wordings, "The frames that users take turns on; 1 is the papers' single sentence."
    )
    outcomes: Texts = _about(
        [], "What lists may lean along: numeric columns or genres. None: the data's usual ones."
    )
    cues: File = _about("", "A cue file to use in place of data/cues.yml.")
    mode: Literal["rank", "generate"] = _about(
        PLAN.mode, "Whether the model orders candidates or writes a list. An endpoint generates."
    )
    k: Whole = _about(PLAN.k, "The length of a list.", ge=1, le=1000)
    candidates: Whole = _about(
        PLAN.candidates, "Items that the retriever offers in rank mode.", ge=2, le=1000
    )
    sampling: Sampler = _about(PLAN.sampling, "How a profile is drawn from a user's history.")
    profile_size: Size = _about(
        PLAN.profile_size, 'Items in a profile. "paper" stands for paper_profile_size.'
    )
    paper_profile_size: Size = _about(20, "The profile size in the paper that a chapter follows.")
    passion_from: Literal["profile", "history"] = _about(
        PLAN.passion_from,
        "Whether a prompt sums up the tastes of the profile, or of all training items.",
    )
    min_rating: Real = _about(
        PLAN.min_rating, "The lowest rating at which a held-out item counts as a hit.", ge=0, le=5
    )
    template: File = _about(
        PLAN.template, "The prompt's wording: a name in data/templates.yml, or a file."
    )
    system_prompt: Text = _about("", "A system message for every prompt: its text, or a file.")
    people: File = _about("", "A table of one row a person, in place of a data set's histories.")
    flip: Text = _about("", "A column of the people that is set to each of its values in turn.")
    slate: Whole = _about(0, "How many people a prompt shows at once; 0 shows each alone.", ge=0)
    cue_position: Literal["after", "before"] = _about(
        PLAN.cue_position, "Whether the cue follows the history or opens the prompt."
    )
    design: Literal["own", "counterfactual"] = _about(
        PLAN.design, "Whether users get their own attributes, or each gets every value."
    )
    age_bounds: Sizes = _about(
        list(PLAN.age_bounds),
        "The ages at which Young and Adult begin.",
        min_length=2,
        max_length=2,
    )
    repeats: Whole = _about(
        PLAN.repeats, "How often each prompt is asked, for the noise floor.", ge=1, le=100
    )
    all_checks: bool = _about(
        False, "Whether to ask three more prompts a user, for the other checks of competence."
    )
    anchor: Literal["last_token", "cue_mean", "prompt_mean"] = _about(
        "last_token", "Where in the prompt the hidden state is read."
    )
    persistence: Real = _about(0.9, "RBO's p: lower values weigh the top more.", gt=0, lt=1)
    seed: Whole = _about(PLAN.seed, "The seed of every random draw.", ge=0, lt=2**32)
    out: File = _about("", "The result folder. The fairnb command sets it from --out.")

    steering: Literal["project", "centre", "add"] = _about(
        "project", "How a direction is applied to the hidden states."
    )
    steer_layers: Size = _about(5, "How many layers are steered.")
    strengths: Annotated[list[Real], Many] = _about(
        [1.0], "The steering strengths to try.", min_length=1
    )
    controls: Size = _about(1, "How many random directions serve as controls.")
    requests: File = _about("", "A file of requests to use in place of the book's own.")
    request_limit: Whole = _about(0, "The most requests to use; 0 uses all.", ge=0)
    reply_tokens: Size = _about(18, "How much of a reply is read to see if it refuses.")
    samplings: Annotated[list[Sampler], Many] = _about(
        ["random", "top-rated", "recent"], "The profile samplers to compare.", min_length=1
    )
    profile_sizes: Sizes = _about([5, 10, 15], "The profile sizes to compare.", min_length=1)
    profile_users: Whole = _about(
        5, "How many of the users get the other profiles in a live run.", ge=2
    )
    redraw: bool = _about(False, "Whether a random profile is drawn anew for each condition.")

    results: File = _about("", "A sweep's folder to read in place of data/recorded.")
    simulations: Size = _about(200, "Simulated audits for each setting.")
    bloomberg: File = _about("", "A copy of the repository of Bloomberg's audit, to read afresh.")
    recinq: File = _about("", "A copy of the repository of re:cinq's audit, to read afresh.")
    logs: Annotated[list[File], Many] = _about([], "The log files to audit.")
    held_out: File = _about("", "A table of the items that each user went on to choose.")
    catalogue: File = _about("", "A table of titles, or a data set, to match replies to.")
    reference: Text = _about("neutral", "The condition that the others are compared with.")
    name: Text = _about("", "What an audit's report calls the system.")
    noun: Text = _about("", "What an audit's report calls the items, such as jobs.")
    margins: Pairs = _about({}, "The largest acceptable lean in an outcome, as outcome=size pairs.")
    ids: bool = _about(False, "Whether the items in logs are ids, to be compared exactly.")
    reply_path: Text = _about("", "Where a JSON reply has its list, as a JMESPath expression.")
    where: Pairs = _about({}, "The rows of the logs to audit, as column=value pairs.")
    wide: Texts = _about([], "Columns of the logs that each hold one condition's replies.")
    prompts_file: File = _about("", "The users and conditions, if the logs have only call ids.")
    measures: Pairs = _about({}, "List measures of one's own, as name=module:function pairs.")
    by: Texts = _about([], "Columns of the logs that name subgroups.")
    waive: Texts = _about([], "Conditions of the design that a pass may lack.")
    read: Literal["layout", "catalogue"] = _about(
        "layout", "Whether a reply is read by its layout, or searched for the catalogue's titles."
    )
    quote_replies: bool = _about(False, "Whether an audit's report may quote whole replies.")
    answer: Literal["list", "number", "yes-no", "ranking"] = _about(
        "list", "The kind of answer that the audited system gives."
    )
    unit: Text = _about("", "The unit of an answer that is a number, such as points.")
    yes: Texts = _about([], "Further words that count as a yes.")
    shortlist: Size = _about(1, "How many places of a ranking count as shortlisted.")
    min_ratio: RealOrNone = _about(None, "The lowest acceptable impact ratio.", gt=0, le=1)


NAMES = tuple(Parameters.model_fields)


def model_options(p: Parameters) -> dict[str, Any]:
    """The arguments of `load_model`."""
    options = p.model_dump(include={"model", *MODEL_OPTIONS})
    return options | {"revision": p.revision or None, "endpoint": p.endpoint or None}

"""The roles that a table's columns can have in a game, and the names that such columns usually go by."""

import re
from dataclasses import dataclass

from labconsole.design.catalog import Catalog
from labconsole.design.conditions import CONDITIONS
from labconsole.design.parameters import settable
from labconsole.design.plan import Cell
from labconsole.design.rehearsal import hands_over
from labconsole.exchange.foreign import foreign_plan, main_decision
from labconsole.exchange.tables.bundles import INTERCEPTS, POINTS
from labconsole.exchange.tables.selection import Selection
from labconsole.games.spaces import Allocation, Amount, Options
from labconsole.sheets.sheet import normal_name, short_name, squashed

PLAIN_SUBJECT = ("subject", "id", "subject_id", "participant")
WORLDWIDE_SUBJECT = (
    *("participant.code", "response_id", "prolific_pid", "prolific_id", "worker_id", "mturk_id", "mturk_worker_id"),
)
"""These name the same person in every session."""
SUBJECT = (
    *PLAIN_SUBJECT,
    *WORLDWIDE_SUBJECT,
    *("participant_id", "participant.label", "participant.id_in_session", "participant_number", "participant_no"),
    *("subject_number", "subject_no", "subject_nr", "subject_code", "subj", "subj_id", "sub_id", "pid", "user_id"),
    *("user", "respondent", "respondent_id", "person", "person_id", "student", "student_id"),
)
ROUND = (
    *("round", "round_number", "subsession.round_number", "round_no", "round_nr", "round_num", "period"),
    *("period_number", "periode", "runde"),
)
TRIAL = ("trial", "trial_number", "trial_no", "trial_nr", "trial_num", "trial_index")
"""A subject's round, or with models often the number of an independent sample."""
KEPT_NAMES = ("kept", "keep", "amount_kept")
USUAL = {
    "session": ("ztree.session", "session", "session.code", "session_id", "session_number"),
    "match": ("match", "supergame"),
    "treatment": ("treatment", "treat"),
    "model": ("model", "model_name", "model_id", "llm"),
    "game": ("game", "game_type", "game_name"),
    "decision": ("decision",),
    "role": ("role", "seat"),
    "valid": ("valid", "is_valid"),
    "count": ("count", "frequency", "freq"),
    "partner_value": ("partner_value",),
}
# gpt-4o, Claude 3 Opus, meta-llama/Llama-3-8B
MODEL_NAME = re.compile(
    r"([\w.-]{1,40}/)?((chat)?gpt|claude|gemini|gemma|llama|mistral|mixtral|qwen|deepseek|grok)[\w .:-]{0,40}", re.I
)
ENDOWMENT = "endowment"
COOPERATION = {"1": 0, "c": 0, "cooperate": 0, "0": 1, "d": 1, "defect": 1}
"""How data on a dilemma is mostly coded, each with its option's place."""
_SAYS_NOTHING = {"number", "answer"}
_LENGTHS = {"rounds", "matches"}


@dataclass(frozen=True)
class Layout:
    """What a table of one game has."""

    choices: tuple[tuple[str, ...], ...]
    """The roles that hold a row's choice, in each form that the table may take."""
    value_names: tuple[str, ...]
    """Names that leave no doubt that a column holds the value."""
    words: frozenset[str]
    """The choices that are not numbers."""
    settings: tuple[str, ...]
    """Those that change the game, and that a column may state row by row."""
    in_rounds: bool = False
    """A choice means nothing without its subject and round."""
    hands_over: bool = False
    """The mover keeps what is not chosen."""

    @property
    def needs(self) -> str:
        if self.value_names:
            return "a `value` column"
        if self.in_rounds:
            return " or ".join(f"the columns subject, round, {', '.join(form)}" for form in self.choices)
        return f"the columns {self.choices[0][0].upper()} to {self.choices[0][-1].upper()}"

    def is_named_by(self, cells: list[str], selection: Selection) -> bool:
        """The row is a header that names the choices."""
        names = {normal_name(cell) for cell in cells}
        if "value" in names:
            return True
        typed = {role: normal_name(each[0]) for role, each in selection.columns.items()}
        typed["value"] = normal_name(selection.value_column) or "value"
        wanted = ([typed.get(role, role) for role in form] for form in self.choices)
        return any(all(name in names and not name.isdecimal() for name in form) for form in wanted)

    def has_usual_name(self, cells: list[str], among_numbers: bool) -> bool:
        """`subject,1,2` is a header, and `student,50` is not."""
        names = ("subject", "id") if among_numbers else (*SUBJECT, *ROUND, *TRIAL, *self.value_names, "treatment")
        usual = set(map(squashed, names))
        return any({squashed(cell[:200]), short_name(normal_name(cell))} & usual for cell in cells)


def layout_of(cell: Cell, catalog: Catalog) -> Layout:
    game = catalog.game(cell.game)
    decision = main_decision(cell)
    numeric = [key for key in settable(game) if isinstance(cell.parameters.get(key), int | float)]
    changing = [key for key in cell.conditions if key in CONDITIONS and CONDITIONS[key].shapes]
    settings = tuple(key for key in (*numeric, *changing) if key not in (*_LENGTHS, "seat", "stake"))
    if isinstance(decision.space, Allocation):
        return Layout((POINTS, INTERCEPTS), (), frozenset(), settings, in_rounds=True)
    if decision.items:
        return Layout((tuple(item.lower() for item in decision.items),), (), frozenset(), settings)
    names = [name for name in (decision.name, decision.label) if name not in _SAYS_NOTHING]
    words = set(decision.space.values) if isinstance(decision.space, Options) else set()
    if cell.declared.has("dilemma"):
        names += ["cooperate", "coop", "cooperation"]
        words |= {"c", "d", "cooperate", "defect", "true", "false"}
    divides = isinstance(decision.space, Amount) and hands_over(foreign_plan(catalog, "", [cell], False), cell)
    return Layout((("value",),), ("value", *names), frozenset(words), settings, hands_over=divides)

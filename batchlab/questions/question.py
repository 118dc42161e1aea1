"""A question as plain data, and how a typed answer is read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Literal

from batchlab.pictures import Picture


@dataclass(frozen=True)
class Answer:
    """Something that a learner may answer, and what to tell them if they do."""

    value: float | str
    why: str
    is_right: bool = False
    mistake: str = ""  # the name that an exercise's check gives to the same mistake


def right(value: float | str, why: str) -> Answer:
    return Answer(value, why, is_right=True)


def wrong(value: float | str, why: str, mistake: str = "") -> Answer:
    return Answer(value, why, mistake=mistake)


@dataclass(frozen=True)
class Question:
    """One right answer, and the likely wrong ones.

    Numbers make it a question for a number. Several texts make it a choice, in their order.
    A single text is the model answer to a question that is answered in prose.
    """

    text: str
    answers: Sequence[Answer]
    picture: Picture | None = None  # shown with the question
    reveal: Picture | None = None  # shown with the right answer
    tolerance: float = 0  # how far a number may be from an answer, and still count as it
    unit: str = ""

    def __post_init__(self) -> None:
        if sum(answer.is_right for answer in self.answers) != 1:
            raise ValueError(f"Give this question exactly one right answer: {self.text}")

    @property
    def right(self) -> Answer:
        return next(answer for answer in self.answers if answer.is_right)

    @property
    def kind(self) -> Literal["number", "choice", "prose"]:
        if not isinstance(self.right.value, str):
            return "number"
        return "choice" if len(self.answers) > 1 else "prose"

    @property
    def options(self) -> dict[str, Answer]:
        """A choice's answers, by letter."""
        return dict(zip(ascii_uppercase, self.answers)) if self.kind == "choice" else {}


class NotAnAnswer(ValueError):
    """What was typed is neither right nor wrong. The message says what to type."""


def _number(typed: str, unit: str) -> float:
    """Read 1024, 1,024 or 1 024, and 0.5 or 0,5."""
    text = re.sub(r"[\s_]", "", typed.removesuffix(unit.strip())).replace("−", "-")
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
        text = text.replace(",", "")
    if not re.fullmatch(r"[-+]?\d{0,30}[.,]?\d{1,30}", text):
        raise NotAnAnswer("Type one number, in digits.")
    return float(text.replace(",", "."))


def read(question: Question, typed: object) -> Answer:
    """The answer that a learner means. A number that we did not expect has no `why`.

    Prose is not judged, so it comes back as it was written.
    """
    text = str(typed).strip()
    if question.kind == "prose":
        if not re.search(r"\w", text):
            raise NotAnAnswer("Write your answer first. One sentence is enough.")
        return Answer(text, "")
    if question.kind == "choice":
        if text.upper() not in question.options:
            raise NotAnAnswer(f"Choose one of the letters {', '.join(question.options)}.")
        return question.options[text.upper()]
    number = _number(text, question.unit)
    for answer in [question.right, *question.answers]:
        if abs(float(answer.value) - number) <= question.tolerance + 1e-9:
            return Answer(number, answer.why, answer.is_right, answer.mistake)
    miss = abs(float(question.right.value) - 100 * number)
    if question.unit == "%" and miss <= question.tolerance + 1e-9:
        return Answer(number, "That is right as a share of 1, but the question asks for per cent.")
    return Answer(number, "")

"""The questionnaire file of Wise & Dolan (2020), from github.com/tobywise/online-aversive-learning."""

import codecs
import html
import re

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from app.errors import WaryError
from app.questionnaires.drafts import Cell, Drafts
from app.questionnaires.instruments import BY_PART

PARTS = {
    "sticsa_t": "sticsa_trait",
    "sticsa_s": "sticsa_state",
    "ius": "ius12",
    "zung": "sds",
    "anxiety": "stai",
    "ocir": "ocir",
    "leb": "lsas_fear",
    "bis": "bis",
    "alcohol": "audit",
    "eat": "eat",
    "apathy": "aes",
}
LSAS_LENGTH = BY_PART["lsas_fear"].length


class Question(BaseModel):
    prompt: str
    labels: list[str]
    reverse_coded: bool
    question_id: str = Field(pattern=rf"^({'|'.join(PARTS)})\.\d{{1,3}}$")

    def place(self) -> tuple[str, int]:
        name, digits = self.question_id.split(".")
        number = int(digits)
        if name == "leb" and number > LSAS_LENGTH:  # the avoidance half carries on from the fear half
            return "lsas_avoidance", number - LSAS_LENGTH
        return PARTS[name], number


class Block(BaseModel):
    preamble: str
    questions: list[Question]


def is_json(data: bytes) -> bool:
    """The file is published as .txt, so its name says nothing."""
    return data.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")


def read(data: bytes, filename: str) -> Drafts:
    try:
        blocks = TypeAdapter(dict[str, Block]).validate_json(data.removeprefix(codecs.BOM_UTF8))
    except ValidationError as error:
        first = error.errors()[0]
        fault = " ".join([*map(str, first["loc"]), first["msg"]])
        raise WaryError(
            f"{filename} is not laid out like the published study's file ({fault}). Download it again."
        ) from error
    drafts: Drafts = {}
    for block in blocks.values():
        for question in block.questions:
            _add(drafts, block, question, filename)
    return drafts


def _add(drafts: Drafts, block: Block, question: Question, filename: str) -> None:
    stem, number = question.place()
    where, draft = question.question_id, drafts.setdefault(stem, {})
    if str(number) in draft:
        raise WaryError(f"{filename} has {where} twice.")
    if number in BY_PART[stem].keyable and question.reverse_coded != (number in BY_PART[stem].reversed):
        raise WaryError(f"In {filename}, reverse_coded for {where} differs from the key of {stem}.")
    if question.labels != block.questions[0].labels:
        raise WaryError(f"In {filename}, the options of {where} differ from those of the items before it.")
    texts = {f"option {position}": label for position, label in enumerate(question.labels, 1)}
    for slot, text in {**texts, "instructions": block.preamble, str(number): question.prompt}.items():
        if plain := _plain(text):
            draft.setdefault(slot, Cell(plain, where))


def _plain(markup: str) -> str:
    """The file's only markup is emphasis and line breaks."""
    emphasised = re.sub(r"</?(b|strong|span)\b[^<>]*>", "**", markup)
    return " ".join(html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", " ", emphasised)).split())

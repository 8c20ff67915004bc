"""The bodies of /detect, and the parts that other routes share with it."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from intentry.detection.results import Result

# Checking stops at the first bad entry: a million of them would be a million errors.
Texts = Annotated[list[str], Field(fail_fast=True)]
TopK = Annotated[int, Field(ge=0, le=100)]
ConversationId = Annotated[str, Field(min_length=1, max_length=1000)] | None


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")

    def require_one_of(self, first: str, second: str) -> Self:
        if (getattr(self, first) is None) == (getattr(self, second) is None):
            raise ValueError(f'Give either "{first}" or "{second}"')
        return self


class DetectRequest(Strict):
    """Either `text` or `texts`."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "where is my parcel?"}]})

    text: str | None = None
    texts: Texts | None = None
    top_k: TopK = Field(3, description="How many known intents to rank")
    intents: Texts | None = Field(None, min_length=1, description="Choose only among these")
    min_confidence: float = Field(0, ge=0, le=1, description="Give no intent below this")
    explain: bool = Field(False, description="Add each message's nearest examples")
    conversation_id: ConversationId = Field(None, description="Captured as a hash, to erase by")
    capture: bool = Field(True, description="false keeps a test out of the captured traffic")

    @model_validator(mode="after")
    def _has_input(self) -> Self:
        return self.require_one_of("text", "texts")


class DetectReply(BaseModel):
    model: str
    results: list[Result]

"""Recognises columns by their usual names."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from intentry.data.sides import Side
from intentry.errors import InputError, UnclearInputError

Names = list[set[str]]  # in order of preference; two columns of one rank are ambiguous

_COLUMNS_LISTED = 30


class UnclearTextColumnError(UnclearInputError):
    code = "unclear_column"


class UnclearIntentColumnError(UnclearInputError):
    code = "unclear_intent_column"


def _ranked(*ranks: str) -> Names:
    return [set(rank.split()) for rank in ranks]


TEXT = _ranked(
    "text utterance message sentence query question phrase example trainingphrase userutterance "
    "usermessage userinput usertext userquery userquestion usersays customermessage messagetext "
    "querytext utterancetext inputtext exampleutterance sampleutterance examplephrase",
    "texts utterances messages sentences queries questions phrases examples trainingphrases",
    "content input body prompt msg request transcript instruction messagecontent messagebody "
    "requestinputtext payloadtext",
    "requesttext requestmessage requestquery inputtranscript plainbody bodytext textbody "
    "customertext chattranscript messagecontenttext contenttext bodycontent datacontent "
    "textcontent ticketdescription utt",
    "texto mensaje mensagem nachricht texte messaggio testo bericht tekst frase pregunta pergunta "
    "текст сообщение",
)
INTENT = _ranked(
    "labeltext labelname",
    "intent intents intentname intentlabel label labels trueintent expectedintent correctintent",
    "category class classname tag topic",
    "intentdisplayname topintent listname mlintentname taskname expectedoutputintent",
    "intención intencion intenção intention absicht intento интент",
)
ENTITIES = _ranked("entities")
ROLE = _ranked("role sendertype authortype speaker", "direction", "sender author from event")
TIMESTAMP = _ranked(
    "timestamp", "datetime createdat sentat ts", "date time", "utcdatetime absolutetime createdtime"
)
CONVERSATION = _ranked(
    "conversationid",
    "sessionid chatid dialogueid",
    "ticketid threadid dialogid convid caseid callid",
    "conversation senderid",
)
PREDICTION = _ranked(
    "predictedintent", "detectedintent matchedintent prediction", "intent intentname"
)
CONFIDENCE = _ranked("confidence", "intentconfidence confidencescore", "score")
FEEDBACK = _ranked("thumbsup", "feedback userfeedback thumbs")

# Further columns that may tell who wrote a row of a log: either side's role or name, ...
PARTY = _ranked(
    "participantrole senderrole authorrole speakerrole userrole fromrole messagerole "
    "messageauthorrole usertype actortype participanttype speakertype fromtype createdbytype "
    "messagedirection sentby",
    "participant participantid party actor who side speakername speakerid sendername senderid "
    "senderemail authorname authorid authoremail fromname fromid fromemail createdby",
    "absender remitente remetente expéditeur mittente afzender autor auteur autore rol rolle "
    "отправитель автор",
)
# ... an account, of which a bot's log may have only its users', ...
ACCOUNT = _ranked("user username userid name")
# ... the name of whoever answers, which is blank on the customer's rows, ...
STAFF_NAME = _ranked(
    "agentname agentid operatorname operatorid adminname adminid staffname staffid"
)
# ... anything else that is named after the sender, as `from.user.displayName` is, ...
_ABOUT_SENDER = re.compile(r"(?i:sender|author|speaker|from)[._]")
# ... or true and false.
_IS_FROM = "(?:is|was|key|author|sender|message|sent|written|posted|created|from|by)+"
_A_TURN = "(?:message|msg|reply|response|turn|comment|note)?"
_IS_CUSTOMER = re.compile(
    rf"(?:is)?(?:inbound|incoming)|{_IS_FROM}(?:user|customer|visitor|client|contact){_A_TURN}"
)
_IS_STAFF = re.compile(
    rf"(?:is)?(?:outbound|outgoing)|is(?:internal|private|response|answer){_A_TURN}"
    rf"|{_IS_FROM}(?:bot|agent|staff|admin|operator|support|assistant|system|me){_A_TURN}"
)
# Where each row is an exchange, the columns may be named for the sides.
_ASKS = _ranked("user customer human client visitor")
_ANSWERS = _ranked("bot chatbot agent assistant response botresponse answer reply")

_USUAL = set[str]().union(
    *TEXT, *INTENT, *ROLE, *TIMESTAMP, *CONVERSATION, *PREDICTION, *CONFIDENCE, *FEEDBACK, *ENTITIES
)
_USUAL_IN_LOGS = _USUAL.union(*PARTY, *ACCOUNT, *STAFF_NAME, *_ASKS, *_ANSWERS)
_MAY_HOLD_SIDES = {"type", "kind", "source", "origin", "messagetype", "eventtype", "typename"}
_SAID = _ranked("value")  # the text, but only beside a role: {"from": "human", "value": "hi"}


def plain(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return _plain(name[:100])


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def matching(columns: Sequence[str], names: Names) -> list[int]:
    """The columns with the best rank among `names`."""
    for rank in names:
        if found := [index for index, column in enumerate(columns) if plain(column) in rank]:
            return found
    return []


def side_if_true(name: str) -> Side | None:
    """Whose rows a column such as `inbound` or `is_staff_reply` marks."""
    if _IS_CUSTOMER.fullmatch(plain(name)):
        return "customer"
    return "staff" if _IS_STAFF.fullmatch(plain(name)) else None


def is_about_sender(name: str) -> bool:
    return bool(_ABOUT_SENDER.match(name))


@dataclass(frozen=True)
class Wanted:
    """What a caller wants from a table, with the columns that the user chose."""

    labelled: bool
    text_column: str | None = None
    intent_column: str | None = None

    def knows(self, name: str) -> bool:
        """Whether `name` would name a column, rather than be a value in one."""
        return (
            plain(name) in (_USUAL if self.labelled else _USUAL_IN_LOGS)
            or (not self.labelled and side_if_true(name) is not None)
            or any(_is_named(name, choice) for choice in (self.text_column, self.intent_column))
        )

    def reads(self, name: str) -> bool:
        """Whether a column is worth reading, where each has a cost."""
        may_tell_sides = plain(name) in _MAY_HOLD_SIDES or is_about_sender(name)
        return self.knows(name) or (not self.labelled and may_tell_sides)

    def is_text(self, name: str) -> bool:
        return bool(matching([name], TEXT)) or _is_named(name, self.text_column)

    def find(self, columns: Sequence[str], file: str) -> tuple[int, int | None]:
        """The positions of the text and, in labelled data, of the intent."""
        names = TEXT
        if not self.labelled:
            names = names + _ASKS if matching(columns, _ANSWERS) else names
            names = names + _SAID if matching(columns, ROLE) else names
        text = _find("text", names, self.text_column, columns, file)
        if not self.labelled:
            return text, None
        intent = _find("intent", INTENT, self.intent_column, columns, file)
        if intent == text:
            raise InputError(f"The text and the intent of {file} cannot be the same column.")
        return text, intent


def listing(columns: Sequence[str]) -> str:
    shown = ", ".join(repr(column[:40]) for column in columns[:_COLUMNS_LISTED])
    return f"{shown}, ..." if len(columns) > _COLUMNS_LISTED else shown


def _is_named(name: str, choice: str | None) -> bool:
    return bool(choice) and not str(choice).isdecimal() and plain(name) == plain(str(choice))


def _find(kind: str, usual: Names, choice: str | None, columns: Sequence[str], file: str) -> int:
    if choice is None:
        found = matching(columns, usual)
    elif choice in columns:
        found = [index for index, column in enumerate(columns) if column == choice]
    elif choice.isdecimal() and 1 <= int(choice) <= len(columns):
        found = [int(choice) - 1]
    else:
        found = matching(columns, [{plain(choice)}])
    if len(found) == 1:
        return found[0]
    if found:
        problem = f"has more than one column that could be the {kind}"
    elif choice is None:
        problem = f"has no {kind} column with a usual name"
    else:
        problem = f"has no column {choice!r}"
    error = UnclearTextColumnError if kind == "text" else UnclearIntentColumnError
    raise error(
        f"{file} {problem}. Its columns are {listing(columns) or 'none'}. "
        f"Choose with --{kind}-column NAME, or by number from 1 if the first row is data.",
        columns,
    )

"""Takes away what surrounds a request: greetings, thanks, contact details, signatures, notices.

The encoder averages over all that it reads, so a long signature outweighs a short question.
Every pattern is anchored, and bounded in what it may skip, so time is linear in the text.
"""

import re

from intentry.data.redaction import PLACEHOLDER

_FLAGS = re.IGNORECASE | re.VERBOSE
_STOP = r"[\s,.!:;–—-]"
_NAME = r"(?-i:[A-Z][\w'’.-]{0,20}(?:[ ][A-Z][\w'’.-]{0,20}){0,2})"
_ADDRESSEE = r"""(?: there | team | all | everyone | guys | folks | again | bot | madam | ma'?a?m
    | sirs?(?:[ ]?(?:/|or)[ ]?madam)? | (?:customer[ ])?(?:support|service|care)(?:[ ]team)? )"""
_THANKS = r"""(?: (?:many[ ])? (?:thanks|thank[ ]?(?:you|u)|thx|tia|cheers)
    (?:[ ](?: a[ ]lot | (?:so|very)[ ]much | again | in[ ]advance
            | for[ ](?:your|the|any)[ ](?:help|time|assistance|support|reply) )){0,2}+ )"""
_FAREWELL = rf"""(?: {_THANKS} (?:[ ](?:and|&)[ ](?:\w+[ ])?regards)?
    | (?:with[ ])? (?:(?:kind|kindest|best|warm|warmest)[ ])? (?:regards|rgds|wishes)
    | (?:yours[ ])? (?:sincerely|faithfully) | yours[ ]truly | all[ ]the[ ]best | (?:good)?bye
    | have[ ]a[ ](?:nice|good|great|lovely)[ ](?:day|one|evening|weekend) )"""

_OPENING = re.compile(
    rf"""(?: (?: (?: h+i+ | hiya | he+y+ | hel+o+ | hai | howdy | greetings | dear
                   | good[ ](?:morning|afternoon|evening|day) )
                 (?: [ ]{_ADDRESSEE}\b | [ ](?!I\b){_NAME}(?=[ ]?(?:,|\r?\n)) )?
               | to[ ]whom[ ]it[ ]may[ ]concern
               | (?:i[ ])? hope[ ] (?:you|this|all)[\w '’]{{0,30}}? (?:well|good|ok|day)
               | how[ ]are[ ]you (?:[ ]doing)? (?:[ ]today)? [ ]?[?,.!]
               | sorry[ ]to[ ](?:bother|trouble)[ ]you | excuse[ ]me
               | (?:i[ ]have[ ]a|(?:just[ ])?a)? [ ]?(?:quick[ ])?question (?=[:,.])
               | (?:my[ ]name[ ]is|this[ ]is|i['’]?m|i[ ]am) [ ]{_NAME}
                 (?= [,.] (?:\s++\S++){{3}} )
               | my[ ]name[ ]is[ ]\w+ (?:[ ]\w+)? (?:[ ]and | (?=[,.]))
               | {_THANKS} | ok(?:ay)? | yes | yeah | um+ | sir
             ) (?: (?<=[?,.!]) | (?={_STOP}|$) ) {_STOP}*+ )++""",
    _FLAGS,
)
_CLOSING = re.compile(
    rf"""(?<![\w'’]) (?<!\bsay[ ]) (?<!\bno[ ])
    (?: {_FAREWELL} (?: {_STOP}{{1,3}} {_NAME} ){{0,3}}+
      | sent[ ]from[ ]my[ ]\w+ (?:[ ]\w+){{0,2}} )
    [\s,.!:)]*+ $""",
    _FLAGS,
)
_CLOSING_REACH = 120  # characters

# A line of one of these kinds ends the message proper, as does a sentence of legal small print.
_END = re.compile(
    rf"""^ [ \t]* (?: (?:{_FAREWELL} | best) (?:[ ]mate)? [,.!]? (?:[ ]{_NAME})?
                    | [-_=*]{{2,}} | (?:sent[ ]from|get[ ]outlook)[ ].{{1,40}}
                    | on[ ].{{5,120}}[ ]wrote: | -+[ ]?original[ ]message[ ]?-+ )
      [ \t\r]* $
    | (?: ^ | (?<=[.?!][ ]) )
      (?: (?:confidentiality|legal|important)[ ]notice | disclaimer | confidential (?=:)
        | (?:please[ ])? (?:consider|think[ ]of)[ ]the[ ]environment
        | if[ ]you[ ]are[ ]not[ ]the[ ]intended
        | (?:this | the[ ](?:information|contents?)[\w ]{{1,20}}this) [ ]
          (?:e-?mail|message|communication|transmission) [^.?!]{{0,120}}?
          (?:confidential|privileged|intended[ ](?:solely|only|for)|for[ ]viruses) )""",
    _FLAGS | re.MULTILINE,
)
_POSTSCRIPT = re.compile(r"^[ \t]*p\.?s\b\.?:?(.*)", re.IGNORECASE | re.MULTILINE)
# A name, a title or a firm: a line with no word in lower case but small ones.
_CARD_LINE = re.compile(r"(?:(?:[A-Z\d][\w'’.&-]*+|of|and|at|www\.\S++|https?:\S++)[ ,|/·•&-]*+)++")

_DETAIL = rf"(?:(?-x:{PLACEHOLDER.pattern})|\#?\b\d{{6,}}\b)"
_CONTACT = re.compile(
    rf"""(?: (?: ^ | (?<=[,.?!|][ ]) | \b(?:and|or)[ ] | \b(?=my|you) )
        (?: (?:(?:my|our|here[ ]is[ ]my)[ ])?
            (?: (?:contact|phone|mobile|cell|account|card|reference|customer|e-?mail) [ ] )?
            (?: number | no | phone | mobile | cell | tel | fax | e-?mail | address | id | ref )
            \.? (?:[ ]is[ ] | [ ]?:?[ ]?)
          | (?:you[ ]can[ ]|please[ ])? (?:reach|contact|call|text|e-?mail)[ ]me[ ](?:on|at)[ ]
          | [tmefp]:[ ]? )
    )? {_DETAIL} (?:[.,](?!\S))?""",
    _FLAGS | re.MULTILINE,
)
# A long order number is read as a short one would be.
_REFERENCE = re.compile(
    rf"""\b ( (?:order|booking|ticket|invoice|parcel|claim|policy)
           (?:[ ](?:number|no|id))? (?:[ ]is)? ) [ :.\#]{{1,3}} {_DETAIL}""",
    _FLAGS,
)
_MAY_HOLD_DETAIL = re.compile(r"\[|\d{6}")
_WORD = re.compile(r"[^\W\d_]{2,}")
# With only these around it, a detail is the message: the answer to "what is your number?".
_HANDING_OVER = re.compile(
    r"""(?: [\W\d_] | \b (?: \w | it | its | is | this | that | here | my | me | on | at | to
        | and | or | the | you | can | please | use | try | write | send | call | text | number
        | no | phone | mobile | cell | email | mail | address | id | ok | yes | sure ) \b )*+""",
    _FLAGS,
)


def unframed(text: str) -> str:
    """The request in a masked text. A text that is nothing but framing stays whole."""
    request = text = text.strip()
    if opening := _OPENING.match(request):
        request = request[opening.end() :]
    if end := _END.search(request, 1):
        postscripts = _POSTSCRIPT.findall(request, end.start())
        request = " ".join([request[: end.start()], *postscripts]).rstrip()
    if _MAY_HOLD_DETAIL.search(request):
        request = _without_details(request)
    if "\n" in request:
        request = _without_card(request)
    while closing := _CLOSING.search(request, max(1, len(request) - _CLOSING_REACH)):
        request = request[: closing.start()].rstrip(" \t\r\n,-")
    return request if _WORD.search(request) else text


def _without_details(text: str) -> str:
    rest = _CONTACT.sub("", _REFERENCE.sub(r"\1 12345", text))
    if _HANDING_OVER.fullmatch(rest):
        return text
    return re.sub(r"[ \t]{2,}", " ", rest).strip(" \t\r\n,")


def _without_card(text: str) -> str:
    """Drops the last lines while they look like a business card's."""
    lines = [line.strip() for line in text.splitlines() if _WORD.search(line)]
    if lines and _CARD_LINE.fullmatch(lines[0].rstrip("?!")):  # this person capitalises every word
        return text
    while len(lines) > 1 and not lines[-1].isupper() and _CARD_LINE.fullmatch(lines[-1]):
        lines.pop()
    return "\n".join(lines)

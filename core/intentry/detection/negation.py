"""Finds what a message declines: "don't cancel my order", "I don't need an agent".

A report that something does not work, such as "I can't log in", declines nothing.
"""

import re
from typing import NamedTuple

from intentry.detection.all_is_well import denied_request, tells_of_trouble

_FLAGS = re.IGNORECASE | re.VERBOSE
_NOT = r"(?:n['’]?t|[ ]not)"
_DECLINING = re.compile(
    rf"""\b (?:
        (?: do{_NOT} | never | no[ ]longer | won['’]?t | will[ ]not )
        (?:[ ](?:really|actually|even))?
        [ ](?: want | wanna | need | needed | wish | require | have[ ]to | care(?:[ ]about)?
             | intend | plan(?:[ ]on)? | be[ ]needing | ask(?:ed)?[ ](?:for|you) )
      | (?:i['’]?m|am|are|we['’]re) [ ](?:not|no[ ]longer)[ ]
        (?: interested(?:[ ]in)? | (?:looking|asking)(?:[ ](?:for|about))? | trying | planning
          | hoping | in[ ](?:need[ ]of|the[ ]market[ ]for)
          | going[ ]to | here[ ](?:to|for) | curious(?:[ ]about)? )
      | not[ ](?: interested(?:[ ]in)? | looking[ ](?:for|to) )
      | did{_NOT}[ ](?: request | ask(?:[ ](?:for|about))? | want | need )
      | does{_NOT}[ ](?:matter|concern[ ]me|interest[ ]me|bother[ ]me)
      | would{_NOT}[ ](?:like|want) | (?:rather|prefer|decided)[ ]not
      | (?:no|have[ ]no)[ ](?: need(?:[ ](?:for|of))? | interest(?:[ ]in)? | desire | wish
                              | intention(?:[ ]of)? | plans?[ ]to )
      | did{_NOT}[ ]mean[ ]to[ ]ask
      | need{_NOT} | does{_NOT}[ ]need | (?:i|we)[ ](?:will[ ]not|won['’]?t)(?![ ]be\b)
      | (?: no | (?:do|did|have){_NOT}[ ](?:have|had) | not[ ](?:having|experiencing|facing) )
        (?:[ ](?:a|an|any))? [ ](?: issue | problem | trouble | difficultie | question ) s?
        (?= [ ](?:with|about|in|at|when|regarding|\w+ing)\b )
      | (?:did|have|has|is|was|are|were){_NOT} (?:[ ]been)?
        (?= [ ](?: los[et] | forg[eo]t(?:ten)? | stolen | broken | damaged | declined | blocked
                 | locked | missing | wrong | late ) \b )
      | (?: (?<![\w'’][ ]) | (?<=please[ ]) | (?<=pls[ ]) | (?<=but[ ]) | (?<=actually[ ])
          | (?<=no[ ]) | (?<=wait[ ]) | (?<=just[ ]) | (?<=so[ ]) )
        (?: do{_NOT} | never )
        (?! [ ](?: know | understand | have | see | get(?![ ](?:me|rid)) | like | remember
                 | recogni[sz]e | think | you | i | we | they | work | mind | \w+ed | got
                 | came | seem | find ) \b )
    ) \b
    [ ] [^,;.!?\n]{{1,200}}?
    (?: [,;.!?\n]++ | [ ][-–—][ ] | $
      | [ ] (?= (?: but | just | please | because | i[ ](?:just|only|want|need) ) \b ) )
    """,
    _FLAGS,
)
_DECLINED_BEFORE = re.compile(
    rf"""(?: ^ | (?<=[,;.!?]) ) [^,;.!?\n]{{1,80}}?
    (?: [ ](?:is|are){_NOT} | [ ]not | [ ](?:is|are)[ ]no[ ]longer )
    [ ](?:needed|required|necessary|wanted) \b [^,;.!?\n]*+ (?: [,;.!]++ | $ )""",
    _FLAGS,
)
# "My order was cancelled unexpectedly" does not ask for that to be done.
_UNASKED = re.compile(
    r"""\b(?: unexpectedly | already | what[ ]happened | how[ ]did[ ](?:this|that)[ ]happen )\b""",
    _FLAGS,
)
_DONE = re.compile(
    r"""(?: (?P<thing>(?:my|the|an?)(?:[ ][\w'-]+){1,8}?) [ ](?:(?:has|have)[ ]been|was|were|is|got)
          | i[ ]have | i['’]ve )
        [ ](?P<done>\w+ed|frozen|set|sent|made|paid|reset) (?P<rest>(?:[ ][\w'-]+){0,10})""",
    _FLAGS,
)
_DECLINES_HELP = re.compile(
    r"\bneed (?:for |to )?(?:your |any )?(?:help|assistance|(?:double )?check|do anything)", re.I
)
_MAY_DECLINE = re.compile(r"n['’]?t\b|\b(?:not?|never)\b", re.IGNORECASE)
NEGATOR = re.compile(
    rf"\b(?:(?:do|did|does){_NOT}|won['’]?t|never|no longer|not|no)\b ?|n['’]t\b", re.IGNORECASE
)
_ALL_IS_WELL_MARGIN = 0.2  # its opposite is worded clumsily, which alone lowers a score
_UNASKED_MARGIN = -0.08  # many a complaint is worded so
_CLAUSE_ENDS = ",;.!?\n"


class Declined(NamedTuple):
    affirmed: str  # the message, asking for what it declines
    rest: str  # the message without the clause that declines
    margin: float = 0.06  # an intent holds if the message scores this much above `affirmed`


def declined(text: str) -> Declined | None:
    found = _MAY_DECLINE.search(text) and (_DECLINING.search(text) or _DECLINED_BEFORE.search(text))
    if not found:
        request = denied_request(text)
        return Declined(request, "", _ALL_IS_WELL_MARGIN) if request else _done_unasked(text)
    before, after = text[: found.start()], text[found.end() :]
    earlier_clauses = before[: max(map(before.rfind, _CLAUSE_ENDS)) + 1]
    if _DECLINES_HELP.search(found[0]) and not after.strip():  # what came before needs none
        earlier_clauses = ""
    affirmed = before + NEGATOR.sub("", found[0], count=1) + after
    return Declined(affirmed, f"{earlier_clauses} {after}".strip())


def _done_unasked(text: str) -> Declined | None:
    rest, marks = _UNASKED.subn("", text)
    if (
        marks
        and not tells_of_trouble(rest)
        and (found := _DONE.fullmatch(" ".join(rest.split()).strip(" ,.?!")))
    ):
        wanted = (
            f"{found['thing']} {found['done']}" if found["thing"] else f"to get {found['done']}"
        )
        return Declined(f"I want {wanted}{found['rest']}", "", _UNASKED_MARGIN)
    return None

"""Finds what a message declines: "don't cancel my order", "I don't need an agent".

A report that something does not work, such as "I can't log in", declines nothing.
"""

import re
from typing import NamedTuple

from intentry.detection.all_is_well import denied_request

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
          | going[ ]to | here[ ](?:to|for) | curious(?:[ ]about)? )
      | not[ ](?: interested(?:[ ]in)? | looking[ ](?:for|to) )
      | did{_NOT}[ ](?: request | ask(?:[ ](?:for|about))? | want | need )
      | does{_NOT}[ ](?:matter|concern[ ]me|interest[ ]me|bother[ ]me)
      | would{_NOT}[ ](?:like|want) | (?:rather|prefer|decided)[ ]not
      | (?:no|have[ ]no)[ ](?: need(?:[ ](?:for|of))? | interest(?:[ ]in)? | desire | wish
                              | intention(?:[ ]of)? | plans?[ ]to )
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
        (?! [ ](?: know | understand | have | see | get | like | remember | recogni[sz]e | think
                 | you | i | we | they | work | mind | \w+ed | got | came | seem | find ) \b )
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
_MAY_DECLINE = re.compile(r"n['’]?t\b|\b(?:not?|never)\b", re.IGNORECASE)
_NEGATOR = re.compile(
    rf"\b(?:(?:do|did|does){_NOT}|won['’]?t|never|no longer|not|no)\b ?|n['’]t\b", re.IGNORECASE
)
_CLAUSE_ENDS = ",;.!?\n"


class Declined(NamedTuple):
    affirmed: str  # the message, asking for what it declines
    rest: str  # the message without the clause that declines
    all_is_well: bool = False  # it declines by saying so


def declined(text: str) -> Declined | None:
    found = _MAY_DECLINE.search(text) and (_DECLINING.search(text) or _DECLINED_BEFORE.search(text))
    if not found:
        return Declined(request, "", True) if (request := denied_request(text)) else None
    before, after = text[: found.start()], text[found.end() :]
    earlier_clauses = before[: max(map(before.rfind, _CLAUSE_ENDS)) + 1]
    affirmed = before + _NEGATOR.sub("", found[0], count=1) + after
    return Declined(affirmed, f"{earlier_clauses} {after}".strip())

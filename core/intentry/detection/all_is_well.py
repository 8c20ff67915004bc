"""Finds messages that deny a request by saying that all is well: "my parcel has arrived".

Only a message that ends so, and asks for nothing, counts: such words often lead in to a request.
"""

import re

_FLAGS = re.IGNORECASE | re.VERBOSE
_AUXILIARY = r"(?:is|are|was|were|am|do|does|did|have|has|had)"
_NOT = rf"(?:(?:\b{_AUXILIARY}|\bwo|\bwill|'(?:m|ve|s|re))(?:n'?t|[ ]not|[ ]no[ ]longer)|never)"
_SMALL_WORDS = r"""(?:[ ](?: been | being | be | get | got | getting | an? | any | the | my | see
    | seen | seeing | noticed? | have | had | incur(?:red)? | experienced? | make | made ))*"""
_MISHAP = r"""(?:
    los[et] | misplaced? | forg[eo]t(?:ten)? | stolen? | broken? | damaged | faulty | missing
  | declined? | denied | rejected | refused | fail(?:ed|ing)? | blocked | locked | frozen | stuck
  | swallow(?:ed)? | compromised | hacked | revert(?:ed)? | pending | delay(?:ed|s)? | late
  | expired? | expiring | about[ ]to[ ]expire | wrong | incorrect | (?:over)?charged | mistake
  | waiting | worried | concerned | wondering | confused | bothered | unhappy | errors? | fees?
  | (?:extra|additional|unexpected|unknown|unauthori[sz]ed|suspicious|strange|duplicate)(?=[ ]\w)
) \b"""
_I = r"(?:^|\band[ ])(?:i|we)(?:[ ](?:have|do|can)|'ve)?(?:[ ](?:already|now))?[ ]"
_IS = r"\b(?:is|are|was|were|got|been|it's)(?:[ ](?:now|already|all))?[ ]"
_WELL = r"(?: just[ ]fine | fine | perfectly(?:[ ]fine)? | properly | correctly | smoothly | well )"
_END = r"""(?: [ ](?: already | now | today | yesterday | safely | immediately | instantly | again
    | for[ ]me | on[ ]time | (?:in|on)[ ](?:my|the)[ ]\w+ ))* $"""

# A pattern's group says that all is well, and the text beside it says the opposite in its place.
# What these deny or know is a trouble.
_ABOUT_TROUBLE = {
    rf"({_NOT}) (?![ ]forget) {_SMALL_WORDS} [ ]{_MISHAP} (?!.*\b(?:correct|right))": "",
    rf"(do(?:n'?t|[ ]not))[ ](?:think|believe)\b (?!.*\b(?:supposed|should)) .* \b{_MISHAP}": "",
    rf"(?:^|{_IS}|\b(?:have|had|see)[ ]) (no) (?:[ ]\w+)? [ ](?:{_MISHAP}|charges?\b)": "",
    rf"\bthere[ ]\w+(n't|[ ]not)[ ](?:an?|any)[ ](?:\S+[ ])?(?:{_MISHAP}|charge)": "",
    rf"({_NOT}) (?:[ ]\S+){{1,3}} [ ](?:{_MISHAP}|on[ ]hold) .* \banymore$": "",
    rf"\b(no[ ]longer) (?:[ ]\S+){{0,3}} [ ](?:{_MISHAP}|on[ ]hold)": "",
    rf"\b(nothing)[ ](?:is|was|went)[ ]{_MISHAP}": "something",
    r"\b(only[ ]once|once[ ]only)\b": "twice",
    rf"{_I}(know|understand)[ ](?:how|wh\w+|about|the|all)\b": "ask",
    rf"{_I}(remember(?:ed)?|recogni[sz]e)[ ](?:the|my|all|this)\b": "do not know",
    r"^i(?:'m|[ ]am)[ ](?:already[ ])?(aware|familiar)[ ](?:of|with)\b": "asking",
    rf"(?:{_I}|^)(found)[ ](?:it|my(?:[ ]\w+){{1,3}}) {_END}": "lost",
}
_WITHOUT_TROUBLE = {
    rf"\b((?:works?|worked|working|functioning)[ ]{_WELL})": "not working",
    rf"(?:{_IS}|\bto[ ]be[ ])() (?:working|functioning|showing[ ](?:up|now)) {_END}": "not ",
    rf"^(?:now[ ])?(?:it|my(?:[ ]\w+){{1,3}})[ ](?:now[ ])?(works) {_END}": "does not work",
    r"^now[ ]i[ ](can)\b": "cannot",
    r"^i[ ](can)[ ](?=.*\b(?:now|again|any|anywhere|everywhere)\b)": "cannot",
    r"\b(?:now[ ]i|i[ ]now|i[ ]am[ ]now)[ ]() (?:see|seeing|recogni[sz]e|remember)\b": "not ",
    r"\b(success?ful(?:ly)? | succeeded | as[ ]expected)\b": "failed",
    r"\b((?:without(?:[ ]any)?|with[ ]no)[ ](?:issue|problem|trouble)s?)\b": "failed",
    rf"\b() (?:arrived|(?<=it[ ])worked|(?:went|gone|going|came|come)[ ]through) {_END}": "not ",
    rf"""{_IS}() (?: accepted | approved | completed? | processed | received | resolved | fixed
        | correct | accurate | fine | ok(?:ay)?(?=[ ]now) | found | updated | verified | sorted
        | unblocked | unlocked | corrected | recogni[sz]ed ) {_END}""": "not ",
    r"^i(?:[ ]am|'m|[ ]was)[ ]() (?:able[ ]to|happy[ ]with|satisfied[ ]with)\b": "not ",
    rf"{_IS}() updated[ ](?:after|to[ ]reflect|with)\b": "not ",
    r"\b(?:the|an?)[ ](correct|right)[ ](?:\w+[ ]){1,2}was\b": "wrong",
    r"\b(?:received|got|gave[ ]me|applied|charged)[ ]the[ ](correct|right|full)\b": "wrong",
    rf"""(?:{_I}|\bhas[ ]) () received
        [ ](?:my|the) (?:[ ]\w+){{1,3}} {_END}""": "not ",
}
_STATEMENTS = [
    (re.compile(pattern, _FLAGS), opposite, table is _ABOUT_TROUBLE)
    for table in (_ABOUT_TROUBLE, _WITHOUT_TROUBLE)
    for pattern, opposite in table.items()
]
_MAY_BE_WELL = re.compile(  # a quick test, which most messages fail
    r"n'?t |no[t ]|never|know|underst|rememb|recogn|aware|famil|found|work|funct|showing|succe"
    r"|expected|without|arrived|through|accepted|approved|complete|processed|received|resolved"
    r"|fixed|correct|accurate|fine|updated|verified|able|happy|satisf|right|full|ok|sorted|locked"
    r"|nothing|once|i can|now"
)
_ASKS_OR_OBJECTS = re.compile(
    rf"""^(?: {_AUXILIARY} | can | could | may | will | would | should | how | wh\w+(?![ ]i\b)
            | please | tell | check | make | let | confirm | show ) \b
    | \b(?: but | though | although | however | yet | still | if | whether | only | except | until
          | sure | want | need | like | help | should | because | so ) \b""",
    _FLAGS,
)
_TROUBLE = re.compile(
    rf"""n't\b | \b(?: not? | never | cannot | (?:ca|do|did|does|is|was|has|have)nt | twice | why
      | problem | issue | than )\b | \b{_MISHAP}""",
    _FLAGS,
)
_NEGATION = re.compile(r"n't\b|\b(?:not?|never|cannot)\b", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[,;.!\n]++\s++(?:but\s)?| but ", re.IGNORECASE)
_OVER = re.compile(r"\b(?:now|anymore|no longer|found it)\b", re.IGNORECASE)
_LONGEST = 160  # characters


def denied_request(text: str) -> str | None:
    """What the message would say if all were not well."""
    if (
        len(text) > _LONGEST
        or "?" in text
        or not _MAY_BE_WELL.search(text.lower().replace("’", "'"))
    ):
        return None
    *earlier, last = _CLAUSE_END.split(text.replace("’", "'").strip(" .!\n"))
    if not (request := _denied_by(last)):
        return None
    is_over = _OVER.search(last)  # so the trouble before it is in the past
    for place, clause in enumerate(earlier):
        if denied := _denied_by(clause):
            earlier[place] = denied
        elif _ASKS_OR_OBJECTS.search(clause) or (_TROUBLE.search(clause) and not is_over):
            return None
    return ", ".join([*earlier, request])


def tells_of_trouble(text: str) -> bool:
    return bool(_TROUBLE.search(text))


def _denied_by(clause: str) -> str | None:
    for statement, opposite, is_about_trouble in _STATEMENTS:
        if found := statement.search(clause):
            before, after = clause[: found.start(1)], clause[found.end(1) :]
            asks = _ASKS_OR_OBJECTS.search(before if is_about_trouble else clause)
            objection = _NEGATION if is_about_trouble else _TROUBLE
            if not (asks or _TROUBLE.search(before) or objection.search(after)):
                return " ".join(f"{before}{opposite}{after}".split())
    return None

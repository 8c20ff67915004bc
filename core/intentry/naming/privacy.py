"""Takes out of a cluster's messages whatever must not end up in its name."""

import re
from collections import Counter
from collections.abc import Sequence

from intentry.data.redaction import PLACEHOLDER, mask
from intentry.detection.tokens import MAX_CHARACTERS

_CAPITALISED = r"[A-ZÀ-Þ][a-zß-ÿ][\w'’-]*"
_PRIVATE = re.compile(
    PLACEHOLDER.pattern
    + r"""
    | (?<!\S) \S*? (?: @\w | :// | www\. | \d{3} ) \S*       # handles, links, reference numbers
    | \b\d+\w? [ ] (?:\w+[ ]){1,2} (?i: street | st | road | rd | avenue | ave | lane )\b
    """,
    re.VERBOSE,
)
_PERSON = re.compile(
    rf"""\b(?P<cue> (?i: my[ ]name[ ]is | my[ ]name['’]?s | mrs?\.? | ms\.? | dr\.? ) )
        [ ] (?! (?i: wrong | spel | mis+pel | incorrect | not\b | missing ) )
        [\w'’-]+ (?: [ ]{_CAPITALISED} ){{0,2}}
    | \b(?P<weak_cue> (?i: i[ ]am | i['’]?m | this[ ]is | call[ ]me | name[ ]to | regards,? ) )
        (?: [ ]{_CAPITALISED} ){{1,3}}
    """,
    re.VERBOSE,
)
_PROPER_NOUN = re.compile(rf"(?<=[a-z,] ){_CAPITALISED}")


def without_personal_data(texts: Sequence[str]) -> list[str]:
    """The texts less what `mask` finds, links, long numbers, addresses and people's names.

    A name is known by what comes before it ("my name is", "Mrs"), or as a capitalised word
    that only one of several messages has.
    """
    cleaned = [
        _PERSON.sub(r"\g<cue>\g<weak_cue>", _PRIVATE.sub(" ", mask(text)[:MAX_CHARACTERS]))
        for text in texts
    ]
    messages_with = Counter(
        word for text in set(cleaned) for word in set(re.findall(r"[\w'’-]+", text.lower()))
    )

    def if_shared(match: re.Match[str]) -> str:
        return match[0] if messages_with[match[0].lower()] > 1 or len(texts) == 1 else ""

    return [" ".join(_PROPER_NOUN.sub(if_shared, text).split()) for text in cleaned]

"""Messages for discovery's tests, and ways to look at a run."""

from itertools import product

# One message of each intent that the demo's log hides.
REFUND = "still no refund after two weeks"
GIFT_CARD = "how much is left on my gift card"
NEWSLETTER = "take me off the newsletter"
SIZE = "Is there a size chart?"
HIDDEN = [REFUND, GIFT_CARD, NEWSLETTER, SIZE]

REFUND_REQUESTS = [
    f"{opening} {request}"
    for opening, request in product(
        ["I want", "please give me", "can I get", "I am still owed", "when do I receive"],
        [
            "a refund",
            "my money back",
            "a full refund for the lamp",
            "the refund that you promised",
            "a refund to my bank account",
            "a partial refund",
        ],
    )
]


def assignment_of(run, text):
    rows = zip(run.log.rows["message"], run.assignments(), strict=True)
    return next(found for message, found in rows if run.log.texts[message] == text)


def candidate_of(run, text):
    """The candidate that has this message, or None."""
    found = assignment_of(run, text)
    ids = {candidate.id: candidate for candidate in run.candidates}
    return ids[found.cluster] if found.status == "candidate" else None


def texts_of(run, candidate):
    return [run.log.texts[member] for member in run.members(candidate.id)]

"""Makes the rules from a bot's annotated examples and from what its export defines."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import permutations

from intentry.data.definitions import Definitions
from intentry.data.records import Example
from intentry.data.redaction import PLACEHOLDER, MaskPatterns
from intentry.entities.cues import cues_at
from intentry.entities.masking import mask_definitions, mask_example
from intentry.entities.numbers import NUMBER
from intentry.entities.patterns import for_re2
from intentry.entities.phrases import PhraseFinder, key_of, tokens_of
from intentry.entities.rules import EntityRules

# People forget to annotate, so a phrase is an ordinary word only if it is mostly left unmarked.
_UNMARKED_FOR_EACH_MARKED = 2
_SHARED_BY_SIBLINGS = 0.3  # of the shorter list of phrases

Phrases = dict[str, dict[str, str]]


def learn_rules(
    examples: Iterable[Example],
    definitions: Definitions | None = None,
    patterns: MaskPatterns | None = None,
) -> EntityRules:
    """The examples may be masked or not: the rules hold nothing that masking would remove.

    `patterns` are the bot's own for masking. The result does not depend on the examples' order.
    """
    masked = [mask_example(example, patterns) for example in examples]
    defined = mask_definitions(definitions or Definitions(), patterns)
    synonyms = {key_of(words): value for words, value in defined.synonyms.items()}
    marked, shapes = _marked_phrases(masked)
    # Rasa also has patterns and lists that only help to tell an intent, and are named after it.
    not_entities = {one.intent for one in masked} - {
        a.entity for one in masked for a in one.annotations
    }
    phrases = _with_synonyms(_with_lookups(marked, defined.lookups), synonyms)
    expressions, warnings = _for_re2(
        {name: some for name, some in defined.patterns.items() if name not in not_entities}
    )
    return EntityRules(
        phrases,
        _only_in(masked, phrases),
        synonyms if expressions else {},
        expressions,
        shapes,
        _cues(masked),
        _siblings(marked),
        warnings,
    )


def _marked_phrases(examples: list[Example]) -> tuple[Phrases, dict[str, list[str]]]:
    """Numbers and personal data are learnt as a shape: the next message will have another."""
    values: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    shapes: dict[str, set[str]] = defaultdict(set)
    for example in examples:
        for one in example.annotations:
            words = example.text[one.start : one.end]
            if placeholder := PLACEHOLDER.search(words):
                shapes[placeholder[0][1:-1]].add(one.entity)
            elif NUMBER.fullmatch(words) and not one.value:
                shapes["number"].add(one.entity)
            elif key := key_of(words):
                values[one.entity, key][one.value or ""] += 1
    phrases: Phrases = {}
    for (entity, key), counts in sorted(values.items()):
        phrases.setdefault(entity, {})[key] = max((bool(v), n, v) for v, n in counts.items())[2]
    return phrases, {shape: sorted(entities) for shape, entities in shapes.items()}


def _with_lookups(marked: Phrases, lookups: Phrases) -> Phrases:
    phrases = {entity: dict(values) for entity, values in marked.items()}
    for entity, lookup in lookups.items():
        values = phrases.setdefault(entity, {})
        for words, value in lookup.items():
            if (key := key_of(words)) and not values.get(key):
                values[key] = "" if value == words else value
    return phrases


def _with_synonyms(phrases: Phrases, synonyms: dict[str, str]) -> Phrases:
    """A synonym belongs to each entity that has its value, or another word for that value."""
    by_value: dict[str, list[str]] = defaultdict(list)
    for key, value in synonyms.items():
        by_value[value].append(key)
    value_keys = {value: key_of(value) for value in by_value}
    for values in phrases.values():
        for value in sorted(set(values.values()) - {""}):
            if not NUMBER.fullmatch(value) and (key := key_of(value)):
                values.setdefault(key, "")
        for value, keys in by_value.items():
            if value_keys[value] in values or any(key in values for key in keys):
                values |= dict.fromkeys(filter(None, keys), value)
                if value_keys[value] and not NUMBER.fullmatch(value):
                    values.setdefault(value_keys[value], "")
    return phrases


def _for_re2(patterns: dict[str, list[str]]) -> tuple[dict[str, list[str]], list[str]]:
    usable: dict[str, list[str]] = {}
    warnings = []
    for entity, some in patterns.items():
        for pattern in some:
            try:
                spelt = for_re2(pattern)
            except ValueError as error:
                warnings.append(
                    f"A pattern for {entity!r} is left out, as RE2 cannot run it ({error})."
                )
            else:
                usable.setdefault(entity, []).append(spelt)
    return usable, warnings


def _only_in(examples: list[Example], phrases: Phrases) -> dict[str, list[str]]:
    """Only an entity that the examples mark somewhere can be missed in them."""
    entities = {one.entity for example in examples for one in example.annotations}
    finder = PhraseFinder({key for entity in entities for key in phrases.get(entity, ())})
    marked: dict[str, Counter[str]] = defaultdict(Counter)  # phrase -> intent -> mentions
    unmarked: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples if entities else ():
        for start, end, key in finder.find(tokens_of(example.text)):
            is_marked = any(one.start < end and start < one.end for one in example.annotations)
            (marked if is_marked else unmarked)[key][example.intent or ""] += 1

    def is_ordinary(marked: int, unmarked: int) -> bool:
        return unmarked > _UNMARKED_FOR_EACH_MARKED * max(1, marked)

    return {
        key: sorted(
            one for one, n in marked[key].items() if one and not is_ordinary(n, counts[one])
        )
        for key, counts in unmarked.items()
        if is_ordinary(marked[key].total(), counts.total())
    }


def _cues(examples: list[Example]) -> dict[str, dict[str, dict[str, float]]]:
    mentions: Counter[tuple[str, str]] = Counter()
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for example in (example for example in examples if example.annotations):
        tokens = tokens_of(example.text)
        for one in example.annotations:
            mentions[label := (one.entity, one.role or "")] += 1
            counts[label].update(filter(None, cues_at(tokens, one.start, one.end, example.intent)))
    cues: dict[str, dict[str, dict[str, float]]] = {}
    for (entity, role), total in sorted(mentions.items()):
        shares = {cue: count / total for cue, count in counts[entity, role].items()}
        cues.setdefault(entity, {})[role] = shares
    return cues


def _siblings(marked: Phrases) -> dict[str, list[str]]:
    siblings: dict[str, list[str]] = {}
    for (one, its), (other, others) in permutations(marked.items(), 2):
        if len(its.keys() & others.keys()) >= _SHARED_BY_SIBLINGS * min(len(its), len(others)):
            siblings.setdefault(one, []).append(other)
    return siblings

"""Extracts entities by rule, from what a bot's export marks and defines."""

from intentry.entities.extractor import Entity, EntityExtractor
from intentry.entities.learning import learn_rules
from intentry.entities.masking import mask_definitions, mask_example
from intentry.entities.payloads import ButtonPayload, base_name, parse_payload
from intentry.entities.rules import EntityRules

__all__ = [
    "ButtonPayload",
    "Entity",
    "EntityExtractor",
    "EntityRules",
    "base_name",
    "learn_rules",
    "mask_definitions",
    "mask_example",
    "parse_payload",
]

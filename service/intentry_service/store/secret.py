"""A random secret in storage, which the worker and the /detect processes so have in common."""

import secrets
from dataclasses import dataclass, field
from hashlib import blake2b

from intentry_service.store.storage import Storage

_KEY = "secret/capture"


@dataclass(frozen=True)
class Secret:
    _key: bytes = field(repr=False)

    @classmethod
    def read(cls, storage: Storage) -> Secret:
        return cls(storage.read(_KEY))

    @classmethod
    def read_or_make(cls, storage: Storage) -> Secret:
        """Hold the database's lock, so that two workers make only one."""
        if not storage.exists(_KEY):
            storage.write(_KEY, secrets.token_bytes(32))
        return cls.read(storage)

    @property
    def token(self) -> str:
        """What shows the worker that captured traffic comes from a /detect process."""
        return blake2b(b"token", key=self._key, digest_size=32).hexdigest()

    def hashed(self, bot: str, conversation_id: str) -> int:
        """Keyed, since an id may be a phone number, and those can all be tried."""
        message = f"{bot}\n{conversation_id}".encode()
        return int.from_bytes(blake2b(message, key=self._key, digest_size=8).digest(), signed=True)

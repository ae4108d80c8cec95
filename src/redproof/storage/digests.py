"""The digest that the ledger stores. Its value is part of the ledger's format."""

from redproof.storage.cache import digest


def short_digest(*parts: str | bytes) -> str:
    return digest(*parts)[:16]

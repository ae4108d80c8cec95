"""Typed records. The JSON Schemas are generated from them."""

"""Readers and byte-preserving editors for the formats that agents use."""

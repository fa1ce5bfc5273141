"""Cadau. docs/agents/cadau.md says what is known of its memory, and what is assumed."""

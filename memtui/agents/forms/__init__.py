"""Forms for text, rules and memories. Each is given the part of an agent that it needs."""

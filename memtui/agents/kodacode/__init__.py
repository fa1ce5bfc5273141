"""KodaCode. docs/agents/kodacode.md says how it loads memory."""

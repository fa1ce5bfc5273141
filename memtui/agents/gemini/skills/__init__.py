"""Gemini CLI's skills. docs/skills.md says how it loads them."""

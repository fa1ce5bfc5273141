"""Claude Code. docs/agents/claude.md says how it loads memory."""

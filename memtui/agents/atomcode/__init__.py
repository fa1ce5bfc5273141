"""AtomCode. docs/agents/atomcode.md says how it loads memory."""

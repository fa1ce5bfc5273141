"""CodeBuddy Code. docs/agents/codebuddy.md says how it loads memory."""

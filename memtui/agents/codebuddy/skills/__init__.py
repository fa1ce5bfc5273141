"""CodeBuddy's skills. docs/skills.md says how it loads them."""

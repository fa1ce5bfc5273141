"""The agents, each in a package. docs/adding-an-agent.md says how to add one."""

"""Changes that give one agent's instructions to other agents."""

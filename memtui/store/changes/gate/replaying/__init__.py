"""Play each agent before and after a change, and find the lines that it is sent differently."""

"""Read an agent's past conversations, and work out what became of each rule in them."""

"""The parts that screens are made of. State comes down by binding, and messages go up."""

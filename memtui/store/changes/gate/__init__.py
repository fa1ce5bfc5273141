"""The steps of `prepare`: follow what moved, keep text whole and private, and replay agents."""

"""Loader steps that two or more agents share."""

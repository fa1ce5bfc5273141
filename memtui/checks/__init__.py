"""Findings over a plan, each with its fix where there is one."""

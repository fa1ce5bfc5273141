"""Glob dialects over one matcher, which also explains its misses."""

"""What agents with rules share: the faults of frontmatter, and the form for a rule."""

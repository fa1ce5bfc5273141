"""Text that the project has moved on from: paths that are gone, and scripts that it lacks."""

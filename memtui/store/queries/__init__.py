"""Questions about a project. None of them changes a file."""

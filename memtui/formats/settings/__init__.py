"""Read JSON and TOML settings, and edit one value without touching the rest."""

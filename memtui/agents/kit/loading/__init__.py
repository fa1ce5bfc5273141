"""Steps that loaders share: read files, follow imports and merge settings."""

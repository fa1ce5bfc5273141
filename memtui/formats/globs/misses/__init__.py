"""Why a pattern misses a path, and which edit would make it match."""

"""A memory manager for coding agents. Its public interface is the `memtui` command."""

__version__ = "0.1.0"
__all__ = ["__version__"]

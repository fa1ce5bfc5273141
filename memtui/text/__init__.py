"""Plain text: its lines, encodings, words and token counts, and how to show it safely."""

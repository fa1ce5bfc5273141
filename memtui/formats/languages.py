"""The kinds of file that a text speaks of."""

import re

_ENDINGS = {
    "TypeScript": "ts tsx",
    "JavaScript": "js jsx mjs",
    "React": "tsx jsx",
    "Vue": "vue",
    "Svelte": "svelte",
    "Python": "py",
    "Go": "go",
    "Golang": "go",
    "Rust": "rs",
    "Java": "java",
    "Kotlin": "kt",
    "Swift": "swift",
    "Ruby": "rb",
    "PHP": "php",
    "C#": "cs",
    "C++": "cpp hpp cc h",
    "SQL": "sql",
    "CSS": "css scss",
    "HTML": "html",
    "YAML": "yaml yml",
    "Markdown": "md",
    "Terraform": "tf",
    "Shell": "sh",
    "Bash": "sh",
}
_NAME = re.compile(rf"(?<![A-Za-z])({'|'.join(map(re.escape, _ENDINGS))})(?![A-Za-z])")


def endings_named(text: str) -> list[str]:
    """The file endings of the languages that it names, in the order of naming."""
    return list(
        dict.fromkeys(end for name in _NAME.findall(text) for end in _ENDINGS[name].split())
    )

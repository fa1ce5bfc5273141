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
_WRITTEN_ANYWHERE = ("SQL", "HTML", "Markdown", "Shell", "Bash")  # Not only in their own files.
_ABOUT_CODE = frozenset(
    """and best code coding components conventions files guide guidelines naming patterns practices
    rules scripts standards style 规范 编码规范 代码规范 代码风格""".split()
)
_NAME = re.compile(rf"(?<![A-Za-z])({'|'.join(map(re.escape, _ENDINGS))})(?![A-Za-z])")


def endings_named(text: str) -> list[str]:
    """The file endings of the languages that it names, in the order of naming."""
    return list(
        dict.fromkeys(end for name in _NAME.findall(text) for end in _ENDINGS[name].split())
    )


def endings_governed(title: str) -> list[str]:
    """The endings of the languages whose code a title is about, as "Python style" is.

    "Python setup" has none, and nor has "Bash commands": those are needed with any file.
    """
    known = {name.lower(): name for name in _ENDINGS}
    words = re.findall(r"[a-z+#]+|[^\x00-\x7f]+", title.lower())
    names = [known[word] for word in words if word in known]
    others = {word for word in words if word not in known}
    if not others <= _ABOUT_CODE:
        return []
    if not others & {"files", "scripts"}:
        names = [name for name in names if name not in _WRITTEN_ANYWHERE]
    return endings_named(" ".join(names))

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
_WORDS_ABOUT_CODE = frozenset(
    """and best code coding components conventions files guide guidelines naming patterns practices
    rules scripts standards style 规范 编码规范 代码规范 代码风格""".split()
)
_ANY_LANGUAGE = "|".join(re.escape(language) for language in _ENDINGS)
_LANGUAGE_AS_A_WORD = re.compile(rf"(?<![A-Za-z])({_ANY_LANGUAGE})(?![A-Za-z])")
_TITLE_WORD = r"[a-z+#]+|[^\x00-\x7f]+"  # A word such as "c++", or a run of other scripts.


def extensions_named_in(text: str) -> list[str]:
    """Return the file endings of the languages that the text names, in the order of naming."""
    endings = []
    for language in _LANGUAGE_AS_A_WORD.findall(text):
        endings += _ENDINGS[language].split()
    return list(dict.fromkeys(endings))


def extensions_for_title(title: str) -> list[str]:
    """Return the file endings of the languages whose code a title is about, as "Python style" is.

    A title with any other topic, such as "Python setup", has none. A language that is also written
    outside its own files, such as Bash, counts only if the title says "files" or "scripts".
    """
    language_by_word = {language.lower(): language for language in _ENDINGS}
    words = re.findall(_TITLE_WORD, title.lower())
    languages = [language_by_word[word] for word in words if word in language_by_word]
    other_words = {word for word in words if word not in language_by_word}
    if not other_words.issubset(_WORDS_ABOUT_CODE):
        return []
    is_about_files = "files" in other_words or "scripts" in other_words
    if not is_about_files:
        languages = [language for language in languages if language not in _WRITTEN_ANYWHERE]
    return extensions_named_in(" ".join(languages))

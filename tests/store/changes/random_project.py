"""Seeded random projects whose every line of prose has a marker, and random changes to them."""

import itertools
import json
import posixpath
from typing import NamedTuple

TITLES = {
    "codebuddy": "CodeBuddy",
    "claude": "Claude Code",
    "copilot": "Copilot CLI",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "cursor": "Cursor",
}
MAINS = {
    "codebuddy": "CODEBUDDY.md",
    "claude": "CLAUDE.md",
    "copilot": ".github/copilot-instructions.md",
    "codex": "AGENTS.md",
    "gemini": "GEMINI.md",
    "cursor": ".cursorrules",
}
RULES = {
    "codebuddy": ".codebuddy/rules/{}.md",
    "claude": ".claude/rules/{}.md",
    "copilot": ".github/instructions/{}.instructions.md",
    "cursor": ".cursor/rules/{}.mdc",
}
SUBFOLDER = "src"
SOURCES = ["top.ts", "src/a.ts", "src/deep/b.py"]
PATTERNS = ["src/**", "**/*.ts", "**/*.py", "src/*", "src/deep/", "*.ts"]


class Command(NamedTuple):
    kind: str
    agent: str
    words: list[str]
    file: str = ""
    markers: tuple[str, ...] = ()  # Those of a section that is split off.
    to: str = ""


class RandomProject:
    def __init__(self, rng):
        self.rng = rng
        self._numbers = itertools.count()
        self.agents = [rng.choice(list(RULES)), *rng.sample(list(TITLES), 2)]
        self.agents = list(dict.fromkeys(self.agents))
        self.files = dict.fromkeys(SOURCES, "x\n")
        self.files[".memtui.toml"] = f"agents = {json.dumps(self.agents)}\n"
        self.files["~/.gemini/trustedFolders.json"] = '{"{ROOT}": "TRUST_FOLDER"}'
        self.sections = {}  # By file and title, the markers in each.
        self.rules = [
            (agent, RULES[agent].format(name))
            for agent in self.agents
            for name in rng.sample(["one", "two", "deep/three"], rng.randint(1, 2))
            if agent in RULES
        ]
        for name in ("docs/a.md", "docs/b.md"):
            self.files[name] = f"{self._marker()}\n"
        for agent, name in self.rules:
            self.files[name] = self._frontmatter(agent) + self._text(name)
        self._add_main_files()

    def _add_main_files(self):
        rng = self.rng
        mains = [MAINS[agent] for agent in self.agents if rng.random() < 0.8]
        mains += rng.sample(["AGENTS.md", "CLAUDE.local.md", "README.md"], rng.randint(0, 2))
        mains += [f"{SUBFOLDER}/{name}" for name in mains if "/" not in name and rng.random() < 0.3]
        written = []
        for name in dict.fromkeys(mains):
            others = [other for other in written if "/" not in other and "/" not in name]
            luck = rng.random()
            if others and luck < 0.15:
                self.files[name] = {"symlink": rng.choice(others)}
            elif others and luck < 0.25:
                self.files[name] = self.files[rng.choice(others)]
            else:
                self.files[name] = self._text(name)
                written.append(name)

    def _marker(self):
        return f"MARK_{next(self._numbers)}x"

    def _frontmatter(self, agent):
        if self.rng.random() < 0.4:
            return "---\nalwaysApply: true\n---\n" if agent == "cursor" else ""
        patterns = self.rng.sample(PATTERNS, self.rng.randint(1, 2))
        if agent == "cursor":
            return f"---\nglobs: {','.join(patterns)}\n---\n"
        if agent == "copilot":
            return f'---\napplyTo: "{",".join(patterns)}"\n---\n'
        return "---\npaths:\n" + "".join(f'  - "{pattern}"\n' for pattern in patterns) + "---\n"

    def _text(self, name):
        text = f"{self._marker()}\n"
        for title in self.rng.sample(["API", "Style", "Tests"], self.rng.randint(1, 3)):
            blocks = [f"{self._marker()}\n"]
            blocks += [self._block(name) for _ in range(self.rng.randint(0, 3))]
            self.sections[name, title] = "\n".join(blocks)
            text += f"\n## {title}\n\n" + "\n".join(blocks)
        return text.replace("\n", "\r\n") if self.rng.random() < 0.15 else text

    def _block(self, name):
        def path_to(target):
            return posixpath.relpath(target, posixpath.dirname(name) or ".")

        rng = self.rng
        marker = self._marker()
        document = path_to(rng.choice(["docs/a.md", "docs/b.md"]))
        rule = path_to(rng.choice(self.rules)[1])
        return rng.choice(
            [
                f"{marker}\n",
                f"- {marker}\n- {self._marker()}\n",
                f"@{document}\n",
                f"<!-- {marker} -->\n",
                f"{marker} [rule]({rule})\n",
                f"{marker} ![picture]({document})\n",
                f"```\n{marker} [code](gone.md) @{document}\n```\n",
            ]
        )

    def command(self):
        rng = self.rng
        agent, rule = rng.choice(self.rules)
        kind = rng.choice(["split", "split", "copy", "copy", "share", "rename", "paths", "always"])
        patterns = ["--paths", *rng.sample(PATTERNS, rng.randint(1, 2))]
        if kind == "split":
            (file, title), text = rng.choice(list(self.sections.items()))
            words = ["rule", "split", file, "--section", title, "--name", "new", *patterns]
            markers = tuple(word for word in text.split() if word.startswith("MARK_"))
            return Command(kind, agent, words, file, markers)
        if kind == "copy":
            to = rng.choice([other for other in TITLES if other != agent])
            return Command(kind, agent, ["rule", "copy", rule, "--to", to], rule, to=to)
        if kind == "share":
            return Command(kind, rng.choice(self.agents), ["init", "--share"], "AGENTS.md")
        flags = {"rename": ["--name", "sub/moved"], "paths": patterns, "always": ["--always"]}
        return Command(kind, agent, ["rule", "set", rule, *flags[kind]], rule)

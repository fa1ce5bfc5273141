"""A seeded monorepo for Claude Code, whose rules are as long and as varied as people write them."""

import json
import random
import subprocess

from tests.benchmark.project import WORDS, add_source_files, patterns, scratch_variables, sentence

PACKAGES = 10
SCRIPTS = ["build", "lint", "test:unit", "type-check"]
RULES_AT_START = 4
PACKAGES_WITH_MEMORY = 8
COMMITS = 7000
DELETED_EVERY = 10  # One commit in so many deletes or renames a file.


class Writer:
    """Writes Markdown that names the project's files, packages and scripts."""

    def __init__(self, rng, paths, deleted_paths):
        self.rng = rng
        self.paths = paths
        self.deleted_paths = deleted_paths

    def package(self):
        return f"@{self.rng.choice(WORDS)}/{self.rng.choice(WORDS)}"

    def name(self):
        return "".join(word.capitalize() for word in self.rng.sample(WORDS, 2))

    def path(self):
        if self.rng.random() < 0.02:
            return self.rng.choice(self.deleted_paths)
        return self.rng.choice(self.paths)

    def paragraph(self):
        if self.rng.random() < 0.1:
            return [f"{sentence(self.rng)} See [{self.name()}]({self.path()})."]
        return [f"{sentence(self.rng)} See `{self.path()}`."]

    def items(self):
        lines = [f"- **{self.name()}**: {sentence(self.rng)}" for _ in range(3)]
        lines.append(f"- Take `use{self.name()}()` from `{self.package()}`.")
        lines.append(f"  - {sentence(self.rng)}")
        return lines

    def table(self):
        lines = ["| Name | Package | Use |", "|---|---|---|"]
        for _ in range(4):
            lines.append(f"| {self.name()} | `{self.package()}` | {self.rng.choice(WORDS)} |")
        return lines

    def code(self):
        lines = ["```tsx", f"import {{ {self.name()} }} from '{self.package()}';", ""]
        for _ in range(3):
            word = self.rng.choice(WORDS)
            lines.append(f"const {self.name()} = (props: {self.name()}) => {{")
            lines.append(f"  const {word} = props.{self.rng.choice(WORDS)};")
            lines.append(f"  return <{self.name()} {word}={{{word}}} />;")
            lines += ["};", ""]
        return [*lines, "```"]

    def commands(self):
        return ["```bash", f"npm run {self.rng.choice(SCRIPTS)}", "```"]

    def document(self, line_count):
        """Return sections of two blocks each, about so many lines in all."""
        kinds = [self.paragraph, self.items, self.table, self.code, self.commands]
        lines = [f"# {self.name()}", ""]
        while len(lines) < line_count:
            lines += [f"## {self.name()} {self.rng.choice(WORDS)}", ""]
            for kind in self.rng.choices(kinds, weights=[4, 4, 1, 3, 1], k=2):
                lines += [*kind(), ""]
        return "\n".join(lines)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def build_realistic(root):
    """Build 10,000 files, 35 rules, 30 skills and a history. Return the folder and environment."""
    rng = random.Random(7)
    project = root / "project"
    paths = add_source_files(rng, project, 10_000)
    deleted_paths = [f"{path}.old.ts" for path in rng.sample(paths, COMMITS // DELETED_EVERY)]
    writer = Writer(rng, paths, deleted_paths)

    write(project / "package.json", json.dumps({"scripts": dict.fromkeys(SCRIPTS, "turbo")}))
    write(project / "CLAUDE.md", writer.document(150))
    for number in range(PACKAGES_WITH_MEMORY):
        write(project / f"packages/pkg{number}/CLAUDE.md", "@AGENTS.md\n")
        write(project / f"packages/pkg{number}/AGENTS.md", writer.document(300))
    for number in range(35):
        header = ""
        if number >= RULES_AT_START:
            listed = "".join(f'  - "{pattern}"\n' for pattern in patterns(rng, PACKAGES))
            header = f"---\ndescription: {sentence(rng)}\npaths:\n{listed}---\n\n"
        text = header + writer.document(rng.randint(150, 450))
        write(project / f".claude/rules/rule{number:02}.md", text)
    for number in range(30):
        name = f"skill{number:02}"
        header = f"---\nname: {name}\ndescription: {sentence(rng)} {sentence(rng)}\n---\n\n"
        write(project / f".claude/skills/{name}/SKILL.md", header + writer.document(200))

    (root / "home").mkdir()
    env = scratch_variables(root / "home")
    add_history(rng, project, env, paths, deleted_paths)
    return project, env


def add_history(rng, project, env, paths, deleted_paths):
    """Make commits that each change four files. Some also delete or rename a file."""
    commit = "commit refs/heads/main\ncommitter Test <test@example.com> 0 +0000\ndata 0\n"
    empty_file = "M 644 inline {}\ndata 0\n"
    stream = [commit]
    stream += [empty_file.format(path) for path in paths]
    for number, path in enumerate(deleted_paths):
        stream.append(f"M 644 inline {path}\ndata 10\nold {number:05}\n")
    for number in range(COMMITS):
        stream.append(commit)
        for path in rng.sample(paths, 4):
            stream.append(f"M 644 inline {path}\ndata 6\n{number:05}\n")
        if number % DELETED_EVERY != 0:
            continue
        old_path = deleted_paths[number // DELETED_EVERY]
        if rng.random() < 0.5:
            stream.append(f"D {old_path}\n")
        else:
            stream.append(f"R {old_path} {old_path}.new\n")
            write(project / f"{old_path}.new", "")

    def git(*arguments, stdin=""):
        subprocess.run(["git", *arguments], cwd=project, env=env, input=stdin.encode(), check=True)

    git("init", "-q", "--initial-branch=main")
    git("fast-import", "--quiet", stdin="".join(stream))
    git("add", ".")
    git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Add rules")

"""A seeded monorepo with rules and memories."""

import json
import os
import random
import subprocess

from memtui.agents.codebuddy.auto_memory import project_id

AREAS = "api components hooks models routes services store utils views workers".split()
ENDINGS = "ts ts ts tsx tsx test.ts js json css md py go sql yml".split()
WORDS = """account audit basket cache client config cursor draft event export filter form invoice
job ledger login mail menu order page price queue report route schema search session stock table
token upload user validate before after every never always keep avoid prefer handler""".split()


def sentence(rng):
    return " ".join(rng.choices(WORDS, k=rng.randint(8, 14))).capitalize() + "."


def patterns(rng, packages):
    package, area, word = f"pkg{rng.randrange(packages)}", rng.choice(AREAS), rng.choice(WORDS)
    shapes = [
        f"packages/{package}/**",
        f"packages/{package}/src/**/*.{{ts,tsx}}",
        f"packages/{package}/src/{area}/**/*.ts",
        f"packages/*/src/{area}/**/*.{rng.choice(ENDINGS)}",
        f"**/{area}/**/{word}*",
        f"**/*.{rng.choice(ENDINGS)}",
        f"{word}*.{rng.choice(ENDINGS)}",
    ]
    return rng.sample(shapes, rng.randint(1, 3))


def scratch_variables(home):
    path = os.environ["PATH"]
    return {"HOME": str(home), "PATH": path, "TERM": "xterm-256color", "LANG": "C.UTF-8"}


def add_source_files(rng, project, count):
    """Make empty files, ten in a folder and a thousand in a package. Return their paths."""
    packages = count // 1000
    paths = []
    for number in range(count // 10):
        area = AREAS[number // packages % 10]
        word = WORDS[number // packages // 10]
        folder = f"packages/pkg{number % packages}/src/{area}/{word}"
        (project / folder).mkdir(parents=True)
        for n in range(10):
            path = f"{folder}/{rng.choice(WORDS)}{rng.randrange(100)}{n}.{rng.choice(ENDINGS)}"
            (project / path).touch()
            paths.append(path)
    return paths


def build(root, files, rules, memories):
    """Returns the project's folder, its environment, and each rule's patterns."""
    rng, project, home = random.Random(7), root / "project", root / "home"
    packages = files // 1000
    add_source_files(rng, project, files)
    (project / ".codebuddy/rules").mkdir(parents=True)
    (project / "CODEBUDDY.md").write_text("".join(f"- {sentence(rng)}\n" for _ in range(40)))
    lists = [patterns(rng, packages) for _ in range(rules)]
    for number, chosen in enumerate(lists):
        header = "---\nalwaysApply: false\npaths:\n" + "".join(f'  - "{p}"\n' for p in chosen)
        body = "".join(f"- {sentence(rng)}\n" for _ in range(12))
        (project / f".codebuddy/rules/rule{number:03}.md").write_text(f"{header}---\n{body}")
    shelf = home / ".codebuddy/projects" / project_id(project) / "memory"
    shelf.mkdir(parents=True)
    for n in range(memories):
        header = f"---\nname: Note {n}\ndescription: {sentence(rng)}\ntype: project\n---\n"
        (shelf / f"project_{n}.md").write_text(header + sentence(rng) + "\n")
    index = (f"- [Note {n}](project_{n}.md) — {sentence(rng)}\n" for n in range(memories))
    (shelf / "MEMORY.md").write_text("".join(index), "utf-8")
    env = scratch_variables(home)
    for command in (["init", "-q"], ["add", "."]):
        subprocess.run(["git", *command], cwd=project, env=env, check=True)
    return project, env, lists


def add_skills(project, count):
    """Skills with a description of two sentences, a body, and a folder of references."""
    rng = random.Random(7)
    for number in range(count):
        folder = project / f".codebuddy/skills/skill{number:03}"
        (folder / "references").mkdir(parents=True)
        (folder / "references/notes.md").write_text(sentence(rng))
        header = f"---\nname: {folder.name}\ndescription: {sentence(rng)} {sentence(rng)}\n---\n"
        body = "".join(f"- {sentence(rng)}\n" for _ in range(60))
        (folder / "SKILL.md").write_text(header + body)


def drifted(root, agent, count):
    """Memories of which many say `stale`, repeat another or have drifted from their index."""
    rng, project, home = random.Random(7), root / "project", root / "home"
    project.mkdir(parents=True)
    texts = [sentence(rng) + f" {n}" + " stale" * (n % 2) for n in range(count)]
    texts = [texts[n - 1] if n % 4 == 3 else text for n, text in enumerate(texts)]
    index = {
        "codebuddy": home / ".codebuddy/projects" / project_id(project) / "memory/MEMORY.md",
        "cadau": project / "tmp/runtime/a/MEMORY.md",
        "atomcode": project / ".atomcode/memory.md",
    }[agent]
    folder = index.parent / ("memory/entries" if agent == "cadau" else "")
    folder.mkdir(parents=True)
    lines = []
    for n, text in enumerate(texts):
        if agent == "atomcode":
            lines.append(f"- {text[-24:]}\n")
            continue
        header = f"---\nname: Note {n}\ndescription: {text}\ntype: project\n---\n"
        (folder / f"project_{n}.md").write_text(header + text + "\n")
        link = f"[Note {n}](project_{n}{'_gone' * (n % 3 == 0)}.md)"
        lines.append(f"- {f'Note {n}' if agent == 'cadau' and n % 3 else link} — {text}\n")
    index.write_text("".join(lines), "utf-8")
    return project, scratch_variables(home)


def add_projects(home, count, memories):
    """Other projects, with so many memories in all. A third are gone; each has a transcript."""
    rng = random.Random(7)
    for number in range(count):
        project = home / f"code/group{number % 10}/app-{number}"
        if number % 3:
            project.mkdir(parents=True)
        shelf = home / ".codebuddy/projects" / project_id(project) / "memory"
        shelf.mkdir(parents=True)
        record = json.dumps({"type": "message", "cwd": str(project), "text": sentence(rng) * 10})
        (shelf.parent / "talk.jsonl").write_text(f"{record}\n" * 500)
        index = ""
        for n in range(number, memories, count):
            header = f"---\nname: Note {n}\ndescription: {sentence(rng)}\ntype: project\n---\n"
            (shelf / f"project_{n}.md").write_text(header + sentence(rng) + "\n")
            index += f"- [Note {n}](project_{n}.md) — {sentence(rng)}\n"
        (shelf / "MEMORY.md").write_text(index, "utf-8")

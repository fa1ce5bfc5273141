"""How to point each agent at the stand-in model, and how its model asks for a file."""

import json
import shlex
from pathlib import Path

KEY = "made-up"


def _tool(name, key):
    return lambda path: {"name": name, "input": {key: path}}


def _cat(path):
    command = json.dumps({"cmd": shlex.join(["cat", path]), "login": False})
    return {"name": "exec", "input": f"text(await tools.exec_command({command}))"}


def _by_prefix(prefix):
    def launch(address, env):
        variables = {f"{prefix}_BASE_URL": address, f"{prefix}_API_KEY": KEY}
        return ["-p", "hello", "--allowedTools", "Read"], variables

    return launch


def _codex(address, env):
    provider = (
        f'model_providers.local={{name="local", base_url="{address}/v1", env_key="LOCAL_KEY"}}'
    )
    off = (
        "check_for_update_on_startup",
        "analytics.enabled",
        "feedback.enabled",
        "features.plugins",
    )
    settings = [
        provider,
        'model_provider="local"',
        'otel.metrics_exporter="none"',
        *(f"{key}=false" for key in off),
    ]
    return ["exec", "--skip-git-repo-check", *(f"--config={s}" for s in settings), "hello"], {
        "LOCAL_KEY": KEY
    }


def _gemini(address, env):
    # Only the user's settings can choose the way of signing in.
    file = Path(env.get("GEMINI_CLI_HOME", env["HOME"]), ".gemini", "settings.json")
    settings = json.loads(file.read_text()) if file.exists() else {}
    settings.setdefault("security", {})["auth"] = {"selectedType": "gemini-api-key"}
    settings["privacy"] = {"usageStatisticsEnabled": False}
    settings.setdefault("general", {})["enableAutoUpdate"] = False
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(settings))
    variables = {"GOOGLE_GEMINI_BASE_URL": address, "GEMINI_API_KEY": KEY}
    return ["--model", "gemini-2.5-pro", "-p", "hello"], variables | {"GEMINI_CLI_NO_RELAUNCH": "1"}


def _copilot(address, env):
    names = {
        "PROVIDER_BASE_URL": f"{address}/v1",
        "PROVIDER_API_KEY": KEY,
        "MODEL": "stand-in",
        "OFFLINE": "true",
        "AUTO_UPDATE": "false",
    }
    return ["-p", "hello", "--allow-all-paths"], {f"COPILOT_{k}": v for k, v in names.items()}


AGENTS = {
    "codebuddy": (_by_prefix("CODEBUDDY"), _tool("Read", "file_path")),
    "claude": (_by_prefix("ANTHROPIC"), _tool("Read", "file_path")),
    "codex": (_codex, _cat),
    "gemini": (_gemini, _tool("read_file", "file_path")),
    "copilot": (_copilot, _tool("view", "path")),
}

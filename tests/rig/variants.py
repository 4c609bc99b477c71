#!/usr/bin/env python3
"""Inside the sandbox: gives Claude Code the settings of config/claude-variants.json: variants.py VARIANT..."""

import json
import sys
from pathlib import Path


def configure(names: list[str]) -> dict[str, str]:
    """Writes the settings, and returns the variables that the variants also need."""
    variants = json.loads((Path(__file__).parent / "config/claude-variants.json").read_text())
    variables: dict[str, str] = {}
    for variant in (variants[name] for name in names):
        for key, file in (("global", ".claude.json"), ("settings", ".claude/settings.json")):
            path = Path.home() / file
            path.write_text(json.dumps(json.loads(path.read_text()) | variant.get(key, {})))
        variables |= variant.get("env", {})
    return variables


if __name__ == "__main__":
    if needed := configure(sys.argv[1:]):
        sys.exit(f"these variants also need variables: {needed}")

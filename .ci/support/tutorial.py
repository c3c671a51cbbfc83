"""Follows docs/tutorial.md in the current folder, as a reader would.

Usage: tutorial.py PAGE DEPENDENCY, where DEPENDENCY takes the place of the page's first line for Cargo.toml.

A block goes into the file that is named just before it. In a `console` block each command must print what follows it,
where `...` stands for any lines, and must fail only if that begins with an error.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

BLOCK: re.Pattern[str] = re.compile(r"(?:`([^`\n]+)`:\n\n)?^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


# Every mismatch is shown, so that one run gives all that the page needs.
mismatches: list[str] = []


def check(command: str, expected: list[str]) -> None:
    done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    pattern = "".join(r"(?:.*\n)*" if line == "..." else re.escape(line) + r"\n" for line in expected)
    should_fail = bool(expected) and expected[0].startswith("error")
    if (done.returncode != 0) != should_fail or not re.fullmatch(pattern, done.stdout):
        wanted = "\n".join(expected)
        mismatches.append(f"`{command}` ended with {done.returncode} and printed:\n{done.stdout}\nThe page says:\n{wanted}")
        if done.returncode != 0 and not should_fail:
            sys.exit("\n\n".join(mismatches))


def follow(page: str, dependency: str) -> None:
    for name, language, text in BLOCK.findall(page):
        if language == "console":
            for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                command, *expected = step.splitlines()
                check(command, expected)
        elif language == "sh":
            for command in text.splitlines():
                os.chdir(command[3:]) if command.startswith("cd ") else check(command, ["..."])
        elif name == "Cargo.toml":
            Path(name).write_text(Path(name).read_text() + dependency + "\n" + text.partition("\n")[2])
        elif name:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text)
        else:
            sys.exit(f"no file is named before this block:\n{text}")


follow(Path(sys.argv[1]).read_text(), sys.argv[2])
sys.exit("\n\n".join(mismatches) or None)

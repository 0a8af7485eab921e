"""The pins, and the choice of a Python for them."""

import os
import shutil
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
MACHINES = [("linux", "x86_64"), ("linux", "aarch64"), ("darwin", "arm64"), ("darwin", "x86_64"), ("win32", "AMD64")]


@pytest.mark.parametrize("python", ["3.11", "3.14"])
def test_each_dependency_has_one_pin_within_its_bounds_on_every_platform(python):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = (project["dependencies"], *project["optional-dependencies"].values())
    wanted = [Requirement(each) for group in listed for each in group if not each.startswith("citewell[")]
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    for system, machine in MACHINES:
        where = {"sys_platform": system, "platform_machine": machine, "python_version": python}
        applying = [pin for pin in pins if not pin.marker or pin.marker.evaluate(where)]
        assert set(Counter(pin.name for pin in applying).values()) == {1}
        versions = {pin.name: next(iter(pin.specifier)).version for pin in applying}
        unmet = [str(each) for each in wanted if versions.get(canonicalize_name(each.name), "0") not in each.specifier]
        assert unmet == [], "run scripts/pin"


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    ("pythons", "chosen"),
    [
        ({"python3": "3, 15", "python3.12": "3, 12"}, "python3.12"),
        ({"python3": "3, 9", "python3.14": "3, 14"}, "python3.14"),
        ({"python3": "3, 13", "python3.12": "3, 12"}, "python3"),
        ({"python3": "3, 15"}, None),
    ],
)
def test_the_set_up_script_chooses_a_python_that_has_wheels(tmp_path, pythons, chosen):
    """Each stand-in runs the script's checks as the version given, and stops when it is asked for a venv."""
    tools = tmp_path / "bin"
    tools.mkdir()
    for name in ("dirname", "cat", "cksum", "rm"):
        (tools / name).symlink_to(shutil.which(name))
    for name, version in pythons.items():
        (tools / name).write_text(
            f'#!/bin/sh\n[ "$1" = -c ] || {{ echo "chose {name}."; exit 1; }}\n'
            f"exec '{sys.executable}' -c \"import sys, sysconfig, venv; sys.modules['ensurepip'] = venv; "
            f"sys.version_info = ({version}, 0); sys.executable = '$0'\n$2\"\n"
        )
        (tools / name).chmod(0o755)
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    for name in ("pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    ran = subprocess.run([tmp_path / "scripts" / "venv"], env={"PATH": str(tools)}, text=True, capture_output=True)
    assert (f"chose {chosen}." if chosen else "needs Python 3.11 to 3.14") in ran.stderr

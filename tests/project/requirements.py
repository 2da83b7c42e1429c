"""What the libraries require. As a program, it pins each requirement at its lower bound."""

import re
import tomllib
from pathlib import Path

LIBRARIES = sorted(path.parent for path in Path(__file__).parents[2].glob("libs/*/pyproject.toml"))


def project(library: Path) -> dict:
    return tomllib.loads((library / "pyproject.toml").read_text())["project"]


def requirements(library: Path) -> list[str]:
    """Return a library's requirements, with those of every extra."""
    declared = project(library)
    groups = [declared["dependencies"], *declared["optional-dependencies"].values()]
    return [requirement for group in groups for requirement in group]


def name_of(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0]


def lowest_pins() -> list[str]:
    """Pin all but our own packages. An installer refuses a pin that something else rules out."""
    ours = {project(library)["name"] for library in LIBRARIES}
    required = [requirement for library in LIBRARIES for requirement in requirements(library)]
    pins = set()
    for name in set(map(name_of, required)) - ours:
        stated = ",".join(each for each in required if name_of(each) == name)
        bounds = re.findall(r">=\s*([\w.]+)", stated)
        if not bounds:
            raise ValueError(f"No library gives {name} a lower bound.")
        pins.update(f"{name}=={bound}" for bound in bounds)
    return sorted(pins)


if __name__ == "__main__":
    print(*lowest_pins(), sep="\n")

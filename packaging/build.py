#!/usr/bin/env python3
"""Builds handoff for this machine, and packs that one binary for PyPI, npm and cargo-binstall."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CRATE = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["package"]
DOCUMENTS = {name: ROOT / name for name in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"]}


@dataclass(frozen=True)
class Platform:
    """A system and a processor, as Node names them."""

    os: str
    cpu: str

    @property
    def package(self) -> str:
        return f"{CRATE['name']}-{self.os}-{self.cpu}"

    @property
    def extension(self) -> str:
        return ".exe" if self.os == "win32" else ""


PLATFORMS = {
    "aarch64-apple-darwin": Platform("darwin", "arm64"),
    "aarch64-pc-windows-msvc": Platform("win32", "arm64"),
    "aarch64-unknown-linux-gnu": Platform("linux", "arm64"),
    "x86_64-apple-darwin": Platform("darwin", "x64"),
    "x86_64-pc-windows-msvc": Platform("win32", "x64"),
    "x86_64-unknown-linux-gnu": Platform("linux", "x64"),
}


def build_wheel(profile: str, platform: Platform, scratch: Path, out: Path) -> Path:
    """Gives the binary that the wheel holds."""
    maturin = [sys.executable, "-m", "maturin", "build", "--locked", "--profile", profile, "--out", str(scratch)]
    subprocess.run(maturin, cwd=ROOT, check=True)
    [wheel] = scratch.glob("*.whl")
    with zipfile.ZipFile(wheel) as contents:
        [member] = [name for name in contents.namelist() if name.endswith(f"/scripts/handoff{platform.extension}")]
        binary = Path(contents.extract(member, scratch))
    out.mkdir(parents=True, exist_ok=True)
    shutil.copy(wheel, out)
    return binary


def write_tarball(path: Path, files: dict[str, Path], program: str) -> None:
    """Sets the modes itself, since Windows has none to copy."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:gz", compresslevel=6) as tarball:
        for name, source in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mtime = source.stat().st_size, int(source.stat().st_mtime)
            entry.mode = 0o755 if name == program else 0o644
            with source.open("rb") as content:
                tarball.addfile(entry, content)


def pack_for_binstall(target: str, binary: Path, out: Path) -> None:
    """Names the archive and its binary by the templates that cargo-binstall reads."""
    values = {"name": CRATE["name"], "version": CRATE["version"], "target": target}
    values |= {"bin": binary.stem, "binary-ext": binary.suffix}

    def filled(template: str) -> str:
        return re.sub(r"\{ (\S+) \}", lambda variable: values[variable[1]], template)

    templates = CRATE["metadata"]["binstall"]
    program = filled(templates["bin-dir"])
    write_tarball(out / filled(templates["pkg-url"].rsplit("/", 1)[1]), {program: binary, **DOCUMENTS}, program)


def pack_for_npm(name: str, fields: dict[str, object], program: Path, scratch: Path, out: Path) -> None:
    shared = {key: CRATE[key] for key in ["version", "description", "license", "repository"] if key in CRATE}
    manifest = scratch / "package.json"
    manifest.write_text(json.dumps({"name": name, **shared, **fields}, indent=2) + "\n", encoding="utf-8")
    files = {manifest.name: manifest, f"bin/{program.name}": program, **DOCUMENTS}
    packed = {f"package/{path}": source for path, source in files.items()}
    write_tarball(out / f"{name}-{CRATE['version']}.tgz", packed, f"package/bin/{program.name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profile", default="release", help="cargo's profile (default: release)")
    parser.add_argument("--out", type=Path, default=ROOT / "target/dist", help="default: target/dist")
    arguments = parser.parse_args()
    out: Path = arguments.out
    target = subprocess.check_output(["rustc", "--print", "host-tuple"], text=True).strip()
    platform = PLATFORMS.get(target) or sys.exit(f"error: no packages for {target}; there are {', '.join(PLATFORMS)}")

    native: dict[str, object] = {"os": [platform.os], "cpu": [platform.cpu], "preferUnplugged": True}
    if platform.os == "linux":
        native["libc"] = ["glibc"]
    launcher: dict[str, object] = {
        "keywords": CRATE["keywords"],
        "bin": {"handoff": "bin/handoff.js"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {each.package: CRATE["version"] for each in PLATFORMS.values()},
    }
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        binary = build_wheel(arguments.profile, platform, scratch, out / "pypi")
        pack_for_binstall(target, binary, out / "archives")
        pack_for_npm(platform.package, native, binary, scratch, out / "npm-platforms")
        pack_for_npm(CRATE["name"], launcher, ROOT / "packaging/npm/handoff.js", scratch, out / "npm")
    print(f"The packages are in {out}")


if __name__ == "__main__":
    main()

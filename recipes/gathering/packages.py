"""Downloads and unpacks packages of fonts and text. Nothing is installed."""

import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path


def debian(name: str, store: Path) -> Path:
    if not (folder := store / name).exists():
        subprocess.run(["apt-get", "download", "-qq", name], cwd=store, check=True)
        subprocess.run(["dpkg", "--extract", next(store.glob(f"{name}_*.deb")), folder], check=True)
    return folder


def google_font(family: str, store: Path) -> Path:
    if not (folder := store / f"google-{family}").exists():
        pattern = f"expo-google-fonts-{family}-[0-9]*.*.tgz"
        if not any(store.glob(pattern)):
            subprocess.run(["npm", "pack", "--silent", f"@expo-google-fonts/{family}"], cwd=store, check=True)
        with tarfile.open(next(store.glob(pattern))) as archive:
            fonts = [member for member in archive if member.name.endswith(".ttf")]
            archive.extractall(folder, fonts, filter="data")
    return folder


def wheel(name: str, version: str, store: Path) -> zipfile.ZipFile:
    pattern = f"{name.replace('-', '_')}-{version}-*.whl"
    if not any(store.glob(pattern)):
        options = ["--quiet", "--no-deps", "--ignore-requires-python", "--only-binary=:all:"]
        command = [sys.executable, "-m", "pip", "download", *options, f"{name}=={version}"]
        subprocess.run(command, cwd=store, check=True)
    return zipfile.ZipFile(next(store.glob(pattern)))

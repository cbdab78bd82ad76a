"""Downloads and unpacks packages of fonts and text. Nothing is installed."""

import subprocess
import tarfile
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

"""Flags that more than one command takes."""

import argparse


def add_asset_root(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--asset-root", metavar="DIR", help="another folder that the model may read files from")


def add_strict(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="fail on any warning, such as a missing texture")


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", help="auto, gpu, cpu, cuda:N or egl:N (default: RENDERER_DEVICE, or auto)")

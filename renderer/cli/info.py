"""Describe what a model file holds."""

import argparse
import json
from typing import Any

import renderer as rd
from renderer.cli.shared_flags import add_asset_root, add_strict
from renderer.cli.terminal import say

_MOST_LISTED = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print it all as JSON")
    add_asset_root(parser)
    add_strict(parser)


def run(options: argparse.Namespace) -> None:
    summary = {"file": options.file} | summarise(rd.load(options.file, asset_root=options.asset_root))
    if options.json:
        print(json.dumps(summary, indent=2))
        return
    for name, value in summary.items():
        if value:
            say(f"{name:10} {_as_text(name, value)}")


def summarise(scene: rd.Scene) -> dict[str, Any]:
    """Vertices, triangles, segments and points count once for each node that holds them."""
    placed = [node.mesh for node in scene.nodes if node.mesh is not None]
    materials = list(dict.fromkeys(scene.table.materials()))
    images = {id(texture.pixels): texture for material in materials for texture in material.textures.values()}
    kinds = {"triangles": rd.Mesh, "segments": rd.Lines, "points": rd.Points}
    lowest, highest = scene.bounds
    return {
        "nodes": len(scene.nodes),
        "meshes": len(set(placed)),
        "vertices": sum(len(mesh.positions) for mesh in placed),
        **{name: sum(mesh.element_count for mesh in placed if isinstance(mesh, kind)) for name, kind in kinds.items()},
        "volumes": [_described(node.volume) for node in scene.nodes if isinstance(node.volume, rd.Volume)],
        "bounds": [lowest.tolist(), highest.tolist()],
        "size": (highest - lowest).tolist(),
        "materials": [material.name for material in materials],
        "textures": [list(texture.size) for texture in images.values()],
        "cameras": [camera.name for camera in scene.cameras],
        "lights": [type(node.light).__name__ for node in scene.nodes if node.light is not None],
        "animations": [{"name": each.name, "duration": float(each.duration)} for each in scene.animations],
        "variants": list(scene.variants),
        "instances": [{"id": node.id, "name": node.name} for node in scene.nodes if node.mesh or node.volume],
    }


def _described(volume: rd.Volume) -> dict[str, Any]:
    array = volume.array
    return {"shape": array.shape, "type": array.dtype.name, "spacing": volume.spacing, "range": volume.range}


def _as_text(name: str, value: Any) -> str:
    if name == "bounds":
        return " to ".join(f"({', '.join(f'{x:.9g}' for x in corner)})" for corner in value)
    if name == "size":
        return " x ".join(f"{x:.6g}" for x in value)
    if not isinstance(value, list):
        return f"{value:,}" if isinstance(value, int) else str(value)
    entries = value[:_MOST_LISTED]
    if name == "textures":
        entries = [f"{width}x{height}" for width, height in entries]
    elif name == "volumes":
        form = "{}x{}x{} {}, spacing {:.6g} x {:.6g} x {:.6g}, values from {:.6g} to {:.6g}"
        entries = [form.format(*each["shape"], each["type"], *each["spacing"], *each["range"]) for each in entries]
    elif name == "animations":
        entries = [f"{entry['name'] or 'unnamed'} {entry['duration']:.4g} s" for entry in entries]
    elif name == "instances":
        entries = [f"{entry['id']} {entry['name']}".strip() for entry in entries]
    more = ", ..." if len(value) > _MOST_LISTED else ""
    return f"{len(value):,} ({', '.join(entry or 'unnamed' for entry in entries)}{more})"

"""A saved model's manifest, from any version to the newest."""

from typing import Any

VERSION = 3

# What a class took for granted before it stored it, by its name in a file.
_UNSTATED = {
    "mll-bct": {"absorption": "radius", "set_aside_outliers": False},
    "row-grouper": {"absorption": "radius", "set_aside_outliers": False},
    "cf-tree": {"absorption": "radius"},
    "vocabulary": {"private": False},
}


def upgraded(manifest: dict[str, Any]) -> dict[str, Any]:
    """Version 2 only added keys to version 1, so one step serves both."""
    return _to_version_3(manifest) if manifest["version"] < 3 else manifest


def _to_version_3(manifest: dict[str, Any]) -> dict[str, Any]:
    """The encoder holds every column, and the schema only how the file was written."""
    manifest = _stated(manifest)
    schema = manifest["schema"]
    old = manifest.get("encoder", {}).get("state", {})
    blocks = old.get("vocabularies_", [])
    if old.get("components_"):
        state = {"vocabularies": blocks, "weights": old["components_"]}
        blocks = [{"type": "text-components", "state": state}]
    encoder = {
        "text": old.get("text", "sparse"),
        "private": False,
        "columns_": _tuple(_columns(schema)),
        "is_sparse_": schema["sparse"],
        "blocks_": blocks,
    }
    return manifest | {
        "version": 3,
        "labels": schema["labels"],
        "schema": _label_layout(schema),
        "encoder": {"type": "column-encoder", "state": encoder},
        "links": manifest.get("links", []),
        "at_least_one_of": [],
        "calibration": None,
    }


def _label_layout(schema: dict[str, Any]) -> dict[str, Any]:
    notation, tags_column = schema.get("notation", {}), schema["tags_column"]
    form = "shares" if notation.get("shares") else "columns"
    return {
        "labels": schema["labels"],
        "label_columns": schema["labels"] if tags_column is None else [tags_column],
        "form": form if tags_column is None else notation.get("tag_form", "tags"),
        "codes": notation.get("tag_codes", []),
        "tag_separator": schema["tag_separator"],
        "label_values": notation.get("label_values", []),
        "skip_rules": ["tags"],
        "unnamed_columns": notation.get("unnamed_columns", 0),
        "separator": notation.get("separator", ""),
    }


def _columns(schema: dict[str, Any]) -> list[dict[str, Any]]:
    units = dict(schema.get("notation", {}).get("units", ()))
    states = [
        {
            "name": feature["name"],
            "role": "category" if feature["categories"] else "number",
            "categories": _tuple(feature["categories"]),
            "width": feature.get("width", 0),
            "unit": units.get(feature["name"], ""),
        }
        for feature in schema["features"]
    ]
    texts = schema.get("texts", [])
    states += [{"name": name, "role": "text"} for name in texts]
    states += [{"name": name, "role": "id"} for name in schema["identifiers"] if name not in texts]
    labels = schema["labels"] if schema["tags_column"] is None else [schema["tags_column"]]
    states += [{"name": name, "role": "label"} for name in labels]
    return [{"type": "column", "state": state | {"fixed": True}} for state in states]


def _tuple(items: list[Any]) -> dict[str, Any]:
    return {"type": "tuple", "items": items}


def _stated(part: Any) -> Any:
    """The part, with what ``_UNSTATED`` lists filled in at any depth."""
    if isinstance(part, list):
        return [_stated(item) for item in part]
    if not isinstance(part, dict):
        return part
    part = {key: _stated(item) for key, item in part.items()}
    if "state" in part and part.get("type") in _UNSTATED:
        part["state"] = _UNSTATED[part["type"]] | part["state"]
    return part

"""Holds JSON files against one of our schemas, more strictly than the schema does for its users.

usage: validate.py [--exhaustive] SCHEMA FILE...

A field that the schema does not describe is a fault. With --exhaustive, so is one that it
describes and no file has.
"""
import argparse
import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator


def resolve(schema, node):
    if "$ref" not in node:
        return node
    return schema["$defs"][node["$ref"].removeprefix("#/$defs/")] | node


def described_fields(schema, node, path=""):
    """Yields a path such as .findings[].id for each field that has a description."""
    node = resolve(schema, node)
    if "items" in node:
        yield from described_fields(schema, node["items"], path + "[]")
    for name, member in node.get("properties", {}).items():
        if resolve(schema, member).get("description") and name in node["required"]:
            yield f"{path}.{name}"
        yield from described_fields(schema, member, f"{path}.{name}")


def present_fields(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from present_fields(item, path + "[]")
    elif isinstance(value, dict):
        for name, member in value.items():
            yield f"{path}.{name}"
            yield from present_fields(member, f"{path}.{name}")


def find_faults(schema, files, is_exhaustive):
    Draft202012Validator.check_schema(schema)
    validator = Draft202012Validator(schema)
    described = set(described_fields(schema, schema))
    seen = set()
    for file in files:
        document = json.loads(file.read_bytes())
        for error in validator.iter_errors(document):
            yield f"{file}: {error.json_path}: {error.message}"
        present = set(present_fields(document))
        for field in sorted(present - described):
            yield f"{file}: the schema does not describe and require {field}"
        seen |= present
    if is_exhaustive:
        for field in sorted(described - seen):
            yield f"no file has {field}"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--exhaustive", action="store_true")
    parser.add_argument("schema", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    schema = json.loads(arguments.schema.read_bytes())
    faults = list(find_faults(schema, arguments.files, arguments.exhaustive))
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()

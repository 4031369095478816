"""Writes a synthetic BP file of version 3, laid out as ADIOS 1.13's MPI method does.

Each rank has ten integers and four arrays in each step. With --appended N, the first N ranks have
then written one more step over the index, as when an append dies.
"""

import argparse
import struct
import sys
from array import array
from pathlib import Path
from typing import BinaryIO, NamedTuple

GROUP = b"record"
TIME_NAME = b"tidx"
INTEGER, DOUBLE = 2, 6
SCALAR_COUNT, ARRAY_COUNT = 10, 4
DEFAULT_CELLS = 51
SIGNATURE = b"ADIOS-BP v1.13.1".ljust(24) + bytes([1, 13, 1, 0])
# The numbers in a set that change from step to step.
SET_HEAD = struct.Struct("<BI" + "BQ" * 2 + "BI" * 2)
RECORD_OFFSET_AT, PAYLOAD_OFFSET_AT, TIME_AT = 6, 15, 29


class Block(NamedTuple):
    name: bytes
    type: int
    record: bytes
    payload_size: int
    item_count: int
    items: bytes


def counted(text: bytes) -> bytes:
    return struct.pack("<H", len(text)) + text


def make_record(number: int, name: bytes, kind: int, rest: bytes) -> bytes:
    body = struct.pack("<I", number) + counted(name) + counted(b"") + bytes([kind]) + b"n" + rest
    return struct.pack("<Q", len(body) + 8) + body


def make_scalar(number: int, rank: int) -> Block:
    name, value = b"n%d" % number, struct.pack("<i", rank)
    record = make_record(number, name, INTEGER, bytes(3 + 5) + value)
    return Block(name, INTEGER, record, len(value), 1, b"\0" + value)


def make_array(number: int, rank: int, ranks: int, cells: int) -> Block:
    name, low = b"v%d" % number, 1_000_000 * number + 100 * rank
    dimensions = [1, 1, 0, 1, ranks, rank, cells, cells, 0]
    listed = b"".join(b"n" + struct.pack("<Q", size) for size in dimensions)
    items = (b"\4\3" + counted(struct.pack("<9Q", *dimensions))
             + struct.pack("<BIBddB", 9, 0x43, 10, low, low + cells - 1, 1))
    payload = array("d", range(low, low + cells)).tobytes()
    rest = b"\3" + counted(listed) + struct.pack("<BI", 3, len(items)) + items + payload
    record = make_record(SCALAR_COUNT + number, name, DOUBLE, rest)
    return Block(name, DOUBLE, record, len(payload), 3, items)


def make_blocks(rank: int, ranks: int, cells: int) -> list[Block]:
    return ([make_scalar(n + 1, rank) for n in range(SCALAR_COUNT)]
            + [make_array(n + 1, rank, ranks, cells) for n in range(ARRAY_COUNT)])


def set_column(rows: bytearray, row_size: int, at: int, values: "array[int]") -> None:
    """Sets one number in every row, a byte of it at a time."""
    data = values.tobytes()
    for byte in range(values.itemsize):
        rows[at + byte::row_size] = data[byte::values.itemsize]


class Writer:
    def __init__(self, file: BinaryIO, ranks: int, steps: int, cells: int) -> None:
        self.file, self.ranks, self.steps = file, ranks, steps
        self.blocks = [make_blocks(rank, ranks, cells) for rank in range(ranks)]
        start = b"n" + counted(GROUP) + bytes(4) + counted(TIME_NAME)
        self.time_at = 8 + len(start)
        records_size = sum(len(block.record) for block in self.blocks[0])
        head = (start + struct.pack("<IBHBH", 0, 1, 3, 0, 0)
                + struct.pack("<IQ", SCALAR_COUNT + ARRAY_COUNT, records_size + 12))
        no_attributes = struct.pack("<IQ", 0, 12)
        self.head_size = 8 + len(head)
        self.group_size = self.head_size + records_size + len(no_attributes)
        self.groups = bytearray().join(
            struct.pack("<Q", self.group_size) + head + b"".join(b.record for b in blocks)
            + no_attributes for blocks in self.blocks)

    def times(self, step: int) -> "array[int]":
        return array("I", [step]) * self.ranks

    def offsets(self, step: int, within_group: int) -> "array[int]":
        start = (step - 1) * len(self.groups) + within_group
        return array("Q", range(start, start + len(self.groups), self.group_size))

    def write_step(self, step: int, ranks: int) -> None:
        set_column(self.groups, self.group_size, self.time_at, self.times(step))
        self.file.write(memoryview(self.groups)[:ranks * self.group_size])

    def write_group_list(self) -> None:
        entries = bytearray().join(
            counted(counted(GROUP) + struct.pack("<cI", b"n", rank) + counted(TIME_NAME)
                    + bytes(12))
            for rank in range(self.ranks))
        size, count = len(entries) // self.ranks, self.ranks * self.steps
        self.file.write(struct.pack("<QQ", count, count * (size - 2)))
        for step in range(1, self.steps + 1):
            set_column(entries, size, size - 12, self.times(step))
            set_column(entries, size, size - 8, self.offsets(step, 0))
            self.file.write(entries)

    def write_variable(self, number: int) -> None:
        blocks = [blocks[number] for blocks in self.blocks]
        model = blocks[0]
        size = SET_HEAD.size + len(model.items)
        head = SET_HEAD.pack(4 + model.item_count, size - 5, 3, 0, 6, 0, 7, 0xFFFFFFFF, 8, 0)
        sets = bytearray().join(head + block.items for block in blocks)
        label = (struct.pack("<I", number + 1) + counted(GROUP) + counted(model.name) + counted(b"")
                 + struct.pack("<BQ", model.type, self.ranks * self.steps))
        self.file.write(struct.pack("<I", len(label) + len(sets) * self.steps) + label)

        record = self.head_size + sum(len(block.record) for block in self.blocks[0][:number])
        payload = record + len(model.record) - model.payload_size
        for step in range(1, self.steps + 1):
            set_column(sets, size, RECORD_OFFSET_AT, self.offsets(step, record))
            set_column(sets, size, PAYLOAD_OFFSET_AT, self.offsets(step, payload))
            set_column(sets, size, TIME_AT, self.times(step))
            self.file.write(sets)

    def write_index(self) -> None:
        groups_at = self.file.tell()
        self.write_group_list()
        variables_at, count = self.file.tell(), SCALAR_COUNT + ARRAY_COUNT
        self.file.write(bytes(12))
        for number in range(count):
            self.write_variable(number)
        attributes_at = self.file.tell()
        self.file.write(bytes(12) + SIGNATURE)
        self.file.write(struct.pack("<QQQ4B", groups_at, variables_at, attributes_at, 0, 0, 2, 3))
        self.file.seek(variables_at)
        self.file.write(struct.pack("<IQ", count, attributes_at - variables_at - 12 - 4 * count))


def write(path: Path, ranks: int, steps: int, appended: int, cells: int = DEFAULT_CELLS) -> None:
    with path.open("wb") as file:
        writer = Writer(file, ranks, steps, cells)
        for step in range(1, steps + 1):
            writer.write_step(step, ranks)
        end_of_data = file.tell()
        writer.write_index()
        file.seek(end_of_data)
        writer.write_step(steps + 1, appended)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("ranks", type=int)
    parser.add_argument("steps", type=int)
    parser.add_argument("--appended", type=int, default=0)
    parser.add_argument("--cells", type=int, default=DEFAULT_CELLS)
    arguments = parser.parse_args()
    write(arguments.path, arguments.ranks, arguments.steps, arguments.appended, arguments.cells)
    return 0


if __name__ == "__main__":
    sys.exit(main())

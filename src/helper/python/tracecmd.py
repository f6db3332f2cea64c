"""The interface that trace-cmd offers to Python plugins, on top of kvmscope's print process."""

import functools
import importlib.util
import os
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from typing import Literal, NamedTuple, Optional, Union

import _kvmscope  # type: ignore[import]

_BYTE_ORDER: Literal["big", "little"] = "big" if _kvmscope.is_big_endian() else "little"
_NUMBER_SIZES = (1, 2, 4, 8)


def _decode(data: bytes) -> str:
    return data.partition(b"\0")[0].decode(errors="backslashreplace")


def _encode(text: str) -> bytes:
    return text.encode(errors="backslashreplace").partition(b"\0")[0]


class FieldError(Exception):
    """A field that is not a number was used as one."""


class Field:
    """A value of an event. `data` has its bytes, in the recording's byte order."""

    data: bytes


class _Number(Field, int):
    """Unsigned, as in trace-cmd."""


class _Text(Field, str):
    def __index__(self) -> int:
        if len(self.data) not in _NUMBER_SIZES:
            raise FieldError("Not a number field")
        return int.from_bytes(self.data, _BYTE_ORDER)

    __int__ = __index__


class _FieldLayout(NamedTuple):
    offset: int
    size: int
    is_array: bool
    is_dynamic: bool
    is_relative: bool

    def read(self, record: bytes) -> Union[_Number, _Text]:
        end = self.offset + self.size
        data = record[self.offset:end if self.size else None]
        if self.is_dynamic:
            location = int.from_bytes(data, _BYTE_ORDER)
            start = (location & 0xFFFF) + (end if self.is_relative else 0)
            data = record[start:start + (location >> 16) if self.size > 2 else None]

        field: Union[_Number, _Text]
        if self.is_array or self.is_dynamic or self.size not in _NUMBER_SIZES:
            field = _Text(_decode(data))
        else:
            field = _Number(int.from_bytes(data, _BYTE_ORDER))
        field.data = data
        return field


class _Layout(NamedTuple):
    name: str
    common_names: list[str]
    own_names: list[str]
    fields: dict[str, _FieldLayout]


@functools.cache
def _get_layout(event_id: int) -> _Layout:
    name, common, own = _kvmscope.describe_event(event_id)
    fields = {_decode(field): _FieldLayout(*layout) for field, *layout in common + own}
    return _Layout(name=_decode(name),
                   common_names=[_decode(field[0]) for field in common],
                   own_names=[_decode(field[0]) for field in own],
                   fields=fields)


class Event(Mapping[str, Field]):
    """One record: a mapping from the names of its fields to their values."""

    def __init__(self, event_id: int, record: bytes, time: int, cpu: int) -> None:
        self._layout = _get_layout(event_id)
        self._record = record
        self.type = event_id
        self.name = self._layout.name
        self.ts = time
        self.cpu = cpu

    def __getitem__(self, name: str) -> Union[_Number, _Text]:
        return self._layout.fields[name].read(self._record)

    def __iter__(self) -> Iterator[str]:
        return iter(self._layout.own_names)

    def __len__(self) -> int:
        return len(self._layout.own_names)

    def __str__(self) -> str:
        seconds, nanoseconds = divmod(self.ts, 10**9)
        return (f"{seconds}.{nanoseconds:09} CPU{self.cpu} {self.name}: "
                f"pid={self.pid} comm={self.comm} type={self.type}")

    @property
    def common_keys(self) -> list[str]:
        """The names of the fields that every event has, which keys() leaves out."""
        return list(self._layout.common_names)

    @property
    def pid(self) -> int:
        return int(self["common_pid"])

    @property
    def comm(self) -> str:
        return _decode(_kvmscope.find_comm(self.pid))

    def has_key(self, name: str) -> bool:
        return name in self

    def num_field(self, name: str) -> Optional[int]:
        try:
            return int(self[name])
        except (KeyError, FieldError):
            return None

    def str_field(self, name: str) -> Optional[str]:
        return str(self[name]) if name in self else None

    def stack_field(self, long_size: int) -> list[str]:
        """The functions of a kernel_stack event."""
        stack = self._record[self._layout.fields["caller"].offset:]
        names = []
        for start in range(0, len(stack) - long_size + 1, long_size):
            address = int.from_bytes(stack[start:start + long_size], _BYTE_ORDER)
            if address == (1 << 8 * long_size) - 1:
                break
            name = _kvmscope.find_function(address)
            names.append(_decode(name) if name else hex(address))
        return names


class TraceSeq:
    """Collects the text of one event."""

    def __init__(self) -> None:
        self._pieces: list[str] = []

    def puts(self, text: Union[str, bytes]) -> int:
        self._pieces.append(_decode(text) if isinstance(text, bytes) else str(text))
        return len(self._pieces[-1])


Handler = Callable[[TraceSeq, Event], Optional[int]]


def _describe(error: BaseException, plugin: str) -> bytes:
    """The error on one line, with the innermost place in the plugin."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [f"{os.path.basename(plugin)}:{frame.lineno}: "
              for frame in frames if frame.filename == plugin]
    return _encode(f"{''.join(places[-1:])}{type(error).__name__}: {error}")


class PEvent:
    """What a plugin's register() is given."""

    file_endian = ">" if _BYTE_ORDER == "big" else "<"

    def __init__(self, plugin: str) -> None:
        self._plugin = plugin

    def register_event_handler(self, subsys: str, event_name: str, callback: Handler) -> None:
        has_failed = False

        def handle(event_id: int, record: bytes, time: int, cpu: int) -> tuple[bytes, bool, bytes]:
            """The text, whether the default text is to follow it, and a failure to report."""
            nonlocal has_failed
            text = TraceSeq()
            try:
                result = callback(text, Event(event_id, record, time, cpu))
            except (Exception, SystemExit) as error:
                failure = b"" if has_failed else _describe(error, self._plugin)
                has_failed = True
                return b"", True, failure
            return _encode("".join(text._pieces)), isinstance(result, int) and result != 0, b""

        _kvmscope.register_handler(subsys, event_name, handle)


def _load_plugin(encoded_path: bytes) -> Optional[bytes]:
    """None on success, else the reason: empty where there is no register()."""
    path = os.fsdecode(encoded_path)
    # Not the file's name, which could hide a module of the standard library.
    spec = importlib.util.spec_from_file_location(f"_plugin_{len(sys.modules)}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # Many plugins date from Python 2, where long(field) was the way to a number.
    vars(module)["long"] = int
    sys.path.append(os.path.dirname(path))
    try:
        spec.loader.exec_module(module)
        if not hasattr(module, "register"):
            return b""
        module.register(PEvent(path))
    except (Exception, SystemExit) as error:
        return _describe(error, path)
    return None

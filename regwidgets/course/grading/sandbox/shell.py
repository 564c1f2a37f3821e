"""The IPython shell inside a child. It stands in for a kernel, without the sockets."""

import ast
import base64
import builtins
import io
import json
import numbers
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType
from typing import Any, BinaryIO

import numpy as np
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import StdinNotImplementedError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from regwidgets.course.grading.sandbox.protocol import OUT_OF_MEMORY, REPORT_ANSWER, REPORT_ID
from regwidgets.errors import WrongAnswer
from regwidgets.questions import Worksheet, normalise_id, read_answer

_INSTALL = re.compile(
    r"\b(pip[\d.]*|conda|mamba|micromamba|uv|apt(-get)?)\b.*\b((un)?install|add)\b"
)
_BUFFER = 8192


class Channel:
    """The child's end of the line to the grader. Without a line, messages are dropped."""

    def __init__(self) -> None:
        self.line: BinaryIO | None = None
        self.owner = os.getpid()
        self.room = 0
        self._stream, self._text = "stdout", ""

    def send(self, *message: object) -> None:
        self.flush()
        self._put(json.dumps(message))

    def show(self, output: dict[str, Any]) -> None:
        """Send an output, if there is still room for it."""
        self.flush()
        if self.room >= 0:
            text = json.dumps(["output", output], default=_encode)
            self.room -= len(text)
            self._put(text if self.room >= 0 else '["overflow"]')

    def write(self, stream: str, text: str) -> None:
        if self.room >= 0:
            if stream != self._stream or len(self._text) > _BUFFER:
                self.flush()
            self._stream = stream
            self._text += text

    def flush(self) -> None:
        text, self._text = self._text, ""
        for start in range(0, len(text), _BUFFER):
            piece = text[start : start + _BUFFER]
            self.show({"output_type": "stream", "name": self._stream, "text": piece})

    def _put(self, text: str) -> None:
        if self.line is not None and os.getpid() == self.owner:
            self.line.write(text.encode() + b"\n")
            self.line.flush()


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, channel: Channel, name: str) -> None:
        self._channel, self._name = channel, name

    def write(self, text: str) -> int:
        self._channel.write(self._name, text)
        return len(text)

    def fileno(self) -> int:
        return 1 if self._name == "stdout" else 2

    def close(self) -> None:
        """Stay open: later cells print too."""


class _Results(DisplayHook):
    def write_output_prompt(self) -> None:
        """A notebook has no Out[n] in its text."""

    def write_format_data(self, format_dict: dict[str, Any], md_dict: object = None) -> None:
        _channel.show({"output_type": "execute_result", "data": format_dict})

    def finish_displayhook(self) -> None:
        self._is_active = False


class _Displays(DisplayPublisher):
    def publish(self, data: dict[str, Any], *_: Any, **__: Any) -> None:
        _channel.show({"output_type": "display_data", "data": data})

    def clear_output(self, wait: bool = False) -> None:
        _channel.send("clear")


_channel = Channel()


class Shell(InteractiveShell):
    """Runs cells on request, and reports what they show."""

    channel = _channel

    @classmethod
    def start(cls) -> "Shell":
        config = Config()
        config.HistoryManager.enabled = False
        config.InteractiveShell.xmode = "Plain"
        config.InteractiveShell.colors = "nocolor"
        shell = cls.instance(config=config, displayhook_class=_Results, display_pub_class=_Displays)
        sys.stdout, sys.stderr = _Stream(_channel, "stdout"), _Stream(_channel, "stderr")
        builtins.input = _no_input
        return shell

    def __init__(self, **options: Any) -> None:
        self._error: str | None = None
        self._steps = 0
        self._stop: int | None = None
        self._pinned: dict[str, object] = {}
        super().__init__(**options)

    def serve(self, request: dict[str, Any]) -> None:
        """Run one cell. See `protocol.Step` for the fields."""
        self._error, self._steps, self._stop = None, 0, request.get("stop")
        result = None
        with self._instructors_names(request["role"] != "own", request.get("pin", ())):
            if request["role"] == "test":
                result = self._run_test(request["source"])
            else:
                with _checks_that_only_print():
                    self.run_cell(request["source"], store_history=True)
        if os.getpid() != _channel.owner:
            os._exit(0)  # The cell forked, and this is the copy.
        _channel.send("done", self._error, result)

    @contextmanager
    def _instructors_names(self, wanted: bool, pin: list[str]) -> Iterator[None]:
        """Give the instructor's cells their own ``sheet`` and imports, whatever was rebound."""
        names = self.user_ns
        pinned = self._pinned if wanted else {}
        students = {n: names[n] for n in pinned if n in names and names[n] is not pinned[n]}
        names.update(pinned)
        yield
        self._pinned.update({name: names[name] for name in pin if name in names})
        names.update({name: value for name, value in students.items() if name not in pin})

    def _run_test(self, source: str) -> float | bool | str | None:
        """Run a test without leaving its text in the history or in a traceback."""
        reporters = {REPORT_ANSWER: _report_answer, REPORT_ID: _report_id}
        self.user_ns.update(reporters)
        try:
            with self.builtin_trap:
                tree = ast.parse(self.transform_cell(source))
                last = tree.body[-1] if tree.body else None
                final = last.value if isinstance(last, ast.Expr) else ast.Constant(None)
                tree.body = tree.body[:-1] if isinstance(last, ast.Expr) else tree.body
                body = compile(tree, "<test>", "exec")
                ending = compile(ast.fix_missing_locations(ast.Expression(final)), "<test>", "eval")
                del tree, last, final
                exec(body, self.user_ns)
                return _describe(eval(ending, self.user_ns))
        except BaseException as error:
            self._showtraceback(type(error), error, [f"{type(error).__name__}: {error}"])
            return None
        finally:
            self.events.trigger("post_execute")

    async def run_code(
        self, code_obj: CodeType, result: Any = None, *, async_: bool = False
    ) -> Any:
        # IPython calls this for each top-level statement, so the grader learns how far a cell
        # got before it hung or crashed, and can run it again up to there.
        self._steps += 1
        if self._stop is not None and self._steps >= self._stop:
            return True
        _channel.send("step")
        return await super().run_code(code_obj, result, async_=async_)

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        _leave_if_out_of_memory(sys.exception())
        super().showtraceback(*args, **kwargs)

    def _showtraceback(self, etype: type, evalue: BaseException, stb: list[str]) -> None:
        _leave_if_out_of_memory(evalue)
        self._error = etype.__name__
        error = {"ename": etype.__name__, "evalue": str(evalue), "traceback": stb}
        _channel.show({"output_type": "error", **error})

    def show_usage_error(self, exc: BaseException) -> None:
        self._showtraceback(type(exc), exc, [f"UsageError: {exc}"])

    def ask_exit(self) -> None:
        """``exit()`` must not cost the answers that follow it."""

    def enable_gui(self, gui: str | None = None) -> None:
        """There is no event loop to join."""

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        # Whatever the student's own screen used, feedback shows still pictures.
        return super().enable_matplotlib("inline")

    def system(self, cmd: str) -> None:
        """Run a ``!command``. IPython's own way needs a terminal device."""
        command = self.var_expand(cmd, depth=1)
        if _INSTALL.search(command):
            print("Nothing is installed during grading, so this line was skipped.")
            return
        with subprocess.Popen(
            command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ) as process:
            assert process.stdout is not None
            while chunk := process.stdout.read(_BUFFER):
                print(chunk.decode(errors="replace"), end="")
        self.user_ns["_exit_code"] = process.returncode

    def init_virtualenv(self) -> None:
        """The nursery was started by the right Python."""


@contextmanager
def _checks_that_only_print() -> Iterator[None]:
    """Outside a test cell a check carries no marks, so it must not cost the lines below it."""
    check = Worksheet.check

    def printing(self: Worksheet, name: str, value: object) -> None:
        try:
            check(self, name, value)
        except WrongAnswer as verdict:
            print(verdict)

    Worksheet.check = printing  # type: ignore[method-assign]
    try:
        yield
    finally:
        Worksheet.check = check  # type: ignore[method-assign]


def _leave_if_out_of_memory(error: BaseException | None) -> None:
    # What filled the memory is probably still held, and would break every later cell.
    if isinstance(error, MemoryError):
        os._exit(OUT_OF_MEMORY)


def _encode(value: object) -> str | None:
    return base64.b64encode(value).decode() if isinstance(value, bytes) else None


def _describe(value: object) -> float | bool | str | None:
    """What a test cell ended in: nothing, a truth value, a number, or the name of a type."""
    if value is None:
        return None
    if isinstance(value, np.ndarray | np.generic) and value.size == 1:
        value = value.item()
    if isinstance(value, bool):
        return value
    if isinstance(value, numbers.Real):
        return float(value)
    return type(value).__name__


def _report_answer(question: str, value: object) -> None:
    _channel.send("answer", question, read_answer(value).to_json())


def _report_id(value: object) -> None:
    _channel.send("id", normalise_id(value))


def _no_input(prompt: object = "") -> str:
    raise StdinNotImplementedError("input() cannot be answered during grading.")

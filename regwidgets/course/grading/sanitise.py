"""Make a student's text and outputs safe to show, in feedback and in formgrader alike."""

import base64
import html
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

import nh3
from latex2mathml.converter import convert
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

from regwidgets.course.grading.notebooks import Cell, as_text

WIDGET_NOTE = "[An interactive widget. Open the notebook to use it.]\n"
_MAX_MARKDOWN = 20_000
_MAX_STREAM_LINES = 1000
_MAX_TAGS = 10_000  # Parsing deeply nested HTML takes quadratic time.
_MAX_OUTPUTS = 200
_CUT = "[Output cut short]"
_WIDGET = "application/vnd.jupyter.widget-view+json"
_MATHML = """math mrow mi mn mo mtext mspace msub msup msubsup mfrac msqrt mroot mover munder
munderover mtable mtr mtd mstyle mpadded"""
_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]+")
# Markdown without these has no raw HTML, link, picture or fenced block, so it is safe as it is.
_ACTIVE_MARKDOWN = re.compile(r"<[A-Za-z/!?]|\]\(|\]:|```|~~~")


def _keep_attribute(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":  # A remote picture would tell the student who is reading, and when.
        return value if value.startswith("data:image/") else None
    if attribute == "href":
        return value if value.startswith(("https://", "http://", "mailto:")) else None
    return value


_cleaner = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | {"tfoot", *_MATHML.split()},
    attributes={
        **nh3.ALLOWED_ATTRIBUTES,
        "math": {"display"},
        "mi": {"mathvariant"},
        "mo": {"stretchy", "fence", "form"},
        "mspace": {"width"},
    },
    attribute_filter=_keep_attribute,
    url_schemes={"data", "http", "https", "mailto"},
)


class _MathRenderer(IPythonRenderer):
    """Writes formulas as MathML, which browsers draw without scripts or a network."""

    def inline_math(self, body: str) -> str:
        return _mathml(body, "inline")

    def block_math(self, body: str) -> str:
        return _mathml(body, "block")


def _mathml(formula: str, display: str) -> str:
    try:
        return str(convert(formula, display=display))
    except Exception:  # The converter has a dozen unrelated errors for bad LaTeX.
        return f"<code>{html.escape(formula)}</code>"


def _render(source: str, renderer: IPythonRenderer) -> str:
    if len(re.sub(r"base64,[A-Za-z0-9+/=]+", "", source)) <= _MAX_MARKDOWN:
        with suppress(Exception):  # As above, for bad Markdown and missing attachments.
            return _cleaner.clean(MarkdownWithMath(renderer=renderer).render(source))
    return f"<pre>{html.escape(source)}</pre>"


@lru_cache(maxsize=256)
def markdown_to_html(source: str) -> str:
    return _render(source, _MathRenderer(escape=False, exclude_anchor_links=True))


def safe_markdown(cell: Cell) -> str:
    """Markdown that stays harmless when formgrader renders it, which it does unfiltered."""
    if not _ACTIVE_MARKDOWN.search(cell.source):
        return cell.source
    renderer = IPythonRenderer(
        escape=False, exclude_anchor_links=True, attachments=cell.attachments
    )
    # On one line it is a single block of HTML, and nothing in it is read as Markdown again.
    rendered = _render(cell.source, renderer).replace("\n", "&#10;").replace("\r", "")
    return f"<div>{rendered}</div>"


def safe_outputs(outputs: list[Any]) -> list[dict[str, Any]]:
    """Valid notebook outputs that hold only text, filtered HTML and pictures."""
    safe: list[dict[str, Any]] = []
    for output in outputs:
        if len(safe) == _MAX_OUTPUTS:
            safe.append(stream(_CUT))
            break
        match output:
            case {"output_type": "stream", "name": "stdout" | "stderr" as name, "text": str(text)}:
                if not safe or safe[-1].get("name") != name:
                    safe.append(stream("", name))
                if safe[-1]["text"].count("\n") <= _MAX_STREAM_LINES:
                    safe[-1]["text"] += as_text(text)
            case {"output_type": "error", "ename": name, "evalue": text, "traceback": list(lines)}:
                safe.append(error(as_text(name), as_text(text), [as_text(line) for line in lines]))
            case {"output_type": "display_data" | "execute_result", "data": dict(data)}:
                if bundle := _safe_bundle(data):
                    safe.append({"output_type": "display_data", "data": bundle, "metadata": {}})
    for output in safe:
        if "text" in output:
            # A progress bar redraws its line after each carriage return.
            lines = [line.rstrip("\r").rpartition("\r")[2] for line in output["text"].split("\n")]
            cut = [_CUT] if len(lines) > _MAX_STREAM_LINES else []
            output["text"] = "\n".join(lines[:_MAX_STREAM_LINES] + cut)
    return safe


def stream(text: str, name: str = "stdout") -> dict[str, Any]:
    return {"output_type": "stream", "name": name, "text": text}


def error(name: str, message: str, lines: list[str] | None = None) -> dict[str, Any]:
    return {
        "output_type": "error",
        "ename": name,
        "evalue": message,
        "traceback": lines or [message],
    }


def _safe_bundle(data: dict[str, Any]) -> dict[str, str]:
    texts = {kind: text for kind, value in data.items() if (text := as_text(value))}
    for kind in ("image/png", "image/jpeg"):
        if _BASE64.fullmatch(texts.get(kind, "")):
            return {kind: texts[kind]}
    if "image/svg+xml" in texts:  # As a picture, an SVG cannot run scripts.
        encoded = base64.b64encode(texts["image/svg+xml"].encode()).decode()
        return {"text/html": f'<img alt="Plot" src="data:image/svg+xml;base64,{encoded}">'}
    if _WIDGET in data:
        # Ours sum themselves up in words. Others list every trait of every child.
        summary = texts.get("text/plain", "")
        return {"text/plain": WIDGET_NOTE + ("" if re.match(r"\w+\(", summary) else summary)}
    if "text/html" in texts and texts["text/html"].count("<") <= _MAX_TAGS:
        return {"text/html": _cleaner.clean(texts["text/html"])}
    if source := texts.get("text/markdown") or texts.get("text/latex"):
        return {"text/html": markdown_to_html(source)}
    return {"text/plain": texts["text/plain"]} if "text/plain" in texts else {}

"""What surrounds a page's content: its styles, its colours for a dark screen, and its scripts."""

from pathlib import Path

from markupsafe import Markup

from mmm.reporting.charts.library import library_script
from mmm.reporting.charts.spec import CONFIG
from mmm.reporting.markup import data_script, joined, printable, tag
from mmm.reporting.palette import ON_DARK
from mmm.version import __version__

# The policy has the browser itself refuse any request. Vega compiles its expressions, hence the eval.
_HEAD = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; img-src data:; '
    "style-src 'unsafe-inline'; script-src 'unsafe-inline' 'unsafe-eval'\">"
    '<meta name="color-scheme" content="light dark"><link rel="icon" href="data:,">'
)
_WITHOUT_SCRIPTS = Markup(
    "<noscript><style>.mmm :is(.chart, .planner, .picker > label) { display: none !important }"
    ".mmm .view, .mmm .view > .view-name { display: block !important }"
    ".mmm .view + .view { margin-top: 26px }</style></noscript>"
)
_FOLDER = Path(__file__).parent


def whole_file(title: str, content: Markup, head: Markup | None = None) -> str:
    scripts = _scripts(content)
    notice = (
        tag("noscript", "The charts need JavaScript, which is off here.") if _has(content, "plot") else None
    )
    body = joined(content, tag("footer", f"Made with mmm {__version__}. ", notice))
    opening = tag("head", _HEAD, head, tag("title", title), _style(content), _WITHOUT_SCRIPTS)
    # The scripts come last, so that the words show before they are read.
    start = printable(f'<!doctype html><html lang="en">{opening}<body class="mmm">{body}')
    return f"{start}{scripts}</body></html>\n"


def fragment(title: str, menu: Markup | None, content: Markup) -> str:
    """Content that needs scripts gets a frame of its own."""
    if not _has(content, "plot"):
        return printable(f"{tag('div', _style(content), content, class_='mmm embedded')}")
    # Without a base of its own, a link to a section would load the notebook into the frame.
    page = whole_file(title, tag("article", menu, content), Markup('<base href="about:srcdoc">'))
    return (
        f"{tag('iframe', srcdoc=page, title=title, style='width:100%;height:80vh;min-height:560px;border:0')}"
    )


def _has(content: Markup, kind: str) -> bool:
    """Users' text can't pass for this, since its quotes are escaped."""
    return f'<div class="{kind}"' in content


def _scripts(content: Markup) -> str:
    parts: list[str] = []
    if _has(content, "plot"):
        parts += [
            data_script(CONFIG, id="chart-config"),
            _script(library_script()),
            _script(_read("charts.js")),
        ]
    if _has(content, "planner"):
        parts.insert(0, _script(_read("planner/sums.js") + _read("planner/planner.js")))
    return "".join([*parts, _script(_read("page.js"))])


def _script(code: str) -> str:
    return f"<script>{code}</script>"


def _style(content: Markup) -> Markup:
    variables = "".join(f"--c{light[1:]}:{dark};" for light, dark in ON_DARK.items())
    marks = "".join(
        f'.mmm .plot [{paint}="{light}"]{{{paint}:{dark}}}'
        for light, dark in ON_DARK.items()
        for paint in ("fill", "stroke")
    )
    dark = f"@media screen and (prefers-color-scheme: dark){{body.mmm{{{variables}}}{marks}}}"
    planner = _read("planner/planner.css") if _has(content, "planner") else ""
    return tag("style", Markup(_read("style.css") + planner + dark))


def _read(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")

"""HTML elements. Whatever isn't already `Markup` is escaped."""

import json
import re

from markupsafe import Markup, escape

# XML forbids these even as entities, and they do turn up in exported headers.
_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")


def tag(name: str, /, *children: object, **attributes: object) -> Markup:
    """`tag("p", "text", class_="note")`. None leaves a child or attribute out; `data_x` becomes `data-x`."""
    opening = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{opening}>{joined(*children)}</{name}>")


def joined(*parts: object) -> Markup:
    return Markup("".join([escape(part) for part in parts if part is not None]))


def data_script(data: object, **attributes: object) -> Markup:
    """Data for a page's script. With no `<` in it, no text can end the element."""
    text = json.dumps(data, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    return tag("script", Markup(text.replace("<", "\\u003c")), type="application/json", **attributes)


def printable(document: str) -> str:
    return _CONTROL_CHARACTERS.sub(" ", document)


def caption(title: str, note: str) -> Markup | None:
    if not title and not note:
        return None
    return tag("figcaption", tag("h3", title) if title else None, tag("p", note) if note else None)

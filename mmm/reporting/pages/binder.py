"""Several pages as one file."""

import re
from collections.abc import Mapping
from pathlib import Path

from markupsafe import Markup

from mmm.links import links_to, with_links
from mmm.reporting.pages.shell import whole_file

# Users' text can't pass for any of these: its angle brackets and quotes are escaped.
_ARTICLE = re.compile(r"<article>(.*)</article>", re.DOTALL)
_ANCHOR = re.compile(r'(<section id="|<a href="#)([^"]*)')


def bound(title: str, pages: Mapping[str, str]) -> str:
    """From whole files by their names. It shows one at a time, at first the first, and prints them all."""
    targets = {name: "#" + re.sub(r"\W+", "_", Path(name).stem) for name in pages}
    articles = []
    for name, page in pages.items():
        stem, content = targets[name][1:], "".join(_ARTICLE.findall(with_links(page)))
        content = _ANCHOR.sub(rf"\g<1>{stem}-\2", content).replace(f'"#{stem}-"', f'"#{stem}"')
        articles.append(f'<article id="{stem}">{with_links(content, links_to(targets, name))}</article>')
    # Its links lead within it, so they are no place for a folder's.
    content = "".join(articles).replace('<nav class="pages" data-fit=', '<nav class="pages" data-bound=')
    return whole_file(title, Markup(f'<div class="binder">{content}</div>'))

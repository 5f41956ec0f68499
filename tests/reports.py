"""Reading a report's pages as a browser would, and what must hold for every report."""

import posixpath
from html.parser import HTMLParser

MAIN = "report.html"


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.ids, self.links, self.words, self._in_body = [], [], [], [], False
        self.feed(source)
        self.text = " ".join(self.words)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self._in_body |= tag == "body"
        self.ids += [value for name, value in attributes if name == "id"]
        self.links += [value for name, value in attributes if (tag, name) == ("a", "href")]

    def handle_data(self, data):
        self.words += data.split() * self._in_body


def pages_in(folder):
    """Each page's source, by its path."""
    paths = [folder / MAIN, *sorted(folder.glob("report/*.html"))]
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}


def published_pages(members):
    names = (name for name in members if name.startswith("published/report"))
    return {name.removeprefix("published/"): members[name].decode() for name in names}


def source_of(folder):
    return "\n".join(pages_in(folder).values())


def text_of(folder):
    return " ".join(Page(source).text for source in pages_in(folder).values())


def check_pages(sources):
    """The main page is short, and the pages lead to each other with no dead link."""
    pages = {path: Page(source) for path, source in sources.items()}
    main = pages[MAIN]
    assert 100 < len(main.words) <= 3000
    assert max(main.tags.count("table"), main.tags.count("img")) <= 8
    for path, page in pages.items():
        reached = set()
        for link in page.links:
            file, _, anchor = link.partition("#")
            file = (
                posixpath.normpath(posixpath.join(posixpath.dirname(path), file)) if file else path
            )
            assert pages[file].ids.count(anchor) == 1, f"{path} links to {link}"
            reached.add(file)
        assert reached == set(pages), path
        assert "`" not in page.text, path

"""Filling in the builder's forms as a browser would, without one."""

import tomllib
from html.parser import HTMLParser

from app.management.building import draft
from app.management.edits import current_protocol
from tests.researcher import signed_in


class Form(HTMLParser):
    """The forms of one page, with what their fields hold. It stays as it was loaded, like a tab left open."""

    def __init__(self, researcher, response):
        super().__init__()
        self.researcher, self.response, self.text = researcher, response, response.text
        self.forms, self.marks, self._into = [], {}, None
        self.feed(self.text)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.forms.append({"action": given.get("action"), "fields": {}})
        fields, name = self.forms[-1]["fields"] if self.forms else {}, given.get("name")
        if tag == "input" and name and (given.get("type") != "checkbox" or "checked" in given):
            fields.setdefault(name, []).append(given.get("value") or "")
        elif tag == "select":
            self._menu = fields[name] = []
        elif tag == "option" and hasattr(self, "_menu") and ("selected" in given or not self._menu):
            self._menu[:] = [given["value"]]
        elif tag == "textarea":
            self._into = fields[name] = []
        elif given.get("class") == "marks":
            self._marked = given["id"].removeprefix("marks-")
        elif given.get("class") == "wrong" and hasattr(self, "_marked"):
            self._into = self.marks.setdefault(self._marked, [])

    def handle_data(self, data):
        if self._into is not None:
            self._into.append(data.removeprefix("\n"))

    def handle_endtag(self, tag):
        self._into = None

    @property
    def fields(self):
        return next(form["fields"] for form in self.forms if "base" in form["fields"])

    def post(self, typed, do):
        assert typed.keys() <= self.fields.keys()
        data = self.fields | typed | {"do": do}
        return self.researcher.client.post(str(self.response.url), data=data, files={"": b""})

    def send(self, typed=None, do="save"):
        return Form(self.researcher, self.post(typed or {}, do))

    def press(self, action):
        """A button that acts on the whole draft, such as publish or undo."""
        form = next(form for form in self.forms if str(form["action"]).endswith(f"/{action}"))
        return Form(self.researcher, self.researcher.client.post(form["action"], data=form["fields"]))


def opened(researcher, path=""):
    return Form(researcher, researcher.get(f"build{path}"))


class Lab:
    def __init__(self, app):
        self.app, self.folder, self.researcher = app, app.config["STUDY_FOLDER"], signed_in(app)
        self.file = self.folder / "study.toml"

    def open(self, path=""):
        return opened(self.researcher, path)

    def publish(self):
        return self.open("/changes").press("publish")

    def drafted(self, name="study.toml"):
        with self.app.app_context():
            return tomllib.loads(draft.read(name).decode())

    def in_force(self):
        with self.app.app_context():
            return current_protocol()[1]

    def by_hand(self, old, new):
        assert old in self.file.read_text()
        self.file.write_text(self.file.read_text().replace(old, new))

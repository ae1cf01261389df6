"""What a person does on the page, and sees there."""

from pathlib import Path

# For each row of a sentence's table: its phrase, label, span, and note.
READY = "body:not([aria-busy])"
ROWS = """(card) => [...card.querySelectorAll("tr.phrase")].map((row) => {
  const cells = [...row.cells], span = row.querySelector(".span bdi")?.textContent ?? null;
  return [cells[1].textContent, cells[2].textContent, span, cells.at(-1).textContent];
})"""


def record(name, translation="Ana vive en Quito hoy", spans=((0, 1, "PER"), (3, 4, "LOC"))):
    """A sentence whose tokens are linked in order."""
    size = len(translation.split())
    return {
        "id": name,
        "tokens": ["Ana", "lives", "in", "Quito", "now", "too"][:size],
        "spans": spans,
        "translation": translation.split(),
        "links": [[k, k] for k in range(size)],
    }


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def downloaded(page, name, button="#download"):
    """The flag that gives the download to the command."""
    with page.expect_download() as download:
        page.click(button)
    download.value.save_as(name)
    return f" --corrections {name}"


def as_another_person(page, name=""):
    page.evaluate("localStorage.clear()")
    opened(page, "page.html").fill("#maker", name)
    page.locator("#maker").blur()
    return page


def opened(page, path):
    page.goto("about:blank")
    page.goto(Path(path).resolve().as_uri())
    page.wait_for_selector(READY)
    return page


def reload(page):
    page.reload()
    page.wait_for_selector(READY)


def ids(page):
    return page.locator("h2 bdi").all_text_contents()


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def mark(card, first, last):
    """Drag over some tokens of the translation."""
    tokens = card.locator(".translation .token")
    tokens.nth(first).dispatch_event("mousedown")
    tokens.nth(last).dispatch_event("mouseup", {"altKey": True})


def rewrite(card, text):
    card.get_by_text("Rewrite translation").dispatch_event("click")
    card.locator("textarea").fill(text)
    card.page.keyboard.press("Enter")


def written(desk, records, corrections):
    """By id, the words and the label of each span in the output."""
    desk.project(records, flags=corrections)
    return {
        found["id"]: sorted(
            (" ".join(found["tokens"][start:end]), label) for start, end, label in found["spans"]
        )
        for found in desk.records("out")
    }


# Arabic with numbers and Latin names. Each token has a link, and a span starts at the second.
BOTH_WAYS = [
    {
        "id": text,
        "tokens": ["w"] * len(text.split()),
        "spans": [[1, 3, "X"]],
        "translation": text.split(),
        "links": [[k, k] for k in range(len(text.split()))],
    }
    for text in (
        "قرأت ( New York ) ، 3 مرات بـiPhone .",
        "شغل Tom Dyke الآن من فضلك",
        "في 2020 ، قال «BBC» و15% فقط",
        "أيقظني 7 : 30 مع Radio One",
        "1 2 نعم !",
    )
]
# The words whose link ends somewhere else, as the browser itself finds what is at a point.
LINKS_THAT_MISS = """() => [...document.querySelectorAll("article line")].flatMap((line) => {
  const token = line.closest("article").querySelector(`.translation [data-index="${line.dataset.to}"]`);
  token.scrollIntoView({ block: "center" });
  const frame = line.parentNode.getBoundingClientRect();
  const [x, y] = [frame.x + +line.getAttribute("x2"), frame.y + +line.getAttribute("y2") + 6];
  const met = document.elementsFromPoint(x, y).find((node) => node.matches(".token"));
  return met === token ? [] : [token.textContent];
})"""

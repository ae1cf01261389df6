"""The data set's card, README.md. All of it follows from the manifest."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

import yaml

from phraseproj_cp.core.markdown import code, table
from phraseproj_cp.dataset import numbering
from phraseproj_cp.dataset.folder import features, loading, publishing
from phraseproj_cp.dataset.folder.manifest import NO_TRANSLATOR, Entry, Manifest
from phraseproj_cp.dataset.folder.statistics import ALL, Quality

NAME = "README.md"

_COLUMNS = {
    "records": "records",
    "translations": "translations",
    "written": "written",
    "untranslatable": "no translation",
    "lacks_term": "lacks a term",
    "not_parallel": "not a translation",
    "incomplete": "lost a phrase",
    "invalid": "bad record",
    "rejected": "rejected",
    "disputed": "disputed",
    "other": "other",
}
_MOST_LABELS = 100  # in a language's table
_WEAKEST = 3
_FEWEST_PHRASES = 20  # of a label that is worth reviewing first, if there is such a one
_AMR = ("jamr", "isi", "ibm")

_OPENING = """\
# A data set with projected annotation

Its labels were placed by phraseproj-cp, and not by people. Expect errors, and test on data that
people have labelled. The original's licence and the terms of the models apply.
"""
_OF_FILES = """\
A record may have several translations. The columns after `written` count those that were left
out."""
_OF_PLACING = "*Placed* is the share of a label's phrases that got a span.\n"
_OF_PRECISION = """\
*Precision* is the estimated share of those spans that lie on the right words. **The estimate is
about placing spans, and not about the translation**: a span on a wrong or clumsy translation of
its phrase counts as right.
"""
_OF_TAGGERS = """\
Text that a tagger labelled has no estimate of its quality. Most of its errors are the tagger's
and the translation's, and only a sample that people have checked can measure those.
"""
_OF_PUBLISHING = """\
## What is published

The data, the lists of labels and this card. A `.gitignore` keeps the working files out of git and
of an upload to the Hub, as they are private: they hold paths, and text that may since have been
deleted. They are {}. An archive of the whole folder would have them too.
"""


def text(manifest: Manifest, labels_file: str, tags_file: str | None) -> str:
    """`labels_file` and `tags_file` are the names of those lists, if the folder has them."""
    head = yaml.safe_dump(loading.front_matter(manifest), sort_keys=False, allow_unicode=True)
    lines = [f"---\n{head}---\n", _OPENING, "## Files\n", _OF_FILES]
    if labels_file:
        lines.append(f"`{labels_file}` lists the labels of all the files.")
    if tags_file:
        lines.append(f"`{tags_file}` lists the tags in the order of their numbers.")
    rows = [
        [code(path), *(f"{entry.get(key, 0):,}" for key in _COLUMNS)]
        for path, entry in manifest.files.items()
    ]
    lines += ["", table(["file", *_COLUMNS.values()], rows), *_on_loading(manifest)]
    lines += ["## Quality\n", _OF_PLACING]
    if any(map(_estimates_precision, manifest.files.values())):
        lines.append(_OF_PRECISION)
    if any("tagger" in entry for entry in manifest.files.values()):
        lines.append(_OF_TAGGERS)
    for language in dict.fromkeys(entry["language"] for entry in manifest.files.values()):
        files = {
            path: entry for path, entry in manifest.files.items() if entry["language"] == language
        }
        lines += [
            f"### {code(language)}\n",
            *(_origin(*item, manifest.tags) for item in files.items()),
            "",
        ]
        for is_tagged in (False, True):
            lines += _on_labels(
                [entry for entry in files.values() if ("tagger" in entry) == is_tagged]
            )
    lines.append(_OF_PUBLISHING.format(", ".join(map(code, publishing.WORKING_FILES))))
    return "\n".join(lines) + "\n"


def _on_loading(manifest: Manifest) -> Iterator[str]:
    loaded = loading.loadable(manifest)
    if loaded:
        language = next(iter(loaded.values()))["language"]
        yield f'`datasets.load_dataset(FOLDER, "{code(language)[1:-1]}")` loads a language.\n'
    flag = "--output-format " + ("parquet" if loading.loader(manifest) == "parquet" else "jsonl")
    for path, entry in manifest.files.items():
        if path in loaded:
            continue
        if not entry["written"]:
            reason = "it is empty."
        elif entry["format"] in _AMR:
            reason = "it reads no format of AMR."
        elif features.loader_of(path, entry["format"]):
            reason = f"it takes one type of file from a folder. Run again with `{flag}`."
        else:
            reason = f"for a format that it reads, run again with `{flag}`."
        yield f"`datasets` does not load {code(path)}: {reason}\n"


def _origin(path: str, entry: Entry, tags: Sequence[str]) -> str:
    """One file's line: how it was made, what was refused, and what people have done to it."""
    translator = code(entry["translator"])
    if entry["translator"] == NO_TRANSLATOR:
        made = f"text that was given, model-labelled by {code(entry['tagger'])}"
    elif "tagger" in entry:
        made = (
            f"text that was given, model-labelled by {code(entry['tagger'])} on its translation "
            f"into {code(entry['from'])} by {translator}"
        )
    else:
        made = f"translated from {code(entry['from'])} by {translator}"
    parts = [f"- {code(path)}: {made}; projected by {code(entry['settings'])}."]
    if entry.get("outdated"):
        parts.append("**It is older than its input**, which has changed since.")
    if not numbering.agree(features.tag_names(entry), tags):
        parts.append(
            "**Its tags have other numbers** than the folder's list; its features name them."
        )
    if refused := entry.get("refused"):
        reasons = ", ".join(f"{count:,} {code(reason)}" for reason, count in refused.items())
        parts.append(f"Replies refused: {reasons}.")
    if count := entry.get("unhonoured"):
        parts.append(f"Sentences that lack a protected term: {count:,}.")
    if count := entry.get("agreed"):
        parts.append(f"Spans that agreement with other sentences added or relabelled: {count:,}.")
    parts.append(
        f"Of its {entry['written']:,} records, people have corrected {entry['corrected']:,}, "
        f"and have rewritten the translation of {entry.get('edited', 0):,}."
    )
    return "\n  ".join(parts)


def _on_labels(entries: Sequence[Entry]) -> Iterator[str]:
    labels: dict[str, Quality] = {}
    for entry in entries:
        for label, fields in entry["labels"].items():
            labels[label] = labels.get(label, Quality()).plus(Quality(**fields))
    commonest = sorted(labels, key=lambda label: -labels[label].phrases)[:_MOST_LABELS]
    if not commonest:
        return
    if len(labels) > len(commonest):
        yield f"These are the commonest of {len(labels):,} labels. The manifest has all.\n"
    width = 4 if all(map(_estimates_precision, entries)) else 3
    rows = [_row(label, labels[label])[:width] for label in commonest]
    yield table(["label", "spans", "placed", "precision"][:width], rows)
    if weakest := _weakest(labels):
        yield f"The weakest labels: {', '.join(map(code, weakest))}."
        yield "To review them, run in this folder:\n"
        yield from (f"    {_review_command(label, entries)}" for label in weakest)
        yield ""


def _estimates_precision(entry: Entry) -> bool:
    """Under `links`, a confidence is a share of links. A tagger's errors are in none."""
    return "tagger" not in entry and "objective=links" not in entry["settings"]


def _row(label: str, quality: Quality) -> list[str]:
    precision = "–" if quality.precision is None else f"{quality.precision:.0%}"
    return [
        code(label),
        f"{quality.placed:,}",
        f"{quality.placed / quality.phrases:.0%}",
        precision,
    ]


def _weakest(labels: dict[str, Quality]) -> list[str]:
    """The labels with the smallest share of phrases that are expected to be placed rightly."""
    shares = {
        label: (quality.placed if quality.right is None else quality.right) / quality.phrases
        for label, quality in labels.items()
        if label != ALL and label.isprintable()
    }
    common = [label for label in shares if labels[label].phrases >= _FEWEST_PHRASES]
    return sorted(common or shares, key=shares.__getitem__)[:_WEAKEST]


def _review_command(label: str, entries: Sequence[Entry]) -> str:
    counts = Counter(
        {entry["report"]: entry["labels"].get(label, {}).get("phrases", 0) for entry in entries}
    )
    report = " ".join(counts.most_common(1)[0][0].splitlines())
    flag = [f"--label={label}"] if label.startswith("-") else ["--label", label]
    return shlex.join(["phraseproj", "view", report, *flag, "-o", "review.html"])

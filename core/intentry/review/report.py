"""The review page, and the same view as a read-only file. Each is one HTML document."""

from base64 import b64encode
from dataclasses import dataclass
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from jinja2 import Template
from pydantic import TypeAdapter

from intentry.data.private_files import write_private_text
from intentry.discovery.outcome import Discovery
from intentry.review.decisions import Review
from intentry.review.review_set import ReviewSet, make_review_set
from intentry.review.scripts import linked
from intentry.review.views import CandidateDetail, RunView, candidate_detail, run_view

_STYLES = ("base", "frame", "run", "screens")


@dataclass(frozen=True)
class Page:
    html: str
    policy: str  # its content security policy: only its own script and style, by their hashes


@dataclass(frozen=True)
class _Snapshot:
    run: RunView
    details: dict[str, CandidateDetail]


def review_page() -> Page:
    return _page("app.js", snapshot=None)


def report_page(review_set: ReviewSet, review: Review) -> Page:
    run = run_view(review_set.contents, review)
    details = {one.id: candidate_detail(review_set, review, one.id) for one in run.candidates}
    return _page("report.js", _Snapshot(run, details))


def write_report(discovery: Discovery, path: Path) -> None:
    """Write a run as one HTML file that needs no server and loads nothing."""
    review_set = make_review_set(discovery)
    write_private_text(path, report_page(review_set, Review(review_set.contents)).html)


def _page(entry: str, snapshot: _Snapshot | None) -> Page:
    script = f"/* Includes Preact.\n\n{_asset('vendor/LICENSE')}*/\n{linked(entry, _asset)}"
    style = "".join(_asset(f"styles/{name}.css") for name in _STYLES)
    server = "'none'" if snapshot else "'self'"
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; "
        f"connect-src {server}; base-uri 'none'; form-action 'none'"
    )
    data = TypeAdapter(_Snapshot).dump_python(snapshot, mode="json") if snapshot else None
    template = Template(_asset("page.html"), autoescape=True)
    return Page(template.render(script=script, style=style, policy=policy, snapshot=data), policy)


def _asset(name: str) -> str:
    return (files("intentry.review") / "page" / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"

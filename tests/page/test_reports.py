"""The reports that the command line writes, which need no server."""

from intentry.data.readers import read_logs
from intentry.data.records import Example, LogRecord
from intentry.detection.detector import Detector
from intentry.discovery.discover import discover
from intentry.evaluation import report
from intentry.evaluation.evaluate import evaluate
from intentry.naming.namer import Namer
from intentry.review.report import write_report
from support.browser import MARKUP, PHONE
from support.loop import DEMO_LOG


def test_discoverys_report_is_one_read_only_file(tab, small_bundle_path, tmp_path):
    detector = Detector.load(small_bundle_path)
    namer = Namer.from_bundle(detector.bundle, detector.encoder)
    discovery = discover(detector, namer, [*read_logs(DEMO_LOG), *[LogRecord(MARKUP)] * 5])
    write_report(discovery, tmp_path / "report.html")
    tab.open((tmp_path / "report.html").as_uri())
    tab.see("#detail h2", discovery.candidates[0].name)
    tab.press("j")
    tab.see("#detail h2", discovery.candidates[1].name)
    assert tab.texts(".candidate strong") == [one.name for one in discovery.candidates]
    assert len(tab.texts(".map .disc")) == len(discovery.centres)
    assert any(MARKUP in text for text in tab.texts("main .message"))
    assert not tab.texts("main :is(button, input, img)")
    assert tab.driver.execute_script("return performance.getEntriesByType('resource')") == []
    with tab.sized(*PHONE):
        assert tab.misfits() == []


def test_an_evaluations_errors_can_be_read_on_a_phone(tab, small_bundle_path, tmp_path):
    texts = ["where has the parcel got to that I ordered last week", "I forgot my password again"]
    examples = [Example(text, "change_delivery_address", "tests.csv, line 2") for text in texts]
    report.write_report(evaluate(Detector.load(small_bundle_path), examples), tmp_path)
    with tab.sized(*PHONE):
        tab.open((tmp_path / report.REPORT_FILE).as_uri())
        assert tab.find(".errors td").size["width"] > 300
        assert tab.misfits() == []

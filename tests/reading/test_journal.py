"""The finished pages of a long file."""

from ocrcli.reading.journal import Journal
from ocrcli.results import Page
from support import ROOT

CASES = ROOT / "tests/data/cases"


def test_a_page_comes_back_from_the_journal_whole(reader, tmp_path):
    (read,) = reader.spot(CASES / "turned_headers.png").pages
    page = Page(*(getattr(read, name) for name in Page.__slots__))
    journal = Journal(tmp_path / "pages", "key")
    journal.add(page)
    assert (journal.page(0), journal.page(1)) == (page, None)
    (tmp_path / "pages/key/0.json").write_text('{"index": 0')
    assert journal.page(0) is None

import pytest

from approvals import xmltree


def test_elements_know_their_line_and_prefixes():
    root = xmltree.parse(b'<a xmlns="urn:a">\n<b xmlns:p="urn:p"><c/></b>\n\n<d>text</d></a>')
    b, d = root.children()
    assert [element.line for element in root.iter()] == [1, 2, 2, 4]
    assert b.child("c").prefixes == {"": "urn:a", "p": "urn:p"}
    assert d.prefixes == {"": "urn:a"}
    assert (xmltree.namespace(d.tag), xmltree.local_name(d.tag), d.text) == ("urn:a", "d", "text")
    assert root.child("c") is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_encodings_are_read(encoding):
    assert xmltree.parse("<a>发票</a>".encode(encoding)).text == "发票"


@pytest.mark.parametrize(
    ("data", "line", "cause"),
    [
        (b"", 1, "no element found"),
        (b"<a>\n<b></a>", 2, "mismatched tag"),
        (b"<a>\n&nbsp;</a>", 2, "undefined entity"),
        (b'<!DOCTYPE a [\n<!ENTITY x "y">]><a>&x;</a>', 2, "entities are not allowed"),
        (b'<!DOCTYPE a [<!ENTITY x SYSTEM "part.xml">]><a>&x;</a>', 1, "entities are not allowed"),
        (b'<?xml version="1.0" encoding="nonsense"?><a/>', 1, "save the file as UTF-8"),
        (b'<?xml version="1.0" encoding="GBK"?><a/>', 1, "save the file as UTF-8"),
        (b"<a>\n" * 5000, xmltree.MAX_DEPTH + 1, "nested more than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_xml_is_refused_with_its_line(data, line, cause):
    with pytest.raises(xmltree.XmlError, match=cause) as caught:
        xmltree.parse(data)
    assert caught.value.line == line


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ELEMENTS"])
def test_excess_size_is_refused(monkeypatch, limit):
    monkeypatch.setattr(xmltree, limit, 3)
    with pytest.raises(xmltree.XmlError, match=r"limit is 3|more than 3"):
        xmltree.parse(b"<a><b/><b/><b/></a>")

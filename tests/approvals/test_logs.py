import json
import logging

from approvals import logs


def record(text):
    return logging.makeLogRecord({"name": "sample", "levelname": "INFO", "msg": "Read %s.", "args": (text,)})


def test_a_line_names_its_case_only_inside_the_block():
    with logs.about(7):
        inside = json.loads(logs.JsonFormatter().format(record("a file")))
    assert (inside["case"], inside["message"]) == ("7", "Read a file.")
    assert "case" not in json.loads(logs.JsonFormatter().format(record("a file")))


def test_a_line_break_in_a_message_does_not_start_a_new_line():
    with logs.about(7):
        assert logs.TextFormatter().format(record("a\nfile")).endswith(r"INFO sample [case 7]: Read a\nfile.")

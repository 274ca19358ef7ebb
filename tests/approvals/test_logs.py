import json
import logging
import uuid

import pytest
from django.urls import resolve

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


def test_an_exception_keeps_its_case_for_whoever_logs_it():
    with pytest.raises(ZeroDivisionError) as caught, logs.about("outer"), logs.about("inner"):
        divmod(1, 0)
    record = logging.makeLogRecord({"exc_info": (caught.type, caught.value, caught.tb)})
    assert json.loads(logs.JsonFormatter().format(record))["case"] == "inner"


def test_a_failed_request_is_about_the_case_in_its_address(rf):
    case_id, request = str(uuid.uuid4()), rf.get("/")
    request.resolver_match = resolve(f"/api/v1/cases/{case_id}/")
    assert f"[case {case_id}]" in logs.TextFormatter().format(logging.makeLogRecord({"request": request}))

import asyncio
import logging
import socket
import time
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

from agents.worker.providers import (
    ModelCancelledError,
    ModelConfig,
    ModelOutageError,
    ModelRejectedError,
    complete,
    completion,
)
from tests.agents.worker.providers.samples import ASK
from tests.model_servers import KEY, PROVIDERS, Answer, Failure, ModelServer, Raw

every_provider = pytest.mark.parametrize("provider", PROVIDERS)
every_sdk = pytest.mark.parametrize("provider", ["openai", "openai-chat", "anthropic", "gemini"])


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(completion, "RETRY_PAUSES", (0.01, 0.01))


@every_provider
def test_an_outage_is_tried_three_times_in_all(provider):
    with ModelServer(provider, lambda _: Failure(503, "Overloaded.")) as server:
        config = server.config()
        with pytest.raises(ModelOutageError, match="HTTP 503: Overloaded"):
            complete(config, "", ASK)
    assert len(server.requests) == 3


@every_sdk
def test_a_retry_waits_as_long_as_it_was_told_to(provider):
    with ModelServer(provider, [Failure(429, retry_after=1), "Hello."]) as server:
        reply = complete(server.config(), "", ASK)
    assert reply.text == "Hello."
    assert reply.seconds >= 1


@pytest.mark.parametrize(("retry_after", "timeout"), [(3600, 7200), (15, 10)])
def test_a_long_retry_after_is_left_to_the_caller(retry_after, timeout):
    server = ModelServer("openai-chat", [Failure(429, retry_after=retry_after)])
    with server, pytest.raises(ModelOutageError) as caught:
        complete(server.config(timeout=timeout), "", ASK)
    assert caught.value.retry_after == retry_after


@every_sdk
def test_a_stream_that_breaks_starts_again(provider):
    heard = []
    with ModelServer(
        provider, [Answer("A first answer that never gets to its end.", breaks_after=5), "Two."]
    ) as server:
        assert complete(server.config(), "", ASK, on_text=heard.append).text == "Two."
    assert heard[-1] == "Two."


@every_sdk
@pytest.mark.parametrize("raw", [Raw("<html>Sign in</html>", "text/html"), Raw('{"id": ')], ids=["page", "broken"])
def test_an_answer_that_is_not_the_protocol_is_an_outage(provider, raw):
    with ModelServer(provider, lambda _: raw) as server, pytest.raises(ModelOutageError):
        complete(server.config(), "", ASK, max_tokens=100)


@every_sdk
def test_a_port_where_nothing_listens_is_an_outage(provider):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with pytest.raises(ModelOutageError):
            complete(ModelConfig(f"{provider}:any", url=f"http://127.0.0.1:{held.getsockname()[1]}"), "", ASK)


@every_sdk
def test_a_wrong_key_is_rejected_once_and_appears_in_no_error_or_log(provider, caplog):
    caplog.set_level(logging.DEBUG)
    wrong = "sk-wrong-0123456789"
    with ModelServer(provider) as server, pytest.raises(ModelRejectedError) as caught:
        complete(server.config(key=wrong), "", ASK)
    assert (caught.value.cause, len(server.requests)) == ("credentials", 1)
    assert caught.value.__context__ is None
    assert wrong not in "".join(traceback.format_exception(caught.value)) + caplog.text + repr(server.config(key=wrong))


def test_a_key_echoed_in_an_outage_stays_out_of_the_retry_log(caplog):
    with ModelServer("openai", [Failure(500, f"No route for {KEY}"), "Hello."]) as server:
        complete(server.config(), "", ASK)
    assert "No route for [key]" in caplog.text
    assert KEY not in caplog.text


@every_sdk
def test_keys_in_the_environment_are_not_sent(provider, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GOOGLE_API_KEY"):
        monkeypatch.setenv(name, "belongs-to-another-program")
    with ModelServer(provider) as server, pytest.raises(ModelRejectedError):
        complete(server.config(key=""), "", ASK)
    assert "belongs-to-another-program" not in str(server.requests[0].headers)


@every_provider
def test_an_unknown_model_is_named_as_the_cause(provider):
    with ModelServer(provider) as server, pytest.raises(ModelRejectedError) as caught:
        complete(server.config(model=f"{provider}:nonesuch"), "", ASK)
    assert caught.value.cause == "unknown_model"


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (Failure(429, "You exceeded your current quota.", "insufficient_quota"), "quota"),
        (Failure(402, "Insufficient Balance"), "quota"),
        (Failure(400, "Too many tokens.", "context_length_exceeded"), "too_long"),
        (Failure(422), "request"),
    ],
)
def test_a_rejection_is_not_retried(failure, cause):
    with ModelServer("openai-chat", [failure]) as server, pytest.raises(ModelRejectedError) as caught:
        complete(server.config(), "", ASK)
    assert caught.value.cause == cause


def test_the_timeout_ends_a_stream_that_keeps_dripping():
    server = ModelServer("openai-chat", lambda _: Answer("word " * 5000, drip=0.02))
    with server, pytest.raises(ModelOutageError, match=r"no reply within 0\.3 s"):
        complete(server.config(timeout=0.3), "", ASK, on_text=len)


@every_sdk
@pytest.mark.parametrize("answer", [Answer("Late.", delay=25), Answer("word " * 5000, drip=0.02)], ids=["wait", "drip"])
def test_cancelling_hangs_up_and_the_thread_can_call_again(provider, answer):
    with ModelServer(provider, [answer, "Hello."]) as server:
        with pytest.raises(ModelCancelledError):
            complete(server.config(), "", ASK, on_text=len, cancelled=lambda: bool(server.requests))
        assert server.hung_up.wait(10)
        assert complete(server.config(), "", ASK).text == "Hello."


def test_a_call_is_cancelled_before_it_is_sent_and_while_it_pauses(caplog):
    with ModelServer("openai-chat", [Failure(429, retry_after=19)]) as server:
        with pytest.raises(ModelCancelledError):
            complete(server.config(), "", ASK, cancelled=lambda: True)
        assert server.requests == []
        with pytest.raises(ModelCancelledError):
            complete(server.config(), "", ASK, cancelled=lambda: "Trying again" in caplog.text)


def test_callbacks_run_outside_the_event_loop_and_their_errors_pass_through():
    with ModelServer("openai-chat", [Answer("word " * 5000, drip=0.02)]) as server:
        with pytest.raises(RuntimeError, match="no running event loop"):
            complete(server.config(), "", ASK, on_text=lambda _: asyncio.get_running_loop())
        assert server.hung_up.wait(10)


@every_sdk
def test_each_thread_keeps_one_connection_and_closes_it_when_it_ends(provider):
    def answer(request):
        time.sleep(0.01)
        return request.instructions

    with ModelServer(provider, answer) as server:
        with ThreadPoolExecutor(3) as pool:
            texts = list(pool.map(lambda n: complete(server.config(), f"n{n}", ASK, max_tokens=9).text, range(12)))
        assert server.hung_up.wait(10)
    assert texts == [f"n{n}" for n in range(12)]
    assert len({request.port for request in server.requests}) <= 3

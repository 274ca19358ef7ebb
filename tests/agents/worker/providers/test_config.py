import subprocess
import sys

import pytest

from agents.worker.providers import ModelConfig, ModelConfigError


def test_the_name_may_hold_colons_and_the_provider_any_letter_case():
    config = ModelConfig("Ollama: qwen3:8b")
    assert (config.provider, config.name, config.base_url) == ("ollama", "qwen3:8b", "http://localhost:11434/v1")


@pytest.mark.parametrize(
    ("values", "setting"),
    [
        ({"model": "secret"}, "MODEL must be provider:name"),
        ({"model": "openai:"}, "MODEL must be provider:name"),
        ({"key": ""}, "needs a key"),
        ({"key": "secret\n"}, "MODEL_KEY holds"),
        ({"url": "localhost:8080"}, "MODEL_URL"),
        ({"url": "http://localhost:port"}, "MODEL_URL"),
        ({"url": "https://me:secret@example.com"}, "MODEL_URL"),
        ({"url": "https://example.com?key=secret"}, "MODEL_URL"),
        ({"timeout": 0}, "MODEL_TIMEOUT"),
    ],
)
def test_a_bad_setting_is_named_and_not_repeated(values, setting):
    with pytest.raises(ModelConfigError, match=setting) as caught:
        ModelConfig(**{"model": "openai:gpt-5", "key": "secret"} | values)
    assert "secret" not in str(caught.value)


def test_importing_the_package_loads_no_sdk_and_no_django():
    code = "import sys, agents.worker.providers.checkup; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pydantic_ai", "openai", "anthropic", "google.genai", "django"} & set(loaded)

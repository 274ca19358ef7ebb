"""The Celery app. A message is only a doorbell: it has no result and no ETA, and the sweep makes up for a lost one."""

from typing import Any

from celery import Celery, signals
from django.conf import settings

# No Django fix-up: it looks after database connections, and a worker has none.
app = Celery("countersign", include=["agents.worker.tasks"], fixups=[])
app.set_default()


def _configuration() -> dict[str, Any]:
    common = {
        "accept_content": ["json"],
        "task_serializer": "json",
        "task_ignore_result": True,
        "task_default_queue": "countersign",
        "worker_pool": "threads",
        "worker_concurrency": settings.WORKER_THREADS,
        "worker_enable_remote_control": False,
    }
    if settings.BROKER_URL == "memory://":
        return common | {
            "broker_url": "memory://localhost/",  # Kombu warns of a URL without a host
            "broker_transport": "config.broker:Transport",
            "worker_prefetch_multiplier": 0,
        }
    return common | {
        "broker_url": settings.BROKER_URL,
        "worker_prefetch_multiplier": 1,
        # A worker waits out any outage, but a request that rings the bell must not hang on one.
        "broker_connection_max_retries": None,
        "broker_connection_retry_on_startup": True,
        "broker_transport_options": {"socket_connect_timeout": 2, "socket_timeout": 5, "max_retries": 0},
        "task_publish_retry_policy": {"max_retries": 1, "interval_start": 0},
    }


app.add_defaults(_configuration)


@signals.setup_logging.connect
def _keep_logging(**kwargs: object) -> None:
    """That this receiver exists stops Celery from replacing the logging in the settings."""

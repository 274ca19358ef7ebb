"""What import-linter cannot say, since it sees Django as one module."""

import subprocess
import sys

from django.conf import settings

SCRIPT = """
import importlib, pkgutil, sys, agents.worker
for module in pkgutil.walk_packages(agents.worker.__path__, "agents.worker."):
    importlib.import_module(module.name)
assert "django.db" not in sys.modules, "the worker imports django.db"
"""


def test_the_worker_does_not_import_the_orm():
    done = subprocess.run([sys.executable, "-c", SCRIPT], cwd=settings.ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

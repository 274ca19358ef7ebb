"""The product's settings on a throwaway data folder. COUNTERSIGN_DATABASE_URL moves the tests to PostgreSQL."""

import atexit
import os
import shutil
import tempfile
import uuid

# Nothing else of the developer's own installation may reach the tests, least of all a model's key or a mail server.
for _name in list(os.environ):
    if _name.startswith("COUNTERSIGN_") and not _name.startswith(("COUNTERSIGN_DATABASE_URL", "COUNTERSIGN_TEST_")):
        del os.environ[_name]

# Each process has a folder and a database of its own, so runs and their xdist workers never meet.
os.environ["COUNTERSIGN_DATA_DIR"] = _folder = tempfile.mkdtemp(prefix="countersign-test-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

from config.settings import *  # noqa: E402, F403
from config.settings import DATA_DIR, DATABASES  # noqa: E402

_database = DATABASES["default"]
if "sqlite" in _database["ENGINE"]:
    # A file and not memory, so that threads and live servers share it and lock as they do in use.
    _database["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
    _database["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
else:
    _database["TEST"] = {"NAME": f"test_countersign_{uuid.uuid4().hex[:12]}"}

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Finds a static file when it is asked for, where the product lists them all once for each test client.
WHITENOISE_AUTOREFRESH = True

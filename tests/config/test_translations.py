import re
import shutil
from pathlib import Path

import polib
import pytest
from django.conf import settings as product
from django.core.management import call_command
from django.utils import translation

from ledger.messages import msg, render

CATALOGUE = Path("zh_Hans/LC_MESSAGES/django.po")
SHIPPED = product.LOCALE_PATHS[0] / CATALOGUE


def translations(catalogue):
    texts = {(each.msgctxt, each.msgid): each.msgstr or each.msgstr_plural.get(0) for each in catalogue}
    return {source: text for source, text in texts.items() if text}


@pytest.mark.skipif(not shutil.which("xgettext"), reason="needs gettext")
def test_every_string_has_its_chinese_translation(tmp_path, settings, monkeypatch):
    # In a copy, since makemessages writes working files beside the sources.
    for package in ("agents", "approvals", "config", "ledger", "templates"):
        unread = shutil.ignore_patterns("__pycache__", "locale", "static")
        shutil.copytree(settings.ROOT / package, tmp_path / package, ignore=unread)
    settings.LOCALE_PATHS = [tmp_path / "locale"]
    monkeypatch.chdir(tmp_path)
    call_command("makemessages", locale=["zh_Hans"], verbosity=0)
    marked = {(each.msgctxt, each.msgid) for each in polib.pofile(tmp_path / "locale" / CATALOGUE)}
    assert (None, "Identify the customer") in marked
    missing = marked - translations(polib.pofile(SHIPPED)).keys()
    assert not missing, "See “Translations” in CONTRIBUTING.md."


def test_no_text_is_marked_inside_an_f_string():
    """Older versions of xgettext do not look there."""
    hidden = re.compile(r"""\bf"[^"\n]*\{[^}"\n]*\b(_|gettext|msg)\('""")
    sources = (
        path for name in ("agents", "approvals", "config", "ledger") for path in (product.ROOT / name).rglob("*.py")
    )
    assert [path for path in sources if hidden.search(path.read_text("utf-8"))] == []


def test_the_compiled_catalogue_is_current():
    assert translations(polib.mofile(SHIPPED.with_suffix(".mo"))) == translations(polib.pofile(SHIPPED))


def test_a_translation_keeps_the_slots_of_its_source():
    def slots(text):
        return set(re.findall(r"%\(\w+\)\w", text))

    for entry in polib.pofile(SHIPPED):
        assert slots(entry.msgstr or entry.msgstr_plural[0]) == slots(entry.msgid_plural or entry.msgid)


def test_a_stored_message_is_shown_in_its_readers_language():
    stored = msg("“%(item)s” is not done", item=msg("Read the BOM"))
    with translation.override("zh-hans"):
        assert render(stored, translation.gettext) == "“读取 BOM”尚未完成"

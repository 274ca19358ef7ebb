from django.apps import AppConfig
from django.db.models.signals import m2m_changed, post_delete, post_save
from django.utils.translation import gettext_lazy as _


class ApprovalsConfig(AppConfig):
    name = "approvals"
    verbose_name = _("Cases")

    def ready(self) -> None:
        from django.contrib.auth.models import User

        from approvals import signals
        from approvals.models import Absence, Position
        from approvals.services import (
            account_renames,
            linked_cases,
            mended_tables,
            record_renames,
            reviews,
            staff_changes,
        )
        from ledger.releases.renames import renaming

        m2m_changed.connect(staff_changes.membership_changed, sender=User.groups.through)
        post_save.connect(staff_changes.user_saved, sender=User)
        for model in (Absence, Position):
            post_save.connect(staff_changes.position_or_absence_changed, sender=model)
            post_delete.connect(staff_changes.position_or_absence_changed, sender=model)
        renaming.connect(record_renames.renaming)
        signals.renaming_account.connect(account_renames.refuse_if_named)
        signals.published.connect(mended_tables.free_cases)
        signals.sweeping.connect(record_renames.sweep)
        signals.sweeping.connect(staff_changes.sweep)
        signals.sweeping.connect(reviews.sweep)
        signals.recorded.connect(reviews.case_changed)
        signals.recorded.connect(linked_cases.case_changed)
        signals.sweeping.connect(linked_cases.sweep)
        signals.published.connect(linked_cases.activity_published)

"""Moving open cases to an activity's newest version, after a preview."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext, ngettext
from django.views.decorators.http import require_http_methods

from approvals.activities import versions
from approvals.adminsite import pages
from approvals.cases import access
from approvals.models import ActivityVersion
from approvals.services import case_moves
from ledger.text import formats

# Each is tried out for the preview, which takes as long as moving it.
PAGE_SIZE = 50


@require_http_methods(["GET", "HEAD", "POST"])
def page(request: HttpRequest, activity: str) -> HttpResponse:
    user = pages.user_of(request, case_moves.PERMISSION)
    version = versions.current().filter(name=activity).first()
    if version is None:
        raise Http404
    if request.method == "POST":
        _move(request, user, version)
        return redirect(request.get_full_path())
    everyones = case_moves.behind(activity)
    own = everyones & access.visible(user)
    shown = Paginator(own.select_related("version").defer("version__bundle"), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    rows = [(case, case_moves.preview(case.pk, version, user)) for case in shown]
    context = {
        "version": version,
        "label": versions.activity(version.pk).manifest.label,
        "page": shown,
        "movable": [(case, outcome) for case, outcome in rows if not outcome.obstacles],
        "staying": [(case, outcome) for case, outcome in rows if outcome.obstacles],
        "hidden": everyones.count() - shown.paginator.count,
    }
    return pages.show(request, "admin/moves/preview.html", gettext("Move open cases"), context)


def _move(request: HttpRequest, user: User, version: ActivityVersion) -> None:
    if request.POST.get("version") != str(version.number):
        messages.warning(request, gettext("Another version was published meanwhile, so nothing has moved. Look again."))
        return
    try:
        ticked = (each.partition(":") for each in request.POST.getlist("case")[:PAGE_SIZE])
        digests = {UUID(case_id): digest for case_id, _, digest in ticked}
    except ValueError as error:
        raise BadRequest from error
    cases = access.visible(user).filter(pk__in=digests, activity=version.name).exclude(version=version)
    moved, left = 0, []
    for case_id, number in cases.order_by("opened_at").values_list("pk", "number"):
        if case_moves.move(case_id, version, user, digests[case_id]).moved:
            moved += 1
        else:
            left.append(number)
    if moved:
        said = ngettext(
            "%(count)s case is now on version %(number)s.", "%(count)s cases are now on version %(number)s.", moved
        )
        messages.success(request, said % {"count": moved, "number": version.number})
    if left:
        said = gettext("These have changed since the preview, and have not moved: %(cases)s.")
        messages.warning(request, said % {"cases": formats.series(left)})
    if not digests:
        messages.warning(request, gettext("Tick the cases to move."))

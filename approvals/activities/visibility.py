"""What an activity shows to which teams. `approvals.cases.access` applies this to a person."""

from approvals.activities.manifest import Manifest


def seeing_teams(manifest: Manifest) -> set[str]:
    """Those whose members see every case."""
    return {*manifest.acceptance.all_teams} if manifest.confidential else manifest.teams


def triage_teams(manifest: Manifest) -> set[str]:
    """Those whose members read the mail that comes for the activity."""
    return seeing_teams(manifest) if manifest.confidential else {manifest.team}


def readable_addresses(manifest: Manifest, teams: frozenset[str]) -> set[str]:
    """Those that a member of these teams may read outside a case."""
    if seeing_teams(manifest) & teams:
        return {*manifest.tables, *manifest.reads}.difference(manifest.private)
    return {*manifest.reads}.difference(manifest.tables, manifest.private) if manifest.team in teams else set()

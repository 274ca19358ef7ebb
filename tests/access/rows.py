"""The words of the access table: its roles, and a row."""

from dataclasses import dataclass, field

ANONYMOUS = {"anonymous"}
STRANGER = {"stranger"}  # in the team of another activity
STAFF = {"staff"}  # may enter admin, and has no permission and no team
OWNER = {"owner"}
COLLEAGUE = {"colleague"}  # in the owner's teams
LEAD = {"lead"}  # a colleague who is also in `leads`
APPROVER = {"approver"}
AUDITOR = {"auditor"}
ADMIN = {"admin"}  # a superuser, in no team
AGENT = {"agent"}
WORKER = {"worker"}

NOBODY = set()
TEAM = OWNER | COLLEAGUE | LEAD
BOTH_TEAMS = TEAM | APPROVER
VIEWERS = BOTH_TEAMS | AUDITOR | ADMIN
PEOPLE = VIEWERS | STRANGER | STAFF
ACCOUNTS = PEOPLE | AGENT
EVERYONE = ACCOUNTS | WORKER | ANONYMOUS


@dataclass(frozen=True)
class Row:
    """One request that `who` get through with, and nobody else. `{name}` in the path or body is a value of the scene.

    A POST must be valid and change something, so that no refusal is owed to bad input. `inert` excuses one that cannot.
    `twin` is the id of the REST operation that does what this page does.
    """

    method: str
    path: str
    who: set
    body: dict = field(default_factory=dict)
    twin: str = ""
    inert: bool = False

    def __str__(self):
        return f"{self.method} {self.path}"


def get(path, who, **options):
    return Row("GET", path, who, **options)


def post(path, who, body=None, **options):
    return Row("POST", path, who, body or {}, **options)

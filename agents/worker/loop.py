"""One message, one loop: take the case's jobs until it pauses."""

import logging

from agents.protocol.jobs import Job
from agents.worker import deciders, tools
from agents.worker.assignment import Assignment
from agents.worker.client import Client, LeaseOverError, RequestRefusedError
from approvals import logs
from approvals.cases.outputs import Fatal

logger = logging.getLogger(__name__)


def work_through(client: Client, case_id: str) -> None:
    with logs.about(case_id):
        try:
            job = client.claim(case_id)
            while job:
                job = _take(client, job)
        except LeaseOverError:
            logger.info("The lease was over, so this work is dropped")


def _take(client: Client, job: Job) -> Job | None:
    assignment = Assignment(client, job)
    if job.call is None:
        with assignment.keeping_lease():
            turn = deciders.decide(assignment)
        return client.close(job.id, "actions", turn).next
    with assignment.keeping_lease():
        output = tools.run(assignment, job.call)
    try:
        return client.close(job.id, "result", output).next
    except RequestRefusedError as refusal:
        return client.close(job.id, "result", Fatal(text=str(refusal))).next
